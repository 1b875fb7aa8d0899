//! Device memory, allocated and freed in the stream's order where the GPU can.
//!
//! The driver's default pool gives unused memory back to the system at every wait, so a program
//! that allocates in a loop would map it afresh each time. That pool is the application's to tune,
//! so a device has one of its own.

use std::collections::BTreeSet;
use std::ffi::{c_int, c_uint, c_void};
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError};

use cudarc::driver::sys::{self, CUmemPool_attribute};
use cudarc::driver::{CudaContext, DriverError};

use super::stream::Stream;
use crate::error::{Doing, Error, Result};

/// A pool keeps unused memory only while it holds less than the GPU's capacity divided by this.
const KEPT_SHARE: usize = 4;

pub(super) struct Heap {
    /// Without one, nothing is queued. Declared first, to be dropped while the context lives.
    pool: Option<Arc<Pool>>,
    stream: Stream,
    capacity: usize,
}

impl Heap {
    pub fn new(stream: &Stream) -> Result<Self> {
        stream.context.enter()?;
        let context = &stream.context.cudarc;
        let capacity = context.total_mem().doing("ask for the GPU's memory size")?;
        // A pool takes much address space, which a sandbox may refuse.
        let pool = match context.has_async_alloc() {
            true => Pool::new(context.ordinal(), capacity / KEPT_SHARE)
                .ok()
                .map(Arc::new),
            false => None,
        };
        Ok(Self {
            pool,
            stream: stream.clone(),
            capacity,
        })
    }

    /// The same memory, in another stream's order.
    pub fn on(&self, stream: &Stream) -> Self {
        Self {
            pool: self.pool.clone(),
            stream: stream.clone(),
            capacity: self.capacity,
        }
    }

    pub fn allocate(&self, bytes: usize) -> Result<u64> {
        let action = format_args!("allocate {bytes} bytes on the GPU");
        if bytes > self.capacity {
            let why = format!("cannot {action}: it has {} in all", self.capacity);
            return Err(Error::OutOfMemory(why));
        }
        let mut address = 0;
        self.stream.submit(|stream| {
            // SAFETY: the pointer is to a live integer, and the pool is alive.
            let status = unsafe {
                match &self.pool {
                    Some(pool) => {
                        sys::cuMemAllocFromPoolAsync(&mut address, bytes, pool.handle, stream)
                    }
                    None => sys::cuMemAlloc_v2(&mut address, bytes),
                }
            };
            status.result().doing(action)
        })?;
        Ok(address)
    }

    /// Lets another GPU reach the memory, if the two are linked. A copy then bypasses the host.
    pub fn share_with(&self, peer: &CudaContext) -> Result<()> {
        let (Some(pool), gpu) = (&self.pool, peer.ordinal()) else {
            return Ok(());
        };
        let mut peers = pool.peers.lock().unwrap_or_else(PoisonError::into_inner);
        if !peers.insert(gpu) {
            return Ok(());
        }
        self.stream.context.enter()?;
        let (owner, mut is_linked) = (self.stream.context.cudarc.cu_device(), 0);
        // SAFETY: both GPUs exist, and the pointer is to a live integer.
        let status = unsafe { sys::cuDeviceCanAccessPeer(&mut is_linked, peer.cu_device(), owner) };
        status.result().doing("ask whether two GPUs are linked")?;
        if is_linked != 0 {
            let access = PoolAccess {
                location_type: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
                location: gpu as c_int,
                flags: sys::CUmemAccess_flags::CU_MEM_ACCESS_FLAGS_PROT_READWRITE,
            };
            // A GPU takes only so many peers. Past that, copies go through the host.
            // SAFETY: the pool is alive, and the descriptor is laid out as in cuda.h.
            let _ = unsafe { sys::cuMemPoolSetAccess(pool.handle, (&raw const access).cast(), 1) };
        }
        Ok(())
    }

    /// The stream must already follow every other that uses the memory.
    pub fn free(&self, address: u64) -> Result<()> {
        if self.pool.is_none() {
            self.stream.wait()?;
        }
        // SAFETY: the free follows the stream's order, or else the stream is empty.
        self.stream.call("free memory", |stream| unsafe {
            match self.pool {
                Some(_) => sys::cuMemFreeAsync(address, stream),
                None => sys::cuMemFree_v2(address),
            }
        })
    }
}

struct Pool {
    handle: sys::CUmemoryPool,
    /// The GPUs that it has been offered to.
    peers: Mutex<BTreeSet<usize>>,
}

// SAFETY: a pool belongs to no thread or context.
unsafe impl Send for Pool {}
// SAFETY: likewise, and the driver locks it for itself.
unsafe impl Sync for Pool {}

impl Pool {
    fn new(gpu: usize, kept_bytes: usize) -> Result<Self, DriverError> {
        let properties = PoolProperties {
            allocation_type: sys::CUmemAllocationType::CU_MEM_ALLOCATION_TYPE_PINNED,
            handle_types: 0,
            location_type: sys::CUmemLocationType::CU_MEM_LOCATION_TYPE_DEVICE,
            location: gpu as c_int,
            security_attributes: ptr::null_mut(),
            reserved: [0; 64],
        };
        let mut handle = ptr::null_mut();
        // SAFETY: the properties are laid out as in cuda.h.
        unsafe { sys::cuMemPoolCreate(&mut handle, (&raw const properties).cast()) }.result()?;
        let pool = Self {
            handle,
            peers: Mutex::from(BTreeSet::from([gpu])),
        };
        let attribute = CUmemPool_attribute::CU_MEMPOOL_ATTR_RELEASE_THRESHOLD;
        let mut threshold = kept_bytes as u64;
        // SAFETY: the pool is alive, and this attribute is a `u64`.
        unsafe { sys::cuMemPoolSetAttribute(pool.handle, attribute, (&raw mut threshold).cast()) }
            .result()?;
        Ok(pool)
    }
}

impl Drop for Pool {
    fn drop(&mut self) {
        // SAFETY: the driver puts this off until the pool's last allocation is freed.
        let _ = unsafe { sys::cuMemPoolDestroy(self.handle) };
    }
}

/// `CUmemPoolProps`, whose fields cudarc names differently for each toolkit.
#[repr(C)]
struct PoolProperties {
    allocation_type: sys::CUmemAllocationType,
    handle_types: c_uint,
    location_type: sys::CUmemLocationType,
    location: c_int,
    security_attributes: *mut c_void,
    reserved: [u8; 64],
}

const _: () = assert!(size_of::<PoolProperties>() == size_of::<sys::CUmemPoolProps>());

/// `CUmemAccessDesc`, likewise.
#[repr(C)]
struct PoolAccess {
    location_type: sys::CUmemLocationType,
    location: c_int,
    flags: sys::CUmemAccess_flags,
}

const _: () = assert!(size_of::<PoolAccess>() == size_of::<sys::CUmemAccessDesc>());
