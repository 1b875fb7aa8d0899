//! The methods that all handles share. Each handle has a `span`, and an element type `T`.
//!
//! They are macros because a common `Deref` target would let `mem::swap` move a view's memory out
//! of its borrow, and a trait would have to be imported.

use std::fmt;
use std::ops::RangeBounds;

use super::buffer::Buffer;
#[cfg(feature = "cudarc-0-19")]
use super::loan::{Loan, LoanMut};
use super::mapped::Mapped;
use super::pinned::Pinned;
use super::view::{View, ViewMut};
use crate::device::Device;
use crate::element::{self, Element};
use crate::error::{Result, invalid};

/// The methods and traits of a handle that can be read.
macro_rules! readable {
    ($handle:ident $(<$lifetime:lifetime>)?) => {
        impl<T: Element> $handle<$($lifetime,)? T> {
            /// The number of elements.
            pub fn len(&self) -> usize {
                self.span().bytes / element::size::<T>()
            }

            /// Whether there are no elements.
            pub fn is_empty(&self) -> bool {
                self.len() == 0
            }

            /// The device that holds the elements.
            pub fn device(&self) -> &Device {
                self.span().device()
            }

            /// The device address of the first element, to give to another library.
            pub fn address(&self) -> u64 {
                // What that library does with it cannot be seen.
                self.span().allocation.mark_written();
                self.span().address
            }

            /// Lends the elements to cudarc, and so to cuBLAS or NCCL, without a copy or a wait.
            /// It is an error if the device is not CUDA's, or the elements are known to be spoiled.
            #[cfg(feature = "cudarc-0-19")]
            pub fn lend_0_19(&self) -> Result<Loan<'_, T>> {
                Loan::new(self.span())
            }

            /// A view of some elements. A range past the end is an error.
            pub fn slice(
                &self,
                range: impl RangeBounds<usize>,
            ) -> Result<View<'_, T>> {
                self.span().slice::<T>(range).map(View::new)
            }

            /// A view of the same bytes as another type. It is an error unless they are a whole
            /// number of aligned elements.
            pub fn cast<U: Element>(&self) -> Result<View<'_, U>> {
                self.span().cast::<U>().map(View::new)
            }

            /// Waits for the device, and copies the elements to the host. Returns the fault that has
            /// spoiled any of them.
            pub fn to_vec(&self) -> Result<Vec<T>> {
                let mut host = vec![T::zeroed(); self.len()];
                self.copy_to(&mut host)?;
                Ok(host)
            }

            /// Waits for the device, and copies the elements into an equally long slice. Returns
            /// the fault that has spoiled any of them, and then leaves the slice as it was.
            pub fn copy_to(&self, host: &mut [T]) -> Result<()> {
                check_copy(self.len(), host.len())?;
                self.span().read(element::bytes_mut(host))
            }
        }

        impl<T: Element> fmt::Debug for $handle<$($lifetime,)? T> {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let (handle, element) = (stringify!($handle), element::name::<T>());
                write!(f, "{handle}([{element}; {}] on {})", self.len(), self.device())
            }
        }
    };
}

/// The methods and traits of a handle that can also be written.
macro_rules! writable {
    ($handle:ident $(<$lifetime:lifetime>)?) => {
        readable!($handle $(<$lifetime>)?);

        impl<T: Element> $handle<$($lifetime,)? T> {
            /// A writable view of some elements. A range past the end is an error.
            pub fn slice_mut(
                &mut self,
                range: impl RangeBounds<usize>,
            ) -> Result<ViewMut<'_, T>> {
                self.span().slice::<T>(range).map(ViewMut::new)
            }

            /// As `cast`, for writing.
            pub fn cast_mut<U: Element>(&mut self) -> Result<ViewMut<'_, U>> {
                self.span().cast::<U>().map(ViewMut::new)
            }

            /// Writable views of the elements before `mid`, and of the rest.
            pub fn split_at_mut(
                &mut self,
                mid: usize,
            ) -> Result<(ViewMut<'_, T>, ViewMut<'_, T>)> {
                let front = self.span().slice::<T>(..mid)?;
                let back = self.span().slice::<T>(mid..)?;
                Ok((ViewMut::new(front), ViewMut::new(back)))
            }

            /// As `lend_0_19`, for writing.
            #[cfg(feature = "cudarc-0-19")]
            pub fn lend_mut_0_19(&mut self) -> Result<LoanMut<'_, T>> {
                LoanMut::new(self.span())
            }

            /// Sets every element to zero.
            pub fn zero(&mut self) -> Result<()> {
                self.span().zero()
            }
        }
    };
}

readable!(View<'_>);
writable!(ViewMut<'_>);
writable!(Buffer);
writable!(Pinned);
writable!(Mapped<'_>);

pub(crate) fn check_copy(from: usize, to: usize) -> Result<()> {
    if from == to {
        return Ok(());
    }
    Err(invalid!("cannot copy {from} elements to an array of {to}"))
}
