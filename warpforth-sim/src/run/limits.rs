//! Refuses the launches that a Hopper GPU would.

use crate::Launch;
use crate::kernel::Kernel;
use crate::lanes::WARP;

const MAX_THREADS: u128 = 1024;
const MAX_BLOCK: [u32; 3] = [1024, 1024, 64];
const MAX_GRID: [u32; 3] = [i32::MAX as u32, 65535, 65535];
const MAX_SHARED_BYTES: u64 = 227 << 10;

const MULTIPROCESSORS: usize = 132;
const BLOCKS_PER_MULTIPROCESSOR: usize = 32;
const THREADS_PER_MULTIPROCESSOR: usize = 2048;

pub(super) fn check(kernel: &Kernel, launch: &Launch<'_>) -> Result<(), String> {
    let (name, block) = (&kernel.name, launch.block);
    let (wanted, given) = (
        kernel.params.iter().map(|param| param.words).sum::<usize>(),
        launch.params.len(),
    );
    if wanted != given {
        return Err(format!(
            "`{name}` takes {wanted} parameters, but {given} were given"
        ));
    }

    check_axes("grid", launch.grid, MAX_GRID)?;
    check_axes("block", block, MAX_BLOCK)?;
    if !launch.grid[0].is_multiple_of(kernel.cluster) {
        return Err(format!(
            "the grid of `{name}` is not whole clusters of {} blocks",
            kernel.cluster
        ));
    }
    let threads = volume(block);
    let most = kernel
        .max_block
        .map_or(MAX_THREADS, volume)
        .min(MAX_THREADS);
    if threads > most {
        return Err(format!(
            "a block of `{name}` has at most {most} threads, not {threads}"
        ));
    }
    if let Some(required) = kernel.required_block.filter(|&required| required != block) {
        return Err(format!(
            "`{name}` needs a block of {required:?}, not {block:?}"
        ));
    }

    let shared = shared_bytes(kernel, launch);
    if shared > MAX_SHARED_BYTES {
        return Err(format!(
            "a block has at most {MAX_SHARED_BYTES} bytes of shared memory, not {shared}"
        ));
    }
    Ok(())
}

fn check_axes(what: &str, sizes: [u32; 3], limits: [u32; 3]) -> Result<(), String> {
    for ((axis, size), limit) in ['x', 'y', 'z'].into_iter().zip(sizes).zip(limits) {
        if !(1..=limit).contains(&size) {
            return Err(format!(
                "a {what}'s size in {axis} is from 1 to {limit}, not {size}"
            ));
        }
    }
    Ok(())
}

pub(super) fn volume(sizes: [u32; 3]) -> u128 {
    sizes.into_iter().map(u128::from).product()
}

pub(super) fn shared_bytes(kernel: &Kernel, launch: &Launch<'_>) -> u64 {
    u64::from(kernel.frame.dynamic_start()) + u64::from(launch.dynamic_shared_bytes)
}

/// How many blocks a GPU would hold at once. Only these can wait for one another.
pub(super) fn resident_blocks(warps: usize, shared_bytes: usize) -> usize {
    let by_threads = THREADS_PER_MULTIPROCESSOR / (warps * WARP);
    let by_shared = MAX_SHARED_BYTES as usize / shared_bytes.max(1);
    MULTIPROCESSORS * BLOCKS_PER_MULTIPROCESSOR.min(by_threads).min(by_shared)
}
