//! Tensor cores: the portable versions of the kernels of `examples/tensor`.

use cudarc::cublas::sys::cudaDataType::{self, CUDA_R_16BF, CUDA_R_16F};
use warpforth::{bf16, f16};

use super::common::dimensions;
use super::matrices::product;
use crate::case::{Argument, Arrays, Case};
use crate::library::{Library, Routine};
use crate::pair::{Forth, Hot, Pair, Region, Twin, Yardstick};

macro_rules! example {
    ($name:literal) => {
        concat!("../../examples/tensor/kernels/", $name, ".forth")
    };
}
pub(super) use example;

const HOT: Hot = Hot {
    region: Region::Loop,
    markers: &["HMMA"],
    per_unit: 1,
    unit: "`HMMA`",
};

pub fn gemm_f16() -> Pair {
    let file = example!("gemm_f16");
    let case = |size: &[usize]| product::<f16>(size).within(1e-3);
    gemm("gemm-f16", file, "gemm_f16", CUDA_R_16F, case)
}

pub fn gemm_bf16() -> Pair {
    let file = example!("gemm_bf16");
    let case = |size: &[usize]| product::<bf16>(size).within(5e-3);
    gemm("gemm-bf16", file, "gemm_bf16", CUDA_R_16BF, case)
}

fn gemm(
    name: &str,
    file: &'static str,
    symbol: &'static str,
    element: cudaDataType,
    case: fn(&[usize]) -> Case,
) -> Pair {
    let constants = vec![
        ("TILE_ROWS", 128),
        ("TILE_COLS", 256),
        ("PATCH_ROWS", 64),
        ("PATCH_COLS", 64),
        ("SLAB", 64),
        ("STAGES", 3),
    ];
    Pair {
        name: name.into(),
        forth: Forth {
            constants,
            ..Forth::file(file)
        },
        twins: vec![Twin::shaped_as_forth("gemm.cu", symbol)],
        yardstick: Some(Yardstick {
            library: Library::Cublas(Routine::Gemm(element)),
            forth_limit: Some(1.0 / 0.62),
            twin_limit: Some(1.0 / 0.64),
        }),
        on_vulkan: false,
        case,
        full: &[4096, 4096, 4096],
        small: &[&[128, 256, 64], &[130, 24, 296]],
        hot: HOT,
    }
}

pub fn attention_64() -> Pair {
    let twin = Twin::shaped_as_forth("attention.cu", "attention");
    Pair {
        name: "attention-64".into(),
        forth: attention_kernel(64, 32),
        twins: vec![Twin {
            flags: &["--use_fast_math"],
            ..twin
        }],
        yardstick: Some(Yardstick {
            library: Library::PyTorch("flash_attention"),
            forth_limit: Some(1.0 / 0.85),
            twin_limit: None,
        }),
        on_vulkan: false,
        case: attention_case,
        full: &[4 * 12, 4096, 64],
        small: &[&[1, 128, 64], &[2, 137, 64]],
        hot: HOT,
    }
}

pub fn attention_128() -> Pair {
    Pair {
        name: "attention-128".into(),
        forth: attention_kernel(128, 16),
        full: &[4 * 6, 4096, 128],
        small: &[&[1, 128, 128], &[2, 70, 128]],
        ..attention_64()
    }
}

fn attention_kernel(head_size: i64, warp_queries: i64) -> Forth {
    Forth {
        constants: vec![
            ("SIZE", head_size),
            ("QUERIES", 128),
            ("WARP_QUERIES", warp_queries),
            ("KEYS", 64),
        ],
        ..Forth::file(example!("attention"))
    }
}

fn attention_case(size: &[usize]) -> Case {
    let [heads, n, width] = dimensions(size);
    let input = Argument::input::<f16>(heads * n * width, -2.0..2.0);
    let arguments = [
        Argument::size(heads),
        Argument::size(n),
        input.clone(),
        input.clone(),
        input,
        Argument::output::<f16>(heads * n * width),
    ];
    let case = Case::batched(arguments, move |arrays, indices| {
        let mut elements = Vec::new();
        for in_row in indices.chunk_by(|a, b| a / width == b / width) {
            let row = in_row[0] / width;
            let output = attend(arrays, width, row / n * n, row);
            elements.extend(in_row.iter().map(|index| output[index % width]));
        }
        elements
    });
    case.within(1e-3)
}

/// What the query in row `last` makes of the keys and values from row `first` to its own.
fn attend(arrays: &Arrays, width: usize, first: usize, last: usize) -> Vec<f64> {
    let row_of = |array: usize, row: usize| &arrays[array][row * width..][..width];
    let (mut output, mut total) = (vec![0.0; width], 0.0);
    for row in first..=last {
        let score: f64 = row_of(0, last)
            .iter()
            .zip(row_of(1, row))
            .map(|(q, k)| q * k)
            .sum();
        let weight = (score / (width as f64).sqrt()).exp();
        total += weight;
        for (sum, value) in output.iter_mut().zip(row_of(2, row)) {
            *sum += weight * value;
        }
    }
    output.into_iter().map(|sum| sum / total).collect()
}
