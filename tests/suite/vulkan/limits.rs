//! Launches beyond what one Vulkan dispatch takes, and kernels beyond the device.

use warpforth::__private::Arg;
use warpforth::__private::abi::Feature;
use warpforth::{Device, Error};

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: more_blocks_than_one_dispatch_takes, more_arguments_than_push_constants);
    tests!(suite.on_vulkan: what_vulkan_lacks_is_named, large_kernels_are_right_or_refused);
    tests!(suite.test: a_module_needs_only_what_it_uses);
}

fn more_blocks_than_one_dispatch_takes(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel number
        \! param OUT i32[]
        \! block 1
        GDIM-X  BID-X +  OUT  BID-Y GDIM-X * BID-X +  TH!",
    );
    let mut out = vec![0; 2 * 70_000];
    kernel
        .call(args![&mut out])
        .grid((70_000, 2))
        .launch(device)?;
    assert!(out.into_iter().eq((70_000..140_000).chain(70_000..140_000)));
    Ok(())
}

/// On either side of the last that fits, and far beyond. Enqueued launches each keep their own.
fn more_arguments_than_push_constants(device: &Device) -> Outcome {
    for count in [9_i64, 10, 100] {
        let declare = |index| format!("\\! param P{index} i64\n");
        let store = |index| format!("P{index} OUT {index} TH!\n");
        let kernel = compile(&format!(
            "\\! kernel many\n{}\\! param OUT i64[{count}]\n\\! grid 1\n\\! block 1\n{}",
            (0..count).map(declare).collect::<String>(),
            (0..count).map(store).collect::<String>(),
        ));
        let mut out = device.create::<i64>(2 * count as usize)?;
        for first in [0, count] {
            let mut part = out.slice_mut(first as usize..)?;
            let scalars = (first..first + count).map(Arg::scalar);
            kernel
                .call(scalars.chain(args![&mut part]))
                .enqueue(device)?;
        }
        assert!(out.to_vec()?.into_iter().eq(0..2 * count));
    }
    Ok(())
}

const HEADER: &str = "\\! kernel k\n\\! param DATA i64[32]\n\\! grid 1\n\\! block 32\n";

fn what_vulkan_lacks_is_named(device: &Device) -> Outcome {
    for (body, lacking) in [
        ("DATA @ .", "printing"),
        (
            "0 0 0 0 0 0 0. 0. 0. 0. MMA-M16N8K16-F16 DATA F!",
            "tensor cores",
        ),
        (
            "\\! shared TILE i64[28000]\n1 TILE DATA @ TH!",
            "224000 bytes of shared memory",
        ),
    ] {
        let kernel = compile(&format!("{HEADER}{body}"));
        let launched = kernel.call(args![&mut [0_i64; 32]]).launch(device);
        assert_error!(launched, Unsupported, "kernel `k`", lacking);
    }
    Ok(())
}

/// Lavapipe would crash on the one, and silently run every lane of the other.
fn large_kernels_are_right_or_refused(device: &Device) -> Outcome {
    let private = |cells: usize| {
        format!("\\! private OWN i64[{cells}]\n1 OWN DATA TID-X TH@ TH!  OWN 7 TH@  DATA TID-X TH!")
    };
    let nested = |depth: usize| {
        let open = |level| format!("DATA TID-X TH@ {level} 2* <> IF  0 DATA ATOMIC+ DROP\n");
        let opened: String = (0..depth).map(open).collect();
        format!(
            "0 {opened} DROP TID-X 7 = NEGATE {}  DATA TID-X TH!",
            "THEN ".repeat(depth)
        )
    };
    for (body, may_lack) in [
        (private(600), None),
        (private(8192), None),
        (nested(12), None),
        (nested(100), Some("nested control flow")),
    ] {
        let mut data: Vec<i64> = (0..32).collect();
        let kernel = compile(&format!("{HEADER}{body}"));
        match (kernel.call(args![&mut data]).launch(device), may_lack) {
            (Err(Error::Unsupported(why)), Some(lacking)) => {
                assert!(why.contains(lacking), "{why}")
            }
            (launched, _) => {
                launched?;
                assert!(
                    data.into_iter()
                        .eq((0..32).map(|thread| i64::from(thread == 7)))
                );
            }
        }
    }
    Ok(())
}

fn a_module_needs_only_what_it_uses() -> Outcome {
    use Feature::*;
    let needs = |body| compile(&format!("{HEADER}{body}")).info.spirv;
    for (body, features) in [
        ("1 DATA +!", &[][..]),
        ("1 DATA C!", &[Storage8]),
        (
            "\\! float f32\nDATA @ DUP DUP F16X2-FMA DATA !",
            &[SpecialFloats32],
        ),
        ("1 DATA ATOMIC+ DROP", &[GlobalAtomics64]),
        ("DATA F@ FSQRT DATA F!", &[Float64, SpecialFloats64]),
    ] {
        let info = needs(body);
        assert_eq!(
            (&*info.portable.features, info.tuned.len()),
            (features, 0),
            "{body}"
        );
    }
    let shuffling = needs("TID-X 1 SHFL-XOR DATA TID-X TH!");
    assert_eq!(shuffling.portable.features, []);
    assert_eq!(shuffling.tuned[0].0.features, [Warps]);
    assert_eq!(shuffling.tuned[0].0.shared_bytes_per_thread, 0);
    assert!(asks_lanes_to_reconverge(&shuffling.tuned[0].1));
    Ok(())
}

/// Whether the module has `OpExecutionMode … SubgroupUniformControlFlowKHR`.
fn asks_lanes_to_reconverge(words: &[u32]) -> bool {
    const EXECUTION_MODE: u32 = 3 << 16 | 16;
    const SUBGROUP_UNIFORM_CONTROL_FLOW: u32 = 4421;
    words
        .windows(3)
        .any(|words| matches!(words, [EXECUTION_MODE, _, SUBGROUP_UNIFORM_CONTROL_FLOW]))
}
