//! A launch that is ready for its device.

use smallvec::SmallVec;

use super::access::Accesses;
use super::layout::Layout;
use super::maps::Maps;
use crate::backend::Dispatch;
use crate::program::Program;

#[derive(Debug)]
pub(crate) struct Plan {
    pub entry: usize,
    pub layout: Layout,
    /// The entry's arguments, with room for the fault slot if it takes one.
    pub args: SmallVec<[i64; 32]>,
    /// For each parameter, how many of its argument's elements the kernel sees.
    pub lengths: SmallVec<[usize; 12]>,
    pub maps: Maps,
    pub shared_bytes: u32,
    /// Those to device arrays. Staged host arrays and padded copies are the launch's alone.
    pub accesses: Accesses,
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
            map_shapes: &self.maps.shapes,
            shared_bytes: self.shared_bytes,
            report: None,
        }
    }
}
