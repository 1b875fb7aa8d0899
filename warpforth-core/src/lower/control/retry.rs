//! Throws away an attempt at some code.

use crate::lower::lowerer::Lowerer;
use crate::lower::stack::State;

/// What must be put back when an attempt is thrown away.
pub(super) struct Checkpoint {
    state: State,
    operations: usize,
    pub diagnostics: usize,
    breaks: usize,
}

impl Lowerer<'_> {
    pub(super) fn checkpoint(&self) -> Checkpoint {
        Checkpoint {
            state: self.state.clone(),
            operations: self.code.operations(),
            diagnostics: self.reporter.mark(),
            breaks: self.control.breaks.len(),
        }
    }

    pub(super) fn go_back(&mut self, checkpoint: &Checkpoint) {
        let wasted = self.code.operations() - checkpoint.operations;
        self.code.discarded += wasted;
        self.fuel.burn(wasted);
        self.state = checkpoint.state.clone();
        self.reporter.go_back(checkpoint.diagnostics);
        self.control.breaks.truncate(checkpoint.breaks);
    }
}
