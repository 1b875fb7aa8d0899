//! A reduction along each row of a matrix, and then a pass over it.

use super::common::dimensions;
use crate::case::{Argument, Case};
use crate::library::Library;
use crate::pair::{Forth, Hot, Pair, Region, Twin, Yardstick};

pub fn softmax() -> Pair {
    Pair {
        name: "softmax".into(),
        forth: Forth::file("softmax.forth"),
        twins: vec![twin("softmax")],
        yardstick: pytorch("softmax", 0.9),
        on_vulkan: true,
        case: |size| {
            let [rows, cols] = dimensions(size);
            let arguments = [
                Argument::size(rows),
                Argument::input::<f32>(rows * cols, -4.0..4.0),
                Argument::output::<f32>(rows * cols),
            ];
            let case = Case::batched(arguments, move |arrays, indices| {
                let x = &arrays[0];
                let totals: Vec<f64> = x
                    .chunks(cols)
                    .map(|row| row.iter().map(|x| x.exp()).sum())
                    .collect();
                indices
                    .iter()
                    .map(|&i| x[i].exp() / totals[i / cols])
                    .collect()
            });
            case.within(2e-6)
        },
        full: &[8192, 1024],
        small: &[&[8, 1024], &[5, 1024]],
        hot: Hot {
            region: Region::Kernel,
            markers: &["STG"],
            per_unit: 4,
            unit: "element",
        },
    }
}

pub fn layer_norm() -> Pair {
    Pair {
        name: "layer-norm".into(),
        forth: Forth::file("layer_norm.forth"),
        twins: vec![twin("layer_norm")],
        yardstick: pytorch("layer_norm", 0.7),
        on_vulkan: false,
        case: |size| {
            let [rows, cols] = dimensions(size);
            let arguments = [
                Argument::size(rows),
                Argument::input::<f32>(rows * cols, -1.0..3.0),
                Argument::input::<f32>(cols, 0.5..1.5),
                Argument::input::<f32>(cols, -1.0..1.0),
                Argument::output::<f32>(rows * cols),
            ];
            let case = Case::batched(arguments, move |arrays, indices| {
                let (x, gain, bias) = (&arrays[0], &arrays[1], &arrays[2]);
                let moments: Vec<_> = x.chunks(cols).map(mean_and_variance).collect();
                let element = |&i: &usize| {
                    let (mean, variance) = moments[i / cols];
                    (x[i] - mean) / (variance + 1e-5).sqrt() * gain[i % cols] + bias[i % cols]
                };
                indices.iter().map(element).collect()
            });
            case.within(2e-6)
        },
        ..softmax()
    }
}

fn twin(symbol: &'static str) -> Twin {
    Twin::new(
        "rows.cu",
        symbol,
        |size| [size[0].div_ceil(4), 1, 1],
        [32, 4, 1],
    )
}

fn pytorch(operation: &'static str, twin_limit: f64) -> Option<Yardstick> {
    Some(Yardstick {
        library: Library::PyTorch(operation),
        forth_limit: Some(1.05),
        twin_limit: Some(twin_limit),
    })
}

fn mean_and_variance(row: &[f64]) -> (f64, f64) {
    let len = row.len() as f64;
    let mean = row.iter().sum::<f64>() / len;
    (
        mean,
        row.iter().map(|x| (x - mean).powi(2)).sum::<f64>() / len,
    )
}
