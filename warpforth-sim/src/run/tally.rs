//! What a worker has counted, printed and found.

use crate::Counters;
use crate::finding::Finding;

pub(super) struct Tally {
    pub steps: u64,
    pub thread_instructions: u64,
    /// Since a block was last set aside.
    pub atomic_changed_memory: bool,
    /// By instruction, if profiling.
    pub counters: Option<Vec<Counters>>,
    /// By block.
    pub output: Vec<(u64, String)>,
    pub finding: Option<Box<Finding>>,
}

impl Tally {
    pub fn merge(&mut self, other: Self) {
        self.thread_instructions += other.thread_instructions;
        for (own, other) in self
            .counters
            .iter_mut()
            .flatten()
            .zip(other.counters.into_iter().flatten())
        {
            *own += other;
        }
        self.output.extend(other.output);
        let findings = self.finding.take().into_iter().chain(other.finding);
        self.finding = findings.min_by_key(|finding| finding.step.block);
    }
}
