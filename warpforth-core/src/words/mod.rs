//! The table of built-in words, which feeds the parser, the checker and the reference.
//!
//! It is written in Forth, in `prelude/`. Each entry gives a word's name and stack effect, and says
//! who implements it: `SYNTAX` the parser, `CODE` the lowering, and `:` its own definition.

mod effect;
mod library;
mod prelude;
mod reference;
mod unsupported;

use std::sync::OnceLock;

use crate::syntax::{self, Body};

pub(crate) use effect::{Effect, Item, Operand};
pub(crate) use library::{LIBRARY_PREFIX, is_library, library_file, library_paths};
pub(crate) use prelude::PRELUDE_FILES;
pub use reference::{Example, examples, explain, word_reference};
pub(crate) use unsupported::unsupported;

pub(crate) struct Word {
    pub name: &'static str,
    pub kind: WordKind,
    /// Its position in the table.
    pub index: usize,
    /// Its entry in the prelude.
    pub source: &'static str,
    /// Whether its float operations must round one by one, whatever the kernel's `math`.
    pub is_exact: bool,
    /// The `\\` lines above the entry. A word without any is hidden from users.
    doc: &'static str,
    group: &'static str,
    effect: OnceLock<Effect>,
    body: OnceLock<Body>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    Syntax,
    Primitive,
    Colon,
}

/// Every word, in the prelude's order.
pub(crate) fn all() -> &'static [Word] {
    &prelude::table().words
}

/// The words that users can see.
pub(crate) fn public() -> impl Iterator<Item = &'static Word> {
    all().iter().filter(|word| word.is_public())
}

/// The word with this name, which must be in upper case.
pub(crate) fn find(name: &str) -> Option<&'static Word> {
    let table = prelude::table();
    Some(&table.words[*table.by_name.get(name)?])
}

/// The public word with this name, in any letter case.
pub(crate) fn find_public(name: &str) -> Option<&'static Word> {
    find(&name.to_uppercase()).filter(|word| word.is_public())
}

/// A word that the compiler itself needs.
pub(crate) fn named(name: &str) -> &'static Word {
    find(name).unwrap_or_else(|| panic!("the prelude lacks {name}"))
}

impl Word {
    pub fn is_public(&self) -> bool {
        !self.doc.is_empty()
    }

    /// Whether it is arithmetic on floats, and does more than move them or their bits.
    pub fn computes_floats(&self) -> bool {
        let effect = self.effect();
        let mut items = effect.inputs.iter().chain(&effect.outputs);
        matches!(self.group, "Floats" | "Maths functions" | "Collectives")
            && !matches!(self.name, "F>BITS" | "BITS>F")
            && items.any(|item| item.operand == Operand::Float)
    }

    /// The inside of the stack comment after its name; empty if it has none.
    pub fn effect_text(&self) -> &'static str {
        let after_name = self.source.splitn(3, ' ').nth(2).unwrap_or("");
        let comment = after_name.trim_start().strip_prefix("( ");
        comment
            .and_then(|rest| rest.split_once(" )"))
            .map_or("", |(inside, _)| inside)
    }

    pub fn effect(&self) -> &Effect {
        self.effect
            .get_or_init(|| Effect::of_builtin(self.effect_text()))
    }

    /// A colon definition's code, which is parsed when a kernel first reaches it.
    pub fn body(&self) -> &Body {
        self.body
            .get_or_init(|| match syntax::parse_prelude_word(self) {
                Ok(body) => body,
                Err(report) => panic!("the prelude is invalid:\n{report}"),
            })
    }
}

impl std::fmt::Debug for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}
