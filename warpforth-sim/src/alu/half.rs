//! Conversions between `f32` and the short formats, without branches so that they vectorise.

/// The only NaN that a GPU makes in either 16-bit format.
const NAN: u16 = 0x7fff;

/// The difference between the exponent biases of `f32` and `f16`, in place in an `f32`.
const REBIAS: u32 = (127 - 15) << 23;

/// The weight of an `f16` subnormal's last bit.
const F16_EPSILON: f32 = 1.0 / (1 << 24) as f32;

#[inline(always)]
pub(crate) fn f16_to_f32(bits: u16) -> f32 {
    let sign = (bits as u32 & 0x8000) << 16;
    let magnitude = bits as u32 & 0x7fff;
    let wide = match magnitude {
        ..0x0400 => (magnitude as i32 as f32 * F16_EPSILON).to_bits(),
        0x7c00.. => magnitude << 13 | 0x7f80_0000,
        _ => (magnitude << 13) + REBIAS,
    };
    f32::from_bits(sign | wide)
}

/// Rounds to nearest even.
#[inline(always)]
pub(super) fn f32_to_f16(value: f32) -> u16 {
    let sign = value.to_bits() >> 16 & 0x8000;
    let magnitude = value.abs();
    let narrow = if magnitude >= 65536.0 {
        0x7c00
    } else if magnitude >= 1024.0 * F16_EPSILON {
        drop_bits(magnitude.to_bits() - REBIAS, 13)
    } else {
        // The last bit of a half weighs `F16_EPSILON`, so the host's addition does the rounding.
        (magnitude + 0.5).to_bits() & 0x7ff
    };
    if value.is_nan() {
        NAN
    } else {
        (sign | narrow) as u16
    }
}

#[inline(always)]
pub(crate) fn bf16_to_f32(bits: u16) -> f32 {
    f32::from_bits((bits as u32) << 16)
}

/// Rounds to nearest even.
#[inline(always)]
pub(super) fn f32_to_bf16(value: f32) -> u16 {
    if value.is_nan() {
        NAN
    } else {
        drop_bits(value.to_bits(), 16) as u16
    }
}

/// E4M3 has no infinities, and its NaN has every bit but the sign set.
#[inline(always)]
pub(crate) fn e4m3_to_f32(bits: u8) -> f32 {
    let (sign, magnitude) = (u16::from(bits & 0x80), u16::from(bits & 0x7f));
    if magnitude == 0x7f {
        f32::NAN
    } else {
        // Its exponent's bias is 8 less than an `f16`'s.
        f16_to_f32(sign << 8 | magnitude << 7) * 256.0
    }
}

/// A tensor core ignores the low 13 bits of a `tf32`.
#[inline(always)]
pub(crate) fn tf32_to_f32(bits: u32) -> f32 {
    f32::from_bits(bits & !0x1fff)
}

/// Rounds to nearest, ties away from zero.
#[inline(always)]
pub(super) fn f32_to_tf32(value: f32) -> u32 {
    let half = if value.is_finite() { 0x1000 } else { 0 };
    (value.to_bits() + half) & !0x1fff
}

/// Shifts right, rounding to nearest even. A carry runs on into the exponent, as it should.
#[inline(always)]
fn drop_bits(bits: u32, count: u32) -> u32 {
    let odd = bits >> count & 1;
    (bits + (1 << (count - 1)) - 1 + odd) >> count
}
