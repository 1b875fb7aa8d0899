//! What the front end knows about a source, as data for an editor: its tokens, what each name
//! means, and the stack at each word. Nothing here is optimised or emitted.
//!
//! Every user of the macro compiles this, so the editor's features are in `warpforth-cli`.

mod builtins;
mod names;
mod stacks;

use crate::compile::run;
use crate::diagnostic::Report;
use crate::front_end::Parsed;
use crate::lower::StackListing;
use crate::options::Options;
use crate::source::{Loader, Source};

pub use crate::syntax::{Token, TokenKind};
pub use builtins::{Builtin, directives, library_files, prelude_files};
pub use names::{Names, Symbol, SymbolKind, Target};
pub use stacks::{Stack, Stacks};

/// Reports what [`compile`](crate::compile) would, without making code.
pub fn check(source: Source, options: &Options, loader: &mut dyn Loader) -> Report {
    let outcome = run(|report| {
        let parsed = Parsed::read(source, options, loader, report)?;
        parsed.lower(options, None, report).map(drop)
    });
    outcome.report
}

/// Checks a source, and keeps what was learnt even if there are errors.
///
/// The stacks are those of `focus`, which is the source itself or a file that it includes.
pub fn analyse(
    source: Source,
    focus: &Source,
    options: &Options,
    loader: &mut dyn Loader,
) -> Analysis {
    let mut analysis = Analysis::default();
    let outcome = run(|report| {
        let parsed = Parsed::read(source, options, loader, report);
        let mut sources = report.sources().iter();
        let file = sources.position(|source| source.is_same_file(focus));
        analysis.file = file.map(|file| file as u32);
        let parsed = parsed?;
        analysis.names = Some(Names::of(&parsed, report));
        let mut listing = StackListing::of(analysis.file?);
        parsed.lower(options, Some(&mut listing), report);
        analysis.stacks = listing.finish();
        Some(())
    });
    analysis.report = outcome.report;
    analysis
}

/// What [`analyse`] finds.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Analysis {
    /// The diagnostics, and the files that were read.
    pub report: Report,
    /// Which of those is the focus. Unless one is, the stack is not checked.
    pub file: Option<u32>,
    /// `None` after an error that makes the rest of the source meaningless.
    pub names: Option<Names>,
    /// The stacks in the focus.
    pub stacks: Stacks,
}

/// Splits text as the compiler does. A comment that starts with a backslash makes no token.
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    crate::syntax::tokenize(text, 0, &mut [])
}

/// Whether a word that nothing defines is a number.
pub fn is_number(word: &str) -> bool {
    crate::syntax::parse_number(word).is_ok()
}
