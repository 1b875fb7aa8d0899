//! Offsets in the form that a gather takes: a 32-bit index times a scale.

use super::shapes::Shapes;
use crate::ir::{Binary, Convert, Function, Inst, Value};

/// The 32-bit index and the scale of an offset that has the form which a gather takes.
pub(super) fn scaled_index(function: &Function, offset: Value) -> Option<(Value, i64)> {
    let (wide, scale) = (function.with_constant(Binary::Mul, offset)).unwrap_or((offset, 1));
    let index = function.converted(Convert::SignExtend, wide)?;
    matches!(scale, 1 | 2 | 4 | 8).then_some((index, scale))
}

/// The same for an access that has a uniform base, and an offset that is not linear.
pub(super) fn index_of(function: &Function, shapes: &Shapes, inst: &Inst) -> Option<(Value, i64)> {
    let (base, offset) = (inst.args[0], inst.args[1]);
    let is_indexed = shapes.is_uniform(base) && shapes.get(offset).stride().is_none();
    scaled_index(function, offset).filter(|_| is_indexed)
}

/// The values that the code of an instruction names.
pub(super) fn operands(function: &Function, shapes: &Shapes, inst: &Inst) -> Vec<Value> {
    let mut operands = inst.args.to_vec();
    if !inst.op.info().addresses.is_empty()
        && let Some((index, _)) = index_of(function, shapes, inst)
    {
        operands[1] = index;
    }
    operands
}
