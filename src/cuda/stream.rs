//! The stream that a CUDA device's work goes to.

use std::sync::{Arc, Mutex, PoisonError};
use std::thread::{self, ThreadId};

use cudarc::driver::{CudaStream, sys};

use super::context::{Context, Event};
use super::driver::Driver;
use crate::error::{Doing, Result};

const PER_THREAD: usize = 2;

/// One ordered queue.
#[derive(Clone)]
pub(super) struct Stream {
    pub cudarc: Arc<CudaStream>,
    pub context: Context,
    /// Only for the per-thread stream.
    relay: Option<Arc<Mutex<Relay>>>,
}

/// The per-thread stream is another one on each thread, and no thread can name another's. So an
/// event follows all work, and a thread that takes over first waits for it.
struct Relay {
    event: Event,
    thread: ThreadId,
}

impl Stream {
    pub fn new(cudarc: Arc<CudaStream>) -> Result<Self> {
        let context = Context {
            cudarc: cudarc.context().clone(),
            driver: Driver::get()?,
        };
        let mut relay = None;
        if cudarc.cu_stream().addr() == PER_THREAD {
            let (event, thread) = (Event::new(&context, false)?, thread::current().id());
            relay = Some(Arc::new(Mutex::new(Relay { event, thread })));
        }
        Ok(Self {
            cudarc,
            context,
            relay,
        })
    }

    /// Has `work` add to the stream, with its context current.
    #[inline]
    pub fn submit<T>(&self, work: impl FnOnce(sys::CUstream) -> Result<T>) -> Result<T> {
        self.context.enter()?;
        let stream = self.cudarc.cu_stream();
        let Some(relay) = &self.relay else {
            return work(stream);
        };
        let mut relay = relay.lock().unwrap_or_else(PoisonError::into_inner);
        let thread = thread::current().id();
        if relay.thread != thread {
            relay.event.hold_back(stream)?;
            relay.thread = thread;
        }
        let done = work(stream)?;
        relay.event.record(stream)?;
        Ok(done)
    }

    /// As [`Stream::submit`], for one call of the driver. `action` follows "cannot".
    #[inline]
    pub fn call(
        &self,
        action: &str,
        call: impl FnOnce(sys::CUstream) -> sys::CUresult,
    ) -> Result<()> {
        self.submit(|stream| call(stream).result().doing(action))
    }

    pub fn record(&self, timed: bool) -> Result<Event> {
        let event = Event::new(&self.context, timed)?;
        self.submit(|stream| event.record(stream))?;
        Ok(event)
    }

    pub fn wait(&self) -> Result<()> {
        // SAFETY: the stream is alive.
        self.call("wait for the GPU", |stream| unsafe {
            sys::cuStreamSynchronize(stream)
        })
    }
}
