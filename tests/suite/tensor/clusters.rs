//! Clusters, multicast maps and the size of persistent grids.

use warpforth::__private::Kernel;
use warpforth_core::{NoFiles, Source};

use super::rules::assert_refused;
use super::*;

pub fn register(suite: &mut Suite) {
    tests!(suite.test: broken_rules_are_errors);
    tests!(suite.on_cpu: clusters_are_whole_and_their_mistakes_are_found, a_librarys_constants_are_tuned);
    tests!(suite.on_mock_device: persistent_grids_fill_the_gpu);
    on_path(
        suite,
        "clusters_share_their_loads",
        Path::Hopper,
        clusters_share_their_loads,
    );
}

/// Odd counts of tiles, rings that wrap, and more tiles than the interpreter has blocks.
fn clusters_share_their_loads(device: &Device) -> Outcome {
    let pairs = kernel(GEMM_F16_TEXT, &[("CLUSTER", 2)]);
    multiply(&pairs, device, [257, 72, 264], F16)?;
    let constants = [&SMALL_TILES[..], &[("CLUSTER", 4), ("RING_STAGES", 2)]].concat();
    multiply(
        &kernel(GEMM_F16_TEXT, &constants),
        device,
        [8, 64 * 16 + 8, 72],
        F16,
    )
}

/// Three blocks load the same 24 rows twice, and each writes out the second lot.
pub(super) const SHARED_ROWS: &str = r"
    \! kernel shared-rows
    \! param A i32[48,8] in
    \! param B i32[3,128] out
    \! map M A multicast box 24,8
    \! shared T i32[24,8] swizzle 32
    \! ring R 1 readers 1
    \! block 128
    \! grid 3
    \! cluster 3
    : pass { row -- }
      R [: DROP  M row 0 T TILE@ ;] RING-FILL  R RING-TAKE DROP
      T 0  TID-X 8 / 8 +  TID-X 7 AND TILE-AT 0 TH@  B BID-X TID-X AT!  R RING-RELEASE ;
    0 pass  24 pass";

fn clusters_are_whole_and_their_mistakes_are_found(device: &Device) -> Outcome {
    let (a, mut b) = (Vec::from_iter(0..48 * 8), [0; 3 * 128]);
    let right = kernel(SHARED_ROWS, &[]);
    right.call(args![&a, &mut b]).launch(device)?;
    assert_eq!(b[..], a[32 * 8..].repeat(3));
    let partial = right.call(args![&a, &mut b]).grid(2).launch(device);
    assert_error!(partial, InvalidArgument, "whole clusters of 3");

    for (old, new, finding) in [
        ("  24 pass", "  BID-X IF  24 pass  THEN", "never ends"),
        // Only the first block reads after its release, so only the others' loads race with it.
        (
            "  24 pass",
            "  BID-X 0= TID-X 99 = AND IF  T 127 TH@ B 99 TH!  THEN  24 pass",
            "race",
        ),
    ] {
        let wrong = kernel(&SHARED_ROWS.replace(old, new), &[]);
        assert_error!(
            wrong.call(args![&a, &mut b]).launch(device),
            Sanitizer,
            finding
        );
    }

    // The barriers at the start and the end, and the fence of each release, are all needed.
    let wait = "barrier.cluster.wait.aligned;";
    for (instruction, index) in [(wait, 0), (wait, 1), ("fence.proxy.async.shared::cta;", 1)] {
        let mut ptx = right.ptx.clone();
        let entry = ptx.find("$hopper(").unwrap();
        let start = entry
            + ptx[entry..]
                .match_indices(instruction)
                .nth(index)
                .unwrap()
                .0;
        ptx.insert_str(start, "//");
        // SAFETY: the sanitizer stops the kernel, whose accesses are otherwise as they were.
        let damaged = unsafe { Kernel::new(ptx, right.info.clone(), Vec::new(), None) };
        let launched = damaged.call(args![&a, &mut b]).launch(device);
        assert!(
            matches!(launched, Err(Error::Sanitizer(_))),
            "{instruction} {index}: {launched:?}"
        );
    }
    Ok(())
}

/// The mock has 3 multiprocessors, each with room for 8 blocks and 227 KiB.
fn persistent_grids_fill_the_gpu(device: &Device) -> Outcome {
    let text = r"
        \! kernel count
        \! param BYTES i32
        \! param BLOCKS i32[1]
        \! shared ROOM u8[BYTES]
        \! block 128
        \! grid 1000
        \! persistent
        0 ROOM TID-X TH!  GDIM-X BLOCKS 0 TH!";
    let clustered = text.replace(
        "\\! grid",
        "\\! cluster 2\n\\! ring R 1 readers 1\n\\! grid",
    );
    for (text, expected) in [(text, [24, 6, 24]), (&clustered, [16, 4, 16])] {
        let (kernel, mut blocks) = (kernel(text, &[]), [0]);
        for (bytes, expected) in [1000, 100_000, 2000].into_iter().zip(expected) {
            kernel.call(args![bytes, &mut blocks]).launch(device)?;
            assert_eq!(blocks, [expected]);
        }
    }
    Ok(())
}

fn a_librarys_constants_are_tuned(device: &Device) -> Outcome {
    let lists = "\\! variants CLUSTER 1 2\n\\! param ROWS";
    let (text, options) = source(
        &GEMM_F16_TEXT.replace("\\! param ROWS", lists),
        &SMALL_TILES,
    );
    let outcome =
        warpforth_core::compile_instances(Source::new("case.forth", text), &options, &mut NoFiles);
    let default = outcome.value.expect("it compiles").remove(0).remove(0);
    let load = |it: &warpforth_core::Kernel, constants, others| {
        // SAFETY: the three come from one compilation.
        unsafe { Kernel::new(it.ptx.clone(), it.info.clone(), Vec::new(), None) }
            .variant(constants, others)
    };
    let pairs = Box::new(load(&default.other_variants[0], &[("CLUSTER", 2)], &[]));
    let gemm = load(&default, &[("CLUSTER", 1)], vec![&*Box::leak(pairs)].leak());

    device.set_sanitizer(false);
    let ones = [f16::ONE; 64];
    for cluster in [Some(1), Some(2), None] {
        let mut c = [f16::ZERO; 64];
        let launch = gemm.call(args![8, 8, 8, &ones, &ones, &mut c]);
        let launch = match cluster {
            Some(blocks) => launch.variant("CLUSTER", blocks),
            None => launch.tuned(),
        };
        let ran = launch.__launch_traced(device)?.unwrap();
        assert!(ran.is_hopper && cluster.is_none_or(|blocks| blocks == i64::from(ran.grid[0])));
        assert_eq!(c, [f16::from_f32(8.0); 64]);
    }
    Ok(())
}

fn broken_rules_are_errors() -> Outcome {
    for (old, new, rule) in [
        ("cluster 3", "cluster 9", "from 1 to 8 blocks"),
        ("grid 3", "grid 4", "whole clusters"),
        ("box 24,8", "box 16,8", "8 rows for each block"),
        ("0 pass  24 pass", "T M 0 0 TILE!", "not `multicast`"),
    ] {
        assert_refused(&SHARED_ROWS.replace(old, new), &[], rule);
    }
    Ok(())
}
