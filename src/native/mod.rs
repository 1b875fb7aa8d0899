//! The native device: kernels that were compiled with the program, run on all the host's cores.
//!
//! Its memory is the CPU device's, and so is the interpreter that runs a kernel without native code.

mod backend;
mod grid;
mod pages;
mod pool;

pub(crate) use backend::Native;
