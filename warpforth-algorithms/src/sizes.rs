//! The sizes that the kernels and their callers share. The build script reads this file too.
//!
//! A GPU's block has 256 threads, with some items each. A tile must fit in 32 KiB of shared memory,
//! which is all that some Vulkan devices have.

/// The 30-bit pieces in which a count of elements is posted.
pub const SELECT_PIECES: usize = 2;

/// The elements of a tile with so many items to a thread.
pub const fn tile(items: usize) -> usize {
    256 * items
}

pub const fn scan_items(bytes: usize) -> usize {
    if bytes == 4 { 23 } else { 11 }
}

pub const fn scan_pieces(bytes: usize) -> usize {
    (8 * bytes).div_ceil(30)
}

pub const fn select_items(bytes: usize) -> usize {
    if bytes == 4 { 19 } else { 11 }
}

/// A sort that ranks without votes needs room for another table.
pub const fn sort_items(key_bytes: usize, value_bytes: usize, by_votes: bool) -> usize {
    let items = if key_bytes + value_bytes == 8 { 16 } else { 8 };
    if by_votes { items } else { items / 2 }
}
