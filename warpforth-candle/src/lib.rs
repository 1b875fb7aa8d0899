//! WarpForth kernels as candle's custom ops.
//!
//! An [`Op`] gives a closure its tensors as a kernel's arguments, and runs the launch that the closure
//! makes. CPU tensors run on the host. With the feature `cuda`, CUDA tensors are used in place, on
//! candle's own stream, and the host does not wait.
//!
//! ```
//! use candle_core::{Device, Result, Tensor};
//! use warpforth_candle::Op;
//!
//! warpforth::forth_kernel! {
//!     #[threads(n)]
//!     fn square_kernel(x: &[f32; n], #[out] y: &mut [f32; n]) {
//!         x GLOBAL-ID TH@  FDUP F*  y GLOBAL-ID TH!
//!     }
//! }
//!
//! fn square(x: &Tensor) -> Result<Tensor> {
//!     let shape = x.shape();
//!     let [y] = Op::new("square", [x])
//!         .apply(|[x], [y]| Ok(square_kernel(x.shaped(shape)?, y.empty(shape)?)))?;
//!     Ok(y)
//! }
//!
//! let x = Tensor::new(&[1.0_f32, -3.0], &Device::Cpu)?;
//! assert_eq!(square(&x)?.to_vec1::<f32>()?, [1.0, 9.0]);
//! # Ok::<(), candle_core::Error>(())
//! ```

mod dtype;
mod graph;
mod input;
mod op;
mod output;
mod queue;

pub use dtype::Dtype;
pub use input::Input;
pub use op::Op;
pub use output::Output;
pub use queue::synchronize;

/// The manual's examples, as doctests.
#[cfg(doctest)]
#[doc = include_str!("../../docs/candle.md")]
struct Manual;
