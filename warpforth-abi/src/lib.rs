//! What the WarpForth compiler tells the runtime about a kernel.
//!
//! This crate is plumbing between `warpforth-core` and `warpforth`, which are released in step.
//! Nothing in it is stable, and its encoding is not a format to store.

#![forbid(unsafe_code)]

mod data_type;
mod element;
mod entry;
mod fault;
mod float8;
mod guard;
mod range;
mod signature;
mod slots;
mod spirv;
mod tensor_map;
mod wire;

pub use data_type::{DataType, Field, LayoutError, Struct};
pub use element::Element;
pub use entry::{Derived, Entry, HopperVersion, KernelInfo, SharedArray, Tiling};
pub use fault::{FaultKind, FaultReport, FaultSite, FaultSlot, WriteOnly};
pub use float8::Float8;
pub use guard::{Assumption, Guard, Node, NodeId, Requirement, Source};
pub use range::{Range, RangeOp};
pub use signature::{
    Extent, ExtentOp, Geometry, Mode, Padding, Param, ParamKind, ReduceOp, Signature, SizedShared,
};
pub use slots::Slot;
pub use spirv::{Feature, Needs, SpirvInfo, cell};
pub use tensor_map::{MapShape, TensorMap};
pub use wire::Wire;
