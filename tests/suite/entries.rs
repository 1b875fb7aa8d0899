//! Which entry a launch takes, what that costs, and how it is explained.

use warpforth::__private::abi::Entry;
use warpforth::__private::{start_profile, take_profile};
use warpforth::{Device, Launch, f16};
use warpforth_core::{NoFiles, Options, Source};

use crate::support::{Outcome, Suite, TestKernel, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.test: an_explanation_names_each_assumption_and_its_line);
    tests!(suite.test: large_arrays_keep_a_guarded_entry, a_branch_not_taken_assumes_nothing);
    tests!(suite.test: neighbouring_indices_are_kept_only_where_they_merge);
    tests!(suite.test: a_ragged_product_pays_little);
    tests!(suite.on_devices: a_gather_faults_at_its_first_bad_index, small_sums_shuffle_one_word);
    tests!(suite.on_devices: a_record_moves_whole_only_if_one_index_has_it);
    tests!(suite.on_devices: a_loop_may_end_at_the_greatest_i32);
}

fn an_explanation_names_each_assumption_and_its_line() -> Outcome {
    let kernel = compile(
        r"\! kernel shift
        \! param BY i32
        \! param X f32[] in
        \! param Y f32[N] out
        \! threads N
        BY 0> LIKELY IF  BY  ELSE  0  THEN { by -- }
        X GLOBAL-ID by 4 * + TH@
        Y GLOBAL-ID TH!",
    );
    let device = Device::cpu();
    let x = device.create::<f32>(9000)?;
    let mut y = device.create::<f32>(4001)?;
    let mut explain = |by: i32, start: usize| {
        let (_, mut y) = y.split_at_mut(start)?;
        let explanation = kernel.call(args![by, &x, &mut y]).explain(&device)?;
        Ok::<_, warpforth::Error>(explanation.to_string())
    };
    assert_eq!(explain(1, 0)?, "the launch takes `shift$wide`");
    assert_eq!(
        explain(1, 1)?,
        "the launch takes `shift$fast`
  not `shift$wide`: it assumes that the access to `Y` is aligned to 16 bytes, at test.forth:8"
    );
    assert_eq!(
        explain(0, 0)?,
        "the launch takes `shift$general`
  not `shift$wide`: it assumes that the `LIKELY` condition holds, at test.forth:6
  not `shift$fast`: it assumes that the `LIKELY` condition holds, at test.forth:6"
    );
    assert!(explain(2000, 0)?.ends_with(
        "not `shift$general`: it assumes that the access is within `X`, at test.forth:7"
    ));
    assert_eq!(explain(1, 4001)?, "the launch has no threads");
    Ok(())
}

/// The first safe entry whose guard admits a `threads` launch with these slots.
fn entry_for<'a>(kernel: &'a TestKernel, slots: &[i64], extents: [u64; 2]) -> &'a str {
    let admits = |entry: &&Entry| {
        let tiling = entry.tiling.expect("the kernel has `threads`");
        let [across, down] = [0, 1].map(|axis| extents[axis].div_ceil(tiling.tile[axis].into()));
        let layers = down.div_ceil(65_535);
        let grid = [across, down.div_ceil(layers), layers].map(|blocks| blocks as u32);
        let guard = entry
            .guard
            .test(slots, grid, tiling.full_block(), &mut Vec::new());
        entry.safe && (layers == 1 || tiling.layered || tiling.strided) && guard.is_ok()
    };
    &kernel
        .info
        .entries
        .iter()
        .find(admits)
        .expect("the last admits any")
        .symbol
}

fn large_arrays_keep_a_guarded_entry() -> Outcome {
    const AT: i64 = 1 << 40;
    let lbm = compile(include_str!("../../benches/kernels/everyday/lbm.forth"));
    let square = |side: i64| entry_for(&lbm, &[side, side, 0, AT, AT], [side as u64; 2]);
    // 7.5 GiB for each array, and then 30 GiB.
    assert_eq!(
        [square(15_000), square(30_000)],
        ["lbm$fast", "lbm$general"]
    );

    let stencil = compile(include_str!(
        "../../benches/kernels/everyday/stencil3d.forth"
    ));
    let cube = |side: i64| {
        let extents = [side, side * side].map(|extent| extent as u64);
        entry_for(&stencil, &[side, side, side, AT, AT], extents)
    };
    assert_eq!([cube(1024), cube(2048)], ["stencil3d$general"; 2]);

    let spmv = compile(include_str!("../../benches/kernels/everyday/spmv.forth"));
    let (rows, entries) = (1 << 30, i32::MAX.into());
    let slots = [AT, AT, AT, AT, AT, rows, entries, entries];
    assert_eq!(entry_for(&spmv, &slots, [rows as u64, 1]), "spmv$fast");
    Ok(())
}

fn a_branch_not_taken_assumes_nothing() -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param HAS-BIAS i32
        \! param BIAS f32[] in
        \! param Y f32[64] out
        \! block 64
        \! grid 1
        HAS-BIAS IF  BIAS TID-X TH@  ELSE  1.0  THEN  Y TID-X TH!",
    );
    let (device, none, mut y) = (Device::cpu(), [0_f32; 0], [0_f32; 64]);
    for (has_bias, entry) in [(0, "k$fast"), (1, "k$checked")] {
        let explanation = kernel
            .call(args![has_bias, &none, &mut y])
            .explain(&device)?;
        assert_eq!(explanation.entry.as_deref(), Some(entry));
    }
    assert_error!(
        kernel.call(args![1, &none, &mut y]).launch(&device),
        Fault,
        "BIAS"
    );
    Ok(())
}

fn neighbouring_indices_are_kept_only_where_they_merge() -> Outcome {
    for (body, indices) in [
        ("X GLOBAL-ID TH@  Y GLOBAL-ID TH!", Some(4)),
        ("X  X GLOBAL-ID TH@ F>S  TH@  Y GLOBAL-ID TH!", Some(4)),
        (
            "GLOBAL-ID 3 MOD IF  X GLOBAL-ID TH@  Y GLOBAL-ID TH!  THEN",
            None,
        ),
        ("X GLOBAL-ID 4 * TH4@  Y GLOBAL-ID 4 * TH4!", None),
        (
            "X GLOBAL-ID 2* TH@  X GLOBAL-ID 2* 1+ TH@ F*  Y GLOBAL-ID TH!",
            Some(1),
        ),
    ] {
        let kernel = compile(&format!(
            "\\! kernel k\n\\! param N i32\n\\! param X f32[4*N] in\n\\! param Y f32[4*N]
             \\! threads N\n{body}"
        ));
        let wide = (kernel.info.entries.iter()).find(|entry| entry.symbol == "k$wide");
        let tiling = wide.and_then(|entry| entry.tiling);
        assert_eq!(tiling.map(|of| of.tile[0] / of.block[0]), indices, "{body}");
    }
    Ok(())
}

/// A launch's instructions and memory sectors.
fn cost(launch: Launch<'_>) -> warpforth::Result<[f64; 2]> {
    let device = Device::cpu();
    start_profile(&device);
    launch.launch(&device)?;
    let profile = take_profile(&device).expect("the launch has threads");
    let total = profile.total();
    Ok([total.warp_instructions, total.sectors].map(|count| count as f64))
}

/// One more row or column needs a second block. An odd width is padded, and so costs no more.
fn a_ragged_product_pays_little() -> Outcome {
    let text = include_str!("../../examples/tensor/kernels/gemm_f16.forth");
    let outcome = warpforth_core::compile(
        Source::new("gemm.forth", text),
        &Options::default(),
        &mut NoFiles,
    );
    // The tensor tests give this kernel to the assembler, which takes long.
    let kernel = TestKernel::new(outcome.value.expect("it compiles").remove(0));
    let count = |[rows, columns, inner]: [i32; 3], is_portable| {
        let [a, b, mut c] = [rows * inner, inner * columns, rows * columns]
            .map(|elements| vec![f16::ONE; elements as usize]);
        let launch = kernel.call(args![rows, columns, inner, &a, &b, &mut c]);
        let cost = cost(if is_portable {
            launch.portable()
        } else {
            launch
        });
        assert!(c.iter().all(|sum| sum.to_f32() == inner as f32));
        cost
    };
    // On Hopper the edge costs a tile like any other. The profiler sees no sectors in bulk copies.
    let [whole, _] = count([128, 256, 256], false)?;
    let [ragged, _] = count([128, 257, 256], false)?;
    assert!(ragged <= 2.05 * whole, "{ragged} against {whole}");

    let whole = count([128, 256, 256], true)?;
    for (sizes, limits) in [
        ([128, 257, 256], [1.6, 1.3]),
        ([129, 256, 256], [1.7, 1.5]),
        ([128, 256, 257], [1.2, 1.2]),
    ] {
        let ragged = count(sizes, true)?;
        assert!(
            (0..2).all(|i| ragged[i] <= limits[i] * whole[i]),
            "{sizes:?}: {ragged:?} against {whole:?}"
        );
    }
    Ok(())
}

/// The checks of many trips are tested together, and the trips before a bad one must still run.
fn a_gather_faults_at_its_first_bad_index(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param PLACES i32[N] in
        \! param X i32[8] in
        \! param Y i32[N] out
        \! threads 1
        0  N 0 +DO  X PLACES I TH@ TH@ +  DUP Y I TH!  LOOP DROP",
    );
    let x: [i32; 8] = std::array::from_fn(|i| 1 << i);
    for length in [1, 3, 4, 16, 21, 39] {
        let mut places: Vec<i32> = (0..length).map(|i| i * 3 % 8).collect();
        let mut y = vec![0; places.len()];
        kernel.call(args![&places, &x, &mut y]).launch(device)?;
        let totals = places.iter().scan(0, |total, &place| {
            *total += x[place as usize];
            Some(*total)
        });
        assert_eq!(y, totals.collect::<Vec<_>>());
        for bad in (0..places.len()).rev().step_by(7) {
            places[bad] = 100 + bad as i32;
            let launched = kernel.call(args![&places, &x, &mut y]).launch(device);
            assert_error!(launched, Fault, &format!("element {} of 8", 100 + bad));
        }
    }
    Ok(())
}

fn small_sums_shuffle_one_word(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param X i16[32] in
        \! param Y i64[32] out
        \! block 32
        \! grid 1
        X TID-X TH@ WARP-SUM  Y TID-X TH!",
    );
    let shuffles = kernel.ptx.matches("shfl.sync").count();
    assert_eq!(shuffles, 5 * kernel.info.entries.len());
    let mut y = [0_i64; 32];
    kernel.call(args![&[i16::MIN; 32], &mut y]).launch(device)?;
    assert_eq!(y, [32 * i64::from(i16::MIN); 32]);
    Ok(())
}

/// The loop counts in 32 bits, though its last step goes past them.
fn a_loop_may_end_at_the_greatest_i32(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel k
        \! param ENDS i32[2] in
        \! param Y i64[1] out
        \! threads 1
        0  ENDS 1 TH@  ENDS 0 TH@ 0 MAX +DO  DUP 0< IF LEAVE THEN  I +  5 +LOOP  Y 0 TH!",
    );
    for start in i32::MAX - 12..i32::MAX {
        let mut y = [0_i64];
        kernel
            .call(args![&[start, i32::MAX], &mut y])
            .launch(device)?;
        assert_eq!(
            y[0],
            (start..i32::MAX).step_by(5).map(i64::from).sum::<i64>()
        );
    }
    Ok(())
}

fn a_record_moves_whole_only_if_one_index_has_it(device: &Device) -> Outcome {
    // In the second, each index also writes the last field of the record before its own.
    for (last, stores) in [(3, 1), (-1, 0)] {
        let kernel = compile(&format!(
            "\\! kernel k\n\\! param N i32\n\\! param R i32[N+1,4]\n\\! threads N
             : field {{ n -- addr }}  R GLOBAL-ID 4 * n + {shift} + TH ;
             0 field I32@  1 field I32@  2DUP +  0 field I32!  DUP 1 field I32!
             < IF  7 {last} field I32!  THEN",
            shift = 4 * i32::from(last < 0),
        ));
        let vector_stores = kernel.ptx.matches("st.global.v4").count();
        assert_eq!(vector_stores, stores, "{}", kernel.ptx);
        let mut records: Vec<i32> = (0..4 * 2001).map(|i| i * 37 % 11).collect();
        let mut expected = records.clone();
        for start in (0..2000).map(|index| 4 * index + 4 * usize::from(last < 0)) {
            let (first, second) = (expected[start], expected[start + 1]);
            expected[start] += second;
            if first < second {
                expected[start.wrapping_add_signed(last)] = 7;
            }
        }
        kernel.call(args![2000, &mut records]).launch(device)?;
        assert_eq!(records, expected);
    }
    Ok(())
}
