//! Tiles in shared memory.

use cudarc::cublas::sys::cudaDataType;

use super::common::dimensions;
use crate::case::{Argument, Case};
use crate::elements::Number;
use crate::library::{Library, Routine};
use crate::pair::{Forth, Hot, Pair, Region, Twin, Yardstick};

pub fn transpose() -> Pair {
    let grid = |size: &[usize]| [size[1].div_ceil(64), size[0].div_ceil(64), 1];
    Pair {
        name: "transpose".into(),
        forth: Forth::file("transpose.forth"),
        twins: vec![Twin::new("transpose.cu", "transpose", grid, [64, 4, 1])],
        yardstick: Some(Yardstick {
            library: Library::Cublas(Routine::Transpose),
            forth_limit: Some(1.05),
            twin_limit: Some(1.05),
        }),
        on_vulkan: true,
        case: |size| {
            let [rows, cols] = dimensions(size);
            let arguments = [
                Argument::size(rows),
                Argument::size(cols),
                Argument::input::<f32>(rows * cols, -1.0..1.0),
                Argument::output::<f32>(rows * cols),
            ];
            Case::new(arguments, move |arrays, i| {
                arrays[0][i % rows * cols + i / rows]
            })
        },
        full: &[8192, 8192],
        small: &[&[64, 128], &[70, 131], &[1, 1]],
        hot: Hot {
            region: Region::Kernel,
            markers: &["STG"],
            per_unit: 4,
            unit: "element",
        },
    }
}

pub fn sgemm() -> Pair {
    let grid = |size: &[usize]| [size[1] / 128, size[0] / 128, 1];
    Pair {
        name: "sgemm".into(),
        forth: Forth::file("sgemm.forth"),
        twins: vec![Twin::new("sgemm.cu", "sgemm", grid, [256, 1, 1])],
        yardstick: Some(Yardstick {
            library: Library::Cublas(Routine::Gemm(cudaDataType::CUDA_R_32F)),
            forth_limit: Some(1.0 / 0.88),
            twin_limit: Some(1.1),
        }),
        on_vulkan: false,
        case: |size| product::<f32>(size).within(2e-5),
        full: &[4096, 4096, 4096],
        small: &[&[128, 256, 32], &[256, 128, 8]],
        hot: Hot {
            region: Region::Loop,
            markers: &["FFMA"],
            per_unit: 64,
            unit: "8 × 8 product",
        },
    }
}

/// C = A·B, for a size of `rows, cols, inner`.
pub fn product<T: Number>(size: &[usize]) -> Case {
    let [rows, cols, inner] = dimensions(size);
    let arguments = [
        Argument::size(rows),
        Argument::size(cols),
        Argument::size(inner),
        Argument::input::<T>(rows * inner, -1.0..1.0),
        Argument::input::<T>(inner * cols, -1.0..1.0),
        Argument::output::<T>(rows * cols),
    ];
    Case::new(arguments, move |arrays, i| {
        let (a, b, row, col) = (&arrays[0], &arrays[1], i / cols, i % cols);
        (0..inner)
            .map(|k| a[row * inner + k] * b[k * cols + col])
            .sum()
    })
}
