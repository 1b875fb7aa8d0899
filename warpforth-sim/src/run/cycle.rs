//! Proves that a block can never end, because its state repeats exactly.
//!
//! Brent's algorithm compares the warps after each round with a snapshot, which is taken again
//! whenever its age has doubled. Equal registers are only a suspicion. The block then runs a
//! [`Trial`], in which no lane is starved and every store is logged. If the registers repeat and
//! memory is as it was, only another block could end the loop, and only if the loop reads global
//! memory in a way that does not race. Such a block is stalled, and [`Stalls`] tells when all are.

use std::collections::BTreeMap;

use super::stalls::{Epoch, Stalls};
use super::warp::Warp;
use crate::lanes::{self, WARP};
use crate::memory::Span;
use crate::report::Space;

/// A block that ends sooner, and waits for no other, takes no snapshot.
const FIRST_SNAPSHOT: u64 = 1 << 18;

/// A trial that stores to more places than this proves nothing.
const MOST_LOGGED: usize = 1 << 16;

/// The search in one block. All times are counts of its steps.
pub(super) struct CycleSearch {
    /// Empty while there is none.
    snapshot: Vec<Warp>,
    taken_at: u64,
    expires_at: u64,
    pub trial: Option<Trial>,
    /// When the trials end, if nothing has been proved.
    give_up_at: u64,
    /// The epoch in which the block was last counted as stalled.
    counted_in: Option<Epoch>,
}

/// What the block has done since the snapshot.
pub(super) struct Trial {
    /// What each place held before its first store.
    overwritten: BTreeMap<Location, u64>,
    /// Whether it has fenced, or read global memory atomically.
    pub synchronises: bool,
    /// Whether it may have changed global memory.
    pub changes_global: bool,
    epoch: Epoch,
}

/// Up to 8 bytes at a generic address.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Location {
    pub address: u64,
    pub bytes: u64,
    /// Whose local memory it is, or else 0.
    pub thread: usize,
}

impl Trial {
    /// Logs what the lanes of a warp are about to overwrite.
    #[cold]
    pub fn log_store(&mut self, warp: usize, span: &Span<'_>) {
        let (space, bytes) = (span.window().space(), span.bytes().min(8));
        for lane in lanes::each(span.lanes()) {
            for offset in (0..span.bytes()).step_by(8) {
                let location = Location {
                    address: space.generic_base() + span.address(lane) + offset,
                    bytes,
                    thread: usize::from(space == Space::Local) * (warp * WARP + lane),
                };
                if self.overwritten.len() < MOST_LOGGED {
                    let old = || span.load(lane, offset, bytes);
                    self.overwritten.entry(location).or_insert_with(old);
                }
            }
        }
    }

    fn has_restored_memory(&self, read: impl Fn(Location) -> Option<u64>) -> bool {
        let mut logged = self.overwritten.iter();
        logged.len() < MOST_LOGGED && logged.all(|(&location, &old)| read(location) == Some(old))
    }
}

impl CycleSearch {
    pub fn new() -> Self {
        Self {
            snapshot: Vec::new(),
            taken_at: 0,
            expires_at: FIRST_SNAPSHOT,
            trial: None,
            give_up_at: 0,
            counted_in: None,
        }
    }

    /// Starts the search now, for a block that seems to wait for another.
    pub fn hurry(&mut self) {
        if self.taken_at == 0 {
            self.expires_at = 0;
        }
    }

    /// Ends any trial, since another block of the cluster has acted on this one.
    pub fn interrupt(&mut self, now: u64) {
        if self.trial.is_some() {
            self.give_up(now);
        }
    }

    /// Looks at the block between two rounds.
    pub fn is_endless(
        &mut self,
        now: u64,
        warps: &[Warp],
        stalls: &Stalls,
        in_cluster: bool,
        read: impl Fn(Location) -> Option<u64>,
    ) -> bool {
        let age = now - self.taken_at;
        let repeats = !self.snapshot.is_empty() && self.snapshot.iter().zip(warps).all(is_same);
        match &self.trial {
            None if repeats => {
                self.give_up_at = now + (now / 4).max(8 * age);
                self.start_trial(now, age, warps, stalls);
            }
            None if now >= self.expires_at => self.take_snapshot(now, now, warps),
            None => {}
            Some(trial) if repeats && trial.has_restored_memory(read) => {
                if !trial.synchronises {
                    return true;
                }
                // Blocks that change memory might free each other, in another order of their turns.
                // And `stalls` counts whole clusters.
                if trial.changes_global || in_cluster {
                    let is_alone = !in_cluster && stalls.has_one_block_left(trial.epoch);
                    self.give_up(now);
                    return is_alone;
                }
                let is_new = self.counted_in.replace(trial.epoch) != Some(trial.epoch);
                if stalls.are_all_stalled(trial.epoch, is_new) {
                    return true;
                }
                self.give_up_at = now + 8 * age;
                self.start_trial(now, age, warps, stalls);
            }
            Some(_) if now >= self.give_up_at => self.give_up(now),
            Some(_) if now >= self.expires_at => self.start_trial(now, 2 * age, warps, stalls),
            Some(_) => {}
        }
        false
    }

    fn start_trial(&mut self, now: u64, lifetime: u64, warps: &[Warp], stalls: &Stalls) {
        if self.trial.as_ref().is_none_or(|last| last.changes_global) {
            stalls.note_changes();
        }
        self.trial = Some(Trial {
            overwritten: BTreeMap::new(),
            synchronises: false,
            changes_global: false,
            epoch: stalls.epoch(),
        });
        self.take_snapshot(now, lifetime, warps);
    }

    fn take_snapshot(&mut self, now: u64, lifetime: u64, warps: &[Warp]) {
        self.snapshot = warps.to_vec();
        (self.taken_at, self.expires_at) = (now, now + lifetime);
    }

    fn give_up(&mut self, now: u64) {
        self.snapshot.clear();
        (self.trial, self.expires_at) = (None, 2 * now);
    }
}

fn is_same((old, new): (&Warp, &Warp)) -> bool {
    let polling = |warp: &Warp| (warp.spin.polled, warp.spin.fenced);
    old.flow == new.flow && polling(old) == polling(new) && old.registers == new.registers
}
