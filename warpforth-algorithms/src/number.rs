//! The element types, and the choice of a kernel for each.

use warpforth::Element;

/// A number of 32 or 64 bits: `u32`, `i32`, `f32`, `u64`, `i64` or `f64`.
#[diagnostic::on_unimplemented(
    message = "the algorithms do not take arrays of `{Self}`",
    note = "they take u32, i32, f32, u64, i64 and f64"
)]
pub trait Number: Element + Default + PartialEq + std::fmt::Debug + Bits {}

/// Seals [`Number`].
pub trait Bits: Sized {
    const ORDER: Order;
    const IS_FLOAT: bool;

    /// The number with the low bits of `bits`.
    fn with_bits(bits: u64) -> Self;

    /// The sum of the blocks' sums.
    fn total(sums: &[Self]) -> Self;
}

/// Turns a key's bits into a code: an unsigned integer that compares as the key does.
#[derive(Clone, Copy, Debug)]
pub struct Order {
    /// The bits to flip in a key whose top bit is clear.
    pub positive: u64,
    /// Those to flip in the others.
    pub negative: u64,
}

impl Order {
    pub fn reversed(self) -> Self {
        let (positive, negative) = (!self.positive, !self.negative);
        Self { positive, negative }
    }

    /// The bits of the `T` that has this code, as the low bits of the result.
    pub fn decode<T>(self, code: u64) -> u64 {
        let if_positive = code ^ self.positive;
        match if_positive & top_bit::<T>() {
            0 => if_positive,
            _ => code ^ self.negative,
        }
    }
}

const fn top_bit<T>() -> u64 {
    1 << (8 * size_of::<T>() - 1)
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Number for $integer {}

        impl Bits for $integer {
            const ORDER: Order = {
                let flipped = if Self::MIN == 0 { 0 } else { top_bit::<Self>() };
                Order { positive: flipped, negative: flipped }
            };
            const IS_FLOAT: bool = false;

            fn with_bits(bits: u64) -> Self {
                bits as Self
            }

            fn total(sums: &[Self]) -> Self {
                sums.iter().copied().fold(0, Self::wrapping_add)
            }
        }
    )*};
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Number for $float {}

        impl Bits for $float {
            const ORDER: Order = Order { positive: top_bit::<Self>(), negative: u64::MAX };
            const IS_FLOAT: bool = true;

            fn with_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn total(sums: &[Self]) -> Self {
                sums.iter().fold(0.0, |total, &sum| total + f64::from(sum)) as Self
            }
        }
    )*};
}

integers!(u32, i32, u64, i64);
floats!(f32, f64);

/// Evaluates `$body` with `$kernels` as the module that moves or compares a `$T`'s bits.
macro_rules! by_width {
    ($T:ty, $kernels:ident => $body:expr) => {
        if size_of::<$T>() == 4 {
            use $crate::kernels::of_u32 as $kernels;
            $body
        } else {
            use $crate::kernels::of_u64 as $kernels;
            $body
        }
    };
}

/// Evaluates `$body` with `$kernels` as the module that adds `$T`s.
macro_rules! by_arithmetic {
    ($T:ty, $kernels:ident => $body:expr) => {
        if !<$T as $crate::number::Bits>::IS_FLOAT {
            by_width!($T, $kernels => $body)
        } else if size_of::<$T>() == 4 {
            use $crate::kernels::of_f32 as $kernels;
            $body
        } else {
            use $crate::kernels::of_f64 as $kernels;
            $body
        }
    };
}
