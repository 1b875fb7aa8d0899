//! The words that rearrange the stacks.

use crate::diagnostic::{Diagnostic, count, quote};
use crate::ir::{Binary, Compare, Type, Value};
use crate::limits;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::check::suggest_dynamic_stack;
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::lower::sorts;
use crate::lower::stack::UNDERFLOW;

/// The most cells that a shuffle takes, as `2SWAP` does.
const SHUFFLED_CELLS: usize = 4;

impl Lowerer<'_> {
    /// Runs a word that its stack comment defines, given the input behind each output.
    pub(super) fn shuffle(&mut self, mut count: usize, sources: &[usize]) -> Step {
        let mut inputs = [self.poison(); SHUFFLED_CELLS];
        while count > 0 {
            count -= 1;
            inputs[count] = self.state.pop();
        }
        for &source in sources {
            self.push(inputs[source])?;
        }
        Ok(())
    }

    /// `PICK`, or `ROLL` if it moves the cell.
    pub(super) fn pick(&mut self, moves: bool) -> Step {
        let index = self.state.pop();
        let depth = self.state.stack.len();
        let is_in_registers = |above: &i64| (0..depth as i64).contains(above);
        if let Some(above) = self.code.constant(index).filter(is_in_registers) {
            self.need(above as usize + 1, None)?;
            let position = depth - 1 - above as usize;
            let cell = self.state.stack[position];
            if moves {
                self.spend(above as usize / 2)?;
                let moved = self.state.stack.split_off(position);
                self.state.stack.extend(&moved[1..]);
            }
            return self.push(cell);
        }
        if self.state.is_lost {
            self.lose_stack();
            return Ok(());
        }
        if self.code.stack_array.is_some() {
            return self.pick_from_memory(index, moves);
        }
        match self.code.constant(index) {
            Some(above) if above < 0 => Err(Diagnostic::error(
                self.calls.word,
                format!("the index {above} is negative"),
            )
            .into()),
            None if depth > 0 => self.pick_at_run_time(index, moves),
            _ if self.input.is_alone() => Err(Stop::NeedsMore),
            above => {
                self.report_underflow(above.unwrap_or(0) as usize + 1, None);
                self.lose_stack();
                Ok(())
            }
        }
    }

    /// Selects among all the cells, so that the stack stays in registers.
    fn pick_at_run_time(&mut self, index: Cell, moves: bool) -> Step {
        let cells = self.state.stack.above(0);
        let depth = cells.len();
        self.spend(depth)?;
        let index = self.code.bits(index);
        let is_inside = self.code.ir.compare_with(Compare::ULt, index, depth as i64);
        self.code.require(is_inside, UNDERFLOW);

        let mut picked = cells[depth - 1];
        for (position, &cell) in cells[..depth - 1].iter().enumerate() {
            let above = (depth - 1 - position) as i64;
            let is_picked = self.code.ir.compare_with(Compare::Eq, index, above);
            picked = self.choose_blindly(is_picked, cell, picked);
            if moves {
                let stays = self.code.ir.compare_with(Compare::ULt, index, above);
                self.state.stack[position] = self.choose_blindly(stays, cell, cells[position + 1]);
            }
        }
        if moves {
            self.state.pop();
        }
        self.push(picked)
    }

    /// As `choose`, where the flag may well never pick one of the cells, so that sorts may differ.
    fn choose_blindly(&mut self, flag: Value, if_true: Cell, if_false: Cell) -> Cell {
        let mut chosen = self.choose(flag, if_true, if_false);
        let sorts = [if_true, if_false].map(|cell| sorts::sort(&self.code, cell));
        // A zero takes the other's sort at a join, but here it may be meant as either.
        if sorts.iter().any(|&sort| sort != chosen.sort) {
            chosen.sort = Sort::Unknown;
        }
        chosen
    }

    /// One of two cells, without a branch.
    fn choose(&mut self, flag: Value, if_true: Cell, if_false: Cell) -> Cell {
        if let Some(truth) = self.code.ir.bits(flag) {
            return if truth == 0 { if_false } else { if_true };
        }
        let kind = self.code.choose(flag, if_true, if_false);
        let sort = self.mixtures.meet(&self.code, if_true, if_false).sort;
        self.cell(kind, sort)
    }

    pub(super) fn select(&mut self) -> Step {
        let [if_true, if_false, flag] = self.state.pop_array();
        let flag = self.code.value(flag, Type::Bool);
        let chosen = self.choose(flag, if_true, if_false);
        self.push(chosen)
    }

    /// `?DUP`, where the parser found no test after it.
    pub(super) fn dup_if_nonzero(&mut self) -> Step {
        let cell = self.state.pop();
        self.push(cell)?;
        if self.code.constant(cell).is_none() && self.code.stack_array.is_none() {
            let error = Diagnostic::error(
                self.calls.word,
                "`?DUP` makes the stack's depth depend on a run-time value",
            )
            .note("it may stand right before `IF`, `WHILE` or `UNTIL`");
            return Err(suggest_dynamic_stack(error, "use `DUP`").into());
        }
        self.branch(cell, |this| this.push(cell), |_| Ok(()))
    }

    pub(super) fn depth(&mut self) -> Step {
        if self.input.is_alone() {
            return Err(Stop::NeedsKernel);
        }
        if self.state.is_lost {
            return self.push(self.poison());
        }
        let mut depth = self.code.ir.i64(self.state.stack.len() as i64);
        if self.code.stack_array.is_some() {
            let spilled = self.spilled();
            depth = self.code.ir.binary(Binary::Add, spilled, depth);
        }
        self.push_value(depth, Sort::Integer)
    }

    pub(super) fn push_returns(&mut self, count: usize) -> Step {
        let cells = self.state.pop_many(count);
        self.state.returns.extend(&cells);
        match self.state.returns.len() > limits::STACK_DEPTH {
            true => Err(self.too_deep("return stack")),
            false => Ok(()),
        }
    }

    /// Copies cells from the return stack, and if it moves them, drops them there.
    pub(super) fn fetch_returns(&mut self, wanted: usize, moves: bool) -> Step {
        let own = self
            .state
            .returns
            .len()
            .saturating_sub(self.calls.frame().returns);
        if own < wanted && self.state.is_lost {
            self.lose_stack();
            return Ok(());
        }
        if own < wanted {
            let message = format!(
                "{} needs {} on the return stack, but this code has put {own} there",
                quote(self.input.text(self.calls.word)),
                count(wanted, "cell")
            );
            return Err(Diagnostic::error(self.calls.word, message)
                .note("a definition cannot reach its caller's return stack")
                .into());
        }
        let start = self.state.returns.len() - wanted;
        for position in start..start + wanted {
            self.push(self.state.returns[position])?;
        }
        if moves {
            self.state.returns.truncate(start);
        }
        Ok(())
    }

    /// `LITERAL`.
    pub(super) fn insist_on_constant(&mut self) -> Step {
        let cell = self.state.pop();
        let is_known = match cell.kind {
            Kind::Address(address) => self.code.ir.bits(address.offset).is_some(),
            Kind::Token(token) => token.is_some(),
            _ => false,
        };
        if !is_known {
            self.checker().expect_constant(cell, "a cell")?;
        }
        self.push(cell)
    }
}
