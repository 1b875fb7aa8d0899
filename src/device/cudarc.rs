//! cudarc's streams in the public API.

use std::sync::Arc;

use cudarc::driver::CudaStream;

use super::Device;
use crate::cuda::Cuda;
use crate::error::{Result, invalid};

impl Device {
    /// A device whose queue is an application's own stream, so that kernels are ordered with its
    /// other work there.
    ///
    /// With the per-thread stream, work goes to that of the calling thread, after the device's
    /// earlier work on other threads.
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Self> {
        Self::new(Cuda::on_stream(stream)?)
    }

    /// As [`Device::new_queue`], on an application's stream of the same context.
    pub fn new_queue_on(&self, stream: Arc<CudaStream>) -> Result<Self> {
        let ours = self.cuda_stream().map(|ours| ours.context());
        let mut queue = self.queue();
        let Some(cuda) = queue
            .backend_as::<Cuda>()
            .filter(|_| ours == Some(stream.context()))
        else {
            let gpu = stream.context().ordinal();
            return Err(invalid!(
                "the stream belongs to another device: a CUDA context of GPU {gpu}, not {self}"
            ));
        };
        let backend = Box::new(cuda.sibling_on(stream)?);
        Self::of(queue.sibling(backend)?)
    }

    /// The stream that this device's queue is, if it is a CUDA device. The name gives cudarc's
    /// version, so that a later one can stand beside it.
    pub fn stream_0_19(&self) -> Option<&Arc<CudaStream>> {
        self.cuda_stream()
    }
}
