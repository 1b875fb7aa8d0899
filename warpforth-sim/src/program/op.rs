//! What instructions do. Each one lists its operands, outputs before the semicolon.

use crate::Space;
use crate::alu::Alu;
use crate::types::{Class, Type};

/// An index into a program's code.
pub(crate) type Pc = u32;

#[derive(Clone, Copy, Debug)]
pub(crate) enum Op {
    /// `result; inputs…`
    Alu(Alu),
    /// `elements…; address`
    Load(Access),
    /// `; elements…, address`
    Store(Access),
    /// `old?; operand, new, address`. Only a compare-and-swap looks at `new`.
    Atomic(Access, AtomicOp),
    /// `; source size, source address, destination address`
    CopyAsync {
        source: Address,
        destination: Address,
        bytes: u8,
    },
    CopyCommit,
    /// Waits until no more than this many groups of copies are in flight.
    CopyWait(u32),
    /// `; arrivals, bytes, address`
    Mbarrier(MbarrierOp, Address),
    /// `is over; parity, address`. Waits while anything else in the block can run.
    TryWait(Address),
    /// `; map, coordinates…, blocks, barrier address, destination address`. `blocks` has a bit for
    /// each block of a multicast, or is 0.
    LoadTile {
        destination: Address,
        barrier: Address,
    },
    /// `; map, coordinates…, source address`
    StoreTile(Address),
    TileCommit,
    /// Waits for all but the newest groups of tile stores, or only until they have read their tiles.
    TileWait {
        newest: u32,
        only_reads: bool,
    },
    Fence,
    /// Lets asynchronous operations see the thread's plain writes.
    ProxyFence,
    /// `count; format, arguments`
    Print,
    /// `lanes;`
    ActiveMask,
    /// Waits for the lanes in a member mask, which follows the operands that `WarpOp` lists.
    Warp(WarpOp),
    /// `result?; predicate?, number, threads`, where 0 threads are the whole block. The cluster's
    /// barrier has no operands.
    Barrier(Option<BarrierReduction>),
    Branch(Pc),
    /// `ret` or `exit`
    Exit,
    Trap,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum WarpOp {
    Sync,
    /// `result, in range; value, lane, clamp`
    Shuffle(Shuffle),
    /// `result; predicate`
    Vote(Vote),
    /// `result; value`
    Reduce(AtomicOp, Type),
    /// `the lanes with the same value; value`
    Match(Class),
    /// `matrices…; address`
    LoadMatrix {
        address: Address,
        transposed: bool,
    },
    /// `d × 4; a × 4, b × 2, c × 4`, where `a` and `b` hold this type.
    Mma(Type),
    /// `; matrices…, address`
    StoreMatrix {
        address: Address,
        transposed: bool,
    },
    /// `leader, is leader;`
    Elect,
    /// `; sums…, a × 4 or its descriptor, b's descriptor, keeps sums`
    Wgmma(Wgmma),
    WgmmaCommit,
    /// Waits until no more than this many groups of products are in flight.
    WgmmaWait(u32),
    /// The interpreter has registers enough, so this does nothing.
    SetRegisterCount(u32),
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum MbarrierOp {
    /// For no arrivals, this makes the barrier invalid.
    Init,
    /// Also expects some bytes.
    Arrive,
    /// The same, in the block that the address names.
    ArriveInCluster,
}

/// A `shared::cluster` address is a block's rank times this, plus the place in that block.
pub(crate) const RANK_STRIDE: u32 = 1 << 24;

/// The form of a `wgmma.mma_async`. Each pair is for A and B.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Wgmma {
    pub columns: u16,
    pub factors: [Factor; 2],
    pub transposed: [bool; 2],
    pub a_in_registers: bool,
}

impl Wgmma {
    pub fn sums(self) -> usize {
        usize::from(self.columns) / 2
    }

    /// How many of the operands are registers that it goes on using: the sums, then A.
    pub fn fragment_count(self) -> usize {
        self.sums() + 4 * usize::from(self.a_in_registers)
    }
}

/// The elements of an operand of `wgmma`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Factor {
    F16,
    Bf16,
    E4m3,
    E5m2,
    S8,
    U8,
}

impl Factor {
    pub fn bytes(self) -> usize {
        1 + usize::from(matches!(self, Self::F16 | Self::Bf16))
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Self::S8 | Self::U8)
    }
}

/// How an address is formed from its register.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Address {
    /// `None` for a generic address.
    pub space: Option<Space>,
    pub class: Class,
    pub offset: i64,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Access {
    pub address: Address,
    /// The type of one element in memory.
    pub ty: Type,
    /// The class of the registers that hold the elements.
    pub class: Class,
    /// Volatile, relaxed or stronger: it does not race with others like it.
    pub strong: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AtomicOp {
    Add,
    Min,
    Max,
    And,
    Or,
    Xor,
    Increment,
    Decrement,
    Exchange,
    CompareAndSwap,
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Shuffle {
    Up,
    Down,
    Butterfly,
    Index,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Vote {
    All,
    Any,
    Uniform,
    Ballot,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum BarrierReduction {
    Count,
    All,
    Any,
}

/// Where the launch's parameters appear among generic addresses.
pub(crate) const PARAM_BASE: u64 = 0xf800_0000_0000_0000;

impl Space {
    /// Where the space appears among generic addresses: far above any host address, but for global
    /// memory, which is the host's.
    pub(crate) const fn generic_base(self) -> u64 {
        match self {
            Self::Global => 0,
            Self::Shared => 0xf500_0000_0000_0000,
            Self::Local => 0xf600_0000_0000_0000,
            Self::Const => 0xf700_0000_0000_0000,
        }
    }
}
