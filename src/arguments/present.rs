//! Any array as a view on the device, for a function that launches several kernels on it.

use std::sync::Arc;

use super::arg::{Arg, Value};
use super::array::{Array, ArrayMut};
use crate::cuda::Lease;
use crate::device::Device;
use crate::element::Element;
use crate::error::Result;
use crate::memory::{Allocation, Contents, Span, View, ViewMut};
use crate::queue::{Home, Usage};

impl Device {
    /// Gives `work` a view of an array on this device, wherever the array is.
    ///
    /// An array of the device or of cudarc is used in place, and nothing waits. A host array is
    /// copied in once, or used in place if the device is the host and it is aligned to 16 bytes. An
    /// array that is so borrowed, from the host or from cudarc, cannot be recorded.
    ///
    /// ```
    /// let device = warpforth::Device::best()?;
    /// let tail = device.present(&[1, 2, 3], |view| view.slice(1..)?.to_vec())?;
    /// assert_eq!(tail, [2, 3]);
    /// # Ok::<(), warpforth::Error>(())
    /// ```
    pub fn present<T: Element, R>(
        &self,
        array: &(impl Array<T> + ?Sized),
        work: impl FnOnce(View<'_, T>) -> Result<R>,
    ) -> Result<R> {
        self.with_span(array.lend(), Usage::Read, |span| work(View::new(span)))
    }

    /// As [`present`](Device::present), for writing. A host array holds the result when this
    /// returns `Ok`. After an error, an array that was used in place may be partly written.
    pub fn present_mut<T: Element, R>(
        &self,
        array: &mut (impl ArrayMut<T> + ?Sized),
        work: impl FnOnce(ViewMut<'_, T>) -> Result<R>,
    ) -> Result<R> {
        let array = array.lend_mut();
        self.with_span(array, Usage::Update, |span| work(ViewMut::new(span)))
    }

    /// As [`present_mut`](Device::present_mut), for work that writes every element before it reads
    /// any. A host array is not copied in, so the view starts with unspecified values.
    pub fn present_out<T: Element, R>(
        &self,
        array: &mut (impl ArrayMut<T> + ?Sized),
        work: impl FnOnce(ViewMut<'_, T>) -> Result<R>,
    ) -> Result<R> {
        let array = array.lend_mut();
        self.with_span(array, Usage::Overwrite, |span| work(ViewMut::new(span)))
    }

    fn with_span<R>(
        &self,
        array: Arg<'_>,
        usage: Usage,
        work: impl FnOnce(Span<'_>) -> Result<R>,
    ) -> Result<R> {
        let is_host = self.queue().backend.is_synchronous();
        // Vector words may count on the alignment that a copy would have.
        let is_usable = |host: &[u8]| is_host && host.as_ptr().addr().is_multiple_of(16);
        array.check_flat()?;
        match array.value {
            Value::Device { span, .. } => {
                span.check_device(self, "the array")?;
                work(span)
            }
            Value::Cudarc(foreign) => {
                let slice = foreign.slice.expect("only a launch takes the slice");
                let (address, _lease) = Lease::new(slice, "array", self.cuda_stream(), self)?;
                let borrow =
                    Borrow::new(self, address + foreign.address, foreign.bytes, Home::Cudarc);
                work(borrow.0.span())
            }
            Value::Host(host) if is_usable(host) => {
                let address = host.as_ptr().expose_provenance() as u64;
                let borrow = Borrow::new(self, address, host.len(), Home::Device);
                work(borrow.0.span())
            }
            Value::HostMut(host) if is_usable(host) => {
                let address = host.as_mut_ptr().expose_provenance() as u64;
                let borrow = Borrow::new(self, address, host.len(), Home::Device);
                let result = work(borrow.0.span())?;
                let read = borrow.0.span().access(Usage::Read);
                let failure = self.queue().screen(read.as_slice())?;
                failure.map_or(Ok(result), |failure| Err(failure.tell()))
            }
            Value::Host(host) => work(Allocation::new(self, Contents::CopyOf(host), &[])?.span()),
            Value::HostMut(host) => {
                let contents = match usage {
                    Usage::Overwrite => Contents::Unspecified(host.len()),
                    _ => Contents::CopyOf(host),
                };
                let copy = Allocation::new(self, contents, &[])?;
                let result = work(copy.span())?;
                copy.span().read(host)?;
                Ok(result)
            }
            Value::Scattered(mut host) => {
                let mut packed = host.pack()?;
                let copy = Allocation::new(self, Contents::CopyOf(&packed), &[])?;
                let result = work(copy.span())?;
                if host.writable {
                    copy.span().read(&mut packed)?;
                    host.scatter(&packed);
                }
                Ok(result)
            }
            Value::Scalar(_) | Value::Struct(_) | Value::Absent | Value::Table { .. } => {
                unreachable!("an `Array` lends an array")
            }
        }
    }
}

/// Memory that the caller has lent. It is given back here, and not with the last reference to the
/// allocation, which a forgotten table may keep.
struct Borrow(Arc<Allocation>);

impl Borrow {
    fn new(device: &Device, address: u64, bytes: usize, home: Home) -> Self {
        Self(Allocation::borrowed(device, address, bytes, home))
    }
}

impl Drop for Borrow {
    fn drop(&mut self) {
        if let Some(access) = self.0.span().access(Usage::Overwrite) {
            self.0.device.queue().release(access);
        }
    }
}
