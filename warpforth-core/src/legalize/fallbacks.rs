//! Spells out, for a machine that lacks them, the words given as PTX and the ordered atomics.

use std::mem::swap;

use warpforth_abi::ReduceOp;

use super::primitives::bits_of;
use crate::ir::{Access, AtomicOp, Function, Inst, Kernel, Loc, Op, Order, PtxId, Rules, Type};
use crate::passes::{Flow, GO_ON, Rewrite, Rewriter};

const RULES: Rules = Rules {
    simplify: true,
    share: true,
};

/// A function for a back end other than PTX's.
#[cfg(any(feature = "native", feature = "spirv"))]
pub(crate) fn without_ptx(function: Function, kernel: &Kernel) -> Function {
    let is_only_ptx = |op| {
        matches!(
            op,
            Op::Ptx { .. } | Op::Atomic(AtomicOp::Acquire | AtomicOp::Release, _)
        )
    };
    spell_out(function, kernel, &is_only_ptx)
}

/// A function for a GPU of this target, as in 80.
pub(crate) fn without_later_ptx(function: Function, kernel: &Kernel, target: u32) -> Function {
    let is_later = |op| matches!(op, Op::Ptx { id, .. } if kernel.ptx(id).template.target > target);
    spell_out(function, kernel, &is_later)
}

fn spell_out(function: Function, kernel: &Kernel, lacks: &dyn Fn(Op) -> bool) -> Function {
    if !function.body.any(&mut |inst| lacks(inst.op)) {
        return function;
    }
    Rewriter::new(&function, RULES).run(&mut Fallbacks { kernel, lacks })
}

struct Fallbacks<'a> {
    kernel: &'a Kernel,
    lacks: &'a dyn Fn(Op) -> bool,
}

impl Rewrite for Fallbacks<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match inst.op {
            op if !(self.lacks)(op) => rw.copy(self, inst),
            Op::Ptx { id, .. } => self.forth_body(rw, inst, id),
            Op::Atomic(AtomicOp::Acquire, access) => acquire(rw, inst, access),
            Op::Atomic(AtomicOp::Release, access) => {
                let (args, ty) = (rw.values(&inst.args), Type::holding(access.element));
                rw.b.effect(Op::Fence(Order::AcquireRelease), Vec::new(), &[]);
                rw.b.effect(Op::Atomic(AtomicOp::Swap, access), args, &[ty]);
                GO_ON
            }
            op => unreachable!("{op:?} has no fallback"),
        }
    }
}

impl Fallbacks<'_> {
    fn forth_body(&self, rw: &mut Rewriter, inst: &Inst, id: PtxId) -> Flow {
        let (fallback, args) = (&self.kernel.ptx(id).fallback, rw.values(&inst.args));
        let mut inner = Rewriter::new(fallback, RULES);
        inner.bind(&fallback.body.params, &args);
        swap(&mut inner.b, &mut rw.b);
        let exit = inner.contents(&mut Located(inst.loc), &fallback.body);
        swap(&mut inner.b, &mut rw.b);
        rw.continue_after(inst, exit)
    }
}

/// Copies code to one location.
struct Located(Loc);

impl Rewrite for Located {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        rw.b.loc = self.0;
        rw.copy(self, inst)
    }
}

fn acquire(rw: &mut Rewriter, inst: &Inst, access: Access) -> Flow {
    let element = bits_of(access.element);
    let ty = Type::holding(element);
    let mut args = rw.values(&inst.args);
    args.push(rw.b.constant(ty, 0));
    let or = Op::Atomic(
        AtomicOp::Combine(ReduceOp::Or),
        Access { element, ..access },
    );
    let bits = rw.b.effect(or, args, &[ty])[0];
    rw.b.effect(Op::Fence(Order::AcquireRelease), Vec::new(), &[]);
    let value = rw.b.reinterpret(bits, Type::holding(access.element));
    rw.replace(inst, value)
}
