//! Eight lanes in NEON: two registers of 32-bit lanes, or four of 64-bit ones.

use std::arch::aarch64::*;

pub use super::portable::*;
use crate::memory::{read, write};

pub const NAME: &str = "NEON";

pub type B32 = [uint32x4_t; 2];
pub type B64 = [uint64x2_t; 4];

/// Four words, as one register moves them.
pub type Quad = uint32x4_t;

/// Operations on 32-bit lanes, whose bodies see one register through `$view`.
macro_rules! narrow {
    ($view:expr, $back:expr; $($name:ident($($arg:ident),*) => $body:expr;)*) => {$(simd! {
        #[inline]
        pub fn $name($($arg: B32),*) -> B32 {
            [
                { $(let $arg = $view($arg[0]);)* $back($body) },
                { $(let $arg = $view($arg[1]);)* $back($body) },
            ]
        }
    })*};
}

/// The same for 64-bit lanes. `$finish` takes all four results.
macro_rules! wide {
    (
        $view:expr, $back:expr, $finish:expr, $result:ident; $($name:ident($($arg:ident),*) => $body:expr;)*
    ) => {$(simd! {
        #[inline]
        pub fn $name($($arg: B64),*) -> $result {
            $finish([
                { $(let $arg = $view($arg[0]);)* $back($body) },
                { $(let $arg = $view($arg[1]);)* $back($body) },
                { $(let $arg = $view($arg[2]);)* $back($body) },
                { $(let $arg = $view($arg[3]);)* $back($body) },
            ])
        }
    })*};
}

#[inline(always)]
fn same<T>(value: T) -> T {
    value
}

narrow! { same, same;
    not32(a) => vmvnq_u32(a);
    popcount32(a) => vpaddlq_u16(vpaddlq_u8(vcntq_u8(vreinterpretq_u8_u32(a))));
    clz32(a) => vclzq_u32(a);
    add32(a, b) => vaddq_u32(a, b);
    sub32(a, b) => vsubq_u32(a, b);
    mul32(a, b) => vmulq_u32(a, b);
    and32(a, b) => vandq_u32(a, b);
    or32(a, b) => vorrq_u32(a, b);
    xor32(a, b) => veorq_u32(a, b);
    shl32(a, n) => vshlq_u32(a, count(n));
    shr32(a, n) => vshlq_u32(a, vnegq_s32(count(n)));
    sar32(a, n) => vreinterpretq_u32_s32(vshlq_s32(vreinterpretq_s32_u32(a), vnegq_s32(count(n))));
    umin32(a, b) => vminq_u32(a, b);
    umax32(a, b) => vmaxq_u32(a, b);
    eq32(a, b) => vceqq_u32(a, b);
    ne32(a, b) => vmvnq_u32(vceqq_u32(a, b));
    ult32(a, b) => vcltq_u32(a, b);
    ule32(a, b) => vcleq_u32(a, b);
    select32(flag, a, b) => vbslq_u32(flag, a, b);
    u32_to_f32(a) => vreinterpretq_u32_f32(vcvtq_f32_u32(a));
}

narrow! { vreinterpretq_s32_u32, same;
    min32(a, b) => vreinterpretq_u32_s32(vminq_s32(a, b));
    max32(a, b) => vreinterpretq_u32_s32(vmaxq_s32(a, b));
    lt32(a, b) => vcltq_s32(a, b);
    le32(a, b) => vcleq_s32(a, b);
    i32_to_f32(a) => vreinterpretq_u32_f32(vcvtq_f32_s32(a));
}

narrow! { vreinterpretq_f32_u32, vreinterpretq_u32_f32;
    fneg32(a) => vnegq_f32(a);
    fabs32(a) => vabsq_f32(a);
    sqrt32(a) => vsqrtq_f32(a);
    floor32(a) => vrndmq_f32(a);
    ceil32(a) => vrndpq_f32(a);
    round32(a) => vrndnq_f32(a);
    trunc32(a) => vrndq_f32(a);
    fadd32(a, b) => vaddq_f32(a, b);
    fsub32(a, b) => vsubq_f32(a, b);
    fmul32(a, b) => vmulq_f32(a, b);
    fdiv32(a, b) => vdivq_f32(a, b);
    fma32(a, b, c) => vfmaq_f32(c, a, b);
    lesser32(a, b) => vbslq_f32(vcltq_f32(a, b), a, b);
    greater32(a, b) => vbslq_f32(vcgtq_f32(a, b), a, b);
}

narrow! { vreinterpretq_f32_u32, same;
    feq32(a, b) => vceqq_f32(a, b);
    fne32(a, b) => vorrq_u32(vcltq_f32(a, b), vcgtq_f32(a, b));
    flt32(a, b) => vcltq_f32(a, b);
    fle32(a, b) => vcleq_f32(a, b);
}

wide! { same, same, same, B64;
    add64(a, b) => vaddq_u64(a, b);
    sub64(a, b) => vsubq_u64(a, b);
    and64(a, b) => vandq_u64(a, b);
    or64(a, b) => vorrq_u64(a, b);
    xor64(a, b) => veorq_u64(a, b);
    blend64(flag, a, b) => vbslq_u64(flag, a, b);
}

wide! { vreinterpretq_f64_u64, vreinterpretq_u64_f64, same, B64;
    fneg64(a) => vnegq_f64(a);
    fabs64(a) => vabsq_f64(a);
    sqrt64(a) => vsqrtq_f64(a);
    fadd64(a, b) => vaddq_f64(a, b);
    fsub64(a, b) => vsubq_f64(a, b);
    fmul64(a, b) => vmulq_f64(a, b);
    fdiv64(a, b) => vdivq_f64(a, b);
    fma64(a, b, c) => vfmaq_f64(c, a, b);
}

wide! { vreinterpretq_f64_u64, same, truncate, B32;
    feq64(a, b) => vceqq_f64(a, b);
    flt64(a, b) => vcltq_f64(a, b);
    fle64(a, b) => vcleq_f64(a, b);
}

simd! {
    #[inline]
    pub fn splat32(bits: u32) -> B32 {
        [vdupq_n_u32(bits); 2]
    }

    #[inline]
    pub fn splat64(bits: u64) -> B64 {
        [vdupq_n_u64(bits); 4]
    }

    #[inline]
    pub fn mask(flags: B32) -> u32 {
        let [low, high] = and32(flags, shl32(splat32(1), super::LANE_NUMBERS));
        vaddvq_u32(vorrq_u32(low, high))
    }

    #[inline]
    pub fn select64(flag: B32, a: B64, b: B64) -> B64 {
        blend64(sign_extend(flag), a, b)
    }

    #[inline]
    pub fn sign_extend([low, high]: B32) -> B64 {
        let (low, high) = (vreinterpretq_s32_u32(low), vreinterpretq_s32_u32(high));
        [
            vreinterpretq_u64_s64(vmovl_s32(vget_low_s32(low))),
            vreinterpretq_u64_s64(vmovl_high_s32(low)),
            vreinterpretq_u64_s64(vmovl_s32(vget_low_s32(high))),
            vreinterpretq_u64_s64(vmovl_high_s32(high)),
        ]
    }

    #[inline]
    pub fn truncate([a, b, c, d]: B64) -> B32 {
        [vmovn_high_u64(vmovn_u64(a), b), vmovn_high_u64(vmovn_u64(c), d)]
    }

    /// Looks up the four bytes of each source lane.
    #[inline]
    pub fn permute(values: B32, sources: B32) -> B32 {
        let table = uint8x16x2_t(vreinterpretq_u8_u32(values[0]), vreinterpretq_u8_u32(values[1]));
        let first_bytes = mul32(and32(sources, splat32(7)), splat32(0x0404_0404));
        let [low, high] = add32(first_bytes, splat32(0x0302_0100));
        [
            vreinterpretq_u32_u8(vqtbl2q_u8(table, vreinterpretq_u8_u32(low))),
            vreinterpretq_u32_u8(vqtbl2q_u8(table, vreinterpretq_u8_u32(high))),
        ]
    }

    /// A shift reads only the low byte of its count, as a signed number.
    #[inline]
    fn count(n: uint32x4_t) -> int32x4_t {
        vreinterpretq_s32_u32(vminq_u32(n, vdupq_n_u32(32)))
    }

    /// Swaps the rows and columns of 4 × 4 words.
    #[inline]
    fn transpose([a, b, c, d]: [Quad; 4]) -> [Quad; 4] {
        let (ac_low, ac_high) = (vzip1q_u32(a, c), vzip2q_u32(a, c));
        let (bd_low, bd_high) = (vzip1q_u32(b, d), vzip2q_u32(b, d));
        [
            vzip1q_u32(ac_low, bd_low),
            vzip2q_u32(ac_low, bd_low),
            vzip1q_u32(ac_high, bd_high),
            vzip2q_u32(ac_high, bd_high),
        ]
    }

    #[inline]
    pub unsafe fn load_u32<const RACY: bool>(first: u64) -> B32 {
        // SAFETY: the caller's promise.
        unsafe { [read::<_, RACY>(first), read::<_, RACY>(first + 16)] }
    }

    #[inline]
    pub unsafe fn load_u64<const RACY: bool>(first: u64) -> B64 {
        // SAFETY: the caller's promise.
        let pair = |offset: u64| unsafe { read::<_, RACY>(first + offset) };
        [pair(0), pair(16), pair(32), pair(48)]
    }

    #[inline]
    pub unsafe fn store_u32<const RACY: bool>(first: u64, [low, high]: B32) {
        // SAFETY: the caller's promise.
        unsafe {
            write::<_, RACY>(first, low);
            write::<_, RACY>(first + 16, high);
        }
    }

    #[inline]
    pub unsafe fn store_u64<const RACY: bool>(first: u64, values: B64) {
        for (offset, register) in (0..).step_by(16).zip(values) {
            // SAFETY: the caller's promise.
            unsafe { write::<_, RACY>(first + offset, register) }
        }
    }

    #[inline]
    pub unsafe fn load_quads<const RACY: bool>(first: u64, step: u64) -> [B32; 4] {
        // SAFETY: the caller's promise.
        let quad = |lane: u64| unsafe { read::<_, RACY>(first + lane * step) };
        let low = transpose([quad(0), quad(1), quad(2), quad(3)]);
        let high = transpose([quad(4), quad(5), quad(6), quad(7)]);
        [[low[0], high[0]], [low[1], high[1]], [low[2], high[2]], [low[3], high[3]]]
    }

    #[inline]
    pub unsafe fn store_quads<const RACY: bool>(first: u64, step: u64, [a, b, c, d]: [B32; 4]) {
        let quads = [transpose([a[0], b[0], c[0], d[0]]), transpose([a[1], b[1], c[1], d[1]])];
        for (lane, &quad) in (0..).zip(quads.as_flattened()) {
            // SAFETY: the caller's promise.
            unsafe { write::<_, RACY>(first + lane * step, quad) }
        }
    }
}
