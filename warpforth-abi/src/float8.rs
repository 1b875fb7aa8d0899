//! The two 8-bit float formats of the OCP standard, as NVIDIA's tensor cores have them.

use crate::Element;

/// An 8-bit float format, named by the bits of its exponent and of its fraction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Float8 {
    /// Up to 448, with no infinities.
    E4M3,
    /// Up to 57,344: the upper byte of an f16.
    E5M2,
}

impl Element {
    /// The format of an 8-bit float.
    pub fn float8(self) -> Option<Float8> {
        match self {
            Self::F8E4M3 => Some(Float8::E4M3),
            Self::F8E5M2 => Some(Float8::E5M2),
            _ => None,
        }
    }
}

impl Float8 {
    /// A NaN in both formats.
    pub const NAN: u8 = 0x7F;

    /// The bits after the point.
    pub fn fraction_bits(self) -> i32 {
        [3, 2][self as usize]
    }

    /// That of the least normal number.
    pub fn least_exponent(self) -> i32 {
        [-6, -14][self as usize]
    }

    /// The largest finite number.
    pub fn largest(self) -> f64 {
        [448.0, 57344.0][self as usize]
    }

    /// The bits of the nearest finite value, ties to even, as PTX's `cvt.rn.satfinite` gives them.
    pub fn encode(self, number: f64) -> u8 {
        if number.is_nan() {
            return Self::NAN;
        }
        let magnitude = number.abs().min(self.largest());
        let exponent = ((magnitude.to_bits() >> 52) as i32 - 1023).max(self.least_exponent());
        let units = (magnitude * 2f64.powi(self.fraction_bits() - exponent)).round_ties_even();
        // The leading one, and any carry from rounding, add to the exponent field.
        let bits = ((exponent - self.least_exponent()) << self.fraction_bits()) + units as i32;
        u8::from(number.is_sign_negative()) << 7 | bits as u8
    }

    /// The number that these bits stand for.
    pub fn decode(self, bits: u8) -> f64 {
        let magnitude = match (self, i32::from(bits & 0x7F)) {
            (_, 0x7F) | (Self::E5M2, 0x7D..) => f64::NAN,
            (Self::E5M2, 0x7C) => f64::INFINITY,
            (_, code) => {
                let above_least = (code >> self.fraction_bits()).max(1) - 1;
                let units = code - (above_least << self.fraction_bits());
                let exponent = self.least_exponent() + above_least - self.fraction_bits();
                f64::from(units) * 2f64.powi(exponent)
            }
        };
        if bits < 0x80 { magnitude } else { -magnitude }
    }
}
