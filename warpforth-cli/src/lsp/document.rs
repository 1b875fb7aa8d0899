//! A file's text, and how the protocol names the file and the places in it.

use std::ops::Range;
use std::path::{MAIN_SEPARATOR, Path, PathBuf};

use lsp_types::{Location, Position, Uri};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, percent_encode};

use crate::snippet::{self, Language};

#[derive(Clone)]
pub(super) struct Document {
    pub(super) uri: Uri,
    /// Without links, as the compiler has the files that it includes. `None` until it is saved.
    pub(super) path: Option<PathBuf>,
    pub(super) language: Language,
    pub(super) text: String,
    lines: Vec<Range<usize>>,
}

impl Document {
    pub(super) fn new(uri: Uri, language: Language, text: String) -> Self {
        Self {
            path: to_path(&uri),
            lines: snippet::lines(&text).collect(),
            uri,
            language,
            text,
        }
    }

    /// The document with text in place of a range, or of everything.
    pub(super) fn edited(mut self, range: Option<lsp_types::Range>, text: String) -> Self {
        match range {
            Some(range) => self.text.replace_range(self.bytes(range), &text),
            None => self.text = text,
        }
        self.lines = snippet::lines(&self.text).collect();
        self
    }

    /// The byte at a position. The protocol counts UTF-16 units, and clamps what lies beyond.
    pub(super) fn offset(&self, position: Position) -> usize {
        let Some(line) = self.lines.get(position.line as usize) else {
            return self.text.len();
        };
        let mut units = 0;
        let mut characters = self.text[line.clone()].char_indices();
        let found = characters.find(|(_, character)| {
            units += character.len_utf16();
            units > position.character as usize
        });
        found.map_or(line.end, |(offset, _)| line.start + offset)
    }

    pub(super) fn bytes(&self, range: lsp_types::Range) -> Range<usize> {
        let start = self.offset(range.start);
        start..self.offset(range.end).max(start)
    }

    pub(super) fn line_of(&self, offset: usize) -> usize {
        self.lines.partition_point(|line| line.start <= offset) - 1
    }

    pub(super) fn position(&self, offset: usize) -> Position {
        let line = self.line_of(offset);
        let before = &self.text[self.lines[line].start..offset.min(self.lines[line].end)];
        let units = match before.is_ascii() {
            true => before.len(),
            false => before.encode_utf16().count(),
        };
        Position::new(line as u32, units as u32)
    }

    pub(super) fn range(&self, bytes: Range<usize>) -> lsp_types::Range {
        lsp_types::Range::new(self.position(bytes.start), self.position(bytes.end))
    }

    pub(super) fn location(&self, bytes: Range<usize>) -> Location {
        Location::new(self.uri.clone(), self.range(bytes))
    }
}

pub(super) fn to_path(uri: &Uri) -> Option<PathBuf> {
    let path = uri.as_str().strip_prefix("file://")?;
    let path = percent_decode_str(path).decode_utf8().ok()?;
    let path = match path.strip_prefix('/') {
        Some(drive) if cfg!(windows) => PathBuf::from(drive),
        Some(_) => PathBuf::from(&*path),
        None => PathBuf::from(format!("//{path}")),
    };
    Some(path.canonicalize().unwrap_or(path))
}

pub(super) fn to_uri(path: &Path) -> Uri {
    const ESCAPED: &AsciiSet = &NON_ALPHANUMERIC
        .remove(b'/')
        .remove(b':')
        .remove(b'.')
        .remove(b'-')
        .remove(b'_');
    let path = path.to_string_lossy();
    // On Windows, that is how a canonical path starts.
    let path = path
        .trim_start_matches(r"\\?\")
        .replace(MAIN_SEPARATOR, "/");
    let path = percent_encode(path.trim_start_matches('/').as_bytes(), ESCAPED);
    let uri = format!("file:///{path}").parse();
    uri.expect("every reserved character is escaped")
}
