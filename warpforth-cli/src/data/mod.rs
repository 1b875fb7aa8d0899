//! Numbers on their way to and from a kernel: typed on the command line, or kept in `.npy` files.

pub(crate) mod list;
pub(crate) mod npy;
mod number;
mod read;
mod values;

use number::quote;

pub(crate) use number::{Number, little_endian};
pub(crate) use read::{Given, read, without_ellipsis};
pub(crate) use values::{Array, Values};
