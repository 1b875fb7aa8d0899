//! Parameters that the body sets: `reduce` variables, and each thread's copy of a scalar.

use warpforth::Device;

use crate::support::{Outcome, Suite, compile_at};

pub fn register(suite: &mut Suite) {
    tests!(suite.at_both_levels: each_reduction_starts_at_its_identity, into_combines_as_declared, each_index_starts_afresh);
}

/// Half of the indices leave early, and so contribute only identities.
fn each_reduction_starts_at_its_identity(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel k
        \! param X i32[N] in
        \! param PRODUCT i64 reduce *
        \! param LEAST u32 reduce min
        \! param MOST i32 reduce max
        \! param COMMON i32 reduce and
        \! param PEAK f32 reduce max
        \! param TOTAL f32 reduce +
        \! threads N
        GLOBAL-ID 1 AND IF 1 2 3 EXIT THEN
        X GLOBAL-ID TH@ { x }
        x PRODUCT * TO PRODUCT  x $FFFFFFFF AND LEAST MIN TO LEAST  x MOST MAX TO MOST
        x COMMON AND TO COMMON  x S>F PEAK FMAX TO PEAK  x S>F +TO TOTAL",
    );
    let x = [-3_i32, 100, -5, 100, -9];
    let (mut product, mut least, mut most, mut common) = (2_i64, u32::MAX, -100_i32, -1_i32);
    let (mut peak, mut total) = (-100.0_f32, 0.5_f32);
    let args = args![
        &x,
        &mut product,
        &mut least,
        &mut most,
        &mut common,
        &mut peak,
        &mut total
    ];
    kernel.call(args).launch(device)?;
    assert_eq!(
        (product, least, most, common),
        (-270, -9_i32 as u32, -3, -3 & -5 & -9)
    );
    assert_eq!((peak, total), (-3.0, -16.5));
    Ok(())
}

fn into_combines_as_declared(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel k
        \! param X i64[N] in
        \! param LEAST u64 reduce min
        \! param MOST i32 reduce max
        \! param FLIPS u32 reduce xor
        \! param PRODUCT f64 reduce *
        \! threads 1
        N 0 DO
          X I TH@ { x }  x INTO LEAST  x INTO MOST  x INTO FLIPS  I 2 + S>F INTO PRODUCT
        LOOP",
    );
    // The last is the greatest as an i64, and 1 as an i32.
    let x = [-3_i64, 6, (1 << 32) + 1];
    let (mut least, mut most, mut flips, mut product) = (u64::MAX, i32::MIN, 0_u32, 0.5_f64);
    let args = args![&x, &mut least, &mut most, &mut flips, &mut product];
    kernel.call(args).launch(device)?;
    assert_eq!(
        (least, most, flips, product),
        (6, 6, -3_i32 as u32 ^ 7, 12.0)
    );
    Ok(())
}

fn each_index_starts_afresh(device: &Device, level: u8) -> Outcome {
    let kernel = compile_at(
        level,
        r"\! kernel k
        \! param STEP i32
        \! param OUT i32[N] out
        \! private SEEN i32[4]
        \! threads N
        VARIABLE visits  100 VALUE base
        1 +TO STEP  1 visits +!  GLOBAL-ID +TO base
        SEEN GLOBAL-ID 3 AND TH { seen }  seen 0 TH@ 1+ seen 0 TH!
        STEP visits @ + base + seen 0 TH@ +  OUT GLOBAL-ID TH!",
    );
    let mut out = vec![0_i32; 3000];
    kernel.call(args![7_i32, &mut out]).launch(device)?;
    assert_eq!(out, (110..3110).collect::<Vec<_>>());
    Ok(())
}
