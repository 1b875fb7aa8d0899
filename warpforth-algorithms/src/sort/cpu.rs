//! The CPU's sort: for each digit, every chunk is counted, and then moved to where its keys go.

use std::mem;

use warpforth::Result;

use super::pairs::Pairs;
use crate::number::{Number, Order};
use crate::plan::Plan;
use crate::sizes::CPU_DIGIT_BITS;

const RADIX: usize = 1 << CPU_DIGIT_BITS;

/// Enough to keep many cores busy to the end.
const MOST_CHUNKS: usize = 256;

/// A chunk should fill several cache lines with each digit.
const LEAST_CHUNK: usize = 256 * RADIX;

pub fn sort<'a, K: Number, V: Number>(
    plan: Plan<'_>,
    mut from: Pairs<'a, K, V>,
    mut to: Pairs<'a, K, V>,
) -> Result<()> {
    let (device, len) = (plan.device, from.keys.len());
    let Order { positive, negative } = K::ORDER;
    let size = len.div_ceil(MOST_CHUNKS).max(LEAST_CHUNK);
    let (chunks, size) = (len.div_ceil(size), size as i64);
    // It has a row for each digit, and a column for each chunk.
    let mut table = vec![0; RADIX * chunks];
    let mut is_in_spare = false;

    for shift in (0..8 * size_of::<K>() as u32).step_by(CPU_DIGIT_BITS as usize) {
        by_width!(K, kernels => {
            let (keys, positive, negative) = (from.keys.cast()?, positive as _, negative as _);
            kernels::count_digit(&keys, positive, negative, shift, size, &mut table).launch(device)?
        });
        let has_every_key = |counts: &[u64]| counts.iter().sum::<u64>() == len as u64;
        if table.chunks(chunks).any(has_every_key) {
            continue;
        }
        let mut start = 0;
        for count in &mut table {
            start += mem::replace(count, start);
        }
        let (keys, values) = from.part(0..len)?;
        by_widths!(K, V, kernels => kernels::sort_chunks(
            &keys.cast()?,
            values.as_ref().map(|all| all.cast()).transpose()?.as_ref(),
            &mut to.keys.cast_mut()?,
            to.values.as_mut().map(|all| all.cast_mut()).transpose()?.as_mut(),
            positive as _,
            negative as _,
            shift,
            size,
            &table,
        )
        .launch(device)?);
        mem::swap(&mut from, &mut to);
        is_in_spare = !is_in_spare;
    }
    match is_in_spare {
        true => to.copy_from(&from),
        false => Ok(()),
    }
}
