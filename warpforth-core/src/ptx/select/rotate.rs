//! Rotations and funnel shifts: a left and a right shift whose bits fill a word together.

use super::{Idiom, Kind, shifted_left, shifted_right};
use crate::ir::{Binary, Function, Type, Value};

/// The idiom for a value that has the bits of both `x` and `y`, if they have none in common.
pub(super) fn find(function: &Function, x: Value, y: Value) -> Option<Idiom> {
    by_constant(function, x, y).or_else(|| by_constant(function, y, x))
}

/// As `find`, where a rotation by zero may have `x` equal to `y`.
pub(super) fn find_by_variable(function: &Function, x: Value, y: Value) -> Option<Idiom> {
    by_variable(function, x, y).or_else(|| by_variable(function, y, x))
}

fn by_constant(function: &Function, left: Value, right: Value) -> Option<Idiom> {
    let (low, down) = shifted_right(function, Binary::Shr, right)?;
    let up = function.ty(low).width() - down;
    let high = match shifted_left(function, left) {
        Some((high, count)) if count == up => high,
        _ => is_multiple(function, left, low, 1 << up).then_some(low)?,
    };
    Some(Idiom {
        kind: Kind::FunnelShift(up),
        operands: vec![high, low],
    })
}

/// Whether `product` is `x * factor`, after the algebra has multiplied out the constants of `x`.
fn is_multiple(function: &Function, product: Value, x: Value, factor: i64) -> bool {
    let affine = |value| {
        let (variable, term) = function.split_constant(value);
        let scaled = function.with_constant(Binary::Mul, variable?);
        Some((scaled.unwrap_or((variable?, 1)), term))
    };
    let (Some(((root, scale), term)), Some(((x_root, x_scale), x_term))) =
        (affine(product), affine(x))
    else {
        return false;
    };
    let is_scaled = |big: i64, small: i64| {
        big.wrapping_sub(small.wrapping_mul(factor)) as u64 & function.ty(x).mask() == 0
    };
    root == x_root && is_scaled(scale, x_scale) && is_scaled(term, x_term)
}

fn by_variable(function: &Function, left: Value, right: Value) -> Option<Idiom> {
    let (x, up) = function.operands(Binary::Shl, left)?;
    let (same, down) = function.operands(Binary::Shr, right)?;
    let is_rest = |count: Value, rest: Value| {
        let Some((unmasked, 31)) = function.with_constant(Binary::And, count) else {
            return false;
        };
        let masked = function.with_constant(Binary::And, rest);
        let difference = masked.filter(|of| of.1 == 31).map_or(rest, |of| of.0);
        let Some((whole, taken)) = function.operands(Binary::Sub, difference) else {
            return false;
        };
        match (function.integer(whole), difference == rest) {
            (Some(32), true) => taken == count,
            (Some(0 | 32), false) => taken == count || taken == unmasked,
            _ => false,
        }
    };
    let (left, count) = match () {
        _ if x != same || function.ty(x) != Type::I32 => return None,
        _ if is_rest(up, down) => (true, up),
        _ if is_rest(down, up) => (false, down),
        _ => return None,
    };
    Some(Idiom {
        kind: Kind::Rotate { left },
        operands: vec![x, count],
    })
}
