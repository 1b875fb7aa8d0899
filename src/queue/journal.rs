//! The work that one queue has been given, and is not yet known to have finished.

use std::collections::VecDeque;
use std::sync::Arc;

use warpforth_abi::KernelInfo;

use super::access::{Access, Accesses};
use super::spoiled::Failure;
use crate::backend::{Mailbox, Signal};
use crate::error::Error;
use crate::fault::Fault;

/// So many failures wait for `synchronize`. Later ones only spoil their data.
const MOST_UNTOLD: usize = 1024;

/// A place in a queue: the number of entries before it.
pub(crate) type Position = u64;

/// Tells apart the queues that share buffers.
pub(super) type QueueId = u64;

/// What an entry does to the memory that it accesses.
pub(super) enum Operation {
    /// What it writes is made from what it reads.
    Plain,
    /// Its second access gets the bytes of its first.
    Copy,
    /// As `Plain`, and it may fault. It reports through the slot for its position.
    Launch {
        info: Arc<KernelInfo>,
        /// What the sanitizer said.
        finding: Option<Box<Error>>,
    },
    /// It was left out, because this failure spoiled its input.
    Skipped(Arc<Failure>),
    /// Its memory goes back to the library that lent it.
    Release,
    /// The queue waits until another has reached a position.
    Follow(QueueId, Position),
}

struct Entry {
    work: Operation,
    /// How many of the journal's accesses are its own.
    accesses: usize,
    /// Raised when it has finished.
    signal: Option<Arc<dyn Signal>>,
}

pub(super) struct Journal {
    entries: VecDeque<Entry>,
    accesses: VecDeque<Access>,
    /// The position of the first entry.
    pub start: Position,
    /// How far the latest signal vouches for the queue.
    pub signalled: Position,
    /// How far this queue has been made to wait for each of the others.
    followed: Vec<(QueueId, Position)>,
    mailbox: Mailbox,
    /// The number of fault slots, which entries use in a ring.
    slots: usize,
    /// Slots that a fault has claimed, which must be cleared before their next use.
    pub claimed_slots: Vec<usize>,
    /// Failures of this queue's work, each with the position at which it was met.
    untold: VecDeque<(Position, Arc<Failure>)>,
    /// What went wrong in the latest launch to be retired.
    pub last_failure: Option<Arc<Failure>>,
}

impl Journal {
    pub fn new(mailbox: Mailbox, slots: usize) -> Self {
        Self {
            entries: VecDeque::with_capacity(slots),
            accesses: VecDeque::with_capacity(2 * slots),
            start: 0,
            signalled: 0,
            followed: Vec::new(),
            mailbox,
            slots,
            claimed_slots: Vec::new(),
            untold: VecDeque::new(),
            last_failure: None,
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// The position of the next entry.
    pub fn end(&self) -> Position {
        self.start + self.entries.len() as Position
    }

    pub fn slot(&self, position: Position) -> usize {
        (position % self.slots as Position) as usize
    }

    pub fn push(&mut self, work: Operation, accesses: &[Access]) {
        if let Operation::Follow(queue, position) = work {
            self.forget(queue);
            self.followed.push((queue, position));
        }
        self.accesses.extend(accesses);
        self.entries.push_back(Entry {
            work,
            accesses: accesses.len(),
            signal: None,
        });
    }

    /// Keeps a signal that follows the last entry.
    pub fn add_signal(&mut self, signal: Arc<dyn Signal>) {
        self.signalled = self.end();
        if let Some(last) = self.entries.back_mut() {
            last.signal = Some(signal);
        }
    }

    pub fn first(&self) -> Option<&Operation> {
        self.entries.front().map(|entry| &entry.work)
    }

    /// Removes the first entry, which has finished.
    pub fn pop(&mut self) -> Option<(Operation, Accesses)> {
        let entry = self.entries.pop_front()?;
        self.start += 1;
        Some((entry.work, self.accesses.drain(..entry.accesses).collect()))
    }

    /// The fault that the launch at `position`, which has finished, reported.
    pub fn take_fault(&mut self, position: Position, info: &KernelInfo) -> Option<Error> {
        let slot = self.slot(position);
        let report = self.mailbox.take(slot)?;
        self.claimed_slots.push(slot);
        Some(match Fault::new(info, &report) {
            Some(fault) => Error::Fault(Box::new(fault)),
            None => Error::Driver(format!("a kernel left a garbled fault report: {report:?}")),
        })
    }

    pub fn forget(&mut self, queue: QueueId) {
        self.followed.retain(|&(other, _)| other != queue);
    }

    pub fn followed(&self, queue: QueueId) -> Position {
        let known = self.followed.iter().find(|&&(other, _)| other == queue);
        known.map_or(0, |&(_, position)| position)
    }

    /// The position after the last entry, from `since` on, that conflicts with any of `accesses`.
    pub fn last_conflict(&self, accesses: &[Access], since: Position) -> Option<Position> {
        let mut earlier = self.accesses.iter().rev();
        let positions = (self.start.max(since)..self.end()).rev();
        for (position, entry) in positions.zip(self.entries.iter().rev()) {
            let conflicts = |theirs| accesses.iter().any(|ours| ours.conflicts_with(theirs));
            if earlier.by_ref().take(entry.accesses).any(conflicts) {
                return Some(position + 1);
            }
        }
        None
    }

    /// The first signal that vouches for the queue up to `position`, and how far it does.
    pub fn signal_from(&self, position: Position) -> Option<(Position, Arc<dyn Signal>)> {
        let skipped = position.saturating_sub(self.start + 1) as usize;
        let mut entries = (self.start + 1..).zip(&self.entries).skip(skipped);
        entries.find_map(|(end, entry)| Some((end, entry.signal.clone()?)))
    }

    pub fn add_untold(&mut self, position: Position, failure: &Arc<Failure>) {
        self.untold.retain(|(_, failure)| !failure.is_told());
        let is_known = |(_, known): &(_, Arc<Failure>)| Arc::ptr_eq(known, failure);
        if self.untold.len() < MOST_UNTOLD && !self.untold.iter().any(is_known) {
            self.untold.push_back((position, failure.clone()));
        }
    }

    /// The first failure, from `since` on, that nobody has been told of.
    pub fn tell(&mut self, since: Position) -> Option<Error> {
        self.untold.retain(|(_, failure)| !failure.is_told());
        let first = self.untold.iter().find(|(position, _)| *position >= since);
        first.map(|(_, failure)| failure.tell())
    }
}
