//! What the Vulkan device needs beside a kernel's portable SPIR-V module.
//!
//! A module has an entry point for each private [`Entry`](crate::Entry), under its symbol. The
//! workgroup has one dimension. Specialization constants 0 to 2 give the block's shape, and 3 its
//! number of threads. Constant 4 is 1 for a driver that may run a load that no thread has reached
//! if it can see that all would use one address, and otherwise 0. If shared arrays are sized at
//! launch, constants 5 and 6 give the size of all shared arrays in words of 4 and of 8 bytes.

use crate::wire::{wire_enum, wire_struct};

/// A kernel as Vulkan sees it.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct SpirvInfo {
    /// Why there is no module, if the kernel uses what Vulkan lacks, as in "printing".
    pub unsupported: Option<String>,
    /// What the portable module needs.
    pub portable: Needs,
    /// Faster modules that need more of the device, the fastest first.
    pub tuned: Vec<(Needs, Vec<u32>)>,
    /// The kernel's `table` data, which the host keeps in device memory.
    pub tables: Vec<u8>,
}

/// What a module needs of a device.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Needs {
    /// The optional features that it uses.
    pub features: Vec<Feature>,
    /// Workgroup memory, whatever the block's size, less the arrays that are sized at launch.
    pub shared_bytes: u32,
    /// Further workgroup memory for each thread of the block.
    pub shared_bytes_per_thread: u32,
    /// Memory that each thread has to itself.
    pub private_bytes: u32,
    /// How deeply its selections and loops nest.
    pub nesting: u32,
}

/// Something that not every Vulkan device has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// Arithmetic on f64.
    Float64,
    /// f32 arithmetic that respects infinities, NaNs and the sign of zero.
    SpecialFloats32,
    /// The same for f64.
    SpecialFloats64,
    /// Loads and stores of single bytes in global memory.
    Storage8,
    /// Loads and stores of 16 bits in global memory.
    Storage16,
    /// 64-bit atomics in global memory.
    GlobalAtomics64,
    /// 64-bit atomics in shared memory.
    SharedAtomics64,
    /// Atomic addition of f32 in global memory.
    AtomicAddF32,
    /// Atomic addition of f64 in global memory.
    AtomicAddF64,
    /// Full subgroups of 32 lanes that reconverge, with shuffles and ballots. The block must be
    /// whole warps.
    Warps,
}

/// The 64-bit cells in which an entry point receives its arguments.
///
/// These are the header's cells, the signature's slots, then the entry's derived arguments. They
/// are push constants if they fit. If not, the last push constant is the address of the rest.
pub mod cell {
    /// The address of the [`FaultSlot`](crate::FaultSlot).
    pub const FAULT_SLOT: u32 = 0;
    /// The tag for a fault report.
    pub const TAG: u32 = 1;
    /// The address of [`SpirvInfo::tables`](super::SpirvInfo).
    pub const TABLES: u32 = 2;
    /// The first of three cells, one for each axis. The low half is the size of the whole grid, and
    /// the high half the first block of this dispatch, since a large grid takes several.
    pub const AXES: u32 = 3;
    /// The first slot.
    pub const SLOTS: u32 = 6;

    /// The push constants that every device has room for.
    pub const PUSHED: u32 = 16;

    /// How many of `count` cells are themselves push constants.
    pub fn pushed(count: u32) -> u32 {
        if count <= PUSHED { count } else { PUSHED - 1 }
    }
}

wire_struct!(SpirvInfo {
    unsupported,
    portable,
    tuned,
    tables
});
wire_struct!(Needs {
    features,
    shared_bytes,
    shared_bytes_per_thread,
    private_bytes,
    nesting
});
wire_enum!(Feature {
    0 Float64, 1 SpecialFloats32, 2 SpecialFloats64, 3 Storage8, 4 Storage16, 5 GlobalAtomics64,
    6 SharedAtomics64, 7 AtomicAddF32, 8 AtomicAddF64, 9 Warps
});
