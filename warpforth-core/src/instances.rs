//! Compiles a kernel once for each combination of its `types`.
//!
//! A type decides what `[IF]` parses and what a constant is, so each instance starts from the text.

use warpforth_abi::Element;

use crate::compile::{Kernel, Outcome, compile};
use crate::declare::TypeParam;
use crate::options::Options;
use crate::source::{Loader, Source};
use crate::variants::add_variants;

/// Compiles every kernel of a source. Each has an instance for each of its `combinations`, and so
/// just one unless it is generic. Each instance holds its own variants.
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
        for choice in combinations(&types).into_iter().skip(1) {
            let names = types.iter().map(|generic| generic.name.clone());
            let overrides: Vec<_> = names
                .zip(choice.iter().map(|it| it.name().into()))
                .collect();
            let mut outcome = compile_with(source.clone(), options, index, &overrides, loader);
            let settings = overrides
                .iter()
                .map(|(name, ty)| format!("`{name}` is {ty}"));
            let note = format!("this is where {}", Vec::from_iter(settings).join(" and "));
            for diagnostic in &mut outcome.report.diagnostics {
                diagnostic.notes.push(note.clone());
            }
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

/// Compiles the kernel at one position, with further overrides of its constants.
pub(crate) fn compile_with(
    source: Source,
    options: &Options,
    kernel: u32,
    overrides: &[(String, String)],
    loader: &mut dyn Loader,
) -> Outcome<Kernel> {
    let mut options = options.clone();
    options.only_kernel = Some((kernel, options.constants.len()));
    options.constants.extend_from_slice(overrides);
    let Outcome { value, report } = compile(source, &options, loader);
    let value = value.and_then(|kernels| kernels.into_iter().next());
    Outcome { value, report }
}

/// Every way to choose the types, with the last changing fastest.
pub(crate) fn combinations(types: &[TypeParam]) -> Vec<Vec<Element>> {
    types.iter().fold(vec![Vec::new()], |chosen, generic| {
        let longer = chosen.iter().flat_map(|start| {
            (generic.choices.iter()).map(move |&choice| [&start[..], &[choice]].concat())
        });
        longer.collect()
    })
}
