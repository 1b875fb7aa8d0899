//! Instructions that compute one register from others, each lane by itself.

mod compare;
mod convert;
mod float;
mod function;
pub(crate) mod half;
mod integer;
mod moves;
mod packed;
mod softfloat;

pub(crate) use compare::compare;
pub(crate) use convert::convert;
pub(crate) use function::{Alu, Function};
pub(crate) use integer::with_carry;
pub(crate) use moves::{add_wide, copy, logic, not, pack, unpack};
pub(crate) use packed::add_f16;
pub(crate) use softfloat::flush;

use crate::syntax::Opcode;
use crate::types::Type;

/// The instruction that `opcode` names, if it is an arithmetic or logic one. Takes the modifiers
/// that it understands.
pub(crate) fn select(opcode: &mut Opcode<'_>) -> Option<Function> {
    let ty = opcode.take_type()?;
    match (opcode.name, ty) {
        ("selp", _) => moves::choose(ty.class()),
        ("not", Type::Pred) => Some(not()),
        (name, Type::Pred) => logic(name),
        (_, Type::F32 | Type::F64) => float::select(opcode, ty),
        (_, Type::F16 | Type::F16x2 | Type::Bf16 | Type::Bf16x2) => packed::select(opcode, ty),
        _ if ty.is_integer() && ty.bytes() >= 2 => integer::select(opcode, ty),
        _ => None,
    }
}
