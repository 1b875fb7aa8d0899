//! Arithmetic on `f16` and `bf16`, alone or in pairs.

use super::function::{Function, Mode, scalar};
use super::half::{bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16};
use super::softfloat::Operation::{self, Mul, MulAdd};
use crate::syntax::Opcode;
use crate::types::Type;

pub(super) fn select(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    macro_rules! halves {
        (|$($arg:ident),*| $operation:expr) => {
            scalar!(mode, |$($arg: u32),*| -> u32 {
                each_half(mode, [$($arg),*], |[$($arg),*]| $operation)
            })
        };
    }

    opcode.take("rn");
    let function = match opcode.name {
        "add" => halves!(|a, b| MulAdd(a, 1.0, b)),
        "sub" => halves!(|a, b| MulAdd(a, 1.0, -b)),
        "mul" => halves!(|a, b| Mul(a, b)),
        "fma" => halves!(|a, b, c| MulAdd(a, b, c)),
        "neg" => halves!(|a| Mul(a, -1.0)),
        "abs" => halves!(|a| Mul(a.abs(), 1.0)),
        _ => return None,
    };
    Some(function.with(Mode {
        to: ty,
        ..Mode::PLAIN
    }))
}

/// The sum of two `f16`s. An `f32` has digits enough for the second rounding to do no harm.
pub(crate) fn add_f16(a: u16, b: u16) -> u16 {
    f32_to_f16(f16_to_f32(a) + f16_to_f32(b))
}

/// Whoever reads a single float ignores the upper half.
fn each_half<const N: usize>(
    mode: &Mode,
    words: [u32; N],
    operation: fn([f64; N]) -> Operation,
) -> u32 {
    let is_f16 = matches!(mode.to, Type::F16 | Type::F16x2);
    let decode = if is_f16 { f16_to_f32 } else { bf16_to_f32 };
    let encode = if is_f16 { f32_to_f16 } else { f32_to_bf16 };
    let half = |shift: u32| {
        let operands = words.map(|word| decode((word >> shift) as u16).into());
        u32::from(encode(mode.compute(operation(operands)) as f32)) << shift
    };
    half(0) | half(16)
}
