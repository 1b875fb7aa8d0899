//! The names of files and definitions that line information refers to.

use std::fmt::Write;

use super::names::escaped;
use super::{byte_list, line_to};
use crate::options::DebugInfo;

/// The names that a module's locations refer to.
pub(super) struct Tables {
    pub level: DebugInfo,
    pub files: Vec<String>,
    pub definitions: Vec<String>,
}

impl Tables {
    pub fn new(level: DebugInfo) -> Tables {
        Tables {
            level,
            files: Vec::new(),
            definitions: Vec::new(),
        }
    }

    pub fn declare_files(&self, out: &mut String) {
        for (index, name) in self.files.iter().enumerate() {
            line_to!(out, ".file {} \"{}\"", index + 1, escaped(name));
        }
    }

    pub fn write_names(&self, out: &mut String) {
        if self.definitions.is_empty() {
            return;
        }
        out.push_str("\n.section .debug_str\n{\n");
        for (index, name) in self.definitions.iter().enumerate() {
            line_to!(out, "$word{}:", index + 1);
            line_to!(out, ".b8 {}", byte_list(name.bytes().chain([0])));
        }
        out.push_str("}\n");
    }
}

/// The position of a name in a table, from 1; the name is added if it is new.
pub(super) fn number(table: &mut Vec<String>, name: &str) -> usize {
    let known = table.iter().position(|known| known == name);
    1 + known.unwrap_or_else(|| {
        table.push(name.to_owned());
        table.len() - 1
    })
}
