//! SwiGLU and RMSNorm as candle ops, in f32 and bf16.

use candle_core::{D, DType, Result, Tensor};
use warpforth_candle::Op;

mod in_f32 {
    warpforth::forth_kernel!(file = "examples/layers/layers.forth");
}

mod in_bf16 {
    warpforth::forth_kernel!(file = "examples/layers/layers.forth", T = bf16);
}

/// The launch of the kernel for a dtype. The f32 kernel refuses every other.
macro_rules! launch {
    ($dtype:expr, $kernel:ident $arguments:tt) => {
        Ok(match $dtype {
            DType::BF16 => in_bf16::$kernel $arguments,
            _ => in_f32::$kernel $arguments,
        })
    };
}

/// `silu(gate) * up`
pub fn swiglu(gate: &Tensor, up: &Tensor) -> Result<Tensor> {
    let (dtype, all) = (gate.dtype(), gate.shape());
    Op::new("swiglu", [gate, up]).apply_with_backward(
        |[gate, up], y| {
            launch!(
                dtype,
                swiglu(gate.shaped(all)?, up.shaped(all)?, y.empty(all)?)
            )
        },
        |[gate, up], _, dy| swiglu_backward(gate, up, dy),
    )
}

fn swiglu_backward(gate: &Tensor, up: &Tensor, dy: &Tensor) -> Result<[Tensor; 2]> {
    let (dtype, all) = (gate.dtype(), gate.shape());
    Op::new("swiglu-backward", [gate, up, dy]).apply(|[gate, up, dy], [d_gate, d_up]| {
        launch!(
            dtype,
            swiglu_backward(
                gate.shaped(all)?,
                up.shaped(all)?,
                dy.shaped(all)?,
                d_gate.empty(all)?,
                d_up.empty(all)?
            )
        )
    })
}

/// Divides by the root mean square along the last axis, and multiplies by `weight`.
pub fn rms_norm(x: &Tensor, weight: &Tensor, epsilon: f32) -> Result<Tensor> {
    let (dtype, all, (rows, cols)) = (x.dtype(), x.shape(), rows_and_cols(x)?);
    Op::new("rms-norm", [x, weight]).apply_with_backward(
        |[x, weight], y| {
            launch!(
                dtype,
                rms_norm(
                    rows as i64,
                    epsilon,
                    x.shaped(all)?,
                    weight.shaped(cols)?,
                    y.empty(all)?
                )
            )
        },
        move |[x, weight], _, dy| rms_norm_backward(x, weight, epsilon, dy),
    )
}

fn rms_norm_backward(
    x: &Tensor,
    weight: &Tensor,
    epsilon: f32,
    dy: &Tensor,
) -> Result<[Tensor; 2]> {
    let (dtype, all, (rows, cols)) = (x.dtype(), x.shape(), rows_and_cols(x)?);
    let op = Op::new("rms-norm-backward", [x, weight, dy]);
    let [dx, shares] = op.apply(|[x, weight, dy], [dx, shares]| {
        launch!(
            dtype,
            rms_norm_backward(
                rows as i64,
                epsilon,
                x.shaped(all)?,
                weight.shaped(cols)?,
                dy.shaped(all)?,
                dx.empty(all)?,
                shares.empty((rows, cols))?
            )
        )
    })?;
    Ok([dx, shares.sum(0)?.to_dtype(dtype)?])
}

fn rows_and_cols(x: &Tensor) -> Result<(usize, usize)> {
    let cols = x.dim(D::Minus1)?;
    Ok((x.dims().iter().rev().skip(1).product(), cols))
}
