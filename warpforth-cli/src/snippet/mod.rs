//! The Forth in a file, whether that is a Forth file or a Rust file with `forth_kernel!` in it.
//!
//! A *snippet* is what the compiler reads in one run, and its *host* is the text of the file.

mod calls;
mod rust;
pub(crate) mod structure;

use std::ops::Range;
use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};
use warpforth_core::ide::{self, TokenKind};
use warpforth_core::{Options, Source};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Forth,
    Rust,
}

impl Language {
    /// The language that a file's extension stands for.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_string_lossy().to_lowercase() {
            "forth" | "fs" | "fth" | "4th" => Some(Self::Forth),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// The Forth and Rust files in a folder and `depth` levels below, but for hidden and built ones.
pub(crate) fn files_under(
    folder: &Path,
    depth: usize,
) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // The tag marks cargo's target folder.
        let is_built = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || is_built)
    };
    let walk = WalkDir::new(folder).max_depth(depth.saturating_add(1));
    let entries = walk.sort_by_file_name().into_iter().filter_entry(is_wanted);
    entries.filter_map(|entry| match entry {
        Ok(entry) if Language::of(entry.path()).is_none() || !entry.path().is_file() => None,
        entry => Some(entry.map(DirEntry::into_path)),
    })
}

/// All the Forth of one file.
#[derive(Default)]
pub(crate) struct Snippets {
    pub(crate) snippets: Vec<Snippet>,
    /// What is wrong with the Rust around it, by bytes of the host.
    pub(crate) errors: Vec<(Range<usize>, String)>,
}

impl Snippets {
    pub(crate) fn of(host: &str, language: Language) -> Self {
        match language {
            Language::Rust => rust::snippets(host),
            Language::Forth => {
                let whole = 0..host.len();
                let piece = Piece {
                    forth: whole.clone(),
                    host: whole.clone(),
                    is_verbatim: true,
                };
                let margins = lines(host).filter_map(|line| margin(&host[line]));
                let region = Region {
                    host: whole,
                    indent: margins.min().unwrap_or(0),
                };
                Self {
                    snippets: vec![Snippet::new(Form::File, host, vec![piece], vec![region])],
                    errors: Vec::new(),
                }
            }
        }
    }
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

struct Piece {
    forth: Range<usize>,
    host: Range<usize>,
    /// Whether both ranges hold the same text.
    is_verbatim: bool,
}

impl Snippet {
    fn new(form: Form, forth: &str, pieces: Vec<Piece>, regions: Vec<Region>) -> Self {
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

/// Where the line that holds `offset` starts.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// Where the line that holds `offset` ends, before its line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    let length = text[offset..].find(['\n', '\r']);
    length.map_or(text.len(), |length| offset + length)
}

/// The bytes of each line, without its ending.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let line = next?..line_end(text, next?);
        let ending = 1 + usize::from(text[line.end..].starts_with("\r\n"));
        next = (line.end < text.len()).then_some(line.end + ending);
        Some(line)
    })
}

/// How many spaces start a line, if it holds code.
fn margin(line: &str) -> Option<usize> {
    let line = line.trim_start_matches('\u{FEFF}');
    let is_code = line.split_whitespace().next()? != "\\";
    is_code.then(|| line.len() - line.trim_start_matches(' ').len())
}

/// The indentation of the line that holds `offset`.
fn indentation_at(text: &str, offset: usize) -> usize {
    let line = &text[line_start(text, offset)..];
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
