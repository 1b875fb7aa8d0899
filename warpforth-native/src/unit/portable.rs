//! Every operation on eight lanes as a loop, which the Rust compiler vectorises where it can.

use super::{B32, B64, Lanes};
use crate::memory::{read, write};
use crate::scalar;

/// The vector that has this value in each lane.
macro_rules! tabulate {
    ($lane:ident => $value:expr) => {{
        let (mut lanes, mut $lane) = ([0; 8], 0);
        while $lane < 8 {
            lanes[$lane] = $value;
            $lane += 1;
        }
        Lanes::from_array(lanes)
    }};
}

macro_rules! lane_by_lane {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        simd! {
            #[inline]
            pub fn $name($($arg: bits!($ty)),*) -> bits!($result) {
                $(let $arg = $arg.to_array();)*
                tabulate!(lane => scalar::$name($($arg[lane]),*))
            }
        }
    };
}

operations!(lane_by_lane);

macro_rules! dense_accesses {
    ($($element:ident in $bits:ident: $load:ident $(, $store:ident)?;)*) => {$(simd! {
        #[inline]
        pub unsafe fn $load<const RACY: bool>(first: u64) -> $bits {
            tabulate!(lane => {
                let address = first + (lane * size_of::<$element>()) as u64;
                // SAFETY: the caller's promise.
                unsafe { read::<$element, RACY>(address) as _ }
            })
        }

        $(#[inline]
        pub unsafe fn $store<const RACY: bool>(first: u64, values: $bits) {
            for (lane, value) in values.to_array().into_iter().enumerate() {
                let address = first + (lane * size_of::<$element>()) as u64;
                // SAFETY: the caller's promise.
                unsafe { write::<$element, RACY>(address, value as _) }
            }
        })?
    })*};
}

dense_accesses! {
    u8 in B32: load_u8, store_u8;
    i8 in B32: load_i8;
    u16 in B32: load_u16, store_u16;
    i16 in B32: load_i16;
    u32 in B32: load_u32, store_u32;
    u64 in B64: load_u64, store_u64;
}

macro_rules! masked_accesses {
    ($($bytes:literal in $bits:ident: $load:ident by $gather:ident, $store:ident;)*) => {$(simd! {
        #[inline]
        pub unsafe fn $load<const RACY: bool>(first: u64, flags: B32) -> $bits {
            // SAFETY: the caller's promise.
            unsafe { $gather::<$bytes, RACY>(first, super::LANE_NUMBERS, flags) }
        }

        #[inline]
        pub unsafe fn $store<const RACY: bool>(first: u64, flags: B32, values: $bits) {
            let (flags, values) = (flags.to_array(), values.to_array());
            for lane in (0..8).filter(|&lane| flags[lane] != 0) {
                // SAFETY: the caller's promise.
                unsafe { write::<_, RACY>(first.wrapping_add($bytes * lane as u64), values[lane]) }
            }
        }
    })*};
}

masked_accesses! {
    4 in B32: load_some_u32 by gather32, store_some_u32;
    8 in B64: load_some_u64 by gather64, store_some_u64;
}

macro_rules! gathers {
    ($($name:ident -> $bits:ident),*) => {$(simd! {
        #[inline]
        pub unsafe fn $name<const SCALE: i32, const RACY: bool>(
            base: u64,
            indices: B32,
            flags: B32,
        ) -> $bits {
            let (indices, flags) = (indices.to_array(), flags.to_array());
            tabulate!(lane => {
                let offset = i64::from(indices[lane] as i32) * i64::from(SCALE);
                // SAFETY: the caller's promise.
                if flags[lane] == 0 { 0 } else { unsafe { read::<_, RACY>(base.wrapping_add_signed(offset)) } }
            })
        }
    })*};
}

gathers!(gather32 -> B32, gather64 -> B64);

simd! {
    #[inline]
    pub fn splat32(bits: u32) -> B32 {
        Lanes::from_array([bits; 8])
    }

    #[inline]
    pub fn splat64(bits: u64) -> B64 {
        Lanes::from_array([bits; 8])
    }

    #[inline]
    pub fn first(values: B32) -> u32 {
        values.to_array()[0]
    }

    /// A bit for each lane's flag.
    #[inline]
    pub fn mask(flags: B32) -> u32 {
        let flags = flags.to_array();
        (0..8).fold(0, |mask, lane| mask | flags[lane] & 1 << lane)
    }

    /// Each lane gets the value of the lane that the low three bits of its source name.
    #[inline]
    pub fn permute(values: B32, sources: B32) -> B32 {
        let (values, sources) = (values.to_array(), sources.to_array());
        tabulate!(lane => values[sources[lane] as usize % 8])
    }

    #[inline]
    pub unsafe fn load_quads<const RACY: bool>(first: u64, step: u64) -> [B32; 4] {
        // SAFETY: the caller's promise.
        let word = |at: u64| tabulate!(lane => unsafe { read::<_, RACY>(first + lane as u64 * step + 4 * at) });
        [word(0), word(1), word(2), word(3)]
    }

    #[inline]
    pub unsafe fn store_quads<const RACY: bool>(first: u64, step: u64, words: [B32; 4]) {
        let words = words.map(Lanes::to_array);
        for (at, word) in (0..).zip(words) {
            for (lane, value) in (0..).zip(word) {
                // SAFETY: the caller's promise.
                unsafe { write::<_, RACY>(first + lane * step + 4 * at, value) }
            }
        }
    }
}
