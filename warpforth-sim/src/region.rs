//! Host memory that a kernel may use as global memory.

use std::marker::PhantomData;

/// A named range of host memory, lent to a launch. Its device address is its host address.
#[derive(Clone, Copy, Debug)]
pub struct Region<'a> {
    pub(crate) name: &'a str,
    pub(crate) start: u64,
    pub(crate) len: u64,
    pub(crate) writable: bool,
    pub(crate) is_unwritten: bool,
    memory: PhantomData<&'a [u8]>,
}

impl<'a> Region<'a> {
    /// Memory that a kernel may only read.
    pub fn read_only(name: &'a str, bytes: &'a [u8]) -> Self {
        // SAFETY: the borrow keeps the bytes alive and unchanged.
        unsafe { Self::from_raw(name, bytes.as_ptr(), bytes.len(), false) }
    }

    /// Memory that a kernel may read and write.
    pub fn writable(name: &'a str, bytes: &'a mut [u8]) -> Self {
        // SAFETY: the borrow keeps the bytes alive and everyone else away from them.
        unsafe { Self::from_raw(name, bytes.as_mut_ptr(), bytes.len(), true) }
    }

    /// The `len` bytes at `start`. Regions may overlap.
    ///
    /// # Safety
    ///
    /// While a launch uses the region, the bytes must be initialised and valid for reads, and only
    /// launches may write them. If `writable`, they must also be valid for writes of any value,
    /// and only launches may read them.
    pub unsafe fn from_raw(name: &'a str, start: *const u8, len: usize, writable: bool) -> Self {
        Self {
            name,
            start: start.expose_provenance() as u64,
            len: len as u64,
            writable,
            is_unwritten: false,
            memory: PhantomData,
        }
    }

    /// The same writable memory, of which the sanitizer lets a kernel read only what it has written.
    pub fn unwritten(self) -> Self {
        Self {
            is_unwritten: true,
            ..self
        }
    }

    /// The address to pass to a kernel.
    pub fn address(&self) -> u64 {
        self.start
    }
}
