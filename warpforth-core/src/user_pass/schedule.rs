//! Runs each pass once, when the compilation reaches its stage.

use std::collections::VecDeque;

use super::{KernelView, Operation, Stage, UserPass};
use crate::diagnostic::{Diagnostic, Report, Severity};
use crate::front_end::Parsed;
use crate::options::Options;
use crate::source::Source;

/// The passes that have not run yet, and what the others have found.
pub(crate) struct Schedule<'a> {
    pending: VecDeque<&'a UserPass>,
    findings: Vec<Diagnostic>,
}

impl<'a> Schedule<'a> {
    /// Runs `compile` with the enabled passes, and again whenever one has replaced a word.
    pub fn drive<T>(
        options: &'a Options,
        report: &mut Report,
        mut compile: impl FnMut(&mut Self, &mut Report) -> Option<T>,
    ) -> Option<T> {
        let is_enabled = |pass: &&UserPass| !options.disabled_passes.contains(&pass.name);
        let mut pending: Vec<_> = options.user_passes.iter().filter(is_enabled).collect();
        pending.sort_by_key(|pass| pass.stage);
        let mut schedule = Self {
            pending: pending.into(),
            findings: Vec::new(),
        };
        loop {
            let replaced = report.replacements.len();
            let compiled = compile(&mut schedule, report);
            if report.replacements.len() == replaced {
                schedule.findings.into_iter().for_each(|it| report.add(it));
                return compiled;
            }
            *report = report.for_rereading();
        }
    }

    /// Runs the passes of a stage on each kernel's operations. `None` if one has replaced a word,
    /// which ends this compilation.
    pub fn run(
        &mut self,
        stage: Stage,
        parsed: &Parsed,
        report: &mut Report,
        operations: impl Fn(usize, &Report) -> Vec<Operation>,
    ) -> Option<()> {
        let replaced = report.replacements.len();
        while !report.has_errors()
            && let Some(&pass) = self.pending.front().filter(|pass| pass.stage == stage)
        {
            self.pending.pop_front();
            for (index, kernel) in parsed.program.kernels.iter().enumerate() {
                let mut view = KernelView::new(kernel.name.clone(), operations(index, report));
                (pass.run)(&mut view);
                for (severity, operation, message) in view.findings {
                    if severity == Severity::Error || !parsed.allows(index, &pass.name) {
                        self.findings.push(Diagnostic {
                            severity,
                            name: Some(pass.name.clone().into()),
                            ..Diagnostic::error(operation.span, message)
                        });
                    }
                }
                for (word, text) in view.replacements {
                    let (file, line, column) = (word.file(), word.line(), word.column());
                    let name = format!("{file}:{line}:{column} ({})", pass.name);
                    report.replace(word.span, Source::new(name, text));
                }
            }
            if report.replacements.len() > replaced {
                return None;
            }
        }
        Some(())
    }
}
