//! The record of one access.

use crate::Action;
use crate::finding::Step;
use crate::program::Pc;

/// A reading of a block's clock. Accesses are stamped from 1, so 0 orders nothing.
pub(crate) type Time = u32;

/// How memory is, or was, accessed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum AccessKind {
    Read,
    Write,
    /// A write of the value that another thread was writing too.
    AgreedWrite,
    AtomicRead,
    /// An atomic that sets a value, whatever was there.
    AtomicStore,
    AtomicUpdate,
    CompareAndSwap,
    /// The write of a `cp.async` or a tile's load that has not been waited for.
    Copying,
    Copied,
    /// The start of a read by a `wgmma` or by the store of a tile.
    AsyncRead,
    /// The wait for such a read.
    AsyncReadEnd,
}

impl AccessKind {
    #[inline(always)]
    pub fn reads(self) -> bool {
        matches!(self, Self::AtomicUpdate | Self::CompareAndSwap) || self.only_reads()
    }

    #[inline(always)]
    fn only_reads(self) -> bool {
        matches!(
            self,
            Self::Read | Self::AtomicRead | Self::AsyncRead | Self::AsyncReadEnd
        )
    }

    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        matches!(
            self,
            Self::AtomicRead | Self::AtomicStore | Self::AtomicUpdate | Self::CompareAndSwap
        )
    }

    /// Whether it surely takes the generic proxy, which copies of tiles and `wgmma` bypass.
    pub fn is_plain(self) -> bool {
        matches!(self, Self::Read | Self::Write | Self::AgreedWrite) || self.is_atomic()
    }

    #[inline(always)]
    pub fn conflicts_with(self, other: Self) -> bool {
        match (self, other) {
            _ if self.only_reads() && other.only_reads() => false,
            // A compare-and-swap loop begins with a plain read, and survives a stale one.
            (Self::Read, Self::CompareAndSwap) | (Self::CompareAndSwap, Self::Read) => false,
            _ => !(self.is_atomic() && other.is_atomic()),
        }
    }

    pub fn action(self) -> Action {
        match self {
            Self::Read => Action::Read,
            Self::Write | Self::AgreedWrite => Action::Write,
            Self::AtomicRead => Action::AtomicRead,
            Self::AtomicStore | Self::AtomicUpdate | Self::CompareAndSwap => Action::AtomicWrite,
            Self::AsyncRead | Self::AsyncReadEnd => Action::AsyncRead,
            Self::Copying | Self::Copied => Action::AsyncCopy,
        }
    }
}

/// Who accessed memory, how and when.
#[derive(Clone, Copy)]
pub(super) struct Stamp {
    pub block: u32,
    pub time: Time,
    pub pc: Pc,
    pub thread: u16,
    pub kind: AccessKind,
}

impl Stamp {
    pub fn step(&self) -> Step {
        Step {
            action: self.kind.action(),
            block: self.block,
            thread: self.thread.into(),
            pc: self.pc,
        }
    }
}
