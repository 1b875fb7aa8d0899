//! Printing, and what a program says must or should hold.

use crate::diagnostic::Diagnostic;
use crate::ir::{Check, Exit, Op, Print, Type, Unary, Value};
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::words::Operand;

impl Lowerer<'_> {
    pub fn print_text(&mut self, text: &str) -> Step {
        self.locate();
        self.fuel.burn_for_scan(text.len());
        let text = self.code.text(text);
        self.bare(Op::Print(Print::Text(text)))
    }

    pub(super) fn print_integer(&mut self) -> Step {
        let cell = self.state.pop();
        let bits = self.code.bits(cell);
        self.code.emit(Op::Print(Print::Integer), vec![bits]);
        Ok(())
    }

    pub(super) fn print_float(&mut self) -> Step {
        let cell = self.state.pop();
        let value = self.code.float_value(cell);
        self.code.emit(Op::Print(Print::Float), vec![value]);
        Ok(())
    }

    pub(super) fn print_character(&mut self) -> Step {
        let cell = self.state.pop();
        let code = self.checker().expect_constant(cell, "a character")?;
        match u32::try_from(code)
            .ok()
            .and_then(char::from_u32)
            .filter(|&character| character != '\0')
        {
            Some(character) => self.print_text(&character.to_string()),
            None => Err(self
                .checker()
                .operand_error(cell, "needs the code of a character")
                .into()),
        }
    }

    /// Prints as gforth does: the depth in angle brackets, then the cells, bottom first.
    pub(super) fn print_stack(&mut self) -> Step {
        let cells = self.state.stack.above(0);
        if self.code.stack_array.is_none() {
            self.print_text(&format!("<{}> ", cells.len()))?;
        } else {
            self.print_text("<")?;
            self.depth()?;
            self.print_integer()?;
            self.print_text("> ")?;
            let (zero, spilled) = (self.code.ir.i64(0), self.spilled());
            self.code
                .fold_range(zero, spilled, Vec::new(), |this, position, none| {
                    let bits = this.load_spilled(position, 0);
                    this.emit(Op::Print(Print::Integer), vec![bits]);
                    none
                });
        }
        for cell in cells {
            match cell.kind {
                Kind::Token(_) => self.print_text("xt ")?,
                _ if cell.sort == Sort::Float => {
                    let value = self.code.float_value(cell);
                    self.code.emit(Op::Print(Print::Float), vec![value])
                }
                _ => {
                    let bits = self.code.bits(cell);
                    self.code.emit(Op::Print(Print::Integer), vec![bits]);
                }
            }
        }
        Ok(())
    }

    pub(super) fn assert(&mut self) -> Step {
        let cell = self.state.pop();
        let holds = self.code.value(cell, Type::Bool);
        self.demand(
            holds,
            cell,
            "failed an assertion",
            "this assertion always fails",
        );
        Ok(())
    }

    pub(super) fn likely(&mut self) -> Step {
        let cell = self.state.pop();
        let flag = self.code.value(cell, Type::Bool);
        self.code.emit(Op::Check(Check::Likely), vec![flag]);
        self.push(cell)
    }

    pub fn abort(&mut self, text: &str) -> Step {
        self.locate();
        self.fuel.burn_for_scan(text.len());
        let cell = self.take()?;
        self.lint(|check| check.operand(cell, Operand::Flag));
        let fails = self.code.value(cell, Type::Bool);
        let holds = self.code.ir.unary(Unary::Not, fails);
        match text {
            "" => self.demand(holds, cell, "aborted", "the kernel always aborts here"),
            _ => {
                let refusal = format!(
                    "the kernel always aborts: {}",
                    text.replace(char::is_control, " ")
                );
                self.demand(holds, cell, &format!("aborted: {text}"), &refusal);
            }
        }
        Ok(())
    }

    /// Faults with `phrase` unless `holds`. A fault that is certain is the error `refusal` instead.
    fn demand(&mut self, holds: Value, flag: Cell, phrase: &str, refusal: &str) {
        if !self.control.is_certain() || self.code.ir.bits(holds) != Some(0) {
            return self.code.require(holds, phrase);
        }
        let mut error = Diagnostic::error(self.calls.word, refusal);
        if flag.origin != self.calls.word {
            error = error.label(flag.origin, "this is known at compile time");
        }
        self.report(error);
        // What follows may rely on the rule that was broken, and would only add errors.
        self.control.exit = Some(Exit::unreachable());
    }
}
