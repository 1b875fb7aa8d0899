//! Pinned host memory, which kernels can reach too.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys;

use super::stream::Stream;
use crate::error::{Doing, Result};

/// Its owner must let the stream finish with it before dropping it.
pub(super) struct Pinned {
    stream: Stream,
    /// Aligned for any type.
    pub host: *mut c_void,
    pub address: u64,
}

// SAFETY: it is the only owner of its memory.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(stream: &Stream, bytes: usize) -> Result<Self> {
        stream.enter()?;
        let mut host = ptr::null_mut();
        // SAFETY: the pointer is to a live one.
        let status =
            unsafe { sys::cuMemHostAlloc(&mut host, bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP) };
        status.result().doing("allocate pinned memory")?;
        let mut pinned = Self {
            stream: stream.clone(),
            host,
            address: 0,
        };
        // SAFETY: the memory was allocated to be mapped.
        let status = unsafe { sys::cuMemHostGetDevicePointer_v2(&mut pinned.address, host, 0) };
        status.result().doing("map pinned memory")?;
        Ok(pinned)
    }
}

impl Drop for Pinned {
    fn drop(&mut self) {
        if self.stream.enter().is_ok() {
            // SAFETY: the stream has finished with it.
            let _ = unsafe { sys::cuMemFreeHost(self.host) };
        }
    }
}
