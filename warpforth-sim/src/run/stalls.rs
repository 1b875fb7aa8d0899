//! Hands out the blocks of a grid, and finds out when they all wait for each other.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::{Mutex, PoisonError};

/// How many blocks have finished, and how often others have noted that they changed memory.
pub(super) type Epoch = (u64, u64);

/// Tells when every block that is running is stalled, and no other can start.
///
/// Outside a trial a block may change memory unseen, so a new epoch begins when it starts one or
/// finishes. If all blocks have stalled within one epoch, none has changed what another waits for.
pub(super) struct Stalls {
    blocks: u64,
    /// How many blocks a GPU would hold at once.
    resident: u64,
    started: AtomicU64,
    finished: AtomicU64,
    changes: AtomicU64,
    /// The latest epoch in which blocks have stalled, and how many.
    stalled: Mutex<(Epoch, u64)>,
}

impl Stalls {
    pub fn new(blocks: u64, resident: usize) -> Self {
        Self {
            blocks,
            resident: resident as u64,
            started: AtomicU64::new(0),
            finished: AtomicU64::new(0),
            changes: AtomicU64::new(0),
            stalled: Mutex::default(),
        }
    }

    /// The lowest block that no worker has started.
    pub fn start_block(&self) -> Option<u64> {
        Some(self.started.fetch_add(1, SeqCst)).filter(|&block| block < self.blocks)
    }

    pub fn finish_block(&self) {
        self.finished.fetch_add(1, SeqCst);
    }

    pub fn unstarted_blocks(&self) -> u64 {
        self.blocks.saturating_sub(self.started.load(SeqCst))
    }

    pub fn note_changes(&self) {
        self.changes.fetch_add(1, SeqCst);
    }

    pub fn epoch(&self) -> Epoch {
        (self.finished.load(SeqCst), self.changes.load(SeqCst))
    }

    pub fn has_one_block_left(&self, (finished, _): Epoch) -> bool {
        finished + 1 == self.blocks
    }

    /// Called by a block that has stalled since `epoch`. It is counted if it `is_new` in that.
    pub fn are_all_stalled(&self, epoch: Epoch, is_new: bool) -> bool {
        let mut stalled = self.stalled.lock().unwrap_or_else(PoisonError::into_inner);
        if epoch != self.epoch() {
            return false;
        }
        if stalled.0 != epoch {
            *stalled = (epoch, 0);
        }
        stalled.1 += u64::from(is_new);
        let unstarted = self.unstarted_blocks();
        let running = self.blocks - unstarted - epoch.0;
        stalled.1 == running && (unstarted == 0 || running >= self.resident)
    }
}
