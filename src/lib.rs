//! GPU kernels in Forth, compiled by `cargo build` and launched safely from Rust.
//!
//! A kernel becomes a function that returns a [`Launch`], which runs on a [`Device`]. Its arrays
//! may be host slices, which are copied for the launch, or a [`Buffer`] that stays on the device.
//! A bad access is an [`Error::Fault`] that names the Forth line.
//!
//! ```
//! use warpforth::{Device, forth_kernel};
//!
//! forth_kernel! {
//!     #[threads(n)]
//!     fn scale(a: f32, x: &mut [f32; n]) {
//!         x GLOBAL-ID TH@  a F*  x GLOBAL-ID TH!
//!     }
//! }
//!
//! let mut x = [1.0, 2.0];
//! scale(3.0, &mut x).launch(&Device::best()?)?;
//! assert_eq!(x, [3.0, 6.0]);
//! # Ok::<(), warpforth::Error>(())
//! ```
//!
//! | Cargo feature | Adds |
//! |---|---|
//! | `half` (default) | `f16` and `bf16` elements |
//! | `native` (default) | Machine code for [`Device::native`] beside each kernel's PTX, in release builds |
//! | `vulkan` | `Device::vulkan`, and SPIR-V beside each kernel's PTX |
//! | `ndarray` | ndarray's arrays and views as arguments |
//! | `cudarc-0-19` | `Device::from_stream`, cudarc's slices as arguments, and buffers as its views |

#![warn(missing_debug_implementations)]

// The layers, lowest first. Each imports only from those before it.
mod float8;

mod element;
mod fault;

mod error;
mod program;

mod backend;

mod cpu;
mod cuda;
mod native;
#[cfg(feature = "vulkan")]
mod vulkan;

mod queue;

mod device;

mod memory;

mod arguments;

mod launch;

#[doc(hidden)]
#[path = "private.rs"]
pub mod __private;

pub use arguments::{
    Absent, Accumulator, Array, ArrayMut, Optional, OptionalMut, Row, Table, TableMut, Tensor,
};
pub use backend::DeviceKind;
pub use device::Device;
pub use element::{Element, Number};
pub use error::{Error, Result};
pub use fault::Fault;
pub use float8::{f8e4m3, f8e5m2};
pub use launch::recording::{Recorder, Recording};
pub use launch::{Dimensions, Launch};
pub use memory::{Buffer, Mapped, Pinned, View, ViewMut};
#[cfg(feature = "cudarc-0-19")]
pub use memory::{Loan, LoanMut};
pub use queue::{Explanation, PassedOver};

/// Compiles Forth kernels, and gives each a typed function that returns its [`Launch`].
///
/// Beside each function is a module of the same name, which holds the kernel's `PTX` and its C
/// `SIGNATURE`, and with the feature `vulkan` its `SPIRV`.
///
/// # Tokens
///
/// The signature gives the parameters, and attributes give the other directives. Tokens that touch
/// form one word, and comments are Rust's.
///
/// ```
/// warpforth::forth_kernel! {
///     /// Adds up `x`.
///     #[threads(n)]
///     pub fn sum(x: &[i32; n], #[reduce(+)] total: &mut i64) {
///         x GLOBAL-ID TH@ +TO total
///     }
/// }
///
/// let mut total = 0;
/// sum(&[1, 2, 3], &mut total).launch(&warpforth::Device::best()?)?;
/// assert_eq!(total, 6);
/// # Ok::<(), warpforth::Error>(())
/// ```
///
/// # Strings and files
///
/// A string holds any Forth text, and `file = "kernels/gemm.forth"` reads it from a path that
/// starts at the crate's root. After either come overrides of constants, `name`, and the options
/// `opt_level`, `target`, `math`, `debug_info`, `native`, `disable_pass`, `print_after` and
/// `time_passes`.
///
/// ```
/// warpforth::forth_kernel!(r"
///     \! kernel fill
///     \! const FILLER 0
///     \! param X i32[N] out
///     \! threads N
///     FILLER X GLOBAL-ID TH!
/// ", name = sevens, FILLER = 7, target = sm_80);
///
/// let mut x = [0; 3];
/// sevens(&mut x).launch(&warpforth::Device::best()?)?;
/// assert_eq!(x, [7; 3]);
/// # Ok::<(), warpforth::Error>(())
/// ```
///
/// An error in the Forth fails the Rust build, and points at the word.
#[macro_export]
macro_rules! forth_kernel {
    ($($input:tt)*) => {
        $crate::__private::macros::forth_kernel! { $crate $($input)* }
    };
}

/// Declares the kernels that `warpforth_build` compiled in the crate's build script.
///
/// They are the items that `forth_kernel!` would give, with a module for each sub-folder. After
/// `warpforth_build::compile("kernels/")`, the kernel `box-blur` of `kernels/image/blur.forth` is
/// the function `image::box_blur`.
#[macro_export]
macro_rules! include_kernels {
    () => {
        $crate::__private::macros::include_kernels! { $crate }
    };
}

pub use bytemuck;
#[cfg(feature = "cudarc-0-19")]
pub use cudarc as cudarc_0_19;
#[cfg(feature = "half")]
pub use half::{bf16, f16};
#[cfg(feature = "ndarray")]
pub use ndarray;

/// The manual's Rust examples, as doctests.
#[cfg(doctest)]
mod manual {
    #[doc = include_str!("../README.md")]
    struct Readme;
    #[doc = include_str!("../docs/tutorial.md")]
    struct Tutorial;
    #[doc = include_str!("../docs/migrating.md")]
    struct Migrating;
    #[doc = include_str!("../docs/native.md")]
    struct Native;
    #[doc = include_str!("../docs/maths.md")]
    struct Maths;
    #[doc = include_str!("../docs/launching.md")]
    struct Launching;
    #[doc = include_str!("../docs/structs.md")]
    struct Structs;
    #[doc = include_str!("../docs/tuning.md")]
    struct Tuning;
    #[doc = include_str!("../docs/streams.md")]
    struct Streams;
    #[doc = include_str!("../docs/debugging.md")]
    struct Debugging;
}
