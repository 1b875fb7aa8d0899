//! Compiles a kernel once for each combination of its `types`.
//!
//! A type decides what `[IF]` parses and what a constant is, so each instance starts from the text.

use crate::compile::{Kernel, Outcome, compile};
use crate::options::Options;
use crate::overrides::{combinations, compile_with};
use crate::source::{Loader, Source};
use crate::variants::add_variants;

/// Compiles every kernel of a source. Each has an instance for each combination of its types, and
/// so just one unless it is generic. Each instance holds its own variants.
pub fn compile_instances(
    source: Source,
    options: &Options,
    loader: &mut dyn Loader,
) -> Outcome<Vec<Vec<Kernel>>> {
    let Outcome { value, mut report } = compile(source.clone(), options, loader);
    let Some(firsts) = value else {
        return Outcome {
            value: None,
            report,
        };
    };
    let mut kernels = Vec::new();
    for (index, first) in (0..).zip(firsts) {
        let types = first.declaration.types.clone();
        let mut instances = vec![(first, Vec::new())];
        let choices = combinations(types.iter().map(|generic| &generic.choices));
        for choice in choices.into_iter().skip(1) {
            let names = types.iter().map(|generic| generic.name.clone());
            let overrides: Vec<_> = names
                .zip(choice.iter().map(|it| it.name().into()))
                .collect();
            let outcome = compile_with(source.clone(), options, index, &overrides, loader);
            let Some(kernel) = outcome.value else {
                return Outcome {
                    value: None,
                    report: outcome.report,
                };
            };
            report.absorb(outcome.report);
            instances.push((kernel, overrides));
        }
        for (kernel, types) in &mut instances {
            if let Err(report) =
                add_variants(kernel, index, types, &source, options, loader, &mut report)
            {
                return Outcome {
                    value: None,
                    report: *report,
                };
            }
        }
        kernels.push(instances.into_iter().map(|(kernel, _)| kernel).collect());
    }
    Outcome {
        value: Some(kernels),
        report,
    }
}
