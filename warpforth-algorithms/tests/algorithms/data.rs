//! Seeded keys of every type, and the plans that a device would not choose by itself.

use std::cmp::Ordering;

use warpforth::Device;
use warpforth_algorithms::{Number, Plan};

/// Calls a generic test for each [`Number`].
macro_rules! for_each_number {
    ($test:ident($($argument:expr),*)) => {{
        $test::<u32>($($argument),*)?;
        $test::<i32>($($argument),*)?;
        $test::<f32>($($argument),*)?;
        $test::<u64>($($argument),*)?;
        $test::<i64>($($argument),*)?;
        $test::<f64>($($argument),*)
    }};
}

pub trait Key: Number {
    /// The values that are most easily mistaken.
    const EDGES: &[Self];

    fn from_low_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
    fn order(&self, other: &Self) -> Ordering;
    fn plus(self, other: Self) -> Self;

    /// Any integer, or a float so small and whole that sums are exact in any order.
    fn term(bits: u64) -> Self;
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Key for $integer {
            const EDGES: &[Self] = &[Self::MIN, Self::MAX, 0, !0, 1];

            fn from_low_bits(bits: u64) -> Self {
                bits as Self
            }

            fn bits(self) -> u64 {
                self as u64
            }

            fn order(&self, other: &Self) -> Ordering {
                self.cmp(other)
            }

            fn plus(self, other: Self) -> Self {
                self.wrapping_add(other)
            }

            fn term(bits: u64) -> Self {
                bits as Self
            }
        }
    )*};
}

macro_rules! floats {
    ($($float:ty),*) => {$(
        impl Key for $float {
            const EDGES: &[Self] = &[
                0.0, -0.0, Self::INFINITY, Self::NEG_INFINITY, Self::NAN, -Self::NAN,
                Self::from_bits(1), Self::from_bits(!0), Self::from_bits(!0 >> 1),
            ];

            fn from_low_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn bits(self) -> u64 {
                self.to_bits().into()
            }

            fn order(&self, other: &Self) -> Ordering {
                self.total_cmp(other)
            }

            fn plus(self, other: Self) -> Self {
                self + other
            }

            fn term(bits: u64) -> Self {
                (bits % 16) as Self - 6.0
            }
        }
    )*};
}

integers!(u32, i32, u64, i64);
floats!(f32, f64);

/// Numbers made from random bits, which depend only on `len`.
pub fn random<T>(len: usize, make: impl Fn(u64) -> T) -> Vec<T> {
    let mut random = fastrand::Rng::with_seed(len as u64);
    (0..len).map(|_| make(random.u64(..))).collect()
}

/// Any bits, with one in four from the edges, so that many are equal.
pub fn keys<K: Key>(len: usize) -> Vec<K> {
    random(len, |bits| match bits % 251 {
        ..63 => K::EDGES[(bits >> 32) as usize % K::EDGES.len()],
        _ => K::from_low_bits(bits),
    })
}

/// Compares bits, and names the first difference.
#[track_caller]
pub fn assert_same<K: Key>(got: &[K], expected: &[K]) {
    let (name, len) = (std::any::type_name::<K>(), expected.len());
    assert_eq!(got.len(), len);
    if let Some(at) = (0..len).find(|&at| got[at].bits() != expected[at].bits()) {
        let (got, expected) = (got[at], expected[at]);
        panic!("element {at} of {len} {name} is {got:?}, not {expected:?}");
    }
}

pub fn for_cpu(device: &Device) -> Plan<'_> {
    let mut plan = Plan::new(device);
    plan.is_for_cpu = true;
    plan
}

/// As on a device where no other block makes progress while one waits.
pub fn impatient(device: &Device) -> Plan<'_> {
    let mut plan = Plan::new(device);
    plan.patience = 0;
    plan
}
