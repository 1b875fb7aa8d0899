//! Shuffles one word in place of two, where every lane's value fits 32 bits.
//!
//! A shuffle's result has its operand's range, which carries a small sum through a whole tree. That
//! is untrue once a lane has faulted, so only this walk believes it, and only to narrow shuffles:
//! whatever comes then, the extension of its low word is still a number of the range that later
//! passes see.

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
