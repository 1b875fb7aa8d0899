//! Checks how names are used, in all code: a definition that no kernel calls, too.

mod habits;
mod look_alike;
mod slips;
mod unknown;

use std::collections::BTreeSet;

use super::program::IndexUse;
use super::{EntryId, Program, Scope};
use crate::declare::Declarations;
use crate::diagnostic::{Diagnostic, Lint, Report, quote};
use crate::source::Span;

pub(crate) use look_alike::look_alike;
pub(crate) use slips::find_slips;
pub(crate) use unknown::unknown_words;

/// Reports unknown words, and warns of unused parameters and hidden indices.
pub(crate) fn check_names(program: &Program, kernels: &[Declarations], report: &mut Report) {
    for &(name, span) in unknown_words(program) {
        report.add(unknown::explain(name, span, program, report));
    }

    let mut warnings = program.usage.lints.clone();
    warnings.extend(hidden_indices(program, kernels, report));
    if !report.has_errors() {
        warnings.extend(unused_parameters(program, kernels));
    }
    for (scope, warning) in warnings {
        let allows = |kernel: &Declarations| kernel.allows(warning.name.as_deref().unwrap_or(""));
        let is_allowed = match scope {
            Scope::File => kernels.iter().any(allows),
            Scope::Kernel(kernel) => allows(&kernels[kernel as usize]),
        };
        if !is_allowed {
            report.add(warning);
        }
    }
}

fn unused_parameters(program: &Program, kernels: &[Declarations]) -> Vec<(Scope, Diagnostic)> {
    let mut is_used = vec![false; program.dictionary.entries().len()];
    for &(name, _) in &program.usage.names {
        if let Some(id) = program.dictionary.visible_entry(name) {
            is_used[id.index()] = true;
        }
    }
    let mut warnings = Vec::new();
    for kernel in kernels {
        let is_unused =
            |id: &&EntryId| !is_used[id.index()] && !kernel.used_in_extents.contains(id);
        for &id in kernel.params.iter().filter(is_unused) {
            let entry = program.dictionary.entry(id);
            let message = format!("the parameter {} is never used", quote(&entry.name));
            warnings.push((
                entry.scope,
                Diagnostic::warning(Lint::UnusedParameter, entry.span, message),
            ));
        }
    }
    warnings
}

/// A hidden index was probably meant if nothing else reads the index of its loop.
fn hidden_indices(
    program: &Program,
    kernels: &[Declarations],
    report: &Report,
) -> Vec<(Scope, Diagnostic)> {
    let entry = |each: &IndexUse| program.dictionary.visible_entry(each.name);
    let uses = || program.usage.indices.iter();
    let is_real = |each: &&IndexUse| each.local.is_none() && entry(each).is_none();
    let mut settled: BTreeSet<Span> = uses()
        .filter(is_real)
        .map(|each| each.counted_loop)
        .collect();

    let mut warnings = Vec::new();
    for each in uses() {
        let scalar = entry(each).filter(|&id| match each.name.scope {
            Scope::Kernel(kernel) => kernels[kernel as usize].is_scalar(id),
            Scope::File => false,
        });
        let hider = each
            .local
            .or(scalar.map(|id| program.dictionary.entry(id).span));
        let is_bound_inside = each.local.is_some_and(|local| local > each.counted_loop);
        if let Some(hider) = hider.filter(|_| !is_bound_inside && settled.insert(each.counted_loop))
        {
            let message = format!(
                "{} is not the loop's index here",
                quote(report.text(each.span))
            );
            let warning = Diagnostic::warning(Lint::HiddenIndex, each.span, message)
                .label(hider, "this name hides the index, in any letter case")
                .label(each.counted_loop, "nothing reads this loop's index")
                .help("rename it");
            warnings.push((each.name.scope, warning));
        }
    }
    warnings
}
