//! Sorting, scans, reductions, selection, histograms and matrix products, written in Forth.
//!
//! Each function takes a [`Device`](warpforth::Device), and then host arrays, device arrays or
//! cudarc slices of any length. It waits only to give the host a result: work on device arrays is
//! just enqueued. A bad argument is an `Err` that changes nothing.
//!
//! ```
//! use warpforth_algorithms::{inclusive_scan, sort, sum};
//!
//! let device = warpforth::Device::best()?;
//! let mut keys = device.copyin(&[3, -1, 2])?;
//! sort(&device, &mut keys)?;
//! let mut running = [0; 3];
//! inclusive_scan(&device, &keys, &mut running)?;
//! assert_eq!(running, [-1, 1, 4]);
//! assert_eq!(sum(&device, &running)?, 4);
//! # Ok::<(), warpforth::Error>(())
//! ```

#![forbid(unsafe_code)]

#[macro_use]
mod number;
mod check;
mod look_back;
mod plan;
mod sizes;

mod histogram;
#[cfg(feature = "matmul")]
mod matmul;
mod reduce;
mod scan;
mod select;
mod sort;

/// There is a module for each element type, such as `of_u32`.
#[doc(hidden)]
pub mod kernels {
    warpforth::include_kernels!();
}

pub use histogram::{Count, Sample, histogram};
#[cfg(feature = "matmul")]
pub use matmul::{Factor, Shape, matmul};
pub use number::Number;
#[doc(hidden)]
pub use plan::Plan;
pub use reduce::{arg_max, arg_min, max, min, sum};
pub use scan::{exclusive_scan, inclusive_scan};
pub use select::select;
pub use sort::{sort, sort_pairs};

/// The manual's examples, as doctests.
#[cfg(all(doctest, feature = "matmul"))]
#[doc = include_str!("../../docs/algorithms.md")]
struct Manual;
