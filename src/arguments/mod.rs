//! What a kernel's parameters accept, and how each becomes an [`Arg`].

mod arg;
mod array;
#[cfg(feature = "cudarc-0-19")]
mod cudarc;
mod handles;
mod present;
mod table;

pub use arg::Arg;
pub(crate) use arg::Value;
pub use array::{Absent, Accumulator, Array, ArrayMut, Optional, OptionalMut};
pub use table::{Table, TableMut};
