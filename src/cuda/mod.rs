//! NVIDIA GPUs, through the CUDA driver, which is loaded at run time.

mod backend;
mod cluster;
mod context;
mod driver;
mod errors;
mod graph;
mod heap;
mod lease;
mod library;
mod module;
mod pinned;
mod row_copy;
mod stream;
mod tensor_map;

pub(crate) use backend::Cuda;
#[cfg(feature = "cudarc-0-19")]
pub(crate) use lease::{Borrowed, Slice, SliceMut};
pub(crate) use lease::{Foreign, Lease};
pub(crate) use library::usable_gpus;
