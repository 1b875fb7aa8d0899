//! Source files, and positions in them.

mod loader;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use loader::{DiskLoader, INCLUDE_PATH, Loader, NoFiles};

/// The text of one Forth file.
#[derive(Clone, Debug)]
pub struct Source {
    name: String,
    text: Arc<str>,
    path: Option<PathBuf>,
    line_starts: Vec<u32>,
    /// The bytes that do not start a character, so that a column costs no scan of its line.
    continuations: Vec<u32>,
    /// Never empty. Their offsets are also kept apart, for searching.
    anchors: Vec<Anchor>,
    anchor_offsets: Vec<u32>,
}

#[derive(Clone, Copy, Debug)]
struct Anchor {
    offset: u32,
    line_index: usize,
    position: Position,
}

impl Source {
    /// A source that is called `name` in diagnostics and in the compiled code.
    ///
    /// Spans are byte offsets into `text`. Of an absolute name only the last part is kept.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Source {
        let text = lone_returns_to_newlines(text.into());
        let line_ends = text
            .match_indices('\n')
            .map(|(offset, _)| offset as u32 + 1);
        Source {
            name: relative_name(name.into()),
            line_starts: std::iter::once(0).chain(line_ends).collect(),
            continuations: continuation_bytes(&text),
            text: text.into(),
            path: None,
            anchors: vec![Anchor {
                offset: 0,
                line_index: 0,
                position: Position { line: 1, column: 1 },
            }],
            anchor_offsets: vec![0],
        }
    }

    /// A source from a file's bytes, as [`decode`] reads them.
    pub fn from_bytes(name: impl Into<String>, bytes: &[u8]) -> Source {
        Source::new(name, decode(bytes))
    }

    /// Records where the file lies on disk, which tells the loader where to look for its includes.
    pub fn with_path(mut self, path: impl Into<PathBuf>) -> Source {
        self.path = Some(path.into());
        self
    }

    /// Says that the byte at `offset` stands at `position` in the file that the source is named
    /// after, and that the text runs on from there. This is for Forth embedded in Rust.
    ///
    /// Anchors must be added in order of offset.
    pub fn anchor(&mut self, offset: usize, position: Position) {
        let (line_index, offset) = (self.line_index(offset), offset as u32);
        self.anchors.push(Anchor {
            offset,
            line_index,
            position,
        });
        self.anchor_offsets.push(offset);
    }

    /// The name shown to the user.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The text that spans index.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the file lies on disk, if it does.
    pub fn path(&self) -> Option<&Path> {
        self.path.as_deref()
    }

    /// The line and column of a byte offset.
    pub fn position(&self, offset: usize) -> Position {
        let offset = offset as u32;
        let line = count_below(&self.line_starts, offset + 1) - 1;
        let anchor = &self.anchors[count_below(&self.anchor_offsets, offset + 1) - 1];
        let (start, first_column) = match self.line_starts[line] {
            _ if line == anchor.line_index => (anchor.offset, anchor.position.column),
            start => (start, 1),
        };
        let continuations =
            count_below(&self.continuations, offset) - count_below(&self.continuations, start);
        Position {
            line: anchor.position.line + (line - anchor.line_index) as u32,
            column: first_column + (offset - start) - continuations as u32,
        }
    }

    /// The text, to keep while the list of sources grows.
    pub(crate) fn shared_text(&self) -> Arc<str> {
        self.text.clone()
    }

    /// Whether both were read from one file.
    pub(crate) fn is_same_file(&self, other: &Source) -> bool {
        self.path == other.path && (self.path.is_some() || self.name == other.name)
    }

    /// How many lines of the text end before `offset`.
    pub(crate) fn line_index(&self, offset: usize) -> usize {
        count_below(&self.line_starts, offset as u32 + 1) - 1
    }

    /// The bytes of the line that holds `offset`, without its ending.
    pub(crate) fn line_range(&self, offset: usize) -> std::ops::Range<usize> {
        let line = self.line_index(offset);
        let start = self.line_starts[line] as usize;
        let next = self.line_starts.get(line + 1).map(|&next| next as usize);
        let text = &self.text[start..next.unwrap_or(self.text.len())];
        start..start + text.trim_end_matches(['\n', '\r']).len()
    }
}

/// A line and a column, both from 1. Columns count characters, as rustc's do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Position {
    /// The line.
    pub line: u32,
    /// The column.
    pub column: u32,
}

/// A run of bytes in one of a compilation's sources.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span {
    /// The index in [`Report::sources`](crate::Report::sources); the root source is 0.
    pub file: u32,
    /// The first byte.
    pub start: u32,
    /// The byte after the last.
    pub end: u32,
}

impl Span {
    /// The bytes, for slicing the source's text.
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }

    pub(crate) fn new(file: u32, bytes: std::ops::Range<usize>) -> Span {
        Span {
            file,
            start: bytes.start as u32,
            end: bytes.end as u32,
        }
    }

    /// From the start of this span to the end of a later one.
    pub(crate) fn to(self, last: Span) -> Span {
        Span {
            end: last.end,
            ..self
        }
    }
}

/// How many of the sorted numbers are less than `limit`. Every inlined word comes here, and in a
/// macro, which is not optimised, `partition_point` takes several times as long.
fn count_below(sorted: &[u32], limit: u32) -> usize {
    let (mut low, mut high) = (0, sorted.len());
    while low < high {
        let middle = (low + high) / 2;
        if sorted[middle] < limit {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    low
}

/// The text of a file in UTF-8, or in UTF-16 with a byte order mark. Any other byte becomes U+FFFD,
/// which Forth allows only in comments.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.into_owned()
}

/// Makes every line end in a newline, and moves no byte.
fn lone_returns_to_newlines(text: String) -> String {
    if !text.contains('\r') {
        return text;
    }
    let lines: Vec<String> = text
        .split("\r\n")
        .map(|part| part.replace('\r', "\n"))
        .collect();
    lines.join("\r\n")
}

fn continuation_bytes(text: &str) -> Vec<u32> {
    let scanned = if text.is_ascii() { 0 } else { text.len() };
    let inside = (0..scanned).filter(|&offset| !text.is_char_boundary(offset));
    inside.map(|offset| offset as u32).collect()
}

fn relative_name(name: String) -> String {
    let path = Path::new(&name);
    match path.file_name() {
        Some(last) if path.has_root() => last.to_string_lossy().into_owned(),
        _ => name,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn position(source: &Source, word: &str) -> (u32, u32) {
        let position = source.position(source.text().find(word).unwrap());
        (position.line, position.column)
    }

    #[test]
    fn columns_count_characters_after_any_line_ending() {
        for ending in ["\n", "\r\n", "\r"] {
            let source = Source::new("a.forth", format!("1{ending}\t日本 DUP"));
            assert_eq!(position(&source, "DUP"), (2, 5));
        }
    }

    #[test]
    fn anchors_give_positions_in_the_enclosing_file() {
        let mut source = Source::new("main.rs", "1 DUP\n SWAP ROT");
        source.anchor(0, Position { line: 7, column: 9 });
        source.anchor(
            12,
            Position {
                line: 20,
                column: 3,
            },
        );
        assert_eq!(position(&source, "DUP"), (7, 11));
        assert_eq!(position(&source, "SWAP"), (8, 2));
        assert_eq!(position(&source, "ROT"), (20, 3));
    }

    #[test]
    fn every_encoding_gives_the_same_text() {
        for bytes in [
            &b"\xC3\xA9!"[..],
            b"\xEF\xBB\xBF\xC3\xA9!",
            b"\xFF\xFE\xE9\0!\0",
            b"\xFE\xFF\0\xE9\0!",
        ] {
            assert_eq!(decode(bytes), "é!");
        }
    }
}
