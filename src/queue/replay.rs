//! Launches that are repeated, as a graph where the device has graphs.
//!
//! A graph's launches have fault slots of their own, whose addresses are fixed. Before each replay
//! the queue's next slots are copied over them, which clears them and points them to the reports of
//! this replay. So a fault of one replay neither stops the next nor is blamed on it.

use std::sync::Arc;

use super::access::Access;
use super::journal::Operation;
use super::plan::Plan;
use super::state::{Queue, SIGNAL_PERIOD, SLOT_BYTES};
use crate::backend::Graph;
use crate::error::Result;
use crate::program::Program;

/// Launches that fit the journal together.
pub(crate) struct Batch {
    /// Declared first, to be dropped before the kernels that it refers to.
    graph: Option<Box<dyn Graph>>,
    steps: Vec<(Arc<Program>, Plan)>,
    /// Those of all the steps.
    accesses: Vec<Access>,
    /// The address of a fault slot for each step.
    slots: u64,
}

impl Batch {
    pub const MOST_STEPS: usize = SIGNAL_PERIOD;

    /// The size of the memory that so many steps need.
    pub fn memory_bytes(steps: usize) -> usize {
        steps * SLOT_BYTES
    }

    /// `memory` is the address of [`Batch::memory_bytes`], which must outlive the batch.
    pub fn new(
        queue: &mut Queue,
        mut steps: Vec<(Arc<Program>, Plan)>,
        memory: u64,
    ) -> Result<Self> {
        let mut graph = queue.backend.graph()?;
        if let Some(graph) = &mut graph {
            for (slot, (program, plan)) in (memory..).step_by(SLOT_BYTES).zip(&mut steps) {
                let (_, kernel) = queue.kernel(program)?;
                plan.set_fault_slot(program, slot);
                (plan.copies.before.iter()).try_for_each(|copy| graph.add_copy(copy))?;
                graph.add(&mut kernel.module, &plan.dispatch(program))?;
                (plan.copies.after.iter()).try_for_each(|copy| graph.add_copy(copy))?;
            }
            graph.finish()?;
        }
        let accesses = steps.iter().flat_map(|(_, plan)| &plan.accesses);
        Ok(Self {
            graph,
            accesses: accesses.copied().collect(),
            steps,
            slots: memory,
        })
    }

    pub fn len(&self) -> usize {
        self.steps.len()
    }

    pub fn replay(&mut self, queue: &mut Queue) -> Result<()> {
        let is_suspect = queue.ledger.lock().meets_spoiled(&self.accesses);
        let Some(graph) = self.graph.as_mut().filter(|_| !is_suspect) else {
            let mut steps = self.steps.iter_mut();
            return steps.try_for_each(|(program, plan)| queue.enqueue(program, plan));
        };
        let count = self.steps.len();
        let first = queue.begin(&self.accesses, count)?;
        let before_wrap = count.min(queue.slot_count - first);
        for (step, slot, count) in [
            (0, first, before_wrap),
            (before_wrap, 0, count - before_wrap),
        ] {
            if count > 0 {
                let (to, from) = (
                    self.slots + (step * SLOT_BYTES) as u64,
                    queue.slot_address(slot),
                );
                queue.backend.copy(to, from, count * SLOT_BYTES)?;
            }
        }
        graph.launch()?;
        queue.log_all(self.steps.iter().map(|(program, plan)| {
            let (info, finding) = (program.info.clone(), None);
            (Operation::Launch { info, finding }, &plan.accesses[..])
        }))
    }
}
