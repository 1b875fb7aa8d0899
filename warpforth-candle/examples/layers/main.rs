//! SwiGLU and RMSNorm, forward and backward, against the same layers composed of candle's own ops.
//!
//! `cargo run --example layers`, with `--features cuda` for a GPU.

mod ops;

use candle_core::{D, DType, Device, Result, Tensor, Var, bail};

const EPSILON: f32 = 1e-5;

type Layer = fn(&Tensor, &Tensor) -> Result<Tensor>;

fn main() -> Result<()> {
    let device = Device::cuda_if_available(0)?;
    let x = waves(&[3, 5, 70], 0.7, &device)?;
    let (up, weight) = (waves(x.dims(), 1.3, &device)?, waves(&[70], 2.1, &device)?);
    for (dtype, tolerance) in [(DType::F32, 1e-5), (DType::BF16, 1e-2)] {
        let [x, up, weight] = [&x, &up, &weight].map(|tensor| tensor.to_dtype(dtype));
        let (x, up, weight) = (x?, up?, weight?);
        let swiglu: [Layer; 2] = [ops::swiglu, |gate, up| gate.silu()? * up];
        let rms_norm: [Layer; 2] = [|x, w| ops::rms_norm(x, w, EPSILON), composed_rms_norm];
        compare("SwiGLU", swiglu, [&x, &up], tolerance)?;
        compare("RMSNorm", rms_norm, [&x, &weight], tolerance)?;
    }
    warpforth_candle::synchronize(&device)
}

fn composed_rms_norm(x: &Tensor, weight: &Tensor) -> Result<Tensor> {
    let root = (x.sqr()?.mean_keepdim(D::Minus1)? + f64::from(EPSILON))?.sqrt()?;
    x.broadcast_div(&root)?.broadcast_mul(weight)
}

/// candle's side is computed in f64. An error is relative to the largest element.
fn compare(
    name: &str,
    [ours, theirs]: [Layer; 2],
    inputs: [&Tensor; 2],
    tolerance: f64,
) -> Result<()> {
    let dtype = inputs[0].dtype();
    let got = result_and_gradients(ours, inputs, dtype)?;
    let expected = result_and_gradients(theirs, inputs, DType::F64)?;
    let largest = |tensor: &Tensor| tensor.abs()?.max_all()?.to_scalar::<f64>();
    for (at, part) in ["result", "first gradient", "second gradient"]
        .iter()
        .enumerate()
    {
        let difference = (got[at].to_dtype(DType::F64)? - &expected[at])?;
        // A maximum may skip a NaN, and a sum does not.
        let is_finite = difference.sum_all()?.to_scalar::<f64>()?.is_finite();
        let error = largest(&difference)? / largest(&expected[at])?;
        println!("{name} in {dtype:?}: the {part} is off by {error:.1e}");
        if !is_finite || error > tolerance {
            bail!("that is more than {tolerance:e}");
        }
    }
    Ok(())
}

fn result_and_gradients(layer: Layer, [a, b]: [&Tensor; 2], dtype: DType) -> Result<[Tensor; 3]> {
    let variable = |tensor: &Tensor| Var::from_tensor(&tensor.to_dtype(dtype)?);
    let (a, b) = (variable(a)?, variable(b)?);
    let y = layer(&a, &b)?;
    let dy = waves(y.dims(), 0.4, y.device())?.to_dtype(DType::BF16)?;
    let gradients = (&y * dy.to_dtype(dtype)?)?.backward()?;
    let gradient = |of: &Var| gradients.get(of).expect("the result depends on it").clone();
    Ok([y, gradient(&a), gradient(&b)])
}

fn waves(shape: &[usize], step: f32, device: &Device) -> Result<Tensor> {
    let elements = (0..shape.iter().product()).map(|at: usize| 4.0 * (step * at as f32).sin());
    Tensor::from_iter(elements, device)?.reshape(shape)
}

#[test]
fn the_layers_agree_with_candles() -> Result<()> {
    main()
}
