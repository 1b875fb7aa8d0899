//! How many clusters a GPU holds. A cluster lies within one group of multiprocessors, so the number
//! does not follow from that of its blocks.

use std::ffi::{c_int, c_uint, c_void};
use std::ptr;

use cudarc::driver::sys::{CUfunction, CUresult, CUstream};

use super::library::Installation;
use crate::error::{Doing, Result};

/// `CUlaunchConfig`
#[repr(C)]
struct Config {
    grid: [c_uint; 3],
    block: [c_uint; 3],
    shared_bytes: c_uint,
    stream: CUstream,
    attributes: *mut c_void,
    attribute_count: c_uint,
}

/// `cuOccupancyMaxActiveClusters`, which cudarc lacks when it is built for CUDA 11.4.
type Query = unsafe extern "C" fn(*mut c_int, CUfunction, *const Config) -> CUresult;

/// For a function that declares a cluster of so many `blocks`.
///
/// # Safety
///
/// The function belongs to a loaded module.
pub(super) unsafe fn resident_clusters(
    function: CUfunction,
    blocks: u32,
    threads: u32,
    shared_bytes: u32,
) -> Result<u32> {
    let config = Config {
        grid: [blocks, 1, 1],
        block: [threads, 1, 1],
        shared_bytes,
        stream: ptr::null_mut(),
        attributes: ptr::null_mut(),
        attribute_count: 0,
    };
    // SAFETY: that is its type in cuda.h.
    let query: Query = unsafe { Installation::get()?.symbol("cuOccupancyMaxActiveClusters") }?;
    let mut clusters = 0;
    // SAFETY: the caller's promise, and both pointers are to live values.
    let status = unsafe { query(&mut clusters, function, &config) };
    (status.result()).doing("ask how many clusters the GPU holds")?;
    Ok(clusters as u32)
}
