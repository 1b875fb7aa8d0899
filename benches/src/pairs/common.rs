//! What the descriptions of several pairs share.

use crate::{Hot, Region};

/// A size as an array, to take apart.
pub(super) fn dimensions<const N: usize>(size: &[usize]) -> [usize; N] {
    size.try_into()
        .expect("all of a pair's sizes have as many dimensions as its case takes")
}

pub(super) const BLOCK: [usize; 3] = [256, 1, 1];

/// The grid in which each of the first size's items has a thread of a [`BLOCK`].
pub(super) fn one_thread_each(size: &[usize]) -> [usize; 3] {
    [size[0].div_ceil(BLOCK[0]), 1, 1]
}

/// Counts a thread's whole run, in units of so many bytes stored.
pub(super) fn per_stored(bytes: u32, unit: &'static str) -> Hot {
    Hot {
        region: Region::Kernel,
        ..per_trip(&["STG"], bytes, unit)
    }
}

/// Counts the inner loop.
pub(super) fn per_trip(markers: &'static [&'static str], per_unit: u32, unit: &'static str) -> Hot {
    Hot {
        region: Region::Loop,
        markers,
        per_unit,
        unit,
    }
}

/// How many values a `u32` has.
pub(super) const WORDS: f64 = (1_u64 << 32) as f64;
