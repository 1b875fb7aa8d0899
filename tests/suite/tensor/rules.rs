//! What breaks a rule of the library is an error that states the rule.

use warpforth::{Device, f16};
use warpforth_core::{NoFiles, Source};

use super::{ATTENTION_TEXT, GEMM_F16_TEXT, kernel, source};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.test: constants_of_the_examples, arguments_of_the_words);
    tests!(suite.on_cpu: columns_and_scales_from_run_time);
}

fn constants_of_the_examples() -> Outcome {
    for (text, constant, rule) in [
        (GEMM_F16_TEXT, ("SLAB", 48), "power of two from 16 up"),
        (GEMM_F16_TEXT, ("SLAB", 8), "power of two from 16 up"),
        (GEMM_F16_TEXT, ("TILE_COLS", 192), "power of two from 16 up"),
        (GEMM_F16_TEXT, ("STAGES", 1), "at least 2 stages"),
        (GEMM_F16_TEXT, ("PATCH_ROWS", 40), "multiples of 16"),
        (GEMM_F16_TEXT, ("PATCH_COLS", 56), "multiples of 16"),
        (GEMM_F16_TEXT, ("PATCH_ROWS", 48), "multiple of PATCH_ROWS"),
        (GEMM_F16_TEXT, ("PATCH_COLS", 96), "multiple of PATCH_COLS"),
        (ATTENTION_TEXT, ("SIZE", 80), "power of two from 16 up"),
        (ATTENTION_TEXT, ("KEYS", 40), "multiples of 16"),
        (ATTENTION_TEXT, ("WARP_QUERIES", 8), "multiples of 16"),
        (ATTENTION_TEXT, ("QUERIES", 80), "multiple of WARP_QUERIES"),
    ] {
        assert_refused(text, &[constant], rule);
    }
    Ok(())
}

const HEADER: &str = r"
    INCLUDE warpforth/softmax.forth
    \! kernel case
    \! allow unused-parameter
    \! param A f16[32,32]
    \! param BRAIN bf16[32,32]
    \! param SINGLE f32[32,32]
    \! param COL i32
    \! param SCALE f32
    \! shared TILES f16[32,32]
    \! shared WIDE f32[32,32]
    \! private SUMS f32[1,8]
    \! private TALL f32[2,8]
    \! private NARROW f32[1,12]
    \! private HALVES f16[1,16]
    \! private ROWS f32[2]
    \! block 32
    \! grid 1
    : tile ( -- tile width )  TILES 0 32 nth-tile ;
    : operand ( row col -- x0 x1 x2 x3 )  tile 2SWAP left-fragment ;
    : multiply ( sums depth -- )  ['] operand DUP ['] MMA-M16N8K16-F16 add-product ;
";

fn arguments_of_the_words() -> Outcome {
    for (body, rule) in [
        ("WIDE 0 32 nth-tile", "must be f16 or bf16"),
        ("TILES 24 0 0 swizzled", "power of two"),
        ("tile 0 32 swizzled", "outside the tile"),
        ("SINGLE 32 32 0 0 tile 32 copy-tile", "its tile's elements"),
        ("A 32 32 0 0 tile 0 copy-tile", "height must be positive"),
        ("tile 0 24 left-fragment", "past the tile's width"),
        ("tile 0 -16 right-fragments", "past the tile's width"),
        ("tile 0 32 transposed-fragments", "past the tile's width"),
        ("SUMS 24 multiply", "depth must be a multiple of 16"),
        ("SUMS 0 multiply", "depth must be a multiple of 16"),
        ("SUMS 48 multiply", "past the tile's width"),
        ("NARROW clear-sums", "WIDTH a multiple of 16"),
        ("HALVES clear-sums", "sums must be f32"),
        ("TALL 0 16 ' PACK-F16 sums-fragment", "past the sums"),
        ("TALL 4 0 ' PACK-F16 sums-fragment", "multiples of 8"),
        ("SUMS 1.0 TALL ROWS ROWS weigh-scores", "f32[HEIGHT/8]"),
        ("SUMS 0.0 SUMS ROWS ROWS weigh-scores", "must be positive"),
        ("TALL ROWS finish-softmax", "f32[HEIGHT/8]"),
    ] {
        assert_refused(&format!("{HEADER}{body}"), &[], rule);
    }
    let two_axes = HEADER.replace("block 32", "block 32,2");
    assert_refused(
        &(two_axes + "A 32 32 0 0 tile 32 copy-tile"),
        &[],
        "one axis",
    );
    Ok(())
}

fn columns_and_scales_from_run_time(device: &Device) -> Outcome {
    let body = "A 32 32 0 0 tile 32 copy-tile  COPY-COMMIT 0 COPY-WAIT BARRIER
                0 COL operand  SUMS SCALE SUMS ROWS ROWS weigh-scores";
    let kernel = kernel(&format!("{HEADER}{body}"), &[]);
    let (mut a, mut brain) = ([f16::ONE; 1024], [warpforth::bf16::ONE; 1024]);
    let mut run = |col: i32, scale: f32| {
        (kernel.call(args![&mut a, &mut brain, &mut [0_f32; 1024], col, scale])).launch(device)
    };
    run(16, 1.0)?;
    assert_error!(run(24, 1.0), Fault, "past the tile's width");
    assert_error!(run(16, -1.0), Fault, "must be positive");
    Ok(())
}

#[track_caller]
pub(super) fn assert_refused(text: &str, constants: &[(&str, i32)], rule: &str) {
    let (text, options) = source(text, constants);
    let outcome = warpforth_core::compile(Source::new("case.forth", text), &options, &mut NoFiles);
    let report = outcome.report.to_string();
    // The report also quotes the library's source, where every rule stands.
    let errors: Vec<_> = report
        .lines()
        .filter(|line| line.starts_with("error"))
        .collect();
    assert!(
        outcome.value.is_none() && matches!(errors[..], [error] if error.contains(rule)),
        "expected one error, with {rule:?}, for {constants:?}:\n{report}"
    );
}
