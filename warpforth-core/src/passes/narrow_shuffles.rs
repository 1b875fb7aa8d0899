//! Shuffles one word in place of two, where every lane's value fits 32 bits.
//!
//! The pass gives a shuffle's result the range of its operand, so that every step of a reduction
//! tree is narrowed, not just the first. That range is wrong if the source lane has faulted, so
//! no other pass may use it to remove a check. Here it is harmless: the new result is an extended
//! 32-bit word whatever was shuffled, and that is all that later passes learn of it.

use warpforth_abi::Range;

use super::{Context, Flow, Rewrite, Rewriter};
use crate::ir::{Convert, Function, Inst, Op, Type};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function
        .body
        .any(&mut |inst| is_wide_shuffle(&function, inst))
    {
        return function;
    }
    Rewriter::with_ranges(&function, context).run(&mut NarrowShuffles)
}

fn is_wide_shuffle(function: &Function, inst: &Inst) -> bool {
    matches!(inst.op, Op::Shuffle(_)) && function.ty(inst.args[0]) == Type::I64
}

struct NarrowShuffles;

impl Rewrite for NarrowShuffles {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if !is_wide_shuffle(rw.old, inst) {
            return rw.copy(self, inst);
        }
        let ranges = rw.ranges();
        ranges.take_range_of(inst.results[0], inst.args[0]);
        let extensions = [
            (Range::I32, Convert::SignExtend),
            (Range::U32, Convert::ZeroExtend),
        ];
        let fitting = (extensions.into_iter())
            .find(|(range, _)| ranges.require_within(&inst.args[..1], range.lo, range.hi));
        let Some((_, extension)) = fitting else {
            return rw.copy(self, inst);
        };
        let mut args = rw.values(&inst.args);
        args[0] = rw.b.resize(args[0], Type::I32);
        let low = rw.b.effect(inst.op, args, &[Type::I32])[0];
        let extended = rw.b.convert(extension, Type::I64, low);
        rw.replace(inst, extended)
    }
}
