//! Turns a 32-bit division into a multiplication, when the divisor is a constant or is the same
//! throughout a launch. The host works out the multiplier for the latter.
//!
//! It needs a dividend below 2^31, for which a 32-bit multiplier is always exact. Other divisions
//! by constants are left to the driver.

use super::{Context, Flow, Rewrite, Rewriter};
use crate::ir::{Binary, Function, Input, Inst, Op, Pure, Type, Value};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function.body.any(&mut |inst| is_candidate(&function, inst)) {
        return function;
    }
    Rewriter::with_ranges(&function, context).run(&mut Divide {
        reciprocals: Vec::new(),
    })
}

fn is_candidate(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Pure(Pure::Binary(Binary::UDiv | Binary::URem)))
        && function.ty(inst.args[0]) == Type::I32
}

struct Divide {
    /// Each old divisor met so far, with the positions of its derived arguments.
    reciprocals: Vec<(Value, Option<[u32; 2]>)>,
}

/// Each reciprocal adds two kernel arguments, a multiplier and a shift, and arguments are limited.
const MOST_RECIPROCALS: usize = 8;

impl Rewrite for Divide {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if !is_candidate(rw.old, inst) {
            return rw.copy(self, inst);
        }
        let Some(mut result) = self.quotient(rw, inst.args[0], inst.args[1]) else {
            return rw.copy(self, inst);
        };
        if inst.op == Op::Pure(Pure::Binary(Binary::URem)) {
            let (dividend, divisor) = (rw.value(inst.args[0]), rw.value(inst.args[1]));
            let whole = rw.b.binary(Binary::Mul, result, divisor);
            result = rw.b.binary(Binary::Sub, dividend, whole);
        }
        rw.replace(inst, result)
    }
}

impl Divide {
    fn quotient(
        &mut self,
        rw: &mut Rewriter,
        old_dividend: Value,
        divisor: Value,
    ) -> Option<Value> {
        let constant = rw.old.integer(divisor);
        let is_usable = match constant {
            Some(constant) => constant > 1,
            None => rw.old.is_fixed_for_launch(divisor),
        };
        let ranges = rw.ranges();
        if !is_usable || !ranges.require_within(&[old_dividend], 0, i32::MAX.into()) {
            return None;
        }
        let dividend = rw.value(old_dividend);
        if let Some(constant) = constant {
            let shift = (constant - 1).ilog2();
            let multiplier = (1u64 << (32 + shift)).div_ceil(constant as u64);
            let high =
                rw.b.binary_with(Binary::UMulHi, dividend, multiplier as i64);
            return Some(rw.b.binary_with(Binary::Shr, high, shift.into()));
        }
        let positions = self.reciprocal(rw, divisor)?;
        let [multiplier, shift] =
            positions.map(|position| rw.b.input(Input::Derived(position), Type::I32));
        let high = rw.b.binary(Binary::UMulHi, dividend, multiplier);
        let sum = rw.b.binary(Binary::Add, high, dividend);
        Some(rw.b.binary(Binary::Shr, sum, shift))
    }

    fn reciprocal(&mut self, rw: &mut Rewriter, divisor: Value) -> Option<[u32; 2]> {
        if let Some(&(_, positions)) = self.reciprocals.iter().find(|(known, _)| *known == divisor)
        {
            return positions;
        }
        if self.reciprocals.len() == MOST_RECIPROCALS {
            return None;
        }
        let node = rw.ranges().node_without_facts(divisor);
        let positions = rw.ranges().graph.reciprocal(node);
        self.reciprocals.push((divisor, positions));
        positions
    }
}
