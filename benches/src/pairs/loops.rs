//! Everyday kernels in which each thread runs one short loop, for as long as the launch says.

use super::common::{BLOCK, dimensions, one_thread_each, per_trip};
use crate::case::{Argument, Case};
use crate::pair::{Forth, Pair, Twin};

/// Trips for the widest loop and a remainder, and too few for any but the remainder's.
const SMALL: &[&[usize]] = &[&[256, 39], &[37, 3]];

pub fn distance() -> Pair {
    Pair {
        name: "distance".into(),
        forth: Forth::file("everyday/distance.forth"),
        twins: vec![Twin::new("loops.cu", "distance", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n, axes] = dimensions(size);
            let arguments = [
                Argument::size(n),
                Argument::size(axes),
                Argument::input::<f32>(axes * n, -1.0..1.0),
                Argument::input::<f32>(axes, -1.0..1.0),
                Argument::output::<f32>(n),
            ];
            let case = Case::new(arguments, move |arrays, point| {
                let apart = |axis: usize| arrays[0][axis * n + point] - arrays[1][axis];
                (0..axes).map(|axis| apart(axis).powi(2)).sum()
            });
            case.within(1e-5)
        },
        full: &[1 << 19, 128],
        small: SMALL,
        hot: per_trip(&["FFMA"], 1, "axis"),
    }
}

pub fn argmax() -> Pair {
    Pair {
        name: "argmax".into(),
        forth: Forth::file("everyday/argmax.forth"),
        twins: vec![Twin::new("loops.cu", "argmax", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [cols, rows] = dimensions(size);
            let arguments = [
                Argument::size(cols),
                Argument::size(rows),
                Argument::input::<i32>(rows * cols, -50.0..50.0),
                Argument::output::<i32>(cols),
            ];
            Case::new(arguments, move |arrays, col| {
                let negated = |&row: &usize| -arrays[0][row * cols + col] as i64;
                (0..rows).min_by_key(negated).expect("there is a row") as f64
            })
        },
        full: &[1 << 19, 128],
        small: SMALL,
        hot: per_trip(&["LDG"], 4, "element"),
    }
}

pub fn horner() -> Pair {
    Pair {
        name: "horner".into(),
        forth: Forth::file("everyday/horner.forth"),
        twins: vec![Twin::new("loops.cu", "horner", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n, terms] = dimensions(size);
            let arguments = [
                Argument::input::<f32>(n, -1.0..1.0),
                Argument::input::<f32>(terms, -1.0..1.0),
                Argument::output::<f32>(n),
                Argument::Extent(n),
                Argument::Extent(terms),
            ];
            let case = Case::new(arguments, |arrays, point| {
                let term = |(power, c): (i32, &f64)| c * arrays[0][point].powi(power);
                (0..).zip(&arrays[1]).map(term).sum()
            });
            case.within(1e-5)
        },
        full: &[1 << 22, 64],
        small: SMALL,
        hot: per_trip(&["FFMA"], 1, "term"),
    }
}
