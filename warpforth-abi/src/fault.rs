//! How a kernel reports the first check that fails, and which data that can spoil.

use crate::wire::{wire_enum, wire_struct};

/// The device memory through which threads elect the one that reports.
///
/// A faulting thread swaps `claimed` from 0 to 1. Only the winner writes to `report`, which may be
/// slow host memory. Loops that might never end poll `claimed`. The host clears it.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultSlot {
    /// Non-zero once any thread has faulted.
    pub claimed: u32,
    /// Counts the `FENCE`s that ran on Vulkan, which thereby have an order. Nothing reads it.
    pub fences: u32,
    /// The device address of a [`FaultReport`].
    pub report: u64,
}

/// The first fault of a launch.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default)]
pub struct FaultReport {
    /// One more than the index in [`KernelInfo::sites`](crate::KernelInfo); zero if there is no fault.
    pub site: u32,
    /// The index in [`KernelInfo::arrays`](crate::KernelInfo), where the kind has an array.
    pub array: u32,
    /// The tag that the launch was given.
    pub tag: u64,
    /// What [`FaultKind`] says.
    pub operands: [i64; 2],
    /// The faulting block.
    pub block: [u32; 3],
    /// The faulting thread.
    pub thread: [u32; 3],
}

/// A check, and the Forth word that needed it.
#[derive(Clone, Debug, PartialEq)]
pub struct FaultSite {
    /// What is checked.
    pub kind: FaultKind,
    /// The source file, never as an absolute path.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// The definition that holds the word; empty in the kernel's body.
    pub definition: String,
}

/// What a check found.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum FaultKind {
    /// An access outside an array. The operands are its offset, and the array's length in bytes.
    OutOfBounds {
        /// Whether the access was a store.
        write: bool,
        /// How many bytes it covers, or zero where that varies.
        size: u32,
        /// The unit of its offset, in bytes.
        scale: u32,
    },
    /// An access to an array at an address that is not a multiple of this. The first operand is
    /// its offset in bytes.
    Misaligned(u32),
    /// An address, the first operand, that lies in no array that could be accessed so.
    StrayAddress {
        /// Whether the access was a store.
        write: bool,
    },
    /// An index outside an axis, such as a matrix's columns or a field's elements. The operands are
    /// the index, and the axis's extent.
    BadColumn {
        /// Whether the access was a store.
        write: bool,
    },
    /// An index, the first operand, so far outside any array that its offset in bytes would wrap.
    FarIndex,
    /// Anything else, as a phrase that follows "kernel `name` ", such as "divided by zero".
    Other(String),
}

/// An array parameter whose old contents, even if a fault has spoiled them, reach no result.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct WriteOnly {
    /// Its position among the parameters.
    pub param: u32,
    /// Whether each index of a `threads` kernel stores the element at its row-major position.
    pub stored_by_each_index: bool,
}

wire_struct!(WriteOnly {
    param,
    stored_by_each_index
});
wire_struct!(FaultSite {
    kind,
    file,
    line,
    column,
    definition
});
wire_enum!(FaultKind {
    0 OutOfBounds { write, size, scale }, 1 Misaligned(align), 2 StrayAddress { write },
    3 Other(phrase), 4 BadColumn { write }, 5 FarIndex
});
