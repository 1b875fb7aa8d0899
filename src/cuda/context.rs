//! A GPU's context, and the events that belong to it.

use std::sync::Arc;

use cudarc::driver::sys::{self, CUevent_flags, CUresult};
use cudarc::driver::{CudaContext, result};

use super::driver::Driver;
use crate::backend::Signal;
use crate::error::{Doing, Result};

/// A context, which this keeps alive.
#[derive(Clone)]
pub(super) struct Context {
    pub cudarc: Arc<CudaContext>,
    pub driver: &'static Driver,
}

impl Context {
    /// Makes the context current on this thread, as every driver call needs.
    ///
    /// cudarc's own `bind_to_thread` would also take an error that it keeps for the application.
    pub fn enter(&self) -> Result<()> {
        let context = self.cudarc.cu_ctx();
        if result::ctx::get_current().doing("get the CUDA context")? != Some(context) {
            // SAFETY: the context is alive.
            unsafe { result::ctx::set_current(context) }.doing("set the CUDA context")?;
        }
        Ok(())
    }
}

pub(super) struct Event {
    context: Context,
    pub handle: sys::CUevent,
}

// SAFETY: the driver's handles may be used from any thread on which their context is current.
unsafe impl Send for Event {}
// SAFETY: likewise, and the driver locks an event for itself.
unsafe impl Sync for Event {}

impl Event {
    pub fn new(context: &Context, timed: bool) -> Result<Self> {
        context.enter()?;
        let flags = match timed {
            true => CUevent_flags::CU_EVENT_DEFAULT,
            false => CUevent_flags::CU_EVENT_DISABLE_TIMING,
        };
        Ok(Self {
            handle: result::event::create(flags).doing("create an event")?,
            context: context.clone(),
        })
    }

    /// Puts the event at the end of a live stream of the context, which is current.
    pub fn record(&self, stream: sys::CUstream) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        unsafe { result::event::record(self.handle, stream) }.doing("record an event")
    }

    /// Makes a live stream of the current context wait for the event.
    pub fn hold_back(&self, stream: sys::CUstream) -> Result<()> {
        // SAFETY: the event and the stream are alive.
        let status = unsafe { sys::cuStreamWaitEvent(stream, self.handle, 0) };
        status.result().doing("order two streams")
    }
}

impl Signal for Event {
    fn is_raised(&self) -> Result<bool> {
        self.context.enter()?;
        // SAFETY: the event is alive.
        match unsafe { sys::cuEventQuery(self.handle) } {
            CUresult::CUDA_ERROR_NOT_READY => Ok(false),
            status => status
                .result()
                .map(|()| true)
                .doing("ask how far the GPU is"),
        }
    }

    fn wait(&self) -> Result<()> {
        self.context.enter()?;
        // SAFETY: the event is alive.
        unsafe { result::event::synchronize(self.handle) }.doing("wait for the GPU")
    }
}

impl Drop for Event {
    fn drop(&mut self) {
        if self.context.enter().is_ok() {
            // SAFETY: the driver puts this off while a stream still needs the event.
            let _ = unsafe { result::event::destroy(self.handle) };
        }
    }
}
