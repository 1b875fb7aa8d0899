//! Gives any array a shape and strides.

use smallvec::{SmallVec, smallvec};

use super::arg::Arg;
use super::array::{Array, ArrayMut, Lend, LendMut};
use super::axes::Axes;
use crate::element::Element;
use crate::error::{Result, invalid};

/// A borrowed array, of the host or of a device, with a shape. As an argument it binds the extents
/// of its parameter. A device array whose elements are not in row-major order needs a parameter
/// that is `strided`.
///
/// ```
/// use warpforth::{Device, Tensor};
///
/// warpforth::forth_kernel! {
///     #[threads(w, h)]
///     fn pack(#[strided] x: &[[i32; w]; h], #[out] y: &mut [[i32; w]; h]) {
///         x GLOBAL-Y GLOBAL-X AT@  y GLOBAL-Y GLOBAL-X AT!
///     }
/// }
///
/// let device = Device::best()?;
/// let (x, mut y) = (device.copyin(&[1, 2, 3, 4, 5, 6])?, [0; 6]);
/// let transposed = Tensor::strided(&x, 0, &[3, 2], &[1, 3])?;
/// pack(&transposed, &mut y).launch(&device)?;
/// assert_eq!(y, [1, 4, 2, 5, 3, 6]);
/// # Ok::<(), warpforth::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Tensor<A> {
    array: A,
    /// The position of the element with the lowest address.
    lowest: usize,
    shape: SmallVec<[usize; 4]>,
    strides: SmallVec<[isize; 4]>,
}

impl<A> Tensor<A> {
    /// All of an array, in row-major order. It is an error unless the shape has as many elements.
    pub fn new<T: Element>(array: A, shape: &[usize]) -> Result<Self>
    where
        A: Array<T>,
    {
        let mut strides: SmallVec<[isize; 4]> = smallvec![0; shape.len()];
        let mut count: usize = 1;
        for (stride, &extent) in strides.iter_mut().zip(shape).rev() {
            (*stride, count) = (count as isize, count.saturating_mul(extent));
        }
        match array.length() {
            length if length == count => Self::strided(array, 0, shape, &strides),
            length => Err(invalid!(
                "{length} elements cannot have the shape {shape:?}"
            )),
        }
    }

    /// The elements at `first + i * strides[0] + j * strides[1] + …`. It is an error if any lies
    /// outside the array.
    pub fn strided<T: Element>(
        array: A,
        first: usize,
        shape: &[usize],
        strides: &[isize],
    ) -> Result<Self>
    where
        A: Array<T>,
    {
        let whole = array.lend();
        let length = whole.len();
        if !whole.is_row_major() {
            return Err(invalid!(
                "a tensor needs an array whose elements are in order"
            ));
        } else if shape.len() != strides.len() {
            return Err(invalid!(
                "the shape {shape:?} cannot have the strides {strides:?}"
            ));
        }
        drop(whole);
        let Some(lowest) = lowest(first, shape, strides, length, size_of::<T>()) else {
            return Err(invalid!(
                "from element {first}, the shape {shape:?} with the strides {strides:?} does not \
                 fit in {length} elements"
            ));
        };
        Ok(Self {
            array,
            lowest,
            shape: shape.into(),
            strides: strides.into(),
        })
    }

    /// The number of indices along each axis.
    pub fn shape(&self) -> &[usize] {
        &self.shape
    }
}

/// The least position that the indices reach, if all are below `length` and could be packed.
fn lowest(
    first: usize,
    shape: &[usize],
    strides: &[isize],
    length: usize,
    element_size: usize,
) -> Option<usize> {
    if shape.contains(&0) {
        return Some(0);
    }
    let (mut low, mut high, mut bytes) = (first, first, element_size);
    for (&extent, &stride) in shape.iter().zip(strides) {
        let reach = (extent - 1).checked_mul(stride.unsigned_abs())?;
        match stride < 0 {
            true => low = low.checked_sub(reach)?,
            false => high = high.checked_add(reach)?,
        }
        bytes = bytes.checked_mul(extent)?;
    }
    (high < length && isize::try_from(bytes).is_ok()).then_some(low)
}

impl<T: Element, A: Array<T>> Array<T> for Tensor<A> {}

impl<T, A: Lend<T>> Lend<T> for Tensor<A> {
    fn lend(&self) -> Arg<'_> {
        let (shape, strides) = (&self.shape[..], &self.strides[..]);
        self.array.lend().view(self.lowest, Axes { shape, strides })
    }
}

impl<T: Element, A: ArrayMut<T> + ?Sized> ArrayMut<T> for Tensor<&mut A> {}

impl<T, A: LendMut<T> + ?Sized> LendMut<T> for Tensor<&mut A> {
    fn lend_mut(&mut self) -> Arg<'_> {
        let (shape, strides) = (&self.shape[..], &self.strides[..]);
        (self.array.lend_mut()).view(self.lowest, Axes { shape, strides })
    }
}
