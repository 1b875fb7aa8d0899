//! Holds each maths function to the error that its documentation states.
//!
//! `WARPFORTH_MATHS_SAMPLES=10000000` makes the sweep longer, and prints what it finds.

mod functions;
mod inputs;

use std::env;

use warpforth::{Device, Element};

use crate::support::{Outcome, Suite, compile};
use functions::{FUNCTIONS, Function};

const QUICK_SAMPLES: usize = 4000;

pub fn register(suite: &mut Suite) {
    for function in &FUNCTIONS {
        register_width::<f32>(suite, function);
        register_width::<f64>(suite, function);
    }
    tests!(suite.on_devices: fast_maths_is_close, closeness_follows_the_standard);
    tests!(suite.on_devices: fast_maths_reaches_only_its_token);
    tests!(suite.test: every_stated_error_is_measured);
}

fn register_width<T: Float>(suite: &mut Suite, function: &'static Function) {
    let name = format!("maths::{}::{}", function.phrase, T::NAME);
    suite.on_cpu(&name, |cpu| keeps_its_stated_error::<T>(cpu, function));
    suite.on_device("cuda", &name, |gpu| agrees_with_the_cpu::<T>(gpu, function));
    // Vulkan may flush denormals, and need not fuse FMA.
    suite.on_device("vulkan", &name, |device| {
        is_close::<T>(device, function, "strict", 1000.0 * T::EPSILON)
    });
}

fn keeps_its_stated_error<T: Float>(device: &Device, function: &Function) -> Outcome {
    let long_sweep = env::var("WARPFORTH_MATHS_SAMPLES").ok();
    let samples = long_sweep
        .as_deref()
        .map_or(Ok(QUICK_SAMPLES), str::parse)?;
    let points = inputs::everywhere::<T>(function, samples);
    let results = evaluate(device, function, "strict", &points)?;

    let errors = points.iter().zip(results).map(|(&point, result)| {
        let expected = function.expected(point);
        (distance(result, expected), point, result, expected)
    });
    let (worst, point, result, expected) = errors.max_by_key(|error| error.0).ok_or("no points")?;
    let finding = format!(
        "{} in {}: {worst} ulp at {point:?}, {result:?} for {expected:?}",
        function.phrase,
        T::NAME
    );
    if long_sweep.is_some() {
        println!("{finding}");
    }
    let stated = stated_error::<T>(function.word())?;
    assert!(worst <= stated, "{finding}, but {stated} is stated");
    Ok(())
}

fn agrees_with_the_cpu<T: Float>(device: &Device, function: &Function) -> Outcome {
    let points = inputs::everywhere::<T>(function, QUICK_SAMPLES);
    let results = evaluate(device, function, "strict", &points)?;
    let on_cpu = evaluate(&Device::cpu(), function, "strict", &points)?;
    for ((point, result), expected) in points.iter().zip(results).zip(on_cpu) {
        let message = format!("{result:?} for {expected:?} at {point:?}");
        assert_eq!(distance(result, expected), 0, "{message}");
    }
    Ok(())
}

fn fast_maths_is_close(device: &Device) -> Outcome {
    let is_approximated = |function: &&Function| {
        warpforth_core::explain(function.word()).is_ok_and(|text| text.contains("math fast"))
    };
    let approximated: Vec<_> = FUNCTIONS.iter().filter(is_approximated).collect();
    assert!(!approximated.is_empty());
    // The hardware's tanh, the roughest of them, has 11 good bits.
    let check = |function| is_close::<f32>(device, function, "fast", 1e-3);
    approximated.into_iter().try_for_each(check)
}

fn fast_maths_reaches_only_its_token(device: &Device) -> Outcome {
    const WORDS: &str = ": curve ( r1 -- r2 )  DUP FEXP SWAP FSQRT F/ ;";
    let approximations = ["ex2.approx", "sqrt.approx", "rcp.approx"];
    for (settings, phrase, is_fast) in [
        ("float f32", "' curve FAST-MATH", true),
        ("float f64", "[: ['] curve FAST-MATH ;] IN-F32", true),
        ("float f64", "' curve FAST-MATH", false),
        ("float f32", "[: ;] FAST-MATH curve", false),
        ("float f32", "[: ['] curve STRICT-MATH ;] FAST-MATH", false),
        ("math fast", "' curve STRICT-MATH", false),
    ] {
        let text = format!(
            "{WORDS}\n\\! kernel apply\n\\! param X f32[N]\n\\! {settings}\n\\! threads N
             X GLOBAL-ID TH@  {phrase}  X GLOBAL-ID TH!"
        );
        let kernel = compile(&text);
        let found = approximations.map(|instruction| kernel.ptx.contains(instruction));
        assert_eq!(found, [is_fast; 3], "{phrase} under {settings}");

        let points = [0.1_f32, 0.75, 1.0, 3.0, 9.5];
        let mut results = points;
        kernel.call(args![&mut results]).launch(device)?;
        for (point, result) in points.map(f64::from).into_iter().zip(results) {
            let error = f64::from(result) / (point.exp() / point.sqrt()) - 1.0;
            assert!(error.abs() < 1e-5, "{phrase} at {point}: {result}");
        }
    }
    Ok(())
}

fn is_close<T: Float>(device: &Device, function: &Function, math: &str, tolerance: f64) -> Outcome {
    let points = inputs::tame::<T>(function);
    let results = evaluate(device, function, math, &points)?;
    for (&point, result) in points.iter().zip(results) {
        let (result, expected) = (result.widen(), function.expected(point).widen());
        let close = (result - expected).abs() <= tolerance * expected.abs().max(1.0);
        let phrase = function.phrase;
        assert!(close, "{phrase} at {point:?}: {result} for {expected}");
    }
    Ok(())
}

fn closeness_follows_the_standard(device: &Device) -> Outcome {
    let cases = [
        ([1.0, 1.25, 0.5], true),
        ([1.0, 1.5, 0.5], false),
        ([100.0, 101.0, -0.01], true),
        ([1.0, 2.0, -0.01], false),
        ([3.0, 3.0, 0.0], true),
        ([0.0, -0.0, 0.0], false),
        ([f64::NAN, 1.0, 1.0], false),
    ];
    let kernel = compile(
        "\\! kernel close\n\\! param X f64[3] in\n\\! param FLAG i64[1] out\n\\! threads 1
         X 0 TH@  X 1 TH@  X 2 TH@  F~  FLAG !",
    );
    for (operands, close) in cases {
        let mut flag = [7_i64];
        kernel.call(args![&operands, &mut flag]).launch(device)?;
        assert_eq!(flag, [-i64::from(close)], "{operands:?}");
    }
    Ok(())
}

fn every_stated_error_is_measured() -> Outcome {
    let mut measured: Vec<_> = FUNCTIONS.iter().map(Function::word).collect();
    measured.dedup();
    let reference = warpforth_core::word_reference();
    assert_eq!(reference.matches(" ulp in f32").count(), measured.len());
    Ok(())
}

fn evaluate<T: Float>(
    device: &Device,
    function: &Function,
    math: &str,
    points: &[[T; 2]],
) -> warpforth::Result<Vec<T>> {
    let operands = ["XY GLOBAL-ID 2* TH@", "XY GLOBAL-ID 2* 1+ TH@"];
    let (operands, phrase, width) = (
        operands[..function.arity()].join(" "),
        function.phrase,
        T::NAME,
    );
    let kernel = compile(&format!(
        "\\! kernel apply\n\\! param XY {width}[] in\n\\! param RESULT {width}[N] out
         \\! math {math}\n\\! threads N
         {operands} {phrase}  RESULT GLOBAL-ID TH!"
    ));
    let mut results = vec![T::narrow(0.0); points.len()];
    let launch = kernel.call(args![points.as_flattened(), &mut results]);
    launch.launch(device)?;
    Ok(results)
}

/// Reads a word's bound from its line "Error: 1 ulp in f32, 2 in f64."
fn stated_error<T: Float>(word: &str) -> Result<u64, String> {
    let text = warpforth_core::explain(word)?;
    let bound = text
        .split_once("Error: ")
        .and_then(|(_, bounds)| bounds.split_once(&format!(" in {}", T::NAME)))
        .and_then(|(before, _)| before.rsplit(' ').find_map(|word| word.parse().ok()));
    bound.ok_or_else(|| format!("no error is stated in: {text}"))
}

/// The number of steps from one float to the other. NaNs, infinities and signs must match exactly.
fn distance<T: Float>(result: T, expected: T) -> u64 {
    let (wide_result, wide_expected) = (result.widen(), expected.widen());
    if wide_result.is_nan() && wide_expected.is_nan() {
        return 0;
    }
    let kind = |x: f64| (x.is_nan(), x.is_infinite(), x.is_sign_negative());
    match kind(wide_result) == kind(wide_expected) {
        true => result.bits().abs_diff(expected.bits()),
        false => u64::MAX,
    }
}

/// `f32` or `f64`.
trait Float: Element + Copy + std::fmt::Debug {
    const NAME: &str;
    const EPSILON: f64;
    const MAX: f64;
    const MIN_POSITIVE: f64;

    fn narrow(wide: f64) -> Self;
    fn widen(self) -> f64;
    fn from_low_bits(bits: u64) -> Self;
    fn bits(self) -> u64;
}

macro_rules! float {
    ($float:ident) => {
        impl Float for $float {
            const NAME: &str = stringify!($float);
            const EPSILON: f64 = $float::EPSILON as f64;
            const MAX: f64 = $float::MAX as f64;
            const MIN_POSITIVE: f64 = $float::MIN_POSITIVE as f64;

            fn narrow(wide: f64) -> Self {
                wide as Self
            }

            fn widen(self) -> f64 {
                self.into()
            }

            fn from_low_bits(bits: u64) -> Self {
                Self::from_bits(bits as _)
            }

            fn bits(self) -> u64 {
                self.to_bits().into()
            }
        }
    };
}

float!(f32);
float!(f64);
