//! `DO` loops.

use super::loops::Round;
use super::paths;
use super::summaries::Unbalanced;
use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Compare, Counting, Def, Exit, Op, Pure, Type, Value};
use crate::lower::cell::{Address, Cell, Kind, ProvenanceId, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::source::Span;
use crate::syntax::{Do, Start};
use crate::words::Operand;

/// Where a loop's index starts and stops.
#[derive(Clone, Copy)]
struct Range {
    start: Value,
    limit: Value,
    /// The array that both are offsets into, if the loop runs over addresses.
    provenance: Option<ProvenanceId>,
    cells: [Cell; 2],
}

impl<'a> Lowerer<'a> {
    pub fn do_loop(&mut self, counted: &'a Do, site: Span) -> Step {
        self.locate();
        self.need(2, Some("limit start --"))?;
        let cells @ [limit, start] = self.state.pop_array();
        self.lint(|check| {
            cells
                .into_iter()
                .find_map(|cell| check.operand(cell, Operand::Integer))
        });
        let range = match (start.kind, limit.kind) {
            (Kind::Address(start), Kind::Address(limit))
                if start.provenance == limit.provenance =>
            {
                Range {
                    start: start.offset,
                    limit: limit.offset,
                    provenance: Some(start.provenance),
                    cells,
                }
            }
            _ => Range {
                start: self.code.bits(start),
                limit: self.code.bits(limit),
                provenance: None,
                cells,
            },
        };

        self.lint(|check| check.order_of_bounds(counted, cells));
        let runs = match (counted.start, self.distance(range)) {
            (Start::Always, _) => self.code.ir.flag(true),
            (Start::IfUnequal, Some(distance)) => self.code.ir.flag(distance != 0),
            (Start::IfUnequal, None) => self.code.ir.compare(Compare::Ne, range.start, range.limit),
            (Start::IfLess, _) => self.code.ir.compare(Compare::Lt, range.start, range.limit),
        };
        // The audit of barriers judges the loop by its bounds, so this test must not count as
        // divergent too.
        self.code.uniform.push(runs);
        let run = |this: &mut Self| match counted.label {
            Some(label) => this.block(label, |this| this.trips(counted, range, site)),
            None => this.trips(counted, range, site),
        };
        self.branch(self.cell(Kind::Value(runs), Sort::Integer), run, |_| Ok(()))
    }

    /// How far the limit is from the start, if that is constant.
    fn distance(&self, Range { start, limit, .. }: Range) -> Option<i64> {
        match self.code.ir.def(limit) {
            Def::Pure(Pure::Binary(Binary::Add), [a, b, _]) if a == start => {
                self.code.ir.integer(b)
            }
            Def::Pure(Pure::Binary(Binary::Add), [a, b, _]) if b == start => {
                self.code.ir.integer(a)
            }
            _ => Some(
                self.code
                    .ir
                    .integer(limit)?
                    .wrapping_sub(self.code.ir.integer(start)?),
            ),
        }
    }

    fn trips(&mut self, counted: &'a Do, range: Range, site: Span) -> Step {
        let distance = self.distance(range);
        if let Some(distance) =
            distance.filter(|_| counted.unrolled || self.control.is_evaluating())
        {
            return self.unrolled_trips(counted, range, distance, None);
        }
        let unbalanced = self.rolled_loop(site, distance.is_some(), |this, round| {
            this.try_do(counted, range, round)
        })?;
        let error = match (unbalanced, distance) {
            (Some(Unbalanced { error, can_spill }), Some(distance)) => {
                let unroll =
                    |this: &mut Self| this.unrolled_trips(counted, range, distance, Some(error));
                return match self.try_unrolling(site, can_spill, unroll)? {
                    true => Ok(()),
                    false => self.trips(counted, range, site),
                };
            }
            (Some(Unbalanced { error, .. }), None) => {
                self.lose_stack();
                error
            }
            (None, _) if counted.unrolled => {
                Diagnostic::error(self.calls.word, "this loop cannot be unrolled")
                    .help("make its bounds constants, or remove `UNROLLED`")
            }
            (None, _) => return Ok(()),
        };
        let unknown = range
            .cells
            .into_iter()
            .find(|&cell| self.code.constant(cell).is_none());
        if let Some(cell) = unknown.filter(|cell| cell.kind != Kind::Poison) {
            self.report(error.label(cell.origin, "this bound is known only at run time"));
        }
        Ok(())
    }

    fn try_do(&mut self, counted: &'a Do, range: Range, round: &mut Round) -> Step {
        let types = paths::types(&round.carried);
        let args = [vec![range.start, range.limit], self.pass(&round.carried)].concat();
        let breaks = self.control.breaks.len();
        let mut params = self.code.ir.begin(&[&[Type::I64], &types[..]].concat());
        let index = params.remove(0);
        self.start_trip(round, params);
        let step = self
            .trip(counted, range, index)?
            .map(|step| self.code.bits(step));
        let region = match step.zip(self.end_trip(round)) {
            Some((step, values)) => self
                .code
                .ir
                .end(Exit::yielding([vec![step], values].concat())),
            None => self.end_region(),
        };

        let ends = region.yields();
        if ends && self.control.breaks.len() == breaks {
            let step = step.and_then(|step| self.code.ir.integer(step));
            let distance = self.distance(range);
            self.lint(|check| check.progress(range.cells, distance, step));
        }
        let op = Op::Do(self.code.ir.label(), Counting::Crossing);
        let results = self.code.ir.control(op, args, vec![region], &types);
        match ends {
            true => self.finish_round(round, results),
            false => self.control.exit = Some(Exit::unreachable()),
        }
        Ok(())
    }

    /// Runs the body once, and gives the step if its end can be reached.
    fn trip(&mut self, counted: &'a Do, range: Range, index: Value) -> Step<Option<Cell>> {
        let start = range.cells[1];
        let index = match range.provenance {
            Some(provenance) => self.cell(
                Kind::Address(Address::new(provenance, index)),
                Sort::Unknown,
            ),
            None if start.is_poison() || counted.unrolled && self.distance(range).is_none() => {
                self.poison()
            }
            None => self.cell(Kind::Value(index), Sort::Integer),
        };
        self.calls.frame_mut().indices.push(index);
        self.scope(&counted.body)?;
        self.calls.frame_mut().indices.pop();

        if self.control.exit.is_some() {
            return Ok(None);
        }
        if !counted.takes_step {
            return Ok(Some(self.number(1)));
        }
        self.inside(|this| {
            if !this.calls.in_prelude() {
                this.calls.move_to(counted.closing);
            }
            let step = this.take()?;
            this.lint(|check| check.operand(step, Operand::Integer));
            Ok(Some(step))
        })
    }

    /// `unbalanced` is the error of a loop that is unrolled because it changes the depth.
    fn unrolled_trips(
        &mut self,
        counted: &'a Do,
        range: Range,
        distance: i64,
        mut unbalanced: Option<Diagnostic>,
    ) -> Step {
        let epoch = self.state.epoch;
        let mut done = 0i64;
        self.unroll(|this, trips| {
            let done_value = this.code.ir.i64(done);
            let index = this.code.plus(range.start, done_value);
            let Some(cell) = this.trip(counted, range, index)? else {
                return Ok(false);
            };
            let Some(step) = this
                .code
                .constant(cell)
                .filter(|_| this.state.epoch == epoch)
            else {
                if this.state.epoch == epoch && cell.kind != Kind::Poison {
                    let error = unbalanced.take().unwrap_or_else(|| {
                        Diagnostic::error(this.calls.word, "this loop cannot be unrolled")
                    });
                    this.report(error.label(cell.origin, "this step is known only at run time"));
                }
                this.lose_stack();
                return Ok(false);
            };
            // Measured from the limit, the index crosses where its sign changes without overflow.
            let before = done.wrapping_sub(distance);
            let crosses = before
                .checked_add(step)
                .is_some_and(|after| (before < 0) != (after < 0));
            done = done.wrapping_add(step);
            if let Some(error) =
                unbalanced.take_if(|_| !crosses && this.is_too_long_to_unroll(trips))
            {
                this.report(error);
                this.lose_stack();
                return Ok(false);
            }
            Ok(!crosses)
        })
    }
}
