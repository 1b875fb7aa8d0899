//! The compiled versions of a kernel, and how a launch chooses among them.

use crate::wire::{wire_enum, wire_struct};
use crate::{FaultSite, Geometry, Guard, NodeId, Range, Signature, SpirvInfo, WriteOnly};

/// Everything that the runtime needs beside a kernel's code.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct KernelInfo {
    /// The declared interface.
    pub signature: Signature,
    /// The versions, fastest first. A launch takes the first whose guard holds, whose grid fits the
    /// device and, unless the launch is unchecked, that is safe. The last is safe and has no guard.
    pub entries: Vec<Entry>,
    /// The places where a check can fail; a fault report holds an index into this.
    pub sites: Vec<FaultSite>,
    /// The array parameters that are never read.
    pub write_only: Vec<WriteOnly>,
    /// Every array by the number that a fault report gives it, with its element size in bytes.
    pub arrays: Vec<(String, u32)>,
    /// Where each shared array of a fixed size lies in the block's shared memory.
    pub shared: Vec<SharedArray>,
    /// Shared memory that the launch must ask for, beside the arrays that it sizes; zero when the
    /// code declares its own.
    pub dynamic_shared_bytes: u32,
    /// The lowest compute capability that can run the code, as in 80 for `sm_80`.
    pub target: u32,
    /// What raised the target, for the error on an older GPU.
    pub target_reason: String,
    /// Whether a block must be whole warps, as for tensor-core instructions.
    pub needs_whole_warps: bool,
    /// Whether the code runs on sm_90a alone. Its one safe entry then has a guard.
    pub needs_hopper: bool,
    /// The views of arrays that such code copies through.
    pub maps: Vec<crate::TensorMap>,
    /// What Hopper runs in place of this code, where it can.
    pub hopper: Option<Box<HopperVersion>>,
    /// Whether a launch has no more blocks along x than the device holds at once.
    pub is_persistent: bool,
    /// The blocks along x that run together, if there are several. The grid must be a multiple.
    pub cluster: Option<u32>,
    /// What Vulkan needs; empty if the compiler was built without SPIR-V.
    pub spirv: SpirvInfo,
}

/// The same kernel, compiled for sm_90a alone.
#[derive(Clone, Debug, PartialEq)]
pub struct HopperVersion {
    /// Its module.
    pub ptx: String,
    /// Its entries, which have the same parameters.
    pub info: KernelInfo,
}

/// A named part of shared memory.
#[derive(Clone, Debug, PartialEq)]
pub struct SharedArray {
    /// The name as written.
    pub name: String,
    /// Bytes from the start of shared memory.
    pub offset: u32,
    /// Size in bytes.
    pub bytes: u32,
    /// Size of one element in bytes.
    pub element_size: u32,
}

/// One version of a kernel.
///
/// Its arguments are the signature's slots. A private entry then takes the device address of a
/// [`FaultSlot`](crate::FaultSlot) and a `u64` tag that it copies into its fault report, and then a
/// `u32` for each of `derived`. It assumes that no written array overlaps another argument.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Entry {
    /// The entry's name in the code.
    pub symbol: String,
    /// Whether it is private; the one entry that is not bears the kernel's name.
    pub private: bool,
    /// Whether every access is proved or checked, given that the guard holds.
    pub safe: bool,
    /// What the entry assumes about the launch.
    pub guard: Guard,
    /// Values that the host works out from the guard's ranges.
    pub derived: Vec<Derived>,
    /// How the indices of a `threads` kernel are mapped to threads; `None` for other kernels.
    pub tiling: Option<Tiling>,
}

/// The geometry of a `threads` kernel's entry. Along a third axis a block takes one plane at a time.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tiling {
    /// Threads in a block.
    pub block: [u32; 2],
    /// Indices that a block covers at a time; the grid is the extents divided by these, rounded up.
    pub tile: [u32; 2],
    /// Whether the entry loops over tiles, so that any smaller grid also covers every index. Such
    /// an entry runs best with about as many blocks as the device can hold at once.
    pub strided: bool,
    /// Whether such a loop covers one rectangle of indices, as a CPU's caches prefer. The block's
    /// sides are then powers of two, and `tile` is only the least that is worth a block.
    pub contiguous: bool,
    /// Whether the rows of tiles go on along the grid's third axis, where its second is too short.
    pub layered: bool,
}

impl Tiling {
    /// The block along all three axes.
    pub fn full_block(self) -> [u32; 3] {
        [self.block[0], self.block[1], 1]
    }
}

impl Geometry {
    /// The block of an entry with this tiling, unless the caller chooses it.
    pub fn block(&self, tiling: Option<Tiling>) -> Option<[u32; 3]> {
        match self {
            Self::Grid { block, .. } => *block,
            Self::Threads(_) => tiling.map(Tiling::full_block),
        }
    }
}

/// A launch-invariant argument that turns a division into a multiplication.
///
/// For `1 <= d < 2^31` and `0 <= n < 2^31`, `n / d` is `(mul_hi(n, multiplier) + n) >> shift`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Derived {
    /// The multiplier for the divisor at this node of the guard.
    Multiplier(NodeId),
    /// The shift for the divisor at this node of the guard.
    Shift(NodeId),
}

impl Derived {
    /// The argument's value, from the ranges of a guard that holds.
    pub fn value(self, ranges: &[Range]) -> u32 {
        let (Self::Multiplier(node) | Self::Shift(node)) = self;
        let divisor = ranges[node as usize].lo.clamp(1, i32::MAX.into()) as u64;
        let shift = divisor.next_power_of_two().trailing_zeros();
        match self {
            Self::Multiplier(_) => ((((1 << shift) - divisor) << 32) / divisor + 1) as u32,
            Self::Shift(_) => shift,
        }
    }
}

wire_struct!(HopperVersion { ptx, info });
wire_struct!(KernelInfo {
    signature,
    entries,
    sites,
    write_only,
    arrays,
    shared,
    dynamic_shared_bytes,
    target,
    target_reason,
    needs_whole_warps,
    needs_hopper,
    maps,
    hopper,
    is_persistent,
    cluster,
    spirv
});
wire_struct!(SharedArray {
    name,
    offset,
    bytes,
    element_size
});
wire_struct!(Entry {
    symbol,
    private,
    safe,
    guard,
    derived,
    tiling
});
wire_struct!(Tiling {
    block,
    tile,
    strided,
    contiguous,
    layered
});
wire_enum!(Derived { 0 Multiplier(node), 1 Shift(node) });

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn derived_arguments_divide() {
        let edges = [
            1,
            2,
            3,
            7,
            640,
            641,
            65_537,
            1 << 30,
            (1 << 30) + 1,
            i32::MAX as u64,
        ];
        for divisor in edges {
            let ranges = [Range::exactly(divisor as i64)];
            let multiplier = u64::from(Derived::Multiplier(0).value(&ranges));
            let shift = Derived::Shift(0).value(&ranges);
            for n in edges.into_iter().flat_map(|n| [n - 1, n]) {
                assert_eq!((((n * multiplier) >> 32) + n) >> shift, n / divisor);
            }
        }
    }
}
