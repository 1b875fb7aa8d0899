//! The WarpForth device that serves each of candle's.

use std::sync::LazyLock;

use candle_core::{Device, Error, Result, bail};
use warpforth::{DeviceKind, Launch};

/// As with `Device::best`, debug builds check and release builds run fast.
static HOST: LazyLock<warpforth::Device> = LazyLock::new(match cfg!(debug_assertions) {
    true => warpforth::Device::cpu,
    false => warpforth::Device::native,
});

/// Waits for a device's ops, and returns the first fault that no call has returned yet.
///
/// An op on CUDA does not wait for its kernel, and candle's own reads know nothing of faults. So a
/// fault is returned by a later op, or by this.
pub fn synchronize(device: &Device) -> Result<()> {
    queue_of(device)?.synchronize().map_err(Error::wrap)
}

pub fn queue_of(device: &Device) -> Result<warpforth::Device> {
    match device {
        Device::Cpu => Ok(HOST.clone()),
        #[cfg(feature = "cuda")]
        Device::Cuda(gpu) => queue_on_stream(gpu),
        #[cfg(not(feature = "cuda"))]
        Device::Cuda(_) => bail!("CUDA tensors need the feature `cuda` of `warpforth-candle`"),
        Device::Metal(_) => bail!("WarpForth's kernels do not run on Metal tensors"),
    }
}

pub fn run(queue: &warpforth::Device, launch: Launch<'_>) -> warpforth::Result<()> {
    if queue.kind() != DeviceKind::Cuda {
        return launch.launch(queue);
    }
    queue.poll()?;
    launch.enqueue(queue)
}

/// The queues, and so their loaded kernels, are kept until the process ends.
#[cfg(feature = "cuda")]
fn queue_on_stream(gpu: &candle_core::CudaDevice) -> Result<warpforth::Device> {
    use std::collections::hash_map::{Entry, HashMap};
    use std::sync::{Mutex, PoisonError};

    type Queues = HashMap<candle_core::cuda::DeviceId, warpforth::Device>;
    static QUEUES: LazyLock<Mutex<Queues>> = LazyLock::new(Mutex::default);

    let mut queues = QUEUES.lock().unwrap_or_else(PoisonError::into_inner);
    Ok(match queues.entry(gpu.id()) {
        Entry::Occupied(known) => known.get().clone(),
        Entry::Vacant(new) => {
            let queue = warpforth::Device::from_stream(gpu.cuda_stream()).map_err(Error::wrap)?;
            new.insert(queue).clone()
        }
    })
}
