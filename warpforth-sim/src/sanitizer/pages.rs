//! The shadow of a global region, in pages that exist only once touched and are locked one by one.

use std::sync::{Mutex, MutexGuard, OnceLock, PoisonError};

use super::allowance::Allowance;
use super::shadow::{Contents, Shadow};
use crate::Region;

/// Pages start at multiples of this, so no aligned access straddles two.
pub(super) const PAGE_BYTES: u64 = 1024;
const CHUNK_PAGES: u64 = 256;

/// Empty if there was no memory for it.
type Chunk = Vec<Mutex<Shadow>>;

pub(super) struct Pages {
    first: u64,
    count: u64,
    contents: Contents,
    chunks: Box<[OnceLock<Chunk>]>,
}

impl Pages {
    pub fn new(region: &Region<'_>) -> Self {
        let first = region.start / PAGE_BYTES;
        let count = (region.start + region.len).div_ceil(PAGE_BYTES) - first;
        let chunks = (0..count.div_ceil(CHUNK_PAGES))
            .map(|_| OnceLock::new())
            .collect();
        Self {
            first,
            count,
            contents: match region.is_unwritten {
                true => Contents::Unwritten,
                false => Contents::Written,
            },
            chunks,
        }
    }

    /// The page that holds `address`, unless there is no memory for it.
    pub fn lock(&self, address: u64, allowance: &Allowance) -> Option<MutexGuard<'_, Shadow>> {
        let page = address / PAGE_BYTES - self.first;
        let chunk = self.chunks[(page / CHUNK_PAGES) as usize].get_or_init(|| {
            let empty = |_| Mutex::new(Shadow::new(PAGE_BYTES as usize, self.contents));
            allowance.collect(self.count.min(CHUNK_PAGES) as usize, empty)
        });
        let page = chunk.get((page % CHUNK_PAGES) as usize)?;
        Some(page.lock().unwrap_or_else(PoisonError::into_inner))
    }
}
