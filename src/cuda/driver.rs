//! The functions that the CUDA driver must have.

use std::ffi::c_int;
use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUresult};

use super::library::Installation;
use crate::error::{Doing, Error, Result};

/// Every function that is called through cudarc. The newest came with CUDA 11.4.
const SYMBOLS: &[&str] = &[
    "cuCtxGetCurrent",
    "cuCtxSetCurrent",
    "cuCtxSynchronize",
    "cuDeviceCanAccessPeer",
    "cuDeviceGet",
    "cuDeviceGetAttribute",
    "cuDeviceGetCount",
    "cuDeviceGetName",
    "cuDevicePrimaryCtxRelease_v2",
    "cuDevicePrimaryCtxRetain",
    "cuDeviceTotalMem_v2",
    "cuDriverGetVersion",
    "cuEventCreate",
    "cuEventDestroy_v2",
    "cuEventQuery",
    "cuEventRecord",
    "cuEventSynchronize",
    "cuFuncGetAttribute",
    "cuFuncSetAttribute",
    "cuGetErrorString",
    "cuGraphAddMemcpyNode",
    "cuGraphCreate",
    "cuGraphDestroy",
    "cuGraphExecDestroy",
    "cuGraphInstantiateWithFlags",
    "cuGraphLaunch",
    "cuInit",
    "cuLaunchKernel",
    "cuMemAllocFromPoolAsync",
    "cuMemAlloc_v2",
    "cuMemFreeAsync",
    "cuMemFreeHost",
    "cuMemFree_v2",
    "cuMemHostAlloc",
    "cuMemHostGetDevicePointer_v2",
    "cuMemPoolCreate",
    "cuMemPoolDestroy",
    "cuMemPoolSetAccess",
    "cuMemPoolSetAttribute",
    "cuMemcpy3DAsync_v2",
    "cuMemcpyAsync",
    "cuMemcpyPeerAsync",
    "cuMemsetD8Async",
    "cuModuleGetFunction",
    "cuModuleLoadDataEx",
    "cuModuleUnload",
    "cuOccupancyMaxActiveBlocksPerMultiprocessor",
    "cuStreamCreate",
    "cuStreamDestroy_v2",
    "cuStreamSynchronize",
    "cuStreamWaitEvent",
];

/// An initialised driver with at least one GPU.
///
/// Its two functions are those for which cudarc picks a version by the toolkit that it was built
/// with, which an older driver may lack. Every driver exports these first versions.
pub(super) struct Driver {
    pub event_elapsed_time: unsafe extern "C" fn(*mut f32, sys::CUevent, sys::CUevent) -> CUresult,
    pub graph_add_kernel_node: unsafe extern "C" fn(
        *mut sys::CUgraphNode,
        sys::CUgraph,
        *const sys::CUgraphNode,
        usize,
        *const sys::CUDA_KERNEL_NODE_PARAMS_st,
    ) -> CUresult,
    pub gpus: usize,
    /// The CUDA version that it supports, as in 12040 for 12.4.
    pub version: c_int,
}

impl Driver {
    pub fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER
            .get_or_init(Self::load)
            .as_ref()
            .map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        let found = Installation::get()?;
        for name in SYMBOLS {
            // SAFETY: the symbol is only looked up.
            unsafe { found.symbol::<*const ()>(name) }?;
        }
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        unsafe { sys::cuDriverGetVersion(&mut version) }
            .result()
            .doing("get the CUDA version")?;
        Ok(Self {
            // SAFETY: the field's type is the function's in cuda.h.
            event_elapsed_time: unsafe { found.symbol("cuEventElapsedTime") }?,
            // SAFETY: likewise.
            graph_add_kernel_node: unsafe { found.symbol("cuGraphAddKernelNode") }?,
            gpus: found.targets.len(),
            version,
        })
    }
}
