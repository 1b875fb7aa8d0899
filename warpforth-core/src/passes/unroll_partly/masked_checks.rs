//! Lifts the checks that open a branch's arm out of the branch, so that several trips can test them
//! together. A lifted check also passes if its arm is not taken.

use super::{has_checks, is_candidate};
use crate::ir::{Binary, Check, Function, Inst, Op, Pure, Region, Rules, Unary};
use crate::passes::{Flow, Rewrite, Rewriter, Unchanged, Without};

pub(super) fn lift(function: Function, rules: Rules) -> Function {
    if !function.body.any(&mut has_only_masked_checks) {
        return function;
    }
    Rewriter::new(&function, rules).run(&mut FindLoops)
}

/// A loop that has other checks is left alone: a lifted one might keep those from running ahead.
fn has_only_masked_checks(inst: &Inst) -> bool {
    let opens_with_check = |inner: &Inst| inner.regions.iter().any(|arm| opening(arm) > 0);
    is_candidate(inst)
        && !has_checks(&inst.regions[0])
        && inst.regions[0].insts.iter().any(opens_with_check)
}

/// How many instructions it takes to reach the last check that only cheap arithmetic precedes.
fn opening(arm: &Region) -> usize {
    let is_check = |inst: &Inst| matches!(inst.op, Op::Check(Check::Lowered(_)));
    let is_cheap = |inst: &Inst| matches!(inst.op, Op::Pure(op) if op.is_cheap());
    let movable = (arm.insts.iter()).take_while(|inst| is_check(inst) || is_cheap(inst));
    let last = arm.insts[..movable.count()].iter().rposition(is_check);
    last.map_or(0, |position| position + 1)
}

struct FindLoops;

impl Rewrite for FindLoops {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match has_only_masked_checks(inst) {
            true => rw.copy(&mut Lift, inst),
            false => rw.copy(self, inst),
        }
    }
}

struct Lift;

impl Rewrite for Lift {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if inst.op != Op::If {
            return rw.copy(&mut Unchanged, inst);
        }
        let condition = rw.value(inst.args[0]);
        let skips = [rw.b.pure(Pure::Unary(Unary::Not), &[condition]), condition];
        let mut lifted = Vec::new();
        for (arm, is_skipped) in inst.regions.iter().zip(skips) {
            for inner in &arm.insts[..opening(arm)] {
                lifted.push(inner);
                rw.arrive_at(inner);
                if let Op::Check(_) = inner.op {
                    let mut args = rw.values(&inner.args);
                    args[0] = rw.b.binary(Binary::Or, is_skipped, args[0]);
                    rw.emit(inner, inner.op, args)?;
                } else {
                    rw.copy(&mut Unchanged, inner)?;
                }
            }
        }
        rw.arrive_at(inst);
        rw.copy(&mut Without(&lifted), inst)
    }
}
