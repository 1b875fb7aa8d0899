//! What passes and back ends need to know about a function: ranges, linear forms, aliasing,
//! termination, uniformity and memory traffic.

mod address_inputs;
mod cache;
mod conditions;
mod facts;
mod flows;
mod graph;
mod guard;
mod learn;
mod linear;
mod loops;
mod memory;
mod ranges;
mod relation;
mod samples;
mod termination;
mod traffic;
#[cfg(feature = "spirv")]
pub(crate) mod uniformity;
mod write_only;

pub(crate) use address_inputs::address_inputs;
pub(crate) use flows::{for_each_flow, paired_with};
pub(crate) use graph::Graph;
pub(crate) use linear::Linear;
pub(crate) use loops::Direction;
pub(crate) use memory::{Aliasing, read_only_arrays};
pub(crate) use ranges::Ranges;
pub(crate) use termination::surely_ends;
pub(crate) use traffic::Traffic;
pub(crate) use write_only::write_only_params;
