//! Everyday kernels whose indices come from data, so that a safe launch must check them.

use warpforth::f16;

use super::common::{BLOCK, WORDS, dimensions, one_thread_each, per_stored, per_trip};
use crate::case::{Argument, Arrays, Case};
use crate::pair::{Forth, Hot, Pair, Region, Twin};

pub fn spmv() -> Pair {
    Pair {
        name: "spmv".into(),
        forth: Forth::checking_data("everyday/spmv.forth"),
        twins: vec![Twin::new("spmv.cu", "spmv", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [rows, mean] = dimensions(size);
            let starts = Argument::made::<i32>(rows + 1, move |_, random| {
                let start = |row: usize| (row * mean).saturating_sub(random.usize(..mean)) as f64;
                (0..=rows).map(start).collect()
            });
            let arguments = [
                Argument::output::<f32>(rows),
                starts,
                Argument::input::<i32>(rows * mean, 0.0..rows as f64),
                Argument::input::<f32>(rows * mean, -1.0..1.0),
                Argument::input::<f32>(rows, -1.0..1.0),
                Argument::Extent(rows),
            ];
            let case = Case::new(arguments, |arrays, row| {
                let entries = arrays[1][row] as usize..arrays[1][row + 1] as usize;
                entries
                    .map(|i| arrays[3][i] * arrays[4][arrays[2][i] as usize])
                    .sum()
            });
            case.within(1e-5)
        },
        full: &[1 << 20, 32],
        small: &[&[256, 32], &[37, 3]],
        hot: per_trip(&["FFMA"], 1, "nonzero"),
    }
}

pub fn radix() -> Pair {
    const SHIFT: usize = 8;
    fn digit(key: f64) -> usize {
        key as usize >> SHIFT & 255
    }

    Pair {
        name: "radix".into(),
        forth: Forth::checking_data("everyday/radix.forth"),
        twins: vec![Twin::new("radix.cu", "radix", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let blocks = n.div_ceil(256);
            let offsets = Argument::made::<u32>(256 * blocks, move |arrays, _| {
                let mut counts = vec![0.0; 256 * blocks];
                for (i, &key) in arrays[1].iter().enumerate() {
                    counts[digit(key) * blocks + i / 256] += 1.0;
                }
                let before =
                    |total: &mut f64, count| Some(std::mem::replace(total, *total + count));
                counts.into_iter().scan(0.0, before).collect()
            });
            let arguments = [
                Argument::size(SHIFT),
                Argument::output::<u32>(n),
                Argument::input::<u32>(n, 0.0..WORDS),
                offsets,
                Argument::Extent(n),
            ];
            Case::batched(arguments, |arrays, indices| {
                let mut keys = arrays[1].clone();
                keys.sort_by_key(|&key| digit(key));
                indices.iter().map(|&i| keys[i]).collect()
            })
        },
        full: &[1 << 24],
        small: &[&[1024], &[300]],
        hot: per_stored(4, "key"),
    }
}

pub fn scan() -> Pair {
    Pair {
        name: "scan".into(),
        forth: Forth::checking_data("everyday/scan.forth"),
        twins: vec![Twin::new("scan.cu", "scan", one_thread_each, BLOCK)],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [n] = dimensions(size);
            let arguments = [
                Argument::output::<u32>(n),
                Argument::input::<u32>(n, 0.0..100.0),
                Argument::scratch::<u64>(n.div_ceil(256)),
                Argument::scratch::<u32>(1),
                Argument::Extent(n),
            ];
            Case::batched(arguments, |arrays, indices| {
                let mut totals = arrays[1].clone();
                (1..totals.len()).for_each(|i| totals[i] += totals[i - 1]);
                indices.iter().map(|&i| totals[i]).collect()
            })
        },
        full: &[1 << 24],
        // With more blocks, the number of times that one polls another would vary.
        small: &[&[256], &[1000]],
        hot: Hot {
            region: Region::Kernel,
            ..per_trip(&["LDG"], 4, "element")
        },
    }
}

const DEPTH: usize = 64;
const PAGE: usize = 16;

pub fn paged() -> Pair {
    let grid = |size: &[usize]| [size[0], size[3], 1];
    Pair {
        name: "paged".into(),
        forth: Forth::checking_data("everyday/paged.forth"),
        twins: vec![Twin::new("paged.cu", "paged", grid, [128, 1, 1])],
        yardstick: None,
        on_vulkan: false,
        case: |size| {
            let [heads, kv_heads, most_pages, sequences] = dimensions(size);
            let pages = most_pages * sequences;
            let cache = Argument::input::<f16>(pages * PAGE * kv_heads * DEPTH, -1.0..1.0);
            let arguments = [
                Argument::size(heads),
                Argument::size(kv_heads),
                Argument::size(pages),
                Argument::size(most_pages),
                Argument::input::<i32>(sequences, 1.0..(most_pages * PAGE) as f64),
                Argument::input::<i32>(pages, 0.0..pages as f64),
                Argument::input::<f16>(sequences * heads * DEPTH, -1.0..1.0),
                cache.clone(),
                cache,
                Argument::output::<f16>(sequences * heads * DEPTH),
                Argument::Extent(sequences),
            ];
            let shape = [heads, kv_heads, most_pages];
            Case::new(arguments, move |arrays, i| attend(arrays, shape, i)).within(4e-3)
        },
        full: &[32, 8, 64, 64],
        small: &[&[4, 2, 4, 2], &[3, 1, 1, 1]],
        hot: per_trip(&["SHFL"], 5, "token"),
    }
}

fn attend(arrays: &Arrays, [heads, kv_heads, most_pages]: [usize; 3], index: usize) -> f64 {
    let [lengths, table, queries, keys, values] = [0, 1, 2, 3, 4].map(|array| &arrays[array]);
    let (sequence, head) = (index / DEPTH / heads, index / DEPTH % heads);
    let query = &queries[index / DEPTH * DEPTH..][..DEPTH];
    let (mut total, mut weights) = (0.0, 0.0);
    for token in 0..lengths[sequence] as usize {
        let slot = table[sequence * most_pages + token / PAGE] as usize * PAGE + token % PAGE;
        let row = (slot * kv_heads + head / (heads / kv_heads)) * DEPTH;
        let score: f64 = query.iter().zip(&keys[row..]).map(|(q, k)| q * k).sum();
        let weight = (score / (DEPTH as f64).sqrt()).exp();
        total += weight * values[row + index % DEPTH];
        weights += weight;
    }
    total / weights
}
