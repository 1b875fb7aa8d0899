//! Forth text with its tokens, and the way between its bytes and those of its host.

use std::ops::Range;

use warpforth_core::ide::{self, TokenKind};
use warpforth_core::{Options, Source};

/// All the Forth of one file.
#[derive(Default)]
pub(crate) struct Snippets {
    pub(crate) snippets: Vec<Snippet>,
    /// What is wrong with the Rust around it, by bytes of the host.
    pub(crate) errors: Vec<(Range<usize>, String)>,
}

/// Forth text, and where each part of it is written.
pub(crate) struct Snippet {
    pub(crate) form: Form,
    pub(crate) forth: String,
    pub(crate) tokens: Vec<Token>,
    pub(crate) options: Options,
    /// Where the host holds Forth as such, and not a signature that stands for some.
    pub(crate) regions: Vec<Region>,
    /// Whether an error in the Rust has left gaps, which the compiler would find more errors in.
    pub(crate) has_gaps: bool,
    /// In the order of the Forth.
    pieces: Vec<Piece>,
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Form {
    File,
    String,
    Tokens,
}

pub(crate) struct Region {
    pub(crate) host: Range<usize>,
    /// The indentation of its outermost code.
    pub(crate) indent: usize,
}

/// A word, string, directive or comment in parentheses, with its delimiters.
#[derive(Clone)]
pub(crate) struct Token {
    pub(crate) kind: TokenKind,
    pub(crate) bytes: Range<usize>,
}

pub(super) struct Piece {
    pub(super) forth: Range<usize>,
    pub(super) host: Range<usize>,
    /// Whether both ranges hold the same text.
    pub(super) is_verbatim: bool,
}

impl Snippet {
    pub(super) fn new(form: Form, forth: &str, pieces: Vec<Piece>, regions: Vec<Region>) -> Self {
        // This makes every kind of line ending one that the lexer knows.
        let forth = Source::new("", forth).text().to_owned();
        Self {
            form,
            tokens: tokenize(&forth),
            forth,
            options: Options::default(),
            regions,
            has_gaps: false,
            pieces,
        }
    }

    /// Overwrites bytes of the Forth with spaces.
    pub(crate) fn erase(&mut self, bytes: Range<usize>) {
        self.forth
            .replace_range(bytes.clone(), &" ".repeat(bytes.len()));
        self.tokens = tokenize(&self.forth);
    }

    pub(crate) fn text(&self, token: &Token) -> &str {
        &self.forth[token.bytes.clone()]
    }

    /// Whether a token is the given word, in any letter case.
    pub(crate) fn is(&self, token: &Token, word: &str) -> bool {
        token.kind == TokenKind::Word && self.text(token).eq_ignore_ascii_case(word)
    }

    /// The keyword of a token that is a directive.
    pub(crate) fn directive(&self, token: &Token) -> Option<String> {
        let line = self.text(token).strip_prefix("\\!");
        let line = line.filter(|_| token.kind == TokenKind::Directive)?;
        Some(line.split_whitespace().next()?.to_lowercase())
    }

    pub(crate) fn starts_kernel(&self, token: &Token) -> bool {
        self.directive(token).is_some_and(|word| word == "kernel")
    }

    /// Whether the token at `index` follows an `INCLUDE`.
    pub(crate) fn is_included_path(&self, index: usize) -> bool {
        let previous = self.tokens[..index].last();
        previous.is_some_and(|word| self.is(word, "INCLUDE") || self.is(word, "REQUIRE"))
    }

    /// The path after the `INCLUDE` of the file called `name`, or else after the first `INCLUDE`.
    pub(crate) fn inclusion(&self, name: &str) -> Option<Range<usize>> {
        let paths = (0..self.tokens.len()).filter(|&index| self.is_included_path(index));
        let mut paths = paths.map(|index| &self.tokens[index]);
        let last_part = name.rsplit('/').next().unwrap_or(name);
        let named = paths
            .clone()
            .find(|path| self.text(path).contains(last_part));
        Some(named.or(paths.next())?.bytes.clone())
    }

    /// The index of the token that holds a byte of the Forth, or ends right before it.
    pub(crate) fn token_at(&self, offset: usize) -> Option<usize> {
        let after = self.tokens.partition_point(|t| t.bytes.start <= offset);
        let index = after.checked_sub(1)?;
        (offset <= self.tokens[index].bytes.end).then_some(index)
    }

    /// Where bytes of the Forth are written.
    pub(crate) fn to_host(&self, forth: Range<usize>) -> Range<usize> {
        let piece = |offset| {
            let after = self.pieces.partition_point(|p| p.forth.start <= offset);
            &self.pieces[after.saturating_sub(1)]
        };
        let inside = |piece: &Piece, offset: usize| {
            let distance = offset.saturating_sub(piece.forth.start);
            (piece.is_verbatim).then(|| piece.host.start + distance.min(piece.host.len()))
        };
        let first = piece(forth.start);
        let last = piece(forth.end.saturating_sub(1).max(forth.start));
        let start = inside(first, forth.start).unwrap_or(first.host.start);
        let end = inside(last, forth.end).unwrap_or(last.host.end);
        // A signature's parts are not in the order of their directives.
        match start < end || forth.is_empty() && start == end {
            true => start..end,
            false => first.host.clone(),
        }
    }

    /// The place in the Forth of a place in the host: in a word, or else after the one before.
    pub(crate) fn to_forth(&self, host: usize) -> Option<usize> {
        let verbatim = self.pieces.iter().filter(|piece| piece.is_verbatim);
        let mut touching = verbatim.filter(|p| (p.host.start..=p.host.end).contains(&host));
        if let Some(piece) = touching.next_back() {
            return Some(piece.forth.start + host - piece.host.start);
        }
        let region = &self.region_at(host)?.host;
        let mut inside = self
            .pieces
            .iter()
            .filter(|p| region.contains(&p.host.start));
        Some(match inside.clone().rfind(|p| p.host.start <= host) {
            Some(before) if host < before.host.end => before.forth.start,
            Some(before) => {
                let is_spaced = self.forth[before.forth.end..].starts_with([' ', '\n']);
                before.forth.end + usize::from(is_spaced)
            }
            None if self.regions[0].host == *region && self.regions.len() > 1 => 0,
            None => inside.next().map_or(self.forth.len(), |p| p.forth.start),
        })
    }

    pub(crate) fn region_at(&self, host: usize) -> Option<&Region> {
        (self.regions.iter()).find(|region| (region.host.start..=region.host.end).contains(&host))
    }
}

fn tokenize(forth: &str) -> Vec<Token> {
    let tokens = ide::tokens(forth).into_iter().map(|token| {
        let Range { start, end } = token.span.range();
        let bytes = match token.kind {
            TokenKind::Comment => start - 1..end + 1,
            TokenKind::Directive => start - 2..start + token.text.trim_end().len(),
            TokenKind::Text => start..end + 1,
            TokenKind::Word | TokenKind::Unclosed(_) => start..end,
        };
        let kind = token.kind;
        Token { kind, bytes }
    });
    tokens.collect()
}
