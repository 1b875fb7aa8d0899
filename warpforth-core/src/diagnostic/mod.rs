//! Errors and warnings.

mod lint;
mod render;
mod wording;

use std::collections::BTreeMap;

use crate::limits;
use crate::source::{Position, Source, Span};

pub(crate) use lint::Lint;
pub use wording::closest;
pub(crate) use wording::{count, is_among, quote};

/// The name of every lint, as `\! allow` takes it.
pub const WARNINGS: &[&str] = &Lint::NAMES;

/// What the compiler has to say about a source, with the files that it read.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub(crate) sources: Vec<Source>,
    /// The words that a user's pass has replaced, each with the source that stands in for it.
    pub(crate) replacements: BTreeMap<Span, u32>,
    pub(crate) diagnostics: Vec<Diagnostic>,
    pub(crate) log: String,
}

impl Report {
    /// Takes in what another compilation of the same source had to say.
    ///
    /// Spans number the files, so if that one read others, only errors are worth this one's place.
    pub(crate) fn absorb(&mut self, mut other: Report) {
        let mut pairs = self.sources.iter().zip(&other.sources);
        if pairs.all(|(own, other)| own.name() == other.name()) {
            for diagnostic in std::mem::take(&mut other.diagnostics) {
                let is_same = |own: &Diagnostic| {
                    (own.span(), &own.message) == (diagnostic.span(), &diagnostic.message)
                };
                if !self.diagnostics.iter().any(is_same) {
                    self.add(diagnostic);
                }
            }
        } else if other.has_errors() {
            std::mem::swap(self, &mut other);
        }
        self.log += &other.log;
        for source in other.sources {
            if self.sources.iter().all(|own| own.name() != source.name()) {
                self.sources.push(source);
            }
        }
    }

    /// What the options `print_after` and `time_passes` asked for.
    pub fn log(&self) -> &str {
        &self.log
    }

    /// The errors and warnings, in source order.
    pub fn diagnostics(&self) -> &[Diagnostic] {
        &self.diagnostics
    }

    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(Diagnostic::is_error)
    }

    /// The root source, then each file that it includes.
    pub fn sources(&self) -> &[Source] {
        &self.sources
    }

    /// The source that a span lies in.
    pub fn source(&self, span: Span) -> &Source {
        &self.sources[span.file as usize]
    }

    /// Where a span starts.
    pub fn position(&self, span: Span) -> Position {
        self.source(span).position(span.start as usize)
    }

    /// The text of a span.
    pub fn text(&self, span: Span) -> &str {
        &self.source(span).text()[span.range()]
    }

    /// The index of a source, which is added if it is new.
    pub(crate) fn file_number(&mut self, source: Source) -> u32 {
        let known = self.sources.iter().position(|it| it.is_same_file(&source));
        known.unwrap_or_else(|| {
            self.sources.push(source);
            self.sources.len() - 1
        }) as u32
    }

    /// Has the parser read `source` in place of a word, unless the word is replaced already.
    pub(crate) fn replace(&mut self, word: Span, source: Source) {
        self.replacements.entry(word).or_insert_with(|| {
            self.sources.push(source);
            self.sources.len() as u32 - 1
        });
    }

    /// A report with nothing to say yet, in which every span of this one means the same.
    pub(crate) fn for_rereading(&self) -> Report {
        Report {
            sources: self.sources.clone(),
            replacements: self.replacements.clone(),
            ..Report::default()
        }
    }

    /// Adds a diagnostic, unless the same word has one of its kind: a definition is checked at
    /// every call, and for every kernel.
    pub(crate) fn add(&mut self, new: Diagnostic) {
        if new == Diagnostic::follow_on() {
            return;
        }
        let mut alike = 0;
        for old in &self.diagnostics {
            let same_place = old.span() == new.span() && (old.span().is_some() || *old == new);
            if same_place && old.name == new.name && old.severity == new.severity {
                return;
            }
            alike += usize::from(old.severity == new.severity);
        }
        if alike < limits::DIAGNOSTICS {
            self.diagnostics.push(new);
        }
    }

    pub(crate) fn sort(&mut self) {
        self.diagnostics.sort_by_key(Diagnostic::span);
    }
}

/// Labels the calls that led to a diagnostic's word, given the innermost first.
pub(crate) fn trace_calls(mut diagnostic: Diagnostic, calls: &[Span]) -> Diagnostic {
    const CALLS_SHOWN: usize = 4;
    for &call in calls.iter().take(CALLS_SHOWN) {
        diagnostic = diagnostic.label(call, "reached through this call");
    }
    match calls.get(CALLS_SHOWN..) {
        Some(more @ [.., outermost]) => {
            let text = format!("and {}, from here", count(more.len(), "more call"));
            diagnostic.label(*outermost, text)
        }
        _ => diagnostic,
    }
}

/// Whether a diagnostic stops compilation.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Severity {
    /// No code is produced.
    Error,
    /// The code is legal but probably wrong.
    Warning,
}

/// One error or warning.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Diagnostic {
    /// Whether it is an error.
    pub severity: Severity,
    /// A lint's name, as `\! allow` takes it.
    pub name: Option<Box<str>>,
    /// What is wrong, in one line.
    pub message: String,
    /// The word at fault, then the places that explain it. Empty for a fault in the options.
    pub labels: Vec<Label>,
    /// More facts, such as the stack at that word. A note may have several lines.
    pub notes: Vec<String>,
    /// What to do about it.
    pub help: Option<String>,
    /// Whether a stack in memory would cure it.
    pub(crate) needs_dynamic_stack: bool,
}

/// A place in the source, and its part in a diagnostic.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Label {
    /// The place.
    pub span: Span,
    /// What to write beside it; may be empty.
    pub text: String,
    /// What should probably be written in that place, for an editor to offer.
    pub replacement: Option<String>,
}

impl Diagnostic {
    /// Whether this is an error.
    pub fn is_error(&self) -> bool {
        self.severity == Severity::Error
    }

    /// The word at fault.
    pub fn span(&self) -> Option<Span> {
        self.labels.first().map(|label| label.span)
    }

    pub(crate) fn error(span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic::unplaced(message).label(span, "")
    }

    pub(crate) fn warning(lint: Lint, span: Span, message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Warning,
            name: Some(lint.name().into()),
            ..Diagnostic::error(span, message)
        }
    }

    /// A lint whose code cannot mean what it does: an error, unless the kernel allows it.
    pub(crate) fn refusal(lint: Lint, span: Span, message: impl Into<String>) -> Diagnostic {
        let note = format!("if this is meant, say `\\! allow {}`", lint.name());
        Diagnostic {
            name: Some(lint.name().into()),
            ..Diagnostic::error(span, message).note(note)
        }
    }

    /// An error that no word of the source causes.
    pub(crate) fn unplaced(message: impl Into<String>) -> Diagnostic {
        Diagnostic {
            severity: Severity::Error,
            name: None,
            message: message.into(),
            labels: Vec::new(),
            notes: Vec::new(),
            help: None,
            needs_dynamic_stack: false,
        }
    }

    pub(crate) fn too_deeply_nested(span: Span) -> Diagnostic {
        let limit = limits::NESTING;
        let message = format!("control structures are nested past the limit of {limit}");
        Diagnostic::error(span, message)
            .help("put some of the steps one after another, or in a loop")
    }

    /// An error that only follows from an earlier one, and so is left out of the report.
    pub(crate) fn follow_on() -> Diagnostic {
        Diagnostic::unplaced("")
    }

    /// Labels another place, or one that has no text yet.
    pub(crate) fn label(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        let text = text.into();
        match self.labels.iter_mut().find(|label| label.span == span) {
            Some(label) if label.text.is_empty() => label.text = text,
            Some(_) => {}
            None => self.labels.push(Label {
                span,
                text,
                replacement: None,
            }),
        }
        self
    }

    pub(crate) fn note(mut self, note: impl Into<String>) -> Diagnostic {
        // How to allow a lint stays last.
        let is_refusal = self.is_error() && self.name.is_some();
        self.notes
            .insert(self.notes.len() - usize::from(is_refusal), note.into());
        self
    }

    pub(crate) fn help(mut self, help: impl Into<String>) -> Diagnostic {
        self.help = Some(help.into());
        self
    }

    /// Says what should probably stand in place of the word at fault.
    pub(crate) fn replace_with(self, text: impl Into<String>) -> Diagnostic {
        match self.span() {
            Some(span) => self.replace_at(span, text),
            None => self,
        }
    }

    /// Says what should probably stand in a place that has a label.
    pub(crate) fn replace_at(mut self, span: Span, text: impl Into<String>) -> Diagnostic {
        if let Some(label) = self.labels.iter_mut().find(|label| label.span == span) {
            label.replacement = Some(text.into());
        }
        self
    }

    /// Suggests the candidate that `typo` is most likely a misspelling of, if any is close.
    pub(crate) fn suggest<'a>(
        self,
        typo: &str,
        candidates: impl IntoIterator<Item = &'a str>,
    ) -> Diagnostic {
        let Some(name) = closest(typo, candidates) else {
            return self;
        };
        let error = self.help(format!("did you mean {}?", quote(name)));
        // The word at fault may be more than the typo, as a whole extent is.
        match error.span() {
            Some(span) if span.range().len() == typo.len() => error.replace_with(name),
            _ => error,
        }
    }
}
