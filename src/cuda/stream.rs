//! The stream that a CUDA device's work goes to.

use std::sync::Arc;

use cudarc::driver::{CudaContext, CudaStream, result, sys};

use super::driver::Driver;
use crate::error::{Doing, Result};

/// A stream, which keeps its context alive.
#[derive(Clone)]
pub(super) struct Stream {
    pub cudarc: Arc<CudaStream>,
    pub driver: &'static Driver,
}

impl Stream {
    pub fn context(&self) -> &Arc<CudaContext> {
        self.cudarc.context()
    }

    /// Makes the context current on this thread, as every driver call needs, and gives the handle.
    ///
    /// cudarc's own `bind_to_thread` would also take an error that it keeps for the application.
    pub fn enter(&self) -> Result<sys::CUstream> {
        let context = self.context().cu_ctx();
        if result::ctx::get_current().doing("get the CUDA context")? != Some(context) {
            // SAFETY: the context lives as long as the stream.
            unsafe { result::ctx::set_current(context) }.doing("set the CUDA context")?;
        }
        Ok(self.cudarc.cu_stream())
    }

    pub fn wait(&self) -> Result<()> {
        let stream = self.enter()?;
        // SAFETY: the stream is alive.
        unsafe { sys::cuStreamSynchronize(stream) }
            .result()
            .doing("wait for the GPU")
    }
}

pub(super) fn is_per_thread(stream: &CudaStream) -> bool {
    const CU_STREAM_PER_THREAD: usize = 2;
    stream.cu_stream().addr() == CU_STREAM_PER_THREAD
}
