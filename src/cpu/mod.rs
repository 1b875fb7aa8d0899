//! The CPU device, which interprets the PTX that a GPU would get.
//!
//! A device address is a host address, and every call has ended when it returns.

mod backend;
mod memory;
mod regions;
mod report;

pub(crate) use backend::Cpu;
pub(crate) use memory::pointer;
