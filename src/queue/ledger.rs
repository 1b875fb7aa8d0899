//! Follows each failure to the data that it spoils.
//!
//! A fault shows only after its launch has finished, when later work may have used the results. So
//! each queue writes its work in a [`Journal`]. Once an entry has finished it is *retired*, in
//! order: it passes the taint of what it read, or its own fault, on to what it wrote.
//!
//! Queues that share buffers share a ledger. Their journals also tell which work of one the next
//! work of another must wait for.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use smallvec::SmallVec;

use super::access::{Access, Home, Usage};
use super::journal::{Journal, Operation, Position, QueueId};
use super::spoiled::{Failure, Spoiled, Taint};
use crate::backend::Signal;
use crate::error::Result;

/// A handle to a ledger, whose lock is never held while waiting.
#[derive(Clone, Default)]
pub(crate) struct SharedLedger(Arc<Mutex<Ledger>>);

#[derive(Default)]
pub(super) struct Ledger {
    journals: BTreeMap<QueueId, Journal>,
    /// How many queues there have been.
    opened: QueueId,
    /// As of the entries that have been retired.
    pub spoiled: Spoiled,
}

/// A position of a queue, and the signal that is raised there.
pub(super) type Milestone = (QueueId, Position, Arc<dyn Signal>);

impl SharedLedger {
    pub(super) fn lock(&self) -> MutexGuard<'_, Ledger> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub fn is(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.0, &other.0)
    }

    /// Waits until the host may make an access to pinned memory, and for no other work.
    pub fn wait_for_host(&self, access: Access) -> Result<()> {
        let milestones = self.lock().conflicts(&[access], None);
        for (queue, position, signal) in milestones {
            signal.wait()?;
            self.lock().retire(queue, position);
        }
        let failure = self.lock().failure_read_by(&[access]);
        failure.map_or(Ok(()), |failure| Err(failure.tell()))
    }
}

impl Ledger {
    pub fn open(&mut self, journal: Journal) -> QueueId {
        self.opened += 1;
        self.journals.insert(self.opened, journal);
        self.opened
    }

    pub fn close(&mut self, queue: QueueId) -> Option<Journal> {
        for journal in self.journals.values_mut() {
            journal.forget(queue);
        }
        self.journals.remove(&queue)
    }

    pub fn is_shared(&self) -> bool {
        self.journals.len() > 1
    }

    pub fn journal(&mut self, queue: QueueId) -> &mut Journal {
        self.journals.get_mut(&queue).expect("its queue is open")
    }

    /// What must be reached before `accesses` are made, by a queue or else by the host.
    pub fn conflicts(&self, accesses: &[Access], by: Option<QueueId>) -> SmallVec<[Milestone; 2]> {
        let others = self.journals.iter().filter(|&(&id, _)| Some(id) != by);
        let milestones = others.filter_map(|(&id, journal)| {
            let since = by.map_or(0, |by| self.journals[&by].followed(id));
            let (position, signal) =
                journal.signal_from(journal.last_conflict(accesses, since)?)?;
            Some((id, position, signal))
        });
        milestones.collect()
    }

    /// Whether spoiled data could outlive work with these accesses.
    pub fn meets_spoiled(&self, accesses: &[Access]) -> bool {
        let meets = |access: &Access| {
            access.usage != Usage::Overwrite && self.spoiled.within(access.range()).next().is_some()
        };
        !self.spoiled.is_empty() && accesses.iter().any(meets)
    }

    pub fn failure_read_by(&self, accesses: &[Access]) -> Option<Arc<Failure>> {
        let reads = accesses.iter().filter(|access| access.reads());
        self.failures_in(reads).next().cloned()
    }

    /// Retires the entries of a queue that is known to have reached `position`.
    pub fn retire(&mut self, queue: QueueId, position: Position) {
        while let Some(journal) = self.journals.get_mut(&queue)
            && journal.start < position
        {
            // The other queue had got there before this one went on.
            if let Some(&Operation::Follow(other, reached)) = journal.first() {
                self.retire(other, reached);
            }
            let journal = self.journal(queue);
            let at = journal.start;
            let Some((work, accesses)) = journal.pop() else {
                return;
            };
            self.apply(queue, at, work, &accesses);
        }
    }

    /// Retires what the queue's signals say has finished, without waiting.
    pub fn retire_finished(&mut self, queue: QueueId) -> Result<()> {
        while let Some((position, signal)) = self.journal(queue).signal_from(0)
            && signal.is_raised()?
        {
            self.retire(queue, position);
        }
        Ok(())
    }

    fn apply(&mut self, queue: QueueId, at: Position, work: Operation, accesses: &[Access]) {
        let failure = match work {
            Operation::Follow(..) => return,
            Operation::Copy => return self.copy(&accesses[0], &accesses[1]),
            Operation::Release => return accesses.iter().for_each(|access| self.release(access)),
            Operation::Plain => self.failure_read_by(accesses),
            Operation::Skipped(failure) => Some(failure),
            Operation::Launch { info, finding } => {
                // A fault goes first: the access that it skipped may be the cause of the finding.
                let fault = self.journal(queue).take_fault(at, &info);
                let own = fault.or(finding.map(|finding| *finding));
                self.blame(queue, own.map(Failure::new), accesses)
            }
        };
        for access in accesses {
            match &failure {
                Some(failure) if access.writes() => {
                    let (failure, lasts) = (failure.clone(), access.home != Home::Cudarc);
                    self.spoiled.spoil(access.range(), Taint { failure, lasts });
                }
                None if access.usage == Usage::Overwrite => self.spoiled.clear(access.range()),
                _ => {}
            }
        }
        if let Some(failure) = failure {
            self.journal(queue).add_untold(at, &failure);
        }
    }

    /// The failure that spoils a launch's results.
    fn blame(
        &mut self,
        queue: QueueId,
        own: Option<Arc<Failure>>,
        accesses: &[Access],
    ) -> Option<Arc<Failure>> {
        // Wrong input may well be why it failed.
        let inherited = self.failure_read_by(accesses);
        self.journal(queue).last_failure = inherited.clone().or(own.clone());
        // So that a loop of launches that all fail on one array is one error.
        inherited.or_else(|| {
            let own = own?;
            let kept = accesses
                .iter()
                .filter(|access| access.usage != Usage::Overwrite);
            let earlier = self.failures_in(kept).find(|failure| !failure.is_told());
            Some(earlier.cloned().unwrap_or(own))
        })
    }

    fn copy(&mut self, from: &Access, to: &Access) {
        let parts = self.spoiled.parts(from.range());
        self.spoiled.clear(to.range());
        for (part, taint) in parts {
            let moved = |address| address - from.start + to.start;
            self.spoiled
                .spoil(moved(part.start)..moved(part.end), taint);
        }
    }

    fn release(&mut self, access: &Access) {
        for (part, Taint { failure, .. }) in self.spoiled.parts(access.range()) {
            let lasts = false;
            self.spoiled.spoil(part, Taint { failure, lasts });
        }
    }

    fn failures_in<'a>(
        &self,
        accesses: impl Iterator<Item = &'a Access>,
    ) -> impl Iterator<Item = &Arc<Failure>> {
        let parts = accesses.flat_map(|access| self.spoiled.within(access.range()));
        parts.map(|(_, taint)| &taint.failure)
    }
}
