//! Matrix products, and the choice of a kernel for each.

use warpforth::{
    Array, ArrayMut, Device, DeviceKind, Element, Error, Launch, Result, View, ViewMut, bf16, f16,
};

use crate::check::{invalid, named};
use crate::kernels::{large_f32, of_bf16, of_f16, of_f32, of_f64};
use crate::plan::Plan;

/// With fewer of the large tiles than this, a large GPU would be partly idle.
const ENOUGH_TILES: usize = 128;

/// The sizes of a product: `a` is `rows` × `inner`, `b` is `inner` × `cols`, `c` is `rows` × `cols`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shape {
    /// The height of `a` and of `c`.
    pub rows: usize,
    /// The width of `a`, and the height of `b`.
    pub inner: usize,
    /// The width of `b` and of `c`.
    pub cols: usize,
}

/// Sets `c` to the product of the row-major matrices `a` and `b`.
///
/// `f16` and `bf16` are summed in `f32`, and use tensor cores where the device has them and each matrix
/// starts on a multiple of 16 bytes. `f32` is never rounded to TF32.
pub fn matmul<T: Factor>(
    device: &Device,
    a: &(impl Array<T> + ?Sized),
    b: &(impl Array<T> + ?Sized),
    c: &mut (impl ArrayMut<T> + ?Sized),
    shape: Shape,
) -> Result<()> {
    named("matmul", || Plan::new(device).matmul(a, b, c, shape))
}

impl Plan<'_> {
    /// [`matmul`], by this plan.
    pub fn matmul<T: Factor>(
        self,
        a: &(impl Array<T> + ?Sized),
        b: &(impl Array<T> + ?Sized),
        c: &mut (impl ArrayMut<T> + ?Sized),
        shape: Shape,
    ) -> Result<()> {
        let Shape { rows, inner, cols } = shape;
        check_matrix("a", a.length(), rows, inner)?;
        check_matrix("b", b.length(), inner, cols)?;
        check_matrix("c", c.length(), rows, cols)?;
        self.device.present(a, |a| {
            self.device.present(b, |b| {
                self.device
                    .present_out(c, |c| self.multiply(a, b, c, shape))
            })
        })
    }

    fn multiply<T: Factor>(
        self,
        a: View<'_, T>,
        b: View<'_, T>,
        mut c: ViewMut<'_, T>,
        shape: Shape,
    ) -> Result<()> {
        let Shape { rows, inner, cols } = shape;
        if inner == 0 || c.is_empty() {
            return c.zero();
        }
        if cols == 1 {
            return T::MATVEC(&a, &b, &mut c).enqueue(self.device);
        }
        let is_aligned = [a.address(), b.address(), c.address()]
            .iter()
            .all(|address| address % 16 == 0);
        let has_enough_tiles = rows.div_ceil(128) * cols.div_ceil(128) >= ENOUGH_TILES;
        let plain = match T::LARGE_TILES {
            _ if self.is_for_cpu => T::PANELS,
            Some(large) if has_enough_tiles && rows.min(cols) > 64 => large,
            _ => T::TILES,
        };
        let may_have_tensor_cores = !self.is_for_cpu && self.device.kind() != DeviceKind::Vulkan;
        let tensor = T::TENSOR.filter(|_| is_aligned && may_have_tensor_cores);

        for top in (0..rows).step_by(self.band) {
            let height = self.band.min(rows - top);
            let (a, mut c) = (a.slice(top * inner..)?, c.slice_mut(top * cols..)?);
            let mut run = |kernel: Product<T>| {
                kernel(height as i64, inner as i64, cols as i64, &a, &b, &mut c)
                    .enqueue(self.device)
            };
            match tensor.map(&mut run) {
                None | Some(Err(Error::Unsupported(_))) => run(plain)?,
                Some(result) => result?,
            }
        }
        Ok(())
    }
}

fn check_matrix(name: &str, len: usize, height: usize, width: usize) -> Result<()> {
    match height.checked_mul(width) == Some(len) {
        true => Ok(()),
        false => Err(invalid(format_args!(
            "`{name}` has {len} elements, but its shape is {height} × {width}"
        ))),
    }
}

/// What [`matmul`] multiplies: `f16`, `bf16`, `f32` or `f64`.
pub trait Factor: warpforth::Number + Kernels {}

type In<'a, T> = &'a (dyn Array<T> + 'a);
type Out<'a, T> = &'a mut (dyn ArrayMut<T> + 'a);
type Matvec<T> = for<'a> fn(In<'a, T>, In<'a, T>, Out<'a, T>) -> Launch<'a>;
type Product<T> = for<'a> fn(i64, i64, i64, In<'a, T>, In<'a, T>, Out<'a, T>) -> Launch<'a>;

/// Seals [`Factor`].
pub trait Kernels: Element {
    const MATVEC: Matvec<Self>;
    const PANELS: Product<Self>;
    const TILES: Product<Self>;
    const LARGE_TILES: Option<Product<Self>> = None;
    const TENSOR: Option<Product<Self>> = None;
}

macro_rules! product {
    ($kernel:path) => {
        |rows, inner, cols, a, b, c| $kernel(rows, inner, cols, a, b, c)
    };
}

macro_rules! factor {
    ($float:ty, $kernels:ident $(, $constant:ident = $kernel:path)?) => {
        impl Factor for $float {}

        impl Kernels for $float {
            const MATVEC: Matvec<Self> = |a, x, y| $kernels::matvec(a, x, y);
            const PANELS: Product<Self> = product!($kernels::matmul_panels);
            const TILES: Product<Self> = product!($kernels::matmul_tiles);
            $(const $constant: Option<Product<Self>> = Some(product!($kernel));)?
        }
    };
}

factor!(f16, of_f16, TENSOR = of_f16::matmul_tensor);
factor!(bf16, of_bf16, TENSOR = of_bf16::matmul_tensor);
factor!(f32, of_f32, LARGE_TILES = large_f32::matmul_tiles);
factor!(f64, of_f64);
