//! Finds and starts the CUDA driver, and lists its GPUs.
//!
//! cudarc panics when the library or a symbol is missing, so both are looked for here first.

use std::ffi::c_uint;
use std::path::Path;
use std::sync::OnceLock;

use cudarc::driver::sys::{CUdevice_attribute, CUresult};
use cudarc::driver::{DriverError, result};
use libloading::Library;

use crate::error::{Doing, Error, Result};

/// The name under which NVIDIA installs the driver.
const DRIVER: &str = match cfg!(windows) {
    true => "nvcuda.dll",
    false => "libcuda.so.1",
};

/// The name for linkers, which cudarc tries first. A toolkit has a stub of this name.
const LINK_NAME: &str = "libcuda.so";

/// Exists where NVIDIA's kernel module has found a GPU.
const CONTROL_DEVICE: &str = "/dev/nvidiactl";

/// The compute capability that every kernel needs.
const LEAST_TARGET: i32 = 70;

/// A driver that has started, and has at least one GPU. It may be too old for us.
pub(super) struct Installation {
    library: &'static Library,
    /// The compute capability of each GPU.
    pub targets: Vec<i32>,
}

impl Installation {
    /// [`Error::NoDevice`] means that there is no GPU to use, and any other error that there may
    /// be one which does not work.
    pub fn get() -> Result<&'static Self> {
        static FOUND: OnceLock<Result<Installation>> = OnceLock::new();
        FOUND.get_or_init(Self::find).as_ref().map_err(Error::clone)
    }

    fn find() -> Result<Self> {
        // A stub calls itself by the driver's name, and would answer to that once it is loaded.
        let driver = open(DRIVER);
        let front = open(LINK_NAME).or(driver);
        let Some(front) = front.filter(|library| init_function(library).is_some()) else {
            return Err(absent(&format!("NVIDIA's driver ({DRIVER}) was not found")));
        };
        match result::init() {
            Err(DriverError(CUresult::CUDA_ERROR_STUB_LIBRARY)) => {
                return Err(stub_error(front, driver));
            }
            Err(DriverError(CUresult::CUDA_ERROR_NO_DEVICE)) => return Err(absent(NO_GPU)),
            other => other.doing("start the CUDA driver")?,
        }
        let count = result::device::get_count().doing("count the CUDA GPUs")?;
        let targets = (0..count).map(target).collect::<Result<Vec<_>, _>>();
        let targets = targets.doing("ask for a GPU's compute capability")?;
        if targets.is_empty() {
            return Err(absent(NO_GPU));
        }
        // An application that links cudarc to the driver is past a stub already.
        let library = driver.filter(|_| !starts(front)).unwrap_or(front);
        Ok(Self { library, targets })
    }

    /// # Safety
    ///
    /// `T` is the symbol's type, if the value is used.
    pub unsafe fn symbol<T: Copy>(&self, name: &str) -> Result<T> {
        // SAFETY: the caller's promise.
        let found = unsafe { self.library.get::<T>(name) };
        found.map(|symbol| *symbol).map_err(|_| {
            Error::Driver(format!(
                "the CUDA driver lacks `{name}`: CUDA 11.4 or later is needed"
            ))
        })
    }
}

/// The numbers of the GPUs that can run kernels. No driver is no error, but one that fails is.
pub(crate) fn usable_gpus() -> Result<Vec<usize>> {
    let targets = match Installation::get() {
        Err(Error::NoDevice(_)) => return Ok(Vec::new()),
        found => &found?.targets,
    };
    let numbers = 0..targets.len();
    Ok(numbers
        .filter(|&gpu| targets[gpu] >= LEAST_TARGET)
        .collect())
}

const NO_GPU: &str = "the CUDA driver finds no GPU";

fn absent(why: &str) -> Error {
    Error::NoDevice(format!("no CUDA device: {why}"))
}

fn target(gpu: i32) -> Result<i32, DriverError> {
    use CUdevice_attribute::*;
    let device = result::device::get(gpu)?;
    // SAFETY: the driver gave the handle.
    let get = |attribute| unsafe { result::device::get_attribute(device, attribute) };
    Ok(10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?)
}

/// The library is never closed: the driver runs threads of its own.
fn open(name: &str) -> Option<&'static Library> {
    // SAFETY: the driver is made to be loaded at run time.
    let library = unsafe { Library::new(name) }.ok()?;
    Some(Box::leak(Box::new(library)))
}

type Init = unsafe extern "C" fn(c_uint) -> c_uint;

fn init_function(library: &'static Library) -> Option<Init> {
    // SAFETY: that is its type in cuda.h.
    unsafe { library.get::<Init>("cuInit") }
        .ok()
        .map(|init| *init)
}

/// Whether the library is a driver with a GPU.
fn starts(library: &'static Library) -> bool {
    // SAFETY: it may be called any number of times.
    init_function(library).is_some_and(|init| unsafe { init(0) } == 0)
}

/// cudarc cannot be pointed past a stub, so one that hides a GPU is an error.
fn stub_error(stub: &'static Library, driver: Option<&'static Library>) -> Error {
    let path = path_of(stub).unwrap_or_else(|| LINK_NAME.to_owned());
    match driver.is_some_and(starts) || Path::new(CONTROL_DEVICE).exists() {
        true => Error::Driver(format!(
            "{path} is a CUDA toolkit's stub, and hides NVIDIA's driver: take its folder out of \
             LD_LIBRARY_PATH"
        )),
        false => absent(&format!("{path} is a CUDA toolkit's stub, not a driver")),
    }
}

#[cfg(target_os = "linux")]
fn path_of(library: &'static Library) -> Option<String> {
    use std::ffi::{CStr, c_char, c_int};

    unsafe extern "C" {
        /// `Dl_info` is four pointers, of which the first is the file's name.
        fn dladdr(address: Init, info: &mut [*const c_char; 4]) -> c_int;
    }
    let mut info = [std::ptr::null(); 4];
    // SAFETY: the address is only looked up, and `info` has room.
    if unsafe { dladdr(init_function(library)?, &mut info) } == 0 {
        return None;
    }
    // SAFETY: the name ends in a NUL, and lives as long as the library.
    let path = unsafe { CStr::from_ptr(info[0]) };
    Some(path.to_string_lossy().into_owned())
}

#[cfg(not(target_os = "linux"))]
fn path_of(_: &'static Library) -> Option<String> {
    None
}
