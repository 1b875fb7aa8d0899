//! The pure operations, each defined once by what it does to one lane.
//!
//! They are those of the compiler's IR, and mean the same. None can panic, since lanes that sit an
//! operation out hold anything. A `bool` is a word of all ones or all zeros.

/// Calls `$define!(name(argument: Type, …) -> Type { body })` for each operation.
macro_rules! operations {
    ($define:ident) => {
        closed! { $define:
            not32: u32, not64: u64 (a) => !a;
            popcount32: u32, popcount64: u64 (a) => a.count_ones() as _;
            clz32: u32, clz64: u64 (a) => a.leading_zeros() as _;
            add32: u32, add64: u64 (a, b) => a.wrapping_add(b);
            sub32: u32, sub64: u64 (a, b) => a.wrapping_sub(b);
            mul32: u32, mul64: u64 (a, b) => a.wrapping_mul(b);
            div32: i32, div64: i64 (a, b) => if b == 0 { 0 } else { a.wrapping_div(b) };
            rem32: i32, rem64: i64 (a, b) => a.checked_rem(b).unwrap_or(0);
            udiv32: u32, udiv64: u64 (a, b) => a.checked_div(b).unwrap_or(0);
            urem32: u32, urem64: u64 (a, b) => a.checked_rem(b).unwrap_or(0);
            and32: u32, and64: u64 (a, b) => a & b;
            or32: u32, or64: u64 (a, b) => a | b;
            xor32: u32, xor64: u64 (a, b) => a ^ b;
            min32: i32, min64: i64 (a, b) => if a < b { a } else { b };
            max32: i32, max64: i64 (a, b) => if a > b { a } else { b };
            umin32: u32, umin64: u64 (a, b) => if a < b { a } else { b };
            umax32: u32, umax64: u64 (a, b) => if a > b { a } else { b };

            fneg32: f32, fneg64: f64 (a) => -a;
            fabs32: f32, fabs64: f64 (a) => a.abs();
            sqrt32: f32, sqrt64: f64 (a) => a.sqrt();
            floor32: f32, floor64: f64 (a) => a.floor();
            ceil32: f32, ceil64: f64 (a) => a.ceil();
            round32: f32, round64: f64 (a) => a.round_ties_even();
            trunc32: f32, trunc64: f64 (a) => a.trunc();
            fadd32: f32, fadd64: f64 (a, b) => a + b;
            fsub32: f32, fsub64: f64 (a, b) => a - b;
            fmul32: f32, fmul64: f64 (a, b) => a * b;
            fdiv32: f32, fdiv64: f64 (a, b) => a / b;
            fma32: f32, fma64: f64 (a, b, c) => a.mul_add(b, c);
            // One instruction each, which gives `b` for a NaN and for two zeros.
            lesser32: f32, lesser64: f64 (a, b) => if a < b { a } else { b };
            greater32: f32, greater64: f64 (a, b) => if a > b { a } else { b };
        }
        comparisons! { $define:
            eq32: u32, eq64: u64 (a, b) => a == b;
            ne32: u32, ne64: u64 (a, b) => a != b;
            lt32: i32, lt64: i64 (a, b) => a < b;
            le32: i32, le64: i64 (a, b) => a <= b;
            ult32: u32, ult64: u64 (a, b) => a < b;
            ule32: u32, ule64: u64 (a, b) => a <= b;
            feq32: f32, feq64: f64 (a, b) => a == b;
            fne32: f32, fne64: f64 (a, b) => a != b && !a.is_nan() && !b.is_nan();
            flt32: f32, flt64: f64 (a, b) => a < b;
            fle32: f32, fle64: f64 (a, b) => a <= b;
        }
        others! { $define:
            select32(flag: bool, a: u32, b: u32) -> u32 => if flag { a } else { b };
            select64(flag: bool, a: u64, b: u64) -> u64 => if flag { a } else { b };
            shl32(a: u32, n: u32) -> u32 => if n < 32 { a << n } else { 0 };
            shl64(a: u64, n: u64) -> u64 => if n < 64 { a << n } else { 0 };
            shr32(a: u32, n: u32) -> u32 => if n < 32 { a >> n } else { 0 };
            shr64(a: u64, n: u64) -> u64 => if n < 64 { a >> n } else { 0 };
            sar32(a: i32, n: u32) -> i32 => a >> if n < 32 { n } else { 31 };
            sar64(a: i64, n: u64) -> i64 => a >> if n < 64 { n } else { 63 };
            mulhi32(a: i32, b: i32) -> i32 => ((a as i64 * b as i64) >> 32) as i32;
            mulhi64(a: i64, b: i64) -> i64 => ((a as i128 * b as i128) >> 64) as i64;
            umulhi32(a: u32, b: u32) -> u32 => ((a as u64 * b as u64) >> 32) as u32;
            umulhi64(a: u64, b: u64) -> u64 => ((a as u128 * b as u128) >> 64) as u64;

            sign_extend(a: i32) -> i64 => a as i64;
            zero_extend(a: u32) -> u64 => a as u64;
            truncate(a: u64) -> u32 => a as u32;
            i32_to_f32(a: i32) -> f32 => a as f32;
            i32_to_f64(a: i32) -> f64 => a as f64;
            u32_to_f32(a: u32) -> f32 => a as f32;
            u32_to_f64(a: u32) -> f64 => a as f64;
            i64_to_f32(a: i64) -> f32 => a as f32;
            i64_to_f64(a: i64) -> f64 => a as f64;
            u64_to_f32(a: u64) -> f32 => a as f32;
            u64_to_f64(a: u64) -> f64 => a as f64;
            f32_to_i64(a: f32) -> i64 => if a.is_nan() { i64::MIN } else { a as i64 };
            f64_to_i64(a: f64) -> i64 => if a.is_nan() { i64::MIN } else { a as i64 };
            f32_to_f64(a: f32) -> f64 => a as f64;
            f64_to_f32(a: f64) -> f32 => a as f32;
            f16_to_f32(a: u32) -> f32 => crate::scalar::decode_f16(a);
            f32_to_f16(a: f32) -> u32 => crate::scalar::encode_f16(a);
        }
    };
}

/// Operations of both widths, whose result has the type of their operands.
macro_rules! closed {
    (
        $define:ident: $($narrow:ident: $n:ident, $wide:ident: $w:ident ($($arg:ident),*) => $body:expr;)*
    ) => {$(
        $define!($narrow($($arg: $n),*) -> $n { $body });
        $define!($wide($($arg: $w),*) -> $w { $body });
    )*};
}

macro_rules! comparisons {
    (
        $define:ident: $($narrow:ident: $n:ident, $wide:ident: $w:ident ($($arg:ident),*) => $body:expr;)*
    ) => {$(
        $define!($narrow($($arg: $n),*) -> bool { $body });
        $define!($wide($($arg: $w),*) -> bool { $body });
    )*};
}

macro_rules! others {
    (
        $define:ident: $($name:ident($($arg:ident: $ty:ident),*) -> $result:ident => $body:expr;)*
    ) => {$(
        $define!($name($($arg: $ty),*) -> $result { $body });
    )*};
}

/// The type that holds a value's bits, in the module where this is used.
macro_rules! bits {
    (u64) => {
        B64
    };
    (i64) => {
        B64
    };
    (f64) => {
        B64
    };
    ($narrow:ident) => {
        B32
    };
}
