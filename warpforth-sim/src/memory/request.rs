//! The size, alignment and direction of an access.

use crate::Space;

/// What each lane wants from its address.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    /// `None` for generic addresses.
    pub space: Option<Space>,
    pub bytes: u64,
    /// A power of two.
    pub align: u64,
    pub write: bool,
}

impl Request {
    pub fn read(space: Option<Space>, bytes: u64) -> Self {
        Self {
            space,
            bytes,
            align: bytes,
            write: false,
        }
    }

    pub fn write(space: Option<Space>, bytes: u64) -> Self {
        Self {
            write: true,
            ..Self::read(space, bytes)
        }
    }
}
