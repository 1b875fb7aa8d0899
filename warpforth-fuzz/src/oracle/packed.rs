//! Pairs of 16-bit floats in one cell.

use super::Element::{self, Brain};
use super::op::Primitive;
use super::state::Machine;
use super::{Step, unspecified};

const F16: Element = Element::Float(2);

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "PACK-F16" => |m| pack(m, F16),
        "UNPACK-F16" => |m| unpack(m, F16),
        "F16X2+" => |m| apply(m, F16, |[a, b]| a + b),
        "F16X2-" => |m| apply(m, F16, |[a, b]| a - b),
        "F16X2*" => |m| apply(m, F16, |[a, b]| a * b),
        "F16X2-FMA" => |m| apply(m, F16, fused),
        "PACK-BF16" => |m| pack(m, Brain),
        "UNPACK-BF16" => |m| unpack(m, Brain),
        "BF16X2+" => |m| apply(m, Brain, |[a, b]| a + b),
        "BF16X2-" => |m| apply(m, Brain, |[a, b]| a - b),
        "BF16X2*" => |m| apply(m, Brain, |[a, b]| a * b),
        "BF16X2-FMA" => |m| apply(m, Brain, fused),
        _ => return None,
    })
}

fn pack(machine: &mut Machine, element: Element) -> Step {
    let width = machine.mode().width;
    let high = machine.pop_rounded(width, element)?.bits()?;
    let low = machine.pop_rounded(width, element)?.bits()?;
    machine.push_integer(low | high << 16)
}

fn unpack(machine: &mut Machine, element: Element) -> Step {
    let pair = machine.integer()?;
    machine.push_float(element.decode(pair))?;
    machine.push_float(element.decode(pair >> 16))
}

fn apply<const N: usize>(
    machine: &mut Machine,
    element: Element,
    operation: fn([f64; N]) -> f64,
) -> Step {
    let (pairs, mut packed) = (machine.integers::<N>()?, 0);
    for shift in [0, 16] {
        let operands = pairs.map(|pair| element.decode(pair >> shift));
        let result = operation(operands);
        if result.is_nan() {
            return unspecified("a NaN is packed");
        }
        for number in operands.into_iter().chain([result]) {
            machine.note_float(number);
        }
        packed |= element.encode(result) << shift;
    }
    machine.push_integer(packed)
}

/// A number that rounds to 16 bits as `a * b + c` does. A term far below the other only breaks a
/// tie, so it is raised until an f64 holds the sum.
fn fused([a, b, c]: [f64; 3]) -> f64 {
    let raised = |term: f64, other: f64| match term != 0.0 {
        true => term
            .abs()
            .max(other.abs() / f64::from(1 << 30))
            .copysign(term),
        false => term,
    };
    match (a * b + c).is_finite() {
        true => raised(a * b, c) + raised(c, a * b),
        false => a * b + c,
    }
}
