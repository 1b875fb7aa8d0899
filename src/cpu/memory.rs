//! The CPU device's allocations.

use std::alloc::{self, Layout};
use std::collections::BTreeMap;
use std::ptr::{self, NonNull};

use crate::backend::ALIGNMENT;
use crate::error::{Error, Result};

/// Live allocations, by device address.
#[derive(Default)]
pub(super) struct Memory(BTreeMap<u64, Block>);

impl Memory {
    /// Allocates zeroed memory.
    pub fn allocate(&mut self, bytes: usize) -> Result<u64> {
        let block = Block::zeroed(bytes).ok_or_else(|| {
            Error::OutOfMemory(format!("the CPU device cannot allocate {bytes} bytes"))
        })?;
        let address = block
            .start
            .as_ptr()
            .expose_provenance()
            .next_multiple_of(ALIGNMENT) as u64;
        self.0.insert(address, block);
        Ok(address)
    }

    pub fn free(&mut self, address: u64) {
        self.0.remove(&address);
    }
}

/// The host pointer that a device address is.
pub(crate) fn pointer(address: u64) -> *mut u8 {
    ptr::with_exposed_provenance_mut(address as usize)
}

struct Block {
    start: NonNull<u8>,
    layout: Layout,
}

// SAFETY: a block is the only owner of its memory.
unsafe impl Send for Block {}

impl Block {
    /// Has room to align `bytes` within it. Asking the allocator for the alignment would make it
    /// write the zeros, where it can otherwise hand out pages that cost nothing until touched.
    fn zeroed(bytes: usize) -> Option<Self> {
        let layout = Layout::array::<u8>(bytes.checked_add(ALIGNMENT)?).ok()?;
        // SAFETY: the layout is not empty.
        let start = NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?;
        Some(Self { start, layout })
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        // SAFETY: `start` came from the allocator with this layout.
        unsafe { alloc::dealloc(self.start.as_ptr(), self.layout) };
    }
}
