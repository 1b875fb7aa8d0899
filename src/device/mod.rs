//! The handle to a device, whatever its kind.

mod choose;
#[cfg(feature = "cudarc-0-19")]
mod cudarc;
pub(crate) mod interpreter;
pub(crate) mod open;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use ::cudarc::driver::CudaStream;

use crate::backend::{Backend, Description, DeviceKind, Limits};
use crate::error::Result;
use crate::queue::{Queue, Transfers};

/// Where kernels run and buffers live.
///
/// A device and its clones are one ordered queue: launches, transfers and frees take effect in the
/// order of the calls, from whichever thread. Opening the same GPU twice gives two queues, and a
/// buffer belongs to the one that made it.
///
/// ```
/// let device = warpforth::Device::best()?;
/// println!("running on {device}");
/// # Ok::<(), warpforth::Error>(())
/// ```
#[derive(Clone)]
pub struct Device(Arc<Shared>);

struct Shared {
    description: Description,
    queue: Mutex<Queue>,
    /// Kept outside the lock, since cudarc arguments borrow it for a whole launch.
    cuda_stream: Option<Arc<CudaStream>>,
}

impl Device {
    fn new(backend: impl Backend) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            description: backend.describe()?,
            cuda_stream: backend.cuda_stream(),
            queue: Mutex::new(Queue::new(Box::new(backend))?),
        })))
    }

    /// What kind of device this is.
    pub fn kind(&self) -> DeviceKind {
        self.0.description.kind
    }

    /// Waits for everything that was enqueued.
    ///
    /// # Errors
    ///
    /// The first fault of a launch that was enqueued since a fault was last returned.
    pub fn synchronize(&self) -> Result<()> {
        self.queue().synchronize()
    }

    /// How long the device takes over what `work` enqueues, by the GPU's own clock on CUDA. Waits
    /// for the device, and returns a pending fault.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let start = self.queue().backend.mark()?;
        work()?;
        let mut queue = self.queue();
        let end = queue.backend.mark()?;
        queue.synchronize()?;
        queue.backend.elapsed(&start, &end)
    }

    pub(crate) fn limits(&self) -> &Limits {
        &self.0.description.limits
    }

    pub(crate) fn cuda_stream(&self) -> Option<&Arc<CudaStream>> {
        self.0.cuda_stream.as_ref()
    }

    /// Locks the queue. Dropping a buffer locks it too, so none may be dropped meanwhile.
    pub(crate) fn queue(&self) -> MutexGuard<'_, Queue> {
        // No user code runs under the lock, and destructors must work after a panic of ours.
        self.0.queue.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

/// Devices are equal when they are the same queue.
impl PartialEq for Device {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }
}

impl Eq for Device {}

impl fmt::Display for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0.description.name)
    }
}

impl fmt::Debug for Device {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Device({self})")
    }
}

/// What has been copied to and from `device` since it was opened.
pub fn transfers(device: &Device) -> Transfers {
    device.queue().transfers
}
