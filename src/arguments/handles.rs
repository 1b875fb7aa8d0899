//! Buffers, mappings and views as arguments, and as the targets of copies.

use super::arg::{Arg, Value};
use super::array::{Accumulator, Array, ArrayMut, Lend, LendMut};
use crate::element::Element;
use crate::error::{Result, invalid};
use crate::memory::{Buffer, Mapped, Span, View, ViewMut, check_copy};

macro_rules! readable {
    ($($handle:ty),*) => {$(
        impl<T: Element> Array<T> for $handle {}

        impl<T: Element> Lend<T> for $handle {
            fn lend(&self) -> Arg<'_> {
                Arg::device(T::TYPE, self.span(), false)
            }
        }
    )*};
}

macro_rules! writable {
    ($($handle:ty),*) => {$(
        impl<T: Element> $handle {
            /// Overwrites the elements with those of an equally long array, of the host or of this
            /// device.
            pub fn copy_from(&mut self, source: &(impl Array<T> + ?Sized)) -> Result<()> {
                copy(self.span(), source.lend())
            }
        }

        impl<T: Element> ArrayMut<T> for $handle {}

        impl<T: Element> Accumulator<T> for $handle {}

        impl<T: Element> LendMut<T> for $handle {
            fn lend_mut(&mut self) -> Arg<'_> {
                Arg::device(T::TYPE, self.span(), true)
            }
        }
    )*};
}

readable!(Buffer<T>, Mapped<'_, T>, View<'_, T>, ViewMut<'_, T>);
writable!(Buffer<T>, Mapped<'_, T>, ViewMut<'_, T>);

fn copy(to: Span<'_>, from: Arg<'_>) -> Result<()> {
    check_copy(from.len(), to.bytes / from.element.size() as usize)?;
    match from.value {
        Value::Host(host) => to.write(host),
        Value::Device { span, .. } => to.copy_from(span),
        _ => Err(invalid!(
            "a cudarc slice cannot be copied to a buffer: pass it to kernels as it is"
        )),
    }
}
