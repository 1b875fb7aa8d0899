//! Compiles a kernel once for each combination of its `variants`.

use crate::compile::Kernel;
use crate::diagnostic::{Diagnostic, Report};
use crate::options::Options;
use crate::overrides::{combinations, compile_with, note};
use crate::source::{Loader, Source};

/// Gives the kernel at `position`, which was compiled with the overrides `types`, its other variants.
///
/// A combination that does not compile is left out. A value that is then in none is a mistake, and
/// the error is the report of its first failure.
pub(crate) fn add_variants(
    kernel: &mut Kernel,
    position: u32,
    types: &[(String, String)],
    source: &Source,
    options: &Options,
    loader: &mut dyn Loader,
    report: &mut Report,
) -> Result<(), Box<Report>> {
    let lists = kernel.declaration.variants.clone();
    let names = || lists.iter().map(|list| list.name.clone());
    let all = combinations(lists.iter().map(|list| &list.values)).into_iter();
    let mut all = all.map(|values| Vec::from_iter(names().zip(values)));
    kernel.variant = all.next().unwrap_or_default();
    let mut failures = Vec::new();
    for variant in all {
        let own = (variant.iter()).map(|(name, value)| (name.clone(), value.to_string()));
        let overrides = Vec::from_iter(types.iter().cloned().chain(own));
        let mut outcome = compile_with(source.clone(), options, position, &overrides, loader);
        let Some(mut other) = outcome.value else {
            failures.push((variant, outcome.report));
            continue;
        };
        if other.info.signature.params != kernel.info.signature.params {
            let message = "this kernel's parameters must not depend on its `variants`";
            let error = Diagnostic::error(other.declaration.name_span, message);
            outcome.report.add(error.note(note(&overrides)));
            return Err(outcome.report.into());
        }
        report.absorb(outcome.report);
        other.variant = variant;
        kernel.other_variants.push(other);
    }
    let valid = || [&*kernel].into_iter().chain(&kernel.other_variants);
    let is_used = |setting| valid().any(|each| each.variant.contains(setting));
    let hopeless = (failures.iter()).position(|(variant, _)| !variant.iter().all(is_used));
    hopeless.map_or(Ok(()), |index| Err(failures.swap_remove(index).1.into()))
}
