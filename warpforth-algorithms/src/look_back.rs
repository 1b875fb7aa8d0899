//! The memory through which the blocks of one launch pass on their totals.

use warpforth::{Buffer, Device, Result, ViewMut};

/// The ticket has a cache line to itself.
const LINE: usize = 32;

pub struct LookBack(Buffer<u32>);

impl LookBack {
    /// Room for so many words of slots.
    pub fn new(device: &Device, words: usize) -> Result<Self> {
        device.scratch(LINE + words).map(Self)
    }

    /// A zeroed ticket and slots, for one launch.
    pub fn cleared(&mut self) -> Result<(ViewMut<'_, u32>, ViewMut<'_, u32>)> {
        self.0.zero()?;
        self.0.split_at_mut(LINE)
    }
}
