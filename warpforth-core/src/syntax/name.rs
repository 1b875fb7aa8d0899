//! How the syntax tree refers to what is in the dictionary.

/// A use of a word that is not a local.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Name {
    pub symbol: Symbol,
    pub scope: Scope,
    /// It sees the private names of this file.
    pub file: u32,
    /// It sees only the definitions before this entry.
    pub horizon: EntryId,
}

/// A word's text, without its letter case.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Symbol(pub(super) u32);

/// Where a name is defined or used.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Scope {
    /// Before the first kernel, or in an included file.
    File,
    Kernel(u32),
}

/// An index into the entries, which are in the order of the source.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct EntryId(pub u32);

impl EntryId {
    /// The horizon of a kernel's body, which sees every definition.
    pub const END: EntryId = EntryId(u32::MAX);

    pub fn index(self) -> usize {
        self.0 as usize
    }
}
