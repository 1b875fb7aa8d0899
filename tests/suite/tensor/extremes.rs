//! The library's words and the examples, at the ends of their ranges.

use warpforth::{Device, bf16, f16};

use super::*;

pub const OF_THE_EXAMPLES: [(&str, Test); 3] = [
    (
        "attention_with_equal_large_scores",
        attention_with_equal_large_scores,
    ),
    (
        "attention_with_scores_far_apart",
        attention_with_scores_far_apart,
    ),
    (
        "attention_with_the_largest_values",
        attention_with_the_largest_values,
    ),
];

pub const OF_THE_LIBRARY: [(&str, Test); 6] = [
    (
        "a_masked_first_piece_weighs_nothing",
        a_masked_first_piece_weighs_nothing,
    ),
    (
        "products_of_the_largest_and_least",
        products_of_the_largest_and_least,
    ),
    ("gelu_of_any_number", gelu_of_any_number),
    ("tiles_start_anywhere", tiles_start_anywhere),
    ("sums_go_anywhere", sums_go_anywhere),
    ("pipelines_follow_each_other", pipelines_follow_each_other),
];

const MOST: f64 = 65504.0;

fn attention_with_equal_large_scores(device: &Device) -> Outcome {
    for (q, k) in [
        (8248.0, 8248.0),
        (9000.0, 9000.0),
        (30000.0, 30000.0),
        (MOST, MOST),
        (MOST, -MOST),
        (0.0, 0.0),
    ] {
        // More than one step's keys, so that the earlier output is rescaled too.
        for length in [1, 70, 140] {
            let [q, k, v] = [q, k, 3.0].map(|number| vec![number; length * 64]);
            let output = attention_of(&ATTENTION_64, device, 1, length, [&q, &k, &v])?;
            assert_close(&output, &v, 0.0);
        }
    }
    Ok(())
}

fn attention_with_scores_far_apart(device: &Device) -> Outcome {
    const LENGTH: usize = 140;
    // Only two columns count, so that each score is exact: a huge part, and a small one.
    let rows = |row: &dyn Fn(usize) -> [f64; 2]| -> Vec<f64> {
        let padded = |at: usize| *row(at / 64).get(at % 64).unwrap_or(&0.0);
        (0..LENGTH * 64).map(padded).collect()
    };
    let q = rows(&|row| [[2048.0, -2048.0][row % 2], 8.0]);
    let k = rows(&|row| [(row / 50) as f64 * 2048.0, (row % 7) as f64]);
    let inputs = [&q, &k, &numbers(3, LENGTH * 64)];
    let output = attention_of(&ATTENTION_64, device, 1, LENGTH, inputs)?;
    assert_close(
        &output,
        &expected_attention(LENGTH, 64, inputs),
        LOOSE_TOLERANCE,
    );
    Ok(())
}

fn attention_with_the_largest_values(device: &Device) -> Outcome {
    // Each query gives all keys but the first one weight, which f16 rounds up or down.
    let q: Vec<f64> = (0..64 * 64).map(|at| (at / 64) as f64 / 512.0).collect();
    let k: Vec<f64> = (0..64 * 64).map(|at| f64::from(at < 64)).collect();
    let v = [MOST, -MOST].repeat(32 * 64);
    let output = attention_of(&ATTENTION_64, device, 1, 64, [&q, &k, &v])?;
    assert_close(&output, &v, LOOSE_TOLERANCE);

    let infinite = vec![f64::INFINITY; 64];
    let output = attention_of(
        &ATTENTION_64,
        device,
        1,
        1,
        [&q[..64].to_vec(), &k[..64].to_vec(), &infinite],
    )?;
    assert_eq!(output, [f16::INFINITY; 64]);
    Ok(())
}

fn a_masked_first_piece_weighs_nothing(device: &Device) -> Outcome {
    let text = r"
        INCLUDE warpforth/softmax.forth
        \! kernel pieces
        \! param SCORE f32
        \! param MEANS f32[16,16] out
        \! private SCORES f32[1,8]
        \! private OUTPUT f32[1,8]
        \! private PEAKS f32[2]
        \! private TOTALS f32[2]
        \! block 32
        \! grid 1
        : piece { score value -- }
          SCORES [: 2DROP DROP score ;] update-sums
          SCORES 1.0 OUTPUT PEAKS TOTALS weigh-scores
          OUTPUT [: 2DROP  SCORES 0 TH@ 16.0 F* value F* F+ ;] update-sums ;
        PEAKS start-softmax
        FINF FNEGATE 100.0 piece  SCORE 3.0 piece  SCORE 5.0 piece
        OUTPUT TOTALS finish-softmax  OUTPUT MEANS 16 16 0 0 store-sums";
    let kernel = kernel(text, &[]);
    for score in [f32::MIN, -1e-45, 1e10, f32::MAX] {
        let mut means = [0_f32; 256];
        kernel.call(args![score, &mut means]).launch(device)?;
        assert_eq!(means, [4.0; 256], "{score}");
    }
    Ok(())
}

fn products_of_the_largest_and_least(device: &Device) -> Outcome {
    let least = f16::from_bits(1).to_f64();
    for (a, b, expected) in [
        ([MOST, MOST], [MOST, -MOST], 0.0),
        ([MOST, MOST], [0.5, 0.5], MOST),
        ([MOST, MOST], [-1.0, -1.0], f64::NEG_INFINITY),
        ([least, least], [1.0, 2.0], 3.0 * least),
        ([f64::INFINITY, 1.0], [1.0, 1.0], f64::INFINITY),
    ] {
        let ([a, b], mut c) = ([a, b].map(|pair| pair.map(f16::from_f64)), [f16::NAN]);
        GEMM_F16
            .call(args![1, 1, 2, &a, &b, &mut c])
            .launch(device)?;
        assert_eq!(c[0].to_f64(), expected, "{a:?} by {b:?}");
    }
    let (half, mut c) = (bf16::from_f32(0.5), [bf16::NAN]);
    for end in [
        bf16::MAX,
        bf16::MIN,
        bf16::MIN_POSITIVE + bf16::MIN_POSITIVE,
    ] {
        GEMM_BF16
            .call(args![1, 1, 2, &[end; 2], &[half; 2], &mut c])
            .launch(device)?;
        assert_eq!(c, [end]);
    }
    Ok(())
}

fn gelu_of_any_number(device: &Device) -> Outcome {
    const INFINITY: f32 = f32::INFINITY;
    let (bias, expected): (Vec<f32>, Vec<f32>) = [
        (-INFINITY, 0.0),
        (f32::MIN, 0.0),
        (-65504.0, 0.0),
        (0.0, 0.0),
        (65504.0, 65504.0),
        (f32::MAX, INFINITY),
        (INFINITY, INFINITY),
        (f32::NAN, f32::NAN),
    ]
    .into_iter()
    .unzip();
    let (nothing, mut c) = ([f16::ZERO; 0], [f16::ONE; 8]);
    DENSE
        .call(args![1, 8, 0, &nothing, &nothing, &bias, &mut c])
        .launch(device)?;
    assert_eq!(c.map(f16::to_f32)[..7], expected[..7]);
    assert!(c[7].is_nan());
    Ok(())
}

/// Corners inside and outside a 16 × 16 matrix, aligned and not.
const CORNERS: [(i32, i32); 7] = [
    (0, 0),
    (3, 8),
    (2, 5),
    (-2, -8),
    (1, -3),
    (i32::MAX, 0),
    (i32::MIN, i32::MIN),
];

/// The index in a 16 × 16 matrix of element `at` of a 16-wide window at `top` and `left`.
fn through_window(at: usize, top: i64, left: i64) -> Option<usize> {
    let (y, x) = (top + at as i64 / 16, left + at as i64 % 16);
    ((0..16).contains(&y) && (0..16).contains(&x)).then(|| (16 * y + x) as usize)
}

fn tiles_start_anywhere(device: &Device) -> Outcome {
    let text = r"
        INCLUDE warpforth/tiles.forth
        \! kernel window
        \! const HEIGHT 1
        \! const THREADS 1
        \! param TOP i32
        \! param LEFT i32
        \! param A f16[16,16] in
        \! param SEEN f16[HEIGHT,16] out
        \! shared TILES f16[HEIGHT,16]
        \! block THREADS
        \! grid 1
        : tile ( -- tile width )  TILES 0 HEIGHT nth-tile ;
        A 16 16 TOP LEFT  tile HEIGHT copy-tile  COPY-COMMIT 0 COPY-WAIT BARRIER
        SEEN LENGTH TID-X +DO  tile I 16 / I 16 MOD swizzled 0 TH@  SEEN I TH!  THREADS +LOOP";
    let a = device.copyin(&Vec::from_iter((1..=257).map(|n| f16::from_f64(n.into()))))?;
    // Neither block divides its tile, and only the second tile fits inside the matrix.
    for (height, threads) in [(24, 32), (13, 24)] {
        let kernel = kernel(text, &[("HEIGHT", height), ("THREADS", threads)]);
        for ((top, left), offset) in CORNERS.into_iter().flat_map(|at| [(at, 0), (at, 1)]) {
            let mut seen = vec![f16::NAN; 16 * height as usize];
            kernel
                .call(args![top, left, &a.slice(offset..)?, &mut seen])
                .launch(device)?;
            let source = |at| through_window(at, top.into(), left.into());
            let expected = (0..seen.len()).map(|at| source(at).map_or(0, |at| offset + at + 1));
            assert_close(&seen, &Vec::from_iter(expected.map(|n| n as f64)), 0.0);
        }
    }
    Ok(())
}

fn sums_go_anywhere(device: &Device) -> Outcome {
    let text = r"
        INCLUDE warpforth/fragments.forth
        \! kernel place
        \! param TOP i32
        \! param LEFT i32
        \! param C f32[16,16]
        \! private SUMS f32[1,8]
        \! block 32
        \! grid 1
        SUMS [: { r row col -- }  row 16 * col + S>F ;] update-sums
        SUMS C 16 16 TOP LEFT store-sums";
    let kernel = kernel(text, &[]);
    for (offset, (top, left)) in [0, 1]
        .into_iter()
        .flat_map(|offset| CORNERS.map(|corner| (offset, corner)))
    {
        let mut c = device.copyin(&[-1_f32; 257])?;
        kernel
            .call(args![top, left, &mut c.slice_mut(offset..)?])
            .launch(device)?;
        let source = |at| through_window(at, -i64::from(top), -i64::from(left));
        let expected: [f32; 256] =
            std::array::from_fn(|at| source(at).map_or(-1.0, |at| at as f32));
        assert_eq!(c.to_vec()?[offset..][..256], expected, "at {top}, {left}");
    }
    Ok(())
}

/// The second refills tiles that other warps read in the first's last step.
fn pipelines_follow_each_other(device: &Device) -> Outcome {
    let text = r"
        INCLUDE warpforth/tiles.forth
        \! kernel twice
        \! param STEPS i32
        \! param A f16[96,16] in
        \! param TOTALS f32[64] out
        \! shared TILES f16[2*32,16]
        \! block 64
        \! grid 1
        0.0 FVALUE total
        : fetch { step stage -- }  A 96 16  step 32 * 0  TILES stage 32 nth-tile 32 copy-tile ;
        : use { step stage -- }  TILES stage 32 nth-tile 0 0 swizzled 0 TH@ +TO total ;
        STEPS 2 ' fetch ' use pipelined  STEPS 2 ' fetch ' use pipelined
        total TOTALS TID-X TH!";
    let kernel = kernel(text, &[]);
    for (steps, expected) in [(-1, 0.0), (0, 0.0), (1, 2.0), (3, 6.0), (4, 6.0)] {
        let mut totals = [f32::NAN; 64];
        kernel
            .call(args![steps, &[f16::ONE; 96 * 16], &mut totals])
            .launch(device)?;
        assert_eq!(totals, [expected; 64]);
    }
    Ok(())
}
