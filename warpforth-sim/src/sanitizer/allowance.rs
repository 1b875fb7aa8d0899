//! The memory that the sanitizer's records may take.
//!
//! An allocator that refuses is not the only limit. Linux grants more memory than it has, and kills
//! the process that uses it, so there the sanitizer also stops while some is still free.

use std::fs;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicUsize};

/// The system is asked each time that the records have grown by this much.
const STEP: usize = 16 << 20;

/// This much memory is left to everything else.
const RESERVE: u64 = 128 << 20;

#[derive(Default)]
pub(super) struct Allowance {
    taken: AtomicUsize,
    is_exhausted: AtomicBool,
}

impl Allowance {
    /// Once this holds, the records are incomplete and the launch must end.
    pub fn is_exhausted(&self) -> bool {
        self.is_exhausted.load(Relaxed)
    }

    /// `len` values, or none if there is no memory for them.
    pub fn collect<T>(&self, len: usize, value: impl FnMut(usize) -> T) -> Vec<T> {
        let mut values = Vec::new();
        if self.take(len * size_of::<T>(), || {
            values.try_reserve_exact(len).is_ok()
        }) {
            values.extend((0..len).map(value));
        }
        values
    }

    /// Has `allocate` try for `bytes`, if they can be spared. Tells whether it got them.
    pub fn take(&self, bytes: usize, allocate: impl FnOnce() -> bool) -> bool {
        let before = self.taken.fetch_add(bytes, Relaxed);
        let must_ask = before / STEP != (before + bytes) / STEP;
        let is_scarce = must_ask && free_bytes().is_some_and(|free| free < RESERVE);
        let is_granted = !self.is_exhausted() && !is_scarce && allocate();
        if !is_granted {
            self.is_exhausted.store(true, Relaxed);
        }
        is_granted
    }
}

/// What Linux says that the machine and the container can still give.
fn free_bytes() -> Option<u64> {
    let kibibytes = |name| number("/proc/meminfo", name);
    let machine = (kibibytes("MemAvailable:")? + kibibytes("SwapFree:")?) << 10;
    let container = number("/sys/fs/cgroup/memory.max", "")
        .zip(number("/sys/fs/cgroup/memory.stat", "anon "))
        .map_or(u64::MAX, |(limit, used)| limit.saturating_sub(used));
    Some(machine.min(container))
}

/// The number on the first line of a file that starts with `label`.
fn number(path: &str, label: &str) -> Option<u64> {
    let text = fs::read_to_string(path).ok()?;
    let rest = text.lines().find_map(|line| line.strip_prefix(label))?;
    rest.split_whitespace().next()?.parse().ok()
}
