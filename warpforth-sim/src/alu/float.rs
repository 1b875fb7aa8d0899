//! Arithmetic on `f32` and `f64`.

use std::f64::consts::TAU;

use super::function::{Function, Mode, for_float, for_word, scalar, vector};
use super::softfloat::{self, Format, Operation, Rounding};
use crate::syntax::Opcode;
use crate::types::{Class, Type};

pub(super) fn select(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    let mut mode = Mode {
        flush: opcode.take("ftz"),
        to: ty,
        ..Mode::PLAIN
    };
    let function = if opcode.take("approx") {
        approximate(opcode.name, ty, mode.flush)?
    } else if mode.flush && ty == Type::F64 {
        return None;
    } else if matches!(opcode.name, "abs" | "neg" | "copysign" | "min" | "max") {
        unrounded(opcode, ty)?
    } else {
        let rounding_is_optional = matches!(opcode.name, "add" | "sub" | "mul")
            || opcode.name == "div" && ty == Type::F32 && opcode.take("full");
        let default = rounding_is_optional.then_some(Rounding::Nearest);
        mode.rounding = opcode.take_from(Rounding::FLOAT).or(default)?;
        mode.saturate = ty == Type::F32 && opcode.take("sat");
        if mode.rounding == Rounding::Nearest && !mode.flush && !mode.saturate {
            in_hardware(opcode.name, ty)?
        } else {
            in_software(opcode.name, ty)?
        }
    };
    Some(function.with(mode))
}

fn in_hardware(name: &str, ty: Type) -> Option<Function> {
    for_float!(
        ty,
        T,
        match name {
            "add" => vector!(|a: T, b: T| -> T { a + b }),
            "sub" => vector!(|a: T, b: T| -> T { a - b }),
            "mul" => vector!(|a: T, b: T| -> T { a * b }),
            "div" => vector!(|a: T, b: T| -> T { a / b }),
            "rcp" => vector!(|a: T| -> T { 1.0 / a }),
            "sqrt" => vector!(|a: T| -> T { a.sqrt() }),
            "fma" | "mad" => vector!(|a: T, b: T, c: T| -> T { a.mul_add(b, c) }),
            _ => return None,
        }
    )
}

fn in_software(name: &str, ty: Type) -> Option<Function> {
    macro_rules! soft {
        (|$($arg:ident),*| $operation:expr) => {
            scalar!(mode, |$($arg: T),*| -> T {
                $(let $arg = mode.prepare(mode.to, $arg.into());)*
                mode.compute($operation) as T
            })
        };
    }

    for_float!(
        ty,
        T,
        match name {
            "add" => soft!(|a, b| Operation::MulAdd(a, 1.0, b)),
            "sub" => soft!(|a, b| Operation::MulAdd(a, 1.0, -b)),
            "mul" => soft!(|a, b| Operation::Mul(a, b)),
            "div" => soft!(|a, b| Operation::Div(a, b)),
            "rcp" => soft!(|a| Operation::Div(1.0, a)),
            "sqrt" => soft!(|a| Operation::Sqrt(a)),
            "fma" | "mad" => soft!(|a, b, c| Operation::MulAdd(a, b, c)),
            _ => return None,
        }
    )
}

/// The instructions whose result is one of their inputs, but for its sign.
fn unrounded(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    macro_rules! flushing {
        (|$($arg:ident),*| $body:expr) => {
            Some(if ty == Type::F32 {
                vector!(mode, |$($arg: f32),*| -> f32 {
                    $(let $arg = mode.flushed($arg);)*
                    $body
                })
            } else {
                vector!(|$($arg: f64),*| -> f64 { $body })
            })
        };
    }
    // Negative zero is the lesser zero, and a number wins over a NaN.
    macro_rules! least {
        ($a:expr, $b:expr) => {{
            let (a, b) = ($a, $b);
            if (a < b) | b.is_nan() | (a == b) & a.is_sign_negative() {
                a
            } else {
                b
            }
        }};
    }

    match (opcode.name, ty == Type::F32 && opcode.take("NaN")) {
        ("abs", false) => flushing!(|a| a.abs()),
        ("neg", false) => flushing!(|a| -a),
        ("min", false) => flushing!(|a, b| least!(a, b)),
        ("max", false) => flushing!(|a, b| -least!(-a, -b)),
        ("min", true) => flushing!(|a, b| if a.is_nan() | b.is_nan() {
            a + b
        } else {
            least!(a, b)
        }),
        ("max", true) => flushing!(|a, b| if a.is_nan() | b.is_nan() {
            a + b
        } else {
            -least!(-a, -b)
        }),
        ("copysign", false) => for_word!(
            ty.class(),
            T,
            vector!(|sign: T, magnitude: T| -> T {
                sign & !(T::MAX >> 1) | magnitude & T::MAX >> 1
            })
        ),
        _ => None,
    }
}

/// `.approx`: usually closer to the truth than a GPU, but as wrong where it is grossly wrong.
fn approximate(name: &str, ty: Type, flush: bool) -> Option<Function> {
    macro_rules! flushing {
        ($shape:ident, |$($arg:ident),*| $body:expr) => {
            $shape!(mode, |$($arg: f32),*| -> f32 {
                $(let $arg = mode.flushed($arg);)*
                mode.flushed($body)
            })
        };
    }

    Some(match (name, ty) {
        ("rcp", Type::F32) => flushing!(vector, |a| 1.0 / a),
        ("sqrt", Type::F32) => flushing!(vector, |a| a.sqrt()),
        ("rsqrt", Type::F32) => flushing!(vector, |a| 1.0 / a.sqrt()),
        // The reciprocal of the largest divisors is flushed to zero.
        ("div", Type::F32) => flushing!(vector, |a, b| {
            if b.abs() > 1.0 / f32::MIN_POSITIVE {
                a * 0f32.copysign(b)
            } else {
                a / b
            }
        }),
        ("ex2", Type::F32) => flushing!(scalar, |a| a.exp2()),
        ("lg2", Type::F32) => flushing!(scalar, |a| a.log2()),
        ("tanh", Type::F32) => flushing!(scalar, |a| a.tanh()),
        ("sin", Type::F32) => flushing!(scalar, |a| reduce_angle(a).sin() as f32),
        ("cos", Type::F32) => flushing!(scalar, |a| reduce_angle(a).cos() as f32),
        ("rcp", Type::F64) if flush => scalar!(|a: f64| -> f64 { coarse(1.0 / coarse(a)) }),
        ("rsqrt", Type::F64) if flush => {
            scalar!(|a: f64| -> f64 { coarse(1.0 / coarse(a).sqrt()) })
        }
        ("rsqrt", Type::F64) => scalar!(|a: f64| -> f64 { 1.0 / a.sqrt() }),
        _ => return None,
    })
}

/// A GPU turns radians into revolutions in `f32`, rounding toward zero.
fn reduce_angle(radians: f32) -> f64 {
    let product = Operation::Mul(radians.into(), ((1.0 / TAU) as f32).into());
    let revolutions = softfloat::compute(product, Format::F32, Rounding::Zero);
    revolutions % 1.0 * TAU
}

/// The fast `f64` approximations see and give only the upper word, and no subnormals.
fn coarse(value: f64) -> f64 {
    if value.is_subnormal() {
        0f64.copysign(value)
    } else {
        f64::from_bits(value.to_bits() >> 32 << 32)
    }
}

impl Mode {
    /// Applies `.ftz` to a value of type `ty`. It concerns only `f32`.
    pub(super) fn prepare(&self, ty: Type, value: f64) -> f64 {
        let flushes = self.flush && ty == Type::F32 && value.abs() < f32::MIN_POSITIVE.into();
        if flushes { 0f64.copysign(value) } else { value }
    }

    /// The result of `operation` in the result type: rounded, flushed and saturated as asked.
    pub(super) fn compute(&self, operation: Operation) -> f64 {
        let format = match self.to {
            Type::F16 | Type::F16x2 => Format::F16,
            Type::Bf16 | Type::Bf16x2 => Format::BF16,
            Type::F64 => Format::F64,
            _ if self.flush => Format::F32_TO_FLUSH,
            _ => Format::F32,
        };
        match self.prepare(
            self.to,
            softfloat::compute(operation, format, self.rounding),
        ) {
            value if !self.saturate => value,
            value if value > 0.0 => value.min(1.0),
            _ => 0.0,
        }
    }
}
