//! Sets of 64-bit integers, and arithmetic that never loses a member.
//!
//! The compiler uses this arithmetic on what it knows of any launch, and the runtime on the
//! numbers of one launch. Both remove bounds checks on its word, so every result must contain
//! whatever the wrapping machine operation can give.

use crate::wire::{wire_enum, wire_struct};

/// The multiples of `2^zeros` from `lo` to `hi`, inclusive.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Range {
    /// The least member.
    pub lo: i64,
    /// The greatest member.
    pub hi: i64,
    /// How many low bits are zero in every member.
    pub zeros: u8,
}

impl Range {
    /// Every integer.
    pub const ANY: Range = Range::between(i64::MIN, i64::MAX);

    /// The integers that fit 32 bits, signed.
    pub const I32: Range = Range::between(i32::MIN as i64, i32::MAX as i64);

    /// The integers that fit 32 bits, unsigned.
    pub const U32: Range = Range::between(0, u32::MAX as i64);

    /// No integer: the value of something that is never computed.
    pub const EMPTY: Range = Range {
        lo: 1,
        hi: 0,
        zeros: 64,
    };

    /// One integer.
    pub const fn exactly(value: i64) -> Range {
        Range {
            lo: value,
            hi: value,
            zeros: value.trailing_zeros() as u8,
        }
    }

    /// The integers from `lo` to `hi`, which must not be less.
    pub const fn between(lo: i64, hi: i64) -> Range {
        Range { lo, hi, zeros: 0 }
    }

    /// Whether it has no member.
    pub fn is_empty(self) -> bool {
        self.lo > self.hi
    }

    /// Whether every member lies from `lo` to `hi`.
    pub fn is_within(self, lo: i64, hi: i64) -> bool {
        self.is_empty() || (lo <= self.lo && self.hi <= hi)
    }

    /// The only member, if there is just one.
    pub fn single(self) -> Option<i64> {
        (self.lo == self.hi).then_some(self.lo)
    }

    /// The multiples of `2^zeros` between two exact bounds, which wrap if they do not fit.
    fn new(lo: i128, hi: i128, zeros: u8) -> Range {
        if lo == hi && (lo as i64).trailing_zeros() >= u32::from(zeros.min(64)) {
            return Range::exactly(lo as i64);
        }
        let wraps = lo <= hi && (lo < i64::MIN as i128 || hi > i64::MAX as i128);
        let (lo, hi) = if wraps {
            (i64::MIN as i128, i64::MAX as i128)
        } else {
            (lo, hi)
        };
        let zeros = zeros.min(64);
        let low_bits = (1i128 << zeros) - 1;
        let (lo, hi) = ((lo + low_bits) & !low_bits, hi & !low_bits);
        if lo > hi {
            Range::EMPTY
        } else if lo == hi {
            Range::exactly(lo as i64)
        } else {
            Range {
                lo: lo as i64,
                hi: hi as i64,
                zeros,
            }
        }
    }

    fn bounds(self) -> (i128, i128) {
        (self.lo as i128, self.hi as i128)
    }

    fn spanning(corners: [i128; 4], zeros: u8) -> Range {
        let [a, b, c, d] = corners;
        Range::new(a.min(b).min(c).min(d), a.max(b).max(c).max(d), zeros)
    }

    /// The least `2^n - 1` such that every member lies from `-2^n` to it.
    fn magnitude_mask(self) -> i128 {
        let magnitude = self.hi.max(!self.lo) as u64;
        (1i128 << (64 - magnitude.leading_zeros())) - 1
    }
}

/// An operation on two ranges, `a` and `b`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RangeOp {
    /// Wrapping addition.
    Add,
    /// Wrapping subtraction.
    Sub,
    /// Wrapping multiplication.
    Mul,
    /// Truncating division; anything if the divisor may be less than 1.
    Div,
    /// The remainder of `Div`.
    Rem,
    /// Bitwise and.
    And,
    /// Bitwise or, and exclusive or.
    Mix,
    /// Left shift.
    Shl,
    /// Logical right shift.
    Shr,
    /// Arithmetic right shift.
    Sar,
    /// The lesser.
    Min,
    /// The greater.
    Max,
    /// A member of either.
    Union,
    /// A member of both.
    Intersect,
    /// A member of `a` that is at most some member of `b`.
    AtMost,
    /// A member of `a` that is at least some member of `b`.
    AtLeast,
    /// A member of `a` that is less than some member of `b`.
    Below,
    /// A member of `a` that is greater than some member of `b`.
    Above,
    /// A member of `a` that differs from some member of `b`.
    Except,
    /// A member of `a` that is less than some member of `b`, both taken as unsigned.
    BelowUnsigned,
    /// `a` if it lies within `b`, else `b`: the result of cutting a value to a narrower type.
    Fit,
    /// `a` plus any number of members of `b`, without wrapping; anything if `b` may be negative.
    Ascend,
    /// `a` if all of it lies in `b`, else anything: a guess about a loop, if a trip confirms it.
    /// A narrower `b` can give a wider result, so a launch's range need not lie within the range
    /// over all launches.
    Confirm,
    /// How many steps of `b` fit in a distance of `a`, or fewer; anything if `a` may have wrapped.
    Steps,
}

impl RangeOp {
    /// A range that holds every result of the operation.
    pub fn apply(self, a: Range, b: Range) -> Range {
        if a.is_empty() || b.is_empty() {
            return match self {
                Self::Union if a.is_empty() => b,
                Self::Union | Self::Ascend => a,
                Self::Confirm if !a.is_empty() => Range::ANY,
                _ => Range::EMPTY,
            };
        }
        let ((a_lo, a_hi), (b_lo, b_hi)) = (a.bounds(), b.bounds());
        let common_zeros = a.zeros.min(b.zeros);
        match self {
            Self::Add => Range::new(a_lo + b_lo, a_hi + b_hi, common_zeros),
            Self::Sub => Range::new(a_lo - b_hi, a_hi - b_lo, common_zeros),
            Self::Mul => Range::spanning(
                [a_lo * b_lo, a_lo * b_hi, a_hi * b_lo, a_hi * b_hi],
                a.zeros + b.zeros,
            ),
            Self::Div | Self::Rem if b.lo < 1 => Range::ANY,
            Self::Div => Range::spanning([a_lo / b_lo, a_lo / b_hi, a_hi / b_lo, a_hi / b_hi], 0),
            Self::Rem => remainder(a, b),
            Self::And => and(a, b),
            Self::Mix => {
                let mask = a.magnitude_mask().max(b.magnitude_mask());
                if a.lo >= 0 && b.lo >= 0 {
                    Range::new(0, mask.min(a_hi + b_hi), common_zeros)
                } else {
                    Range::new(!mask, mask, common_zeros)
                }
            }
            Self::Shl if b.is_within(0, 62) => Range::spanning(
                [a_lo << b.lo, a_lo << b.hi, a_hi << b.lo, a_hi << b.hi],
                a.zeros + b.lo as u8,
            ),
            Self::Shl => Range::ANY,
            Self::Shr if a.lo < 0 && b.lo >= 1 => {
                Range::new(0, u64::MAX as i128 >> b.lo.min(64), 0)
            }
            Self::Shr if a.lo < 0 => Range::ANY,
            Self::Shr | Self::Sar => {
                let (least, most) = if b.is_within(0, 63) {
                    (b.lo, b.hi)
                } else {
                    (0, 63)
                };
                Range::spanning(
                    [a_lo >> least, a_lo >> most, a_hi >> least, a_hi >> most],
                    a.zeros.saturating_sub(most as u8),
                )
            }
            Self::Min => Range::new(a_lo.min(b_lo), a_hi.min(b_hi), common_zeros),
            Self::Max => Range::new(a_lo.max(b_lo), a_hi.max(b_hi), common_zeros),
            Self::Union => Range::new(a_lo.min(b_lo), a_hi.max(b_hi), common_zeros),
            Self::Intersect => Range::new(a_lo.max(b_lo), a_hi.min(b_hi), a.zeros.max(b.zeros)),
            Self::AtMost => Range::new(a_lo, a_hi.min(b_hi), a.zeros),
            Self::AtLeast => Range::new(a_lo.max(b_lo), a_hi, a.zeros),
            Self::Below => Range::new(a_lo, a_hi.min(b_hi - 1), a.zeros),
            Self::Above => Range::new(a_lo.max(b_lo + 1), a_hi, a.zeros),
            Self::Except if b.single() == Some(a.lo) => Range::new(a_lo + 1, a_hi, a.zeros),
            Self::Except if b.single() == Some(a.hi) => Range::new(a_lo, a_hi - 1, a.zeros),
            Self::BelowUnsigned if b.lo >= 0 => {
                Range::new(a_lo.max(0), a_hi.min(b_hi - 1), a.zeros)
            }
            Self::Except | Self::BelowUnsigned => a,
            Self::Fit if a.is_within(b.lo, b.hi) => a,
            Self::Fit => Range::new(b_lo, b_hi, a.zeros),
            Self::Ascend if b.lo < 0 => Range::ANY,
            Self::Ascend => Range::new(a_lo, i64::MAX as i128, common_zeros),
            Self::Confirm if a.is_within(b.lo, b.hi) && a.zeros >= b.zeros => a,
            Self::Steps if b.lo >= 1 && a.is_within(-1 << 62, 1 << 62) => {
                Range::new(0, a_hi.max(0) / b_lo, 0)
            }
            Self::Confirm | Self::Steps => Range::ANY,
        }
    }
}

fn remainder(a: Range, divisor: Range) -> Range {
    let (lo, hi) = a.bounds();
    if let (Some(a), Some(divisor)) = (a.single(), divisor.single()) {
        return Range::exactly(a % divisor);
    }
    if a.is_within(0, divisor.lo - 1) {
        return a;
    }
    let most = divisor.hi as i128 - 1;
    Range::new(
        lo.clamp(-most, 0),
        hi.clamp(0, most),
        a.zeros.min(divisor.zeros),
    )
}

fn and(a: Range, b: Range) -> Range {
    if let (Some(a), Some(b)) = (a.single(), b.single()) {
        return Range::exactly(a & b);
    }
    let zeros = a.zeros.max(b.zeros);
    // Clearing the low bits rounds down, which keeps the order.
    let clears_low_bits = |mask: &i64| mask.wrapping_neg().count_ones() == 1;
    for (value, mask) in [(a, b), (b, a)] {
        if let Some(mask) = mask.single().filter(clears_low_bits) {
            return Range::new((value.lo & mask).into(), (value.hi & mask).into(), zeros);
        }
    }
    let (lo, hi) = match (a.lo >= 0, b.lo >= 0) {
        (true, true) => (0, a.hi.min(b.hi) as i128),
        (true, false) => (0, a.hi as i128),
        (false, true) => (0, b.hi as i128),
        (false, false) => (
            !a.magnitude_mask().max(b.magnitude_mask()),
            a.hi.max(b.hi) as i128,
        ),
    };
    Range::new(lo, hi, zeros)
}

wire_struct!(Range { lo, hi, zeros });
wire_enum!(RangeOp {
    0 Add, 1 Sub, 2 Mul, 3 Div, 4 Rem, 5 And, 6 Mix, 7 Shl, 8 Shr, 9 Sar, 10 Min, 11 Max, 12 Union,
    13 Intersect, 14 AtMost, 15 AtLeast, 16 Below, 17 Above, 18 Except, 19 BelowUnsigned, 20 Fit,
    21 Ascend, 22 Confirm, 23 Steps
});

#[cfg(test)]
mod tests;
