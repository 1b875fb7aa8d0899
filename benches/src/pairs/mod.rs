//! Every pair. The references are plain Rust in `f64`, and share nothing with the kernels.

mod bits;
mod common;
mod fields;
mod gathers;
mod hopper;
mod loops;
mod matrices;
mod physics;
mod rows;
mod tensor;
mod vectors;

use warpforth_core::Math;

pub use hopper::hopper_pairs;

use crate::{Forth, Pair, Twin};

/// Every pair that any GPU can run, in the order of reports.
pub fn pairs() -> Vec<Pair> {
    vec![
        vectors::saxpy(),
        vectors::dot(),
        vectors::sum(),
        physics::stencil(),
        matrices::transpose(),
        rows::softmax(),
        with_fast_maths(rows::softmax()),
        rows::layer_norm(),
        vectors::histogram(),
        physics::nbody(),
        with_fast_maths(physics::nbody()),
        physics::mandelbrot(),
        with_fast_maths(physics::mandelbrot()),
        matrices::sgemm(),
        tensor::gemm_f16(),
        tensor::gemm_bf16(),
        tensor::attention_64(),
        tensor::attention_128(),
        fields::copy4(),
        fields::stencil3d(),
        fields::lbm(),
        fields::particles(),
        fields::fft(),
        fields::mixexp(),
        gathers::spmv(),
        gathers::radix(),
        gathers::scan(),
        gathers::paged(),
        bits::sha256(),
        bits::mont256(),
        bits::q4_dot(),
        loops::distance(),
        loops::argmax(),
        loops::horner(),
    ]
}

/// The same pair under `math fast`, against its twin under `--use_fast_math`.
fn with_fast_maths(pair: Pair) -> Pair {
    Pair {
        name: pair.name + "-fast",
        forth: Forth {
            math: Some(Math::Fast),
            ..pair.forth
        },
        twins: vec![Twin {
            flags: &["--use_fast_math"],
            ..pair.twins[0]
        }],
        ..pair
    }
}
