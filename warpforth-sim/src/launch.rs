//! What a launch is given, and what it gives back.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::time::Duration;

use crate::{Error, Event, Profile, Region};

/// The arguments of [`Entry::launch`](crate::Entry::launch).
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Launch<'a> {
    /// Blocks in the grid.
    pub grid: [u32; 3],
    /// Threads in a block.
    pub block: [u32; 3],
    /// The size of the `.extern .shared` array.
    pub dynamic_shared_bytes: u32,
    /// The bits of each parameter, in order. A narrow parameter takes the low bits, and an array,
    /// such as a [`TensorMap`](crate::TensorMap), as many words as it fills.
    pub params: &'a [u64],
    /// All the global memory that the kernel may touch.
    pub regions: &'a [Region<'a>],
    /// Names for parts of shared memory, which reports use.
    pub shared_arrays: &'a [SharedArray<'a>],
    /// The address of a `u32` in one of the regions. Once it is not zero the launch ends promptly,
    /// and the sanitizer reports nothing.
    pub stop_word: Option<u64>,
    /// Who is told if the launch takes long.
    pub watchdog: Option<Watchdog<'a>>,
    /// How to run.
    pub options: Options,
}

impl<'a> Launch<'a> {
    /// A launch with default options, and no dynamic shared memory, stop word or watchdog.
    pub fn new(
        grid: [u32; 3],
        block: [u32; 3],
        params: &'a [u64],
        regions: &'a [Region<'a>],
    ) -> Self {
        Self {
            grid,
            block,
            dynamic_shared_bytes: 0,
            params,
            regions,
            shared_arrays: &[],
            stop_word: None,
            watchdog: None,
            options: Options::default(),
        }
    }
}

/// A named part of a block's shared memory.
#[derive(Clone, Debug)]
pub struct SharedArray<'a> {
    /// What reports call it.
    pub name: &'a str,
    /// Its place. The first `.shared` variable that the entry uses is at 0, and the
    /// `.extern .shared` array follows the last.
    pub bytes: Range<u32>,
}

/// Tells once where a launch that takes long is. The launch goes on.
#[derive(Clone, Copy)]
pub struct Watchdog<'a> {
    /// How long the launch may run untold.
    pub delay: Duration,
    /// Gets a thread that is still running.
    pub notify: &'a (dyn Fn(&Event) + Sync),
}

impl fmt::Debug for Watchdog<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Watchdog({:?})", self.delay)
    }
}

/// How a launch is run and watched.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// Look for races, reads of unwritten memory, and barriers or warp instructions that
    /// some threads miss. On by default. Addresses are checked either way.
    pub sanitize: bool,
    /// The most steps that one block may take; by default, any number. A step is one instruction
    /// of one warp.
    pub step_budget: Option<u64>,
    /// Fill in [`Outcome::profile`]. Off by default.
    pub profile: bool,
    /// The most host threads to use. The default is one for each core.
    pub host_threads: Option<NonZeroUsize>,
}

impl Default for Options {
    fn default() -> Self {
        Self {
            sanitize: true,
            step_budget: None,
            profile: false,
            host_threads: None,
        }
    }
}

/// What came of a launch. Output and counts are there even if it failed.
#[derive(Clone, Debug)]
#[must_use]
#[non_exhaustive]
pub struct Outcome {
    /// `Ok` if the kernel ran to its end or to the stop word.
    pub result: Result<(), Error>,
    /// What `vprintf` wrote, block by block, and within a block thread by thread between barriers.
    pub output: String,
    /// Instructions executed, summed over threads.
    pub thread_instructions: u64,
    /// Present if [`Options::profile`] was set and the launch was not refused.
    pub profile: Option<Profile>,
}
