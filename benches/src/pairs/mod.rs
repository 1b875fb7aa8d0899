//! Every pair. The references are plain Rust in `f64`, and share nothing with the kernels.

mod bits;
mod fields;
mod gathers;
mod hopper;
mod matrices;
mod physics;
mod rows;
mod tensor;
mod vectors;

use warpforth_core::Math;

pub use hopper::hopper_pairs;

use crate::{Forth, Hot, Pair, Region, Twin};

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

/// A size as an array, to take apart.
fn dimensions<const N: usize>(size: &[usize]) -> [usize; N] {
    size.try_into()
        .expect("all of a pair's sizes have as many dimensions as its case takes")
}

const BLOCK: [usize; 3] = [256, 1, 1];

/// The grid in which each of the first size's items has a thread of a [`BLOCK`].
fn one_thread_each(size: &[usize]) -> [usize; 3] {
    [size[0].div_ceil(BLOCK[0]), 1, 1]
}

/// Counts a thread's whole run, in units of so many bytes stored.
fn per_stored(bytes: u32, unit: &'static str) -> Hot {
    Hot {
        region: Region::Kernel,
        ..per_trip(&["STG"], bytes, unit)
    }
}

/// Counts the inner loop.
fn per_trip(markers: &'static [&'static str], per_unit: u32, unit: &'static str) -> Hot {
    Hot {
        region: Region::Loop,
        markers,
        per_unit,
        unit,
    }
}
