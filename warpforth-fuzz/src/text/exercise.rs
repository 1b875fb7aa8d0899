//! Puts one text through the compiler. Each function tells whether the text was accepted, and
//! panics if it was mishandled.

use fastrand::Rng;
use warpforth::__private::sim;
use warpforth_core::{DebugInfo, Listing, NoFiles, Options, Outcome, Source};

use crate::numbers::pick;

pub(super) fn forth(source: Source, rng: &mut Rng) -> bool {
    let mut options = Options::default();
    options.verify = true;
    options.opt_level = pick(rng, &[0, 1, 2, 3, 3, 3]);
    options.debug_info = pick(rng, &[DebugInfo::None, DebugInfo::Lines, DebugInfo::Full]);
    options.dynamic_stack_fallback = rng.bool();
    match rng.u8(..10) {
        0 => reported(warpforth_core::interface(source, &options, &mut NoFiles)).is_some(),
        1 | 2 => {
            let listing = pick(rng, &[Listing::Ast, Listing::Stack, Listing::Ir]);
            let outcome = warpforth_core::list(source, listing, &options, &mut NoFiles);
            reported(outcome).is_some()
        }
        _ => {
            let kernels = reported(warpforth_core::compile(source, &options, &mut NoFiles));
            for kernel in kernels.iter().flatten() {
                sim::Module::parse(&kernel.ptx).expect("the interpreter reads the PTX");
            }
            kernels.is_some()
        }
    }
}

pub(super) fn ir(source: Source, names: &[&str], rng: &mut Rng) -> bool {
    let Some(printed) = reported(warpforth_core::optimise_ir(source.clone(), &[])) else {
        return false;
    };
    let again = reported(warpforth_core::optimise_ir(
        Source::new("printed", &printed),
        &[],
    ));
    assert!(
        again == Some(printed),
        "printed IR does not read back as itself"
    );
    let passes: Vec<&str> = (0..rng.usize(1..4)).map(|_| pick(rng, names)).collect();
    let outcome = warpforth_core::optimise_ir(source, &passes);
    assert!(
        outcome.value.is_some(),
        "{}with the passes {passes:?}",
        outcome.report
    );
    true
}

/// The value, once every diagnostic has been written out.
fn reported<T>(Outcome { value, report }: Outcome<T>) -> Option<T> {
    assert!(
        value.is_some() || report.has_errors(),
        "a failure comes with no error"
    );
    for diagnostic in report.diagnostics() {
        assert!(!report.render(diagnostic, false).is_empty());
    }
    value
}
