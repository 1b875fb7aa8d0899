//! What only the CUDA driver decides.

use std::ptr;

use cudarc::driver::sys::{self, CUmemPool_attribute, CUpointer_attribute};
use warpforth::__private::{Arg, Kernel};
use warpforth::Device;

use super::{AXPY, SUM};
use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_cuda:
        refused_ptx_gives_the_log_and_both_versions,
        bare_ptx_runs_unchecked,
        large_shared_memory_is_asked_for,
        freed_memory_is_kept_for_the_next_buffer,
        pinned_memory_is_not_used_after_a_call,
    );
    tests!(suite.on_cpu: bare_ptx_runs_unchecked, large_shared_memory_is_asked_for);
    tests!(suite.on_mock_device: one_thread_alternates_between_gpus);
    let name = "runtime::cuda::an_older_gpu_is_unsupported";
    suite.on_mock_device_with(
        name,
        &[("MOCK_CUDA_TARGET", "75")],
        an_older_gpu_is_unsupported,
    );
    suite.on_mock_device_with(
        "runtime::cuda::private_memory_that_does_not_fit_is_named",
        &[("MOCK_CUDA_PRIVATE", "262144")],
        private_memory_that_does_not_fit_is_named,
    );
    suite.on_mock_device_with(
        "runtime::cuda::a_reduction_starts_as_many_blocks_as_fit",
        &[("MOCK_CUDA_BLOCKS", "5")],
        a_reduction_starts_as_many_blocks_as_fit,
    );
}

const STORE: &str = ".version 7.0
.target sm_70
.address_size 64
.visible .entry store(.param .u16 value, .param .u64 target)
{
    .reg .b16 %value;
    .reg .b64 %target;
    ld.param.u16 %value, [value];
    ld.param.u64 %target, [target];
    st.u16 [%target], %value;
    ret;
}";

fn run_bare(device: &Device, ptx: &str, entry: &str) -> warpforth::Result<[i16; 2]> {
    let mut target = [1; 2];
    let args = [Arg::scalar(-5_i16), Arg::array_mut(&mut target)];
    let kernel = Kernel::bare(ptx.to_owned(), entry, &args, 0);
    // SAFETY: the entry stores one element.
    unsafe { kernel.call(args).grid(1).block(1).unchecked() }.launch(device)?;
    Ok(target)
}

fn refused_ptx_gives_the_log_and_both_versions(device: &Device) -> Outcome {
    let future = run_bare(device, &STORE.replace("7.0", "99.0"), "store");
    assert_error!(
        future,
        Driver,
        "for CUDA 1",
        "`store`, of PTX version 99.0",
        "ptxas"
    );
    let broken = run_bare(device, &STORE.replace("st.u16", "put.u16"), "store");
    assert_error!(broken, Driver, "CUDA_ERROR_INVALID_PTX", "line 10");
    Ok(())
}

fn bare_ptx_runs_unchecked(device: &Device) -> Outcome {
    assert_error!(run_bare(device, STORE, "load"), Driver, "entry `load`");
    assert_eq!(run_bare(device, STORE, "store")?, [-5, 1]);
    let kernel = Kernel::bare(STORE.to_owned(), "store", &[], 0);
    let safe = kernel.call([]).grid(1).block(1).launch(device);
    assert_error!(safe, InvalidArgument, "no checked version");
    Ok(())
}

fn large_shared_memory_is_asked_for(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel roomy
        \! param DATA i32[32]
        \! shared TILE i32[32,480]
        \! block 32
        \! grid 1
        TID-X  TILE TID-X 479 AT!  BARRIER  TILE 31 TID-X - 479 AT@  DATA TID-X TH!",
    );
    let mut data = [0; 32];
    kernel.call(args![&mut data]).launch(device)?;
    assert_eq!(data, std::array::from_fn(|index| 31 - index as i32));
    Ok(())
}

fn freed_memory_is_kept_for_the_next_buffer(device: &Device) -> Outcome {
    const BYTES: usize = 48 << 20;
    let buffer = device.create::<u8>(BYTES)?;
    let mut pool: sys::CUmemoryPool = ptr::null_mut();
    let of_pointer = CUpointer_attribute::CU_POINTER_ATTRIBUTE_MEMPOOL_HANDLE;
    // SAFETY: this attribute is a pool's handle.
    unsafe { sys::cuPointerGetAttribute((&raw mut pool).cast(), of_pointer, buffer.address()) }
        .result()?;
    drop(buffer);
    device.synchronize()?;

    let (attribute, mut reserved) = (
        CUmemPool_attribute::CU_MEMPOOL_ATTR_RESERVED_MEM_CURRENT,
        0_u64,
    );
    // SAFETY: the pool lives as long as the device, and this attribute is a `u64`.
    unsafe { sys::cuMemPoolGetAttribute(pool, attribute, (&raw mut reserved).cast()) }.result()?;
    assert!(reserved >= BYTES as u64, "only {reserved} bytes were kept");
    Ok(())
}

/// The driver copies other memory before it returns, but pinned memory only when its turn comes.
fn pinned_memory_is_not_used_after_a_call(device: &Device) -> Outcome {
    let mut buffer = device.create::<u8>(4)?;
    let mut start = ptr::null_mut();
    // SAFETY: the memory is initialised before it is lent, and is freed after its last use.
    let pinned = unsafe {
        sys::cuMemHostAlloc(&mut start, 4, sys::CU_MEMHOSTALLOC_DEVICEMAP).result()?;
        start.cast::<[u8; 4]>().write([1, 2, 3, 4]);
        &mut *start.cast::<[u8; 4]>()
    };
    buffer.copy_from(pinned)?;
    pinned.fill(0);
    buffer.copy_to(pinned)?;
    assert_eq!(*pinned, [1, 2, 3, 4]);
    // SAFETY: nothing uses it any more.
    Ok(unsafe { sys::cuMemFreeHost(start) }.result()?)
}

/// More would leave a second wave of blocks, on a GPU that is mostly idle.
fn a_reduction_starts_as_many_blocks_as_fit(device: &Device) -> Outcome {
    let (sum, mut total) = (compile(SUM), 0);
    let x = vec![1; 100_000];
    let outcome = sum.call(args![&x, &mut total]).__launch_traced(device)?;
    assert_eq!(outcome.ok_or("nothing ran")?.grid, [3 * 5, 1, 1]);
    assert_eq!(total, 100_000);
    Ok(())
}

fn one_thread_alternates_between_gpus(first: &Device) -> Outcome {
    let (axpy, second) = (compile(AXPY), Device::cuda(1)?);
    let (mut a, mut b) = (first.copyin(&[1])?, second.copyin(&[2])?);
    axpy.call(args![1, &first.copyin(&[10])?, &mut a])
        .enqueue(first)?;
    axpy.call(args![1, &second.copyin(&[20])?, &mut b])
        .enqueue(&second)?;
    assert_error!(
        axpy.call(args![1, &a, &mut b]).launch(first),
        InvalidArgument,
        "`Y`",
        "cuda:1"
    );
    assert_eq!((a.to_vec()?, b.to_vec()?), (vec![11], vec![22]));
    Ok(())
}

fn an_older_gpu_is_unsupported(device: &Device) -> Outcome {
    let newer = compile(&AXPY.replace("\\! threads", "\\! target sm_80\n\\! threads"));
    let result = newer.call(args![1, &[1], &mut [1]]).launch(device);
    assert_error!(result, Unsupported, "`axpy` needs sm_80", "is sm_75");
    Ok(compile(AXPY)
        .call(args![1, &[1], &mut [1]])
        .launch(device)?)
}

fn private_memory_that_does_not_fit_is_named(device: &Device) -> Outcome {
    let (poke, mut data) = (compile(super::POKE), device.copyin(&[1])?);
    let need = "`poke`, whose 262144 bytes of private memory for each of the GPU's 6144 threads \
                take 1536 MiB";
    let launched = poke.call(args![&mut data, 0_i64]).launch(device);
    assert_error!(launched, OutOfMemory, need);
    let mut recording = device.record(data, |recorder, data| {
        recorder.add(poke.call(args![data, 0_i64]))
    })?;
    assert_error!(recording.replay(), OutOfMemory, need);
    assert_eq!(recording.state().to_vec()?, [1]);
    Ok(())
}
