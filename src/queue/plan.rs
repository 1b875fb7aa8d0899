//! A launch that is ready for its device.

use smallvec::SmallVec;
use warpforth_abi::MapShape;

use super::access::Accesses;
use super::layout::Layout;
use crate::backend::{Dispatch, RowCopy};
use crate::program::Program;

#[derive(Debug)]
pub(crate) struct Plan {
    pub entry: usize,
    pub layout: Layout,
    /// The entry's arguments, with room for the fault slot if it takes one.
    pub args: SmallVec<[i64; 32]>,
    /// For each parameter, how many of its argument's elements the kernel sees.
    pub lengths: SmallVec<[usize; 12]>,
    pub map_shapes: Vec<MapShape>,
    pub copies: PaddedCopies,
    pub shared_bytes: u32,
    /// Those to device arrays. Staged host arrays and padded copies are the launch's alone.
    pub accesses: Accesses,
}

/// What fills padded copies before a kernel, and what brings its results back from them.
#[derive(Debug, Default)]
pub(crate) struct PaddedCopies {
    pub before: Vec<RowCopy>,
    pub after: Vec<RowCopy>,
}

impl Plan {
    /// Has the launch report through the fault slot at this address.
    pub(super) fn set_fault_slot(&mut self, program: &Program, slot: u64) {
        if program.info.entries[self.entry].private {
            self.args[program.slots.len()] = slot as i64;
        }
    }

    pub(super) fn dispatch<'a>(&'a self, program: &'a Program) -> Dispatch<'a> {
        Dispatch {
            program,
            entry: self.entry,
            grid: self.layout.grid,
            block: self.layout.block,
            args: &self.args,
            lengths: &self.lengths,
            map_shapes: &self.map_shapes,
            shared_bytes: self.shared_bytes,
            report: None,
        }
    }
}
