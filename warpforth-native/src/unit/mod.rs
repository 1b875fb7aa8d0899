//! Operations on eight lanes. An instruction set's module takes the portable ones, and hides with
//! its own those that it can do better.

#[cfg_attr(any(target_arch = "x86_64", target_arch = "aarch64"), allow(dead_code))]
pub(crate) mod portable;

#[cfg(target_arch = "x86_64")]
#[path = "avx2.rs"]
mod best;
#[cfg(target_arch = "aarch64")]
#[path = "neon.rs"]
mod best;
#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod best {
    pub use super::portable::*;

    pub const NAME: &str = "portable vectors";
    pub type B32 = [u32; 8];
    pub type B64 = [u64; 8];
    pub type Quad = [u32; 4];
}

pub use best::*;

/// Vectors that are the same bits as an array with an element for each lane.
pub(crate) trait Lanes: Copy {
    type Lane: Copy + Default;

    fn to_array(self) -> [Self::Lane; 8];
    fn from_array(lanes: [Self::Lane; 8]) -> Self;
}

macro_rules! lanes {
    ($($vector:ident of $lane:ident),*) => {$(
        #[allow(clippy::useless_transmute)]
        impl Lanes for $vector {
            type Lane = $lane;

            #[inline(always)]
            fn to_array(self) -> [$lane; 8] {
                // SAFETY: any bits are valid in both types.
                unsafe { std::mem::transmute::<Self, [$lane; 8]>(self) }
            }

            #[inline(always)]
            fn from_array(lanes: [$lane; 8]) -> Self {
                // SAFETY: as above.
                unsafe { std::mem::transmute::<[$lane; 8], Self>(lanes) }
            }
        }
    )*};
}

lanes!(B32 of u32, B64 of u64);

#[allow(clippy::useless_transmute)]
// SAFETY: any bits are a vector.
pub const LANE_NUMBERS: B32 = unsafe { std::mem::transmute([0_u32, 1, 2, 3, 4, 5, 6, 7]) };

macro_rules! on_bits {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        simd! {
            #[inline]
            pub fn $name($($arg: bits!($ty)),*) -> bits!($result) $body
        }
    };
}

derived_operations!(on_bits);
