//! One pass over a long array.

use super::common::{BLOCK, dimensions};
use crate::case::{Argument, Case};
use crate::library::{Library, Routine};
use crate::pair::{Forth, Hot, Pair, Region, Role, Shape, Twin, Yardstick};

const FULL: &[usize] = &[1 << 26];
const SMALL: &[&[usize]] = &[&[4096], &[4099], &[1]];

/// As many blocks of 256 as an H100 or H200 holds at once.
const RESIDENT_BLOCKS: usize = 132 * 8;

pub fn saxpy() -> Pair {
    const A: f32 = 2.5;
    let twin = Twin::new(
        "saxpy.cu",
        "saxpy",
        |size| [size[0].div_ceil(4 * 256), 1, 1],
        BLOCK,
    );
    let one = one_element(twin, "saxpy_one");
    Pair {
        name: "saxpy".into(),
        forth: Forth::file("saxpy.forth"),
        twins: vec![
            twin,
            one,
            Twin {
                role: Role::WideIndex,
                symbol: "saxpy_wide",
                ..one
            },
        ],
        yardstick: Some(Yardstick {
            library: Library::Cublas(Routine::Axpy(A)),
            forth_limit: Some(1.03),
            twin_limit: Some(1.03),
        }),
        on_vulkan: true,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::scalar(A),
                Argument::input::<f32>(n, -1.0..1.0),
                Argument::updated::<f32>(n, -1.0..1.0),
                Argument::Extent(n),
            ];
            Case::new(arguments, |arrays, i| {
                f64::from(A) * arrays[0][i] + arrays[1][i]
            })
            .within(1e-6)
        },
        full: FULL,
        small: SMALL,
        hot: Hot {
            region: Region::Kernel,
            markers: &["STG"],
            per_unit: 4,
            unit: "element",
        },
    }
}

pub fn dot() -> Pair {
    let twin = Twin::new("reduce.cu", "dot", resident_grid, BLOCK);
    Pair {
        name: "dot".into(),
        forth: Forth::file("dot.forth"),
        twins: vec![twin, one_element(twin, "dot_one")],
        yardstick: Some(Yardstick {
            library: Library::Cublas(Routine::Dot),
            forth_limit: None,
            twin_limit: None,
        }),
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let input = Argument::input::<f32>(n, 0.5..1.0);
            let arguments = [
                input.clone(),
                input,
                Argument::totals::<f32>(1),
                Argument::Extent(n),
            ];
            let case = Case::new(arguments, |arrays, _| {
                arrays[0].iter().zip(&arrays[1]).map(|(x, y)| x * y).sum()
            });
            case.within(total_tolerance(n))
        },
        full: FULL,
        small: SMALL,
        hot: Hot {
            region: Region::Loop,
            markers: &["LDG"],
            per_unit: 8,
            unit: "element",
        },
    }
}

pub fn sum() -> Pair {
    let twin = Twin::new("reduce.cu", "sum", resident_grid, BLOCK);
    Pair {
        name: "sum".into(),
        forth: Forth::file("sum.forth"),
        twins: vec![twin, one_element(twin, "sum_one")],
        yardstick: Some(Yardstick {
            library: Library::Cub("sum"),
            forth_limit: Some(1.03),
            twin_limit: Some(1.03),
        }),
        on_vulkan: true,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::input::<f32>(n, 0.5..1.0),
                Argument::totals::<f32>(1),
                Argument::Extent(n),
            ];
            Case::new(arguments, |arrays, _| arrays[0].iter().sum()).within(total_tolerance(n))
        },
        full: FULL,
        small: SMALL,
        hot: Hot {
            region: Region::Loop,
            markers: &["LDG"],
            per_unit: 4,
            unit: "element",
        },
    }
}

pub fn histogram() -> Pair {
    let grid = |size: &[usize]| [size[0].div_ceil(1 << 16), 1, 1];
    Pair {
        name: "histogram".into(),
        forth: Forth::file("histogram.forth"),
        twins: vec![Twin::new("histogram.cu", "histogram", grid, BLOCK)],
        yardstick: Some(Yardstick {
            library: Library::Cub("histogram"),
            forth_limit: Some(1.05),
            twin_limit: Some(1.0),
        }),
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::input::<u8>(n, 0.0..256.0),
                Argument::totals::<u32>(256),
                Argument::Extent(n),
            ];
            Case::batched(arguments, |arrays, bins| {
                let mut counts = [0.0; 256];
                arrays[0]
                    .iter()
                    .for_each(|&byte| counts[byte as usize] += 1.0);
                bins.iter().map(|&bin| counts[bin]).collect()
            })
        },
        full: FULL,
        small: &[&[8192], &[70_001], &[7]],
        hot: Hot {
            region: Region::Loop,
            markers: &["ATOMS"],
            per_unit: 1,
            unit: "byte",
        },
    }
}

fn one_element(twin: Twin, symbol: &'static str) -> Twin {
    Twin {
        role: Role::OneElement,
        symbol,
        shape: Shape::Own(|size| [size[0].div_ceil(256), 1, 1], BLOCK),
        ..twin
    }
}

fn resident_grid(size: &[usize]) -> [usize; 3] {
    [size[0].div_ceil(4 * 256).min(RESIDENT_BLOCKS), 1, 1]
}

/// The error allowed in an f32 total of `n` terms. With one element to a thread, each block's
/// atomic rounds the whole total, and those errors grow with their number.
fn total_tolerance(n: usize) -> f64 {
    (n as f64 / 256.0 * f64::from(f32::EPSILON)).clamp(1e-6, 1e-3)
}
