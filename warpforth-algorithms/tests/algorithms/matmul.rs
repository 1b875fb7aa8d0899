//! Against the definition, on numbers whose products are exact in every type.

use warpforth::{Device, bf16, f16};
use warpforth_algorithms::{Factor, Plan, Shape};

use crate::data::{for_cpu, random};
use crate::support::{Outcome, Suite};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: every_type_and_shape, an_infinity_stays_in_its_row);
    tests!(suite.on_cpu: with_a_cpus_kernels, in_large_tiles, in_several_bands);
    const BEFORE_TENSOR_CORES: &[(&str, &str)] = &[("MOCK_CUDA_TARGET", "70")];
    suite.on_mock_device_with("matmul::on_an_old_gpu", BEFORE_TENSOR_CORES, |device| {
        check(Plan::new(device), [8, 8, 8], f16::from_f32)
    });
}

fn check<T: Factor + PartialEq + std::fmt::Debug>(
    plan: Plan,
    [rows, inner, cols]: [usize; 3],
    of: fn(f32) -> T,
) -> Outcome {
    let a = random(rows * inner, |bits| (bits % 5) as f32 - 2.0);
    let b = random(inner * cols, |bits| (bits % 3) as f32 - 1.0);
    let typed = |matrix: &[f32]| matrix.iter().copied().map(of).collect::<Vec<_>>();
    let (mut c, shape) = (vec![of(9.0); rows * cols], Shape { rows, inner, cols });
    plan.matmul(&typed(&a), &typed(&b), &mut c, shape)?;
    for (at, &got) in c.iter().enumerate() {
        let (row, col) = (at / cols, at % cols);
        let products = (0..inner).map(|k| a[row * inner + k] * b[k * cols + col]);
        assert_eq!(
            got,
            of(products.sum()),
            "row {row}, column {col} of {shape:?}"
        );
    }
    Ok(())
}

fn check_every_type(plan: Plan, shape: [usize; 3]) -> Outcome {
    check(plan, shape, f16::from_f32)?;
    check(plan, shape, bf16::from_f32)?;
    check(plan, shape, f32::from)?;
    check(plan, shape, f64::from)
}

fn every_type_and_shape(device: &Device) -> Outcome {
    for shape in [[70, 19, 67], [9, 40, 24], [11, 70, 1], [2, 0, 3], [0, 2, 3]] {
        check_every_type(Plan::new(device), shape)?;
    }
    Ok(())
}

/// A tile's padding must not be multiplied by it.
fn an_infinity_stays_in_its_row(device: &Device) -> Outcome {
    let (rows, inner, cols) = (2, 1, 2);
    let (a, mut c) = ([1.0, f32::INFINITY], [0.0; 4]);
    Plan::new(device).matmul(&a, &[2.0, 3.0], &mut c, Shape { rows, inner, cols })?;
    assert_eq!(c, [2.0, 3.0, f32::INFINITY, f32::INFINITY]);
    Ok(())
}

fn with_a_cpus_kernels(device: &Device) -> Outcome {
    check_every_type(for_cpu(device), [7, 260, 19])?;
    check(for_cpu(device), [200, 3, 5], f32::from)
}

fn in_large_tiles(device: &Device) -> Outcome {
    use warpforth_algorithms::kernels::large_f32::matmul_tiles;
    let (rows, inner, cols) = (130, 9, 135);
    let a = random(rows * inner, |bits| (bits % 5) as f32);
    let b = random(inner * cols, |bits| (bits % 7) as f32);
    let (mut got, mut expected) = (vec![0.0; rows * cols], vec![0.0; rows * cols]);
    matmul_tiles(rows as i64, inner as i64, cols as i64, &a, &b, &mut got).launch(device)?;
    Plan::new(device).matmul(&a, &b, &mut expected, Shape { rows, inner, cols })?;
    assert!(got == expected);
    Ok(())
}

fn in_several_bands(device: &Device) -> Outcome {
    let mut plan = Plan::new(device);
    plan.band = 64;
    check(plan, [130, 3, 2], f32::from)
}
