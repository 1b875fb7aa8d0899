//! What the parser makes of an entry, and of the module around it.

use crate::memory::Arena;
use crate::program::Program;
use crate::syntax::DebugInfo;
use crate::types::Type;

/// A parameter of an [`Entry`](crate::Entry).
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Param {
    /// Its name in the PTX.
    pub name: String,
    /// Its declared type.
    pub ty: Type,
    /// How many of a launch's `params` it takes: one, or for an array one for each 8 bytes.
    pub words: usize,
}

/// What belongs to one entry.
pub(crate) struct Kernel {
    pub name: String,
    pub params: Vec<Param>,
    /// `.reqntid`
    pub required_block: Option<[u32; 3]>,
    /// `.maxntid`
    pub max_block: Option<[u32; 3]>,
    /// `.reqnctapercluster`, or else 1.
    pub cluster: u32,
    pub frame: FrameSizes,
    pub program: Program,
}

/// The memory that an entry's variables take, in bytes.
#[derive(Clone, Copy, Default)]
pub(crate) struct FrameSizes {
    pub local: u32,
    pub static_shared: u32,
    /// The alignment that dynamic shared memory is declared with.
    pub dynamic_align: u32,
}

/// What all entries of a module share.
pub(crate) struct Statics {
    pub debug: DebugInfo,
    pub globals: Arena,
    pub constants: Arena,
}

impl FrameSizes {
    /// Where dynamic shared memory begins.
    pub fn dynamic_start(&self) -> u32 {
        self.static_shared
            .next_multiple_of(self.dynamic_align.max(1))
    }
}
