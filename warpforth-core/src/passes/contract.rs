//! Fuses a multiplication into the addition that uses it, where the kernel's `math` allows.
//!
//! It runs first, at every level, and looks only at what the programmer wrote: so every level and
//! every version of a kernel rounds in the same places. As the first to rebuild the function, it
//! also brings the builder's rules to the front end's code.

use super::{Context, Flow, Rewrite, Rewriter};
use crate::ir::{Binary, Function, Inst, Op, Pure, Unary, Value};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    settle(function, context, true)
}

/// Makes every fusable operation round by itself.
pub(crate) fn forbid(function: Function, context: &mut Context) -> Function {
    settle(function, context, false)
}

fn settle(function: Function, context: &Context, fuses: bool) -> Function {
    let has_rules = context.rules.simplify || context.rules.share;
    if !has_rules && !function.body.any(&mut |inst| plain_form(inst.op).is_some()) {
        return function;
    }
    Rewriter::new(&function, context.rules).run(&mut Contract { fuses })
}

struct Contract {
    fuses: bool,
}

impl Rewrite for Contract {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let Some(op) = plain_form(inst.op) else {
            return rw.copy(self, inst);
        };
        let fused = if self.fuses && op != Binary::FMul {
            fuse(rw, op, inst.args[0], inst.args[1])
        } else {
            None
        };
        let value = fused.unwrap_or_else(|| {
            let (x, y) = (rw.value(inst.args[0]), rw.value(inst.args[1]));
            rw.b.binary(op, x, y)
        });
        rw.replace(inst, value)
    }
}

fn fuse(rw: &mut Rewriter, op: Binary, left: Value, right: Value) -> Option<Value> {
    let product = |value| rw.old.operands(Binary::FusableMul, value);
    // Which operand of the fused form a subtraction negates.
    let (old, negated) = match (product(left), product(right)) {
        (Some((x, y)), _) => ([x, y, right], 2),
        (_, Some((x, y))) => ([x, y, left], 0),
        _ => return None,
    };
    let mut args = rw.values(&old);
    if op == Binary::FSub {
        args[negated] = rw.b.unary(Unary::FNeg, args[negated]);
    }
    Some(rw.b.pure(Pure::Fma, &args))
}

fn plain_form(op: Op) -> Option<Binary> {
    match op {
        Op::Pure(Pure::Binary(Binary::FusableAdd)) => Some(Binary::FAdd),
        Op::Pure(Pure::Binary(Binary::FusableSub)) => Some(Binary::FSub),
        Op::Pure(Pure::Binary(Binary::FusableMul)) => Some(Binary::FMul),
        _ => None,
    }
}
