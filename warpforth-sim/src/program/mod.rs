//! The decoded form of an entry, which the interpreter runs.
//!
//! Every operand is a register: immediates, parameters, addresses of variables and special
//! registers are [`Preset`] rows that are filled before the kernel starts.

mod assemble;
mod code;
mod draft;
mod liveness;
mod op;

pub(crate) use assemble::assemble;
pub(crate) use code::{Instruction, Origin, Preset, Program, Special};
pub(crate) use draft::{Draft, Guard, Virtual, VirtualRegister};
pub(crate) use op::*;
