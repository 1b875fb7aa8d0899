//! Operations at the operands for which SPIR-V promises nothing, against Rust's own.

use fastrand::Rng;
use warpforth::Device;

use crate::support::{Outcome, Suite, compile};

pub fn register(suite: &mut Suite) {
    tests!(suite.on_devices: f32_denormals_are_converted, a_rounding_survives_widening);
    tests!(suite.on_devices: integer_edges, float_edges, rounding_to_16_bits, widening_16_bits);
}

/// Forth that takes two cells to one, and what it should give.
type Case = (&'static str, fn(i64, i64) -> i64);

/// Runs each case on each pair. The operands come from memory, so nothing is folded.
fn check(device: &Device, header: &str, cases: &[Case], pairs: &[[i64; 2]]) -> Outcome {
    let mut text = format!(
        "\\! kernel edges\n\\! param PAIRS i64[N,2] in\n\\! param OUT i64[N,{}] out\n\
         \\! param N i64\n\\! threads N\n\\! allow float-on-integer integer-on-float nan-test\n{header}\n\
         PAIRS GLOBAL-ID 0 AT@  PAIRS GLOBAL-ID 1 AT@ {{ a b -- }}\n",
        cases.len()
    );
    for (column, (forth, _)) in cases.iter().enumerate() {
        text += &format!("a b {forth}  OUT GLOBAL-ID {column} AT!\n");
    }
    let mut out = vec![0_i64; pairs.len() * cases.len()];
    let count = pairs.len() as i64;
    compile(&text)
        .call(args![pairs.as_flattened(), &mut out, count])
        .launch(device)?;
    for (&[a, b], row) in pairs.iter().zip(out.chunks(cases.len())) {
        for ((forth, expected), &found) in cases.iter().zip(row) {
            assert_eq!(found, expected(a, b), "{a:#x} {b:#x} {forth}");
        }
    }
    Ok(())
}

fn all_pairs(values: &[i64]) -> Vec<[i64; 2]> {
    let with_each = |&a| values.iter().map(move |&b| [a, b]);
    values.iter().flat_map(with_each).collect()
}

fn integer_edges(device: &Device) -> Outcome {
    let cases: [Case; 11] = [
        ("nonzero /", |a, b| a.wrapping_div(nonzero(b))),
        ("nonzero MOD", |a, b| a.wrapping_rem(nonzero(b))),
        ("DROP 7 MOD", |a, _| a % 7),
        ("LSHIFT", |a, b| a.unbounded_shl(count(b))),
        ("RSHIFT", |a, b| (a as u64).unbounded_shr(count(b)) as i64),
        ("ARSHIFT", |a, b| a.unbounded_shr(count(b))),
        ("M* NIP", |a, b| {
            ((i128::from(a) * i128::from(b)) >> 64) as i64
        }),
        ("UM* NIP", |a, b| {
            ((u128::from(a as u64) * u128::from(b as u64)) >> 64) as i64
        }),
        ("XOR POPCOUNT", |a, b| (a ^ b).count_ones().into()),
        ("AND CLZ", |a, b| (a & b).leading_zeros().into()),
        ("AND CTZ", |a, b| (a & b).trailing_zeros().into()),
    ];
    let mut random = Rng::with_seed(6);
    let mut values = vec![
        0,
        1,
        -1,
        7,
        -7,
        -10,
        63,
        64,
        65,
        1 << 32,
        i64::MIN,
        i64::MAX,
    ];
    values.extend((0..8).map(|_| random.i64(..)));
    check(
        device,
        ": nonzero  DUP 0= 1 AND OR ;",
        &cases,
        &all_pairs(&values),
    )
}

fn nonzero(divisor: i64) -> i64 {
    divisor | i64::from(divisor == 0)
}

fn count(cell: i64) -> u32 {
    (cell as u64).min(64) as u32
}

fn float_edges(device: &Device) -> Outcome {
    let cases: [Case; 10] = [
        ("FMIN tidy", |a, b| {
            if is_nan(a) || is_nan(b) {
                NAN
            } else {
                least(a, b)
            }
        }),
        ("FMAX tidy", |a, b| {
            if is_nan(a) || is_nan(b) {
                NAN
            } else {
                greatest(a, b)
            }
        }),
        ("FMINNUM tidy", |a, b| {
            tidy(float(least(unless_nan(a, b), unless_nan(b, a))))
        }),
        ("FMAXNUM tidy", |a, b| {
            tidy(float(greatest(unless_nan(a, b), unless_nan(b, a))))
        }),
        ("F<>", |a, b| {
            -i64::from(float(a).partial_cmp(&float(b)).is_some_and(|o| o.is_ne()))
        }),
        ("DROP FABS tidy", |a, _| tidy(float(a).abs())),
        ("F* tidy", |a, b| tidy(float(a) * float(b))),
        ("DROP 0.0 F* tidy", |a, _| tidy(float(a) * 0.0)),
        ("DROP FSQRT DUP F=", |a, _| -i64::from(float(a) >= 0.0)),
        ("DROP F>S", |a, _| {
            if is_nan(a) { i64::MIN } else { float(a) as i64 }
        }),
    ];
    let limit = 2_f64.powi(63);
    let sizes = [0.0, 1.5, limit.next_down(), limit, f64::INFINITY, f64::NAN];
    let values = sizes.map(|size| [size, -size].map(|value| value.to_bits() as i64));
    let header = ": tidy  DUP DUP F= 0= OR ;";
    check(device, header, &cases, &all_pairs(values.as_flattened()))
}

fn a_rounding_survives_widening(device: &Device) -> Outcome {
    let kernel = compile(
        "\\! kernel widen\n\\! param X i32[N] in\n\\! param Y f64[N] out\n\\! float f32
         \\! threads N
         X GLOBAL-ID TH@ S>F  Y GLOBAL-ID TH!",
    );
    // Each is nearer to the f32 toward zero, which any driver's rounding then gives.
    let x = [(1 << 30) + 2, -(1 << 25) - 1, 7];
    let mut y = [0.0; 3];
    kernel.call(args![&x, &mut y]).launch(device)?;
    assert_eq!(y, x.map(|number| f64::from(number as f32)));
    Ok(())
}

fn f32_denormals_are_converted(device: &Device) -> Outcome {
    let cases: [Case; 1] = [("DROP SINGLE F32!  SINGLE F32@", |a, _| {
        tidy((float(a) as f32).into())
    })];
    let units = [
        0.0,
        0.4,
        0.5,
        0.6,
        1.5,
        2.5,
        77.0,
        8_388_607.4,
        8_388_607.5,
        1e9,
        1e200,
    ];
    let sizes = units.map(|units| units * 2_f64.powi(-149));
    let pairs = sizes.map(|size| [size, -size].map(|value| [tidy(value), 0]));
    check(
        device,
        "\\! private SINGLE f32\n\\! float f64",
        &cases,
        pairs.as_flattened(),
    )
}

/// What `tidy` makes of every NaN.
const NAN: i64 = -1;

fn tidy(number: f64) -> i64 {
    if number.is_nan() {
        NAN
    } else {
        number.to_bits() as i64
    }
}

fn float(cell: i64) -> f64 {
    f64::from_bits(cell as u64)
}

fn is_nan(cell: i64) -> bool {
    float(cell).is_nan()
}

fn unless_nan(cell: i64, otherwise: i64) -> i64 {
    if is_nan(cell) { otherwise } else { cell }
}

fn least(a: i64, b: i64) -> i64 {
    std::cmp::min_by(a, b, |&a, &b| float(a).total_cmp(&float(b)))
}

fn greatest(a: i64, b: i64) -> i64 {
    std::cmp::max_by(a, b, |&a, &b| float(a).total_cmp(&float(b)))
}

/// A 16-bit format: its words' prefix, and its fraction bits.
const FORMATS: [(&str, i32); 2] = [("HF", 10), ("BF", 7)];

/// The value of a format's bits, taking the infinity for one more number.
fn magnitude(bits: u16, fraction: i32) -> f64 {
    let bias = (1 << (14 - fraction)) - 1;
    let (exponent, units) = (
        i32::from(bits) >> fraction,
        i32::from(bits) % (1 << fraction),
    );
    let leading_one = if exponent == 0 { 0 } else { 1 << fraction };
    f64::from(leading_one + units) * 2_f64.powi(exponent.max(1) - bias - fraction)
}

fn infinity(fraction: i32) -> u16 {
    0x7FFF >> fraction << fraction
}

/// Numbers at, just below and just above the midpoint between neighbours, from both widths.
fn rounding_to_16_bits(device: &Device) -> Outcome {
    for ((prefix, fraction), width) in FORMATS.into_iter().flat_map(|f| [(f, 32), (f, 64)]) {
        let encode = |number: f64| match width {
            32 => i64::from((number as f32).to_bits()),
            _ => number.to_bits() as i64,
        };
        let top = infinity(fraction);
        let mut cases = vec![(encode(-0.0), 0x8000), (encode(f64::INFINITY), top), (1, 0)];
        for below in (0..top)
            .step_by(37)
            .chain([1, (1 << fraction) - 1, top - 1])
        {
            let middle = (magnitude(below, fraction) + magnitude(below + 1, fraction)) / 2.0;
            let (tie, even) = (encode(middle), below.next_multiple_of(2));
            cases.extend([(tie - 1, below), (tie, even), (tie + 1, below + 1)]);
            cases.push((encode(-middle), even | 0x8000));
        }
        let (cells, expected): (Vec<i64>, Vec<u16>) = cases.into_iter().unzip();
        let kernel = compile(&format!(
            "\\! kernel round\n\\! param CELLS-IN i64[N] in\n\\! param OUT u16[N] out\n\
             \\! threads N\n\\! float f{width}\n\\! allow access-type float-on-integer\n\
             CELLS-IN GLOBAL-ID TH@  OUT GLOBAL-ID TH {prefix}!"
        ));
        let mut out = vec![0_u16; cells.len()];
        kernel.call(args![&cells, &mut out]).launch(device)?;
        assert_eq!(out, expected, "{prefix}! from f{width}");
    }
    Ok(())
}

fn widening_16_bits(device: &Device) -> Outcome {
    let kernel = compile(
        r"\! kernel widen
        \! param OUT f32[N] out
        \! private HALF u16
        \! allow access-type
        \! threads N
        GLOBAL-ID HALF 0 TH!  HALF HF@  OUT GLOBAL-ID TH!",
    );
    let mut out = vec![0_f32; 1 << 16];
    kernel.call(args![&mut out]).launch(device)?;
    for (bits, found) in (0..=u16::MAX).zip(out) {
        let size = match bits & 0x7FFF {
            0x7C00 => f64::INFINITY,
            0x7C01.. => f64::NAN,
            finite => magnitude(finite, 10),
        };
        let expected = if bits & 0x8000 == 0 { size } else { -size };
        assert_eq!(tidy(found.into()), tidy(expected), "{bits:#x}");
    }
    Ok(())
}
