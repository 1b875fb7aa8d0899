//! What each kind of device must do.
//!
//! A backend is one ordered queue: each call takes effect after all earlier ones. Arguments,
//! geometry, ownership and faults are handled above it, once for all kinds.

mod mailbox;

use std::any::Any;
use std::ops::Range;
use std::ptr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use cudarc::driver::CudaStream;
use warpforth_abi::{MapShape, Slot, TensorMap};

pub(crate) use mailbox::Mailbox;

use crate::error::Result;
use crate::program::Program;

/// A backend's own value, which it gets back to downcast.
pub(crate) type Opaque = Box<dyn Any + Send>;

/// The least alignment of an allocation.
pub(crate) const ALIGNMENT: usize = 256;

/// One device's queue. Callers hold a lock, never pass an empty range of memory, and keep every
/// range within one live allocation.
pub(crate) trait Backend: Any + Send {
    /// What never changes about the device. It is asked once.
    fn describe(&self) -> Result<Description>;

    /// Whether every call has ended when it returns.
    fn is_synchronous(&self) -> bool {
        false
    }

    /// Allocates `bytes` with any contents, and gives their device address.
    fn allocate(&mut self, bytes: usize) -> Result<u64>;

    /// Allocates zeroed memory.
    fn allocate_zeroed(&mut self, bytes: usize) -> Result<u64> {
        let address = self.allocate(bytes)?;
        self.zero(address, bytes)
            .inspect_err(|_| self.free(address))?;
        Ok(address)
    }

    /// Frees an allocation once the work that is already queued has ended.
    fn free(&mut self, address: u64);

    /// Allocates zeroed host memory that the device can reach. Gives its device address and its
    /// host pointer, which are the same where the device is the host.
    fn allocate_pinned(&mut self, bytes: usize) -> Result<(u64, *mut u8)> {
        let address = self.allocate_zeroed(bytes)?;
        Ok((address, ptr::with_exposed_provenance_mut(address as usize)))
    }

    /// Frees pinned memory, which no queued work uses.
    fn free_pinned(&mut self, address: u64) {
        self.free(address);
    }

    /// Sets memory to zero. The range may have any alignment.
    fn zero(&mut self, address: u64, bytes: usize) -> Result<()>;

    /// Copies from the host, and is done with `from` when it returns.
    fn write(&mut self, address: u64, from: &[u8]) -> Result<()>;

    /// Copies to the host, and has filled `to` when it returns.
    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()>;

    /// Copies between two ranges, of the device or pinned, that do not overlap.
    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()>;

    /// Copies rows, each as [`copy`](Backend::copy) would.
    fn copy_rows(&mut self, copy: &RowCopy) -> Result<()> {
        (0..copy.rows).try_for_each(|row| {
            let [to, from] = [copy.to, copy.from].map(|(start, pitch)| start + row * pitch);
            self.copy(to, from, copy.bytes as usize)
        })
    }

    /// Where kernels report faults.
    fn mailbox(&mut self) -> &mut Mailbox;

    /// Prepares a kernel's code. The module is dropped after a wait, and before the backend.
    fn load(&mut self, program: &Program) -> Result<Opaque>;

    /// How many blocks of an entry, with so many threads and bytes of dynamic shared memory each,
    /// keep the whole device busy.
    fn resident_blocks(
        &self,
        module: &Opaque,
        entry: usize,
        threads: u32,
        bytes: u32,
    ) -> Result<u32>;

    /// Does what the first such launch would do beside running, so that it is not timed.
    fn prepare(&mut self, _module: &mut Opaque, _dispatch: &Dispatch<'_>) -> Result<()> {
        Ok(())
    }

    /// Queues a kernel.
    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()>;

    /// Starts the launches that are queued, on a device that gathers them.
    fn flush(&mut self) -> Result<()> {
        Ok(())
    }

    /// Waits until the queue is empty.
    fn wait(&mut self) -> Result<()>;

    /// Starts the work that is queued, and gives a signal that is raised once it has finished.
    fn signal(&mut self) -> Result<Arc<dyn Signal>> {
        self.wait()?;
        Ok(Arc::new(Raised))
    }

    /// Makes later work wait for a signal of a [sibling](Backend::sibling).
    fn follow(&mut self, signal: &dyn Signal) -> Result<()> {
        signal.wait()
    }

    /// Another queue that reaches the same memory, if the device can run it beside this one.
    fn sibling(&self) -> Result<Option<Box<dyn Backend>>> {
        Ok(None)
    }

    /// An empty graph, if the device has a faster way to repeat launches than a loop.
    fn graph(&mut self) -> Result<Option<Box<dyn Graph>>> {
        Ok(None)
    }

    /// Whether launches are being searched for races, and their speed is of no interest.
    fn looks_for_races(&self) -> bool {
        false
    }

    /// The stream that the queue is, on CUDA.
    fn cuda_stream(&self) -> Option<Arc<CudaStream>> {
        None
    }

    /// Notes the time at which the queue reaches this point.
    fn mark(&mut self) -> Result<Opaque> {
        self.wait()?;
        Ok(Box::new(Instant::now()))
    }

    /// The time between two marks. Called only after [`Backend::wait`].
    fn elapsed(&mut self, start: &Opaque, end: &Opaque) -> Result<Duration> {
        Ok(*downcast::<Instant>(end) - *downcast::<Instant>(start))
    }
}

/// Tells whether a queue has reached some point. It needs no lock on the queue.
pub(crate) trait Signal: Any + Send + Sync {
    fn is_raised(&self) -> Result<bool>;

    fn wait(&self) -> Result<()>;
}

struct Raised;

impl Signal for Raised {
    fn is_raised(&self) -> Result<bool> {
        Ok(true)
    }

    fn wait(&self) -> Result<()> {
        Ok(())
    }
}

/// A chain of launches that the device repeats by itself.
pub(crate) trait Graph: Send + Sync {
    /// Adds a launch, to run after those already added.
    fn add(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()>;

    /// Adds a copy, likewise.
    fn add_copy(&mut self, copy: &RowCopy) -> Result<()>;

    /// Prepares the graph to run. Nothing is added afterwards.
    fn finish(&mut self) -> Result<()>;

    /// Queues the whole chain on the device that made it.
    fn launch(&mut self) -> Result<()>;
}

/// A copy of so many rows, of so many bytes each.
#[derive(Clone, Copy, Debug)]
pub(crate) struct RowCopy {
    /// The address of the first row, and the pitch: the bytes from one row's start to the next's.
    pub to: (u64, u64),
    pub from: (u64, u64),
    pub rows: u64,
    pub bytes: u64,
}

impl RowCopy {
    /// What CUDA allows.
    pub const MOST_PITCH: u64 = i32::MAX as u64;
}

/// A checked launch of one entry.
pub(crate) struct Dispatch<'a> {
    pub program: &'a Program,
    /// An index into the program's entries.
    pub entry: usize,
    /// Within the device's [`Limits`], and never zero.
    pub grid: [u32; 3],
    pub block: [u32; 3],
    /// One for each parameter of the entry, which takes as many of the low bytes as it needs.
    pub args: &'a [i64],
    /// For each declared parameter, how many elements (or arrays of a table) the kernel may use.
    pub lengths: &'a [usize],
    /// One for each of the program's maps.
    pub map_shapes: &'a [MapShape],
    /// All the shared memory that a block uses.
    pub shared_bytes: u32,
    /// Its report in the [`Mailbox`]; `None` in a [`Graph`], where each replay has another.
    pub report: Option<usize>,
}

impl Dispatch<'_> {
    /// The shared memory that PTX is given by its launch, and does not declare.
    pub fn dynamic_shared_bytes(&self) -> u32 {
        self.program.dynamic_shared_bytes(self.shared_bytes)
    }

    /// The name and the bytes of each shared array.
    pub fn shared_arrays(&self) -> impl Iterator<Item = (&str, Range<u32>)> {
        let (info, signature) = (&self.program.info, &self.program.info.signature);
        let fixed = info
            .shared
            .iter()
            .map(|array| (&array.name, array.offset, array.bytes));
        let sized = self
            .program
            .slots
            .iter()
            .zip(self.args)
            .filter_map(|(slot, &start)| {
                let &Slot::SharedStart(index) = slot else {
                    return None;
                };
                let array = &signature.shared[index as usize];
                let sizes =
                    (array.extents.iter()).filter_map(|each| signature.evaluate(each, self.args));
                let bytes = sizes.fold(array.element_size.into(), i64::saturating_mul);
                Some((&array.name, start as u32, bytes as u32))
            });
        fixed
            .chain(sized)
            .map(|(name, start, bytes)| (name.as_str(), start..start + bytes))
    }

    /// The entry's tensor maps, which follow `args`.
    pub fn maps(&self) -> impl Iterator<Item = (&TensorMap, MapShape)> {
        (self.program.info.maps.iter()).zip(self.map_shapes.iter().copied())
    }
}

/// The family that a [`Device`](crate::Device) belongs to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum DeviceKind {
    /// An NVIDIA GPU, through its CUDA driver.
    Cuda,
    /// A Vulkan driver.
    Vulkan,
    /// The PTX interpreter.
    Cpu,
    /// The host's cores and their vector instructions.
    Native,
}

/// What never changes about a device.
#[derive(Debug)]
pub(crate) struct Description {
    pub kind: DeviceKind,
    /// Such as `cuda:0 (NVIDIA H200)`.
    pub name: String,
    pub limits: Limits,
}

/// What a device accepts of a launch.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    pub threads_per_block: u32,
    pub block: [u32; 3],
    pub grid: [u32; 3],
    pub shared_bytes: u32,
    /// The compute capability, as in 90; `u32::MAX` where `load` decides what is supported.
    pub target: u32,
    /// Whether it runs code for sm_90a.
    pub is_hopper: bool,
    /// Whether its code has the public entry, beside the private ones.
    pub public_entries: bool,
}

impl Limits {
    /// Those of an H100.
    pub const HOPPER: Self = Self {
        threads_per_block: 1024,
        block: [1024, 1024, 64],
        grid: [i32::MAX as u32, 65_535, 65_535],
        shared_bytes: 227 * 1024,
        target: 90,
        is_hopper: true,
        public_entries: true,
    };
}

/// The value that this backend put into `opaque`.
pub(crate) fn downcast<T: Any>(opaque: &Opaque) -> &T {
    opaque
        .downcast_ref()
        .expect("a backend gets back only its own values")
}
