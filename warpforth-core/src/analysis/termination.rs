//! Which loops surely end.
//!
//! A driver's compiler may delete a loop without side effects even if it would never have ended,
//! and so run code that our proofs take to be out of reach. Back ends give every loop that is not
//! shown to end here a side effect, in the entries that must be safe.

use super::relation::{DEEPEST, Relation};
use crate::ir::{Binary, Compare, Counting, Def, Function, Inst, Op, Pure, Unary, Value};

/// Whether a loop makes finitely many trips, whatever its operands and memory hold.
pub(crate) fn surely_ends(function: &Function, inst: &Inst) -> bool {
    let body = &inst.regions[0];
    let has_fixed_step = || {
        let step = inst.step().and_then(|step| function.integer(step));
        step.is_some_and(|step| step != 0)
    };
    match inst.op {
        _ if !body.yields() => true,
        Op::Do(_, counting) if counting.ascends() => true,
        Op::Do(_, Counting::Crossing) if has_fixed_step() => true,
        _ => {
            let test = ExitTest { function, inst };
            let mut exits = body.early_exits();
            exits.any(|(condition, stays)| test.must_fail(condition, stays, DEEPEST))
        }
    }
}

/// Asks about a test that each trip of a loop must pass.
struct ExitTest<'a> {
    function: &'a Function,
    inst: &'a Inst,
}

impl ExitTest<'_> {
    /// Whether a trip must come on which `condition` is not `truth`.
    fn must_fail(&self, condition: Value, truth: bool, depth: u32) -> bool {
        match self.function.def(condition) {
            Def::Pure(Pure::Unary(Unary::Not), [inner, ..]) if depth > 0 => {
                self.must_fail(inner, !truth, depth - 1)
            }
            Def::Pure(Pure::Binary(op @ (Binary::And | Binary::Or)), [p, q, _])
                if depth > 0 && truth == (op == Binary::And) =>
            {
                self.must_fail(p, truth, depth - 1) || self.must_fail(q, truth, depth - 1)
            }
            _ => match Relation::of(self.function, condition, truth) {
                // Each of these is false once its sides are equal.
                Some(Relation(Compare::Ne | Compare::Lt | Compare::ULt, x, y)) => {
                    self.must_reach(x, y) || self.must_reach(y, x)
                }
                _ => false,
            },
        }
    }

    /// Whether `counter` equals `goal` on some trip.
    fn must_reach(&self, counter: Value, goal: Value) -> bool {
        let (function, carried) = (self.function, self.inst.carried());
        let (root, _) = function.split_constant(counter);
        let is_counter = |(&param, &next): (&Value, &Value)| {
            let stepped = |op| function.with_constant(op, next).filter(|of| of.0 == param);
            match (stepped(Binary::Add), stepped(Binary::Shr)) {
                // An odd step visits every number before it repeats one.
                (Some((_, step)), _) => step % 2 != 0 && root == Some(param),
                (_, Some((_, count))) => {
                    count != 0
                        && (counter == param || counter == next)
                        && function.integer(goal) == Some(0)
                }
                (None, None) => false,
            }
        };
        carried.params.iter().zip(carried.next).any(is_counter) && self.is_invariant(goal, DEEPEST)
    }

    fn is_invariant(&self, value: Value, depth: u32) -> bool {
        match self.function.def(value) {
            Def::Const(_) | Def::Input(_) => true,
            Def::Pure(op, args) => {
                let is_invariant = |&arg| self.is_invariant(arg, depth - 1);
                depth > 0 && args[..op.arity()].iter().all(is_invariant)
            }
            Def::Opaque => !self.inst.any(&mut |inner| {
                let mut params = inner.regions.iter().flat_map(|region| &region.params);
                inner.results.contains(&value) || params.any(|&param| param == value)
            }),
        }
    }
}
