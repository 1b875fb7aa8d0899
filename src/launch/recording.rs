//! A sequence of launches that is checked once and replayed many times.

use std::fmt;
use std::marker::PhantomData;
use std::sync::Arc;

use super::Launch;
use crate::device::Device;
use crate::error::Result;
use crate::memory::{Allocation, Contents};
use crate::program::Program;
use crate::queue::{Batch, Plan};

/// Launches that [`replay`](Recording::replay) enqueues together: on CUDA, as a graph.
/// Made by [`Device::record`].
///
/// It owns the state `S` that its launches work on, and borrows for `'a` whatever else they use.
/// Scalars, lengths and geometry are fixed when a launch is recorded, so anything that changes
/// between replays goes in a buffer of the state.
pub struct Recording<'a, S> {
    /// Declared first, to be dropped before the kernels and memory that it refers to.
    batches: Vec<Batch>,
    recorded: Recorder,
    state: S,
    captures: PhantomData<&'a mut ()>,
}

/// Collects the launches of a [`Recording`].
pub struct Recorder {
    device: Device,
    steps: Vec<(Arc<Program>, Plan)>,
    /// Keeps every argument allocated, even one that is dropped or swapped out of the state. Beside
    /// each is whether it is written.
    memory: Vec<(Arc<Allocation>, bool)>,
}

impl Device {
    /// Records the launches that `launches` adds, without running them.
    ///
    /// The closure gets `state`, which the recording then keeps, and lends out between replays.
    /// What the closure borrows stays borrowed as long as the recording lives.
    ///
    /// ```
    /// warpforth::forth_kernel! {
    ///     #[threads(n)]
    ///     fn double(x: &mut [i32; n]) {
    ///         x GLOBAL-ID TH@ 2*  x GLOBAL-ID TH!
    ///     }
    /// }
    ///
    /// let device = warpforth::Device::best()?;
    /// let x = device.copyin(&[1, 3])?;
    /// let mut recording = device.record(x, |recorder, x| recorder.add(double(x)))?;
    /// recording.replay()?;
    /// recording.replay()?;
    /// assert_eq!(recording.state().to_vec()?, [4, 12]);
    /// # Ok::<(), warpforth::Error>(())
    /// ```
    pub fn record<'a, S>(
        &self,
        mut state: S,
        launches: impl FnOnce(&mut Recorder, &mut S) -> Result<()> + 'a,
    ) -> Result<Recording<'a, S>> {
        let mut recorded = Recorder {
            device: self.clone(),
            steps: Vec::new(),
            memory: Vec::new(),
        };
        launches(&mut recorded, &mut state)?;
        Ok(Recording {
            batches: recorded.take_batches()?,
            recorded,
            state,
            captures: PhantomData,
        })
    }
}

impl Recorder {
    /// Checks a launch as [`Launch::enqueue`] would, and adds it to the end.
    ///
    /// Its arrays must be buffers, views or tables: a recording could not keep host data or a
    /// cudarc slice alive.
    pub fn add(&mut self, launch: Launch<'_>) -> Result<()> {
        let step = launch.record(&self.device, &mut self.memory)?;
        self.steps.extend(step);
        Ok(())
    }

    fn take_batches(&mut self) -> Result<Vec<Batch>> {
        let mut batches = Vec::new();
        while !self.steps.is_empty() {
            let count = self.steps.len().min(Batch::MOST_STEPS);
            let contents = Contents::Zeros(Batch::memory_bytes(count));
            let memory = Allocation::new(&self.device, contents, &[])?;
            let (address, steps) = (memory.span().address, self.steps.drain(..count).collect());
            self.memory.push((memory, false));
            batches.push(Batch::new(&mut self.device.queue(), steps, address)?);
        }
        Ok(batches)
    }
}

impl<S> Recording<'_, S> {
    /// Enqueues every launch, in order, and does not wait. Faults are returned as those of
    /// [`Launch::enqueue`] are.
    pub fn replay(&mut self) -> Result<()> {
        let mut queue = self.recorded.device.queue();
        for batch in &mut self.batches {
            batch.replay(&mut queue)?;
        }
        for (allocation, _) in self.recorded.memory.iter().filter(|(_, written)| *written) {
            allocation.mark_written();
        }
        queue.backend.flush()
    }

    /// The state, to read results from.
    pub fn state(&self) -> &S {
        &self.state
    }

    /// The state, to update or to use in other launches. Write into its buffers: a buffer that
    /// takes another's place is not the one that was recorded, and replays still write to that one.
    pub fn state_mut(&mut self) -> &mut S {
        &mut self.state
    }

    /// Ends the recording, and gives back the state.
    pub fn into_state(self) -> S {
        self.state
    }
}

impl fmt::Debug for Recorder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Recorder({} launches on {})",
            self.steps.len(),
            self.device
        )
    }
}

impl<S: fmt::Debug> fmt::Debug for Recording<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Recording")
            .field("device", &self.recorded.device)
            .field(
                "launches",
                &self.batches.iter().map(Batch::len).sum::<usize>(),
            )
            .field("state", &self.state)
            .finish()
    }
}
