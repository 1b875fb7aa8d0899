//! What the walk is given.

use crate::declare::Declarations;
use crate::source::{Source, Span};
use crate::syntax::Dictionary;

/// What the walk reads and never changes.
#[derive(Clone, Copy)]
pub(super) struct Input<'a> {
    pub dictionary: &'a Dictionary,
    pub declarations: &'a Declarations,
    pub sources: &'a [Source],
    pub purpose: Purpose,
    /// Whether the IR records the names of locals, for debuggers.
    pub keeps_names: bool,
}

/// Why code is being run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Purpose {
    /// To make a kernel's IR.
    Kernel,
    /// To give the parser the value of a constant, outside any kernel.
    Constant,
    /// To check a definition that no kernel calls, on made-up cells.
    Uncalled,
}

impl<'a> Input<'a> {
    pub fn text(&self, span: Span) -> &'a str {
        &self.sources[span.file as usize].text()[span.range()]
    }

    /// Whether the code runs outside any kernel.
    pub fn is_alone(&self) -> bool {
        matches!(self.purpose, Purpose::Constant)
    }

    /// Whether the cells that the code is given are made up.
    pub fn is_guessing(&self) -> bool {
        matches!(self.purpose, Purpose::Uncalled)
    }
}

/// An uncalled definition gets this many cells below those that its stack comment names, to see
/// whether it reaches for them.
pub(super) const SPARE_CELLS: usize = 4;
