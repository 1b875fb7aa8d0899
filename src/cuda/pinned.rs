//! Pinned host memory, which kernels can reach too.

use std::ffi::c_void;
use std::ptr;

use cudarc::driver::sys;

use super::context::Context;
use crate::error::{Doing, Result};

/// Its owner must let every stream finish with it before dropping it.
pub(super) struct Pinned {
    context: Context,
    /// Aligned for any type.
    pub host: *mut c_void,
    pub address: u64,
}

// SAFETY: it is the only owner of its memory.
unsafe impl Send for Pinned {}

impl Pinned {
    pub fn new(context: &Context, bytes: usize) -> Result<Self> {
        context.enter()?;
        let mut host = ptr::null_mut();
        // SAFETY: the pointer is to a live one.
        let status =
            unsafe { sys::cuMemHostAlloc(&mut host, bytes, sys::CU_MEMHOSTALLOC_DEVICEMAP) };
        status.result().doing("allocate pinned memory")?;
        let mut pinned = Self {
            context: context.clone(),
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
        if self.context.enter().is_ok() {
            // SAFETY: no stream uses it.
            let _ = unsafe { sys::cuMemFreeHost(self.host) };
        }
    }
}
