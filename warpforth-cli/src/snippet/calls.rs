//! Finds the calls of `forth_kernel!` in Rust text that may be half typed.
//!
//! One stray delimiter makes a whole file unreadable to `proc_macro2`. So each call is cut out, and
//! whatever Rust's lexer would refuse in it is overwritten with spaces, which moves no byte.

use std::ops::Range;

use rustc_lexer::{LiteralKind, TokenKind};

use super::{indentation_at, line_end, line_start};

/// syn recurses once for each open delimiter.
const DEEPEST_NESTING: usize = 256;

/// The arguments of one call.
pub(super) struct Call {
    /// Where they start in the file, after the opening delimiter.
    pub(super) start: usize,
    pub(super) text: String,
    /// What was overwritten, by bytes of the file, and why.
    pub(super) errors: Vec<(Range<usize>, &'static str)>,
}

pub(super) fn find(file: &str) -> Vec<Call> {
    let (mut calls, mut offset) = (Vec::new(), 0);
    let mut previous = [""; 3];
    while let Some((kind, bytes)) = token(file, offset) {
        offset = bytes.end;
        match previous {
            _ if closer(kind).is_none() => {}
            [_, "forth_kernel", "!"] => {
                let call = Call::after(file, bytes.clone(), kind);
                offset += call.text.len();
                calls.push(call);
            }
            // A call in there is a template, with holes in it.
            ["macro_rules", "!", _] => offset += Call::after(file, bytes.clone(), kind).text.len(),
            _ => {}
        }
        previous = [previous[1], previous[2], &file[bytes]];
    }
    calls
}

impl Call {
    fn after(file: &str, opener: Range<usize>, kind: TokenKind) -> Self {
        let strict = Self::read(file, opener.clone(), kind, false);
        // An unclosed brace may have been matched with that of a module around the call.
        let end = strict.start + strict.text.len();
        let is_in_place = indentation_at(file, end) >= indentation_at(file, opener.start);
        match strict.errors.is_empty() && is_in_place {
            true => strict,
            false => Self::read(file, opener, kind, true),
        }
    }

    /// If `trusts_layout`, a string ends with its line, and a closing delimiter that starts a line
    /// matches none from a line that is indented further.
    fn read(file: &str, opener: Range<usize>, kind: TokenKind, trusts_layout: bool) -> Self {
        let (start, mut offset) = (opener.end, opener.end);
        let mut open = vec![(closer(kind), opener)];
        let (mut errors, mut blanks) = (Vec::new(), Vec::new());
        let end = loop {
            let Some((kind, bytes)) = token(file, offset) else {
                break file.len();
            };
            offset = bytes.end;
            if let Some(reason) = refusal(kind, &file[bytes.clone()], trusts_layout) {
                offset = line_end(file, bytes.start).max(bytes.start + 1);
                errors.push((bytes.start..bytes.end.min(offset), reason));
                blanks.push(bytes.start..offset);
            } else if closer(kind).is_some() {
                if open.len() == DEEPEST_NESTING {
                    errors.push((bytes.clone(), "delimiters are nested too deeply"));
                    break bytes.start;
                }
                open.push((closer(kind), bytes));
            } else if is_closer(kind) {
                let is_placed = trusts_layout && starts_line(file, bytes.start);
                let matches = |(closer, opener): &(_, Range<usize>)| {
                    let indents = || [opener.start, bytes.start].map(|at| indentation_at(file, at));
                    *closer == Some(kind) && (!is_placed || indents().is_sorted())
                };
                let Some(partner) = open.iter().rposition(matches) else {
                    errors.push((bytes.clone(), "this closes nothing"));
                    blanks.push(bytes);
                    continue;
                };
                if partner == 0 {
                    break bytes.start;
                }
                let unclosed = open.drain(partner..).skip(1);
                for (_, opener) in unclosed {
                    errors.push((opener.clone(), NEVER_CLOSED));
                    blanks.push(opener);
                }
            }
        };
        for (_, opener) in open.drain(1..) {
            errors.push((opener.clone(), NEVER_CLOSED));
            blanks.push(opener);
        }
        let mut text = file[start..end].to_owned();
        for blank in blanks {
            let spaces = " ".repeat(blank.len());
            text.replace_range(blank.start - start..blank.end - start, &spaces);
        }
        // rustc drops the CR of each CRLF before anything sees it.
        let text = text.replace("\\\r\n", "\\\n ").replace("\r\n", " \n");
        Self {
            start,
            text,
            errors,
        }
    }
}

const NEVER_CLOSED: &str = "this is never closed";

/// The next token that is no white space or comment.
fn token(file: &str, mut offset: usize) -> Option<(TokenKind, Range<usize>)> {
    rustc_lexer::tokenize(&file[offset..]).find_map(|token| {
        let bytes = offset..offset + token.len;
        offset = bytes.end;
        match token.kind {
            TokenKind::Whitespace
            | TokenKind::LineComment
            | TokenKind::BlockComment { terminated: true } => None,
            kind => Some((kind, bytes)),
        }
    })
}

/// Why Rust's lexer refuses a token, if it does.
fn refusal(kind: TokenKind, text: &str, trusts_layout: bool) -> Option<&'static str> {
    use LiteralKind::{Char, Float, Str};
    let is_invalid = || text.parse::<proc_macro2::Literal>().is_err();
    Some(match kind {
        TokenKind::Unknown if text == "\\" => "a comment starts with `//` here",
        TokenKind::Unknown => "Rust allows this character only in a `//` comment",
        TokenKind::BlockComment { .. } => NEVER_CLOSED,
        TokenKind::Literal { kind, .. } => match kind {
            Float {
                empty_exponent: true,
                ..
            } => "Rust needs a digit after `e`; write `1e0` or `0x1E`",
            Char { .. } if is_invalid() => "Rust takes `'` for a character; write `[: word ;]`",
            Str { terminated } if !terminated || trusts_layout && text.contains('\n') => {
                NEVER_CLOSED
            }
            _ if is_invalid() => "Rust cannot read this literal",
            _ => return None,
        },
        _ => return None,
    })
}

fn closer(opener: TokenKind) -> Option<TokenKind> {
    match opener {
        TokenKind::OpenBrace => Some(TokenKind::CloseBrace),
        TokenKind::OpenBracket => Some(TokenKind::CloseBracket),
        TokenKind::OpenParen => Some(TokenKind::CloseParen),
        _ => None,
    }
}

fn is_closer(kind: TokenKind) -> bool {
    use TokenKind::{CloseBrace, CloseBracket, CloseParen};
    matches!(kind, CloseBrace | CloseBracket | CloseParen)
}

fn starts_line(file: &str, offset: usize) -> bool {
    file[line_start(file, offset)..offset].trim().is_empty()
}
