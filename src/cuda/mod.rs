//! NVIDIA GPUs, through the CUDA driver, which is loaded at run time.

mod backend;
mod context;
mod driver;
mod graph;
mod heap;
mod lease;
mod module;
mod pinned;
mod stream;

pub(crate) use backend::Cuda;
pub(crate) use driver::gpu_count;
#[cfg(feature = "cudarc-0-19")]
pub(crate) use lease::{Borrowed, Slice, SliceMut};
pub(crate) use lease::{Foreign, Lease};
