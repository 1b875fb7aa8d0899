//! What is timed: each algorithm on random `u32`s, and the same job in plain Rust.

use warpforth::{Array, ArrayMut, Device, Result};
use warpforth_algorithms as algorithms;

/// The arrays that a case may read and change.
#[derive(Clone, PartialEq)]
pub struct Data {
    pub keys: Vec<u32>,
    pub values: Vec<u32>,
    /// About half are set.
    pub flags: Vec<u8>,
}

impl Data {
    pub fn random(len: usize) -> Self {
        let mut random = fastrand::Rng::with_seed(1);
        Self {
            keys: (0..len).map(|_| random.u32(..)).collect(),
            values: (0..len as u32).collect(),
            flags: (0..len).map(|_| random.u8(..2)).collect(),
        }
    }
}

/// The same, wherever they are.
pub struct Arrays<'a> {
    pub keys: &'a mut dyn ArrayMut<u32>,
    pub values: &'a mut dyn ArrayMut<u32>,
    pub flags: &'a dyn Array<u8>,
}

/// Each side gives the number that the algorithm gives, if any.
pub struct Case {
    pub name: &'static str,
    pub ours: fn(&Device, Arrays) -> Result<Option<u32>>,
    pub plain: fn(&mut Data) -> Option<u32>,
}

pub const CASES: &[Case] = &[
    Case {
        name: "sort",
        ours: |device, on| algorithms::sort(device, on.keys).map(|()| None),
        plain: |data| {
            data.keys.sort_unstable();
            None
        },
    },
    Case {
        name: "sort_pairs",
        ours: |device, on| algorithms::sort_pairs(device, on.keys, on.values).map(|()| None),
        plain: |data| {
            let mut pairs: Vec<(u32, u32)> =
                data.keys.drain(..).zip(data.values.drain(..)).collect();
            pairs.sort_by_key(|pair| pair.0);
            (data.keys, data.values) = pairs.into_iter().unzip();
            None
        },
    },
    Case {
        name: "inclusive_scan",
        ours: |device, on| algorithms::inclusive_scan(device, on.keys, on.values).map(|()| None),
        plain: |data| {
            let mut sum = 0_u32;
            for (key, value) in data.keys.iter().zip(&mut data.values) {
                sum = sum.wrapping_add(*key);
                *value = sum;
            }
            None
        },
    },
    Case {
        name: "sum",
        ours: |device, on| algorithms::sum(device, on.keys).map(Some),
        plain: |data| data.keys.iter().copied().reduce(u32::wrapping_add),
    },
    Case {
        name: "max",
        ours: |device, on| algorithms::max(device, on.keys),
        plain: |data| data.keys.iter().copied().max(),
    },
    Case {
        name: "arg_max",
        ours: |device, on| Ok(algorithms::arg_max(device, on.keys)?.map(|index| index as u32)),
        plain: |data| {
            let first_greatest = (0..).zip(&data.keys).min_by_key(|(_, key)| !**key);
            first_greatest.map(|(index, _)| index)
        },
    },
    Case {
        name: "select",
        ours: |device, on| {
            Ok(Some(
                algorithms::select(device, on.keys, on.flags, on.values)? as u32,
            ))
        },
        plain: |data| {
            let chosen = data
                .keys
                .iter()
                .zip(&data.flags)
                .filter(|(_, flag)| **flag != 0);
            Some(
                chosen
                    .zip(&mut data.values)
                    .map(|((key, _), value)| *value = *key)
                    .fold(0, |count, ()| count + 1),
            )
        },
    },
    Case {
        name: "histogram",
        ours: |device, on| {
            let mut counts = device.scratch::<u32>(256)?;
            algorithms::histogram(device, on.keys, .., &mut counts)?;
            Ok(Some(counts.to_vec()?[0]))
        },
        plain: |data| {
            let mut counts = [0; 256];
            for key in &data.keys {
                counts[(key >> 24) as usize] += 1;
            }
            Some(std::hint::black_box(counts)[0])
        },
    },
];
