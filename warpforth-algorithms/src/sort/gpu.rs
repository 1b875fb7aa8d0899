//! The GPU's sort: one pass counts every digit, and then each digit takes one more.

use std::mem;
use std::ops::Range;

use warpforth::{Buffer, Result};

use super::pairs::Pairs;
use crate::kernels::digit_starts;
use crate::look_back::LookBack;
use crate::number::{Number, Order};
use crate::plan::{Plan, Spans};
use crate::sizes;

const RADIX: usize = 256;

/// There is an even number of passes, so the result ends up where the keys were.
pub fn sort<'a, K: Number, V: Number>(
    plan: Plan<'_>,
    mut from: Pairs<'a, K, V>,
    mut to: Pairs<'a, K, V>,
) -> Result<()> {
    let (device, len) = (plan.device, from.keys.len());
    let Order { positive, negative } = K::ORDER;
    let items = sizes::sort_items(size_of::<K>(), size_of::<V>(), plan.has_fast_votes);
    let tile = sizes::tile(items);
    let mut look_back = LookBack::new(device, len.min(plan.portion).div_ceil(tile) * RADIX)?;
    let mut ends = device.scratch(RADIX)?;
    let mut all_starts = starts_of_digits(plan, &from)?;

    for place in 0..size_of::<K>() {
        let mut starts = all_starts.slice_mut(place * RADIX..(place + 1) * RADIX)?;
        for portion in portions(plan, len) {
            if portion.start > 0 {
                starts.copy_from(&ends)?;
            }
            let (mut ticket, mut slots) = look_back.cleared()?;
            macro_rules! pass {
                ($kernels:ident) => {{
                    let (from, mut to) = (from.cast()?, to.cast()?);
                    let (keys, values) = from.part(portion)?;
                    $kernels::sort_tiles(
                        &keys,
                        values.as_ref(),
                        &mut to.keys,
                        to.values.as_mut(),
                        positive as _,
                        negative as _,
                        8 * place as u32,
                        &starts,
                        &mut ends,
                        plan.patience,
                        &mut ticket,
                        &mut slots,
                    )
                    .enqueue(device)?
                }};
            }
            match plan.has_fast_votes {
                true => by_widths!(K, V, kernels => pass!(kernels)),
                false => by_widths!(K, V, kernels in [
                    of_u32_u32_without_votes,
                    of_u32_u64_without_votes,
                    of_u64_u32_without_votes,
                    of_u64_u64_without_votes
                ] => pass!(kernels)),
            }
        }
        mem::swap(&mut from, &mut to);
    }
    Ok(())
}

/// For each place, where the keys with each digit there start once they are sorted by it.
fn starts_of_digits<K: Number, V: Number>(
    plan: Plan<'_>,
    pairs: &Pairs<'_, K, V>,
) -> Result<Buffer<u64>> {
    let (device, len, places) = (plan.device, pairs.keys.len(), size_of::<K>());
    let Order { positive, negative } = K::ORDER;
    let portion_count = len.div_ceil(plan.portion);
    let mut all_counts = device.create(portion_count * places * RADIX)?;
    for (number, portion) in portions(plan, len).enumerate() {
        let mut counts = all_counts.slice_mut(number * places * RADIX..)?;
        let span = Spans::with_least(portion.len(), 1024).span;
        let keys = pairs.keys.slice(portion)?;
        by_width!(K, kernels => {
            kernels::count_digits(&keys.cast()?, positive as _, negative as _, span, &mut counts)
                .enqueue(device)?
        });
    }
    let mut starts = device.scratch(places * RADIX)?;
    digit_starts(
        portion_count as i32,
        places as i32,
        &all_counts,
        &mut starts,
    )
    .enqueue(device)?;
    Ok(starts)
}

fn portions(plan: Plan<'_>, len: usize) -> impl Iterator<Item = Range<usize>> {
    let starts = (0..len).step_by(plan.portion);
    starts.map(move |start| start..len.min(start + plan.portion))
}
