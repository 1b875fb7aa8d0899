//! The Vulkan device.
//!
//! Kernels reach memory by device address and take their arguments as push constants, so there are
//! no descriptors. A barrier follows every command, which makes the queue strictly ordered.

mod adapter;
mod backend;
mod buffer;
mod commands;
mod driver;
mod gpu;
mod heap;
mod holes;
mod module;
mod support;

pub(crate) use backend::Vulkan;
pub use support::usable_gpus;
