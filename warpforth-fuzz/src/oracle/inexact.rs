//! Float words that may miss the correctly rounded result, by a stated number of ulps. They leave
//! a range, which a program can store, or round until one number is left.

use super::header::Math;
use super::memory::Cell;
use super::op::Primitive;
use super::state::Machine;
use super::{Element, Step, unspecified};

/// The errors in ulps are the reference's and then, for `math fast`, those that follow from the
/// PTX ISA's for operands in [`TAME`].
pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "F/" => |m| apply(m, 0, Some(3), |[a, b]| a / b),
        "FSQRT" => |m| apply(m, 0, Some(3), |[a]| a.sqrt()),
        "FRSQRT" => |m| apply(m, 1, Some(3), |[a]| pxfm::f_rsqrt(a)),
        "FEXP" => |m| apply(m, 1, Some(80), |[a]| pxfm::f_exp(a)),
        "FCBRT" => |m| apply(m, 1, None, |[a]| pxfm::f_cbrt(a)),
        "FHYPOT" => |m| apply(m, 1, None, |[a, b]| pxfm::f_hypot(a, b)),
        "FERFC" => |m| apply(m, 4, None, |[a]| pxfm::f_erfc(a)),
        _ => return None,
    })
}

const TAME: std::ops::RangeInclusive<f64> = 1.0 / 64.0..=64.0;

fn apply<const N: usize>(
    machine: &mut Machine,
    mut ulps: i64,
    fast_ulps: Option<i64>,
    function: fn([f64; N]) -> f64,
) -> Step {
    let mut operands = [0.0; N];
    for operand in operands.iter_mut().rev() {
        *operand = machine.loosely().operand()?;
    }
    let (mode, result) = (machine.mode(), function(operands));
    if let (Math::Fast, Element::Float(4), Some(fast_ulps)) = (mode.math, mode.width, fast_ulps) {
        if !operands.iter().all(|operand| TAME.contains(&operand.abs())) {
            return unspecified("an approximate instruction gets an extreme operand");
        }
        ulps = fast_ulps;
    }
    if ulps == 0 || result.is_nan() {
        return machine.push_result(result);
    }

    // The bits of a magnitude count its ulps.
    let [size, infinity] = [result.abs(), f64::INFINITY].map(|number| mode.width.encode(number));
    let ends = [(size - ulps).max(0), (size + ulps).min(infinity)];
    let mut ends = ends.map(|bits| mode.width.decode(bits).copysign(result));
    ends.sort_by(f64::total_cmp);
    machine.push(Cell::between(machine.world.header.float, ends))
}
