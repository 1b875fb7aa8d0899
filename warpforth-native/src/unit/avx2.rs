//! Eight lanes in AVX2. Lanes of 64 bits take two registers, the low four lanes first.

use std::arch::asm;
use std::arch::x86_64::*;

pub use super::portable::*;
use crate::memory::{read, write};

pub const NAME: &str = "AVX2";

pub type B32 = __m256i;
pub type B64 = [__m256i; 2];

/// Four words, as one register moves them.
pub type Quad = __m128i;

const ROUND_TO_NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT | _MM_FROUND_NO_EXC;
const ROUND_TO_ZERO: i32 = _MM_FROUND_TO_ZERO | _MM_FROUND_NO_EXC;

/// Operations on 32-bit lanes, whose bodies see registers through `$view`.
macro_rules! narrow {
    ($view:expr, $back:expr; $($name:ident($($arg:ident),*) => $body:expr;)*) => {$(simd! {
        #[inline]
        pub fn $name($($arg: B32),*) -> B32 {
            $(let $arg = $view($arg);)*
            $back($body)
        }
    })*};
}

/// Operations on 64-bit lanes, whose bodies work on one register. `$finish` takes both results.
macro_rules! wide {
    (
        $view:expr, $back:expr, $finish:expr, $result:ident; $($name:ident($($arg:ident),*) => $body:expr;)*
    ) => {$(simd! {
        #[inline]
        pub fn $name($($arg: B64),*) -> $result {
            $finish([
                { $(let $arg = $view($arg[0]);)* $back($body) },
                { $(let $arg = $view($arg[1]);)* $back($body) },
            ])
        }
    })*};
}

#[inline(always)]
fn same<T>(value: T) -> T {
    value
}

narrow! { same, same;
    not32(a) => _mm256_xor_si256(a, splat32(!0));
    add32(a, b) => _mm256_add_epi32(a, b);
    sub32(a, b) => _mm256_sub_epi32(a, b);
    mul32(a, b) => _mm256_mullo_epi32(a, b);
    and32(a, b) => _mm256_and_si256(a, b);
    or32(a, b) => _mm256_or_si256(a, b);
    xor32(a, b) => _mm256_xor_si256(a, b);
    shl32(a, n) => _mm256_sllv_epi32(a, n);
    shr32(a, n) => _mm256_srlv_epi32(a, n);
    sar32(a, n) => _mm256_srav_epi32(a, n);
    min32(a, b) => _mm256_min_epi32(a, b);
    max32(a, b) => _mm256_max_epi32(a, b);
    umin32(a, b) => _mm256_min_epu32(a, b);
    umax32(a, b) => _mm256_max_epu32(a, b);
    eq32(a, b) => _mm256_cmpeq_epi32(a, b);
    ne32(a, b) => not32(eq32(a, b));
    lt32(a, b) => _mm256_cmpgt_epi32(b, a);
    le32(a, b) => not32(lt32(b, a));
    ult32(a, b) => not32(ule32(b, a));
    ule32(a, b) => eq32(umin32(a, b), a);
    mulhi32(a, b) => high_words(_mm256_mul_epi32(a, b), _mm256_mul_epi32(odd(a), odd(b)));
    umulhi32(a, b) => high_words(_mm256_mul_epu32(a, b), _mm256_mul_epu32(odd(a), odd(b)));
    fneg32(a) => xor32(a, splat32(1 << 31));
    fabs32(a) => and32(a, splat32(!0 >> 1));
    permute(values, sources) => _mm256_permutevar8x32_epi32(values, sources);
    i32_to_f32(a) => _mm256_castps_si256(_mm256_cvtepi32_ps(a));
    // Both halves are exact, so only their sum rounds.
    u32_to_f32(a) => fma32(
        i32_to_f32(shr32(a, splat32(16))),
        splat32(f32::to_bits(65_536.0)),
        i32_to_f32(and32(a, splat32(0xFFFF))),
    );
    f16_to_f32(a) => _mm256_castps_si256(_mm256_cvtph_ps(low_halves(a)));
    f32_to_f16(a) => _mm256_cvtepu16_epi32(_mm256_cvtps_ph::<0>(_mm256_castsi256_ps(a)));
}

narrow! { _mm256_castsi256_ps, _mm256_castps_si256;
    select32(flag, a, b) => _mm256_blendv_ps(b, a, flag);
    sqrt32(a) => _mm256_sqrt_ps(a);
    floor32(a) => _mm256_floor_ps(a);
    ceil32(a) => _mm256_ceil_ps(a);
    round32(a) => _mm256_round_ps::<ROUND_TO_NEAREST>(a);
    trunc32(a) => _mm256_round_ps::<ROUND_TO_ZERO>(a);
    fadd32(a, b) => _mm256_add_ps(a, b);
    fsub32(a, b) => _mm256_sub_ps(a, b);
    fmul32(a, b) => _mm256_mul_ps(a, b);
    fdiv32(a, b) => _mm256_div_ps(a, b);
    fma32(a, b, c) => _mm256_fmadd_ps(a, b, c);
    lesser32(a, b) => _mm256_min_ps(a, b);
    greater32(a, b) => _mm256_max_ps(a, b);
    feq32(a, b) => _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b);
    fne32(a, b) => _mm256_cmp_ps::<_CMP_NEQ_OQ>(a, b);
    flt32(a, b) => _mm256_cmp_ps::<_CMP_LT_OQ>(a, b);
    fle32(a, b) => _mm256_cmp_ps::<_CMP_LE_OQ>(a, b);
}

wide! { same, same, same, B64;
    not64(a) => not32(a);
    add64(a, b) => _mm256_add_epi64(a, b);
    sub64(a, b) => _mm256_sub_epi64(a, b);
    mul64(a, b) => {
        let middle = _mm256_add_epi64(_mm256_mul_epu32(odd(a), b), _mm256_mul_epu32(a, odd(b)));
        _mm256_add_epi64(_mm256_mul_epu32(a, b), _mm256_slli_epi64::<32>(middle))
    };
    and64(a, b) => and32(a, b);
    or64(a, b) => or32(a, b);
    xor64(a, b) => xor32(a, b);
    shl64(a, n) => _mm256_sllv_epi64(a, n);
    shr64(a, n) => _mm256_srlv_epi64(a, n);
    sar64(a, n) => {
        let sign = _mm256_cmpgt_epi64(splat32(0), a);
        xor32(_mm256_srlv_epi64(xor32(a, sign), n), sign)
    };
    min64(a, b) => select32(_mm256_cmpgt_epi64(b, a), a, b);
    max64(a, b) => select32(_mm256_cmpgt_epi64(a, b), a, b);
    umin64(a, b) => select32(_mm256_cmpgt_epi64(flip_sign(b), flip_sign(a)), a, b);
    umax64(a, b) => select32(_mm256_cmpgt_epi64(flip_sign(a), flip_sign(b)), a, b);
    fneg64(a) => flip_sign(a);
    fabs64(a) => and32(a, _mm256_set1_epi64x(i64::MAX));
}

wide! { _mm256_castsi256_pd, _mm256_castpd_si256, same, B64;
    blend64(flag, a, b) => _mm256_blendv_pd(b, a, flag);
    sqrt64(a) => _mm256_sqrt_pd(a);
    floor64(a) => _mm256_floor_pd(a);
    ceil64(a) => _mm256_ceil_pd(a);
    round64(a) => _mm256_round_pd::<ROUND_TO_NEAREST>(a);
    trunc64(a) => _mm256_round_pd::<ROUND_TO_ZERO>(a);
    fadd64(a, b) => _mm256_add_pd(a, b);
    fsub64(a, b) => _mm256_sub_pd(a, b);
    fmul64(a, b) => _mm256_mul_pd(a, b);
    fdiv64(a, b) => _mm256_div_pd(a, b);
    fma64(a, b, c) => _mm256_fmadd_pd(a, b, c);
    lesser64(a, b) => _mm256_min_pd(a, b);
    greater64(a, b) => _mm256_max_pd(a, b);
}

wide! { same, same, truncate, B32;
    eq64(a, b) => _mm256_cmpeq_epi64(a, b);
    ne64(a, b) => not32(_mm256_cmpeq_epi64(a, b));
    lt64(a, b) => _mm256_cmpgt_epi64(b, a);
    le64(a, b) => not32(_mm256_cmpgt_epi64(a, b));
    ult64(a, b) => _mm256_cmpgt_epi64(flip_sign(b), flip_sign(a));
    ule64(a, b) => not32(_mm256_cmpgt_epi64(flip_sign(a), flip_sign(b)));
}

wide! { _mm256_castsi256_pd, _mm256_castpd_si256, truncate, B32;
    feq64(a, b) => _mm256_cmp_pd::<_CMP_EQ_OQ>(a, b);
    fne64(a, b) => _mm256_cmp_pd::<_CMP_NEQ_OQ>(a, b);
    flt64(a, b) => _mm256_cmp_pd::<_CMP_LT_OQ>(a, b);
    fle64(a, b) => _mm256_cmp_pd::<_CMP_LE_OQ>(a, b);
}

/// Conversions from 32 bits to 64, whose bodies take four lanes.
macro_rules! widening {
    ($($name:ident($arg:ident) => $body:expr;)*) => {$(simd! {
        #[inline]
        pub fn $name(lanes: B32) -> B64 {
            let [low, high] = halves(lanes);
            [{ let $arg = low; $body }, { let $arg = high; $body }]
        }
    })*};
}

widening! {
    sign_extend(a) => _mm256_cvtepi32_epi64(a);
    zero_extend(a) => _mm256_cvtepu32_epi64(a);
    i32_to_f64(a) => _mm256_castpd_si256(_mm256_cvtepi32_pd(a));
    f32_to_f64(a) => _mm256_castpd_si256(_mm256_cvtps_pd(_mm_castsi128_ps(a)));
}

simd! {
    #[inline]
    pub fn splat32(bits: u32) -> B32 {
        _mm256_set1_epi32(bits as i32)
    }

    #[inline]
    pub fn splat64(bits: u64) -> B64 {
        [_mm256_set1_epi64x(bits as i64); 2]
    }

    #[inline]
    pub fn first(values: B32) -> u32 {
        _mm256_cvtsi256_si32(values) as u32
    }

    #[inline]
    pub fn mask(flags: B32) -> u32 {
        _mm256_movemask_ps(_mm256_castsi256_ps(flags)) as u32
    }

    #[inline]
    pub fn select64(flag: B32, a: B64, b: B64) -> B64 {
        blend64(sign_extend(flag), a, b)
    }

    #[inline]
    pub fn truncate([low, high]: B64) -> B32 {
        let (low, high) = (_mm256_castsi256_ps(low), _mm256_castsi256_ps(high));
        let even = _mm256_shuffle_ps::<0b10_00_10_00>(low, high);
        _mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_castps_si256(even))
    }

    #[inline]
    pub fn f64_to_f32([low, high]: B64) -> B32 {
        let (low, high) = (_mm256_castsi256_pd(low), _mm256_castsi256_pd(high));
        _mm256_castps_si256(_mm256_set_m128(_mm256_cvtpd_ps(high), _mm256_cvtpd_ps(low)))
    }

    /// The word goes into the low bits of 2⁵², which is then taken away.
    #[inline]
    pub fn u32_to_f64(a: B32) -> B64 {
        let bias = splat64(f64::to_bits((1_u64 << 52) as f64));
        fsub64(or64(zero_extend(a), bias), bias)
    }

    #[inline]
    pub fn i64_to_f64(a: B64) -> B64 {
        from_words(i32_to_f64(truncate(shr64(a, splat64(32)))), a)
    }

    #[inline]
    pub fn u64_to_f64(a: B64) -> B64 {
        from_words(u32_to_f64(truncate(shr64(a, splat64(32)))), a)
    }

    /// Both words are exact as f64s, so only their sum rounds.
    #[inline]
    fn from_words(high: B64, whole: B64) -> B64 {
        fma64(high, splat64(f64::to_bits((1_u64 << 32) as f64)), u32_to_f64(truncate(whole)))
    }

    // AVX2 converts only 32-bit integers, which nearly all are.

    #[inline]
    pub fn i64_to_f32(a: B64) -> B32 {
        let low = truncate(a);
        match mask(eq64(a, sign_extend(low))) {
            0xFF => i32_to_f32(low),
            _ => super::portable::i64_to_f32(a),
        }
    }

    #[inline]
    pub fn f32_to_i64(a: B32) -> B64 {
        let whole = _mm256_cvttps_epi32(_mm256_castsi256_ps(a));
        match mask(eq32(whole, splat32(1 << 31))) {
            0 => sign_extend(whole),
            _ => super::portable::f32_to_i64(a),
        }
    }

    #[inline]
    pub fn f64_to_i64(a: B64) -> B64 {
        let (low, high) = (_mm256_castsi256_pd(a[0]), _mm256_castsi256_pd(a[1]));
        let whole = _mm256_set_m128i(_mm256_cvttpd_epi32(high), _mm256_cvttpd_epi32(low));
        match mask(eq32(whole, splat32(1 << 31))) {
            0 => sign_extend(whole),
            _ => super::portable::f64_to_i64(a),
        }
    }

    #[inline]
    fn halves(a: __m256i) -> [__m128i; 2] {
        [_mm256_castsi256_si128(a), _mm256_extracti128_si256::<1>(a)]
    }

    /// The odd words, moved down to where the even ones were.
    #[inline]
    fn odd(a: __m256i) -> __m256i {
        _mm256_srli_epi64::<32>(a)
    }

    /// The high words of the even lanes' products and the odd lanes'.
    #[inline]
    fn high_words(even: __m256i, odd_lanes: __m256i) -> B32 {
        _mm256_blend_epi32::<0b1010_1010>(odd(even), odd_lanes)
    }

    #[inline]
    fn flip_sign(a: __m256i) -> __m256i {
        xor32(a, _mm256_set1_epi64x(i64::MIN))
    }

    /// The low 16 bits of each lane.
    #[inline]
    fn low_halves(a: B32) -> __m128i {
        let [low, high] = halves(and32(a, splat32(0xFFFF)));
        _mm_packus_epi32(low, high)
    }

    /// Swaps rows and columns of the 4 × 4 words in each half of four registers.
    #[inline]
    fn transpose([a, b, c, d]: [B32; 4]) -> [B32; 4] {
        let (ab_low, ab_high) = (_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b));
        let (cd_low, cd_high) = (_mm256_unpacklo_epi32(c, d), _mm256_unpackhi_epi32(c, d));
        [
            _mm256_unpacklo_epi64(ab_low, cd_low),
            _mm256_unpackhi_epi64(ab_low, cd_low),
            _mm256_unpacklo_epi64(ab_high, cd_high),
            _mm256_unpackhi_epi64(ab_high, cd_high),
        ]
    }
}

/// A gather that may race; see `memory.rs`.
macro_rules! gather_once {
    ($instruction:literal, $class:ident, $base:ident, $indices:ident, $flags:ident) => {{
        let mut values = splat32(0);
        asm!(
            concat!($instruction, " {values}, [{base} + {indices} * {scale}], {flags}"),
            values = inout(ymm_reg) values,
            base = in(reg) $base,
            // The instruction faults if two of its registers are the same.
            indices = inout($class) $indices => _,
            scale = const SCALE,
            flags = inout(ymm_reg) $flags => _,
            options(nostack, preserves_flags, readonly),
        );
        values
    }};
}

/// Functions whose only `unsafe` is to touch the memory that their caller answers for.
macro_rules! accesses {
    (
        $($name:ident $(<$scale:ident>)? ($($arg:ident: $ty:ty),*) $(-> $result:ty)? $body:block)*
    ) => {$(simd! {
        #[inline]
        pub unsafe fn $name<$(const $scale: i32,)? const RACY: bool>($($arg: $ty),*) $(-> $result)? {
            // SAFETY: the caller's promise.
            unsafe { $body }
        }
    })*};
}

accesses! {
    load_u8(first: u64) -> B32 { _mm256_cvtepu8_epi32(_mm_cvtsi64_si128(read::<u64, RACY>(first) as i64)) }
    load_i8(first: u64) -> B32 { _mm256_cvtepi8_epi32(_mm_cvtsi64_si128(read::<u64, RACY>(first) as i64)) }
    load_u16(first: u64) -> B32 { _mm256_cvtepu16_epi32(read::<_, RACY>(first)) }
    load_i16(first: u64) -> B32 { _mm256_cvtepi16_epi32(read::<_, RACY>(first)) }
    load_u32(first: u64) -> B32 { read::<_, RACY>(first) }
    load_u64(first: u64) -> B64 { [read::<_, RACY>(first), read::<_, RACY>(first + 32)] }

    store_u8(first: u64, values: B32) {
        let halves = low_halves(and32(values, splat32(0xFF)));
        write::<_, RACY>(first, _mm_cvtsi128_si64(_mm_packus_epi16(halves, halves)) as u64)
    }
    store_u16(first: u64, values: B32) { write::<_, RACY>(first, low_halves(values)) }
    store_u32(first: u64, values: B32) { write::<_, RACY>(first, values) }
    store_u64(first: u64, values: B64) {
        write::<_, RACY>(first, values[0]);
        write::<_, RACY>(first + 32, values[1]);
    }

    load_some_u32(first: u64, flags: B32) -> B32 {
        let values;
        asm!("vpmaskmovd {}, {}, [{}]", lateout(ymm_reg) values, in(ymm_reg) flags, in(reg) first,
            options(nostack, preserves_flags, readonly));
        values
    }
    load_some_u64(first: u64, flags: B32) -> B64 {
        let [low, high] = sign_extend(flags);
        [load_some_u32::<RACY>(first, low), load_some_u32::<RACY>(first.wrapping_add(32), high)]
    }
    store_some_u32(first: u64, flags: B32, values: B32) {
        asm!("vpmaskmovd [{}], {}, {}", in(reg) first, in(ymm_reg) flags, in(ymm_reg) values,
            options(nostack, preserves_flags));
    }
    store_some_u64(first: u64, flags: B32, values: B64) {
        let [low, high] = sign_extend(flags);
        store_some_u32::<RACY>(first, low, values[0]);
        store_some_u32::<RACY>(first.wrapping_add(32), high, values[1]);
    }

    load_quads(first: u64, step: u64) -> [B32; 4] {
        transpose([
            _mm256_setr_m128i(read::<_, RACY>(first), read::<_, RACY>(first + 4 * step)),
            _mm256_setr_m128i(read::<_, RACY>(first + step), read::<_, RACY>(first + 5 * step)),
            _mm256_setr_m128i(read::<_, RACY>(first + 2 * step), read::<_, RACY>(first + 6 * step)),
            _mm256_setr_m128i(read::<_, RACY>(first + 3 * step), read::<_, RACY>(first + 7 * step)),
        ])
    }
    store_quads(first: u64, step: u64, words: [B32; 4]) {
        let [a, b, c, d] = transpose(words);
        let (a, b, c, d) = (halves(a), halves(b), halves(c), halves(d));
        write::<_, RACY>(first, a[0]);
        write::<_, RACY>(first + step, b[0]);
        write::<_, RACY>(first + 2 * step, c[0]);
        write::<_, RACY>(first + 3 * step, d[0]);
        write::<_, RACY>(first + 4 * step, a[1]);
        write::<_, RACY>(first + 5 * step, b[1]);
        write::<_, RACY>(first + 6 * step, c[1]);
        write::<_, RACY>(first + 7 * step, d[1]);
    }

    gather32<SCALE>(base: u64, indices: B32, flags: B32) -> B32 {
        if !RACY {
            return _mm256_mask_i32gather_epi32::<SCALE>(splat32(0), base as _, indices, flags);
        }
        gather_once!("vpgatherdd", ymm_reg, base, indices, flags)
    }
    gather64<SCALE>(base: u64, indices: B32, flags: B32) -> B64 {
        let (indices, flags) = (halves(indices), sign_extend(flags));
        [
            gather_cells::<SCALE, RACY>(base, indices[0], flags[0]),
            gather_cells::<SCALE, RACY>(base, indices[1], flags[1]),
        ]
    }
    gather_cells<SCALE>(base: u64, indices: __m128i, flags: __m256i) -> __m256i {
        if !RACY {
            return _mm256_mask_i32gather_epi64::<SCALE>(splat32(0), base as _, indices, flags);
        }
        gather_once!("vpgatherdq", xmm_reg, base, indices, flags)
    }
}
