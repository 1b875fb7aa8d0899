//! Where the functions are measured.

use std::f64::consts::{FRAC_1_SQRT_2, FRAC_PI_2, FRAC_PI_4, LN_2, SQRT_2};

use fastrand::Rng;

use super::{Float, Function};

/// The special values, the floats around each seam, and seeded random points of every size.
pub(super) fn everywhere<T: Float>(function: &Function, samples: usize) -> Vec<[T; 2]> {
    let special = with_both_signs(special_values::<T>());
    let mut points: Vec<[T; 2]> = match function.arity() {
        1 => special.iter().map(|&x| [x, x]).collect(),
        _ => pairs(&special),
    };
    let around = |seam: T| (seam.bits() - 2..=seam.bits() + 2).map(T::from_low_bits);
    let seams = with_both_signs::<T>(seams::<T>());
    points.extend(
        seams
            .iter()
            .copied()
            .flat_map(around)
            .map(|x| [x, T::narrow(1.0)]),
    );

    let random = &mut Rng::with_seed(754);
    // A polynomial is at its worst at the end of its interval.
    points.extend((0..samples / 2).map(|_| {
        let offset = signed_unit(random) * (-14.0 * random.f64() - 3.0).exp2();
        [
            (*random.choice(&seams).unwrap()).widen() * (1.0 + offset),
            1.0,
        ]
        .map(T::narrow)
    }));
    points.extend((0..samples).map(|sample| {
        let x = anywhere::<T>(random);
        // Most random powers overflow or vanish, so half of them aim at a result in range.
        let y = match function.phrase == "F**" && sample % 2 == 0 {
            true => T::narrow(signed_unit(random) * 1.2 * T::MAX.ln() / x.widen().abs().ln()),
            false => anywhere(random),
        };
        [x, y]
    }));
    points
}

/// Points of modest size at which the result is modest too.
pub(super) fn tame<T: Float>(function: &Function) -> Vec<[T; 2]> {
    let mut random = Rng::with_seed(2012);
    let points =
        std::iter::repeat_with(|| [(); 2].map(|()| T::narrow(3.0 * signed_unit(&mut random))));
    let is_modest = |&point: &[T; 2]| function.expected(point).widen().abs() < 50.0;
    points.filter(is_modest).take(200).collect()
}

fn special_values<T: Float>() -> Vec<f64> {
    let least = T::MIN_POSITIVE * T::EPSILON;
    let greatest_odd = 2.0 / T::EPSILON - 1.0;
    let small = [0.0, least, T::MIN_POSITIVE, 0.5, 1.0, 2.0, 3.0, 10.0];
    let large = [greatest_odd, 1e30, T::MAX, f64::INFINITY, f64::NAN];
    [&small[..], &large].concat()
}

/// Where a function changes its method, or its result leaves the format's range.
fn seams<T: Float>() -> Vec<f64> {
    let methods = [
        0.41,
        0.5,
        0.57,
        0.625,
        0.75,
        0.9,
        1.0,
        1.5,
        4.0,
        6.0,
        20.0,
        40.0,
        1e18,
        SQRT_2,
        FRAC_1_SQRT_2,
        FRAC_PI_4,
    ];
    let reductions = [65536.0, 2147483648.0];
    // The floats that lie closest to a multiple of π/2.
    let worst_angle = match T::NAME {
        "f32" => 16367173.0 * 2_f64.powi(72),
        _ => 6381956970095103.0 * 2_f64.powi(797),
    };
    let limits = [T::MAX, T::MIN_POSITIVE, T::MIN_POSITIVE * T::EPSILON];
    let logarithms = |x: f64| [x.ln(), x.ln() + LN_2, x.log2(), x.log10()];
    let mut seams = [&methods[..], &reductions, &[worst_angle, T::MIN_POSITIVE]].concat();
    seams.extend(limits.into_iter().flat_map(logarithms));
    seams
}

fn anywhere<T: Float>(random: &mut Rng) -> T {
    let sign_and_size = signed_unit(random);
    T::narrow(match random.usize(..7) {
        0 => T::from_low_bits(random.u64(..)).widen(),
        1 => sign_and_size * 2.0,
        2 => sign_and_size * 1.2 * T::MAX.log2(),
        3 => sign_and_size * (14.0 * random.f64() - 8.0).exp2(),
        4 => sign_and_size * T::MIN_POSITIVE * (-20.0 * random.f64()).exp2(),
        5 => 1.0 + sign_and_size * (-20.0 * random.f64()).exp2(),
        _ => (sign_and_size * (40.0 * random.f64()).exp2()).round() * FRAC_PI_2,
    })
}

fn signed_unit(random: &mut Rng) -> f64 {
    2.0 * random.f64() - 1.0
}

fn with_both_signs<T: Float>(values: Vec<f64>) -> Vec<T> {
    values
        .into_iter()
        .flat_map(|x| [x, -x])
        .map(T::narrow)
        .collect()
}

fn pairs<T: Copy>(values: &[T]) -> Vec<[T; 2]> {
    let with = |x| values.iter().map(move |&y| [x, y]);
    values.iter().copied().flat_map(with).collect()
}
