//! The Laplacian of a 3-D ndarray, by a seven-point stencil. It needs the feature `ndarray`.
//!
//! The arrays bind the extents themselves. The input is `strided`, so a transposed, stepped or
//! reversed view is read where it lies.

use warpforth::ndarray::{Array3, ArrayView3, s};
use warpforth::{Device, Result, forth_kernel};

forth_kernel! {
    /// Beyond a face, the field is taken to stay as it is there.
    #[threads(w, h, d)]
    fn seven_point(#[strided] field: &[[[f32; w]; h]; d], #[out] result: &mut [[[f32; w]; h]; d]) {
        : inside ( i n -- i )  1- MIN  0 MAX ;
        : near { dz dy dx -- r }
            field  GLOBAL-Z dz + d inside  GLOBAL-Y dy + h inside  GLOBAL-X dx + w inside  AT3@ ;

        0 0 0 near -6.0 F*
        -1 0 0 near F+  1 0 0 near F+
        0 -1 0 near F+  0 1 0 near F+
        0 0 -1 near F+  0 0 1 near F+
        result GLOBAL-Z GLOBAL-Y GLOBAL-X AT3!
    }
}

/// The Laplacian at each point of a grid with spacing 1.
pub fn laplacian(device: &Device, field: ArrayView3<f32>) -> Result<Array3<f32>> {
    let mut result = Array3::zeros(field.dim());
    seven_point(&field, &mut result).launch(device)?;
    Ok(result)
}

/// The Laplacian of x² + y² + z² is 6, and four times that on every other point.
pub fn main() -> Result<()> {
    let device = Device::best()?;
    let field = Array3::from_shape_fn((12, 10, 8), |(z, y, x)| (x * x + y * y + z * z) as f32);
    let coarse = field.slice(s![..;2, ..;-2, ..;2]);
    for (name, view) in [
        ("whole", field.view()),
        ("transposed", field.t()),
        ("coarse", coarse),
    ] {
        println!("{name}: {}", laplacian(&device, view)?[[2, 2, 2]]);
    }
    Ok(())
}
