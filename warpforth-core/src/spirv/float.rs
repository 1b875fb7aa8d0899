//! Float arithmetic. Wherever Vulkan leaves a NaN or a negative root undefined, the answer is
//! selected here.

use spirv::{Decoration, GlslStd450Op as Glsl, Op as Spv};

use super::code::Code;
use super::module::Val;
use crate::ir::{Binary, Type, Unary};

pub(super) fn unary(code: &mut Code<'_>, op: Unary, a: Val) -> Val {
    let function = match op {
        Unary::FNeg => return code.unary(Spv::FNegate, a),
        Unary::FAbs => return magnitude(code, a),
        Unary::Floor => Glsl::Floor,
        Unary::Ceil => Glsl::Ceil,
        Unary::Round => Glsl::RoundEven,
        Unary::Trunc => Glsl::Trunc,
        Unary::Sqrt | Unary::ApproxSqrt => return unless_negative(code, Glsl::Sqrt, a),
        Unary::ApproxRsqrt => return unless_negative(code, Glsl::InverseSqrt, a),
        Unary::ApproxLog2 => return unless_negative(code, Glsl::Log2, a),
        Unary::ApproxExp2 => Glsl::Exp2,
        Unary::ApproxSin => Glsl::Sin,
        Unary::ApproxCos => Glsl::Cos,
        Unary::ApproxTanh => return tanh(code, a),
        Unary::ApproxRcp => {
            let one = constant(code, a.ty, 1.0);
            return code.binary(Spv::FDiv, one, a);
        }
        _ => unreachable!("{op:?} does not take floats"),
    };
    code.glsl(function, &[a])
}

pub(super) fn binary(code: &mut Code<'_>, op: Binary, a: Val, b: Val) -> Val {
    let instruction = match op {
        Binary::FAdd => Spv::FAdd,
        Binary::FSub => Spv::FSub,
        Binary::FMul => Spv::FMul,
        Binary::FDiv => Spv::FDiv,
        Binary::FMin | Binary::FMax | Binary::FMinNum | Binary::FMaxNum => {
            return extreme(code, op, a, b);
        }
        _ => unreachable!("{op:?} does not take floats, or is lowered before this"),
    };
    let result = code.binary(instruction, a, b);
    exactly(code, result)
}

pub(super) fn fma(code: &mut Code<'_>, args: &[Val]) -> Val {
    let result = code.glsl(Glsl::Fma, args);
    exactly(code, result)
}

/// Forbids the driver to fuse or reassociate the instruction that gave a result.
pub(super) fn exactly(code: &mut Code<'_>, result: Val) -> Val {
    code.module
        .decorate(result.id, Decoration::NoContraction, &[]);
    result
}

pub(super) fn constant(code: &mut Code<'_>, ty: Type, number: f64) -> Val {
    let bits = match ty {
        Type::F32 => (number as f32).to_bits().into(),
        _ => number.to_bits(),
    };
    code.module.constant(ty, bits)
}

pub(super) fn is_nan(code: &mut Code<'_>, a: Val) -> Val {
    code.op(Spv::IsNan, Type::Bool, &[a.id])
}

/// Clears the sign bit. Of `FAbs`, as of every `GLSL.std.450` instruction, a driver may assume that
/// it gives no infinity or NaN, and the maths functions test a magnitude for just those.
pub(super) fn magnitude(code: &mut Code<'_>, a: Val) -> Val {
    let bits = code.bits(a);
    let bits = code.binary_with(Spv::BitwiseAnd, bits, a.ty.mask() >> 1);
    code.reinterpret(a.ty, bits)
}

/// A function that gives a NaN below zero.
fn unless_negative(code: &mut Code<'_>, function: Glsl, a: Val) -> Val {
    let result = code.glsl(function, &[a]);
    let negative = code.compare_with(Spv::FOrdLessThan, a, 0);
    code.replace_if(negative, a.ty.mask() >> 1, result)
}

/// A driver may divide two exponentials, which overflow long after the answer has reached 1.
fn tanh(code: &mut Code<'_>, a: Val) -> Val {
    let [least, most] = [-10.0, 10.0].map(|limit| constant(code, a.ty, limit));
    let clamped = code.glsl(Glsl::FClamp, &[a, least, most]);
    let result = code.glsl(Glsl::Tanh, &[clamped]);
    let undefined = is_nan(code, a);
    code.select(undefined, a, result)
}

/// One of the four minima and maxima.
fn extreme(code: &mut Code<'_>, op: Binary, a: Val, b: Val) -> Val {
    // Equal numbers differ at most in the sign of zero.
    let (beats, merge_signs) = match op {
        Binary::FMin | Binary::FMinNum => (Spv::FOrdLessThan, Spv::BitwiseOr),
        _ => (Spv::FOrdGreaterThan, Spv::BitwiseAnd),
    };
    let wins = code.compare(beats, a, b);
    let wins_by_nan = match op {
        Binary::FMin | Binary::FMax => is_nan(code, a),
        _ => is_nan(code, b),
    };
    let wins = code.binary(Spv::LogicalOr, wins, wins_by_nan);
    let winner = code.select(wins, a, b);

    let tied = code.compare(Spv::FOrdEqual, a, b);
    let [a_bits, b_bits] = [a, b].map(|number| code.bits(number));
    let merged = code.binary(merge_signs, a_bits, b_bits);
    let merged = code.reinterpret(a.ty, merged);
    code.select(tied, merged, winner)
}
