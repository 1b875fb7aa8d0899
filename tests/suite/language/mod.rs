//! What Forth code computes.

mod atomics;
mod collectives;
mod programs;
mod reductions;
mod tables;

use warpforth::Device;
use warpforth_core::{NoFiles, Source};

use crate::support::{Outcome, Suite, TestKernel, options, vulkan};

pub fn register(suite: &mut Suite) {
    for device in ["cpu", "cuda"] {
        let name = "language::every_word_has_an_example_that_holds";
        suite.on_device(device, name, every_word_has_an_example_that_holds);
    }
    atomics::register(suite);
    collectives::register(suite);
    programs::register(suite);
    reductions::register(suite);
    tables::register(suite);
}

fn every_word_has_an_example_that_holds(device: &Device) -> Outcome {
    let failures = warpforth_core::examples()
        .into_iter()
        .filter_map(|(word, example)| {
            let Some(example) = example else {
                return Some(format!("{word} has no example\n"));
            };
            let uses_word = example
                .code
                .split(' ')
                .any(|each| each.eq_ignore_ascii_case(word));
            let directives: String = example
                .directives
                .iter()
                .map(|each| format!("\\! {each}\n"))
                .collect();
            let result = match uses_word {
                true => check_stack(device, 3, &(directives + example.code), example.leaves),
                false => Err("its example does not use it".into()),
            };
            Some(format!("{word}: {}\n", result.err()?))
        });
    fail_with(failures.collect())
}

fn fail_with(failures: String) -> Outcome {
    if failures.is_empty() {
        Ok(())
    } else {
        Err(failures.into())
    }
}

/// Runs a body, which may have directives, and compares the first thread's stack with literals.
///
/// The body can use `ZERO`, whose value the compiler does not know. If it declares a parameter,
/// that is an `i64` array of zeros, or an `i64` to `reduce` into.
fn check_stack(device: &Device, level: u8, body: &str, expected: &str) -> Result<(), String> {
    let expected: Vec<&str> = expected.split_whitespace().collect();
    let is_float = |literal: &str| !literal.starts_with('$') && literal.contains(['.', 'e']);
    let mut locals = String::new();
    let mut stores = String::new();
    for (index, literal) in expected.iter().enumerate() {
        locals += &format!("cell{index} ");
        stores += &format!(
            "cell{index} RESULTS {index} TH {} ",
            if is_float(literal) { "F!" } else { "!" }
        );
    }
    let text = format!(
        "\\! kernel case\n\\! param RESULTS i64[]\n\\! param ZERO i64\n\
         \\! allow unused-parameter nothing-stored\n{body}\n\
         {{ {locals}}}  DEPTH ABORT\" cells are left over\"\n\
         TID-X TID-Y OR TID-Z OR 0= IF {stores} THEN"
    );
    let outcome = warpforth_core::compile(
        Source::new("case.forth", text),
        &options(level),
        &mut NoFiles,
    );
    let kernel = match outcome.value {
        Some(mut kernels) if outcome.report.diagnostics().is_empty() => {
            TestKernel::new(kernels.remove(0))
        }
        _ => return Err(outcome.report.to_string()),
    };

    vulkan::validate(&kernel).map_err(|refusal| format!("{refusal:?}"))?;

    let (mut results, mut scratch) = (vec![0_i64; expected.len()], vec![0_i64; 16]);
    let count = kernel.info.signature.params.len();
    let args = match body.contains(" reduce ") {
        true => args![&mut results, 0_i64, &mut scratch[0]],
        false => args![&mut results, 0_i64, &mut scratch],
    };
    let launch = kernel.call(args.into_iter().take(count)).grid(1);
    let launch = if body.contains("\\! block") {
        launch
    } else {
        launch.block(1)
    };
    match launch.launch(device) {
        Err(warpforth::Error::Unsupported(why)) if why.contains("needs a Hopper GPU") => {
            return Ok(());
        }
        launched => launched.map_err(|error| error.to_string())?,
    }

    for (literal, bits) in expected.into_iter().zip(results) {
        let (float, wanted_float) = (f64::from_bits(bits as u64), literal.parse::<f64>());
        match literal.strip_prefix('$') {
            Some(hex) if u64::from_str_radix(hex, 16) == Ok(bits as u64) => {}
            None if !is_float(literal) && literal.parse() == Ok(bits) => {}
            None if is_float(literal)
                && wanted_float
                    .is_ok_and(|wanted| (float - wanted).abs() <= 1e-12 * wanted.abs()) => {}
            _ => {
                return Err(format!(
                    "expected {literal}, but got {bits} (${bits:X}, {float:?})"
                ));
            }
        }
    }
    Ok(())
}
