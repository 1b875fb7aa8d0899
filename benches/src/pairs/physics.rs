//! Simulations: one bound by memory, and two by arithmetic.

use super::common::dimensions;
use crate::case::{Argument, Case};
use crate::pair::{Forth, Hot, Pair, Region, Role, Shape, Twin};

const PLANE_BLOCK: [usize; 3] = [32, 8, 1];

pub fn stencil() -> Pair {
    const RATE: f32 = 0.125;
    let grid = |size: &[usize]| [size[0].div_ceil(4 * 32), size[1].div_ceil(8), 1];
    let twin = Twin::new("stencil.cu", "stencil", grid, PLANE_BLOCK);
    let one = Twin {
        role: Role::OneElement,
        symbol: "stencil_one",
        shape: Shape::Own(plane_grid, PLANE_BLOCK),
        ..twin
    };
    Pair {
        name: "stencil".into(),
        forth: Forth::file("stencil.forth"),
        twins: vec![twin, one],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [w, h] = dimensions(size);
            let arguments = [
                Argument::size(w),
                Argument::size(h),
                Argument::scalar(RATE),
                Argument::input::<f32>(w * h, 0.0..1.0),
                Argument::output::<f32>(w * h),
            ];
            let case = Case::new(arguments, move |arrays, i| {
                let (old, x, y) = (&arrays[0], i % w, i / w);
                let neighbours = [
                    (x > 0).then(|| i - 1),
                    (x + 1 < w).then(|| i + 1),
                    (y > 0).then(|| i - w),
                    (y + 1 < h).then(|| i + w),
                ];
                let inflow: f64 = neighbours
                    .into_iter()
                    .flatten()
                    .map(|n| old[n] - old[i])
                    .sum();
                old[i] + f64::from(RATE) * inflow
            });
            case.within(1e-6)
        },
        full: &[8192, 8192],
        small: &[&[256, 16], &[132, 11], &[4, 1]],
        hot: Hot {
            region: Region::Kernel,
            markers: &["STG"],
            per_unit: 4,
            unit: "point",
        },
    }
}

pub fn nbody() -> Pair {
    let twin = Twin::new(
        "nbody.cu",
        "nbody",
        |size| [size[0].div_ceil(256), 1, 1],
        [256, 1, 1],
    );
    Pair {
        name: "nbody".into(),
        forth: Forth::file("nbody.forth"),
        twins: vec![
            twin,
            Twin {
                role: Role::Reproducible,
                symbol: "nbody_ieee",
                ..twin
            },
        ],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::size(n),
                Argument::input::<f32>(4 * n, 0.0..1.0),
                Argument::output::<f32>(4 * n),
            ];
            Case::new(arguments, |arrays, i| pull(&arrays[0], i / 4, i % 4)).within(1e-4)
        },
        full: &[32_768],
        small: &[&[256], &[300]],
        hot: Hot {
            region: Region::Loop,
            markers: &["LDS"],
            per_unit: 16,
            unit: "interaction",
        },
    }
}

pub fn mandelbrot() -> Pair {
    const LIMIT: usize = 256;
    Pair {
        name: "mandelbrot".into(),
        forth: Forth::file("mandelbrot.forth"),
        twins: vec![Twin::new(
            "mandelbrot.cu",
            "mandelbrot",
            plane_grid,
            PLANE_BLOCK,
        )],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [w, h] = dimensions(size);
            let pitch = 3.0 / w as f64;
            let arguments = [
                Argument::size(w),
                Argument::size(h),
                Argument::size(LIMIT),
                Argument::scalar(pitch),
                Argument::output::<i32>(w * h),
            ];
            let case = Case::new(arguments, move |_, i| {
                let (cx, cy) = ((i % w) as f64 * pitch - 2.0, (i / w) as f64 * pitch - 1.5);
                let step = |&(x, y): &(f64, f64)| Some((x * x - y * y + cx, 2.0 * x * y + cy));
                let orbit = std::iter::successors(Some((0.0, 0.0)), step).take(LIMIT);
                orbit.take_while(|(x, y)| x * x + y * y <= 4.0).count() as f64
            });
            // At the set's edge, a fused multiply-add changes when a point escapes.
            case.but_for(0.001)
        },
        full: &[4096, 4096],
        small: &[&[64, 48], &[45, 31]],
        hot: Hot {
            region: Region::Loop,
            markers: &["DSETP"],
            per_unit: 1,
            unit: "step",
        },
    }
}

fn plane_grid(size: &[usize]) -> [usize; 3] {
    [size[0].div_ceil(32), size[1].div_ceil(8), 1]
}

/// One component of the softened pull on a body.
fn pull(bodies: &[f64], body: usize, axis: usize) -> f64 {
    if axis == 3 {
        return 0.0;
    }
    let me = &bodies[4 * body..];
    let pull_of = |other: &[f64]| {
        let [dx, dy, dz] = [other[0] - me[0], other[1] - me[1], other[2] - me[2]];
        let squared = 0.01 + dx * dx + dy * dy + dz * dz;
        other[3] * (other[axis] - me[axis]) / (squared * squared.sqrt())
    };
    bodies.chunks(4).map(pull_of).sum()
}
