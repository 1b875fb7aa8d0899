//! Buffers, mappings and views as arguments, and as the targets of copies.

use super::arg::{Arg, Value};
use super::array::{Accumulator, Array, ArrayMut, Lend, LendMut};
use crate::device::Device;
use crate::element::{Element, Erased};
use crate::error::{Result, invalid};
use crate::memory::{Buffer, Mapped, Pinned, Span, View, ViewMut, check_copy};

macro_rules! readable {
    ($($handle:ty),*) => {$(
        impl<T: Element> Array<T> for $handle {}

        impl<T: Element> Lend<T> for $handle {
            fn lend(&self) -> Arg<'_> {
                Arg::device(Erased::of::<T>(), self.span(), false)
            }
        }
    )*};
}

macro_rules! writable {
    ($($handle:ty),*) => {$(
        impl<T: Element> $handle {
            /// Overwrites the elements with those of an equally long array, of the host or of this
            /// device. Only a copy from the host's own memory waits.
            pub fn copy_from(&mut self, source: &(impl Array<T> + ?Sized)) -> Result<()> {
                let (to, from) = (self.span(), source.lend());
                check_copy(from.len(), self.len())?;
                match &from.value {
                    Value::Host(host) => to.write(host),
                    Value::Scattered(host) => to.write(&host.pack()?),
                    _ => to.copy_from(span_of(&from, "source")?, to.device()),
                }
            }

            /// Overwrites the elements with those of an equally long array of another device, and
            /// waits. Returns the fault that has spoiled the source.
            pub fn copy_from_peer(&mut self, source: &(impl Array<T> + ?Sized)) -> Result<()> {
                let from = source.lend();
                check_copy(from.len(), self.len())?;
                self.span().copy_from_peer(span_of(&from, "source")?)
            }
        }

        impl<T: Element> ArrayMut<T> for $handle {}

        impl<T: Element> Accumulator<T> for $handle {}

        impl<T: Element> LendMut<T> for $handle {
            fn lend_mut(&mut self) -> Arg<'_> {
                Arg::device(Erased::of::<T>(), self.span(), true)
            }
        }
    )*};
}

readable!(
    Buffer<T>,
    Pinned<T>,
    Mapped<'_, T>,
    View<'_, T>,
    ViewMut<'_, T>
);
writable!(Buffer<T>, Pinned<T>, Mapped<'_, T>, ViewMut<'_, T>);

impl Device {
    /// Copies between two equally long buffers, pinned arrays or views on this queue, and does not
    /// wait. `copy_from` does the same on the queue that made the target.
    pub fn enqueue_copy<T: Element>(
        &self,
        source: &(impl Array<T> + ?Sized),
        target: &mut (impl ArrayMut<T> + ?Sized),
    ) -> Result<()> {
        let (from, to) = (source.lend(), target.lend_mut());
        check_copy(from.len(), to.len())?;
        span_of(&to, "target")?.copy_from(span_of(&from, "source")?, self)
    }
}

fn span_of<'a>(array: &Arg<'a>, role: &str) -> Result<Span<'a>> {
    array.check_flat()?;
    match array.value {
        Value::Device { span, .. } => Ok(span),
        Value::Cudarc(_) => Err(invalid!(
            "a cudarc slice cannot be the {role} of this copy: lend the buffer to cudarc instead"
        )),
        _ => Err(invalid!(
            "the {role} of this copy cannot be in the host's own memory: use a buffer, or an array \
             from `pinned`"
        )),
    }
}
