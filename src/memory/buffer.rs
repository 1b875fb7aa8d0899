//! An array that lives on the device.

use std::marker::PhantomData;
use std::sync::Arc;

use super::allocation::{Allocation, Contents, Span, size_of_elements};
use crate::device::Device;
use crate::element::{self, Element};
use crate::error::{Result, invalid};

/// An array on a device. Passing it to a kernel copies nothing.
///
/// Dropping it frees its memory, once the launches that are already queued have ended.
///
/// ```
/// let device = warpforth::Device::best()?;
/// let mut buffer = device.copyin(&[1, 2, 3, 4])?;
/// buffer.slice_mut(2..)?.copy_from(&[30, 40])?;
/// assert_eq!(buffer.to_vec()?, [1, 2, 30, 40]);
/// # Ok::<(), warpforth::Error>(())
/// ```
pub struct Buffer<T> {
    allocation: Arc<Allocation>,
    element: PhantomData<T>,
}

impl Device {
    /// A buffer that holds a copy of `host`.
    pub fn copyin<T: Element>(&self, host: &[T]) -> Result<Buffer<T>> {
        let contents = Contents::CopyOf(element::bytes(host));
        Allocation::new(self, contents, &[]).map(Buffer::new)
    }

    /// A buffer of `len` zeros.
    pub fn create<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let contents = Contents::Zeros(size_of_elements::<T>(len)?);
        Allocation::new(self, contents, &[]).map(Buffer::new)
    }

    /// A buffer of `len` unspecified values, which saves [`create`](Device::create)'s pass over the
    /// memory. They may be what a dropped buffer held.
    pub fn scratch<T: Element>(&self, len: usize) -> Result<Buffer<T>> {
        let contents = Contents::Unspecified(size_of_elements::<T>(len)?);
        Allocation::new(self, contents, &[]).map(Buffer::new)
    }
}

impl<T: Element> Buffer<T> {
    /// A buffer over memory that another library allocated. Dropping it frees nothing. On the CPU
    /// device, `address` is a host pointer.
    ///
    /// # Safety
    ///
    /// `address` points to `len` elements that `device` can read and write. They stay allocated
    /// until the buffer and every recording that uses it are dropped, and the device has been
    /// synchronized. Until then, any other use of them is ordered with the device's queue, and no
    /// launch gets them through two arguments of which one is written.
    pub unsafe fn from_raw(device: &Device, address: u64, len: usize) -> Result<Self> {
        let bytes = size_of_elements::<T>(len)?;
        if address.checked_add(bytes as u64).is_none() {
            return Err(invalid!(
                "{bytes} bytes from {address:#x} go past the last address"
            ));
        }
        if !address.is_multiple_of(align_of::<T>() as u64) {
            return Err(invalid!(
                "{address:#x} is not aligned for {}",
                element::name::<T>()
            ));
        }
        Ok(Self::new(Allocation::foreign(device, address, bytes)))
    }

    fn new(allocation: Arc<Allocation>) -> Self {
        Self {
            allocation,
            element: PhantomData,
        }
    }

    pub(crate) fn span(&self) -> Span<'_> {
        self.allocation.span()
    }
}
