//! The backend: each operation is one or two driver calls on the device's stream.

use std::any::Any;
use std::collections::BTreeMap;
use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUdevice_attribute};
use cudarc::driver::{CudaContext, CudaStream, DriverError};

use super::context::Event;
use super::driver::Driver;
use super::graph::CudaGraph;
use super::heap::Heap;
use super::module::Module;
use super::pinned::Pinned;
use super::row_copy;
use super::stream::Stream;
use crate::backend::{
    Backend, Description, DeviceKind, Dispatch, Graph, Limits, Mailbox, Opaque, RowCopy, Signal,
    downcast,
};
use crate::error::{Doing, Error, Result};
use crate::program::Program;

pub(crate) struct Cuda {
    stream: Stream,
    heap: Heap,
    mailbox: Mailbox,
    /// By device address. One is the mailbox's.
    pinned: BTreeMap<u64, Pinned>,
}

impl Cuda {
    /// The GPU with this number, with a stream of its own.
    pub fn open(number: usize) -> Result<Self> {
        let gpus = Driver::get()?.gpus;
        if number >= gpus {
            let last = gpus - 1;
            return Err(Error::NoDevice(format!(
                "no device cuda:{number}: the last is cuda:{last}"
            )));
        }
        let stream = CudaContext::new(number).and_then(|context| context.new_stream());
        Self::on_stream(stream.doing(format_args!("open cuda:{number}"))?)
    }

    pub fn on_stream(stream: Arc<CudaStream>) -> Result<Self> {
        let stream = Stream::new(stream)?;
        Self::new(Heap::new(&stream)?, stream)
    }

    /// A sibling on a stream of the same context.
    pub fn sibling_on(&self, stream: Arc<CudaStream>) -> Result<Self> {
        let stream = Stream::new(stream)?;
        Self::new(self.heap.on(&stream), stream)
    }

    fn new(heap: Heap, stream: Stream) -> Result<Self> {
        let pinned = Pinned::new(&stream.context, Mailbox::BYTES)?;
        Ok(Self {
            heap,
            // SAFETY: the memory is that long, and is kept beside the mailbox for it alone.
            mailbox: unsafe { Mailbox::new(pinned.host.cast(), pinned.address) },
            pinned: BTreeMap::from([(pinned.address, pinned)]),
            stream,
        })
    }

    /// Puts the queue's work before what this thread gives the stream next, and that before ours.
    /// Only the per-thread stream needs it.
    #[cfg(feature = "cudarc-0-19")]
    pub fn hand_over(&mut self) -> Result<()> {
        self.stream.submit(|_| Ok(()))
    }

    /// Lets another GPU read this one's buffers directly, where it can.
    pub fn share_with(&self, peer: &CudaContext) -> Result<()> {
        self.heap.share_with(peer)
    }

    /// Copies from live memory of another context, which no queued work writes, and waits.
    pub fn copy_from_peer(
        &mut self,
        to: u64,
        from: u64,
        peer: &CudaContext,
        bytes: usize,
    ) -> Result<()> {
        let (ours, theirs) = (self.stream.context.cudarc.cu_ctx(), peer.cu_ctx());
        // SAFETY: both ranges are in live allocations of their contexts.
        self.stream.call("copy between GPUs", |stream| unsafe {
            sys::cuMemcpyPeerAsync(to, ours, from, theirs, bytes, stream)
        })?;
        self.stream.wait()
    }
}

impl Backend for Cuda {
    fn describe(&self) -> Result<Description> {
        describe(&self.stream.context.cudarc).doing("ask the GPU for its limits")
    }

    fn allocate(&mut self, bytes: usize) -> Result<u64> {
        self.heap.allocate(bytes)
    }

    fn free(&mut self, address: u64) {
        // This fails only in a context that is ruined, which every other call then says.
        let _ = self.heap.free(address);
    }

    fn allocate_pinned(&mut self, bytes: usize) -> Result<(u64, *mut u8)> {
        let pinned = Pinned::new(&self.stream.context, bytes)?;
        let (address, host) = (pinned.address, pinned.host.cast::<u8>());
        // SAFETY: the memory is that long, and new.
        unsafe { host.write_bytes(0, bytes) };
        self.pinned.insert(address, pinned);
        Ok((address, host))
    }

    fn free_pinned(&mut self, address: u64) {
        self.pinned.remove(&address);
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the range is in a live allocation.
        self.stream.call("zero memory", |stream| unsafe {
            sys::cuMemsetD8Async(address, 0, bytes, stream)
        })
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        let host = from.as_ptr().expose_provenance() as u64;
        // SAFETY: both ranges are alive, and the wait ends the copy before the borrow ends. It is
        // needed since the slice may be pinned memory, from which a copy is truly asynchronous.
        self.stream.call("copy to the GPU", |stream| unsafe {
            sys::cuMemcpyAsync(address, host, from.len(), stream)
        })?;
        self.stream.wait()
    }

    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        let host = to.as_mut_ptr().expose_provenance() as u64;
        // SAFETY: as in `write`.
        self.stream.call("copy from the GPU", |stream| unsafe {
            sys::cuMemcpyAsync(host, address, to.len(), stream)
        })?;
        self.stream.wait()
    }

    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: both ranges are in live allocations.
        self.stream.call("copy an array", |stream| unsafe {
            sys::cuMemcpyAsync(to, from, bytes, stream)
        })
    }

    fn copy_rows(&mut self, copy: &RowCopy) -> Result<()> {
        let copy = row_copy::describe(copy, sys::CUmemorytype::CU_MEMORYTYPE_UNIFIED);
        // SAFETY: as in `copy`.
        self.stream.call("copy an array's rows", |stream| unsafe {
            sys::cuMemcpy3DAsync_v2(&copy, stream)
        })
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    fn load(&mut self, program: &Program) -> Result<Opaque> {
        Ok(Box::new(Module::shared(&self.stream.context, program)?))
    }

    fn resident_blocks(
        &self,
        module: &Opaque,
        entry: usize,
        threads: u32,
        bytes: u32,
    ) -> Result<u32> {
        downcast::<Arc<Module>>(module).resident_blocks(entry, threads, bytes)
    }

    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        self.stream.submit(|stream| {
            downcast::<Arc<Module>>(module).with_params(dispatch, |params| {
                // SAFETY: the arguments were checked against the entry's signature, and its guard
                // holds. The driver copies them before it returns.
                unsafe {
                    sys::cuLaunchKernel(
                        params.func,
                        params.gridDimX,
                        params.gridDimY,
                        params.gridDimZ,
                        params.blockDimX,
                        params.blockDimY,
                        params.blockDimZ,
                        params.sharedMemBytes,
                        stream,
                        params.kernelParams,
                        params.extra,
                    )
                }
            })
        })
    }

    fn wait(&mut self) -> Result<()> {
        self.stream.wait()
    }

    fn signal(&mut self) -> Result<Arc<dyn Signal>> {
        Ok(Arc::new(self.stream.record(false)?))
    }

    fn follow(&mut self, signal: &dyn Signal) -> Result<()> {
        let event: &Event = (signal as &dyn Any)
            .downcast_ref()
            .expect("a sibling made it");
        self.stream.submit(|stream| event.hold_back(stream))
    }

    fn sibling(&self) -> Result<Option<Box<dyn Backend>>> {
        let stream = self.stream.context.cudarc.new_stream();
        Ok(Some(Box::new(
            self.sibling_on(stream.doing("make a stream")?)?,
        )))
    }

    fn graph(&mut self) -> Result<Option<Box<dyn Graph>>> {
        Ok(Some(Box::new(CudaGraph::new(&self.stream)?)))
    }

    fn cuda_stream(&self) -> Option<Arc<CudaStream>> {
        Some(self.stream.cudarc.clone())
    }

    fn mark(&mut self) -> Result<Opaque> {
        Ok(Box::new(self.stream.record(true)?))
    }

    fn elapsed(&mut self, start: &Opaque, end: &Opaque) -> Result<Duration> {
        let context = &self.stream.context;
        context.enter()?;
        let [start, end] = [start, end].map(|mark| downcast::<Event>(mark).handle);
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive, and have been reached.
        let status = unsafe { (context.driver.event_elapsed_time)(&mut milliseconds, start, end) };
        status.result().doing("time two events")?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1000.0).unwrap_or_default())
    }
}

fn describe(context: &CudaContext) -> Result<Description, DriverError> {
    use CUdevice_attribute::*;
    let get = |attribute| context.attribute(attribute).map(|value| value as u32);
    let target = 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
        + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?;
    let limits = Limits {
        threads_per_block: get(CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK)?,
        block: [
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_BLOCK_DIM_Z)?,
        ],
        grid: [
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y)?,
            get(CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z)?,
        ],
        shared_bytes: get(CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN)?,
        target,
        is_hopper: target == 90 && super::tensor_map::driver_has_maps(),
        public_entries: true,
    };
    Ok(Description {
        kind: DeviceKind::Cuda,
        name: format!("cuda:{} ({})", context.ordinal(), context.name()?),
        limits,
    })
}
