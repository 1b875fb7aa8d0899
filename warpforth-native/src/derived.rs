//! Operations that are made of others, without branches, so that one text serves a scalar and a unit.
//!
//! The approximations of `math fast` are Taylor series after an argument reduction. Each is at
//! least as close as the GPU's instruction.

/// As `operations!`, but the bodies work on bits.
macro_rules! derived_operations {
    ($define:ident) => {
        others! { $define:
            // For two zeros the orders differ, and OR keeps the sign. It keeps a NaN too.
            fmin32(a: f32, b: f32) -> f32 => or32(lesser32(a, b), lesser32(b, a));
            fmin64(a: f64, b: f64) -> f64 => or64(lesser64(a, b), lesser64(b, a));
            fmax32(a: f32, b: f32) -> f32 => fneg32(fmin32(fneg32(a), fneg32(b)));
            fmax64(a: f64, b: f64) -> f64 => fneg64(fmin64(fneg64(a), fneg64(b)));
            fminnum32(a: f32, b: f32) -> f32 => ignoring_nan!(select32, feq32, lesser32, or32, a, b);
            fminnum64(a: f64, b: f64) -> f64 => ignoring_nan!(select64, feq64, lesser64, or64, a, b);
            fmaxnum32(a: f32, b: f32) -> f32 => ignoring_nan!(select32, feq32, greater32, and32, a, b);
            fmaxnum64(a: f64, b: f64) -> f64 => ignoring_nan!(select64, feq64, greater64, and64, a, b);

            f32_to_bf16(a: f32) -> u32 => {
                let is_odd = and32(shr32(a, splat32(16)), splat32(1));
                let rounded = add32(a, add32(is_odd, splat32(0x7FFF)));
                select32(feq32(a, a), shr32(rounded, splat32(16)), splat32(0x7FFF))
            };
            f32_to_tf32(a: f32) -> u32 => {
                let rounded = and32(add32(a, splat32(0x1000)), splat32(!0x1FFF));
                select32(feq32(a, a), rounded, splat32(0x7FFF_E000))
            };
            // Rounding to odd first keeps the second rounding from changing the result.
            f64_to_odd_f32(a: f64) -> f32 => {
                let nearest = f64_to_f32(a);
                let back = f32_to_f64(nearest);
                let toward_zero = add32(nearest, flt64(fabs64(a), fabs64(back)));
                or32(toward_zero, and32(fne64(a, back), splat32(1)))
            };
            f64_to_f16(a: f64) -> u32 => f32_to_f16(f64_to_odd_f32(a));
            f64_to_bf16(a: f64) -> u32 => f32_to_bf16(f64_to_odd_f32(a));
            pack_f16(low: f32, high: f32) -> u32 =>
                or32(f32_to_f16(low), shl32(f32_to_f16(high), splat32(16)));
            pack_bf16(low: f32, high: f32) -> u32 =>
                or32(f32_to_bf16(low), shl32(f32_to_bf16(high), splat32(16)));

            approx_rcp(a: f32) -> f32 => fdiv32(float!(1.0), a);
            approx_rsqrt(a: f32) -> f32 => approx_rcp(sqrt32(a));
            approx_exp2(a: f32) -> f32 => {
                let a = lesser32(float!(129.0), greater32(float!(-151.0), a));
                let shifted = fadd32(a, whole_numbers!());
                let fraction = fsub32(a, fsub32(shifted, whole_numbers!()));
                let power = series!(fraction: 1.0, std::f32::consts::LN_2, 0.240_226_5,
                    0.055_504_11, 0.009_618_129, 0.001_333_355_8, 0.000_154_035_3, 0.000_015_252_7);
                // Two factors, since the exponent alone may be out of range.
                let biased = sub32(shifted, sub32(whole_numbers!(), splat32(254)));
                let half = shr32(biased, splat32(1));
                let power = fmul32(power, shl32(half, splat32(23)));
                fmul32(power, shl32(sub32(biased, half), splat32(23)))
            };
            approx_log2(a: f32) -> f32 => {
                let is_denormal = flt32(a, float!(f32::MIN_POSITIVE));
                let normal = select32(is_denormal, fmul32(a, float!(16_777_216.0)), a);
                let from_root = sub32(normal, float!(std::f32::consts::FRAC_1_SQRT_2));
                let exponent = sar32(from_root, splat32(23));
                let near_one = sub32(normal, shl32(exponent, splat32(23)));
                let exponent = i32_to_f32(sub32(exponent, and32(is_denormal, splat32(24))));
                let ratio = fdiv32(fsub32(near_one, float!(1.0)), fadd32(near_one, float!(1.0)));
                let square = fmul32(ratio, ratio);
                let sum = series!(square: 2.885_39, 0.961_796_7, 0.577_078, 0.412_198_6, 0.320_598_9);
                let is_ordinary = and32(flt32(float!(0.0), a), flt32(a, float!(f32::INFINITY)));
                let special = select32(feq32(a, float!(0.0)), float!(f32::NEG_INFINITY),
                    or32(a, flt32(a, float!(0.0))));
                select32(is_ordinary, fma32(ratio, sum, exponent), special)
            };
            approx_sin(a: f32) -> f32 => shifted_sine(a, float!(0.0));
            approx_cos(a: f32) -> f32 => shifted_sine(a, float!(0.5));
            // sin(a + shift·π)
            shifted_sine(a: f32, shift: f32) -> f32 => {
                let half_turns = fma32(a, float!(std::f32::consts::FRAC_1_PI), shift);
                let shifted = fadd32(half_turns, whole_numbers!());
                let taken = fsub32(fsub32(shifted, whole_numbers!()), shift);
                let rest = fma32(taken, float!(-std::f32::consts::PI), a);
                let rest = fma32(taken, float!(8.742_278e-8), rest);
                let rest = lesser32(float!(1.58), greater32(float!(-1.58), rest));
                let square = fmul32(rest, rest);
                let sum = series!(square: 1.0, -1.0 / 6.0, 1.0 / 120.0, -1.0 / 5040.0,
                    1.0 / 362_880.0, -1.0 / 39_916_800.0);
                let sine = lesser32(float!(1.0), greater32(float!(-1.0), fmul32(rest, sum)));
                xor32(sine, shl32(shifted, splat32(31)))
            };
            approx_tanh(a: f32) -> f32 => {
                let size = fabs32(a);
                let power = approx_exp2(fmul32(size, float!(2.0 * std::f32::consts::LOG2_E)));
                let far = fsub32(float!(1.0), fdiv32(float!(2.0), fadd32(power, float!(1.0))));
                let square = fmul32(size, size);
                let near = fmul32(size, series!(square: 1.0, -1.0 / 3.0, 2.0 / 15.0));
                or32(select32(flt32(size, float!(0.1)), near, far), xor32(a, size))
            };
        }
    };
}

macro_rules! float {
    ($number:expr) => {
        splat32(const { f32::to_bits($number) })
    };
}

/// 1.5 · 2²³. Adding it rounds a small float to a whole number, which is then in the low bits.
macro_rules! whole_numbers {
    () => {
        float!(12_582_912.0)
    };
}

/// A polynomial, from its constant term up.
macro_rules! series {
    ($x:ident: $last:expr) => {
        float!($last)
    };
    ($x:ident: $first:expr, $($rest:expr),+) => {
        fma32(series!($x: $($rest),+), $x, float!($first))
    };
}

/// The better of two floats, or the one that is no NaN. `merge` settles the sign of two zeros.
macro_rules! ignoring_nan {
    ($select:ident, $equal:ident, $better:ident, $merge:ident, $a:ident, $b:ident) => {{
        // `better` gives its second operand if they are unordered.
        let a_or_b = $select($equal($a, $a), $a, $b);
        let best = $better($b, a_or_b);
        $select($equal($a, $b), $merge($a, $b), best)
    }};
}
