//! The backend: each operation is one or two driver calls on the device's stream.

use std::sync::Arc;
use std::time::Duration;

use cudarc::driver::sys::{self, CUdevice_attribute, CUevent_flags};
use cudarc::driver::{CudaContext, CudaEvent, CudaStream, DriverError};

use super::driver::Driver;
use super::graph::CudaGraph;
use super::heap::Heap;
use super::module::Module;
use super::pinned::Pinned;
use super::stream::Stream;
use crate::backend::{
    Backend, Description, DeviceKind, Dispatch, Graph, Limits, Mailbox, Opaque, downcast,
};
use crate::error::{Doing, Error, Result};
use crate::program::Program;

pub(crate) struct Cuda {
    stream: Stream,
    heap: Heap,
    mailbox: Mailbox,
    _mailbox_memory: Pinned,
}

impl Cuda {
    /// The GPU with this number, with a stream of its own.
    pub fn open(number: usize) -> Result<Self> {
        let driver = Driver::get()?;
        if number >= driver.gpus {
            let last = driver.gpus - 1;
            return Err(Error::NoDevice(format!(
                "no device cuda:{number}: the last is cuda:{last}"
            )));
        }
        let stream = CudaContext::new(number).and_then(|context| context.new_stream());
        let cudarc = stream.doing(format_args!("open cuda:{number}"))?;
        Self::new(Stream { cudarc, driver })
    }

    /// The GPU of an application's stream.
    #[cfg(feature = "cudarc-0-19")]
    pub fn on_stream(cudarc: Arc<CudaStream>) -> Result<Self> {
        if super::stream::is_per_thread(&cudarc) {
            return Err(crate::error::invalid!(
                "the per-thread stream is another queue on every thread, but a device is one \
                 queue: use `default_stream` or `new_stream`"
            ));
        }
        let driver = Driver::get()?;
        Self::new(Stream { cudarc, driver })
    }

    fn new(stream: Stream) -> Result<Self> {
        let pinned = Pinned::new(&stream, Mailbox::BYTES)?;
        Ok(Self {
            heap: Heap::new(&stream)?,
            // SAFETY: the memory is that long, and is kept beside the mailbox for it alone.
            mailbox: unsafe { Mailbox::new(pinned.host.cast(), pinned.address) },
            _mailbox_memory: pinned,
            stream,
        })
    }
}

impl Backend for Cuda {
    fn describe(&self) -> Result<Description> {
        describe(self.stream.context()).doing("ask the GPU for its limits")
    }

    fn allocate(&mut self, bytes: usize) -> Result<u64> {
        self.heap.allocate(bytes)
    }

    fn free(&mut self, address: u64) {
        // This fails only in a context that is ruined, which every other call then says.
        let _ = self.heap.free(address);
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        let stream = self.stream.enter()?;
        // SAFETY: the range is in a live allocation.
        unsafe { sys::cuMemsetD8Async(address, 0, bytes, stream) }
            .result()
            .doing("zero memory")
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        let stream = self.stream.enter()?;
        let host = from.as_ptr().cast();
        // SAFETY: both ranges are alive, and the wait ends the copy before the borrow ends. It is
        // needed since the slice may be pinned memory, from which a copy is truly asynchronous.
        let status = unsafe { sys::cuMemcpyHtoDAsync_v2(address, host, from.len(), stream) };
        status.result().doing("copy to the GPU")?;
        self.stream.wait()
    }

    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        let stream = self.stream.enter()?;
        let host = to.as_mut_ptr().cast();
        // SAFETY: as in `write`.
        let status = unsafe { sys::cuMemcpyDtoHAsync_v2(host, address, to.len(), stream) };
        status.result().doing("copy from the GPU")?;
        self.stream.wait()
    }

    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        let stream = self.stream.enter()?;
        // SAFETY: both ranges are in live allocations.
        let status = unsafe { sys::cuMemcpyDtoDAsync_v2(to, from, bytes, stream) };
        status.result().doing("copy within the GPU")
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    fn load(&mut self, program: &Program) -> Result<Opaque> {
        Ok(Box::new(Module::load(&self.stream, program)?))
    }

    fn resident_blocks(&self, module: &Opaque, entry: usize, threads: u32) -> Result<u32> {
        downcast::<Module>(module).resident_blocks(entry, threads)
    }

    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        let stream = self.stream.enter()?;
        downcast::<Module>(module).with_params(dispatch, |params| {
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
    }

    fn wait(&mut self) -> Result<()> {
        self.stream.wait()
    }

    fn graph(&mut self) -> Result<Option<Box<dyn Graph>>> {
        Ok(Some(Box::new(CudaGraph::new(&self.stream)?)))
    }

    fn cuda_stream(&self) -> Option<Arc<CudaStream>> {
        Some(self.stream.cudarc.clone())
    }

    fn mark(&mut self) -> Result<Opaque> {
        // cudarc's default flags leave the time out.
        let event = self
            .stream
            .cudarc
            .record_event(Some(CUevent_flags::CU_EVENT_DEFAULT));
        Ok(Box::new(event.doing("record an event")?))
    }

    fn elapsed(&mut self, start: &Opaque, end: &Opaque) -> Result<Duration> {
        self.stream.enter()?;
        let [start, end] = [start, end].map(|mark| downcast::<CudaEvent>(mark).cu_event());
        let mut milliseconds = 0.0;
        // SAFETY: both events are alive, and have been reached.
        let status =
            unsafe { (self.stream.driver.event_elapsed_time)(&mut milliseconds, start, end) };
        status.result().doing("time two events")?;
        Ok(Duration::try_from_secs_f64(f64::from(milliseconds) / 1000.0).unwrap_or_default())
    }
}

fn describe(context: &CudaContext) -> Result<Description, DriverError> {
    use CUdevice_attribute::*;
    let get = |attribute| context.attribute(attribute).map(|value| value as u32);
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
        target: 10 * get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR)?
            + get(CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR)?,
        public_entries: true,
    };
    Ok(Description {
        kind: DeviceKind::Cuda,
        name: format!("cuda:{} ({})", context.ordinal(), context.name()?),
        limits,
    })
}
