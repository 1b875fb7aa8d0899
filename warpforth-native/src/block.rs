//! What the runtime and a compiled kernel give each other.

use std::sync::atomic::{AtomicBool, Ordering};

use crate::lanewise::SPARE_BYTES;

/// One version of a kernel, as machine code.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Entry {
    /// Runs one block to its end, or to its first fault.
    pub run: unsafe extern "C" fn(&mut Block<'_>),
    /// Whether any check is left in it.
    pub can_fault: bool,
    /// Whether it has barriers, so that all of a block's gangs are under way at once.
    pub has_barriers: bool,
    /// Whether a gang goes on from one row of the block into the next.
    pub spans_rows: bool,
    /// Threads in a gang.
    pub lanes: u32,
    /// A gang's private memory and what it keeps across a barrier, as a multiple of 64 bytes.
    pub gang_bytes: usize,
}

impl Entry {
    /// Where shared memory starts in [`Block::scratch`]. The gangs' own memory follows it.
    pub const SHARED_OFFSET: usize = SPARE_BYTES;

    /// The size of [`Block::scratch`] for a block of this size, with so much shared memory.
    pub fn scratch_bytes(&self, [x, y, z]: [u32; 3], shared_bytes: usize) -> usize {
        let gangs = match (self.has_barriers, self.spans_rows) {
            (false, _) => 1,
            (true, false) => x.div_ceil(self.lanes) * y * z,
            (true, true) => (x * y * z).div_ceil(self.lanes),
        };
        Self::SHARED_OFFSET + shared_bytes + gangs as usize * self.gang_bytes
    }
}

/// A block of a launch.
#[derive(Debug)]
#[repr(C)]
pub struct Block<'a> {
    /// The entry's arguments.
    pub args: *const i64,
    /// The block's position in the grid.
    pub id: [u32; 3],
    /// The grid's size in blocks.
    pub grid: [u32; 3],
    /// The block's size in threads.
    pub size: [u32; 3],
    /// The address of initialised memory that is aligned to 64 bytes, and is this block's alone.
    pub scratch: u64,
    /// How much of that is shared memory, as a multiple of 64 bytes.
    pub shared_bytes: u64,
    /// Whether no other block is running, so that atomics need no atomic instruction.
    pub is_alone: bool,
    /// Set once any block has faulted.
    pub stopped: &'a AtomicBool,
    /// What the block found, if it ended early.
    pub fault: Fault,
}

/// A check that failed.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct Fault {
    /// One more than the number of the check; zero if none has failed.
    pub site: u32,
    /// The number of the array that it is about.
    pub array: u32,
    /// What was compared.
    pub operands: [u64; 2],
    /// The thread's row-major position in its block.
    pub thread: u32,
}

impl Block<'_> {
    /// The bits of an argument.
    ///
    /// # Safety
    ///
    /// The entry has an argument at this position.
    #[inline(always)]
    pub unsafe fn arg(&self, position: usize) -> u64 {
        // SAFETY: the caller's promise.
        unsafe { *self.args.add(position) as u64 }
    }

    /// Whether a loop that may never end should give up.
    #[inline(always)]
    pub fn is_stopped(&self) -> bool {
        self.stopped.load(Ordering::Relaxed)
    }

    /// Notes that the check with this number has failed.
    #[cold]
    pub fn fail(&mut self, site: u32, thread: u32, first: u64, second: u64, array: u32) {
        self.fault = Fault {
            site: site + 1,
            array,
            operands: [first, second],
            thread,
        };
    }
}
