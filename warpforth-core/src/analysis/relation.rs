//! What a comparison says of its operands.

use warpforth_abi::RangeOp;

use crate::ir::{Compare, Def, Function, Pure, Value};

/// How deep into a condition's `and`s and `or`s to look.
pub(super) const DEEPEST: u32 = 8;

/// A comparison of integers that is known to hold.
#[derive(Clone, Copy)]
pub(super) struct Relation(pub Compare, pub Value, pub Value);

impl Relation {
    pub fn of(function: &Function, condition: Value, truth: bool) -> Option<Relation> {
        let Def::Pure(Pure::Compare(op), [x, y, _]) = function.def(condition) else {
            return None;
        };
        let inverse = op.inverse_when_swapped()?;
        Some(if truth {
            Relation(op, x, y)
        } else {
            Relation(inverse, y, x)
        })
    }

    /// How each side is bounded by the other.
    pub fn sides(self) -> [Option<(Value, RangeOp, Value)>; 2] {
        let Relation(op, x, y) = self;
        let (left, right) = match op {
            Compare::Eq => (Some(RangeOp::Intersect), Some(RangeOp::Intersect)),
            Compare::Ne => (Some(RangeOp::Except), Some(RangeOp::Except)),
            Compare::Lt => (Some(RangeOp::Below), Some(RangeOp::Above)),
            Compare::Le => (Some(RangeOp::AtMost), Some(RangeOp::AtLeast)),
            Compare::ULt => (Some(RangeOp::BelowUnsigned), None),
            _ => (None, None),
        };
        [left.map(|op| (x, op, y)), right.map(|op| (y, op, x))]
    }
}
