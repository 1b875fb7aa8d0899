//! Maps and sets with a hash that is cheap without optimisation, which is how cargo builds macros.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasherDefault, Hasher};

pub(crate) type Map<K, V> = HashMap<K, V, BuildHasherDefault<Multiplicative>>;
pub(crate) type Set<T> = HashSet<T, BuildHasherDefault<Multiplicative>>;

#[derive(Default)]
pub(crate) struct Multiplicative(u64);

impl Hasher for Multiplicative {
    fn write(&mut self, mut bytes: &[u8]) {
        while let [byte, rest @ ..] = bytes {
            self.0 = (self.0 ^ *byte as u64).wrapping_mul(GOLDEN_RATIO);
            bytes = rest;
        }
    }

    fn write_u32(&mut self, number: u32) {
        self.write_u64(number.into());
    }

    fn write_usize(&mut self, number: usize) {
        self.write_u64(number as u64);
    }

    fn write_u64(&mut self, number: u64) {
        self.0 = mix(self.0, number);
    }

    fn finish(&self) -> u64 {
        self.0 ^ (self.0 >> 32)
    }
}

const GOLDEN_RATIO: u64 = 0x9E37_79B9_7F4A_7C15;

/// Extends a hash by one number.
pub(crate) fn mix(hash: u64, number: u64) -> u64 {
    let product = (hash.wrapping_mul(GOLDEN_RATIO) ^ number).wrapping_mul(GOLDEN_RATIO);
    (product ^ (product >> 29)).wrapping_add(1)
}
