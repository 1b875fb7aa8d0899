//! Compares this processor's vectors with the definitions of their operations.

use std::array::from_fn;

use crate::unit::{self, B32, B64, Lanes, portable};
use crate::{is_supported, scalar, x16, x32};

const FLOATS: [f64; 20] = [
    0.0,
    1.0,
    0.5,
    1.5,
    2.5,
    0.1,
    3e-8,
    6.1e-5,
    1e-40,
    1e-310,
    77.7,
    65_519.9,
    65_520.0,
    2_147_483_647.5,
    2_147_483_648.0,
    1e15,
    9.3e18,
    1e300,
    f64::INFINITY,
    f64::NAN,
];

const INTEGERS: [i64; 12] = [
    1,
    2,
    7,
    31,
    32,
    63,
    64,
    256,
    0x7C01,
    0x7FFF_FFFF,
    0x0100_0001_0000_0001,
    i64::MAX,
];

/// A type of operand: values that are likely to show a difference, and when two results agree.
trait Operand {
    type Bits;
    fn samples() -> Vec<Self::Bits>;
    fn is_nan(_: Self::Bits) -> bool {
        false
    }
}

macro_rules! integers {
    ($($ty:ident as $bits:ident),*) => {$(
        impl Operand for $ty {
            type Bits = $bits;
            fn samples() -> Vec<$bits> {
                INTEGERS.iter().flat_map(|&n| [n, -n, !n, n - 1]).map(|n| n as _).collect()
            }
        }
    )*};
}

macro_rules! floats {
    ($($ty:ident as $bits:ident),*) => {$(
        impl Operand for $ty {
            type Bits = $bits;
            fn samples() -> Vec<$bits> {
                FLOATS.iter().flat_map(|&x| [x, -x]).map(|x| <$ty>::to_bits(x as _)).collect()
            }
            fn is_nan(bits: $bits) -> bool {
                <$ty>::from_bits(bits).is_nan()
            }
        }
    )*};
}

integers!(u32 as u32, i32 as u32, u64 as u64, i64 as u64);
floats!(f32 as u32, f64 as u64);

impl Operand for bool {
    type Bits = u32;
    fn samples() -> Vec<u32> {
        vec![0, !0]
    }
}

/// Eight samples. In every other round they are alike, which is what takes the short ways.
fn draw<T: Operand<Bits: Copy>>(round: usize, state: &mut usize) -> [T::Bits; 8] {
    let samples = T::samples();
    from_fn(|lane| {
        if lane == 0 || round.is_multiple_of(2) {
            *state = (*state * 48_271) % 0x7FFF_FFFF;
        }
        samples[*state % samples.len()]
    })
}

macro_rules! agrees {
    ($name:ident($($arg:ident: $ty:ident),*) -> $result:ident $body:block) => {
        #[test]
        fn $name() {
            assert!(is_supported());
            let mut state = 1;
            for round in 0..1000 {
                $(let $arg = draw::<$ty>(round, &mut state);)*
                // SAFETY: the processor has the instructions.
                let found: bits!($result) = unsafe { unit::$name($(Lanes::from_array($arg)),*) };
                for (lane, found) in found.to_array().into_iter().enumerate() {
                    let expected = scalar::$name($($arg[lane]),*);
                    // Which NaN comes out is not specified.
                    let is_nan = <$result as Operand>::is_nan;
                    let makes_half = stringify!($name).ends_with("f16");
                    let are_nans = is_nan(found) && is_nan(expected)
                        || makes_half && ($(<$ty as Operand>::is_nan($arg[lane]))||*);
                    let args = [$(format!("{:#x}", $arg[lane])),*];
                    assert!(found == expected || are_nans, "{args:?}: {found:#x}, not {expected:#x}");
                }
            }
        }
    };
}

operations!(agrees);
derived_operations!(agrees);

#[test]
fn zeros_and_nans_are_ordered_as_on_a_gpu() {
    let [zero, minus_zero, one, nan] = [0.0, -0.0, 1.0, f32::NAN].map(f32::to_bits);
    for swap in [false, true] {
        let of = |f: fn(u32, u32) -> u32, a, b| if swap { f(b, a) } else { f(a, b) };
        assert_eq!(of(scalar::fmin32, zero, minus_zero), minus_zero);
        assert_eq!(of(scalar::fminnum32, zero, minus_zero), minus_zero);
        assert_eq!(of(scalar::fmax32, zero, minus_zero), zero);
        assert_eq!(of(scalar::fmaxnum32, zero, minus_zero), zero);
        assert_eq!(of(scalar::fminnum32, one, nan), one);
        assert_eq!(of(scalar::fmaxnum32, one, nan), one);
        assert!(f32::from_bits(of(scalar::fmin32, one, nan)).is_nan());
        assert!(f32::from_bits(of(scalar::fmax32, one, nan)).is_nan());
    }
}

#[test]
fn approximations_are_as_close_as_the_gpus() {
    // The bounds are PTX's, as errors relative to the larger of the result and `floor`.
    let check =
        |ours: fn(u32) -> u32, exact: fn(f64) -> f64, [low, high]: [f64; 2], bound, floor| {
            for step in 0..=20_000 {
                let x = (low + (high - low) * f64::from(step) / 20_000.0) as f32;
                let (found, expected) = (f32::from_bits(ours(x.to_bits())), exact(x.into()));
                let error = (f64::from(found) - expected).abs() / expected.abs().max(floor);
                assert!(error <= f64::exp2(bound), "{x}: {found}, not {expected}");
            }
        };
    check(scalar::approx_exp2, f64::exp2, [-126.0, 127.9], -22.0, 0.0);
    check(scalar::approx_log2, f64::log2, [1e-42, 1e-37], -22.0, 1.0);
    check(scalar::approx_log2, f64::log2, [0.01, 40.0], -22.0, 1.0);
    check(scalar::approx_sin, f64::sin, [-314.0, 314.0], -20.5, 1.0);
    check(scalar::approx_cos, f64::cos, [-314.0, 314.0], -20.5, 1.0);
    check(scalar::approx_tanh, f64::tanh, [-10.0, 10.1], -11.0, 0.0);
}

#[test]
fn accesses_and_permutations_agree_with_the_portable_ones() {
    assert!(is_supported());
    let memory: [u8; 256] = from_fn(|at| (at * 151 + 200) as u8);
    let start = memory.as_ptr() as u64 + 1;
    let sources = B32::from_array([9, 0, 7, 7, 2, 13, 4, 1]);
    let flags = B32::from_array([!0, 0, !0, !0, 0, 0, !0, 0]);
    let values = B32::from_array(from_fn(|lane| {
        0x8765_C3A1_u32.wrapping_mul(lane as u32 + 1)
    }));
    macro_rules! same {
        ($($name:ident $(::<$($constant:literal),*>)? ($($arg:expr),*);)*) => {$(
            // SAFETY: the processor has the instructions, and every address is in `memory`.
            let both = unsafe { [unit::$name$(::<$($constant),*>)?($($arg),*), portable::$name$(::<$($constant),*>)?($($arg),*)] };
            assert_eq!(format!("{:?}", both[0]), format!("{:?}", both[1]), stringify!($name));
        )*};
    }
    same! {
        load_u8::<true>(start); load_i8::<false>(start); load_u16::<true>(start);
        load_i16::<true>(start); load_u32::<true>(start); load_u64::<true>(start);
        load_quads::<true>(start, 24); permute(values, sources); mask(flags); first(values);
        gather32::<4, true>(start, sources, flags); gather64::<8, true>(start, sources, flags);
        load_some_u32::<true>(start, flags); load_some_u64::<true>(start, flags);
        gather32::<1, false>(start, sources, flags); gather64::<2, false>(start, sources, flags);
    }
    macro_rules! same_effect {
        ($($name:ident($($arg:expr),*);)*) => {$(
            let (mut ours, mut theirs) = (memory, memory);
            // SAFETY: as above, in the copies.
            unsafe {
                unit::$name::<true>(ours.as_mut_ptr() as u64 + 1, $($arg),*);
                portable::$name::<false>(theirs.as_mut_ptr() as u64 + 1, $($arg),*);
            }
            assert_eq!(ours, theirs, stringify!($name));
        )*};
    }
    same_effect! {
        store_u8(values); store_u16(values); store_u32(values); store_u64(unit::sign_extend(values));
        store_some_u32(flags, values); store_some_u64(flags, unit::sign_extend(values));
        store_quads(24, [values, sources, flags, unit::not32(values)]);
    }
}

#[test]
fn a_run_is_compared_without_its_lanes() {
    let numbers = INTEGERS.iter().flat_map(|&n| [n, !n, n - 40]);
    for (first, limit) in numbers
        .clone()
        .flat_map(|a| numbers.clone().map(move |b| (a, b)))
    {
        for (stride, inclusive) in [
            (1, false),
            (1, true),
            (-3, false),
            (-1, true),
            (5 << 32, true),
        ] {
            let holds = |lane: &i64| {
                let value = first.wrapping_add(lane * stride);
                value < limit || inclusive && value == limit
            };
            let expected: u32 = (0..32).filter(holds).map(|lane| 1 << lane).sum();
            assert_eq!(x32::below(first, stride, limit, inclusive), expected);
            assert_eq!(
                x16::below(first, stride, limit, inclusive),
                expected & 0xFFFF
            );
        }
    }
}
