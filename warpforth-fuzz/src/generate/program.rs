//! What the generator gives.

use super::declare::Declared;
use crate::case::{Arguments, Case};

/// A kernel's source, with what is needed to make up its arguments.
pub(crate) struct Program {
    pub source: String,
    pub(super) declared: Declared,
}

impl Program {
    pub fn case(&self, arguments: Arguments) -> Case {
        let source = self.source.clone();
        Case { source, arguments }
    }
}
