//! The CPU's sort. Scattered stores are slow outside the cache, so all the cores first split the keys
//! by their highest bytes, until each bucket fits. Then one core sorts each bucket.

use std::mem;
use std::ops::Range;

use warpforth::{Device, Result};

use super::pairs::Pairs;
use crate::number::Number;

/// The most keys that one core sorts without splitting them first.
const LARGEST_BUCKET: usize = 1 << 17;

/// Enough to keep many cores busy to the end of a split.
const MOST_CHUNKS: usize = 256;

/// A chunk should fill several cache lines with each byte's keys.
const LEAST_CHUNK: usize = 1 << 15;

/// Pairs that already lie where they will end up, but in any order, and perhaps on the spare side.
struct Bucket {
    range: Range<usize>,
    /// Their codes are this one, but for so many low bits.
    code: u64,
    bits: u32,
    is_spare: bool,
}

pub fn sort<'a, K: Number, V: Number>(
    device: &Device,
    mut main: Pairs<'a, K, V>,
    mut spare: Pairs<'a, K, V>,
) -> Result<()> {
    let key_bits = 8 * size_of::<K>() as u32;
    let mut pending = vec![Bucket {
        range: 0..main.keys.len(),
        code: 0,
        bits: key_bits,
        is_spare: false,
    }];
    let mut rows = Vec::new();
    while let Some(bucket) = pending.pop() {
        let Bucket {
            ref range,
            code,
            bits,
            is_spare,
        } = bucket;
        // After one split a bucket's keys have one sign, so the kernels need not encode them.
        if bits < key_bits && range.len() <= LARGEST_BUCKET || bits == 0 {
            let (start, len) = (range.start as i64, range.len() as i64);
            let descends = (K::ORDER.decode::<K>(code) ^ code) & 1;
            rows.extend([start, len, bits.into(), is_spare.into(), descends as i64]);
        } else if is_spare {
            pending.extend(split(device, &mut spare, &mut main, bucket)?);
        } else {
            pending.extend(split(device, &mut main, &mut spare, bucket)?);
        }
    }
    by_widths!(K, V, kernels => {
        let (mut main, mut spare) = (main.cast()?, spare.cast()?);
        kernels::sort_buckets(
            &mut main.keys,
            main.values.as_mut(),
            &mut spare.keys,
            spare.values.as_mut(),
            rows.len() as i64 / 5,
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
    let (range, bits) = (bucket.range.clone(), bucket.bits - 8);
    let size = range.len().div_ceil(MOST_CHUNKS).max(LEAST_CHUNK);
    let (chunks, size) = (range.len().div_ceil(size), size as i64);
    // It has a row for each byte, and a column for each chunk.
    let mut table = vec![0; 256 * chunks];
    by_width!(K, kernels => {
        let keys = from.keys.slice(range.clone())?;
        kernels::count_digit(&keys.cast()?, bits, size, &mut table)
            .launch(device)?
    });

    let (mut parts, mut end) = (Vec::new(), 0);
    for code in (0..256).map(|digit| bucket.code | digit << bits) {
        let byte = (K::ORDER.decode::<K>(code) >> bits) as u8;
        let row = &mut table[usize::from(byte) * chunks..][..chunks];
        let start = end;
        row.iter_mut()
            .for_each(|count| end += mem::replace(count, end));
        if end > start {
            let range = range.start + start as usize..range.start + end as usize;
            parts.push(Bucket {
                range,
                code,
                bits,
                is_spare: !bucket.is_spare,
            });
        }
    }
    if let [only] = &mut parts[..] {
        only.is_spare = bucket.is_spare;
        return Ok(parts);
    }
    by_widths!(K, V, kernels => {
        let (from, mut to) = (from.cast()?, to.cast()?);
        let ((keys, values), mut to) = (from.part(range.clone())?, to.part_mut(range)?);
        kernels::split_chunks(
            &keys,
            values.as_ref(),
            &mut to.keys,
            to.values.as_mut(),
            bits,
            size,
            &table,
        )
        .launch(device)?
    });
    Ok(parts)
}
