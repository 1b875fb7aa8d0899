//! Names and words, as both code and declarations write them.

use crate::ir::names::is_word_character;

pub(super) fn join_words(mut words: Vec<String>) -> String {
    words.retain(|word| !word.is_empty());
    words.join(" ")
}

/// A table's text, or `?` if it has none there.
pub(super) fn text_at(table: &[String], index: u32) -> &str {
    table.get(index as usize).map_or("?", String::as_str)
}

/// A name, in quotes if it could be taken for anything else.
pub(super) fn quoted(name: &str) -> String {
    let starts_well = name.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    if starts_well && name.chars().all(is_word_character) {
        name.into()
    } else {
        format!("{name:?}")
    }
}
