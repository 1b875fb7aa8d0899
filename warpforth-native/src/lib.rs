//! What a kernel calls once the compiler has turned it into Rust.
//!
//! A block's threads run in *gangs* of 8, 16 or 32, one to a SIMD lane. Values are untyped bits, as
//! in the compiler's IR, and each operation has the same name at three levels:
//!
//! | Module | Works on |
//! |---|---|
//! | `scalar` | One value, which stands for the whole gang |
//! | `unit` | Eight lanes, in the processor's own vectors |
//! | `x8`, `x16`, `x32` | A gang of one, two or four units |
//!
//! Nearly all of it is inline or generic, so it costs a build only what its kernels use. It is
//! released in step with the compiler, and its interface is not stable.
//!
//! # Safety
//!
//! Nothing but [`is_supported`] may be called unless that holds. A function that takes an address
//! needs it to be valid for each lane that its mask names, or for every lane if it takes no mask.

/// Compiles functions for the instruction set that [`is_supported`] looks for.
#[macro_export]
macro_rules! simd {
    ($($function:item)*) => {$(
        #[cfg_attr(
            target_arch = "x86_64",
            target_feature(enable = "avx2,fma,f16c,bmi1,bmi2,lzcnt,popcnt")
        )]
        #[cfg_attr(target_arch = "aarch64", target_feature(enable = "neon"))]
        $function
    )*};
}

#[macro_use]
mod derived;
#[macro_use]
mod operations;

mod block;
#[doc(hidden)]
pub mod lanewise;
#[doc(hidden)]
pub mod memory;
#[doc(hidden)]
pub mod scalar;
mod unit;

pub use block::{Block, Entry, Fault};

// `each!(unit => value)` is an array with a value for each unit of the gang that follows. It is
// spelled out, since a loop would cost the user's build more.
macro_rules! each {
    ($unit:ident => $value:expr) => {
        at_units!($unit => $value; 0)
    };
}

macro_rules! at_units {
    ($unit:ident => $value:expr; $($number:literal)*) => {
        [$({
            let $unit: usize = $number;
            $value
        }),*]
    };
}

#[doc(hidden)]
#[path = "gang.rs"]
pub mod x8;

macro_rules! each {
    ($unit:ident => $value:expr) => {
        at_units!($unit => $value; 0 1)
    };
}

#[doc(hidden)]
#[path = "gang.rs"]
#[allow(clippy::duplicate_mod)]
pub mod x16;

macro_rules! each {
    ($unit:ident => $value:expr) => {
        at_units!($unit => $value; 0 1 2 3)
    };
}

#[doc(hidden)]
#[path = "gang.rs"]
#[allow(clippy::duplicate_mod)]
pub mod x32;

/// The vector instructions that kernels are compiled for.
pub const INSTRUCTION_SET: &str = unit::NAME;

/// Whether this processor can run the compiled kernels.
pub fn is_supported() -> bool {
    #[cfg(target_arch = "x86_64")]
    return is_x86_feature_detected!("avx2")
        && is_x86_feature_detected!("fma")
        && is_x86_feature_detected!("f16c")
        && is_x86_feature_detected!("bmi1")
        && is_x86_feature_detected!("bmi2")
        && is_x86_feature_detected!("lzcnt")
        && is_x86_feature_detected!("popcnt");
    #[cfg(not(target_arch = "x86_64"))]
    return cfg!(target_endian = "little");
}

#[cfg(test)]
mod tests;
