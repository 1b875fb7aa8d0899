//! Maps and rings: declared names that stand for no memory.

use crate::ir::ArrayId;

#[derive(Clone, Copy)]
pub(crate) enum Handle {
    /// Its position among the maps, and the array that it views.
    Map(u8, ArrayId),
    Ring(Ring),
}

#[derive(Clone, Copy)]
pub(crate) struct Ring {
    pub(super) stages: u32,
    /// The offset of its barriers in shared memory.
    pub(super) barriers: u32,
    /// A private array that no word can reach, with a stage and a parity for each cursor.
    pub(super) cursors: ArrayId,
}
