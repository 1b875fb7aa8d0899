//! Why a launch failed.

use std::fmt;

use crate::Location;

/// Why a launch failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// A GPU would not start this launch, for the reason given. Nothing ran.
    Refused(String),
    /// The kernel did something wrong, and was stopped.
    Report(Box<Report>),
    /// The sanitizer's records outgrew the host's memory, and the kernel was stopped.
    OutOfMemory,
}

/// Something wrong that a kernel did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// What kind of thing.
    pub kind: ReportKind,
    /// The memory concerned, if any.
    pub place: Option<NamedAddress>,
    /// The step at which it came to light.
    pub event: Event,
    /// The other party: the earlier access of a race, the unfinished copy, or a thread that is
    /// somewhere else than at the barrier.
    pub other: Option<Event>,
}

/// The kinds of [`Report`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ReportKind {
    /// An access outside all memory.
    OutOfBounds,
    /// An access at an address that is not a multiple of its size.
    Misaligned,
    /// A write to memory that may only be read.
    ReadOnly,
    /// A `trap` instruction.
    Trap,
    /// Two threads used the same memory, one of them writing, with nothing to order them.
    Race,
    /// A read of shared memory, or of an unwritten region, that no thread had written.
    UnwrittenRead,
    /// An access to memory that an asynchronous copy may still be filling.
    UnfinishedCopy,
    /// A block ended before the wait for one of its tile copies.
    AbandonedCopy,
    /// A use of a register that a `wgmma` may still be using.
    UnfinishedProduct,
    /// A write to shared memory that a `wgmma` or a tile's store may still be reading.
    OverwrittenTile,
    /// A `wgmma` or a tile's copy that conflicts with a plain access to shared memory, with no
    /// `fence.proxy.async` between them.
    MissingFence,
    /// A multicast to, or an arrival in, a block that has ended or that the cluster lacks.
    AbsentBlock,
    /// An `mbarrier` that is not initialised, or whose counts leave their range.
    BadBarrier,
    /// A tile copy through something that is not a [`TensorMap`](crate::TensorMap) of its rank.
    BadTensorMap,
    /// A barrier that some threads of the block do not reach.
    DivergentBarrier,
    /// A warp instruction that some of its lanes do not reach.
    DivergentWarp,
    /// A `wgmma` or a `setmaxnreg` that some threads of the warpgroup skip, or give other operands.
    DivergentWarpgroup,
    /// A loop whose state repeats exactly, so that it can never end.
    EndlessLoop,
    /// A block used up its [`step_budget`](crate::Options::step_budget).
    StepBudget,
}

/// A place in memory.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NamedAddress {
    /// The memory space.
    pub space: Space,
    /// The region or shared array that it lies in, or just past the end of.
    pub name: Option<String>,
    /// Bytes from the start of what `name` names; without a name, the address.
    pub offset: u64,
}

/// A memory space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Space {
    /// The launch's regions and the module's `.global` variables.
    Global,
    /// One for each block.
    Shared,
    /// One for each thread.
    Local,
    /// The module's `.const` variables.
    Const,
}

/// One thread doing one thing.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Event {
    /// What it did.
    pub action: Action,
    /// Its block.
    pub block: [u32; 3],
    /// Its index in the block.
    pub thread: [u32; 3],
    /// The instruction.
    pub location: Location,
}

/// What the thread of an [`Event`] did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Action {
    /// A load.
    Read,
    /// A store.
    Write,
    /// An atomic or volatile load.
    AtomicRead,
    /// An atomic update or a volatile store.
    AtomicWrite,
    /// The write of a `cp.async`.
    AsyncCopy,
    /// A read by a `wgmma` or by the store of a tile.
    AsyncRead,
    /// Starting a `wgmma`.
    Multiply,
    /// Waiting at a barrier or a warp instruction.
    Wait,
    /// Leaving the kernel.
    Exit,
    /// Anything else.
    Run,
}

impl ReportKind {
    /// Whether a GPU would fault here too. The other kinds are the sanitizer's.
    pub fn is_fault(self) -> bool {
        matches!(
            self,
            Self::OutOfBounds
                | Self::Misaligned
                | Self::ReadOnly
                | Self::Trap
                | Self::AbsentBlock
                | Self::BadBarrier
                | Self::BadTensorMap
        )
    }
}

impl std::error::Error for Error {}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Refused(reason) => f.write_str(reason),
            Self::Report(report) => report.fmt(f),
            Self::OutOfMemory => f.write_str("the sanitizer ran out of memory"),
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", self.kind)?;
        if let Some(place) = &self.place {
            write!(f, " at {place}")?;
        }
        std::iter::once(&self.event)
            .chain(&self.other)
            .try_for_each(|event| write!(f, "\n  --> {event}"))
    }
}

impl fmt::Display for ReportKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::OutOfBounds => "an access out of bounds",
            Self::Misaligned => "a misaligned access",
            Self::ReadOnly => "a write to read-only memory",
            Self::Trap => "a trap",
            Self::Race => "a data race",
            Self::UnwrittenRead => "a read of unwritten memory",
            Self::UnfinishedCopy => "an access before the wait for an asynchronous copy",
            Self::AbandonedCopy => "an asynchronous copy that outlives its block",
            Self::UnfinishedProduct => "a use of a register before the wait for its product",
            Self::OverwrittenTile => "a write to a tile that is still being read asynchronously",
            Self::MissingFence => "an asynchronous access after a plain one that no fence follows",
            Self::AbsentBlock => "an access to a block that is not running in its cluster",
            Self::BadBarrier => "a use of an invalid mbarrier",
            Self::BadTensorMap => "a copy through an invalid tensor map",
            Self::DivergentBarrier => "a barrier that not all threads of the block reach",
            Self::DivergentWarp => "a warp operation that not all lanes reach",
            Self::DivergentWarpgroup => "a warpgroup operation that its threads do not run alike",
            Self::EndlessLoop => "a loop that never ends",
            Self::StepBudget => "a loop that outran the step budget",
        })
    }
}

impl fmt::Display for Space {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Global => "global",
            Self::Shared => "shared",
            Self::Local => "local",
            Self::Const => "constant",
        })
    }
}

impl fmt::Display for NamedAddress {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let space = self.space;
        match &self.name {
            Some(name) => write!(f, "byte {} of {space} `{name}`", self.offset),
            None => write!(f, "{space} address {:#x}", self.offset),
        }
    }
}

impl fmt::Display for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let verb = match self.action {
            Action::Read => "reads",
            Action::Write => "writes",
            Action::AtomicRead => "reads atomically",
            Action::AtomicWrite => "updates atomically",
            Action::AsyncCopy => "copies asynchronously",
            Action::AsyncRead => "reads asynchronously",
            Action::Multiply => "starts a product",
            Action::Wait => "waits",
            Action::Exit => "has exited",
            Action::Run => "is here",
        };
        let [bx, by, bz] = self.block;
        let [tx, ty, tz] = self.thread;
        let location = &self.location;
        write!(
            f,
            "{location}: block ({bx},{by},{bz}), thread ({tx},{ty},{tz}) {verb}"
        )
    }
}
