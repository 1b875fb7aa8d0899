//! Host arrays that a device copies without the host's help.

use std::marker::PhantomData;
use std::slice;
use std::sync::Arc;

use super::allocation::{Allocation, Span, size_of_elements};
use crate::device::Device;
use crate::element::Element;
use crate::error::Result;
use crate::queue::Usage;

/// An array in page-locked host memory. Copies between it and a [`Buffer`](crate::Buffer) do not
/// wait, and on CUDA run at the bus's full speed, beside other queues' kernels.
///
/// It is a handle like any other, so kernels can use it too, but cannot be recorded. The host
/// reaches the elements through [`host`](Pinned::host) and [`host_mut`](Pinned::host_mut).
///
/// ```
/// let device = warpforth::Device::best()?;
/// let (mut pinned, mut buffer) = (device.pinned::<i32>(2)?, device.create(2)?);
/// pinned.host_mut()?.copy_from_slice(&[1, 2]);
/// buffer.copy_from(&pinned)?;
/// pinned.slice_mut(..1)?.copy_from(&buffer.slice(1..)?)?;
/// assert_eq!(pinned.host()?, [2, 2]);
/// # Ok::<(), warpforth::Error>(())
/// ```
pub struct Pinned<T> {
    allocation: Arc<Allocation>,
    element: PhantomData<T>,
}

impl Device {
    /// An array of `len` zeros in page-locked host memory. Making and dropping one is slow.
    pub fn pinned<T: Element>(&self, len: usize) -> Result<Pinned<T>> {
        Ok(Pinned {
            allocation: Allocation::pinned(self, size_of_elements::<T>(len)?)?,
            element: PhantomData,
        })
    }
}

impl<T: Element> Pinned<T> {
    /// The elements, once the work that writes them has finished. Other work is not waited for.
    ///
    /// # Errors
    ///
    /// The fault that has spoiled any of them.
    pub fn host(&self) -> Result<&[T]> {
        let (start, len) = self.ready(Usage::Read)?;
        // SAFETY: the memory is aligned and initialised. Queued work no longer writes it, new work
        // would need `&mut self`, and no recording holds it.
        Ok(unsafe { slice::from_raw_parts(start, len) })
    }

    /// The elements, once the work that reads or writes them has finished.
    ///
    /// # Errors
    ///
    /// The fault that has spoiled any of them.
    pub fn host_mut(&mut self) -> Result<&mut [T]> {
        let (start, len) = self.ready(Usage::Update)?;
        // SAFETY: as in `host`, and queued work no longer reads it either.
        Ok(unsafe { slice::from_raw_parts_mut(start, len) })
    }

    fn ready(&self, usage: Usage) -> Result<(*mut T, usize)> {
        let span = self.span();
        if let Some(access) = span.access(usage) {
            span.device().ledger().wait_for_host(access)?;
        }
        Ok((self.allocation.host().cast(), span.bytes / size_of::<T>()))
    }

    pub(crate) fn span(&self) -> Span<'_> {
        self.allocation.span()
    }
}
