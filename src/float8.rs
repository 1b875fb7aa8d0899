//! The 8-bit floats.

use std::cmp::Ordering;
use std::fmt;

use warpforth_abi::Float8;

macro_rules! float8 {
    ($(#[$doc:meta])* $name:ident, $format:expr) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Default)]
        #[repr(transparent)]
        #[allow(non_camel_case_types, reason = "it is named as the other floats are")]
        pub struct $name(u8);

        impl $name {
            /// The number with these bits.
            pub const fn from_bits(bits: u8) -> Self {
                Self(bits)
            }

            /// Its bits.
            pub const fn to_bits(self) -> u8 {
                self.0
            }

            /// The number in this byte, as the other numbers have it.
            pub const fn from_le_bytes([bits]: [u8; 1]) -> Self {
                Self(bits)
            }

            /// Its byte.
            pub const fn to_le_bytes(self) -> [u8; 1] {
                [self.0]
            }

            /// The nearest finite number, ties to even, as a kernel's store gives it. A NaN stays one.
            pub fn from_f32(number: f32) -> Self {
                Self::from_f64(number.into())
            }

            /// As [`from_f32`](Self::from_f32), with one rounding.
            pub fn from_f64(number: f64) -> Self {
                Self($format.encode(number))
            }

            /// The same number.
            pub fn to_f32(self) -> f32 {
                self.to_f64() as f32
            }

            /// The same number.
            pub fn to_f64(self) -> f64 {
                $format.decode(self.0)
            }
        }

        impl PartialEq for $name {
            fn eq(&self, other: &Self) -> bool {
                self.to_f64() == other.to_f64()
            }
        }

        impl PartialOrd for $name {
            fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
                self.to_f64().partial_cmp(&other.to_f64())
            }
        }

        // SAFETY: it is a transparent wrapper of a byte, any of whose values it may hold.
        unsafe impl bytemuck::Zeroable for $name {}
        // SAFETY: as above.
        unsafe impl bytemuck::Pod for $name {}

        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                self.to_f64().fmt(f)
            }
        }
    };
}

float8! {
    /// An 8-bit float with 3 bits of fraction. It reaches 448, and has no infinities.
    f8e4m3, Float8::E4M3
}

float8! {
    /// An 8-bit float with 2 bits of fraction. It reaches 57,344.
    f8e5m2, Float8::E5M2
}
