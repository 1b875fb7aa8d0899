//! The table of built-in words, which feeds the parser, the checker and the reference.
//!
//! It is written in Forth, in `prelude/`. Each entry gives a word's name and stack effect, and says
//! who implements it: `SYNTAX` the parser, `CODE` the lowering, and `:` its own definition.

mod effect;
mod library;
mod prelude;
mod reference;
mod unsupported;
mod word;

pub(crate) use effect::{Effect, Item, Operand};
pub(crate) use library::{LIBRARY_PREFIX, is_library, library_file, library_paths};
pub(crate) use prelude::PRELUDE_FILES;
pub use reference::{Example, examples, explain, word_reference};
pub(crate) use unsupported::unsupported;
pub(crate) use word::{Word, WordKind};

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
