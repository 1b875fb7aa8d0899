//! The queue's work on memory, other than launches.

use std::sync::Arc;

use super::access::{Access, Usage};
use super::journal::Operation;
use super::spoiled::Failure;
use super::state::Queue;
use crate::backend::Backend;
use crate::error::Result;

impl Queue {
    /// Copies from the host, with no entry in the journal.
    pub fn upload(&mut self, address: u64, from: &[u8]) -> Result<()> {
        if from.is_empty() {
            return Ok(());
        }
        self.transfers.uploads += 1;
        self.transfers.uploaded_bytes += from.len() as u64;
        self.backend.write(address, from)
    }

    /// Copies to the host, with no entry in the journal.
    pub fn download(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        self.transfers.downloads += 1;
        self.transfers.downloaded_bytes += to.len() as u64;
        self.backend.read(address, to)
    }

    /// Does `work`, which makes the access, in order with the other queues.
    pub fn perform(
        &mut self,
        access: Access,
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.perform_all(&[access], work)
    }

    /// As [`Queue::perform`], for work whose writes are made from all its reads.
    pub fn perform_all(
        &mut self,
        accesses: &[Access],
        work: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        self.begin(accesses, 1)?;
        work(self)?;
        self.log(Operation::Plain, accesses)
    }

    /// Copies between two equally long ranges.
    pub fn copy(&mut self, to: Access, from: Access) -> Result<()> {
        self.begin(&[from, to], 1)?;
        let bytes = (to.end - to.start) as usize;
        self.backend.copy(to.start, from.start, bytes)?;
        self.log(Operation::Copy, &[from, to])
    }

    /// Frees memory with `free`, which must follow the queue's order, once no queue uses it.
    pub fn free(&mut self, access: Access, free: impl FnOnce(&mut dyn Backend)) {
        // The entry comes first, since another queue may get the address as soon as it is free. If
        // the driver fails, leaking the memory is safe, and the next call says why.
        if self.perform(access, |_| Ok(())).is_ok() {
            free(&mut *self.backend);
        }
    }

    /// Orders the queue after all uses of memory that goes back to another library.
    pub fn release(&mut self, access: Access) {
        let begun = self.begin(&[access], 1);
        let _ = begun.and_then(|_| self.log(Operation::Release, &[access]));
    }

    /// Notes that memory was to be written from data that `failure` spoiled.
    pub fn spoil(&mut self, accesses: &[Access], failure: Arc<Failure>) -> Result<()> {
        self.begin(accesses, 1)?;
        self.log(Operation::Skipped(failure), accesses)
    }

    /// Waits for the queue and for all that comes before `accesses`. Gives the failure that has
    /// spoiled what they read.
    pub fn inspect(&mut self, accesses: &[Access]) -> Result<Option<Arc<Failure>>> {
        self.begin(accesses, 0)?;
        self.settle()?;
        let mut ledger = self.ledger.lock();
        if !ledger.meets_spoiled(accesses) {
            return Ok(None);
        }
        ledger.spoiled.forget_told();
        Ok(ledger.failure_read_by(accesses))
    }

    /// As [`Queue::inspect`], but waits only if some of the memory is already known to be spoiled.
    pub fn screen(&mut self, accesses: &[Access]) -> Result<Option<Arc<Failure>>> {
        let is_suspect = self.ledger.lock().meets_spoiled(accesses);
        match is_suspect {
            true => self.inspect(accesses),
            false => Ok(None),
        }
    }

    /// Copies to the host, unless the data is spoiled: then gives the failure, untold.
    pub fn read(&mut self, from: Access, to: &mut [u8]) -> Result<Option<Arc<Failure>>> {
        debug_assert_eq!(from.usage, Usage::Read);
        let failure = self.inspect(&[from])?;
        if failure.is_none() {
            self.download(from.start, to)?;
        }
        Ok(failure)
    }
}
