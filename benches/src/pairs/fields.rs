//! Everyday kernels over grids and records of floats, written with no thought of the optimiser.

use std::f64::consts::PI;

use super::common::{BLOCK, dimensions, one_thread_each, per_stored, per_trip};
use crate::case::{Argument, Case};
use crate::pair::{Forth, Pair, Twin};

pub fn copy4() -> Pair {
    Pair {
        name: "copy4".into(),
        forth: Forth::file("everyday/copy4.forth"),
        twins: vec![Twin::new("copy4.cu", "copy4", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::size(n),
                Argument::input::<f32>(4 * n, -1.0..1.0),
                Argument::output::<f32>(4 * n),
            ];
            Case::new(arguments, |arrays, i| {
                arrays[0][i] * [1.0, 1.0, 1.0, 2.0][i % 4]
            })
        },
        full: &[1 << 24],
        small: &[&[2048], &[1027]],
        hot: per_stored(16, "record"),
    }
}

pub fn stencil3d() -> Pair {
    let grid = |size: &[usize]| [size[0].div_ceil(32), size[1].div_ceil(8), size[2]];
    Pair {
        name: "stencil3d".into(),
        forth: Forth::file("everyday/stencil3d.forth"),
        twins: vec![Twin::new("stencil3d.cu", "stencil3d", grid, [32, 8, 1])],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [nx, ny, nz] = dimensions(size);
            let arguments = [
                Argument::size(nx),
                Argument::size(ny),
                Argument::size(nz),
                Argument::input::<f32>(nx * ny * nz, -1.0..1.0),
                Argument::updated::<f32>(nx * ny * nz, -1.0..1.0),
            ];
            let case = Case::new(arguments, move |arrays, i| {
                let place = [(i % nx, nx), (i / nx % ny, ny), (i / nx / ny, nz)];
                if place.iter().any(|&(at, size)| at == 0 || at == size - 1) {
                    return arrays[1][i];
                }
                let around = [1, nx, nx * ny].map(|step| arrays[0][i - step] + arrays[0][i + step]);
                0.1 * around.iter().sum::<f64>() + 0.4 * arrays[0][i]
            });
            case.within(1e-6)
        },
        full: &[512, 512, 256],
        small: &[&[256, 8, 4], &[37, 5, 3]],
        hot: per_stored(4, "point"),
    }
}

pub fn lbm() -> Pair {
    let grid = |size: &[usize]| [size[0].div_ceil(32), size[1].div_ceil(8), 1];
    Pair {
        name: "lbm".into(),
        forth: Forth::file("everyday/lbm.forth"),
        twins: vec![Twin::new("lbm.cu", "lbm", grid, [32, 8, 1])],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            const OMEGA: f32 = 1.25;
            let [w, h] = dimensions(size);
            let arguments = [
                Argument::size(w),
                Argument::size(h),
                Argument::scalar(OMEGA),
                Argument::input::<f32>(9 * w * h, 0.5..1.0),
                Argument::output::<f32>(9 * w * h),
            ];
            let element = move |arrays: &[Vec<f64>], i: usize| {
                let pulled = std::array::from_fn(|k| {
                    let back = |at: usize, step, size: usize| {
                        (at as i64 - step as i64).rem_euclid(size as i64) as usize
                    };
                    let (cx, cy) = DIRECTIONS[k];
                    arrays[0][(k * h + back(i / w % h, cy, h)) * w + back(i % w, cx, w)]
                });
                collide(pulled, i / (w * h), OMEGA.into())
            };
            Case::new(arguments, element).within(1e-5)
        },
        full: &[2048, 2048],
        small: &[&[256, 8], &[37, 5]],
        hot: per_stored(36, "cell"),
    }
}

const DIRECTIONS: [(i8, i8); 9] = [
    (0, 0),
    (1, 0),
    (0, 1),
    (-1, 0),
    (0, -1),
    (1, 1),
    (-1, 1),
    (-1, -1),
    (1, -1),
];

/// One of a cell's nine populations, after it has relaxed toward equilibrium.
fn collide(populations: [f64; 9], which: usize, omega: f64) -> f64 {
    let density: f64 = populations.iter().sum();
    let (mut ux, mut uy) = (0.0, 0.0);
    for (population, (cx, cy)) in populations.iter().zip(DIRECTIONS) {
        ux += population * f64::from(cx) / density;
        uy += population * f64::from(cy) / density;
    }
    let (cx, cy) = DIRECTIONS[which];
    let weight = 4.0 / 9.0 / 4_f64.powi((cx.abs() + cy.abs()).into());
    let along = 3.0 * (f64::from(cx) * ux + f64::from(cy) * uy);
    let balanced =
        weight * density * (1.0 + along + along * along / 2.0 - 1.5 * (ux * ux + uy * uy));
    populations[which] + omega * (balanced - populations[which])
}

pub fn particles() -> Pair {
    Pair {
        name: "particles".into(),
        forth: Forth::file("everyday/particles.forth"),
        twins: vec![Twin::new(
            "particles.cu",
            "particles",
            one_thread_each,
            BLOCK,
        )],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            const DT: f32 = 0.25;
            let [n] = dimensions(size);
            let arguments = [
                Argument::size(n),
                Argument::scalar(DT),
                Argument::updated::<f32>(8 * n, 0.25..1.0),
            ];
            let case = Case::new(arguments, |arrays, i| {
                advance(arrays[0].as_chunks().0[i / 8], DT.into())[i % 8]
            });
            case.within(1e-6).but_for(1e-3)
        },
        full: &[1 << 23],
        small: &[&[2048], &[1027]],
        hot: per_stored(32, "particle"),
    }
}

fn advance([x, y, z, mass, vx, vy, vz, bounces]: [f64; 8], dt: f64) -> [f64; 8] {
    let drag = 1.0 - 0.1 * dt / mass;
    let (vx, vy, vz) = (vx * drag, vy * drag - 9.81 * dt, vz * drag);
    let (x, y, z) = (x + vx * dt, y + vy * dt, z + vz * dt);
    if y >= 0.0 {
        return [x, y, z, mass, vx, vy, vz, bounces];
    }
    // The count is an integer in a float's place.
    let bounces = f32::from_bits((bounces as f32).to_bits() + 1).into();
    [x, -y, z, mass, vx, -0.8 * vy, vz, bounces]
}

pub fn fft() -> Pair {
    Pair {
        name: "fft".into(),
        forth: Forth::file("everyday/fft.forth"),
        twins: vec![Twin::new("fft.cu", "fft", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [half, span] = dimensions(size);
            let arguments = [
                Argument::size(half),
                Argument::size(span),
                Argument::input::<f32>(4 * half, -1.0..1.0),
                Argument::output::<f32>(4 * half),
            ];
            let case = Case::new(arguments, move |arrays, i| {
                let (numbers, at) = (arrays[0].as_chunks::<2>().0, i / 2);
                let from = at / (2 * span) * span + at % span;
                let [re, im] = numbers[from + half];
                let (sin, cos) = (-PI * (at % (2 * span)) as f64 / span as f64).sin_cos();
                numbers[from][i % 2] + [re * cos - im * sin, re * sin + im * cos][i % 2]
            });
            case.within(1e-5)
        },
        full: &[1 << 24, 1 << 10],
        small: &[&[2048, 64], &[24, 4]],
        hot: per_stored(16, "butterfly"),
    }
}

pub fn mixexp() -> Pair {
    let grid = |size: &[usize]| [size[0].div_ceil(4 * 256).min(132 * 8), 1, 1];
    Pair {
        name: "mixexp".into(),
        forth: Forth::file("everyday/mixexp.forth"),
        twins: vec![Twin::new("mixexp.cu", "mixexp", grid, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            const BETA: f32 = -1.5;
            let [n] = dimensions(size);
            let arguments = [
                Argument::scalar(BETA),
                Argument::input::<f32>(n, -1.0..1.0),
                Argument::totals::<f64>(1),
                Argument::Extent(n),
            ];
            let term = |x: &f64| (x * f64::from(BETA)).exp();
            Case::new(arguments, move |arrays, _| arrays[0].iter().map(term).sum()).within(1e-6)
        },
        full: &[1 << 26],
        small: &[&[8192], &[1027]],
        hot: per_trip(&["LDG"], 4, "element"),
    }
}
