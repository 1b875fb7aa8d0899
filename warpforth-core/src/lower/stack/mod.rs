//! The compile-time stack.

mod cells;
mod dynamic;
mod state;

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::lower::cell::Cell;
use crate::lower::lowerer::{Lowerer, Step, Stop};

pub(super) use cells::Cells;
pub(super) use dynamic::UNDERFLOW;
pub(super) use state::State;

impl Lowerer<'_> {
    pub fn push(&mut self, cell: Cell) -> Step {
        self.state.stack.push(cell);
        let depth = self.state.stack.len();
        if self.code.stack_array.is_some() && depth as i64 > limits::DYNAMIC_STACK_CELLS {
            self.spill(0);
        } else if depth > limits::STACK_DEPTH {
            return Err(self.too_deep("stack"));
        }
        Ok(())
    }

    pub fn too_deep(&self, stack: &str) -> Stop {
        let message = format!(
            "the {stack} is past the limit of {} cells",
            limits::STACK_DEPTH
        );
        let error = Diagnostic::error(self.calls.word, message);
        self.limit(error.help("keep the data in a `\\! private` array"))
    }

    /// Checks for one cell, and takes it.
    pub fn take(&mut self) -> Step<Cell> {
        self.need(1, None)?;
        Ok(self.state.pop())
    }

    /// Makes sure that the stack holds this many cells, if need be by an error and poison.
    pub fn need(&mut self, count: usize, effect: Option<&str>) -> Step {
        let depth = self.state.stack.len();
        if depth >= count {
            if depth - count < self.calls.lowest {
                self.calls.lowest = depth - count;
            }
            return Ok(());
        }
        if self.input.is_alone() {
            return Err(Stop::NeedsMore);
        }
        if self.code.stack_array.is_some() && !self.state.is_lost {
            self.refill(count - depth);
            return Ok(());
        }
        self.report_underflow(count, effect);
        let missing = vec![self.poison(); count - depth];
        self.state.stack.prepend(&missing);
        self.state.epoch = self.control.next_epoch();
        Ok(())
    }

    pub fn report_underflow(&mut self, needed: usize, effect: Option<&str>) {
        // With poison on the stack, an earlier error is the likely cause.
        if self.state.is_lost || self.state.stack.above(0).iter().any(Cell::is_poison) {
            return;
        }
        self.fuel.burn(limits::STEPS_PER_STRUCTURE);
        let error = self.checker().underflow(needed, effect);
        if !self.input.is_guessing() {
            self.reporter.add(error, None);
        }
    }

    /// Gives up on knowing the stack, after an error.
    pub fn lose_stack(&mut self) {
        self.state.stack.clear();
        self.state.is_lost = true;
        self.state.epoch = self.control.next_epoch();
    }
}
