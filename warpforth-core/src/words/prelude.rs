//! Finds the entries of the prelude, without parsing their code.
//!
//! An entry starts in column 0 and runs to the next entry, `\\` line or `\#` heading.

use std::sync::OnceLock;

use super::{Word, WordKind};
use crate::hash::Map;

macro_rules! files {
    ($($name:literal),* $(,)?) => {
        &[$(($name, include_str!(concat!("../../prelude/", $name, ".forth")))),*]
    };
}

/// The files, in the order of the reference.
pub(crate) const PRELUDE_FILES: &[(&str, &str)] = files![
    "stack",
    "integers",
    "bits",
    "doubles",
    "floats",
    "packed",
    "maths-exp",
    "maths-log",
    "maths-power",
    "maths-remainder",
    "maths-trig",
    "maths-arc",
    "maths-hyperbolic",
    "maths-compare",
    "maths-format",
    "maths-polynomials",
    "control",
    "defining",
    "memory",
    "arrays",
    "threads",
    "collectives",
    "tensor",
    "hopper",
    "debugging",
];

#[derive(Default)]
pub(super) struct Table {
    pub words: Vec<Word>,
    pub by_name: Map<String, usize>,
}

pub(super) fn table() -> &'static Table {
    static TABLE: OnceLock<Table> = OnceLock::new();
    TABLE.get_or_init(|| {
        let mut table = Table::default();
        table.by_name.reserve(600);
        table.words.reserve(600);
        for (name, text) in PRELUDE_FILES {
            table.add_file(text, name.starts_with("maths"));
        }
        table
    })
}

impl Table {
    fn add_file(&mut self, text: &'static str, is_exact: bool) {
        let mut group = "";
        let mut doc_start = None;
        let mut open_entry = None;
        let mut start = 0;
        for line in text.split_inclusive('\n') {
            let here = start;
            start += line.len();
            let kind = match line.as_bytes() {
                [b':', b' ', ..] => Some(WordKind::Colon),
                [b'C', b'O', b'D', b'E', b' ', ..] => Some(WordKind::Primitive),
                [b'S', b'Y', b'N', b'T', b'A', b'X', b' ', ..] => Some(WordKind::Syntax),
                [b'\\', b'\\' | b'#', ..] => None,
                _ => continue,
            };
            if let Some(entry_start) = open_entry.take() {
                self.words.last_mut().expect("an entry is open").source = &text[entry_start..here];
            }
            match kind {
                Some(kind) => {
                    let doc = doc_start
                        .take()
                        .map_or("", |doc_start| &text[doc_start..here]);
                    self.add_word(kind, &text[here..], doc, group, is_exact);
                    open_entry = Some(here);
                }
                None if line.as_bytes()[1] == b'#' => group = line[2..].trim(),
                None => doc_start = doc_start.or(Some(here)),
            }
        }
    }

    fn add_word(
        &mut self,
        kind: WordKind,
        source: &'static str,
        doc: &'static str,
        group: &'static str,
        is_exact: bool,
    ) {
        let name = second_word(source);
        let index = self.words.len();
        let earlier = self.by_name.insert(name.to_uppercase(), index);
        assert!(earlier.is_none(), "the prelude defines {name} twice");
        self.words.push(Word {
            name,
            kind,
            index,
            source,
            is_exact,
            doc,
            group,
            effect: OnceLock::new(),
        });
    }
}

/// Every compilation reads every name, and without optimisation `split` takes ten times as long.
fn second_word(text: &str) -> &str {
    let bytes = text.as_bytes();
    let word_end = |mut offset: usize| {
        while bytes[offset] > b' ' {
            offset += 1;
        }
        offset
    };
    let start = word_end(0) + 1;
    &text[start..word_end(start)]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_file_is_listed() {
        let folder = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/prelude")).unwrap();
        for name in folder.map(|entry| entry.unwrap().file_name().into_string().unwrap()) {
            if let Some(stem) = name.strip_suffix(".forth") {
                assert!(
                    PRELUDE_FILES.iter().any(|file| file.0 == stem),
                    "{name} is not listed"
                );
            }
        }
    }
}
