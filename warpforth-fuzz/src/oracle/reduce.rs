//! Combining the values of many threads, where the order must not matter.

use std::cmp::{max_by, min_by};

use super::{Element, Step, malformed, unspecified};

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Combine {
    Add,
    Mul,
    Min,
    Max,
    And,
    Or,
    Xor,
}

impl Combine {
    pub fn named(name: &str) -> Step<Combine> {
        Ok(match name {
            "+" => Combine::Add,
            "*" => Combine::Mul,
            "min" => Combine::Min,
            "max" => Combine::Max,
            "and" => Combine::And,
            "or" => Combine::Or,
            "xor" => Combine::Xor,
            _ => return malformed(format!("`{name}` does not reduce")),
        })
    }

    pub fn integer_identity(self, element: Element) -> i64 {
        let lowest = match element {
            Element::Signed(size) => -1 << (8 * size - 1),
            _ => 0,
        };
        element.extend(match self {
            Combine::Add | Combine::Or | Combine::Xor => 0,
            Combine::Mul => 1,
            Combine::And => -1,
            Combine::Min => !lowest,
            Combine::Max => lowest,
        })
    }

    pub fn float_identity(self) -> f64 {
        match self {
            Combine::Min => f64::INFINITY,
            Combine::Max => f64::NEG_INFINITY,
            _ => 0.0,
        }
    }

    pub fn integers(self, element: Element, a: i64, b: i64) -> Step<i64> {
        let order = |number: &i64| match element {
            Element::Signed(_) => i128::from(*number),
            _ => i128::from(*number as u64),
        };
        Ok(element.extend(match self {
            Combine::Add => a.wrapping_add(b),
            Combine::Mul => a.wrapping_mul(b),
            Combine::And => a & b,
            Combine::Or => a | b,
            Combine::Xor => a ^ b,
            _ if element.is_float() || element.extend(b) != b => {
                return unspecified("a number is compared in a type that it does not fit");
            }
            Combine::Min => std::cmp::min_by_key(a, b, order),
            Combine::Max => std::cmp::max_by_key(a, b, order),
        }))
    }

    /// A sum is the same in any order while it is one of small whole numbers.
    pub fn floats(self, a: f64, b: f64) -> Step<f64> {
        let is_small = |number: f64, most| number.fract() == 0.0 && number.abs() < most;
        match self {
            Combine::Add if is_small(a, 1e7) && is_small(b, 2e3) => Ok(a + b),
            Combine::Min if !a.is_nan() && !b.is_nan() => Ok(least(a, b)),
            Combine::Max if !a.is_nan() && !b.is_nan() => Ok(greatest(a, b)),
            _ => unspecified("a reduction of floats depends on its order"),
        }
    }
}

pub(super) fn least(a: f64, b: f64) -> f64 {
    min_by(a, b, f64::total_cmp)
}

pub(super) fn greatest(a: f64, b: f64) -> f64 {
    max_by(a, b, f64::total_cmp)
}
