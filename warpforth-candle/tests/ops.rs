//! Layouts, dtypes, gradients and bad input. With the feature `cuda`, the tensors are on a GPU.

use candle_core::{DType, Device, Result, Tensor, Var};
use warpforth_candle::{Op, synchronize};

warpforth::forth_kernel! {
    /// Its vector words need aligned arrays.
    #[threads(n / 4)]
    fn copy_by_fours(x: &[f32; n], #[out] y: &mut [f32; n]) {
        x GLOBAL-ID 4 * TH4@  y GLOBAL-ID 4 * TH4!
    }

    #[threads(n)]
    fn gather(table: &[f32], indices: &[u32; n], #[out] y: &mut [f32; n]) {
        table indices GLOBAL-ID TH@ TH@  y GLOBAL-ID TH!
    }

    #[threads(n)]
    fn count(indices: &[u32; n], counts: &mut [i64]) {
        1 counts indices GLOBAL-ID TH@ TH ATOMIC+ DROP
    }

    #[threads(n)]
    fn add_four(a: &[f32; n], b: &[f32; n], c: &[f32; n], d: &[f32; n], #[out] y: &mut [f32; n]) {
        GLOBAL-ID { at -- }
        a at TH@ b at TH@ F+ c at TH@ F+ d at TH@ F+  y at TH!
    }
}

/// On CUDA it is a new device each time, so no test gets another's fault.
fn device() -> Result<Device> {
    Device::cuda_if_available(0)
}

fn copied(x: &Tensor) -> Result<Tensor> {
    let all = x.shape();
    let [y] =
        Op::new("copy", [x]).apply(|[x], [y]| Ok(copy_by_fours(x.shaped(all)?, y.empty(all)?)))?;
    Ok(y)
}

fn gathered(table: &Tensor, indices: &Tensor) -> Result<Tensor> {
    let (len, all) = (table.elem_count(), indices.shape());
    let [y] = Op::new("gather", [table, indices]).apply(|[table, indices], [y]| {
        Ok(gather(
            table.shaped(len)?,
            indices.shaped(all)?,
            y.empty(all)?,
        ))
    })?;
    Ok(y)
}

/// Its made-up gradient is 1, 2, 3 and 4 times the result's.
fn added(inputs: [&Tensor; 4]) -> Result<Tensor> {
    Op::new("add-four", inputs).apply_with_backward(
        |[a, b, c, d], y| {
            Ok(add_four(
                a.shaped(1)?,
                b.shaped(1)?,
                c.shaped(1)?,
                d.shaped(1)?,
                y.empty(1)?,
            ))
        },
        |_, _, dy| Ok([(dy * 1.0)?, (dy * 2.0)?, (dy * 3.0)?, (dy * 4.0)?]),
    )
}

fn elements(tensor: &Tensor) -> Result<Vec<f32>> {
    tensor.to_device(&Device::Cpu)?.flatten_all()?.to_vec1()
}

#[track_caller]
fn assert_error<T>(result: Result<T>, parts: &[&str]) {
    let message = result.err().expect("this should have failed").to_string();
    for part in parts {
        assert!(message.contains(part), "no {part:?} in: {message}");
    }
}

#[test]
fn a_tensor_at_an_offset_is_read_from_there() -> Result<()> {
    let x = Tensor::arange(0.0_f32, 24.0, &device()?)?.reshape((6, 4))?;
    let rows = copied(&x.narrow(0, 4, 1)?)?;
    assert_eq!(rows.to_vec2::<f32>()?, [[16.0, 17.0, 18.0, 19.0]]);
    Ok(())
}

#[test]
fn each_tensor_has_the_dtype_of_its_parameter() -> Result<()> {
    let device = device()?;
    let indices = Tensor::new(&[2_u32, 0, 2], &device)?;
    let table = Tensor::new(&[0.5_f32, 1.5, 2.5], &device)?;
    assert_eq!(elements(&gathered(&table, &indices)?)?, [2.5, 0.5, 2.5]);
    let [counts] = Op::new("count", [&indices])
        .apply(|[indices], [counts]| Ok(count(indices.shaped(3)?, counts.zeros(4)?)))?;
    assert_eq!(counts.to_vec1::<i64>()?, [1, 0, 2, 0]);
    Ok(())
}

#[test]
fn a_wrong_dtype_or_shape_is_named() -> Result<()> {
    let device = device()?;
    let (table, indices) = (
        Tensor::new(&[0.5_f32], &device)?,
        Tensor::new(&[0_u32], &device)?,
    );
    assert_error(
        gathered(&table, &table),
        &["input 1 of `gather`", "dtype f32", "takes u32"],
    );
    assert_error(
        gathered(&table.reshape((1, 1))?, &indices),
        &["input 0", "[1, 1]", "have [1]"],
    );
    let bytes = Tensor::zeros(4, DType::F8E4M3, &device)?;
    assert_error(copied(&bytes), &["dtype f8e4m3", "takes f32"]);
    Ok(())
}

#[test]
#[cfg_attr(not(feature = "cuda"), ignore = "it needs a second device")]
fn a_tensor_of_another_device_is_named() -> Result<()> {
    let table = Tensor::new(&[0.5_f32], &Device::Cpu)?;
    let indices = Tensor::new(&[0_u32], &device()?)?;
    assert_error(
        gathered(&table, &indices),
        &["input 1 of `gather`", "Cuda", "input 0 on Cpu"],
    );
    Ok(())
}

#[test]
fn a_fault_is_an_error_that_names_the_array() -> Result<()> {
    let device = device()?;
    let (table, indices) = (
        Tensor::new(&[0.5_f32], &device)?,
        Tensor::new(&[1_u32], &device)?,
    );
    let result = gathered(&table, &indices).and_then(|_| synchronize(&device));
    assert_error(result, &["`table`", "element 1 of 1"]);
    assert_eq!(elements(&table)?, [0.5]);
    Ok(())
}

/// These need candle's own kernels, which the mock CUDA driver is not given.
mod with_candles_own_ops {
    use super::*;

    #[test]
    fn any_layout_gives_its_elements_in_order() -> Result<()> {
        let flat = Tensor::arange(0.0_f32, 24.0, &device()?)?;
        let x = flat.reshape((4, 6))?;
        for view in [
            x.t()?,
            x.narrow(0, 4, 0)?,
            x.narrow(1, 1, 2)?,
            flat.narrow(0, 3, 8)?,
            x.narrow(0, 2, 1)?.broadcast_as((2, 6))?,
        ] {
            let y = copied(&view)?;
            assert_eq!((y.dims(), elements(&y)?), (view.dims(), elements(&view)?));
        }
        Ok(())
    }

    #[test]
    fn gradients_go_to_the_inputs_that_need_them() -> Result<()> {
        let fixed = Tensor::new(&[1.0_f32], &device()?)?;
        let (a, b) = (Var::from_tensor(&fixed)?, Var::from_tensor(&fixed)?);
        assert!(!added([&fixed; 4])?.track_op());
        for (inputs, expected) in [
            ([&fixed, &fixed, &fixed, &a], [Some(4.0), None]),
            ([&fixed, &b, &a, &fixed], [Some(3.0), Some(2.0)]),
            ([&a, &fixed, &b, &a], [Some(5.0), Some(3.0)]),
        ] {
            let gradients = added(inputs)?.backward()?;
            let got = [&a, &b].map(|of| gradients.get(of).map(|got| elements(got).unwrap()[0]));
            assert_eq!(got, expected);
        }
        assert_error(
            added([&a, &a, &b, &b]),
            &["4 inputs of `add-four`", "at most 3"],
        );
        Ok(())
    }

    #[test]
    fn a_missing_gradient_is_an_error() -> Result<()> {
        let x = Var::new(&[1.0_f32; 4], &device()?)?;
        assert_error(
            copied(&x)?.backward(),
            &["backward is not supported for copy"],
        );
        Ok(())
    }
}
