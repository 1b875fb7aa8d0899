//! A launch that is ready for its device.

use smallvec::SmallVec;

use super::access::Accesses;
use super::layout::Layout;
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
    pub shared_bytes: u32,
    /// Those to device arrays. Staged host arrays are the launch's alone.
    pub accesses: Accesses,
}

impl Plan {
    /// The launch, reporting through the fault slot at this address.
    pub(super) fn dispatch<'a>(&'a mut self, program: &'a Program, slot: u64) -> Dispatch<'a> {
        if program.info.entries[self.entry].private {
            self.args[program.slots.len()] = slot as i64;
        }
        Dispatch {
            program,
            entry: self.entry,
            grid: self.layout.grid,
            block: self.layout.block,
            args: &self.args,
            lengths: &self.lengths,
            shared_bytes: self.shared_bytes,
            report: None,
        }
    }
}
