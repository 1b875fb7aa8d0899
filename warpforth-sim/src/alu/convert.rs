//! `cvt`: a loop of its own for each common form, and one general routine for the rest.

use super::function::{Function, Mode, for_float, for_word, scalar, vector};
use super::half::{bf16_to_f32, f16_to_f32, f32_to_bf16, f32_to_f16, f32_to_tf32};
use super::moves::copy;
use super::softfloat::{Operation, Rounding};
use crate::syntax::Opcode;
use crate::types::{Class, Type};

/// The conversion that a `cvt` opcode names. A register may be wider than its operand's type, so
/// `output` and `input` give the classes of those that are registers.
pub(crate) fn convert(
    opcode: &mut Opcode<'_>,
    output: Option<Class>,
    input: Option<Class>,
) -> Option<Function> {
    let (to, from) = (opcode.take_type()?, opcode.take_type()?);
    if (to, from) == (Type::Tf32, Type::F32) {
        return opcode
            .take("rna")
            .then_some(vector!(|a: f32| -> u32 { f32_to_tf32(a) }));
    }
    let mode = read_mode(opcode, to, from)?;
    if matches!(to, Type::F16x2 | Type::Bf16x2) {
        return (from == Type::F32).then(|| pair(&mode).with(mode));
    }

    let (output, input) = (output.unwrap_or(to.class()), input.unwrap_or(from.class()));
    let fits = |class, ty: Type| class == ty.class() || class == Class::Wide && ty.is_integer();
    if !(is_number(to) && is_number(from) && fits(output, to) && fits(input, from)) {
        return None;
    }
    let plain = (output, input) == (to.class(), from.class()) && !mode.flush && !mode.saturate;
    match plain.then(|| common(&mode)).flatten() {
        Some(function) => Some(function),
        None => Some(general(output, input)?.with(mode)),
    }
}

fn is_number(ty: Type) -> bool {
    !matches!(ty, Type::Pred | Type::Tf32 | Type::F16x2 | Type::Bf16x2)
}

/// Takes the modifiers, and insists on a rounding mode where PTX does.
fn read_mode(opcode: &mut Opcode<'_>, to: Type, from: Type) -> Option<Mode> {
    let may_be_integral = from.is_float() && (to == from || to.is_integer());
    let integral = may_be_integral
        .then(|| opcode.take_from(Rounding::INTEGRAL))
        .flatten();
    let rounding = match (from.is_float(), to.is_float()) {
        (false, false) => Rounding::Nearest,
        (true, false) => integral?,
        (true, true) if to == from => integral.unwrap_or(Rounding::Nearest),
        (true, true) if to.bytes() >= from.bytes() && is_number(to) => opcode
            .take_from(Rounding::FLOAT)
            .unwrap_or(Rounding::Nearest),
        (_, true) => opcode.take_from(Rounding::FLOAT)?,
    };
    Some(Mode {
        rounding,
        integral: integral.is_some(),
        flush: opcode.take("ftz"),
        saturate: opcode.take("sat"),
        from,
        to,
        ..Mode::PLAIN
    })
}

fn common(mode: &Mode) -> Option<Function> {
    use Rounding::{Nearest, Zero};
    use Type::{Bf16, F16, F32, F64, S32, S64, U32, U64};

    macro_rules! cast {
        ($from:ty => $to:ty) => {
            vector!(|a: $from| -> $to { a as $to })
        };
    }
    macro_rules! truncate {
        ($from:ty => $to:ty) => {
            scalar!(|a: $from| -> $to { if a.is_nan() { <$to>::MIN } else { a as $to } })
        };
    }

    Some(match (mode.to, mode.from, mode.rounding) {
        (S32 | U32, S32 | U32, _) | (S64 | U64, S64 | U64, _) => copy(mode.to.class()),
        (S64 | U64, S32, _) => cast!(i32 => i64),
        (S64 | U64, U32, _) => cast!(u32 => u64),
        (S32 | U32, S64 | U64, _) => cast!(u64 => u32),
        (F32, S32, Nearest) => cast!(i32 => f32),
        (F32, U32, Nearest) => cast!(u32 => f32),
        (F32, S64, Nearest) => cast!(i64 => f32),
        (F64, S32, _) => cast!(i32 => f64),
        (F64, S64, Nearest) => cast!(i64 => f64),
        (F32, F64, Nearest) => vector!(|a: f64| -> u32 { (a as f32).to_bits() }),
        (F64, F32, _) => cast!(f32 => f64),
        (S32, F32, Zero) => cast!(f32 => i32),
        (S32, F64, Zero) => truncate!(f64 => i32),
        (S64, F32, Zero) => truncate!(f32 => i64),
        (S64, F64, Zero) => truncate!(f64 => i64),
        (F32, F16, _) => vector!(|a: u16| -> f32 { f16_to_f32(a) }),
        (F32, Bf16, _) => vector!(|a: u16| -> u32 { bf16_to_f32(a).to_bits() }),
        (F16, F32, Nearest) => vector!(|a: f32| -> u16 { f32_to_f16(a) }),
        (Bf16, F32, Nearest) => vector!(|a: f32| -> u16 { f32_to_bf16(a) }),
        (to, from, rounding) if to == from && mode.integral => for_float!(
            to,
            T,
            match rounding {
                Rounding::Nearest => vector!(|a: T| -> T { a.round_ties_even() }),
                Rounding::Zero => vector!(|a: T| -> T { a.trunc() }),
                Rounding::Down => vector!(|a: T| -> T { a.floor() }),
                Rounding::Up => vector!(|a: T| -> T { a.ceil() }),
            }
        )?,
        _ => return None,
    })
}

/// Two `f32`s to a packed pair, the first in the upper half.
fn pair(mode: &Mode) -> Function {
    let plain = mode.rounding == Rounding::Nearest && !mode.flush && !mode.saturate;
    match mode.to {
        Type::F16x2 if plain => vector!(|high: f32, low: f32| -> u32 {
            (f32_to_f16(high) as u32) << 16 | f32_to_f16(low) as u32
        }),
        Type::Bf16x2 if plain => vector!(|high: f32, low: f32| -> u32 {
            (f32_to_bf16(high) as u32) << 16 | f32_to_bf16(low) as u32
        }),
        _ => scalar!(mode, |high: u32, low: u32| -> u32 {
            (convert_bits(mode, high.into()) << 16 | convert_bits(mode, low.into())) as u32
        }),
    }
}

fn general(output: Class, input: Class) -> Option<Function> {
    for_word!(
        output,
        To,
        for_word!(
            input,
            From,
            scalar!(mode, |a: From| -> To { convert_bits(mode, a as _) as _ })
        )?
    )
}

fn convert_bits(mode: &Mode, bits: u64) -> u64 {
    let Mode { from, to, .. } = *mode;
    let operation = if from.is_float() {
        let mut value = mode.prepare(from, decode(from, bits));
        if mode.integral {
            value = mode.rounding.to_integral(value);
        }
        if to.is_integer() {
            return float_to_integer(value, from, to);
        }
        Operation::Convert(value)
    } else {
        let bits = from.extend(bits);
        let value = if from.is_signed() {
            i128::from(bits as i64)
        } else {
            i128::from(bits)
        };
        if to.is_integer() {
            return if mode.saturate {
                clamp(value, to)
            } else {
                to.extend(bits)
            };
        }
        Operation::FromInteger(value)
    };
    encode(to, mode.compute(operation))
}

fn float_to_integer(value: f64, from: Type, to: Type) -> u64 {
    if value.is_nan() && (from == Type::F64 || to.bytes() == 8) {
        to.extend(1 << (8 * to.bytes() - 1))
    } else {
        clamp(value as i128, to)
    }
}

fn clamp(value: i128, to: Type) -> u64 {
    let count = 1i128 << (8 * to.bytes());
    let least = if to.is_signed() { -count / 2 } else { 0 };
    value.clamp(least, least + count - 1) as u64
}

fn decode(ty: Type, bits: u64) -> f64 {
    match ty {
        Type::F16 => f16_to_f32(bits as u16).into(),
        Type::Bf16 => bf16_to_f32(bits as u16).into(),
        Type::F32 => f32::from_bits(bits as u32).into(),
        _ => f64::from_bits(bits),
    }
}

/// The bits of a value that `ty` holds exactly.
fn encode(ty: Type, value: f64) -> u64 {
    match ty {
        Type::F16 | Type::F16x2 => f32_to_f16(value as f32).into(),
        Type::Bf16 | Type::Bf16x2 => f32_to_bf16(value as f32).into(),
        Type::F32 => (value as f32).to_bits().into(),
        _ => value.to_bits(),
    }
}
