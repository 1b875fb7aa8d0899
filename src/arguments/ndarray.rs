//! ndarray's arrays and views as arguments.

use ndarray::{ArrayBase, ArrayRef, Data, DataMut, Dimension};

use super::arg::{Arg, Value};
use super::array::{Array, ArrayMut, Lend, LendMut};
use super::axes::{Axes, Scattered};
use crate::element::{Element, Erased};

/// # Safety
///
/// `first` is the array's own pointer, and its mutable one if the array is `writable` for the
/// whole borrow.
unsafe fn argument<T: Element, D: Dimension>(
    array: &ArrayRef<T, D>,
    first: *const T,
    writable: bool,
) -> Arg<'_> {
    let (shape, strides) = (array.shape(), array.strides());
    let axes = Axes { shape, strides };
    let lowest = first.wrapping_sub(axes.origin()).cast();
    // SAFETY: these are the array's own elements, which are plain data.
    let elements = unsafe { Scattered::new(lowest, axes, size_of::<T>(), writable) };
    let mut arg = Arg::new(Erased::of::<T>(), Value::Scattered(elements));
    if axes.is_row_major() {
        arg.join_if_dense();
    }
    Arg {
        axes: Some(axes),
        ..arg
    }
}

impl<T: Element, D: Dimension> Array<T> for ArrayRef<T, D> {}

impl<T: Element, D: Dimension> Lend<T> for ArrayRef<T, D> {
    fn lend(&self) -> Arg<'_> {
        // SAFETY: the pointer is the array's.
        unsafe { argument(self, self.as_ptr(), false) }
    }
}

impl<T: Element, D: Dimension> ArrayMut<T> for ArrayRef<T, D> {}

impl<T: Element, D: Dimension> LendMut<T> for ArrayRef<T, D> {
    fn lend_mut(&mut self) -> Arg<'_> {
        let first = self.as_mut_ptr();
        // SAFETY: the pointer is the array's, and the argument keeps the array borrowed mutably.
        unsafe { argument(self, first, true) }
    }
}

impl<T: Element, S: Data<Elem = T>, D: Dimension> Array<T> for ArrayBase<S, D, T> {}

impl<T: Element, S: Data<Elem = T>, D: Dimension> Lend<T> for ArrayBase<S, D, T> {
    fn lend(&self) -> Arg<'_> {
        ArrayRef::lend(self)
    }
}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension> ArrayMut<T> for ArrayBase<S, D, T> {}

impl<T: Element, S: DataMut<Elem = T>, D: Dimension> LendMut<T> for ArrayBase<S, D, T> {
    fn lend_mut(&mut self) -> Arg<'_> {
        ArrayRef::lend_mut(self)
    }
}
