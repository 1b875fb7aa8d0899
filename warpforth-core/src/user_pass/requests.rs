//! Runs the passes, and gathers the diagnostics and replacements that they ask for.

use super::{KernelView, Operation, Stage, UserPass, operations};
use crate::diagnostic::{Diagnostic, Report, Severity};
use crate::front_end::Parsed;
use crate::gpu::Gpu;
use crate::options::Options;
use crate::pipeline;
use crate::source::{Loader, Source, Span};
use crate::syntax::Replacement;

/// What all the passes have asked for.
#[derive(Default)]
pub(crate) struct Requests {
    /// Sorted by place.
    pub replacements: Vec<Replacement>,
    /// Each with the name of its file, whose index a replacement can change.
    diagnostics: Vec<(String, Diagnostic)>,
}

impl Requests {
    /// Runs each pass on a compilation of its own, which has the replacements of those before it.
    pub fn gather(source: &Source, options: &Options, loader: &mut dyn Loader) -> Requests {
        let is_enabled = |pass: &&UserPass| !options.disabled_passes.contains(&pass.name);
        let mut passes: Vec<&UserPass> = options.user_passes.iter().filter(is_enabled).collect();
        passes.sort_by_key(|pass| pass.stage);

        let mut requests = Requests::default();
        // An error ends the passes, and the final compilation finds it again.
        passes
            .into_iter()
            .try_for_each(|pass| requests.run(pass, source, options, loader));
        requests
    }

    fn run(
        &mut self,
        pass: &UserPass,
        source: &Source,
        options: &Options,
        loader: &mut dyn Loader,
    ) -> Option<()> {
        let report = &mut Report::default();
        let parsed = Parsed::read(source.clone(), options, &self.replacements, loader, report)?;
        let kernels = operations_at(pass.stage, &parsed, options, report)?;

        for (index, operations) in kernels.into_iter().enumerate() {
            let name = parsed.program.kernels[index].name.clone();
            let mut view = KernelView::new(name, operations);
            (pass.run)(&mut view);
            let is_allowed = parsed.allows(index, &pass.name);
            for (severity, operation, message) in view.findings {
                if severity == Severity::Error || !is_allowed {
                    self.diagnose(pass, severity, &operation, message);
                }
            }
            for (operation, text) in view.replacements {
                self.replace(pass, &operation, text);
            }
        }
        Some(())
    }

    fn diagnose(&mut self, pass: &UserPass, severity: Severity, at: &Operation, message: String) {
        let diagnostic = Diagnostic {
            severity,
            name: Some(pass.name.clone().into()),
            ..Diagnostic::error(at.span, message)
        };
        self.diagnostics.push((at.file().into(), diagnostic));
    }

    fn replace(&mut self, pass: &UserPass, operation: &Operation, text: String) {
        let (file, offset) = (operation.file(), operation.span.start);
        // The first replacement of a word stays.
        let Err(position) = Replacement::find(&self.replacements, file, offset) else {
            return;
        };
        let (line, column) = (operation.line(), operation.column());
        let replacement = Replacement {
            file: file.into(),
            offset,
            source: Source::new(format!("{file}:{line}:{column} ({})", pass.name), text),
        };
        self.replacements.insert(position, replacement);
    }

    /// Adds the passes' diagnostics to the report of the final compilation.
    pub fn report(self, report: &mut Report) {
        for (name, mut diagnostic) in self.diagnostics {
            let Span { start, end, .. } = diagnostic.labels[0].span;
            let holds_it = |source: &Source| {
                source.name() == name && source.text().get(start as usize..end as usize).is_some()
            };
            match report.sources.iter().position(holds_it) {
                Some(file) => diagnostic.labels[0].span.file = file as u32,
                None => diagnostic.labels.clear(),
            }
            report.add(diagnostic);
        }
    }
}

/// Each kernel's operations, unless an error comes before the stage.
fn operations_at(
    stage: Stage,
    parsed: &Parsed,
    options: &Options,
    report: &mut Report,
) -> Option<Vec<Vec<Operation>>> {
    if stage == Stage::Early {
        let kernels = parsed.program.kernels.iter();
        let words = kernels.map(|kernel| operations::as_written(&parsed.program, kernel, report));
        return (!report.has_errors()).then(|| words.collect());
    }
    let kernels = parsed
        .lower(options, None, report)?
        .into_iter()
        .map(|lowered| {
            if stage == Stage::AfterInlining {
                return operations::in_function(&lowered.kernel, &lowered.body, report);
            }
            let gpu = Gpu::new(&lowered.kernel, &lowered.body, options);
            let finished =
                pipeline::optimise(lowered.kernel, lowered.body, options).specialise(&gpu);
            let preferred = finished
                .info
                .entries
                .iter()
                .position(|entry| entry.safe)
                .unwrap_or(0);
            operations::in_function(&finished.kernel, &finished.functions[preferred], report)
        });
    Some(kernels.collect())
}
