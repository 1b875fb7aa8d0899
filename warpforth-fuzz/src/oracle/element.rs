//! The types of memory, and how numbers turn into their bits.

use fastrand::Rng;
use half::{bf16, f16};

use crate::numbers::{edge_float, edge_integer, pick};

/// A type of number, with its size in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Element {
    Signed(usize),
    Unsigned(usize),
    Float(usize),
    /// bf16.
    Brain,
}

impl Element {
    pub const CELL: Element = Element::Signed(8);

    pub fn named(name: &str) -> Option<Element> {
        let size = ["8", "16", "32", "64"]
            .iter()
            .position(|bits| name.get(1..) == Some(bits));
        match (name.get(..1)?, size.map(|log| 1 << log)) {
            ("i", Some(size)) => Some(Element::Signed(size)),
            ("u", Some(size)) => Some(Element::Unsigned(size)),
            ("f", Some(size @ 2..)) => Some(Element::Float(size)),
            _ => (name == "bf16").then_some(Element::Brain),
        }
    }

    pub fn size(self) -> usize {
        match self {
            Element::Signed(size) | Element::Unsigned(size) | Element::Float(size) => size,
            Element::Brain => 2,
        }
    }

    pub fn is_float(self) -> bool {
        matches!(self, Element::Float(_) | Element::Brain)
    }

    /// The integer that the low bits stand for.
    pub fn extend(self, bits: i64) -> i64 {
        let unused = 64 - 8 * self.size();
        match self {
            Element::Signed(_) => bits << unused >> unused,
            _ => ((bits as u64) << unused >> unused) as i64,
        }
    }

    /// The float that the low bits stand for.
    pub fn decode(self, bits: i64) -> f64 {
        match self {
            Element::Brain => bf16::from_bits(bits as u16).to_f64(),
            Element::Float(2) => f16::from_bits(bits as u16).to_f64(),
            Element::Float(4) => f32::from_bits(bits as u32).into(),
            _ => f64::from_bits(bits as u64),
        }
    }

    /// The bits of the nearest float, ties to even.
    pub fn encode(self, number: f64) -> i64 {
        match self {
            Element::Brain => bf16::from_f32(round_to_odd(number)).to_bits().into(),
            Element::Float(2) => f16::from_f32(round_to_odd(number)).to_bits().into(),
            Element::Float(4) => (number as f32).to_bits().into(),
            _ => number.to_bits() as i64,
        }
    }

    /// The nearest float, ties to even.
    pub fn round(self, number: f64) -> f64 {
        self.decode(self.encode(number))
    }

    /// An endless run of elements' bits. The seed also says how wild they are.
    pub fn data(self, seed: i64) -> impl Iterator<Item = i64> {
        let mut rng = Rng::with_seed(seed as u64);
        std::iter::repeat_with(move || {
            let wildness = rng.i64(0..=seed.rem_euclid(4));
            match self.is_float() {
                true => self.encode(random_float(&mut rng, wildness)),
                false => self.extend(random_integer(&mut rng, wildness)),
            }
        })
    }
}

fn random_integer(rng: &mut Rng, wildness: i64) -> i64 {
    match wildness {
        0 => rng.i64(0..12),
        1 => rng.i64(-40..80),
        2 => edge_integer(rng),
        _ => rng.i64(..),
    }
}

fn random_float(rng: &mut Rng, wildness: i64) -> f64 {
    match wildness {
        0 => rng.i8(1..12).into(),
        1 => f64::from(rng.i8(..)) / 8.0,
        2 => (rng.f64() - 0.5) * 100.0,
        _ => {
            let edge = edge_float(rng);
            pick(
                rng,
                &[edge, edge, edge, f64::NAN, f64::INFINITY, f64::NEG_INFINITY],
            )
        }
    }
}

/// An f32 from which rounding to a narrower type gives what rounding `number` itself would.
fn round_to_odd(number: f64) -> f32 {
    let nearest = number as f32;
    if f64::from(nearest) == number || !nearest.is_finite() {
        return nearest;
    }
    let rounded_away = f64::from(nearest).abs() > number.abs();
    f32::from_bits((nearest.to_bits() - u32::from(rounded_away)) | 1)
}
