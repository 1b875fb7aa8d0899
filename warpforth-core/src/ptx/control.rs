//! Turns regions into labels and branches, and the values that flow between them into moves.

use super::writer::{Mark, Operand, Writer, emit};
use crate::ir::{Inst, Label, Region, Target, Trips, Type, Value};

struct Move {
    ty: Type,
    to: Operand,
    from: Operand,
}

/// The registers that some moves set, in order.
struct Overwritten(Vec<(u8, u32)>);

impl Overwritten {
    fn by(moves: &[Move]) -> Overwritten {
        let mut registers: Vec<_> = moves.iter().filter_map(|each| each.to.register()).collect();
        registers.sort_unstable();
        Overwritten(registers)
    }

    fn contains(&self, operand: Operand) -> bool {
        operand
            .register()
            .is_some_and(|register| self.0.binary_search(&register).is_ok())
    }
}

impl<'a> Writer<'a> {
    pub fn body(&mut self) {
        self.insts(&self.function.body.insts);
        emit!(self, "ret");
    }

    pub fn branch(&mut self, inst: &'a Inst) {
        let condition = self.operand(inst.args[0]);
        let is_idle = [0, 1].map(|arm| self.does_nothing(&inst.regions[arm], &inst.results));
        let first = usize::from(is_idle[0]);
        let (arm, other) = (&inst.regions[first], &inst.regions[1 - first]);
        let (enter, skip) = if first == 0 { ("@", "@!") } else { ("@!", "@") };

        if let Target::Break(label) = arm.exit.target
            && let (landing, results) = self.landing(label)
            && arm.insts.is_empty()
            && is_idle[1 - first]
            && self.moves(results, &arm.exit.values).is_empty()
        {
            return emit!(self, "{enter}{condition} bra {landing}");
        }
        let skipped = self.mark();
        emit!(self, "{skip}{condition} bra {skipped}");
        self.region(arm, &inst.results);
        if is_idle[1 - first] {
            return self.place(skipped);
        }
        let end = self.mark();
        if arm.yields() {
            emit!(self, "bra {end}");
        }
        self.place(skipped);
        self.region(other, &inst.results);
        self.place(end);
    }

    pub fn block(&mut self, label: Label, inst: &'a Inst) {
        let end = self.expect_breaks(label, inst);
        self.region(&inst.regions[0], &inst.results);
        self.place(end);
    }

    pub fn repeat(&mut self, label: Label, trips: Trips, inst: &'a Inst) {
        let body = &inst.regions[0];
        let (start, end) = (self.mark(), self.expect_breaks(label, inst));
        self.assign(&body.params, &inst.args);
        self.place(start);
        if trips != Trips::Few {
            self.poll_for_faults();
        }
        if trips == Trips::Unbounded {
            self.keep_loop();
        }
        match self.final_test(label, body) {
            Some((test, repeats_if)) => {
                self.insts(&body.insts[..body.insts.len() - 1]);
                self.locate(test.loc);
                self.assign(&body.params, &body.exit.values);
                let condition = self.operand(test.args[0]);
                let negation = if repeats_if { "" } else { "!" };
                emit!(self, "@{negation}{condition} bra {start}");
                let leaving = &test.regions[usize::from(repeats_if)];
                self.assign(&inst.results, &leaving.exit.values);
            }
            None => {
                self.region(body, &body.params);
                if body.yields() {
                    emit!(self, "bra {start}");
                }
            }
        }
        self.place(end);
    }

    /// Gives the current loop a side effect, without which the assembler would take it to end.
    fn keep_loop(&mut self) {
        // Polling is one already. This signals no profiler event, and is the cheapest there is.
        if self.entry.safe && self.faults.is_none() {
            emit!(self, "pmevent.mask 0");
        }
    }

    /// Writes a region whose yield sets `results` and falls through.
    fn region(&mut self, region: &'a Region, results: &[Value]) {
        self.insts(&region.insts);
        match region.exit.target {
            Target::Yield => self.assign(results, &region.exit.values),
            Target::Break(label) => {
                let (mark, results) = self.landing(label);
                self.assign(results, &region.exit.values);
                emit!(self, "bra {mark}");
            }
            Target::Unreachable => {}
        }
    }

    fn insts(&mut self, insts: &'a [Inst]) {
        for inst in insts {
            self.inst(inst);
        }
    }

    fn expect_breaks(&mut self, label: Label, inst: &'a Inst) -> Mark {
        let end = self.mark();
        self.landings[label.index()] = Some((end, &inst.results));
        end
    }

    fn landing(&self, label: Label) -> (Mark, &'a [Value]) {
        self.landings[label.index()].expect("a break is inside its block")
    }

    /// Sets all of `targets` at once: a source that is also overwritten is saved first.
    fn assign(&mut self, targets: &[Value], sources: &[Value]) {
        let mut moves = self.moves(targets, sources);
        let overwritten = Overwritten::by(&moves);
        for Move { ty, from, .. } in &mut moves {
            if overwritten.contains(*from) {
                let saved = self.scratch(*ty);
                self.copy(*ty, saved, std::mem::replace(from, saved));
            }
        }
        for Move { ty, to, from } in moves {
            self.copy(ty, to, from);
        }
    }

    /// The moves that setting `targets` takes.
    fn moves(&mut self, targets: &[Value], sources: &[Value]) -> Vec<Move> {
        let pairs = targets.iter().zip(sources);
        let moves = pairs.map(|(&target, &source)| Move {
            ty: self.function.ty(target),
            to: self.operand(target),
            from: self.operand(source),
        });
        moves.filter(|each| each.to != each.from).collect()
    }

    /// Whether an arm takes no instruction at all.
    fn does_nothing(&mut self, arm: &Region, results: &[Value]) -> bool {
        arm.insts.is_empty() && arm.yields() && self.moves(results, &arm.exit.values).is_empty()
    }

    /// The branch that ends a loop's body, and the truth on which the loop repeats, if one backward
    /// branch can stand for it. The parameters are set before that branch, so it must not need
    /// what they overwrite.
    fn final_test(&mut self, label: Label, body: &'a Region) -> Option<(&'a Inst, bool)> {
        let test = body.insts.last().filter(|_| body.yields())?;
        let repeats_if = test.surviving_truth()?;
        let exit = &test.regions[usize::from(repeats_if)].exit;
        let is_bare =
            test.results.is_empty() && test.regions.iter().all(|arm| arm.insts.is_empty());
        let overwritten = Overwritten::by(&self.moves(&body.params, &body.exit.values));
        let loses_a_value = (exit.values.iter().chain(&test.args))
            .any(|&value| overwritten.contains(self.operand(value)));
        (is_bare && !loses_a_value && exit.target == Target::Break(label))
            .then_some((test, repeats_if))
    }
}
