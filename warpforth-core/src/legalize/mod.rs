//! The steps that every kernel needs, at any level, before a back end can take it.

mod checks;
mod fallbacks;
mod interleave;
mod operators;
mod primitives;
mod reduce;
mod threads;

pub(crate) use checks::{Sites, lower_checks};
pub(crate) use fallbacks::without_later_ptx;
#[cfg(any(feature = "native", feature = "spirv"))]
pub(crate) use fallbacks::without_ptx;
pub(crate) use operators::operation;
pub(crate) use primitives::lower_primitives;
pub(crate) use reduce::Reductions;
pub(crate) use threads::{IndexMapping, map_indices};
