//! Bounds the work of lowering, so that no source takes long.

use crate::limits;

/// How much work is allowed, or how much was done.
#[derive(Clone, Copy, Default)]
pub(crate) struct Work {
    /// Words run.
    pub steps: u64,
    /// The size of the IR.
    pub operations: usize,
}

impl Work {
    pub const KERNEL: Work = Work {
        steps: limits::STEPS,
        operations: limits::OPERATIONS,
    };
    pub const FILE: Work = Work {
        steps: limits::FILE_STEPS,
        operations: limits::FILE_OPERATIONS,
    };

    pub fn less(self, done: Work) -> Work {
        Work {
            steps: self.steps.saturating_sub(done.steps),
            operations: self.operations.saturating_sub(done.operations),
        }
    }

    /// What one kernel may use of this.
    pub fn for_kernel(self) -> Work {
        Work {
            steps: self.steps.min(Work::KERNEL.steps),
            operations: self.operations.min(Work::KERNEL.operations),
        }
    }
}

pub(super) struct Fuel {
    pub budget: Work,
    /// The steps taken so far.
    pub burnt: u64,
}

impl Fuel {
    pub fn new(budget: Work) -> Fuel {
        Fuel { budget, burnt: 0 }
    }

    /// Counts work. If that passes the budget, the next word fails.
    pub fn burn(&mut self, steps: usize) {
        self.burnt += steps as u64;
    }

    /// Counts a quick pass over some things, each far less work than a word.
    pub fn burn_for_scan(&mut self, count: usize) {
        self.burn(count / 16);
    }

    pub fn is_half_spent(&self) -> bool {
        self.burnt > self.budget.steps / 2
    }
}
