//! Forth text that remembers which Rust token each part came from.

use std::ops::Range;

use proc_macro2::{LineColumn, Span};

/// Forth text under construction.
#[derive(Default)]
pub struct Transcript {
    text: String,
    /// In the order of the text.
    pieces: Vec<Piece>,
}

/// The text that one token gave. What follows it, up to the next piece, is blamed on it too.
struct Piece {
    offset: usize,
    len: usize,
    span: Span,
    position: LineColumn,
}

impl Transcript {
    /// The text so far.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Starts a new word.
    pub(crate) fn word(&mut self, text: &str, span: Span) {
        self.space();
        self.append(text, span);
    }

    /// Continues the last word.
    pub(crate) fn append(&mut self, text: &str, span: Span) {
        self.pieces.push(Piece {
            offset: self.text.len(),
            len: text.len(),
            span,
            position: span.start(),
        });
        self.text.push_str(text);
    }

    /// Continues the last word with text that no token stands for.
    pub(crate) fn punctuate(&mut self, text: &str) {
        self.text.push_str(text);
    }

    /// Ends the last word.
    pub(crate) fn space(&mut self) {
        if !matches!(self.text.as_bytes().last(), None | Some(b' ' | b'\n')) {
            self.text.push(' ');
        }
    }

    /// Ends the line.
    pub(crate) fn newline(&mut self) {
        self.text.push('\n');
    }

    /// The first and last of the tokens that gave these bytes.
    pub fn underline(&self, bytes: Range<usize>) -> (Span, Span) {
        let last_byte = bytes.end.saturating_sub(1).max(bytes.start);
        (self.span_at(bytes.start), self.span_at(last_byte))
    }

    /// Each piece's offset, with its place in the Rust file.
    pub fn positions(&self) -> impl Iterator<Item = (usize, LineColumn)> {
        self.pieces
            .iter()
            .map(|piece| (piece.offset, piece.position))
    }

    /// The bytes that each token gave, in the order of the text.
    pub fn pieces(&self) -> impl Iterator<Item = (Range<usize>, Span)> {
        (self.pieces.iter()).map(|piece| (piece.offset..piece.offset + piece.len, piece.span))
    }

    fn span_at(&self, offset: usize) -> Span {
        let following = self.pieces.partition_point(|piece| piece.offset <= offset);
        let piece = self.pieces.get(following.saturating_sub(1));
        piece.map_or_else(Span::call_site, |piece| piece.span)
    }
}
