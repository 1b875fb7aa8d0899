//! A backend, with its journal and its loaded kernels.

use std::any::Any;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::mem::offset_of;
use std::sync::{Arc, Weak};

use warpforth_abi::FaultSlot;

use super::access::{Access, Home};
use super::choice::Chooser;
use super::journal::{Journal, Operation, Position, QueueId};
use super::ledger::SharedLedger;
use crate::backend::{Backend, Mailbox, Opaque};
use crate::element;
use crate::error::{Error, Result};
use crate::program::Program;

/// A signal follows this many entries at the latest, so that a full journal need not wait for all.
pub(super) const SIGNAL_PERIOD: usize = Mailbox::REPORTS / 4;

/// Other queues search a journal, so one that has siblings drops finished work this often.
const TIDYING_PERIOD: Position = 32;

pub(super) const SLOT_BYTES: usize = size_of::<FaultSlot>();

/// How often, and how much, array data has crossed between a device and the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Transfers {
    pub uploads: u64,
    pub uploaded_bytes: u64,
    pub downloads: u64,
    pub downloaded_bytes: u64,
}

pub(crate) struct Queue {
    /// By [`Program::id`]. Declared before the backend, to be dropped before it.
    kernels: BTreeMap<u64, Loaded>,
    /// What the driver said of each module for Hopper that it refused, by [`Program::id`].
    refusals: BTreeMap<u64, String>,
    pub backend: Box<dyn Backend>,
    pub ledger: SharedLedger,
    pub(super) id: QueueId,
    /// The address of the ring of fault slots, each of which points to a report of the mailbox. No
    /// two unfinished launches have the same, so that a fault stops and names only its own.
    slots: u64,
    /// Their number, which is also the most entries that the journal holds.
    pub(super) slot_count: usize,
    pub transfers: Transfers,
}

/// A kernel on this device.
pub(crate) struct Loaded {
    pub module: Opaque,
    /// With the dynamic shared memory that it was made for.
    chooser: Option<(u32, Chooser)>,
    program: Weak<Program>,
}

impl Queue {
    /// A queue that shares buffers with the others of `ledger`.
    pub fn new(mut backend: Box<dyn Backend>, ledger: SharedLedger) -> Result<Self> {
        let slot_count = match backend.is_synchronous() {
            true => 1,
            false => Mailbox::REPORTS,
        };
        let mailbox = backend.mailbox().clone();
        let unclaimed = |index| {
            let mut words = [0; SLOT_BYTES / size_of::<u64>()];
            words[offset_of!(FaultSlot, report) / size_of::<u64>()] = mailbox.address(index);
            words
        };
        let ring: Vec<u64> = (0..slot_count).flat_map(unclaimed).collect();
        let slots = backend.allocate(slot_count * SLOT_BYTES)?;
        let id = ledger.lock().open(Journal::new(mailbox, slot_count));
        let mut queue = Self {
            kernels: BTreeMap::new(),
            refusals: BTreeMap::new(),
            backend,
            ledger,
            id,
            slots,
            slot_count,
            transfers: Transfers::default(),
        };
        queue.backend.write(slots, element::bytes(&ring))?;
        Ok(queue)
    }

    /// Another queue, on `backend`, that shares this one's buffers and starts after its work.
    pub fn sibling(&mut self, backend: Box<dyn Backend>) -> Result<Self> {
        let mut sibling = Self::new(backend, self.ledger.clone())?;
        // Work from before the buffers were shared has no signal, so this entry gives it one.
        self.begin(&[], 1)?;
        self.log(Operation::Plain, &[])?;
        let position = self.position();
        sibling.backend.follow(&*self.backend.signal()?)?;
        sibling.log(Operation::Follow(self.id, position), &[])?;
        Ok(sibling)
    }

    /// The backend, if it is a `B`.
    pub fn backend_as<B: Backend>(&mut self) -> Option<&mut B> {
        (&mut *self.backend as &mut dyn Any).downcast_mut()
    }

    /// Where the next work goes.
    pub fn position(&self) -> Position {
        self.ledger.lock().journal(self.id).end()
    }

    /// Waits for the queue, and returns the first failure from `since` on that nobody was told of.
    pub fn synchronize(&mut self, since: Position) -> Result<()> {
        self.settle()?;
        let failure = self.ledger.lock().journal(self.id).tell(since);
        failure.map_or(Ok(()), Err)
    }

    /// Whether all the work has finished, or the first failure that nobody has been told of.
    pub fn poll(&mut self) -> Result<bool> {
        let mut ledger = self.ledger.lock();
        let journal = ledger.journal(self.id);
        if journal.len() > 0 && journal.signalled < journal.end() {
            journal.add_signal(self.backend.signal()?);
        }
        ledger.retire_finished(self.id)?;
        let journal = ledger.journal(self.id);
        journal.tell(0).map_or(Ok(journal.len() == 0), Err)
    }

    /// Waits for the queue, and counts all memory as good.
    pub fn forget_faults(&mut self) -> Result<()> {
        self.settle()?;
        self.ledger.lock().spoiled.clear(0..u64::MAX);
        Ok(())
    }

    /// Waits for the queue, and retires all its work.
    pub(super) fn settle(&mut self) -> Result<()> {
        self.backend.wait()?;
        let mut ledger = self.ledger.lock();
        let end = ledger.journal(self.id).end();
        ledger.retire(self.id, end);
        Ok(())
    }

    /// Readies the queue for `entries` pieces of work with these accesses. Gives the number of the
    /// first one's fault slot.
    pub(super) fn begin(&mut self, accesses: &[Access], entries: usize) -> Result<usize> {
        let mut ledger = self.ledger.lock();
        if ledger.is_shared() {
            let milestones = ledger.conflicts(accesses, Some(self.id));
            drop(ledger);
            for (queue, position, signal) in milestones {
                self.make_room(1)?;
                self.backend.follow(&*signal)?;
                let work = Operation::Follow(queue, position);
                self.ledger.lock().journal(self.id).push(work, &[]);
            }
            ledger = self.ledger.lock();
        }
        if ledger.journal(self.id).len() + entries > self.slot_count {
            drop(ledger);
            self.make_room(entries)?;
            ledger = self.ledger.lock();
        }
        let journal = ledger.journal(self.id);
        while let Some(&slot) = journal.claimed_slots.last() {
            let claimed = self.slot_address(slot) + offset_of!(FaultSlot, claimed) as u64;
            self.backend.zero(claimed, size_of::<u32>())?;
            journal.claimed_slots.pop();
        }
        Ok(journal.slot(journal.end()))
    }

    /// Writes down work that the backend has been given since [`Queue::begin`].
    pub(super) fn log(&mut self, work: Operation, accesses: &[Access]) -> Result<()> {
        self.log_all([(work, accesses)])
    }

    pub(super) fn log_all<'a>(
        &mut self,
        entries: impl IntoIterator<Item = (Operation, &'a [Access])>,
    ) -> Result<()> {
        let mut ledger = self.ledger.lock();
        let is_shared = ledger.is_shared();
        let journal = ledger.journal(self.id);
        let (start, mut is_awaited) = (journal.end(), is_shared);
        for (work, accesses) in entries {
            is_awaited |= accesses.iter().any(|access| access.home == Home::Pinned);
            journal.push(work, accesses);
        }
        let end = journal.end();
        if self.backend.is_synchronous() {
            ledger.retire(self.id, end);
            return Ok(());
        }
        if is_awaited || end - journal.signalled.max(journal.start) >= SIGNAL_PERIOD as Position {
            match self.backend.signal() {
                Ok(signal) => journal.add_signal(signal),
                Err(_) => {
                    // Without a signal nobody could wait for the work later.
                    drop(ledger);
                    return self.settle();
                }
            }
        }
        if is_shared && start / TIDYING_PERIOD != end / TIDYING_PERIOD {
            ledger.retire_finished(self.id)?;
        }
        Ok(())
    }

    pub(super) fn slot_address(&self, slot: usize) -> u64 {
        self.slots + (slot * SLOT_BYTES) as u64
    }

    /// Waits for the oldest work until the journal can take so many more entries.
    fn make_room(&mut self, entries: usize) -> Result<()> {
        let mut ledger = self.ledger.lock();
        let journal = ledger.journal(self.id);
        let excess = (journal.len() + entries).saturating_sub(self.slot_count);
        if excess == 0 {
            return Ok(());
        }
        let signal = journal.signal_from(journal.start + excess as Position);
        drop(ledger);
        let Some((position, signal)) = signal else {
            return self.settle();
        };
        signal.wait()?;
        self.ledger.lock().retire(self.id, position);
        Ok(())
    }

    /// The backend and its form of a program, which is loaded if this is its first use.
    pub fn kernel(&mut self, program: &Arc<Program>) -> Result<(&mut dyn Backend, &mut Loaded)> {
        if !self.kernels.contains_key(&program.id) {
            self.load(program)?;
        }
        let loaded = self
            .kernels
            .get_mut(&program.id)
            .expect("it was just loaded");
        Ok((&mut *self.backend, loaded))
    }

    /// What picks the entry of a launch whose blocks use so much shared memory.
    pub fn chooser(&mut self, program: &Arc<Program>, shared_bytes: u32) -> Result<&mut Chooser> {
        let (backend, loaded) = self.kernel(program)?;
        let bytes = program.dynamic_shared_bytes(shared_bytes);
        // Only the grid of a persistent kernel depends on that.
        (loaded.chooser).take_if(|(known, _)| *known != bytes && program.info.is_persistent);
        let (_, chooser) = match &mut loaded.chooser {
            Some(known) => known,
            none => {
                let resident_blocks =
                    |entry, threads| backend.resident_blocks(&loaded.module, entry, threads, bytes);
                none.insert((bytes, Chooser::new(&program.info, resident_blocks)?))
            }
        };
        Ok(chooser)
    }

    /// Why the driver refused this code for Hopper, if it has.
    pub fn refusal(&self, program: &Program) -> Option<String> {
        self.refusals.get(&program.id).cloned()
    }

    #[cold]
    fn load(&mut self, program: &Arc<Program>) -> Result<()> {
        self.unload_dropped_kernels()?;
        let module = self.backend.load(program).inspect_err(|error| {
            if program.info.needs_hopper
                && let Error::Driver(why) | Error::Unsupported(why) = error
            {
                self.refusals.insert(program.id, why.trim_end().to_owned());
            }
        })?;
        let loaded = Loaded {
            chooser: None,
            module,
            program: Arc::downgrade(program),
        };
        self.kernels.insert(program.id, loaded);
        Ok(())
    }

    fn unload_dropped_kernels(&mut self) -> Result<()> {
        let is_alive = |loaded: &Loaded| loaded.program.strong_count() > 0;
        if !self.kernels.values().all(is_alive) {
            // Nothing can be queued meanwhile, so after this no dropped kernel is running.
            self.settle()?;
            self.kernels.retain(|_, loaded| is_alive(loaded));
        }
        Ok(())
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.backend.free(self.slots);
        // Modules and the mailbox must outlive running kernels. No caller is left to take an error.
        let _ = self.settle();
        let journal = self.ledger.lock().close(self.id);
        if let Some(error) = journal.and_then(|mut journal| journal.tell(0)) {
            let notice = "warpforth: a device was dropped with a failure that no call had returned";
            let _ = writeln!(io::stderr(), "{notice}:\n{error}");
        }
    }
}
