//! Host data with a copy on the device, which is written back at the end.

use std::ops::RangeBounds;

use super::allocation::{Span, resolve};
use super::buffer::Buffer;
use crate::device::Device;
use crate::element::{self, Element};
use crate::error::Result;

/// A host slice and its copy on a device. Kernels get the copy.
///
/// The copy is written back by [`finish`](Mapped::finish), or on drop if something has written it
/// and no fault has spoiled it. Forgetting a `Mapped` only leaks the copy.
///
/// ```
/// let device = warpforth::Device::best()?;
/// let mut host = [1, 2, 3];
/// let mut mapped = device.copy(&mut host)?;
/// mapped.slice_mut(..1)?.zero()?;
/// mapped.finish()?;
/// assert_eq!(host, [0, 2, 3]);
/// # Ok::<(), warpforth::Error>(())
/// ```
#[must_use = "dropping it at once only frees the copy"]
pub struct Mapped<'a, T: Element> {
    buffer: Buffer<T>,
    /// Empty once the write-back is done or given up.
    host: &'a mut [T],
}

impl Device {
    /// Copies `host` to the device now, and back when the handle is finished or dropped.
    pub fn copy<'a, T: Element>(&self, host: &'a mut [T]) -> Result<Mapped<'a, T>> {
        let buffer = self.copyin(host)?;
        Ok(Mapped { buffer, host })
    }

    /// Makes zeros on the device, which are copied to `host` when the handle is finished or dropped.
    pub fn copyout<'a, T: Element>(&self, host: &'a mut [T]) -> Result<Mapped<'a, T>> {
        let buffer = self.create(host.len())?;
        Ok(Mapped { buffer, host })
    }
}

impl<T: Element> Mapped<'_, T> {
    /// Waits for the device, writes the data back and frees the copy. Returns the fault that has
    /// spoiled it, and then leaves the host data as it was.
    pub fn finish(mut self) -> Result<()> {
        let host = std::mem::take(&mut self.host);
        self.span().read(element::bytes_mut(host))
    }

    /// Frees the copy without writing it back.
    pub fn discard(mut self) {
        self.host = &mut [];
    }

    /// Waits for the device, and copies a range of elements to the host. Returns the fault that has
    /// spoiled them.
    pub fn update_host(&mut self, range: impl RangeBounds<usize>) -> Result<()> {
        let range = resolve(range, self.host.len())?;
        let part = self.buffer.span().slice::<T>(range.clone())?;
        part.read(element::bytes_mut(&mut self.host[range]))
    }

    /// Copies a range of elements to the device.
    pub fn update_device(&mut self, range: impl RangeBounds<usize>) -> Result<()> {
        let range = resolve(range, self.host.len())?;
        let part = self.span().slice::<T>(range.clone())?;
        part.write(element::bytes(&self.host[range]))
    }

    /// The host data, as [`update_host`](Mapped::update_host) last left it.
    pub fn host(&self) -> &[T] {
        self.host
    }

    /// The host data, to change before [`update_device`](Mapped::update_device).
    pub fn host_mut(&mut self) -> &mut [T] {
        self.host
    }

    pub(crate) fn span(&self) -> Span<'_> {
        self.buffer.span()
    }
}

impl<T: Element> Drop for Mapped<'_, T> {
    fn drop(&mut self) {
        let span = self.buffer.span();
        if span.allocation.is_written() && !self.host.is_empty() {
            // A failure stays for `synchronize` to tell; `finish` is for those who must know.
            let _ = span.read_if_good(element::bytes_mut(self.host));
        }
    }
}
