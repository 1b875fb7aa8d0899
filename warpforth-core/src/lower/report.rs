//! Collects one kernel's errors and warnings, so that each mistake is reported once.

use crate::diagnostic::Diagnostic;
use crate::limits;
use crate::source::Span;

#[derive(Default)]
pub(super) struct Reporter {
    /// Each diagnostic, with the word that made the cell at fault, if one is.
    entries: Vec<(Diagnostic, Option<Span>)>,
    /// Those that stand even if the attempt at a loop that found them is thrown away.
    lasting: Vec<Diagnostic>,
    /// How often a lint has fired, whether or not it was allowed.
    pub lints_fired: usize,
}

impl Reporter {
    /// Adds a diagnostic, unless its word or its culprit has one of the same kind.
    pub fn add(&mut self, new: Diagnostic, culprit: Option<Span>) {
        let alike = || {
            self.entries
                .iter()
                .filter(|(old, _)| old.severity == new.severity)
        };
        let is_repeat = alike().any(|(old, old_culprit)| {
            old.span() == new.span() && (new.is_error() || old.name == new.name)
                || culprit.is_some() && culprit == *old_culprit
        });
        if !is_repeat && alike().count() < limits::DIAGNOSTICS {
            self.entries.push((new, culprit));
        }
    }

    pub fn add_lasting(&mut self, new: Diagnostic) {
        let is_repeat = self.lasting.iter().any(|old| old.span() == new.span());
        if !is_repeat && self.lasting.len() < limits::DIAGNOSTICS {
            self.lasting.push(new);
        }
    }

    /// Whether a word has a diagnostic, or there is no room for another.
    pub fn has_spoken_of(&self, word: Span) -> bool {
        self.entries.len() >= limits::DIAGNOSTICS
            || self
                .entries
                .iter()
                .any(|(each, _)| each.span() == Some(word))
    }

    /// A point to go back to.
    pub fn mark(&self) -> usize {
        self.entries.len()
    }

    pub fn go_back(&mut self, mark: usize) {
        self.entries.truncate(mark);
    }

    pub fn has_errors(&self) -> bool {
        self.entries.iter().any(|(each, _)| each.is_error())
    }

    /// Whether an error has made the IR meaningless. That of a lint leaves it whole.
    pub fn has_failed_since(&self, mark: usize) -> bool {
        let mut later = self.entries[mark..].iter();
        later.any(|(each, _)| each.is_error() && each.name.is_none())
    }

    pub fn finish(self) -> Vec<Diagnostic> {
        let entries = self.entries.into_iter().map(|(diagnostic, _)| diagnostic);
        entries.chain(self.lasting).collect()
    }
}
