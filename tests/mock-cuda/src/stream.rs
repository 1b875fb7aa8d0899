//! Streams and events. Work runs only when something waits for it.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, OnceLock};
use std::time::Instant;

use crate::driver::{Driver, Handle, NOT_READY, current_gpu};

const NON_BLOCKING: u32 = 1;
const DISABLE_TIMING: u32 = 2;

thread_local! {
    /// This thread's number, from 1.
    static THREAD: Handle = {
        static NEXT: AtomicUsize = AtomicUsize::new(1);
        NEXT.fetch_add(1, Ordering::Relaxed)
    };
}

type Work = Box<dyn FnOnce(&mut Driver) + Send>;

#[derive(Default)]
pub struct Stream {
    waiting: VecDeque<Work>,
    done: usize,
    /// False for the default streams, and for a destroyed one, which stays to finish its work.
    pub needs_destroying: bool,
}

pub struct Event {
    timed: bool,
    latest: Option<Point>,
    /// Whether it has been said not to be ready since it was recorded.
    was_asked: bool,
}

/// A place in a stream's work.
#[derive(Clone)]
struct Point {
    stream: Handle,
    position: usize,
    reached: Arc<OnceLock<Instant>>,
}

api! { driver;
    fn cuStreamCreate(stream: &mut Handle, flags: u32) {
        if flags != NON_BLOCKING {
            misuse!("only non-blocking streams are mocked");
        }
        *stream = driver.streams.add(Stream { needs_destroying: true, ..Stream::default() });
        Ok(())
    }

    fn cuStreamDestroy_v2(stream: Handle) {
        let stream = driver.resolve(stream);
        driver.streams.get(stream).needs_destroying = false;
        Ok(())
    }

    fn cuStreamSynchronize(stream: Handle) {
        driver.host_waits += 1;
        driver.finish(stream);
        driver.trim_pools();
        Ok(())
    }

    fn cuStreamWaitEvent(stream: Handle, event: Handle, _flags: u32) {
        if let Some(point) = driver.events.get(event).latest.clone() {
            driver.submit(stream, move |driver| driver.run_to(point.stream, point.position));
        }
        Ok(())
    }

    fn cuEventCreate(event: &mut Handle, flags: u32) {
        *event = driver.events.add(Event { timed: flags & DISABLE_TIMING == 0, latest: None, was_asked: false });
        Ok(())
    }

    fn cuEventDestroy_v2(event: Handle) {
        driver.events.remove(event);
        Ok(())
    }

    fn cuEventRecord(event: Handle, stream: Handle) {
        let reached = Arc::new(OnceLock::new());
        let clock = reached.clone();
        let position = driver.submit(stream, move |_| _ = clock.set(Instant::now()));
        let stream = driver.resolve(stream);
        let event = driver.events.get(event);
        (event.latest, event.was_asked) = (Some(Point { stream, position, reached }), false);
        Ok(())
    }

    fn cuEventSynchronize(event: Handle) {
        driver.host_waits += 1;
        driver.reach(event);
        Ok(())
    }

    // A GPU gets there in the end, so the second question is answered with yes.
    fn cuEventQuery(event: Handle) {
        let Event { latest, was_asked, .. } = driver.events.get(event);
        let is_reached = latest.as_ref().is_none_or(|point| point.reached.get().is_some());
        if !is_reached && !std::mem::replace(was_asked, true) {
            return Err(NOT_READY);
        }
        driver.reach(event);
        Ok(())
    }

    fn cuEventElapsedTime(milliseconds: &mut f32, start: Handle, end: Handle) {
        let [start, end] = [start, end].map(|event| {
            let event = driver.events.get(event);
            let point = event.latest.as_ref().filter(|_| event.timed);
            let reached = point.and_then(|point| point.reached.get().copied());
            reached.unwrap_or_else(|| misuse!("an event is not timed, recorded and reached"))
        });
        *milliseconds = (end - start).as_secs_f32() * 1000.0;
        Ok(())
    }
}

impl Driver {
    /// Queues work, and gives the stream's position after it.
    pub fn submit(
        &mut self,
        stream: Handle,
        work: impl FnOnce(&mut Self) + Send + 'static,
    ) -> usize {
        let stream = self.resolve(stream);
        let stream = self.streams.get(stream);
        stream.waiting.push_back(Box::new(work));
        stream.done + stream.waiting.len()
    }

    pub fn finish(&mut self, stream: Handle) {
        let stream = self.resolve(stream);
        self.run_to(stream, usize::MAX);
    }

    pub fn finish_all_streams(&mut self) {
        let streams: Vec<_> = self.streams.iter().map(|(handle, _)| handle).collect();
        // The newest goes first, which is the least likely to hide a missing wait.
        for stream in streams.into_iter().rev() {
            self.run_to(stream, usize::MAX);
        }
    }

    fn reach(&mut self, event: Handle) {
        if let Some(point) = self.events.get(event).latest.clone() {
            self.run_to(point.stream, point.position);
        }
    }

    fn run_to(&mut self, stream: Handle, position: usize) {
        while self.streams.get(stream).done < position
            && let Some(work) = self.streams.get(stream).waiting.pop_front()
        {
            work(self);
            self.streams.get(stream).done += 1;
        }
    }

    /// The key of a live stream. Handles 0 to 2 mean default streams of the current context, of which
    /// the last is another one on each thread.
    fn resolve(&mut self, stream: Handle) -> Handle {
        if stream > 2 {
            if !self.streams.get(stream).needs_destroying {
                misuse!("the stream {stream:#x} was destroyed");
            }
            return stream;
        }
        // Keys of this form lie far above those of other streams.
        let thread = if stream == 2 {
            THREAD.with(|&number| number)
        } else {
            0
        };
        let key = (1 + thread) << 32 | current_gpu() as Handle;
        if !self.streams.contains(key) {
            self.streams.insert(key, Stream::default());
        }
        key
    }
}
