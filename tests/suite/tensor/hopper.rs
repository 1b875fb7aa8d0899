//! Hopper's words, and how a launch chooses between a kernel's two versions.

use warpforth::{Device, Error, f16};

use warpforth_core::{Listing, NoFiles, Source};

use super::clusters::SHARED_ROWS;
use super::rules::assert_refused;
use super::*;

pub fn register(suite: &mut Suite) {
    tests!(suite.test: broken_rules_are_errors, a_source_that_only_asks_has_one_version,
        copies_are_ordered_with_plain_accesses, a_listing_reads_back, code_asks_for_no_more_than_it_needs);
    tests!(suite.on_cpu:
        a_launch_says_why_it_is_portable,
        a_kernel_for_hopper_alone_refuses_other_launches,
        the_sanitizer_finds_early_uses,
        stores_to_one_place_are_not_ordered,
        a_load_that_nobody_takes_still_lands,
        attributes_declare_maps_and_rings,
    );
    let tests: [(&str, Test); 3] = [
        ("blocks_take_many_tiles", blocks_take_many_tiles),
        ("other_shapes_of_tile", other_shapes_of_tile),
        ("every_swizzle_and_element", every_swizzle_and_element),
    ];
    for (name, test) in tests {
        on_path(suite, name, Path::Hopper, test);
    }
    suite.on_mock_device("tensor::hopper::maps_are_encoded", |device: &Device| {
        PATH.set(Path::Hopper);
        multiply(&GEMM_F16, device, [70, 24, 72], F16)?;
        attend(&ATTENTION_64, device, 2, 9, 64)
    });
    for (gpu, target) in [
        ("ampere", &[("MOCK_CUDA_TARGET", "80")]),
        ("blackwell", &[("MOCK_CUDA_TARGET", "100")]),
    ] {
        let name = format!("tensor::hopper::{gpu}_takes_the_portable_code");
        suite.on_mock_device_with(&name, target, other_gpus_take_the_portable_code);
    }
    suite.on_mock_device_with(
        "tensor::hopper::a_refused_module_is_passed_over",
        &[("MOCK_CUDA_PTX", "78")],
        a_refused_module_is_passed_over,
    );
}

fn a_refused_module_is_passed_over(device: &Device) -> Outcome {
    let (ones, mut c) = (device.copyin(&[f16::ONE; 64])?, [f16::ZERO; 64]);
    GEMM_F16
        .call(args![8, 8, 8, &ones, &ones, &mut c])
        .launch(device)?;
    assert_eq!(c, [f16::from_f32(8.0); 64]);
    let explanation = GEMM_F16
        .call(args![8, 8, 8, &ones, &ones, &mut c])
        .explain(device)?;
    let reason = &explanation.passed_over[0].reason;
    assert!(reason.contains("refused kernel"), "{reason}");
    Ok(())
}

fn copies_are_ordered_with_plain_accesses() -> Outcome {
    let fences = |text: &str| kernel(text, &[]).ptx.matches("fence.proxy.async").count();
    let [products, plain] = ["", "TILE TID-X TH@ C TID-X TH!"]
        .map(|read| fences(&format!("{SQUARE}  {read}  R RING-RELEASE")));
    assert_eq!(products, fences(SQUARE));
    assert_eq!(plain, 2 * products);

    let writable = SQUARE.replace("INNER] in", "INNER]");
    let stores = writable.replace("load  R RING-TAKE DROP", "TILE M 0 0 TILE!");
    let (only_stored, only_read) = ("`TILE!` writes cannot", "`TILE@` reads cannot");
    for (text, access, rule) in [
        (&stores, "A 0 TH@ C 0 TH!", only_stored),
        (&stores, "1.0 A 0 TH!", only_stored),
        (&stores, "load", only_stored),
        (&writable, "1.0 A 0 TH!", only_read),
    ] {
        assert_refused(&format!("{text}  {access}"), &[], rule);
    }
    Ok(())
}

fn other_gpus_take_the_portable_code(device: &Device) -> Outcome {
    let (ones, mut c) = ([f16::ONE; 64], [f16::ZERO; 64]);
    let ran = GEMM_F16
        .call(args![8, 8, 8, &ones, &ones, &mut c])
        .__launch_traced(device)?;
    assert!(!ran.unwrap().is_hopper && c == [f16::from_f32(8.0); 64]);
    let launched = kernel(SQUARE, &[])
        .call(args![64, &[f16::ONE; 4096], &mut [0_f32; 4096]])
        .launch(device);
    assert_error!(launched, Unsupported, "a Hopper GPU");
    Ok(())
}

/// More tiles than the interpreter has blocks, in more than one band, and a ring that wraps.
fn blocks_take_many_tiles(device: &Device) -> Outcome {
    let constants = [&SMALL_TILES[..], &[("RING_STAGES", 3)]].concat();
    multiply(
        &kernel(GEMM_F16_TEXT, &constants),
        device,
        [64 * 10 + 1, 64 * 6 + 8, 72],
        F16,
    )
}

fn other_shapes_of_tile(device: &Device) -> Outcome {
    let constants = [("WIDE_COLS", 192), ("STORE_COLS", 64), ("RING_STAGES", 2)];
    multiply(
        &kernel(GEMM_F16_TEXT, &constants),
        device,
        [130, 200, 328],
        F16,
    )
}

fn code_asks_for_no_more_than_it_needs() -> Outcome {
    let ptx = |text: &str| {
        let header = "\\! kernel k\n\\! allow nothing-stored\n\\! block 256\n";
        kernel(&format!("{header}{text}"), &[]).ptx
    };
    let barriers = ptx("WARPGROUP-BARRIER");
    assert!(barriers.contains("bar.sync 2, 128") && !barriers.contains("bar.sync %"));
    assert!(!ptx("[: ;] DUP 232 SPECIALIZE").contains("setmaxnreg"));

    // The Forth stands in for an instruction that the kernel's target lacks.
    let word = r#": squash PTX" { x:f32 -- y:f32 } tanh.approx.f32 y, x;" 1.0 FMIN ;"#;
    for (target, has_it) in [("sm_70", false), ("sm_80", true)] {
        let text = format!("\\! target {target}\n{word}  TID-X S>F squash F.");
        assert_eq!(ptx(&text).contains("tanh"), has_it);
    }
    Ok(())
}

fn a_listing_reads_back() -> Outcome {
    for text in [SQUARE, SHARED_ROWS] {
        let source = Source::new("case.forth", text);
        let listing = warpforth_core::list(source, Listing::Ir, &options(3), &mut NoFiles);
        let listing = listing.value.expect("it compiles");
        let again = warpforth_core::optimise_ir(Source::new("case.ir", &*listing), &[]);
        assert_eq!(again.value, Some(listing), "{}", again.report);
    }
    Ok(())
}

/// One warpgroup multiplies the first 64 rows of A by their transpose.
const SQUARE: &str = r"
    INCLUDE warpforth/warpgroups.forth
    \! kernel square
    \! const T f16
    \! const SUM f32
    \! const INNER 64
    \! const SWIZZLE 128
    \! param ROWS i32
    \! param A T[ROWS,INNER] in
    \! param C SUM[64,64] out
    \! map M A box 64,INNER
    \! shared TILE T[64,INNER] swizzle SWIZZLE
    \! ring R 1 readers 1
    \! private SUMS SUM[1,32]
    \! block 128
    \! grid 1
    : load ( -- )  R [: DROP  M 0 0 TILE TILE@ ;] RING-FILL ;
    load  R RING-TAKE DROP
    SUMS TILE TILE FALSE WGMMA-TRANS  0 WGMMA-WAIT
    32 0 UNROLLED DO
      SUMS I TH@  C  warp-row lane-row + I 2 AND 4 * +  I 4 / 8 * lane-col + I 1 AND +  AT!
    LOOP";

fn every_swizzle_and_element(device: &Device) -> Outcome {
    fn square<T: Element, Sum: Element + Default + Into<f64>>(
        device: &Device,
        [element, sum]: [&str; 2],
        depth: usize,
        narrow: fn(f64) -> T,
    ) -> Outcome {
        let swizzle = (depth * size_of::<T>()).min(128) as i32;
        let text = SQUARE.replace("T f16", &format!("T {element}"));
        let kernel = kernel(
            &text.replace("SUM f32", &format!("SUM {sum}")),
            &[("INNER", depth as i32), ("SWIZZLE", swizzle)],
        );
        let mut a: Vec<f64> = numbers(1, 50 * depth)
            .iter()
            .map(|x| (x * 4.0).round())
            .collect();
        let mut c = [Sum::default(); 4096];
        kernel
            .call(args![50, &narrowed(&a, narrow), &mut c])
            .launch(device)?;
        a.resize(64 * depth, 0.0);
        assert_close(
            &c,
            &product(&a, &transposed(&a, depth), [64, 64, depth]),
            0.0,
        );
        Ok(())
    }
    square::<_, f32>(device, ["f16", "f32"], 16, f16::from_f64)?;
    square::<_, f32>(device, ["bf16", "f32"], 32, bf16::from_f64)?;
    square::<_, f32>(device, ["f8e5m2", "f32"], 64, f8e5m2::from_f64)?;
    square::<_, i32>(device, ["i8", "i32"], 256, |x| x as i8)
}

fn a_launch_says_why_it_is_portable(device: &Device) -> Outcome {
    let (a, mut c) = (device.copyin(&[f16::ONE; 257])?, [f16::ZERO; 256]);
    let mut explain = |inner: i32, start: usize, grid: Option<u32>| -> Result<String> {
        let view = a.slice(start..)?;
        let launch = GEMM_F16.call(args![16, 16, inner, &view, &a, &mut c]);
        let explanation = match grid {
            Some(blocks) => launch.grid(blocks).explain(device)?,
            None => launch.explain(device)?,
        };
        Ok(explanation.to_string())
    };
    let taken = "the launch takes `gemm_f16$hopper`";
    assert_eq!(explain(16, 0, None)?, taken);
    let padded = format!("{taken}\n  with a padded copy of `A`");
    assert_eq!(explain(16, 1, None)?, padded);
    assert_eq!(explain(12, 0, None)?, padded);
    for (inner, grid, why) in [
        (0, None, "extents must be from 1"),
        (16, Some(1), "a grid and a block of its own"),
    ] {
        let text = explain(inner, 0, grid)?;
        assert!(!text.starts_with(taken) && text.contains(why), "{text}");
    }
    Ok(())
}

fn a_kernel_for_hopper_alone_refuses_other_launches(device: &Device) -> Outcome {
    let (a, mut c) = (device.copyin(&[f16::ONE; 4096])?, [0_f32; 4096]);
    let beyond = kernel(
        &SQUARE.replace("map M A box", "map M A[ROWS+1,64] box"),
        &[],
    );
    assert_error!(
        beyond.call(args![64, &a, &mut c]).launch(device),
        InvalidArgument,
        "`M`",
        "inside its array"
    );
    // No thread could report this fault, so the guard must keep it from happening.
    let indexed = kernel(&format!("{SQUARE}  A TID-X 64 * TH@ C TID-X TH!"), &[]);
    assert_error!(
        indexed.call(args![63, &a, &mut c]).launch(device),
        InvalidArgument,
        "it assumes"
    );
    Ok(())
}

fn the_sanitizer_finds_early_uses(device: &Device) -> Outcome {
    for (old, new, finding) in [
        (
            "R RING-TAKE DROP",
            "BARRIER",
            "before the wait for an asynchronous copy",
        ),
        ("0 WGMMA-WAIT", "", "before the wait for its product"),
        (
            "0 WGMMA-WAIT",
            "R RING-RELEASE load 0 WGMMA-WAIT",
            "asynchronous",
        ),
        ("load  R", "R", "never ends"),
        (
            "SUMS TILE TILE",
            "1.0 TILE TID-X TH!  BARRIER  SUMS TILE TILE",
            "no fence follows",
        ),
        (
            "load  R",
            "1.0 TILE TID-X TH!  BARRIER  load  R",
            "no fence follows",
        ),
        (
            "FALSE WGMMA-TRANS",
            "WARP-ID WGMMA-TRANS",
            "do not run alike",
        ),
        (
            "FALSE WGMMA-TRANS",
            "LANE-ID WGMMA-TRANS",
            "do not run alike",
        ),
        (
            "0 WGMMA-WAIT",
            "0 WGMMA-WAIT  WARP-ID IF  0 WGMMA-WAIT  THEN",
            "do not run alike",
        ),
    ] {
        // The assembler would object to some of these.
        let source = Source::new("case.forth", SQUARE.replace(old, new));
        let compiled = warpforth_core::compile(source, &options(3), &mut NoFiles);
        let kernel = TestKernel::new(compiled.value.expect("it compiles").remove(0));
        match kernel
            .call(args![64, &[f16::ONE; 4096], &mut [0_f32; 4096]])
            .launch(device)
        {
            Err(error @ Error::Sanitizer(_)) if error.to_string().contains(finding) => {}
            other => panic!("`{new}` for `{old}` gave {other:?}"),
        }
    }
    Ok(())
}

fn stores_to_one_place_are_not_ordered(device: &Device) -> Outcome {
    let text = r"
        \! kernel twice
        \! param A i32[8,8] out
        \! map M A box 8,8
        \! shared T i32[8,8] swizzle 32
        \! block 128
        \! grid 1
        : put ( n -- )  64 0 DO  DUP T I TH!  LOOP DROP  TILE-FENCE  T M 0 0 TILE!  0 TILE-WAIT ;
        TID-X 0= IF  1 put  2 put  THEN";
    let launched = kernel(text, &[]).call(args![&mut [0; 64]]).launch(device);
    assert_error!(launched, Sanitizer, "before the wait", "element 0 of `A`");
    Ok(())
}

/// The sanitizer would report a copy that outlives its block.
fn a_load_that_nobody_takes_still_lands(device: &Device) -> Outcome {
    let kernel = kernel(&format!("{SQUARE}  R RING-RELEASE load"), &[]);
    Ok(kernel
        .call(args![64, &[f16::ONE; 4096], &mut [0_f32; 4096]])
        .launch(device)?)
}

fn attributes_declare_maps_and_rings(device: &Device) -> Outcome {
    warpforth::forth_kernel! {
        #[map(M a multicast box 16,4)]
        #[shared(T: [[i64; 4]; 16] swizzle 32)]
        #[ring(R 1 readers 1)]
        #[block(128)]
        #[grid(2)]
        #[cluster(2)]
        #[persistent]
        fn corner(a: &[[i64; 4]; rows], b: &mut [i64; 128]) {
            : load ( stage -- )  DROP  M 0 0 T TILE@ ;
            R [: load ;] RING-FILL  R RING-TAKE DROP  T 0 TH@  b TID-X TH!
        }
    }
    let mut b = [0; 128];
    corner(&[7_i64; 8], &mut b).launch(device)?;
    assert_eq!(b, [7; 128]);
    Ok(())
}

fn a_source_that_only_asks_has_one_version() -> Outcome {
    let text = "\\! kernel k\n\\! param X i64[1]\n\\! threads 1\nHOPPER? X !";
    assert!(kernel(text, &[]).info.hopper.is_none());
    assert!(GEMM_F16.ptx.contains(".target sm_80\n"));
    assert!(
        GEMM_F16
            .info
            .hopper
            .as_ref()
            .unwrap()
            .ptx
            .contains(".target sm_90a\n")
    );
    Ok(())
}

fn broken_rules_are_errors() -> Outcome {
    for (old, new, rule) in [
        ("box 64,INNER", "box 264,64", "at most 256"),
        ("box 64,INNER", "box 64,24", "32 or 64 bytes"),
        ("box 64,INNER", "box 64,32", "a swizzle of 64"),
        ("box 64,INNER", "box 128,64", "as large as the map's box"),
        ("map M A box", "map M A[ROWS] box", "2 or 3 extents"),
        ("map M A box", "map M ROWS box", "needs an array"),
        ("R 1 readers 1", "R 0 readers 1", "from 1 to 32 stages"),
        ("R 1 readers 1", "R 1 readers 2", "more readers than"),
        ("swizzle SWIZZLE", "swizzle 16", "32, 64 or 128 bytes"),
        ("SUM[1,32]", "SUM[2,20]", "multiple of 16 up to 256"),
        ("SUM[1,32]", "SUM[1,64]", "a B of 128 rows"),
        (
            "M 0 0 TILE TILE@",
            "ROWS IF  M 0 0 TILE TILE@  THEN",
            "no run-time branch",
        ),
        ("load  R", "M 0 0 TILE TILE@  R", "inside `RING-FILL`"),
        ("M 0 0 TILE", "M 0 4 TILE", "must be proved not to fault"),
        ("M 0 0 TILE", "M 1 PLANE 0 0 TILE", "only rows and columns"),
        ("load  R", "TILE M 0 0 TILE!  R", "not `in`"),
        ("load  R", "M 0 TH@ DROP  R", "which has 0 elements"),
        ("SUMS I TH@", "SUMS LANE-ID TH@", "at a constant index"),
        (
            "SUMS I TH@",
            "A A I TH@ F>S TH@",
            "must be proved not to fault",
        ),
    ] {
        assert!(SQUARE.contains(old), "{old}");
        assert_refused(&SQUARE.replace(old, new), &[], rule);
    }
    let scalars = String::from_iter((0..440).map(|n| format!("\\! param P{n} i64\n")));
    let maps = "\\! param A i32[8,8]\n\\! map M A box 8,8";
    for (declarations, rule) in [
        (&*(scalars + maps), "counts as 16 arguments"),
        ("\\! cluster 2", "needs a `ring`"),
        (
            "\\! param X f8e4m3[1]\n1.0 X 0 TH ATOMIC+ DROP",
            "32 or 64 bits",
        ),
    ] {
        assert_refused(
            &format!("\\! kernel k\n\\! block 128\n{declarations}"),
            &[],
            rule,
        );
    }
    let roles = "\\! kernel k\n\\! allow nothing-stored\n\\! block 384\n: idle ;\n: roles ['] idle DUP ROT SPECIALIZE ;\n";
    assert_refused(&format!("{roles}232 roles 232 roles"), &[], "only once");
    let once = |count| roles.replace("ROT", count) + "roles";
    assert_refused(&once("248"), &[], "to the 240 that this block leaves");
    assert_refused(&once("100"), &[], "a multiple of 8 registers");
    assert_refused(
        "\\! kernel k\n\\! block 96\nWARPGROUP-BARRIER",
        &[],
        "a multiple of 128 threads",
    );
    for later in ["bmsk.clamp.b32", "szext.clamp.u32"] {
        let word = format!(": f PTX\" {{ a:b32 -- d:b32 }} {later} d, a, a;\" ;");
        assert_refused(
            &format!("{SQUARE}\n{word}  TID-X f DROP"),
            &[],
            "is refused",
        );
    }
    let differing = "\\! kernel k\n\\! allow unused-parameter nothing-stored\n\\! block 128\nHOPPER? [IF]\n\\! param X i32\nTILE-FENCE [THEN]";
    assert_refused(differing, &[], "must not depend on `HOPPER?`");
    Ok(())
}
