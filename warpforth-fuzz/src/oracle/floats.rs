//! Float words.
//!
//! An f64 has over twice the digits of an f32, so an f32's sum, product, quotient or root can be
//! worked out in f64 and rounded again.

use super::header::Math;
use super::memory::Cell;
use super::op::Primitive;
use super::reduce::{greatest, least};
use super::state::Machine;
use super::{Element, Step, unspecified};

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "F+" => |m| binary(m, |a, b| a + b),
        "F-" => |m| binary(m, |a, b| a - b),
        "F*" => multiply,
        "FMA" => |m| fused(m.loosely()),
        "FMIN" => |m| binary(m, |a, b| with_nan(a, b).unwrap_or(least(a, b))),
        "FMAX" => |m| binary(m, |a, b| with_nan(a, b).unwrap_or(greatest(a, b))),
        "FMINNUM" => |m| binary(m, |a, b| without_nan(a, b).unwrap_or(least(a, b))),
        "FMAXNUM" => |m| binary(m, |a, b| without_nan(a, b).unwrap_or(greatest(a, b))),
        "FNEG" | "FNEGATE" => |m| unary(m, |a| -a),
        "FABS" => |m| unary(m, f64::abs),
        "FLOOR" => |m| unary(m, f64::floor),
        "FROUND" => |m| unary(m, f64::round_ties_even),
        "FTRUNC" => |m| unary(m, f64::trunc),
        "FMOD" => |m| binary(m.loosely(), |a, b| a % b),
        "FINF" => |m| m.push_float(f64::INFINITY),
        "F=" => |m| compare(m, |a, b| a == b),
        "F<>" => |m| compare(m, |a, b| a != b && with_nan(a, b).is_none()),
        "F<" => |m| compare(m, |a, b| a < b),
        "F>" => |m| compare(m, |a, b| a > b),
        "F<=" => |m| compare(m, |a, b| a <= b),
        "F>=" => |m| compare(m, |a, b| a >= b),
        "S>F" => |m| match (m.integer()?, m.mode().width) {
            (number, Element::Float(4)) => m.push_float((number as f32).into()),
            (number, _) => m.push_float(number as f64),
        },
        "U>F" => |m| match (m.integer()? as u64, m.mode().width) {
            (number, Element::Float(4)) => m.push_float((number as f32).into()),
            (number, _) => m.push_float(number as f64),
        },
        "F>BITS" => |m| m.integer().and_then(|bits| m.push_integer(bits)),
        "BITS>F" => |m| m.float().and_then(|number| m.push_float(number)),
        "F>S" => |m| {
            let number = m.operand()?;
            m.push_integer(if number.is_nan() {
                i64::MIN
            } else {
                number as i64
            })
        },
        _ => return None,
    })
}

impl Machine<'_, '_> {
    pub fn float(&mut self) -> Step<f64> {
        let number = match self.pop()? {
            Cell::Nan => f64::NAN,
            cell => self.world.header.float.decode(cell.bits()?),
        };
        self.note_float(number);
        Ok(number)
    }

    pub fn push_float(&mut self, number: f64) -> Step {
        self.note_float(number);
        self.push(Cell::float(self.world.header.float, number))
    }

    /// Takes a float that may be inexact, and rounds it to one type and then to another.
    pub fn pop_rounded(&mut self, through: Element, element: Element) -> Step<Cell> {
        let Some(&Cell::Between(low, high)) = self.thread.stack.last() else {
            return Ok(Cell::float(element, through.round(self.float()?)));
        };
        self.pop()?;
        Ok(Cell::between(
            element,
            [low, high].map(|end| through.round(end)),
        ))
    }

    /// A float at the width of the arithmetic.
    pub fn operand(&mut self) -> Step<f64> {
        Ok(self.mode().width.round(self.float()?))
    }

    pub fn push_result(&mut self, number: f64) -> Step {
        self.note_float(number);
        self.push_float(self.mode().width.round(number))
    }

    /// Vulkan need not keep denormals, infinities, NaNs or the sign of zero.
    pub fn note_float(&mut self, number: f64) {
        self.world.needs_ieee |= !(number as f32).is_normal() && number.to_bits() != 0;
    }

    /// For a word that Vulkan need not round correctly.
    pub fn loosely(&mut self) -> &mut Self {
        self.world.needs_ieee = true;
        self
    }
}

impl Cell {
    /// The nearest float of a type.
    pub fn float(element: Element, number: f64) -> Cell {
        if number.is_nan() {
            Cell::Nan
        } else {
            Cell::Bits(element.encode(number))
        }
    }

    /// The nearest float to some number between two others. Rounding keeps order, so it is known
    /// if both round alike.
    pub fn between(element: Element, [low, high]: [f64; 2]) -> Cell {
        match element.encode(low) == element.encode(high) {
            true => Cell::float(element, low),
            false => Cell::Between(element.round(low), element.round(high)),
        }
    }
}

fn unary(machine: &mut Machine, operation: fn(f64) -> f64) -> Step {
    let number = machine.operand()?;
    machine.push_result(operation(number))
}

fn binary(machine: &mut Machine, operation: fn(f64, f64) -> f64) -> Step {
    let (b, a) = (machine.operand()?, machine.operand()?);
    machine.push_result(operation(a, b))
}

fn compare(machine: &mut Machine, holds: fn(f64, f64) -> bool) -> Step {
    let (b, a) = (machine.operand()?, machine.operand()?);
    machine.push_flag(holds(a, b))
}

/// An exact product gives the same sum whether or not it is fused.
fn multiply(machine: &mut Machine) -> Step {
    let (b, a) = (machine.operand()?, machine.operand()?);
    let product = machine.mode().width.round(a * b);
    let is_exact = a == 0.0 || b == 0.0 || (product.abs() > 1e-30 && a.mul_add(b, -product) == 0.0);
    if machine.mode().math != Math::Strict && a.is_finite() && b.is_finite() && !is_exact {
        return unspecified("a product that may be fused is inexact");
    }
    machine.push_float(product)
}

fn fused(machine: &mut Machine) -> Step {
    let (c, b, a) = (machine.operand()?, machine.operand()?, machine.operand()?);
    machine.push_float(match machine.mode().width {
        Element::Float(4) => (a as f32).mul_add(b as f32, c as f32).into(),
        _ => a.mul_add(b, c),
    })
}

fn with_nan(a: f64, b: f64) -> Option<f64> {
    (a.is_nan() || b.is_nan()).then_some(f64::NAN)
}

fn without_nan(a: f64, b: f64) -> Option<f64> {
    with_nan(a, b).map(|_| if a.is_nan() { b } else { a })
}
