//! Tests once, before a counted loop, the bounds of every access that moves in step with its index.
//!
//! This is for loops whose limits come from data, of which a launch guard knows nothing. If the
//! first and the last trip are in bounds, a copy of the loop runs without those checks, and with
//! limits that are known to be small. Otherwise the original runs, and finds the fault.

use super::{Context, Flow, LARGEST_UNIT, Rewrite, Rewriter, Unchanged, Without, valid_indices};
use crate::analysis::Linear;
use crate::ir::{Binary, Check, Compare, Counting, Function, Inst, Op, Type, Value};

const LARGEST_BODY: usize = 300;

/// The test cannot overflow for bounds up to the first, and steps and strides up to the second.
const LARGEST_LIMIT: i64 = i32::MAX as i64;
const LARGEST_STEP: i64 = 1 << 28;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function.body.any(&mut is_candidate) {
        return function;
    }
    Rewriter::with_ranges(&function, context).run(&mut HoistChecks)
}

fn is_candidate(inst: &Inst) -> bool {
    let Op::Do(..) = inst.op else {
        return false;
    };
    let body = &inst.regions[0];
    !body.any(&mut |inner| inner.op.is_loop() || inner.op.is_collective())
        && body.insts.iter().any(checks_bounds)
        && body.size() <= LARGEST_BODY
}

fn checks_bounds(inst: &Inst) -> bool {
    matches!(inst.op, Op::Check(Check::Bounds { .. } | Check::Reach))
}

struct HoistChecks;

impl Rewrite for HoistChecks {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let Some(step) = invariant_step(rw, inst) else {
            return rw.copy(self, inst);
        };
        let (body, index) = (&inst.regions[0], inst.regions[0].params[0]);
        let (start, limit) = (rw.value(inst.args[0]), rw.value(inst.args[1]));
        let (mut is_safe, mut hoisted) = (rw.b.flag(true), Vec::new());
        // Checks under a branch stay: the branch may well be what keeps them from failing.
        for check in body.insts.iter().filter(|inner| checks_bounds(inner)) {
            if let Some(passes) = passes_on_every_trip(rw, check, index, start, limit) {
                is_safe = rw.b.binary(Binary::And, is_safe, passes);
                hoisted.push(check);
            }
        }
        if hoisted.is_empty() {
            return rw.copy(self, inst);
        }
        let [zero, most_step, most] = [0, LARGEST_STEP, LARGEST_LIMIT].map(|n| rw.b.i64(n));
        for (op, x, y) in [
            (Compare::Lt, zero, step),
            (Compare::Lt, step, most_step),
            (Compare::Le, zero, start),
            (Compare::Lt, start, limit),
            (Compare::Le, start, most),
            (Compare::Le, limit, most),
        ] {
            let holds = rw.b.compare(op, x, y);
            is_safe = rw.b.binary(Binary::And, is_safe, holds);
        }

        let label = inst.op.label().expect("a loop has a label");
        // The checked copy seldom runs. `Crossing` keeps `unroll-partly` from enlarging it.
        let [ascending, crossing] =
            [Counting::Ascending, Counting::Crossing].map(|counting| Op::Do(label, counting));
        let arms = [
            rw.arm(inst, |rw| {
                rw.copy_loop(&mut Without(&hoisted), inst, ascending)
            }),
            rw.arm(inst, |rw| rw.copy_loop(&mut Unchanged, inst, crossing)),
        ];
        let exit = rw.branch(is_safe, arms);
        rw.continue_after(inst, exit)
    }
}

/// The new step of a loop that is a candidate, if it is the same on every trip.
fn invariant_step(rw: &mut Rewriter, inst: &Inst) -> Option<Value> {
    if !is_candidate(inst) {
        return None;
    }
    let step = rw.invariant(inst.step()?)?;
    (rw.b.ty(step) == Type::I64).then_some(step)
}

/// Emits a flag that is true if the check passes on the first trip and the last, and so on all.
/// `None` unless its offset is linear in the index. The flag is valid only for bounds up to
/// `LARGEST_LIMIT`, which the caller tests.
fn passes_on_every_trip(
    rw: &mut Rewriter,
    check: &Inst,
    index: Value,
    start: Value,
    limit: Value,
) -> Option<Value> {
    let mut offset = Linear::of(rw.old, check.args[0]);
    let stride = offset.remove(index);
    if stride.unsigned_abs() > LARGEST_STEP as u64 {
        return None;
    }
    let (unit, count) = match check.op {
        Op::Check(Check::Reach) => {
            let limit = Check::REACH / rw.old.integer(check.args[1])?.max(1);
            offset.constant = offset.constant.wrapping_add(limit);
            (1, rw.b.i64(2 * limit + 1))
        }
        _ => {
            let factors = offset.terms.iter().map(|&(_, factor)| factor);
            let bits = factors.fold(LARGEST_UNIT | stride | offset.constant, |bits, n| bits | n);
            let unit = 1 << bits.trailing_zeros();
            (unit, valid_indices(rw, unit, check.args[1], check.args[2])?)
        }
    };
    let mut fixed = rw.b.i64(offset.constant / unit);
    for (term, factor) in offset.terms {
        let term = rw.invariant(term)?;
        let product = rw.b.binary_with(Binary::Mul, term, factor / unit);
        fixed = rw.b.binary(Binary::Add, fixed, product);
    }

    let b = &mut rw.b;
    let last_index = b.binary_with(Binary::Sub, limit, 1);
    let [first, last] = [start, last_index].map(|index| {
        let moved = b.binary_with(Binary::Mul, index, stride / unit);
        let offset = b.binary(Binary::Add, fixed, moved);
        b.compare(Compare::ULt, offset, count)
    });
    Some(b.binary(Binary::And, first, last))
}
