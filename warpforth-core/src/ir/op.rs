//! Every operation, with its operands, its results and its meaning. `info.rs` has its properties.

use warpforth_abi::{Element, ReduceOp};

use super::{ArrayId, Label, PtxId, Pure, Space, TextId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Op {
    Pure(Pure),

    /// `condition`. Runs the first region or the second; what it yields is the results.
    If,
    /// Runs its region; the results are what it yields or what a break to the label gives.
    Block(Label),
    /// `initial values`. Runs its region again and again, with what it yields as its next
    /// parameters. Only a break ends it.
    Loop(Label, Trips),
    /// `start, limit, initial values`. A loop whose region takes `index, values` and yields
    /// `step, values`. It runs at least once. The results are the last values yielded, or what a
    /// break gives. It never reaches a back end.
    Do(Label, Counting),

    /// `base, offset`. One result for each lane, from the byte address `base + offset`. Both are
    /// I64, or outside global memory both may be I32.
    Load(Access),
    /// `base, offset`, then a value for each lane.
    Store(Access),
    /// `base, offset, value`, or `base, offset, expected, new`. Gives the old value. The element
    /// has 32 or 64 bits, or 16 to add floats or to compare and swap, in global or shared memory.
    /// It is relaxed, and atomic across the device.
    Atomic(AtomicOp, Access),
    /// Zeroes a private array. It never reaches a back end.
    Clear(ArrayId),
    /// `value`, of the type that holds the parameter's element. Combines it into the `reduce`
    /// parameter with this index. It stands once for each such parameter, in the function's
    /// outermost region, and never reaches a back end.
    Contribute(u32),

    /// If the check fails, the first such failure of the launch is reported, and the thread makes
    /// no further access to memory. Whether it runs on at all is up to the back end.
    Check(Check),

    /// Waits for the block, and orders its memory accesses.
    Barrier,
    /// Waits for the warp, and orders its memory accesses.
    WarpBarrier,
    /// Orders this thread's memory accesses as the whole device sees them.
    Fence(Order),
    /// `value, n`, where `n` is an I32 of which the low five bits count. Gives another lane's
    /// value, of any type but Bool: its own if the warp has no such lane. Every lane that the warp
    /// has must take part, as in a vote.
    Shuffle(ShuffleMode),
    /// `flag`.
    Vote(Vote),
    Matrix(MatrixOp),
    /// The inputs of a word that is given as PTX. Gives its outputs. Only the PTX back end sees it.
    Ptx {
        id: PtxId,
        is_collective: bool,
    },
    Hopper(super::HopperOp),
    Print(Print),
}

impl Op {
    /// The label of a block or a loop.
    pub fn label(self) -> Option<Label> {
        match self {
            Op::Block(label) | Op::Loop(label, _) | Op::Do(label, _) => Some(label),
            _ => None,
        }
    }

    /// The same block or loop under another label.
    pub fn with_label(self, label: Label) -> Op {
        match self {
            Op::Block(_) => Op::Block(label),
            Op::Loop(_, trips) => Op::Loop(label, trips),
            Op::Do(_, counting) => Op::Do(label, counting),
            other => other,
        }
    }

    pub fn is_loop(self) -> bool {
        matches!(self, Op::Loop(..) | Op::Do(..))
    }
}

/// How long a loop can run. It is set last, for the back ends, and is not part of the IR's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Trips {
    Unknown,
    /// It ends within 2^31 trips, and so need not poll for faults.
    Few,
    /// It may never end, and has no atomic or barrier on each trip that a driver must keep.
    Unbounded,
}

/// When a counted loop ends. Its index, limit and step have one integer type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Counting {
    /// As in Forth: when the step takes the index across the line between `limit - 1` and `limit`.
    Crossing,
    /// When `index + step >= limit`. It is known that `start < limit`, that every step is
    /// positive, and that the sum does not wrap.
    Ascending,
    /// The same, in a loop that gains from being unrolled further by the driver.
    Unrollable,
}

impl Counting {
    pub fn ascends(self) -> bool {
        self != Counting::Crossing
    }
}

/// What a memory operation touches. Its address is a multiple of its whole size, except where the
/// native back end has merged accesses.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Access {
    pub space: Space,
    /// The array, unless it could be any in the space.
    pub array: Option<ArrayId>,
    /// Each lane's type in memory; see `Type::holding`. A store cuts off the upper bits.
    pub element: Element,
    /// 1, 2 or 4 consecutive elements, of at most 16 bytes together.
    pub lanes: u8,
}

/// Some memory: an array, or any in a space.
pub(crate) type AliasSet = (Space, Option<ArrayId>);

impl Access {
    pub fn alias_set(self) -> AliasSet {
        (self.space, self.array)
    }

    pub fn size(self) -> u32 {
        self.element.size() * u32::from(self.lanes)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum AtomicOp {
    /// Signed, unsigned or float as the element is. A back end sees no `Mul`, and no `Min` or
    /// `Max` of floats.
    Combine(ReduceOp),
    Swap,
    /// Compares bits.
    CompareSwap,
    /// `base, offset`: a load that later accesses follow. Only the PTX back end sees it.
    Acquire,
    /// A store that follows earlier accesses, with no result. Only the PTX back end sees it.
    Release,
}

impl AtomicOp {
    /// How many operands follow the address, and how many results there are.
    pub fn arity(self) -> (usize, usize) {
        match self {
            AtomicOp::Combine(_) | AtomicOp::Swap => (1, 1),
            AtomicOp::CompareSwap => (2, 1),
            AtomicOp::Acquire => (0, 1),
            AtomicOp::Release => (1, 0),
        }
    }
}

/// `array` operands are an I32 that holds an [`ArrayId`], for the report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Check {
    /// `offset, size, length, array`, the first three in bytes as I64. Passes if `size` is zero,
    /// or `0 <= offset` and `offset + size <= length`. `size` is from 0 to 2^31, and `length` from
    /// 0 to 2^62. A back end sees `Lowered` instead.
    ///
    /// With `in_row`, the three count elements of one row of a matrix.
    Bounds { write: bool, in_row: bool },
    /// `index, stride, array`, the first two I64. Passes if their exact product is within
    /// [`Check::REACH`] of zero, so that an offset made from it cannot wrap. `stride` is not
    /// negative. A back end sees `Lowered` instead.
    Reach,
    /// `base, offset, array`. Passes if the address is a multiple of this power of two. A back end
    /// sees `Lowered` instead.
    Aligned(u32),
    /// `found, address`. Passes if an address of unknown origin was found in an array.
    Found { write: bool },
    /// `flag`. The text completes "kernel `name` ", as in "divided by zero".
    Holds(TextId),
    /// `flag`. Never fails: it only asks a guarded entry to count on the flag.
    Likely,
    /// `flag, operand, operand, array`: any check, lowered for a back end, with the index of its
    /// fault site and what goes into the report. The operands are I64.
    Lowered(u32),
}

impl Check {
    /// Far more bytes than any array has, and few enough that sums of such offsets do not wrap.
    pub const REACH: i64 = 1 << 56;
}

/// How much a fence orders.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Order {
    /// Every pair of accesses but a store before it and a load after it.
    AcquireRelease,
    Sequential,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum ShuffleMode {
    /// From lane `n`.
    Index,
    /// From `n` lanes lower.
    Up,
    /// From `n` lanes higher.
    Down,
    /// From this lane's number xor `n`.
    Xor,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Vote {
    /// An I32 with each lane's flag; lanes that the block lacks give zero.
    Ballot,
    Any,
    All,
}

/// Tensor cores and the copies that feed them. Fragments are laid out as in PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MatrixOp {
    /// `base, offset` of a 16-byte row in shared memory. Gives `count` (1, 2 or 4) I32s.
    Load { count: u8, transposed: bool },
    /// Four I32s of A, two of B, and four of C. Gives four. C is of F32s, or of I32s for bytes.
    Mma(MmaShape),
    /// `shared base, shared offset, global base, global offset, valid`, the last an I32 from 0 to
    /// `bytes`. Starts to copy `valid` bytes and to zero the rest of `bytes` (4, 8 or 16).
    CopyAsync { bytes: u8 },
    /// Makes a group of the copies started since the last one.
    CopyCommit,
    /// Waits until at most this many of the thread's groups are unfinished.
    CopyWait(u8),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum MmaShape {
    M16N8K16F16,
    M16N8K16Bf16,
    M16N8K8Tf32,
    M16N8K32S8,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Print {
    /// No operands.
    Text(TextId),
    /// An I64, signed, and a space.
    Integer,
    /// An F32 or F64, with the digits that tell it from its neighbours, and a space.
    Float,
}
