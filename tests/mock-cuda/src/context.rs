//! Initialisation, devices and their primary contexts.

use std::ffi::{CStr, c_char};

use crate::driver::{
    CURRENT, Code, Driver, Handle, INVALID_DEVICE, INVALID_VALUE, NO_DEVICE, OUT_OF_MEMORY, Status,
    setting,
};
use crate::memory::CAPACITY;

pub const MOST_SHARED_BYTES: i32 = 227 * 1024;
pub const MULTIPROCESSORS: i32 = 3;
pub const THREADS_PER_MULTIPROCESSOR: i32 = 2048;

/// A context's handle is its GPU's number, plus this.
pub const FIRST_CONTEXT: Handle = 0x100;

api! { driver;
    fn cuInit(flags: u32) {
        match (flags, setting("INIT", 0), setting("GPUS", 2)) {
            (1.., ..) => return Err(INVALID_VALUE),
            (_, code @ 1.., _) => return Err(code as Code),
            (.., 0) => return Err(NO_DEVICE),
            _ => driver.initialised = true,
        }
        Ok(())
    }

    fn cuDriverGetVersion(version: &mut i32) {
        *version = 12_040;
        Ok(())
    }

    fn cuGetErrorString(code: Code, text: &mut *const c_char) {
        *text = if code == OUT_OF_MEMORY { c"out of memory" } else { c"a mock's error" }.as_ptr();
        Ok(())
    }

    fn cuGetErrorName(_code: Code, text: &mut *const c_char) {
        *text = c"CUDA_ERROR".as_ptr();
        Ok(())
    }

    fn cuDeviceGetCount(count: &mut i32) {
        *count = setting("GPUS", 2);
        Ok(())
    }

    fn cuDeviceGet(device: &mut i32, gpu: i32) {
        *device = gpu;
        check_gpu(gpu)
    }

    fn cuDeviceGetName(name: *mut c_char, room: i32, gpu: i32) {
        const NAME: &CStr = c"Mock GPU";
        assert!(room as usize > NAME.count_bytes());
        // SAFETY: the caller has that much room.
        unsafe { name.copy_from(NAME.as_ptr(), NAME.count_bytes() + 1) };
        check_gpu(gpu)
    }

    fn cuDeviceTotalMem_v2(bytes: &mut usize, gpu: i32) {
        *bytes = CAPACITY;
        check_gpu(gpu)
    }

    fn cuDeviceGetAttribute(value: &mut i32, attribute: u32, gpu: i32) {
        *value = match attribute {
            1..=3 => 1024, // threads in a block: in all, along x and along y
            4 => 64, // along z
            5 => i32::MAX, // blocks along x
            6 | 7 => 65_535, // along y and z
            16 => MULTIPROCESSORS,
            39 => THREADS_PER_MULTIPROCESSOR,
            75 => target(gpu) / 10,
            76 => target(gpu) % 10,
            97 => MOST_SHARED_BYTES,
            115 => setting("POOLS", 1).min(1),
            _ => misuse!("the attribute {attribute} is not mocked"),
        };
        check_gpu(gpu)
    }

    fn cuDeviceCanAccessPeer(is_linked: &mut i32, gpu: i32, peer: i32) {
        *is_linked = setting("LINKED", 1) * i32::from(gpu != peer);
        check_gpu(gpu).and(check_gpu(peer))
    }

    fn cuDevicePrimaryCtxRetain(context: &mut Handle, gpu: i32) {
        check_gpu(gpu)?;
        *driver.retains.entry(gpu).or_default() += 1;
        *context = FIRST_CONTEXT + gpu as Handle;
        Ok(())
    }

    fn cuDevicePrimaryCtxRelease_v2(gpu: i32) {
        match driver.retains.get_mut(&gpu) {
            None => misuse!("the context of GPU {gpu} is released more often than retained"),
            Some(1) => driver.destroy_context(gpu),
            Some(retains) => *retains -= 1,
        }
        Ok(())
    }

    fn cuDevicePrimaryCtxGetState(gpu: i32, flags: &mut u32, active: &mut i32) {
        (*flags, *active) = (0, driver.retains.contains_key(&gpu).into());
        check_gpu(gpu)
    }

    fn cuCtxGetCurrent(context: &mut Handle) {
        *context = CURRENT.get().map_or(0, |gpu| FIRST_CONTEXT + gpu as Handle);
        Ok(())
    }

    fn cuCtxSetCurrent(context: Handle) {
        let gpu = context.checked_sub(FIRST_CONTEXT).map(|gpu| gpu as i32);
        if gpu.is_some_and(|gpu| !driver.retains.contains_key(&gpu)) {
            misuse!("the context {context:#x} is not alive");
        }
        CURRENT.set(gpu);
        Ok(())
    }

    // The driver has no such function. It lets tests see what a program cannot.
    fn mockCounts(counts: &mut [u64; 3]) {
        *counts = [driver.host_waits, driver.modules.iter().count() as u64, driver.staged_peer_copies];
        Ok(())
    }

    fn cuCtxSynchronize() {
        driver.host_waits += 1;
        driver.finish_all_streams();
        driver.trim_pools();
        Ok(())
    }
}

fn target(gpu: i32) -> i32 {
    setting(&format!("TARGET_{gpu}"), setting("TARGET", 90))
}

fn check_gpu(gpu: i32) -> Status {
    match (0..setting("GPUS", 2)).contains(&gpu) {
        true => Ok(()),
        false => Err(INVALID_DEVICE),
    }
}

impl Driver {
    fn destroy_context(&mut self, gpu: i32) {
        let outer = CURRENT.replace(Some(gpu));
        self.finish_all_streams();
        let left = [
            ("allocations", self.memory.iter().count()),
            ("pools", self.pools.iter().count()),
            (
                "streams",
                self.streams
                    .iter()
                    .filter(|(_, stream)| stream.needs_destroying)
                    .count(),
            ),
            ("events", self.events.iter().count()),
            ("modules", self.modules.iter().count()),
            (
                "graphs",
                self.graphs.iter().count() + self.executables.iter().count(),
            ),
        ];
        if let Some((kind, count)) = left.into_iter().find(|&(_, count)| count > 0) {
            misuse!("{count} {kind} are left in the context of GPU {gpu}");
        }
        self.retains.remove(&gpu);
        CURRENT.set(outer.filter(|&outer| outer != gpu));
    }
}
