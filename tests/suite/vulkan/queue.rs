//! When the queue submits its work, and what it does when the driver refuses a call.

use std::cell::Cell;
use std::thread;
use std::time::{Duration, Instant};

use ash::vk;
use warpforth::__private::{Arg, altered_vulkan};
use warpforth::{Device, Result};

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_vulkan:
        an_enqueue_and_a_whole_replay_each_submit_once,
        nothing_runs_after_a_batch_that_was_not_submitted,
        a_write_that_is_not_recorded_takes_no_staging_memory,
        the_first_time_leaves_out_compiling,
        a_pinned_array_is_given_back_when_it_is_dropped,
    );
}

fn an_enqueue_and_a_whole_replay_each_submit_once(_: &Device) -> Outcome {
    let count = compile("\\! kernel count\n\\! param X i32[1]\n\\! threads 1\n1 X ATOMIC+ DROP");
    let device = unreliable_device()?;
    let mut recording = device.record(device.create::<i32>(1)?, |recorder, x| {
        (0..20).try_for_each(|_| recorder.add(count.call(args![&mut *x])))
    })?;
    SUBMISSIONS.set(0);
    recording.replay()?;
    assert_eq!(SUBMISSIONS.get(), 1);
    count.call(args![recording.state_mut()]).enqueue(&device)?;
    assert_eq!(SUBMISSIONS.get(), 2);
    assert_eq!(recording.state().to_vec()?, [21]);
    Ok(())
}

/// The batch was to write the table's addresses, so a later launch would follow wild ones.
fn nothing_runs_after_a_batch_that_was_not_submitted(_: &Device) -> Outcome {
    let peek = compile(
        r"\! kernel peek
        \! param ROWS i32[][] in
        \! param OUT i32[1] out
        \! threads 1
        ROWS 0 TH@ 0 TH@  OUT 0 TH!",
    );
    let device = unreliable_device()?;
    let (row, mut out) = (device.copyin(&[7])?, device.create::<i32>(1)?);
    let table = device.attach([&row])?;
    let refused = while_failing(Call::Submit, || device.synchronize());
    assert_error!(refused, OutOfMemory, "cannot submit commands");

    let launch = peek.call(args![Arg::table(&table), &mut out]);
    assert_error!(launch.enqueue(&device), OutOfMemory, "submit commands");
    assert_error!(row.to_vec(), OutOfMemory, "submit commands");
    Ok(())
}

/// Together the writes are longer than all the staging memory.
fn a_write_that_is_not_recorded_takes_no_staging_memory(_: &Device) -> Outcome {
    let device = unreliable_device()?;
    let host: Vec<u32> = (0..1 << 19).collect();
    let mut buffer = device.create::<u32>(host.len())?;
    device.synchronize()?;
    for _ in 0..10 {
        let refused = while_failing(Call::Begin, || buffer.copy_from(&host));
        assert_error!(refused, OutOfMemory, "cannot record commands");
    }
    buffer.copy_from(&host)?;
    assert!(buffer.to_vec()? == host);
    Ok(())
}

fn the_first_time_leaves_out_compiling(_: &Device) -> Outcome {
    let poke = compile("\\! kernel poke\n\\! param X i32[1]\n\\! threads 1\n1 X 0 TH!");
    let device = unreliable_device()?;
    let time = poke
        .call(args![&mut device.create::<i32>(1)?])
        .time(&device)?;
    assert!(time <= COMPILED_AT.get().ok_or("nothing was compiled")?.elapsed());
    Ok(())
}

fn a_pinned_array_is_given_back_when_it_is_dropped(_: &Device) -> Outcome {
    let device = unreliable_device()?;
    let mut buffer = device.create::<i32>(64)?;
    FREED.set(0);
    for trip in 1..=3 {
        let pinned = device.pinned::<i32>(64)?;
        buffer.copy_from(&pinned)?;
        drop(pinned);
        assert_eq!(FREED.get(), trip);
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Call {
    Begin,
    Submit,
}

thread_local! {
    static FAILING: Cell<Option<Call>> = const { Cell::new(None) };
    static SUBMISSIONS: Cell<u32> = const { Cell::new(0) };
    static FREED: Cell<u32> = const { Cell::new(0) };
    static REAL_FREE: Cell<Option<vk::PFN_vkFreeMemory>> = const { Cell::new(None) };
    static COMPILED_AT: Cell<Option<Instant>> = const { Cell::new(None) };
    static REAL_COMPILE: Cell<Option<vk::PFN_vkCreateComputePipelines>> = const { Cell::new(None) };
    static REAL_BEGIN: Cell<Option<vk::PFN_vkBeginCommandBuffer>> = const { Cell::new(None) };
    static REAL_SUBMIT: Cell<Option<vk::PFN_vkQueueSubmit>> = const { Cell::new(None) };
}

fn while_failing(call: Call, action: impl FnOnce() -> Result<()>) -> Result<()> {
    FAILING.set(Some(call));
    let result = action();
    FAILING.set(None);
    result
}

/// A device for this thread, whose driver compiles slowly, and runs out of memory in [`while_failing`].
fn unreliable_device() -> Result<Device> {
    let alter = |functions: &mut ash::DeviceFnV1_0| {
        REAL_COMPILE.set(Some(functions.create_compute_pipelines));
        functions.create_compute_pipelines = compile_slowly;
        REAL_FREE.set(Some(functions.free_memory));
        functions.free_memory = free;
        REAL_BEGIN.set(Some(functions.begin_command_buffer));
        REAL_SUBMIT.set(Some(functions.queue_submit));
        (functions.begin_command_buffer, functions.queue_submit) = (begin, submit);
    };
    // SAFETY: each either calls the driver's own, or gives an error that Vulkan lists for it.
    unsafe { altered_vulkan(alter) }
}

unsafe extern "system" fn begin(
    commands: vk::CommandBuffer,
    info: *const vk::CommandBufferBeginInfo<'_>,
) -> vk::Result {
    match FAILING.get() {
        Some(Call::Begin) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
        // SAFETY: the caller's promise.
        _ => unsafe { REAL_BEGIN.get().unwrap()(commands, info) },
    }
}

unsafe extern "system" fn submit(
    queue: vk::Queue,
    count: u32,
    batches: *const vk::SubmitInfo<'_>,
    fence: vk::Fence,
) -> vk::Result {
    SUBMISSIONS.set(SUBMISSIONS.get() + 1);
    match FAILING.get() {
        Some(Call::Submit) => vk::Result::ERROR_OUT_OF_HOST_MEMORY,
        // SAFETY: the caller's promise.
        _ => unsafe { REAL_SUBMIT.get().unwrap()(queue, count, batches, fence) },
    }
}

unsafe extern "system" fn free(
    device: vk::Device,
    memory: vk::DeviceMemory,
    allocator: *const vk::AllocationCallbacks<'_>,
) {
    FREED.set(FREED.get() + 1);
    // SAFETY: the caller's promise.
    unsafe { REAL_FREE.get().unwrap()(device, memory, allocator) }
}

unsafe extern "system" fn compile_slowly(
    device: vk::Device,
    cache: vk::PipelineCache,
    count: u32,
    infos: *const vk::ComputePipelineCreateInfo<'_>,
    allocator: *const vk::AllocationCallbacks<'_>,
    pipelines: *mut vk::Pipeline,
) -> vk::Result {
    thread::sleep(Duration::from_millis(50));
    let compile = REAL_COMPILE.get().unwrap();
    // SAFETY: the caller's promise.
    let result = unsafe { compile(device, cache, count, infos, allocator, pipelines) };
    COMPILED_AT.set(Some(Instant::now()));
    result
}
