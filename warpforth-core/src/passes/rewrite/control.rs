//! Copies branches, blocks and loops, in their simplest form.
//!
//! A branch on a constant is its arm. If one arm leaves, the other follows the branch instead of
//! nesting in it. A block that no break needs is its contents, and a loop carries only the values
//! that change.

use std::mem;

use super::{Flow, Rewrite, Rewriter};
use crate::ir::{Binary, Def, Exit, Inst, Label, Op, Pure, Region, Target, Type, Unary, Value};

/// A block with more breaks than this keeps them, since each would become a level of nesting.
const MOST_BREAKS_TO_NEST: u32 = 8;

impl Rewriter<'_> {
    /// The operation of a branch, or of a block or a loop under a new label.
    pub fn relabelled(&mut self, op: Op) -> Op {
        op.label()
            .map_or(op, |old| op.with_label(self.relabel(old)))
    }

    /// Adds a branch, a block or a loop around new regions. The exit yields its results, if it can
    /// end.
    pub fn control(
        &mut self,
        op: Op,
        args: Vec<Value>,
        mut regions: Vec<Region>,
        types: &[Type],
    ) -> Exit {
        let first = regions.remove(0);
        match op {
            Op::If => self.branch(args[0], [first, regions.remove(0)]),
            Op::Block(label) => self.block(label, first, types),
            _ => self.repeat(op, args, first, types),
        }
    }

    pub(super) fn copy_if(&mut self, pass: &mut impl Rewrite, inst: &Inst) -> Flow {
        let condition = self.value(inst.args[0]);
        if let Some(truth) = self.b.bits(condition) {
            let exit = self.inline(pass, inst, usize::from(truth == 0));
            return self.continue_after(inst, exit);
        }
        let arms = [
            self.copy_region(pass, inst, 0),
            self.copy_region(pass, inst, 1),
        ];
        let exit = self.branch(condition, arms);
        self.continue_after(inst, exit)
    }

    fn copy_region(&mut self, pass: &mut impl Rewrite, parent: &Inst, index: usize) -> Region {
        self.b.resume(Region::default());
        let exit = self.inline(pass, parent, index);
        self.b.end(exit)
    }

    /// Adds a branch between two new regions. The exit yields its results, if it can end.
    pub fn branch(&mut self, mut condition: Value, mut arms: [Region; 2]) -> Exit {
        if self.rules.simplify {
            if let Def::Pure(Pure::Unary(Unary::Not), [opposite, ..]) = self.b.def(condition) {
                condition = opposite;
                arms.swap(0, 1);
            }
            if !(arms[0].yields() && arms[1].yields()) {
                let staying = mem::take(&mut arms[usize::from(!arms[0].yields())]);
                self.b.control(Op::If, vec![condition], arms.into(), &[]);
                return self.b.splice(staying);
            }
        }
        let Some(yielding) = arms.iter().find(|arm| arm.yields()) else {
            self.b.control(Op::If, vec![condition], arms.into(), &[]);
            return Exit::unreachable();
        };
        let types = self.new_types(&yielding.exit.values);
        let (first, second) = (arms[0].exit.values.clone(), arms[1].exit.values.clone());
        let mut results = self.b.control(Op::If, vec![condition], arms.into(), &types);
        if self.rules.simplify {
            for (result, (first, second)) in results.iter_mut().zip(first.into_iter().zip(second)) {
                if first == second {
                    *result = first;
                }
            }
        }
        Exit::yielding(results)
    }

    pub(super) fn copy_block(&mut self, pass: &mut impl Rewrite, inst: &Inst, old: Label) -> Flow {
        let label = self.relabel(old);
        let body = self.copy_region(pass, inst, 0);
        let exit = self.block(label, body, &self.old_types(&inst.results));
        self.continue_after(inst, exit)
    }

    /// Adds a block around a new region. The exit yields its results, if it can end.
    pub fn block(&mut self, label: Label, mut body: Region, types: &[Type]) -> Exit {
        if self.rules.simplify && self.breaks[label.index()] <= MOST_BREAKS_TO_NEST {
            body = self.breaks_to_yields(label, body, types);
        }
        if self.breaks[label.index()] == 0 {
            return self.b.splice(body);
        }
        Exit::yielding(
            self.b
                .control(Op::Block(label), Vec::new(), vec![body], types),
        )
    }

    /// Turns `if c { break } rest`, at the end of a block, into `if c { } else { rest }`.
    fn breaks_to_yields(&mut self, label: Label, mut region: Region, types: &[Type]) -> Region {
        if region.exit.target == Target::Break(label) {
            region.exit.target = Target::Yield;
            self.breaks[label.index()] -= 1;
        }
        let is_early_exit = |inst: &Inst| {
            let breaks = |arm: &Region| arm.exit.target == Target::Break(label);
            let is_idle = |arm: &Region| arm.yields() && arm.insts.is_empty();
            matches!(inst.op, Op::If)
                && inst.results.is_empty()
                && inst.regions.iter().any(breaks)
                && inst.regions.iter().any(is_idle)
        };
        if self.breaks[label.index()] == 0 || !region.yields() {
            return region;
        }
        let Some(position) = region.insts.iter().position(is_early_exit) else {
            return region;
        };
        let mut rest = Region {
            params: Vec::new(),
            insts: region.insts.split_off(position + 1),
            exit: mem::take(&mut region.exit),
        };
        let branch = region.insts.pop().expect("found above");
        let mut arms = Vec::new();
        for arm in branch.regions {
            let arm = if arm.yields() {
                mem::take(&mut rest)
            } else {
                arm
            };
            arms.push(self.breaks_to_yields(label, arm, types));
        }
        self.b.resume(region);
        self.b.loc = branch.loc;
        let results = self.b.control(Op::If, branch.args.to_vec(), arms, types);
        self.b.end(Exit::yielding(results))
    }

    /// Copies a loop as `op`, which has the old label.
    pub fn copy_loop(&mut self, pass: &mut impl Rewrite, inst: &Inst, op: Op) -> Flow {
        let args = self.values(&inst.args);
        let index_type = args.first().map_or(Type::I64, |&start| self.b.ty(start));
        self.copy_loop_with(pass, inst, op, args, (index_type, 0))
    }

    /// Copies a loop with new operands. A counted loop gets an index of `index_type`, which is
    /// `bias` less than the old one.
    pub fn copy_loop_with(
        &mut self,
        pass: &mut impl Rewrite,
        inst: &Inst,
        op: Op,
        mut args: Vec<Value>,
        (index_type, bias): (Type, i64),
    ) -> Flow {
        let label = self.relabel(op.label().expect("a loop has a label"));
        let body = &inst.regions[0];
        let counted = usize::from(matches!(op, Op::Do(..)));
        let carried = inst.carried();
        let unchanging: Vec<bool> = (0..carried.params.len())
            .map(|at| self.rules.simplify && carried.never_changes(at))
            .collect();

        let mut types = self.old_types(&body.params);
        types[..counted].fill(index_type);
        let mut params = self.b.begin(&types);
        let initial = args.split_off(2 * counted);
        for (at, &value) in initial.iter().enumerate() {
            if unchanging[at] {
                params[counted + at] = value;
            }
        }
        args.extend(initial);
        for index in &mut params[..counted] {
            if bias != 0 {
                *index = self.b.binary_with(Binary::Add, *index, bias);
            }
            *index = self.b.resize(*index, self.old.ty(body.params[0]));
        }
        self.bind(&body.params, &params);
        let mut exit = self.inline(pass, inst, 0);
        if exit.is_yield() && counted == 1 {
            exit.values[0] = self.b.resize(exit.values[0], index_type);
        }
        let body = self.b.end(exit);

        let result_types = self.old_types(&inst.results);
        let mut exit = self.repeat(op.with_label(label), args, body, &result_types);
        if !self.is_left(label) {
            for at in (0..exit.values.len()).filter(|&at| unchanging[at]) {
                exit.values[at] = params[counted + at];
            }
        }
        self.continue_after(inst, exit)
    }

    /// Adds a loop around a new region. The exit yields its results, if it can end.
    pub fn repeat(&mut self, op: Op, args: Vec<Value>, body: Region, types: &[Type]) -> Exit {
        let counts_out = matches!(op, Op::Do(..)) && body.yields();
        let ends = counts_out || op.label().is_some_and(|label| self.is_left(label));
        let results = self.b.control(op, args, vec![body], types);
        if ends {
            Exit::yielding(results)
        } else {
            Exit::unreachable()
        }
    }

    fn new_types(&self, values: &[Value]) -> Vec<Type> {
        values.iter().map(|&value| self.b.ty(value)).collect()
    }
}
