//! Barriers that only some of a block's threads reach.
//!
//! `analysis::Uniformity` must prove that threads agree. A warning needs the opposite, good reason
//! to think that they do not, so here a value varies only if it comes from a thread's position.

use super::Audit;
use crate::diagnostic::{Diagnostic, Lint};
use crate::ir::{Binary, Def, Function, Input, Inst, Label, Loc, Op, Pure, Region, Target, Value};
use crate::lower::report::Reporter;

/// A loop's values pass their variation along a chain, one link in each walk.
const WALKS: usize = 4;

impl Audit<'_> {
    pub(super) fn barriers(&self, uniform: &[Value], reporter: &mut Reporter) {
        let function = self.function;
        if !function.body.any(&mut |inst| inst.op == Op::Barrier) {
            return;
        }
        let mut walk = Walk {
            function,
            varies: vec![false; function.value_count()],
            is_uniform: vec![false; function.value_count()],
            splits: vec![None; function.label_count()],
            open: Vec::new(),
            parted: Vec::new(),
            found: Vec::new(),
            has_changed: true,
        };
        uniform
            .iter()
            .for_each(|value| walk.is_uniform[value.index()] = true);
        for _ in 0..WALKS {
            if std::mem::take(&mut walk.has_changed) {
                walk.found.clear();
                walk.region(&function.body, None);
            }
        }
        for (barrier, branch) in walk.found {
            self.report(Lint::DivergentBarrier, barrier, reporter, |span, word| {
                let message = format!("only some threads of the block reach this {word}");
                Diagnostic::warning(Lint::DivergentBarrier, span, message)
                    .label(self.span(branch), "threads go different ways here")
                    .help("let every thread reach it, and guard only the work around it")
            });
        }
    }
}

/// A place where threads part, and how many labels are open around it.
type Split = (Loc, usize);

struct Walk<'a> {
    function: &'a Function,
    varies: Vec<bool>,
    is_uniform: Vec<bool>,
    /// For each loop, where some threads leave it before others.
    splits: Vec<Option<Loc>>,
    /// The blocks and loops around the current instruction.
    open: Vec<&'a Inst>,
    /// Where some threads have broken out, and the position in `open` of what they have left.
    parted: Vec<Split>,
    /// Each barrier at fault, and the split before it.
    found: Vec<(Loc, Loc)>,
    has_changed: bool,
}

impl<'a> Walk<'a> {
    /// `branch` is the innermost one around the region on which threads disagree.
    fn region(&mut self, region: &'a Region, branch: Option<Split>) {
        for inst in &region.insts {
            self.inst(inst, branch);
        }
        if let Target::Break(label) = region.exit.target {
            self.break_to(label, &region.exit.values, branch);
        }
    }

    fn break_to(&mut self, label: Label, values: &[Value], branch: Option<Split>) {
        let Some(position) = self
            .open
            .iter()
            .rposition(|inst| inst.op.label() == Some(label))
        else {
            return;
        };
        let split = branch
            .filter(|&(_, depth)| depth > position)
            .map(|(loc, _)| loc);
        self.pass(values, &self.open[position].results, split.is_some());
        let Some(loc) = split else {
            return;
        };
        if self.parted.last().is_none_or(|&(_, left)| position < left) {
            self.parted.push((loc, position));
        }
        // Threads that leave a loop early miss even the barriers that stand before the way out.
        for label in self.open[position..]
            .iter()
            .filter(|inst| inst.op.is_loop())
            .filter_map(|inst| inst.op.label())
        {
            self.has_changed |= self.splits[label.index()].is_none();
            self.splits[label.index()].get_or_insert(loc);
        }
    }

    fn inst(&mut self, inst: &'a Inst, branch: Option<Split>) {
        let varies = |position: usize| self.varies(inst.args[position]);
        let result_varies = match inst.op {
            Op::If => {
                let parts = varies(0);
                for arm in &inst.regions {
                    self.region(
                        arm,
                        if parts {
                            Some((inst.loc, self.open.len()))
                        } else {
                            branch
                        },
                    );
                    if arm.yields() {
                        self.pass(&arm.exit.values, &inst.results, parts);
                    }
                }
                return;
            }
            Op::Block(label) | Op::Loop(label, _) | Op::Do(label, _) => {
                return self.labelled(inst, label, branch);
            }
            Op::Barrier => {
                let split = branch.or(self.parted.first().copied());
                self.found.extend(split.map(|(loc, _)| (inst.loc, loc)));
                return;
            }
            // What two values have in common may cancel, as in `GLOBAL-ID TID-X -`.
            Op::Pure(Pure::Binary(Binary::Sub)) => varies(0) != varies(1),
            Op::Atomic(..) => true,
            Op::Shuffle(_) => varies(0),
            Op::Vote(_) => false,
            _ => (0..inst.args.len()).any(varies),
        };
        for &result in &inst.results {
            self.set(result, result_varies);
        }
    }

    fn labelled(&mut self, inst: &'a Inst, label: Label, mut branch: Option<Split>) {
        let (body, depth) = (&inst.regions[0], self.open.len());
        if let Op::Do(..) = inst.op {
            let (start, limit) = (self.varies(inst.args[0]), self.varies(inst.args[1]));
            let steps_by_one = inst
                .step()
                .is_none_or(|step| self.function.integer(step) == Some(1));
            // A grid-stride loop's start varies, yet often all threads make the same trips.
            if start != limit && (limit || steps_by_one) {
                branch = Some((inst.loc, depth));
            }
            self.set(body.params[0], start);
        }
        if inst.op.is_loop() {
            self.pass(inst.carried().initial, inst.carried().params, false);
        }
        self.parted
            .extend(self.splits[label.index()].map(|loc| (loc, depth)));
        self.open.push(inst);
        self.region(body, branch);
        self.open.pop();
        self.parted.retain(|&(_, left)| left < depth);

        if inst.op.is_loop() {
            self.pass(inst.carried().next, inst.carried().params, false);
        }
        match inst.op {
            Op::Block(_) if body.yields() => self.pass(&body.exit.values, &inst.results, false),
            Op::Do(..) => self.pass(inst.carried().next, &inst.results, false),
            _ => {}
        }
    }

    fn pass(&mut self, from: &[Value], to: &[Value], parts: bool) {
        for (&from, &to) in from.iter().zip(to) {
            self.set(to, parts || self.varies(from) || self.varies[to.index()]);
        }
    }

    fn set(&mut self, value: Value, varies: bool) {
        let varies = varies && !self.is_uniform[value.index()];
        self.has_changed |= std::mem::replace(&mut self.varies[value.index()], varies) != varies;
    }

    fn varies(&self, value: Value) -> bool {
        match self.function.def(value) {
            Def::Input(input) => matches!(input, Input::ThreadId(_) | Input::Lane),
            _ => self.varies[value.index()],
        }
    }
}
