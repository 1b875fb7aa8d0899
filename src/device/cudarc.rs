//! cudarc's streams in the public API.

use std::sync::Arc;

use cudarc::driver::CudaStream;

use super::Device;
use crate::cuda::Cuda;
use crate::error::Result;

impl Device {
    /// A device whose queue is an application's own stream, so that kernels are ordered with its
    /// other work there.
    ///
    /// # Errors
    ///
    /// The per-thread stream is refused: it is another queue on every thread.
    pub fn from_stream(stream: Arc<CudaStream>) -> Result<Self> {
        Self::new(Cuda::on_stream(stream)?)
    }

    /// The stream that this device's queue is, if it is a CUDA device. The name gives cudarc's
    /// version, so that a later one can stand beside it.
    pub fn stream_0_19(&self) -> Option<&Arc<CudaStream>> {
        self.cuda_stream()
    }
}
