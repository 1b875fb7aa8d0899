//! What selection finds, and the shifts that most of its patterns start from.

use crate::ir::{Binary, Function, Value};

/// A way to compute a value from `operands`.
pub(crate) struct Idiom {
    pub kind: Kind,
    pub operands: Vec<Value>,
}

pub(crate) enum Kind {
    /// `x, y`: the 64-bit product of two 32-bit factors. The second may be a constant.
    WideningProduct { signed: bool },
    /// `high, low`: the upper word of the pair, once it is shifted left by this many bits.
    FunnelShift(u32),
    /// `x, count`: a 32-bit rotation by a count below 32.
    Rotate { left: bool },
    /// Bytes of the operands in another order: a permutation for each 32 bits of the result.
    Permute(Vec<Permutation>),
    /// Two words for each of these, which say whether their bytes are signed, and then further
    /// terms: the sum of the products of corresponding bytes, and of the terms.
    DotProducts(Vec<[bool; 2]>),
    /// `x, y, high`: `high` plus the carry of `x + y`, or minus the borrow of `x - y`.
    Carry { adds: bool },
}

/// One `prmt`.
pub(crate) struct Permutation {
    /// An operand's position and which 32 bits of it; `None` stands for zero.
    pub words: [Option<(usize, usize)>; 2],
    pub selector: u32,
}

/// `x` and `count`, for a value that is `x` shifted left by a constant.
pub(super) fn shifted_left(function: &Function, value: Value) -> Option<(Value, u32)> {
    let (x, factor) = function.operands(Binary::Mul, value)?;
    let factor = function.bits(factor)?;
    factor.is_power_of_two().then(|| (x, factor.ilog2()))
}

/// The same for a shift to the right, by less than the width.
pub(super) fn shifted_right(function: &Function, op: Binary, value: Value) -> Option<(Value, u32)> {
    let (x, count) = function.with_constant(op, value)?;
    let counts = 1..i64::from(function.ty(value).width());
    counts.contains(&count).then_some((x, count as u32))
}
