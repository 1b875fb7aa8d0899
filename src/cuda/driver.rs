//! Finds the CUDA driver, and turns its failures into errors.
//!
//! cudarc panics when the library or a symbol is missing, so both are looked for here first.

use std::ffi::{CStr, c_int};
use std::sync::OnceLock;

use cudarc::driver::sys::{self, CUresult};
use cudarc::driver::{DriverError, result};
use libloading::Library;

use crate::error::{Doing, Error, Result};

/// In the order in which cudarc tries them, so that both find the same library.
const LIBRARIES: &[&str] = match cfg!(windows) {
    true => &["nvcuda.dll"],
    false => &["libcuda.so", "libcuda.so.1"],
};

/// Every function that is called through cudarc. The newest came with CUDA 11.4.
const SYMBOLS: &[&str] = &[
    "cuCtxGetCurrent",
    "cuCtxSetCurrent",
    "cuCtxSynchronize",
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
    "cuFuncSetAttribute",
    "cuGetErrorString",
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
    "cuMemPoolSetAttribute",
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
    /// [`Error::NoDevice`] means that there is no GPU to use, and any other error that there may
    /// be one which does not work.
    pub fn get() -> Result<&'static Self> {
        static DRIVER: OnceLock<Result<Driver>> = OnceLock::new();
        DRIVER
            .get_or_init(Self::load)
            .as_ref()
            .map_err(Error::clone)
    }

    fn load() -> Result<Self> {
        let library = open_library()?;
        for name in SYMBOLS {
            // SAFETY: the symbol is only looked up.
            unsafe { symbol::<*const ()>(library, name) }?;
        }
        match result::init() {
            Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
                return Err(absent("the CUDA library is a toolkit's stub, not a driver"));
            }
            Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => return Err(absent(NO_GPU)),
            other => other.doing("start the CUDA driver")?,
        }
        let gpus = result::device::get_count().doing("count the CUDA GPUs")?;
        if gpus < 1 {
            return Err(absent(NO_GPU));
        }
        let mut version = 0;
        // SAFETY: the pointer is to a live integer.
        unsafe { sys::cuDriverGetVersion(&mut version) }
            .result()
            .doing("get the CUDA version")?;
        Ok(Self {
            // SAFETY: the field's type is the function's in cuda.h.
            event_elapsed_time: unsafe { symbol(library, "cuEventElapsedTime") }?,
            // SAFETY: likewise.
            graph_add_kernel_node: unsafe { symbol(library, "cuGraphAddKernelNode") }?,
            gpus: gpus as usize,
            version,
        })
    }
}

/// How many GPUs there are. No driver is no error, but one that fails is.
pub(crate) fn gpu_count() -> Result<usize> {
    match Driver::get() {
        Err(Error::NoDevice(_)) => Ok(0),
        other => other.map(|driver| driver.gpus),
    }
}

const NO_GPU: &str = "the CUDA driver finds no GPU";

fn absent(why: &str) -> Error {
    Error::NoDevice(format!("no CUDA device: {why}"))
}

/// The library is never closed: the driver runs threads of its own.
fn open_library() -> Result<&'static Library> {
    // SAFETY: the driver is made to be loaded at run time.
    let found = LIBRARIES
        .iter()
        .find_map(|name| unsafe { Library::new(*name) }.ok());
    let name = LIBRARIES[LIBRARIES.len() - 1];
    let library =
        found.ok_or_else(|| absent(&format!("NVIDIA's driver ({name}) was not found")))?;
    Ok(Box::leak(Box::new(library)))
}

/// # Safety
///
/// `T` is the symbol's type, if the value is used.
unsafe fn symbol<T: Copy>(library: &'static Library, name: &str) -> Result<T> {
    // SAFETY: the caller's promise.
    let found = unsafe { library.get::<T>(name) };
    found.map(|symbol| *symbol).map_err(|_| {
        Error::Driver(format!(
            "the CUDA driver lacks `{name}`: CUDA 11.4 or later is needed"
        ))
    })
}

impl<T> Doing<T> for Result<T, DriverError> {
    #[inline]
    fn doing(self, action: impl std::fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let message = format!("cannot {action}: {}", explain(error));
            match error.0 {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory(message),
                _ => Error::Driver(message),
            }
        })
    }
}

#[cold]
pub(super) fn explain(error: DriverError) -> String {
    let text = error.error_string().map(CStr::to_string_lossy);
    format!(
        "{} ({:?})",
        text.as_deref().unwrap_or("unknown error"),
        error.0
    )
}
