//! The operations that only sm_90a has. Each address is a base and an offset in shared memory.

use warpforth_abi::Element;

use super::ArrayId;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum HopperOp {
    /// `address`. Makes a barrier whose every phase needs this many arrivals.
    InitBarrier(u16),
    /// `address`. Arrives, and makes the phase also wait for this many bytes of tiles.
    Arrive { bytes: u32 },
    /// `address, rank`, the last an I32. Arrives at that address in that block of the cluster.
    ArriveInBlock,
    /// Waits for every thread of the cluster.
    ClusterBarrier,
    /// `address, parity`, the last an I32. Waits until the phase of that parity is over.
    AwaitPhase,
    /// Ends the loads that the last `Arrive` counts. Only the front end has it.
    EndFill,
    /// Becomes a `ProxyFence` if the stages of the ring whose barriers start at this offset have
    /// plain accesses. Only the front end has it.
    BeginRelease(u32),
    /// `tile's address, barrier's address`, then an I32 for each coordinate, columns first. A
    /// multicast lands at those addresses in every block of the cluster.
    LoadTile {
        map: u8,
        array: ArrayId,
        is_multicast: bool,
    },
    /// `tile's address`, then the coordinates.
    StoreTile { map: u8, array: ArrayId },
    /// Makes a group of the stores since the last one.
    CommitStores,
    /// Waits until at most this many of the thread's groups are still reading their tiles.
    AwaitStores(u8),
    /// Orders the thread's plain accesses to shared memory before copies and products.
    ProxyFence,
    /// `address` of a 16-byte row, and four I32s.
    StoreMatrices { transposed: bool },
    /// `B's address, A's address unless it is in registers, whether to keep the sums`. Starts one
    /// group, which is the one at `index` of `Kernel::products`.
    Multiply { index: u32, a_in_registers: bool },
    /// Waits until at most this many of the warpgroup's groups are unfinished.
    AwaitProducts(u8),
    /// Gives the fragment register at this offset in private memory, as an F32 or an I32.
    ReadFragment { offset: u32, is_float: bool },
    /// `value`. Sets one.
    WriteFragment { offset: u32 },
    /// Zeroes all of an array's.
    ClearFragments(ArrayId),
    /// Changes how many registers each thread of the warpgroup has.
    SetRegisters { count: u16, grows: bool },
    /// `warpgroup`, an I32, which is the thread's own. Waits for its 128 threads.
    WarpgroupBarrier,
}

/// How a shared array holds tiles. Each is cut into panels, one swizzle wide, that follow one another.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TileLayout {
    pub rows: u32,
    pub row_bytes: u32,
    /// 32, 64 or 128 bytes.
    pub swizzle: u32,
}

impl TileLayout {
    pub fn panel_bytes(self) -> u32 {
        self.rows * self.swizzle
    }

    /// A swizzle repeats after eight rows, and the hardware starts only where it does.
    pub fn alignment(self) -> u32 {
        8 * self.swizzle
    }

    /// Where this byte of the first row lies, before the swizzle.
    pub fn column_offset(self, byte: u32) -> u32 {
        byte / self.swizzle * self.panel_bytes() + byte % self.swizzle
    }

    /// The distance from the start of so many rows of so many bytes to their end.
    pub fn reach(self, rows: u32, bytes: u32) -> u32 {
        (bytes - 1) / self.swizzle * self.panel_bytes() + rows * self.swizzle
    }
}

/// A warpgroup's product of 64 rows, as a run of `wgmma` along its depth.
///
/// The sums and an A in registers are *fragments*: private arrays whose elements are registers of
/// their own, since the assembler serialises products whose registers are copied.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Product {
    pub element: Element,
    pub columns: u32,
    /// In steps of [`Product::STEP_BYTES`].
    pub steps: u32,
    pub sums: Fragments,
    pub a: LeftOperand,
    pub b: TileLayout,
    /// Whether B's tile has a row for each column of the result.
    pub b_is_transposed: bool,
}

impl Product {
    pub const ROWS: u32 = 64;

    /// The depth of one instruction.
    pub const STEP_BYTES: u32 = 32;

    pub fn fragments(&self) -> impl Iterator<Item = ArrayId> {
        let a = match self.a {
            LeftOperand::Registers(a) => Some(a.array),
            LeftOperand::Tile(_) => None,
        };
        a.into_iter().chain([self.sums.array])
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum LeftOperand {
    Tile(TileLayout),
    Registers(Fragments),
}

/// Registers from an offset in private memory on.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Fragments {
    pub array: ArrayId,
    pub offset: u32,
}

impl HopperOp {
    /// How many addresses come first among the operands.
    pub fn addresses(self) -> usize {
        match self {
            Self::LoadTile { .. } => 2,
            Self::Multiply { a_in_registers, .. } => 2 - usize::from(a_in_registers),
            Self::InitBarrier(_)
            | Self::Arrive { .. }
            | Self::ArriveInBlock
            | Self::AwaitPhase
            | Self::StoreTile { .. }
            | Self::StoreMatrices { .. } => 1,
            _ => 0,
        }
    }

    /// Its mnemonic, and the number that a listing writes after that.
    pub fn spelling(self) -> (&'static str, Option<u32>) {
        let either = |is_so, yes, no| if is_so { yes } else { no };
        match self {
            Self::InitBarrier(count) => ("mbarrier.init", Some(count.into())),
            Self::Arrive { bytes } => ("mbarrier.arrive", Some(bytes)),
            Self::ArriveInBlock => ("mbarrier.arrive.block", None),
            Self::ClusterBarrier => ("barrier.cluster", None),
            Self::AwaitPhase => ("mbarrier.wait", None),
            Self::BeginRelease(ring) => ("release.begin", Some(ring)),
            Self::EndFill => ("fill.end", None),
            Self::LoadTile {
                map, is_multicast, ..
            } => (
                either(is_multicast, "tile.multicast", "tile.load"),
                Some(map.into()),
            ),
            Self::StoreTile { map, .. } => ("tile.store", Some(map.into())),
            Self::CommitStores => ("tile.commit", None),
            Self::AwaitStores(groups) => ("tile.wait", Some(groups.into())),
            Self::ProxyFence => ("fence.proxy", None),
            Self::StoreMatrices { transposed } => {
                (either(transposed, "stmatrix.transposed", "stmatrix"), None)
            }
            Self::Multiply {
                index,
                a_in_registers,
            } => (
                either(a_in_registers, "wgmma.registers", "wgmma"),
                Some(index),
            ),
            Self::AwaitProducts(groups) => ("wgmma.wait", Some(groups.into())),
            Self::ReadFragment { offset, is_float } => (
                either(is_float, "fragment.f32", "fragment.i32"),
                Some(offset),
            ),
            Self::WriteFragment { offset } => ("fragment.write", Some(offset)),
            Self::ClearFragments(_) => ("fragment.clear", None),
            Self::SetRegisters { count, grows } => (
                either(grows, "registers.inc", "registers.dec"),
                Some(count.into()),
            ),
            Self::WarpgroupBarrier => ("barrier.warpgroup", None),
        }
    }

    /// The array that a listing writes after the number.
    pub fn array_mut(&mut self) -> Option<&mut ArrayId> {
        match self {
            Self::LoadTile { array, .. }
            | Self::StoreTile { array, .. }
            | Self::ClearFragments(array) => Some(array),
            _ => None,
        }
    }

    /// One for each mnemonic that outlasts the front end, with as much of the number as it holds.
    pub fn all(number: u32) -> Vec<Self> {
        let (byte, count, array) = (number as u8, number as u16, ArrayId(0));
        let mut all = vec![
            Self::InitBarrier(count),
            Self::Arrive { bytes: number },
            Self::ArriveInBlock,
            Self::ClusterBarrier,
            Self::AwaitPhase,
            Self::StoreTile { map: byte, array },
            Self::CommitStores,
            Self::AwaitStores(byte),
            Self::ProxyFence,
            Self::AwaitProducts(byte),
            Self::WriteFragment { offset: number },
            Self::ClearFragments(array),
            Self::WarpgroupBarrier,
        ];
        for flag in [false, true] {
            all.extend([
                Self::LoadTile {
                    map: byte,
                    array,
                    is_multicast: flag,
                },
                Self::StoreMatrices { transposed: flag },
                Self::Multiply {
                    index: number,
                    a_in_registers: flag,
                },
                Self::ReadFragment {
                    offset: number,
                    is_float: flag,
                },
                Self::SetRegisters { count, grows: flag },
            ]);
        }
        all
    }
}
