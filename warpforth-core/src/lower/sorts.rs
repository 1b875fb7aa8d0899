//! Works out the sort of a result, and of a cell where paths meet.
//!
//! A sort says what is known on *some* path: a cell that is an integer on one path and unknown on
//! another is still no operand for `F+`. So sorts only rise where paths meet, and a loop's settle.

use warpforth_abi::Element;

use super::cell::{Cell, Sort};
use super::emit::Emitter;
use crate::ir::{Binary, Type};

/// For each [`Sort::Mixed`], the two cells that met.
#[derive(Default)]
pub(super) struct Mixtures(Vec<[Cell; 2]>);

impl Mixtures {
    /// The cells that a mixed one may be.
    pub fn sides(&self, cell: Cell) -> Option<[Cell; 2]> {
        match cell.sort {
            Sort::Mixed(index) => Some(self.0[index as usize]),
            _ => None,
        }
    }

    /// The cell whose sort and origin stand for both.
    pub fn meet(&mut self, code: &Emitter, first: Cell, second: Cell) -> Cell {
        let [first, second] = [first, second].map(|cell| Cell {
            sort: sort(code, cell),
            ..cell
        });
        if conflict(first, second) || conflict(second, first) {
            self.0.push([first, second]);
            return Cell {
                sort: Sort::Mixed(self.0.len() as u32 - 1),
                ..first
            };
        }
        if rank(second.sort) > rank(first.sort) {
            second
        } else {
            first
        }
    }
}

fn conflict(first: Cell, second: Cell) -> bool {
    match (first.sort, second.sort) {
        (Sort::Float, _) if second.address().is_some() => true,
        (Sort::Float, Sort::Integer | Sort::Unsigned) => true,
        (Sort::Float, Sort::Packed(element)) => element != Element::F32,
        (Sort::Packed(first), Sort::Packed(second)) => first != second,
        _ => false,
    }
}

fn rank(sort: Sort) -> u8 {
    match sort {
        Sort::Zero => 0,
        Sort::Variable => 1,
        Sort::Unknown => 2,
        Sort::Bits => 3,
        Sort::Integer => 4,
        Sort::Unsigned => 5,
        Sort::Packed(_) => 6,
        Sort::Float => 7,
        Sort::Mixed(_) => 8,
    }
}

/// A cell's sort, with what its constant value adds.
pub(super) fn sort(code: &Emitter, cell: Cell) -> Sort {
    if !matches!(cell.sort, Sort::Integer | Sort::Bits) {
        return cell.sort;
    }
    match (code.constant(cell), cell.sort) {
        (Some(0), _) => Sort::Zero,
        (Some(bits), Sort::Bits) if !is_plausible_float(bits, code.float) => Sort::Integer,
        _ => cell.sort,
    }
}

/// Whether anyone would write these bits for a float. `$FF` and `$FFFFFFFF` are only integers.
fn is_plausible_float(bits: i64, ty: Type) -> bool {
    let (number, quiet_nan) = match ty {
        Type::F32 => match u32::try_from(bits) {
            Ok(bits) => (f32::from_bits(bits).into(), f32::NAN.to_bits().into()),
            Err(_) => return false,
        },
        _ => (f64::from_bits(bits as u64), f64::NAN.to_bits()),
    };
    let least = if ty == Type::F32 { 1e-30 } else { 1e-290 };
    number.abs() >= least || bits as u64 == quiet_nan
}

/// Whether a cell makes integer arithmetic on a float deliberate, as in `r 1 52 LSHIFT +`.
pub(super) fn is_pattern(code: &Emitter, cell: Cell) -> bool {
    let reaches_exponent = |bits: i64| bits as u64 >> fraction_bits(code.float) != 0;
    cell.sort == Sort::Bits && code.constant(cell).is_none_or(reaches_exponent)
}

fn fraction_bits(ty: Type) -> i64 {
    if ty == Type::F32 { 23 } else { 52 }
}

/// The sort of an integer operation's result.
pub(super) fn of_result(code: &Emitter, op: Binary, first: Cell, second: Cell) -> Sort {
    use Binary::{Add, And, Mul, Or, Sar, Shl, Shr, Sub, UMax, UMin, Xor};
    let (a, b) = (sort(code, first), sort(code, second));
    let has = |sort| a == sort || b == sort;
    let comes_from_float = |cell: Cell, sort| match sort {
        Sort::Float | Sort::Packed(_) | Sort::Mixed(_) => true,
        Sort::Bits => code.constant(cell).is_none(),
        _ => false,
    };
    let has_float = comes_from_float(first, a) || comes_from_float(second, b);
    let is_flag = |cell| code.type_of(cell) == Some(Type::Bool);
    let keeps_top_bit =
        |cell, sort| sort == Sort::Unsigned || code.constant(cell).is_some_and(|bits| bits < 0);
    match op {
        Shl if code.constant(second) == Some(fraction_bits(code.float)) => Sort::Bits,
        Shl | Shr | Sar if comes_from_float(first, a) => Sort::Bits,
        Shl | Shr | Sar if a == Sort::Unknown => Sort::Unknown,
        Shl if a == Sort::Unsigned => a,
        // A float or zero, as the flag says.
        And if is_flag(second) && comes_from_float(first, a) => a,
        And if is_flag(first) && comes_from_float(second, b) => b,
        Add | Sub | And | Or | Xor if has_float => Sort::Bits,
        Add | Sub | Or if has(Sort::Bits) => Sort::Bits,
        And | Or | Xor if has(Sort::Unknown) => Sort::Unknown,
        Add | Mul | Or | Xor | UMax if has(Sort::Unsigned) => Sort::Unsigned,
        And | UMin
            if has(Sort::Unsigned) && keeps_top_bit(first, a) && keeps_top_bit(second, b) =>
        {
            Sort::Unsigned
        }
        _ => Sort::Integer,
    }
}
