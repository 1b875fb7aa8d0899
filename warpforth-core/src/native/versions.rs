//! Writes a small region twice: for a whole gang whose guessed strides hold, and for any other.
//!
//! One test then stands for those of all its accesses, and the first version has no branches, across
//! which rustc would spill.

use super::control::holds_barrier;
use super::indices::index_of;
use super::writer::{Lanes, Writer, emit};
use crate::ir::{Def, Inst, Op, Region, Space, Value};

const LARGEST_VERSIONED_REGION: usize = 300;

impl<'a> Writer<'a> {
    /// As [`Writer::contents`], in as many versions as pay.
    pub fn region(&mut self, region: &'a Region, on_yield: &dyn Fn(&mut Self)) {
        let may_grow = self.gang.is_guarded
            && self.lanes != Lanes::Fewer
            && region.size() <= LARGEST_VERSIONED_REGION
            && !holds_barrier(region);
        if !may_grow {
            return self.contents(region, on_yield);
        }
        let mut tests = Vec::new();
        let known_before = self.known_runs.len();
        for (index, stride) in
            (region.insts.iter().filter_map(|inst| self.guess(inst))).collect::<Vec<_>>()
        {
            if !self.known_runs.contains(&index) && self.compute_early(region, index) {
                tests.push(format!("is_run({}, {stride})", self.vector(index)));
                self.known_runs.push(index);
            }
        }
        let tests_mask = |inst: &Inst| self.tests_mask(inst);
        if self.lanes == Lanes::Any && (!tests.is_empty() || region.insts.iter().any(tests_mask)) {
            tests.insert(0, "m == ALL".into());
        }
        if tests.is_empty() {
            return self.contents(region, on_yield);
        }
        emit!(self, "if {} {{", tests.join(" && "));
        self.lanes = Lanes::All;
        self.contents(region, on_yield);
        self.known_runs.truncate(known_before);
        emit!(self, "}} else {{");
        self.lanes = Lanes::Fewer;
        self.contents(region, on_yield);
        emit!(self, "}}");
    }

    fn tests_mask(&self, inst: &Inst) -> bool {
        matches!(inst.op, Op::Load(access) | Op::Store(access)
            if access.space != Space::Private && !self.shapes.is_uniform(inst.args[1]))
    }

    /// The index and the likely stride of an access to quads. A single element has a gather to fall
    /// back on, so a wrong guess about it need not slow the whole region.
    fn guess(&self, inst: &Inst) -> Option<(Value, i64)> {
        let (Op::Load(access) | Op::Store(access)) = inst.op else {
            return None;
        };
        let (index, _) =
            index_of(self.function, &self.shapes, inst).filter(|_| access.is_quad())?;
        let stride = self.shapes.get(index).likely_stride()?;
        (stride > 0).then_some((index, stride))
    }

    /// Computes a value at the start of its region, unless that needs more than pure operations.
    fn compute_early(&mut self, region: &Region, value: Value) -> bool {
        let (mut wanted, mut steps) = (vec![value], Vec::new());
        for inst in region.insts.iter().rev() {
            if inst.results.iter().any(|result| wanted.contains(result)) {
                let Def::Pure(op, _) = self.function.def(inst.results[0]) else {
                    return false;
                };
                wanted.extend_from_slice(&inst.args);
                steps.push((op, inst));
            }
        }
        for (op, inst) in steps.into_iter().rev() {
            self.pure(op, inst);
        }
        true
    }
}
