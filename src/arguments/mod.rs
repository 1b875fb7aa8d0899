//! What a kernel's parameters accept, and how each becomes an [`Arg`].

mod arg;
mod array;
mod axes;
#[cfg(feature = "cudarc-0-19")]
mod cudarc;
mod handles;
#[cfg(feature = "ndarray")]
mod ndarray;
mod present;
mod row;
mod table;
mod tensor;

pub use arg::Arg;
pub(crate) use arg::{Value, extend};
pub use array::{Absent, Accumulator, Array, ArrayMut, Optional, OptionalMut};
pub(crate) use axes::{Axes, Scattered};
pub use row::Row;
pub use table::{Table, TableMut};
pub use tensor::Tensor;
