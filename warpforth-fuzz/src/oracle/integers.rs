//! Integer words.

use super::access::is_in_reach;
use super::machine::comparable;
use super::memory::Cell;
use super::op::Primitive;
use super::state::Machine;
use super::{Step, Stop, unspecified};

pub(super) fn word(name: &str) -> Option<Primitive> {
    Some(match name {
        "+" => add,
        "-" => subtract,
        "*" => |m| {
            let (b, a) = (m.integer()?, m.integer()?);
            push_product(m, a, b)
        },
        "/" => |m| divide(m, i64::wrapping_div),
        "MOD" => |m| divide(m, i64::wrapping_rem),
        "AND" => |m| binary(m, |a, b| a & b),
        "OR" => |m| binary(m, |a, b| a | b),
        "XOR" => |m| binary(m, |a, b| a ^ b),
        "MIN" => |m| binary(m, i64::min),
        "MAX" => |m| binary(m, i64::max),
        "LSHIFT" => |m| {
            let (count, number) = (m.integer()?, m.integer()?);
            push_product(m, number, if is_count(count) { 1 << count } else { 0 })
        },
        "RSHIFT" => |m| {
            binary(m, |a, n| {
                if is_count(n) {
                    (a as u64 >> n) as i64
                } else {
                    0
                }
            })
        },
        "ARSHIFT" => |m| match (m.integer()?, m.integer()?) {
            (count, number) if is_count(count) => m.push_integer(number >> count),
            _ => unspecified("the count of `ARSHIFT` is outside 0 to 63"),
        },
        "NOT" | "INVERT" => |m| unary(m, |a| !a),
        "NEGATE" => |m| unary(m, i64::wrapping_neg),
        "ABS" => |m| unary(m, i64::wrapping_abs),
        "2*" => |m| m.integer().and_then(|number| push_product(m, number, 2)),
        "2/" => |m| unary(m, |a| a >> 1),
        "POPCOUNT" => |m| unary(m, |a| a.count_ones().into()),
        "CLZ" => |m| unary(m, |a| a.leading_zeros().into()),
        "CTZ" => |m| unary(m, |a| a.trailing_zeros().into()),
        "=" => |m| compare(m, |a, b| a == b),
        "<>" => |m| compare(m, |a, b| a != b),
        "<" => |m| compare(m, |a, b| a < b),
        ">" => |m| compare(m, |a, b| a > b),
        "<=" => |m| compare(m, |a, b| a <= b),
        ">=" => |m| compare(m, |a, b| a >= b),
        "U<" => |m| compare(m, |a, b| (a as u64) < b as u64),
        "U>" => |m| compare(m, |a, b| a as u64 > b as u64),
        "M*" => |m| multiply_wide(m, i128::from),
        "UM*" => |m| multiply_wide(m, |number| (number as u64).into()),
        "SM/REM" => |m| divide_wide(m, Rounding::Truncate),
        "FM/MOD" => |m| divide_wide(m, Rounding::Floor),
        "ASSERT" => |m| {
            if m.integer()? == 0 {
                Err(Stop::Fault)
            } else {
                Ok(())
            }
        },
        _ => return None,
    })
}

fn is_count(count: i64) -> bool {
    (0..64).contains(&count)
}

fn unary(machine: &mut Machine, operation: fn(i64) -> i64) -> Step {
    let number = machine.integer()?;
    machine.push_integer(operation(number))
}

fn binary(machine: &mut Machine, operation: fn(i64, i64) -> i64) -> Step {
    let [a, b] = machine.pops()?;
    machine.push_integer(operation(a.bits()?, b.bits()?))
}

fn push_product(machine: &mut Machine, a: i64, b: i64) -> Step {
    let product = a.wrapping_mul(b);
    if !a.checked_mul(b).is_some_and(is_in_reach) {
        machine.thread.far_product = Some(product);
    }
    machine.push_integer(product)
}

fn add(machine: &mut Machine) -> Step {
    match machine.pops()? {
        [Cell::Bits(offset), Cell::Address(_)] | [Cell::Address(_), Cell::Bits(offset)]
            if machine.thread.far_product == Some(offset) =>
        {
            unspecified("a far index may have been scaled by hand")
        }
        [Cell::Bits(addend), other] => machine.push(other.plus(addend)?),
        [other, addend] => machine.push(other.plus(addend.bits()?)?),
    }
}

fn subtract(machine: &mut Machine) -> Step {
    match machine.pops()? {
        [a, Cell::Bits(b)] => machine.push(a.plus(b.wrapping_neg())?),
        [a, b] => comparable(a, b).and_then(|(a, b)| machine.push_integer(a - b)),
    }
}

fn divide(machine: &mut Machine, operation: fn(i64, i64) -> i64) -> Step {
    match machine.thread.stack.last() {
        Some(Cell::Bits(0)) => Err(Stop::Fault),
        _ => binary(machine, operation),
    }
}

fn compare(machine: &mut Machine, holds: fn(i64, i64) -> bool) -> Step {
    let [a, b] = machine.pops()?;
    let (a, b) = comparable(a, b)?;
    machine.push_flag(holds(a, b))
}

fn multiply_wide(machine: &mut Machine, widen: fn(i64) -> i128) -> Step {
    let product = widen(machine.integer()?).wrapping_mul(widen(machine.integer()?));
    machine.push_integer(product as i64)?;
    machine.push_integer((product >> 64) as i64)
}

#[derive(PartialEq)]
enum Rounding {
    Truncate,
    Floor,
}

fn divide_wide(machine: &mut Machine, rounding: Rounding) -> Step {
    let divisor = i128::from(machine.integer()?);
    let dividend = i128::from(machine.integer()?) << 64 | i128::from(machine.integer()? as u64);
    if divisor == 0 {
        return Err(Stop::Fault);
    }
    let (mut quotient, mut remainder) = (
        dividend.wrapping_div(divisor),
        dividend.wrapping_rem(divisor),
    );
    if rounding == Rounding::Floor && remainder != 0 && (remainder < 0) != (divisor < 0) {
        (quotient, remainder) = (quotient - 1, remainder + divisor);
    }
    let Ok(quotient) = i64::try_from(quotient) else {
        return unspecified("a quotient does not fit a cell");
    };
    machine.push_integer(remainder as i64)?;
    machine.push_integer(quotient)
}
