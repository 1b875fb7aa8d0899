//! Modules, functions and launches.

use std::ffi::{CStr, c_char};

use warpforth_sim::{Entry, Module};

use crate::context::{MOST_SHARED_BYTES, MULTIPROCESSORS, THREADS_PER_MULTIPROCESSOR};
use crate::driver::{
    Code, Driver, Handle, INVALID_PTX, INVALID_VALUE, NOT_FOUND, OUT_OF_MEMORY, Status,
    UNSUPPORTED_PTX_VERSION, setting,
};
use crate::memory::CAPACITY;

const LOCAL_SIZE: u32 = 3;
const ERROR_LOG_BUFFER: u32 = 5;
const ERROR_LOG_BUFFER_SIZE: u32 = 6;
const MAX_DYNAMIC_SHARED_SIZE: u32 = 8;

#[derive(Clone)]
pub struct Function {
    module: Handle,
    name: String,
    most_dynamic_shared_bytes: u32,
}

/// `CUDA_KERNEL_NODE_PARAMS`, which is also the arguments of `cuLaunchKernel`.
#[repr(C)]
pub struct RawLaunch {
    function: Handle,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    params: *const *const u8,
    extra: usize,
}

/// `CUlaunchConfig`
#[repr(C)]
pub struct LaunchConfig {
    grid: [i32; 3],
    block: [i32; 3],
    shared_bytes: i32,
    stream: Handle,
    attributes: usize,
    attribute_count: u32,
}

/// A launch with its parameters copied.
#[derive(Clone)]
pub struct Launch {
    function: Function,
    grid: [u32; 3],
    block: [u32; 3],
    shared_bytes: u32,
    params: Vec<u64>,
}

api! { driver;
    fn cuModuleLoadDataEx(
        module: &mut Handle,
        image: *const c_char,
        count: u32,
        options: &[u32; 2],
        values: &[usize; 2],
    ) {
        if (count, *options) != (2, [ERROR_LOG_BUFFER, ERROR_LOG_BUFFER_SIZE]) {
            misuse!("only the options of the error log are mocked");
        }
        // SAFETY: the caller's PTX ends in a NUL.
        let parsed = compile(&unsafe { CStr::from_ptr(image) }.to_string_lossy());
        let parsed = parsed.map_err(|(code, log)| {
            let [buffer, room] = *values;
            let buffer = std::ptr::with_exposed_provenance_mut::<u8>(buffer);
            // SAFETY: the caller has that much room.
            unsafe { buffer.copy_from(log.as_ptr(), log.len().min(room)) };
            code
        })?;
        *module = driver.modules.add(parsed);
        Ok(())
    }

    fn cuModuleUnload(module: Handle) {
        driver.modules.remove(module);
        Ok(())
    }

    fn cuModuleGetFunction(function: &mut Handle, module: Handle, name: *const c_char) {
        // SAFETY: the caller's name ends in a NUL.
        let name = unsafe { CStr::from_ptr(name) }.to_string_lossy().into_owned();
        driver.modules.get(module).entry(&name).ok_or(NOT_FOUND)?;
        let most_dynamic_shared_bytes = 48 * 1024;
        *function = driver.functions.add(Function { module, name, most_dynamic_shared_bytes });
        Ok(())
    }

    fn cuFuncGetAttribute(value: &mut i32, attribute: u32, function: Handle) {
        if attribute != LOCAL_SIZE {
            misuse!("getting the attribute {attribute} of a function is not mocked");
        }
        driver.functions.get(function);
        *value = setting("PRIVATE", 0);
        Ok(())
    }

    fn cuFuncSetAttribute(function: Handle, attribute: u32, value: i32) {
        if attribute != MAX_DYNAMIC_SHARED_SIZE || !(0..=MOST_SHARED_BYTES).contains(&value) {
            return Err(INVALID_VALUE);
        }
        driver.functions.get(function).most_dynamic_shared_bytes = value as u32;
        Ok(())
    }

    fn cuOccupancyMaxActiveBlocksPerMultiprocessor(
        blocks: &mut i32,
        function: Handle,
        threads: i32,
        shared_bytes: usize,
    ) {
        driver.functions.get(function);
        *blocks = blocks_per_multiprocessor(threads, shared_bytes as i32);
        Ok(())
    }

    fn cuOccupancyMaxActiveClusters(clusters: &mut i32, function: Handle, config: &LaunchConfig) {
        let LaunchConfig { grid, block, shared_bytes, attribute_count, .. } = *config;
        if shared_bytes as u32 > driver.functions.get(function).most_dynamic_shared_bytes {
            return Err(INVALID_VALUE);
        } else if attribute_count != 0 {
            misuse!("only a grid of one declared cluster is mocked");
        }
        let in_each = blocks_per_multiprocessor(block.iter().product(), shared_bytes);
        *clusters = MULTIPROCESSORS / grid[0] * in_each;
        Ok(())
    }

    fn cuLaunchKernel(
        function: Handle,
        grid_x: u32, grid_y: u32, grid_z: u32,
        block_x: u32, block_y: u32, block_z: u32,
        shared_bytes: u32,
        stream: Handle,
        params: *const *const u8,
        extra: usize,
    ) {
        let (grid, block) = ([grid_x, grid_y, grid_z], [block_x, block_y, block_z]);
        let raw = RawLaunch { function, grid, block, shared_bytes, params, extra };
        // SAFETY: the caller has a pointer for each parameter.
        let launch = unsafe { driver.copy_launch(&raw) }?;
        reserve_private_memory()?;
        driver.submit(stream, move |driver| driver.run(&launch));
        Ok(())
    }
}

fn blocks_per_multiprocessor(threads: i32, shared_bytes: i32) -> i32 {
    let by_memory = MOST_SHARED_BYTES / shared_bytes.max(1);
    setting("BLOCKS", 8)
        .min(THREADS_PER_MULTIPROCESSOR / threads)
        .min(by_memory)
}

/// The driver takes it for every thread that the GPU holds, however few are launched.
pub fn reserve_private_memory() -> Status {
    let threads = (MULTIPROCESSORS * THREADS_PER_MULTIPROCESSOR) as usize;
    match threads * setting("PRIVATE", 0) as usize <= CAPACITY {
        true => Ok(()),
        false => Err(OUT_OF_MEMORY),
    }
}

fn compile(ptx: &str) -> Result<Module, (Code, String)> {
    let version = ptx.lines().find_map(|line| line.strip_prefix(".version "));
    let number = version.and_then(|version| version.trim().replace('.', "").parse().ok());
    let latest = setting("PTX", 84);
    if let Some(number) = number.filter(|&number: &i32| number > latest) {
        let log = format!("mock ptxas: version {number} is beyond {latest}\0");
        return Err((UNSUPPORTED_PTX_VERSION, log));
    }
    Module::parse(ptx).map_err(|error| (INVALID_PTX, format!("mock ptxas: {error}\0")))
}

impl Driver {
    /// # Safety
    ///
    /// `raw.params` holds a pointer to a value for each of the function's parameters.
    pub unsafe fn copy_launch(&mut self, raw: &RawLaunch) -> Result<Launch, Code> {
        let function = self.functions.get(raw.function).clone();
        if raw.shared_bytes > function.most_dynamic_shared_bytes || raw.extra != 0 {
            return Err(INVALID_VALUE);
        }
        let declared = self.entry(&function).params().iter().enumerate();
        let params = declared.flat_map(|(index, param)| {
            let mut words = vec![0_u64; param.words];
            let bytes = if param.words == 1 {
                param.ty.bytes() as usize
            } else {
                8 * param.words
            };
            // SAFETY: the caller's promise.
            unsafe {
                raw.params
                    .add(index)
                    .read()
                    .copy_to(words.as_mut_ptr().cast(), bytes)
            };
            words
        });
        Ok(Launch {
            params: params.collect(),
            function,
            grid: raw.grid,
            block: raw.block,
            shared_bytes: raw.shared_bytes,
        })
    }

    /// Like a GPU, it has no sanitizer and does not watch the fault slot.
    pub fn run(&mut self, launch: &Launch) {
        let Function { module, name, .. } = &launch.function;
        let code = self.modules.remove(*module);
        let regions = self.regions();
        let mut run =
            warpforth_sim::Launch::new(launch.grid, launch.block, &launch.params, &regions);
        run.dynamic_shared_bytes = launch.shared_bytes;
        run.options.sanitize = false;
        let outcome = code.entry(name).expect("it was found before").launch(&run);
        print!("{}", outcome.output);
        if let Err(error) = outcome.result {
            misuse!("`{name}` ruined its context: {error}");
        }
        self.modules.insert(*module, code);
    }

    fn entry(&mut self, function: &Function) -> &Entry {
        let module = self.modules.get(function.module);
        module.entry(&function.name).expect("it was found before")
    }
}
