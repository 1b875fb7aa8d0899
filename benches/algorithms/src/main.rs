//! Times each algorithm on the best device: against CUB on CUDA, and elsewhere against plain Rust.
//!
//! `cargo run --release -p warpforth-bench-algorithms [LENGTH]`. Every result is checked.

mod cases;
mod cub;
mod timing;

use std::env;

use anyhow::{Context, Result, ensure};
use warpforth::{Device, DeviceKind};
use warpforth_algorithms::{Shape, matmul};

use cases::{Arrays, CASES, Data};
use timing::{Least, ROUNDS};

fn main() -> Result<()> {
    let device = Device::best()?;
    let is_cuda = device.kind() == DeviceKind::Cuda;
    let len = match env::args().nth(1) {
        Some(len) => len.parse().context("the length is not a number")?,
        None if is_cuda => 1 << 26,
        None => 1 << 24,
    };
    ensure!(len > 0, "the length is zero");
    println!("{len} elements on {device}\n");
    let data = Data::random(len);
    if is_cuda {
        return cub::compare(&device, &data);
    }
    println!("| Algorithm | Ours, CPU ms | Plain Rust, CPU ms | Ratio | Ours, wall ms |");
    println!("|---|--:|--:|--:|--:|");
    for case in CASES {
        let (mut ours, mut plain) = (Least::default(), Least::default());
        for _ in 0..ROUNDS {
            let (mut got, mut expected) = (data.clone(), data.clone());
            let Data {
                keys,
                values,
                flags,
            } = &mut got;
            let number = ours.time(|| {
                (case.ours)(
                    &device,
                    Arrays {
                        keys,
                        values,
                        flags,
                    },
                )
            })?;
            let expected_number = plain.time(|| (case.plain)(&mut expected));
            ensure!(
                number == expected_number && got == expected,
                "`{}` is wrong",
                case.name
            );
        }
        print_row(&format!("`{}`", case.name), ours, plain);
    }
    compare_products(&device, len.isqrt().div_ceil(4))
}

fn compare_products(device: &Device, side: usize) -> Result<()> {
    let matrix = |period| -> Vec<f32> { (0..side * side).map(|at| (at % period) as f32).collect() };
    let (a, b, (rows, inner, cols)) = (matrix(5), matrix(7), (side, side, side));
    let (mut ours, mut plain) = (Least::default(), Least::default());
    for _ in 0..ROUNDS {
        let (mut got, mut expected) = (matrix(1), matrix(1));
        ours.time(|| matmul(device, &a, &b, &mut got, Shape { rows, inner, cols }))?;
        plain.time(|| {
            for (a_row, c_row) in a.chunks(side).zip(expected.chunks_mut(side)) {
                for (a, b_row) in a_row.iter().zip(b.chunks(side)) {
                    c_row.iter_mut().zip(b_row).for_each(|(c, b)| *c += a * b);
                }
            }
        });
        ensure!(got == expected, "`matmul` is wrong");
    }
    print_row(&format!("`matmul`, {side}³ in f32"), ours, plain);
    Ok(())
}

fn print_row(name: &str, ours: Least, plain: Least) {
    let (Least { cpu_ms, wall_ms }, plain_ms) = (ours, plain.cpu_ms);
    let ratio = cpu_ms / plain_ms;
    println!("| {name} | {cpu_ms:.1} | {plain_ms:.1} | {ratio:.2} | {wall_ms:.1} |");
}
