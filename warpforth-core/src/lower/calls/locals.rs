//! Locals.

use super::frames::Slot;
use crate::diagnostic::Diagnostic;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::syntax::LocalRef;
use crate::words::Operand;

impl Lowerer<'_> {
    pub fn bind(&mut self, first: usize, taken: usize, zeroed: usize) -> Step {
        self.spend(taken + zeroed)?;
        self.need(taken, None)?;
        let mut cells = self.state.pop_many(taken);
        if zeroed > 0 {
            cells.resize(taken + zeroed, self.number(0));
        }
        let (body, fired) = (self.calls.frame().body, self.reporter.lints_fired);
        for (local, &cell) in body.locals[first..].iter().zip(&cells) {
            if local.is_float {
                self.lint(|check| check.operand(cell, Operand::Float));
            }
        }
        let is_out_of_order = self.reporter.lints_fired > fired;
        for (index, mut cell) in (first..).zip(cells) {
            if is_out_of_order {
                cell.sort = Sort::Unknown;
            }
            let local = &body.locals[index];
            self.name_value(cell, &local.name);
            let slot = match local.assigned {
                true => Slot::Variable(self.state.add_variable(cell)),
                false => Slot::Fixed(cell),
            };
            self.calls.frame_mut().locals.push((index as u32, slot));
        }
        Ok(())
    }

    /// Records the user's name for a cell, for debuggers.
    pub(super) fn name_value(&mut self, cell: Cell, name: &str) {
        if self.input.keeps_names
            && !self.calls.in_prelude()
            && let Kind::Value(value) = cell.kind
        {
            self.fuel.burn_for_scan(name.len());
            let name = self.code.text(name);
            self.code.ir.name(value, name);
        }
    }

    pub fn local(&mut self, local: LocalRef) -> Step {
        match self.slot(local)? {
            Slot::Fixed(cell) => self.push(cell),
            Slot::Variable(position) => self.push(self.state.variables[position]),
        }
    }

    pub(super) fn slot(&self, local: LocalRef) -> Step<Slot> {
        if let Some(slot) = self.calls.slot(local) {
            return Ok(slot);
        }
        if self.input.is_alone() || local.hops == 0 {
            // The list that should have bound it had an error.
            return Ok(Slot::Fixed(self.poison()));
        }
        let message = "this local has gone out of scope when its quotation runs";
        Err(Diagnostic::error(self.calls.word, message)
            .help("run the quotation while the local lasts, or pass the value on the stack")
            .into())
    }
}
