//! The handle to a device, whatever its kind.

mod choose;
#[cfg(feature = "cudarc-0-19")]
mod cudarc;
pub(crate) mod interpreter;
pub(crate) mod open;

use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError, TryLockError};
use std::time::Duration;

use ::cudarc::driver::CudaStream;

use crate::backend::{Backend, Description, DeviceKind, Limits};
use crate::error::Result;
use crate::queue::{Queue, SharedLedger, Transfers};

/// Where kernels run and buffers live.
///
/// A device and its clones are one ordered queue: launches, transfers and frees take effect in the
/// order of the calls, from whichever thread. [`Device::new_queue`] gives another queue that shares
/// its buffers. Opening the same GPU twice gives two devices that do not.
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
    /// The same for all queues that share buffers.
    ledger: SharedLedger,
    /// Kept outside the lock, since cudarc arguments borrow it for a whole launch.
    cuda_stream: Option<Arc<CudaStream>>,
}

impl Device {
    fn new(backend: impl Backend) -> Result<Self> {
        Self::of(Queue::new(Box::new(backend), SharedLedger::default())?)
    }

    fn of(queue: Queue) -> Result<Self> {
        Ok(Self(Arc::new(Shared {
            description: queue.backend.describe()?,
            ledger: queue.ledger.clone(),
            cuda_stream: queue.backend.cuda_stream(),
            queue: Mutex::new(queue),
        })))
    }

    /// Another queue of the same device, whose work may overlap this one's. Each takes the other's
    /// buffers. Work on one array still takes effect in the order of the calls: where it must, one
    /// queue waits for the other, and the host for neither.
    ///
    /// On CUDA it is a new stream. Other devices have only one queue, and give a clone.
    pub fn new_queue(&self) -> Result<Self> {
        let mut queue = self.queue();
        match queue.backend.sibling()? {
            Some(backend) => Self::of(queue.sibling(backend)?),
            None => Ok(self.clone()),
        }
    }

    /// What kind of device this is.
    pub fn kind(&self) -> DeviceKind {
        self.0.description.kind
    }

    /// Waits for everything that was enqueued.
    ///
    /// # Errors
    ///
    /// The first fault of this queue's work that no call has returned yet.
    pub fn synchronize(&self) -> Result<()> {
        self.queue().synchronize(0)
    }

    /// Whether everything that was enqueued has finished. It does not wait for the work.
    ///
    /// # Errors
    ///
    /// The first fault of the finished work that no call has returned yet.
    pub fn poll(&self) -> Result<bool> {
        match self.0.queue.try_lock() {
            Ok(mut queue) => queue.poll(),
            Err(TryLockError::Poisoned(poisoned)) => poisoned.into_inner().poll(),
            // Another thread is adding work, or waiting for it.
            Err(TryLockError::WouldBlock) => Ok(false),
        }
    }

    /// How long the device takes over what `work` enqueues, by the GPU's own clock on CUDA. Waits
    /// for the device, and returns a fault of that work.
    pub fn time(&self, work: impl FnOnce() -> Result<()>) -> Result<Duration> {
        let mut queue = self.queue();
        let (position, start) = (queue.position(), queue.backend.mark()?);
        drop(queue);
        work()?;
        let mut queue = self.queue();
        let end = queue.backend.mark()?;
        queue.synchronize(position)?;
        queue.backend.elapsed(&start, &end)
    }

    pub(crate) fn ledger(&self) -> &SharedLedger {
        &self.0.ledger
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

/// Makes all spoiled memory count as good, so that a test can see what a faulting launch left.
pub fn forget_faults(device: &Device) -> Result<()> {
    device.queue().forget_faults()
}
