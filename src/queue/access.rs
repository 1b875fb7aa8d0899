//! The memory that a piece of work uses, and how.

use std::ops::Range;

use smallvec::SmallVec;

/// The accesses of one launch. All but large tables stay off the heap.
pub(crate) type Accesses = SmallVec<[Access; 12]>;

/// The use of a range of device addresses, which is not empty.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Access {
    pub start: u64,
    pub end: u64,
    pub usage: Usage,
    pub home: Home,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Usage {
    Read,
    /// May read, and may write.
    Update,
    /// Never reads, and may write any of the elements, which have this size.
    Write(u8),
    /// Never reads, and writes everything.
    Overwrite,
}

/// Who else reaches some memory.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Home {
    /// Nobody.
    Device,
    /// The host, which waits for just the work that uses it.
    Pinned,
    /// cudarc, which overwrites and frees it without our knowing.
    Cudarc,
}

impl Access {
    pub fn range(&self) -> Range<u64> {
        self.start..self.end
    }

    pub fn reads(&self) -> bool {
        matches!(self.usage, Usage::Read | Usage::Update)
    }

    pub fn writes(&self) -> bool {
        self.usage != Usage::Read
    }

    /// Whether the order of the two matters.
    pub fn conflicts_with(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end && (self.writes() || other.writes())
    }
}
