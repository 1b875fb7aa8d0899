//! Gives launches to the backend.

use std::sync::Arc;
use std::time::Duration;

use super::access::{Access, Usage};
use super::journal::Operation;
use super::plan::Plan;
use super::probe::Probe;
use super::spoiled::Failure;
use super::state::Queue;
use crate::backend::Opaque;
use crate::error::{Error, Result};
use crate::program::Program;

impl Queue {
    /// Whether work with these accesses would meet data that a fault has spoiled.
    pub fn meets_spoiled(&self, accesses: &[Access]) -> bool {
        self.ledger.lock().meets_spoiled(accesses)
    }

    /// Queues a launch whose failure is told later, even by a device that runs it at once.
    pub fn enqueue(&mut self, program: &Arc<Program>, plan: &mut Plan) -> Result<()> {
        match self.meets_spoiled(&plan.accesses) {
            true => self.run_to_end(program, plan, false).map(drop),
            false => self.submit(program, plan, false).map(drop),
        }
    }

    /// Launches and waits. Gives the kernel's time if it is `timed`.
    pub fn run(
        &mut self,
        program: &Arc<Program>,
        plan: &mut Plan,
        timed: bool,
    ) -> Result<Duration> {
        // Only a failure that has shown can be mended by overwriting.
        let mut accesses = plan.accesses.iter();
        if !self.backend.is_synchronous()
            && accesses.any(|access| matches!(access.usage, Usage::Write(_)))
            && self.ledger.lock().journal(self.id).len() > 0
        {
            self.inspect(&plan.accesses)?;
        }
        self.run_to_end(program, plan, timed)?
            .map_err(|failure| failure.tell())
    }

    /// A launch whose input is known to be spoiled is left out, since it might never end.
    fn run_to_end(
        &mut self,
        program: &Arc<Program>,
        plan: &mut Plan,
        timed: bool,
    ) -> Result<Result<Duration, Arc<Failure>>> {
        if let Some(failure) = self.screen(&plan.accesses)? {
            self.spoil(&plan.accesses, failure.clone())?;
            return Ok(Err(failure));
        }
        let probe = Probe::plant(self, &plan.accesses)?;
        let marks = self.submit(program, plan, timed)?;
        self.settle()?;
        if let Some(failure) = self.ledger.lock().journal(self.id).last_failure.take() {
            return Ok(Err(failure));
        }
        if let Some(probe) = probe {
            probe.collect(self)?;
        }
        match marks {
            Some([start, end]) => self.backend.elapsed(&start, &end).map(Ok),
            None => Ok(Ok(Duration::ZERO)),
        }
    }

    /// Gives the marks before and after the launch if it is `timed`.
    fn submit(
        &mut self,
        program: &Arc<Program>,
        plan: &mut Plan,
        timed: bool,
    ) -> Result<Option<[Opaque; 2]>> {
        let slot = self.begin(&plan.accesses, 1)?;
        plan.set_fault_slot(program, self.slot_address(slot));
        let mut dispatch = plan.dispatch(program);
        dispatch.report = Some(slot);
        let (backend, kernel) = self.kernel(program)?;
        if timed {
            backend.prepare(&mut kernel.module, &dispatch)?;
        }
        let start = timed.then(|| backend.mark()).transpose()?;
        let launched = (plan.copies.before.iter())
            .try_for_each(|copy| backend.copy_rows(copy))
            .and_then(|()| backend.launch(&mut kernel.module, &dispatch));
        // Only these two stop a launch that has begun.
        let finding = match launched {
            Ok(()) => None,
            Err(error @ Error::Sanitizer(_)) => Some(Box::new(error)),
            Err(error @ Error::OutOfMemory(_)) if backend.is_synchronous() => Some(Box::new(error)),
            Err(error) if plan.copies.before.is_empty() => return Err(error),
            // The journal will not know of the copies, so their arrays could be freed under them.
            Err(error) => return backend.wait().and(Err(error)),
        };
        let copied = (plan.copies.after.iter()).try_for_each(|copy| backend.copy_rows(copy));
        let end = timed.then(|| backend.mark()).transpose();
        let info = program.info.clone();
        self.log(Operation::Launch { info, finding }, &plan.accesses)?;
        copied?;
        Ok(start.zip(end?).map(<[Opaque; 2]>::from))
    }
}
