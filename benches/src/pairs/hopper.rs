//! The Hopper versions of the kernels of `examples/tensor`, as their files declare them, against
//! the vendor's libraries. They have no twins.

use std::f64::consts::PI;

use cudarc::cublas::sys::cudaDataType::{CUDA_R_16BF, CUDA_R_16F};
use warpforth::{bf16, f8e4m3, f16};

use super::common::{dimensions, per_trip};
use super::tensor::{self, example};
use crate::case::{Argument, Case};
use crate::library::{Library, Matmul, Routine};
use crate::pair::{Forth, Pair, Yardstick};

const F8_SCALE: f32 = 0.25;

/// Every pair that needs an H100 or H200, in the order of reports.
pub fn hopper_pairs() -> Vec<Pair> {
    let cublas = |element| Library::Cublas(Routine::Gemm(element));
    let (fused, f8) = (Matmul::Dense, Matmul::F8(F8_SCALE));
    let (f16_case, bf16_case) = (tensor::gemm_f16().case, tensor::gemm_bf16().case);
    let products = [
        pair(
            "gemm-f16",
            example!("gemm_f16"),
            f16_case,
            cublas(CUDA_R_16F),
            1.0,
        ),
        pair(
            "gemm-bf16",
            example!("gemm_bf16"),
            bf16_case,
            cublas(CUDA_R_16BF),
            1.0,
        ),
        pair(
            "dense",
            example!("dense"),
            dense_case,
            Library::CublasLt(fused),
            1.0,
        ),
        pair(
            "gemm-f8",
            example!("gemm_f8"),
            f8_case,
            Library::CublasLt(f8),
            0.9,
        ),
    ];
    let mut pairs = Vec::new();
    for product in products {
        pairs.extend([&[4096; 3], &[8192; 3]].map(|full| Pair {
            name: format!("{}-{}", product.name, full[0]),
            full,
            ..product.clone()
        }));
    }
    pairs.extend([tensor::attention_64(), tensor::attention_128()].map(attention));
    pairs
}

/// A pair whose kernel must reach this `share` of the library's speed, at the sizes of a product.
fn pair(
    name: &str,
    file: &'static str,
    case: fn(&[usize]) -> Case,
    library: Library,
    share: f64,
) -> Pair {
    Pair {
        name: name.into(),
        forth: Forth {
            for_hopper: true,
            ..Forth::file(file)
        },
        twins: Vec::new(),
        yardstick: Some(Yardstick {
            library,
            forth_limit: Some(1.0 / share),
            twin_limit: None,
        }),
        on_vulkan: false,
        case,
        full: &[4096; 3],
        // No two are equal, so that a mistaken layout shows.
        small: &[&[64, 256, 128]],
        hot: per_trip(&["HGMMA", "QGMMA"], 1, "`GMMA`"),
    }
}

/// At the sizes of the portable version's pair.
fn attention(portable: Pair) -> Pair {
    let Pair {
        name,
        forth,
        case,
        full,
        small,
        ..
    } = portable;
    let mut pair = pair(
        &name,
        forth.file,
        case,
        Library::Cudnn("cudnn_attention"),
        0.9,
    );
    pair.forth.constants.push(("SIZE", full[2] as i64));
    Pair {
        full,
        small,
        ..pair
    }
}

fn dense_case(size: &[usize]) -> Case {
    let [rows, cols, inner] = dimensions(size);
    // The sums then have a variance of 1, so the bias and GELU's curve stand out of the tolerance.
    let weight = 3.0 / (inner as f64).sqrt();
    let arguments = [
        Argument::size(rows),
        Argument::size(cols),
        Argument::size(inner),
        Argument::input::<f16>(rows * inner, -1.0..1.0),
        Argument::input::<f16>(inner * cols, -weight..weight),
        Argument::input::<f32>(cols, -1.0..1.0),
        Argument::output::<f16>(rows * cols),
    ];
    let case = Case::new(arguments, move |arrays, i| {
        let (a, b, row, col) = (&arrays[0], &arrays[1], i / cols, i % cols);
        let terms = (0..inner).map(|k| a[row * inner + k] * b[k * cols + col]);
        let x = terms.sum::<f64>() + arrays[2][col];
        0.5 * x * (1.0 + ((2.0 / PI).sqrt() * (x + 0.044715 * x.powi(3))).tanh())
    });
    case.within(2e-3)
}

fn f8_case(size: &[usize]) -> Case {
    let [rows, cols, inner] = dimensions(size);
    let arguments = [
        Argument::size(rows),
        Argument::size(cols),
        Argument::size(inner),
        Argument::scalar(F8_SCALE),
        Argument::input::<f8e4m3>(rows * inner, -1.0..1.0),
        Argument::input::<f8e4m3>(cols * inner, -1.0..1.0),
        Argument::output::<bf16>(rows * cols),
    ];
    let case = Case::new(arguments, move |arrays, i| {
        let (a, b, row, col) = (&arrays[0], &arrays[1], i / cols, i % cols);
        let terms = (0..inner).map(|k| a[row * inner + k] * b[col * inner + k]);
        f64::from(F8_SCALE) * terms.sum::<f64>()
    });
    // Beside bf16's rounding, the tensor cores drop bits of an 8-bit product's sums.
    case.within(1e-2)
}
