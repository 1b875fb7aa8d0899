//! The CPU's sort. Scattered stores are slow outside the cache, so all the cores first split the keys
//! by their highest bytes, until each bucket fits. Then one core sorts each bucket.

use std::mem;
use std::ops::Range;

use warpforth::{Device, Result};

use super::pairs::Pairs;
use crate::number::{Number, Order};

/// The most keys that one core sorts without splitting them first.
const LARGEST_BUCKET: usize = 1 << 17;

/// Enough to keep many cores busy to the end of a split.
const MOST_CHUNKS: usize = 256;

/// A chunk should fill several cache lines with each byte's keys.
const LEAST_CHUNK: usize = 1 << 15;

/// Pairs that already lie where they will end up, but in any order, and perhaps on the spare side.
struct Bucket {
    range: Range<usize>,
    /// Their codes differ only in so many low bits.
    bits: u32,
    is_spare: bool,
}

pub fn sort<'a, K: Number, V: Number>(
    device: &Device,
    mut main: Pairs<'a, K, V>,
    mut spare: Pairs<'a, K, V>,
) -> Result<()> {
    let (len, bits, is_spare) = (main.keys.len(), 8 * size_of::<K>() as u32, false);
    let mut pending = vec![Bucket {
        range: 0..len,
        bits,
        is_spare,
    }];
    let mut rows = Vec::new();
    while let Some(bucket) = pending.pop() {
        let Bucket {
            ref range,
            bits,
            is_spare,
        } = bucket;
        if range.len() <= LARGEST_BUCKET || bits == 0 {
            rows.extend([
                range.start as i64,
                range.len() as i64,
                bits.into(),
                is_spare.into(),
            ]);
        } else if is_spare {
            pending.extend(split(device, &mut spare, &mut main, bucket)?);
        } else {
            pending.extend(split(device, &mut main, &mut spare, bucket)?);
        }
    }
    let Order { positive, negative } = K::ORDER;
    by_widths!(K, V, kernels => {
        let (mut main, mut spare) = (main.cast()?, spare.cast()?);
        kernels::sort_buckets(
            &mut main.keys,
            main.values.as_mut(),
            &mut spare.keys,
            spare.values.as_mut(),
            positive as _,
            negative as _,
            rows.len() as i64 / 4,
            &rows,
        )
        .launch(device)
    })
}

/// Splits a bucket by the highest byte that may differ.
fn split<K: Number, V: Number>(
    device: &Device,
    from: &mut Pairs<'_, K, V>,
    to: &mut Pairs<'_, K, V>,
    bucket: Bucket,
) -> Result<Vec<Bucket>> {
    let Order { positive, negative } = K::ORDER;
    let (range, bits) = (bucket.range.clone(), bucket.bits - 8);
    let size = range.len().div_ceil(MOST_CHUNKS).max(LEAST_CHUNK);
    let (chunks, size) = (range.len().div_ceil(size), size as i64);
    // It has a row for each byte, and a column for each chunk.
    let mut table = vec![0; 256 * chunks];
    by_width!(K, kernels => {
        let keys = from.keys.slice(range.clone())?;
        kernels::count_digit(&keys.cast()?, positive as _, negative as _, bits, size, &mut table)
            .launch(device)?
    });

    let (mut parts, mut end) = (Vec::new(), 0);
    for row in table.chunks_mut(chunks) {
        let start = end;
        row.iter_mut()
            .for_each(|count| end += mem::replace(count, end));
        if end > start {
            let range = range.start + start as usize..range.start + end as usize;
            parts.push(Bucket {
                range,
                bits,
                is_spare: !bucket.is_spare,
            });
        }
    }
    if parts.len() == 1 {
        return Ok(vec![Bucket { bits, ..bucket }]);
    }
    by_widths!(K, V, kernels => {
        let (from, mut to) = (from.cast()?, to.cast()?);
        let ((keys, values), mut to) = (from.part(range.clone())?, to.part_mut(range)?);
        kernels::split_chunks(
            &keys,
            values.as_ref(),
            &mut to.keys,
            to.values.as_mut(),
            positive as _,
            negative as _,
            bits,
            size,
            &table,
        )
        .launch(device)?
    });
    Ok(parts)
}
