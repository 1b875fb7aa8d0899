//! The callers' buffers, reached through the mock CUDA driver, which aborts on a bad address.

use cudarc::driver::result;
use cudarc::driver::sys::CUstream;
use cudarc::nccl::sys::ncclDataType_t;

use crate::{Outcome, require};

pub struct Array {
    address: u64,
    bytes: usize,
    stream: CUstream,
}

impl Array {
    pub fn new(address: u64, count: usize, ty: ncclDataType_t, stream: CUstream) -> Outcome<Self> {
        require(ty == ncclDataType_t::ncclFloat32, "the mock takes only f32")?;
        let bytes = count * size_of::<f32>();
        Ok(Self {
            address,
            bytes,
            stream,
        })
    }

    /// The driver runs queued work as late as it may, so the wrong stream gives stale bytes.
    pub fn read(&self) -> Outcome<Vec<u8>> {
        let mut bytes = vec![0; self.bytes];
        // SAFETY: the driver checks the address and the stream, and `bytes` outlives the wait.
        unsafe {
            result::memcpy_dtoh_async(&mut bytes, self.address, self.stream)?;
            result::stream::synchronize(self.stream)?;
        }
        Ok(bytes)
    }

    pub fn write(&self, bytes: &[u8]) -> Outcome {
        require(
            bytes.len() == self.bytes,
            "a receive's count is not its send's",
        )?;
        // SAFETY: as above. The driver is done with pageable memory when it returns.
        Ok(unsafe { result::memcpy_htod_async(self.address, bytes, self.stream) }?)
    }
}

/// The GPU whose context is current.
pub fn current() -> Outcome<i32> {
    let current = result::ctx::get_current()?.ok_or("no GPU is current")?;
    for gpu in 0..result::device::get_count()? {
        let device = result::device::get(gpu)?;
        // SAFETY: the device is the driver's own, and is released as often as it is retained.
        let context = unsafe {
            let context = result::primary_ctx::retain(device)?;
            result::primary_ctx::release(device)?;
            context
        };
        if context == current {
            return Ok(gpu);
        }
    }
    Err("the current context is no GPU's primary one".into())
}
