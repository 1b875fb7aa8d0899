//! Compiles a kernel again with other values for its constants, as `types` and `variants` both do.

use crate::compile::{Kernel, Outcome, compile};
use crate::options::Options;
use crate::source::{Loader, Source};

/// Compiles the kernel at one position with further overrides, which each diagnostic then names.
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
    let Outcome { value, mut report } = compile(source, &options, loader);
    for diagnostic in &mut report.diagnostics {
        diagnostic.notes.push(note(overrides));
    }
    let value = value.and_then(|kernels| kernels.into_iter().next());
    Outcome { value, report }
}

/// Tells the reader of a diagnostic which combination it is about.
pub(crate) fn note(overrides: &[(String, String)]) -> String {
    let settings = (overrides.iter()).map(|(name, value)| format!("`{name}` is {value}"));
    format!("this is where {}", Vec::from_iter(settings).join(" and "))
}

/// Every way to choose one item from each list, with the last changing fastest.
pub(crate) fn combinations<'a, T: Copy + 'a>(
    lists: impl Iterator<Item = &'a Vec<T>>,
) -> Vec<Vec<T>> {
    lists.fold(vec![Vec::new()], |chosen, list| {
        let longer = (chosen.iter())
            .flat_map(|start| list.iter().map(move |&item| [&start[..], &[item]].concat()));
        longer.collect()
    })
}
