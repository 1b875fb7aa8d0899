//! Rounding on random numbers, which the recording has too few of.

use fastrand::Rng;

use crate::support::kernel;

/// The result of `instruction` on each record of inputs. `ty` and `output` name the registers.
fn evaluate<const N: usize>(
    instruction: &str,
    ty: &str,
    output: &str,
    records: &[[u64; N]],
) -> Vec<u64> {
    let loads: String = (0..N)
        .map(|i| format!("ld.global.{ty} %in{i}, [%own+{}];", 8 * i))
        .collect();
    let operands: String = (0..N).map(|i| format!(", %in{i}")).collect();
    let body = format!(
        ".reg .{ty} %in<{N}>; .reg .{output} %out;
        mad.lo.u32 %r0, %b, 32, %t; mad.wide.u32 %own, %r0, {}, %data; {loads}
        {instruction} %out{operands}; st.global.u64 [%own], 0; st.global.{output} [%own], %out;",
        8 * N
    );
    let words = records
        .as_flattened()
        .iter()
        .flat_map(|&bits| [bits as u32, (bits >> 32) as u32])
        .collect();
    let data = kernel(records.len() as u32 / 32, 32, &body)
        .with(|kernel| kernel.data = words)
        .run();
    data.chunks(2 * N)
        .map(|record| u64::from(record[0]) | u64::from(record[1]) << 32)
        .collect()
}

/// Checks the three directed modes against the host's nearest result and the sign of its error.
fn check_directed<const N: usize>(name: &str, nearest_and_error: impl Fn([f64; N]) -> (f64, f64)) {
    let mut random = Rng::with_seed(1);
    // Few significant bits make exact results common, and close exponents make cancellation so.
    let mut number = || {
        let fraction = random.u64(..) >> 12 & u64::MAX << random.usize(..53);
        fraction | (1000 + random.usize(..60) as u64) << 52 | random.u64(..) << 63
    };
    let records: Vec<[u64; N]> = (0..4096)
        .map(|_| std::array::from_fn(|_| number()))
        .collect();
    let [down, up, zero] = ["rm", "rp", "rz"]
        .map(|mode| evaluate(&format!("{name}.{mode}.f64"), "b64", "b64", &records));
    for (index, record) in records.iter().enumerate() {
        let (nearest, error) = nearest_and_error(record.map(f64::from_bits));
        let below = if error < 0.0 {
            nearest.next_down()
        } else {
            nearest
        };
        let above = if error > 0.0 {
            nearest.next_up()
        } else {
            nearest
        };
        let expected = [below, above, if nearest < 0.0 { above } else { below }];
        let found = [down[index], up[index], zero[index]].map(f64::from_bits);
        assert!(
            found == expected || nearest.is_nan() && found[0].is_nan(),
            "{name} {record:x?}"
        );
    }
}

#[test]
fn directed_arithmetic_brackets_the_exact_result() {
    check_directed("mul", |[a, b]| (a * b, a.mul_add(b, -(a * b))));
    check_directed("div", |[a, b]| {
        (a / b, (-(a / b)).mul_add(b, a) * b.signum())
    });
    check_directed("sqrt", |[a]| (a.sqrt(), (-a.sqrt()).mul_add(a.sqrt(), a)));
    check_directed("add", |[a, b]| {
        let (large, small) = if a.abs() > b.abs() { (a, b) } else { (b, a) };
        (a + b, small - ((a + b) - large))
    });
}

/// From `f32` the interpreter rounds by bit tricks, and from `f64` by its general routine.
#[test]
fn both_ways_of_rounding_to_sixteen_bits_agree() {
    let mut random = Rng::with_seed(2);
    let singles: Vec<f32> = (0..1 << 16)
        .map(|high: u32| {
            f32::from_bits(
                high << 16 | random.u64(..) as u32 & 0xffff << random.usize(..17) & 0xffff,
            )
        })
        .map(|value| if value.is_nan() { 0.0 } else { value })
        .collect();
    let narrow: Vec<_> = singles
        .iter()
        .map(|value| [value.to_bits().into()])
        .collect();
    let wide: Vec<_> = singles
        .iter()
        .map(|&value| [f64::from(value).to_bits()])
        .collect();
    for to in ["f16", "bf16"] {
        let from_single = evaluate(&format!("cvt.rn.{to}.f32"), "b32", "b16", &narrow);
        assert!(
            from_single == evaluate(&format!("cvt.rn.{to}.f64"), "b64", "b16", &wide),
            "{to}"
        );
    }
}

#[test]
fn every_finite_half_widens_exactly() {
    let halves: Vec<_> = (0..0x7c00).map(|bits| [bits]).collect();
    for ([bits], found) in halves
        .iter()
        .zip(evaluate("cvt.f32.f16", "b16", "b32", &halves))
    {
        let (exponent, fraction) = ((bits >> 10) as i32, (bits & 0x3ff) as f32 / 1024.0);
        let expected = if exponent == 0 {
            fraction * 2f32.powi(-14)
        } else {
            (1.0 + fraction) * 2f32.powi(exponent - 15)
        };
        assert_eq!(f32::from_bits(found as u32), expected);
    }
}
