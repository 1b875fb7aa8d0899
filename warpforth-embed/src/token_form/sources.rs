//! Finds the tokens that touch a `$name` in the body of a `macro_rules!`, or follow a `\`.
//!
//! What replaces the name keeps the position of the macro's argument, and nothing in the tokens says
//! where the name stood. So `-$step` can be told from `- $step` only by reading the file.
//! Nor is there a token for a `\`, which rustc reports and then drops.

use std::collections::HashMap;
use std::fs;
use std::path::PathBuf;

use proc_macro2::{LineColumn, Span};

/// The lines of each file that has been read.
#[derive(Default)]
pub(super) struct Sources(HashMap<PathBuf, Vec<String>>);

impl Sources {
    pub fn precedes_metavariable(&mut self, token: Span) -> bool {
        let (_, after) = self.split_line(token, token.end()).unwrap_or_default();
        after.starts_with('$')
    }

    pub fn follows_metavariable(&mut self, token: Span) -> bool {
        let (before, _) = self.split_line(token, token.start()).unwrap_or_default();
        let rest = before.trim_end_matches(|last: char| last.is_alphanumeric() || last == '_');
        rest.len() < before.len() && rest.ends_with('$')
    }

    pub fn follows_backslash(&mut self, token: Span) -> bool {
        let (before, _) = self.split_line(token, token.start()).unwrap_or_default();
        before.trim_end().ends_with('\\')
    }

    /// The text of a line before and after a position in a token's file.
    fn split_line(&mut self, token: Span, position: LineColumn) -> Option<(&str, &str)> {
        let lines = self
            .0
            .entry(token.local_file()?)
            .or_insert_with_key(|path| {
                let text = fs::read_to_string(path).unwrap_or_default();
                text.lines().map(String::from).collect()
            });
        let line = lines.get(position.line.checked_sub(1)?)?;
        Some(line.split_at(line.char_indices().nth(position.column)?.0))
    }
}
