//! Device memory, dealt out from a few large buffers.
//!
//! A driver's own allocations are slow, and may number only 4,096. Since the queue is ordered, a
//! freed range can be used again at once; only giving a buffer back must wait for the queue.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::buffer::{Buffer, BufferOffset, MemoryKind};
use super::gpu::Gpu;
use super::holes::Holes;
use crate::backend::ALIGNMENT;
use crate::error::{Doing, Error, Result, invalid};

/// The size of a chunk that allocations share.
const SHARED_CHUNK: u64 = 16 << 20;

/// Larger allocations get a chunk of their own.
const LARGEST_SHARING: u64 = SHARED_CHUNK / 4;

#[derive(Default)]
pub(super) struct Heap {
    /// By address.
    chunks: BTreeMap<u64, Chunk>,
}

struct Chunk {
    buffer: Buffer,
    purpose: Purpose,
    holes: Holes,
    /// The size of each live allocation, by address.
    live: BTreeMap<u64, u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Purpose {
    Shared,
    Single,
    /// One array in host memory. It is never used again, since the host would not wait its turn.
    Pinned,
}

impl Heap {
    /// An allocation from the chunks that there are.
    pub fn allocate(&mut self, bytes: usize) -> Option<u64> {
        let bytes = padded(bytes);
        let mut suitable = self.chunks.values_mut().filter(|chunk| chunk.suits(bytes));
        suitable.find_map(|chunk| chunk.allocate(bytes))
    }

    /// An allocation from a new chunk.
    pub fn grow(&mut self, gpu: &Arc<Gpu>, bytes: usize) -> Result<u64> {
        let purpose = match padded(bytes) <= LARGEST_SHARING {
            true => Purpose::Shared,
            false => Purpose::Single,
        };
        Ok(self.add_chunk(gpu, bytes, purpose)?.0)
    }

    /// Zeroed host memory, as its device address and its host pointer.
    pub fn pin(&mut self, gpu: &Arc<Gpu>, bytes: usize) -> Result<(u64, *mut u8)> {
        let (address, buffer) = self.add_chunk(gpu, bytes, Purpose::Pinned)?;
        let host = buffer
            .host
            .wrapping_add((address - buffer.address) as usize);
        // SAFETY: the allocation lies that far into the mapping, and is new.
        unsafe { host.write_bytes(0, bytes) };
        Ok((address, host))
    }

    /// A new chunk's buffer, after the address of an allocation in it.
    fn add_chunk(
        &mut self,
        gpu: &Arc<Gpu>,
        bytes: usize,
        purpose: Purpose,
    ) -> Result<(u64, &Buffer)> {
        let what = format!("allocate {bytes} bytes on {}", gpu.name);
        let bytes = padded(bytes);
        let (room, home) = match purpose {
            Purpose::Shared => (SHARED_CHUNK, MemoryKind::Device),
            Purpose::Single => (bytes, MemoryKind::Device),
            Purpose::Pinned => (bytes, MemoryKind::Host),
        };
        // Vulkan promises less alignment than we do.
        let slack = ALIGNMENT as u64;
        let most = gpu.support.largest_allocation - slack;
        if room > most {
            let why = format!("cannot {what}: it has memory for at most {most} in one array");
            return Err(Error::OutOfMemory(why));
        }
        let buffer = Buffer::new(gpu, room + slack, home).doing(what)?;
        let start = buffer.address.next_multiple_of(ALIGNMENT as u64);
        let mut chunk = Chunk {
            buffer,
            purpose,
            holes: Holes::default(),
            live: BTreeMap::new(),
        };
        chunk.holes.give(start..start + room);
        let address = chunk.allocate(bytes).expect("a new chunk has room");
        let chunk = self.chunks.entry(chunk.buffer.address).or_insert(chunk);
        Ok((address, &chunk.buffer))
    }

    pub fn free(&mut self, address: u64) {
        if let Some((_, chunk)) = self.chunks.range_mut(..=address).next_back()
            && let Some(bytes) = chunk.live.remove(&address)
        {
            chunk.holes.give(address..address + bytes);
        }
    }

    /// Gives a pinned array's chunk back to the driver. No queued work may use it.
    pub fn unpin(&mut self, address: u64) {
        if let Some((&start, _)) = self.chunks.range(..=address).next_back() {
            self.chunks.remove(&start);
        }
    }

    pub fn has_empty_chunks(&self) -> bool {
        self.chunks.values().any(|chunk| chunk.live.is_empty())
    }

    /// Gives empty chunks back to the driver. The queue must be empty.
    pub fn shrink(&mut self) {
        self.chunks.retain(|_, chunk| !chunk.live.is_empty());
    }

    /// The buffer and offset of a range of addresses.
    pub fn locate(&self, address: u64, bytes: usize) -> Result<BufferOffset> {
        let nearest = self.chunks.range(..=address).next_back();
        let found = nearest.and_then(|(&start, chunk)| {
            let offset = address - start;
            let fits = offset.checked_add(bytes as u64)? <= chunk.buffer.bytes;
            fits.then(|| chunk.buffer.at(offset))
        });
        found.ok_or_else(|| invalid!("{address:#x} is not in this Vulkan device's memory"))
    }
}

impl Chunk {
    /// A chunk that was made for one allocation is not tied up by a much smaller one.
    fn suits(&self, bytes: u64) -> bool {
        match bytes <= LARGEST_SHARING {
            true => self.purpose == Purpose::Shared,
            false => self.purpose == Purpose::Single && bytes >= self.buffer.bytes / 2,
        }
    }

    fn allocate(&mut self, bytes: u64) -> Option<u64> {
        let address = self.holes.take(bytes)?;
        self.live.insert(address, bytes);
        Some(address)
    }
}

fn padded(bytes: usize) -> u64 {
    let padded = (bytes as u64).checked_next_multiple_of(ALIGNMENT as u64);
    padded.unwrap_or(u64::MAX)
}
