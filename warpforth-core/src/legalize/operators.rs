//! What each way to combine values is in the IR, for `reduce` parameters and for atomics.

use warpforth_abi::{Element, ReduceOp};

use crate::ir::{Binary, Builder, Type, Value};

pub(super) fn combine(
    b: &mut Builder,
    op: ReduceOp,
    element: Element,
    x: Value,
    y: Value,
) -> Value {
    b.binary(operation(op, element), x, y)
}

pub(crate) fn operation(op: ReduceOp, element: Element) -> Binary {
    let pick = |float, signed, unsigned| match (element.is_float(), element.is_signed()) {
        (true, _) => float,
        (_, true) => signed,
        _ => unsigned,
    };
    match op {
        ReduceOp::Add => pick(Binary::FAdd, Binary::Add, Binary::Add),
        ReduceOp::Mul => pick(Binary::FMul, Binary::Mul, Binary::Mul),
        ReduceOp::Min => pick(Binary::FMin, Binary::Min, Binary::UMin),
        ReduceOp::Max => pick(Binary::FMax, Binary::Max, Binary::UMax),
        ReduceOp::And => Binary::And,
        ReduceOp::Or => Binary::Or,
        ReduceOp::Xor => Binary::Xor,
    }
}

/// The value that changes no other.
pub(super) fn identity(b: &mut Builder, op: ReduceOp, element: Element) -> Value {
    let ty = Type::holding(element);
    if element.is_float() {
        b.float(ty, op.float_identity())
    } else {
        b.constant(ty, op.integer_identity(element) as u64)
    }
}
