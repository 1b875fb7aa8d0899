//! `BEGIN` loops.

use super::loops::Round;
use super::paths;
use super::summaries::Unbalanced;
use crate::diagnostic::Diagnostic;
use crate::ir::{Exit, Op, Trips};
use crate::limits;
use crate::lower::lowerer::{Lowerer, Step};
use crate::source::Span;
use crate::syntax::{Label, Node};

impl<'a> Lowerer<'a> {
    pub fn begin_loop(&mut self, label: Label, body: &'a [Node], site: Span) -> Step {
        self.locate();
        if self.control.is_evaluating() {
            let error = Diagnostic::error(
                self.calls.word,
                "this loop cannot be evaluated at compile time",
            )
            .note("when it ends depends on a run-time value");
            return self.unroll_begin(label, body, error);
        }
        let attempt = |this: &mut Self, round: &mut Round| this.try_begin(label, body, round);
        while let Some(Unbalanced { error, can_spill }) = self.rolled_loop(site, true, attempt)? {
            if self.try_unrolling(site, can_spill, |this| {
                this.unroll_begin(label, body, error)
            })? {
                break;
            }
        }
        Ok(())
    }

    /// Unrolls until a constant test ends the loop. Reports `error` if a run-time test can end it,
    /// or if the stack grows too deep first.
    fn unroll_begin(&mut self, label: Label, body: &'a [Node], error: Diagnostic) -> Step {
        let (epoch, diagnostics, breaks) = (
            self.state.epoch,
            self.reporter.mark(),
            self.control.breaks.len(),
        );
        let mut is_counted = true;
        self.block(label, |this| {
            this.unroll(|this, trips| {
                this.scope(body)?;
                let has_room = this.state.stack.len() < limits::STACK_DEPTH / 2
                    && !this.is_too_long_to_unroll(trips);
                is_counted =
                    this.control.exit.is_some() || this.control.breaks.len() == breaks && has_room;
                let goes_on = is_counted && this.state.epoch == epoch;
                if !goes_on && this.control.exit.is_none() {
                    this.lose_stack();
                }
                Ok(goes_on)
            })
        })?;
        if !is_counted {
            self.reporter.go_back(diagnostics);
            self.report(error);
        }
        Ok(())
    }

    fn try_begin(&mut self, label: Label, body: &'a [Node], round: &mut Round) -> Step {
        let initial = self.pass(&round.carried);
        self.open_label(label)?;
        let params = self.code.ir.begin(&paths::types(&round.carried));
        self.start_trip(round, params);
        self.scope(body)?;
        let region = match self.end_trip(round) {
            Some(values) => self.code.ir.end(Exit::yielding(values)),
            None => self.end_region(),
        };

        let (open, paths) = self.close_label();
        let op = Op::Loop(open.ir, Trips::Unknown);
        if paths.is_empty() {
            self.code.ir.control(op, initial, vec![region], &[]);
            match open.missed.filter(|_| round.has_changed) {
                // The exit test was constant only because this round carried too few cells. The
                // next round may find a way out, so the code after the loop must still be lowered.
                Some(state) => self.state = state,
                None => self.control.exit = Some(Exit::unreachable()),
            }
            return Ok(());
        }
        self.leave(op, initial, Some(region), &open, paths)
    }
}
