//! A kernel's PTX, compiled by the driver.

use std::collections::BTreeMap;
use std::ffi::{CStr, CString, c_int, c_void};
use std::fmt;
use std::ptr;
use std::sync::{Arc, Mutex, PoisonError, Weak};

use cudarc::driver::DriverError;
use cudarc::driver::sys::{self, CUdevice_attribute, CUfunction_attribute, CUjit_option, CUresult};
use smallvec::SmallVec;

use super::cluster::resident_clusters;
use super::context::Context;
use super::errors::explain;
use super::tensor_map::Encoder;
use crate::backend::Dispatch;
use crate::error::{Doing, Error, Result};
use crate::program::Program;

const LOG_BYTES: usize = 16 * 1024;

pub(super) struct Module {
    context: Context,
    handle: sys::CUmodule,
    /// One for each entry.
    functions: Vec<sys::CUfunction>,
    /// The most that a launch asks for.
    dynamic_shared_bytes: u32,
    cluster: Option<u32>,
    /// If the kernel has maps.
    encoder: Option<Encoder>,
}

// SAFETY: the driver's handles may be used from any thread on which their context is current.
unsafe impl Send for Module {}
// SAFETY: likewise, and nothing changes once it is loaded.
unsafe impl Sync for Module {}

impl Module {
    /// The program's module in the context, which all its queues share.
    pub fn shared(context: &Context, program: &Program) -> Result<Arc<Self>> {
        /// Each has a lock of its own, so that compiling one holds up no other.
        type CacheEntry = Arc<Mutex<Weak<Module>>>;
        static LOADED: Mutex<BTreeMap<(usize, u64), CacheEntry>> = Mutex::new(BTreeMap::new());

        let mut loaded = LOADED.lock().unwrap_or_else(PoisonError::into_inner);
        loaded.retain(|_, entry| {
            Arc::strong_count(entry) > 1 || entry.lock().is_ok_and(|known| known.strong_count() > 0)
        });
        let key = (context.cudarc.cu_ctx().addr(), program.id);
        let entry = loaded.entry(key).or_default().clone();
        drop(loaded);

        let mut known = entry.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(module) = known.upgrade() {
            return Ok(module);
        }
        let module = Arc::new(Self::load(context, program)?);
        *known = Arc::downgrade(&module);
        Ok(module)
    }

    fn load(context: &Context, program: &Program) -> Result<Self> {
        context.enter()?;
        let most = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN;
        let dynamic_shared_bytes = match program.info.signature.shared.is_empty() {
            true => program.info.dynamic_shared_bytes,
            false => {
                (context.cudarc.attribute(most)).doing("ask for the size of shared memory")? as u32
            }
        };
        let mut module = Self {
            encoder: (!program.info.maps.is_empty())
                .then(Encoder::get)
                .transpose()?,
            handle: compile(context, program)?,
            context: context.clone(),
            functions: Vec::new(),
            dynamic_shared_bytes,
            cluster: program.info.cluster,
        };
        for entry in &program.info.entries {
            let function = module.function(&entry.symbol)?;
            module.functions.push(function);
        }
        Ok(module)
    }

    /// How many blocks of an entry the GPU holds at once, given the registers that it was compiled to.
    pub fn resident_blocks(&self, entry: usize, threads: u32, bytes: u32) -> Result<u32> {
        self.context.enter()?;
        if let Some(blocks) = self.cluster {
            // SAFETY: the function belongs to a loaded module.
            let clusters =
                unsafe { resident_clusters(self.functions[entry], blocks, threads, bytes) };
            return Ok(clusters?.max(1) * blocks);
        }
        let mut in_each = 0;
        // SAFETY: the function belongs to a loaded module, and the pointer is to a live integer.
        let status = unsafe {
            sys::cuOccupancyMaxActiveBlocksPerMultiprocessor(
                &mut in_each,
                self.functions[entry],
                threads as c_int,
                bytes as usize,
            )
        };
        let count = CUdevice_attribute::CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT;
        let multiprocessors = status
            .result()
            .and_then(|()| self.context.cudarc.attribute(count))
            .doing("ask how many blocks the GPU holds")?;
        Ok((in_each.max(1) * multiprocessors) as u32)
    }

    /// Gives `call` the launch in the driver's form, whose pointers last only as long as the call.
    #[inline]
    pub fn with_params(
        &self,
        dispatch: &Dispatch<'_>,
        call: impl FnOnce(&sys::CUDA_KERNEL_NODE_PARAMS_st) -> CUresult,
    ) -> Result<()> {
        // The driver reads as many bytes as each parameter has, which are the low ones, since every
        // host of CUDA is little-endian. It writes nothing.
        let pointers = dispatch
            .args
            .iter()
            .map(|arg| ptr::from_ref(arg).cast_mut().cast());
        let mut pointers: SmallVec<[*mut c_void; 32]> = pointers.collect();
        let mut maps = Vec::new();
        if let Some(encoder) = self.encoder {
            for (map, shape) in dispatch.maps() {
                maps.push(encoder.encode(map, shape)?);
            }
            pointers.extend(maps.iter_mut().map(|map| ptr::from_mut(map).cast()));
        }
        let params = sys::CUDA_KERNEL_NODE_PARAMS_st {
            func: self.functions[dispatch.entry],
            gridDimX: dispatch.grid[0],
            gridDimY: dispatch.grid[1],
            gridDimZ: dispatch.grid[2],
            blockDimX: dispatch.block[0],
            blockDimY: dispatch.block[1],
            blockDimZ: dispatch.block[2],
            sharedMemBytes: dispatch.dynamic_shared_bytes(),
            kernelParams: pointers.as_mut_ptr(),
            extra: ptr::null_mut(),
        };
        let name = dispatch.program.name();
        match call(&params) {
            CUresult::CUDA_ERROR_LAUNCH_OUT_OF_RESOURCES => Err(Error::Unsupported(format!(
                "kernel `{name}` needs more registers than the GPU has for a block of {} threads: \
                 use a smaller block, or declare it with `block`",
                dispatch.block.iter().product::<u32>()
            ))),
            status @ CUresult::CUDA_ERROR_OUT_OF_MEMORY => {
                let private = self.private_memory(dispatch.entry);
                status
                    .result()
                    .doing(format_args!("launch `{name}`{private}"))
            }
            status => status.result().doing(format_args!("launch `{name}`")),
        }
    }

    /// What the driver must reserve for an entry's private memory, if it has any.
    #[cold]
    pub fn private_memory(&self, entry: usize) -> PrivateMemory {
        use CUdevice_attribute::*;
        let (size, mut bytes) = (CUfunction_attribute::CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, 0);
        // SAFETY: the function belongs to a loaded module, and the pointer is to a live integer.
        let _ = unsafe { sys::cuFuncGetAttribute(&mut bytes, size, self.functions[entry]) };
        let get = |attribute| self.context.cudarc.attribute(attribute).unwrap_or(0) as u64;
        PrivateMemory {
            bytes: bytes as u64,
            threads: get(CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT)
                * get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR),
        }
    }

    fn function(&self, symbol: &str) -> Result<sys::CUfunction> {
        let name = c_string(symbol, "an entry's name")?;
        let mut function = ptr::null_mut();
        // SAFETY: the module is loaded, and the name ends in a NUL.
        let status = unsafe { sys::cuModuleGetFunction(&mut function, self.handle, name.as_ptr()) };
        status
            .result()
            .doing(format_args!("find the entry `{symbol}`"))?;
        if self.dynamic_shared_bytes > 0 {
            // A block gets more than 48 KiB only if its function has asked.
            let most = CUfunction_attribute::CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES;
            let bytes = self.dynamic_shared_bytes as c_int;
            // SAFETY: the function belongs to a loaded module.
            let status = unsafe { sys::cuFuncSetAttribute(function, most, bytes) };
            let action = format_args!("give `{symbol}` {bytes} bytes of shared memory");
            status.result().doing(action)?;
        }
        Ok(function)
    }
}

/// Prints as a clause that follows a kernel's name, or as nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PrivateMemory {
    /// In each thread.
    bytes: u64,
    /// As many as the GPU holds at once, whatever the launch's size.
    threads: u64,
}

impl fmt::Display for PrivateMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { bytes, threads } = self;
        if *bytes == 0 {
            return Ok(());
        }
        let mebibytes = (bytes * threads).div_ceil(1 << 20);
        write!(
            f,
            ", whose {bytes} bytes of private memory for each of the GPU's {threads} threads take \
             {mebibytes} MiB"
        )
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        if self.context.enter().is_ok() {
            // SAFETY: each queue has waited for its launches of it, and no recording holds it.
            let _ = unsafe { sys::cuModuleUnload(self.handle) };
        }
    }
}

fn compile(context: &Context, program: &Program) -> Result<sys::CUmodule> {
    let ptx = c_string(&program.ptx, "the PTX")?;
    let mut log = vec![0_u8; LOG_BYTES];
    let mut options = [
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER,
        CUjit_option::CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
    ];
    // An integer option goes in the place of the pointer. The last byte stays a NUL.
    let mut values = [
        log.as_mut_ptr().cast(),
        ptr::without_provenance_mut(LOG_BYTES - 1),
    ];
    let mut handle = ptr::null_mut();
    // SAFETY: the text ends in a NUL, there is a value for each option, and the log is that large.
    let status = unsafe {
        sys::cuModuleLoadDataEx(
            &mut handle,
            ptx.as_ptr().cast(),
            options.len() as u32,
            options.as_mut_ptr(),
            values.as_mut_ptr(),
        )
    };
    status
        .result()
        .map_err(|error| refusal(context, program, error, &log))?;
    Ok(handle)
}

fn refusal(context: &Context, program: &Program, error: DriverError, log: &[u8]) -> Error {
    let directive = program
        .ptx
        .lines()
        .find_map(|line| line.trim().strip_prefix(".version"));
    let ptx_version = directive.and_then(|rest| rest.split_whitespace().next());
    let (major, minor) = (
        context.driver.version / 1000,
        context.driver.version % 1000 / 10,
    );
    let log = CStr::from_bytes_until_nul(log)
        .unwrap_or_default()
        .to_string_lossy();
    let message = format!(
        "the driver, for CUDA {major}.{minor}, refused kernel `{}`, of PTX version {}: {}\n{log}",
        program.name(),
        ptx_version.unwrap_or("unknown"),
        explain(error),
    );
    let message = message.trim_end().to_owned();
    match error.0 {
        CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory(message),
        _ => Error::Driver(message),
    }
}

fn c_string(text: &str, what: &str) -> Result<CString> {
    CString::new(text).map_err(|_| Error::InvalidArgument(format!("{what} holds a NUL byte")))
}
