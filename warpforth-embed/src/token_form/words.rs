//! Rebuilds Forth words from Rust tokens.
//!
//! Rust's lexer splits `GLOBAL-ID` into three tokens and drops the white space, so only their
//! positions tell it from `GLOBAL - ID`. Tokens that touch form one word, and so does a token with
//! what `macro_rules!` has put in place of a `$name` that it touches.

use proc_macro2::{Delimiter, Group, Ident, LineColumn, Literal, Span, TokenStream, TokenTree};
use syn::{Error, Lit, Result};

use super::sources::Sources;
use super::transcript::Transcript;

/// Writes code, keeping its line breaks.
pub(super) fn write_code(out: &mut Transcript, tokens: TokenStream) -> Result<()> {
    out.newline();
    Writer::new(out, true).stream(tokens)?;
    out.newline();
    Ok(())
}

/// Continues a directive, which must stay on one line.
pub(super) fn write_inline(out: &mut Transcript, tokens: TokenStream) -> Result<()> {
    Writer::new(out, false).stream(tokens)
}

/// An identifier's text, without the `r#` that lets Rust accept a keyword.
pub(super) fn unraw(ident: &Ident) -> String {
    let mut text = ident.to_string();
    if text.starts_with("r#") {
        text.drain(..2);
    }
    text
}

struct Writer<'a> {
    out: &'a mut Transcript,
    keep_lines: bool,
    previous: Option<Previous>,
    /// Where the word being written starts in the text.
    word_start: usize,
    in_comment: bool,
    sources: Sources,
}

/// The last token written.
#[derive(Clone, Copy)]
struct Previous {
    span: Span,
    start: LineColumn,
    end: LineColumn,
    offset: usize,
}

impl<'a> Writer<'a> {
    fn new(out: &'a mut Transcript, keep_lines: bool) -> Self {
        Self {
            word_start: out.text().len(),
            out,
            keep_lines,
            previous: None,
            in_comment: false,
            sources: Sources::default(),
        }
    }

    fn stream(&mut self, tokens: TokenStream) -> Result<()> {
        let mut tokens = tokens.into_iter().peekable();
        while let Some(token) = tokens.next() {
            match token {
                TokenTree::Group(group) => self.group(&group)?,
                TokenTree::Ident(ident) => self.token(&unraw(&ident), ident.span())?,
                TokenTree::Literal(literal) => self.literal(literal)?,
                TokenTree::Punct(punct) => {
                    if punct.as_char() == '#' && is_comment(punct.span()) {
                        // `///` arrives as `#[doc = "…"]`, and `//!` has a `!` between.
                        tokens.find(|token| matches!(token, TokenTree::Group(_)));
                    } else {
                        self.token(punct.as_char().encode_utf8(&mut [0; 4]), punct.span())?;
                    }
                }
            }
        }
        Ok(())
    }

    fn group(&mut self, group: &Group) -> Result<()> {
        let (open, close) = match group.delimiter() {
            Delimiter::None => return self.stream(group.stream()),
            Delimiter::Brace => ("{", "}"),
            Delimiter::Bracket => ("[", "]"),
            // Forth's comments do not nest.
            Delimiter::Parenthesis if self.in_comment => ("[", "]"),
            Delimiter::Parenthesis => ("(", ")"),
        };
        let was_in_comment = self.in_comment;
        self.token(open, group.span_open())?;
        self.in_comment |= self.keep_lines && self.word() == "(";
        self.stream(group.stream())?;
        self.in_comment = was_in_comment;
        self.token(close, group.span_close())
    }

    fn literal(&mut self, literal: Literal) -> Result<()> {
        let (text, span) = (literal.to_string(), literal.span());
        if !text.ends_with(['"', '\'', '#']) {
            return self.token(&text, span);
        }
        if self.in_comment {
            return self.token(&text.replace([')', '\\'], " "), span);
        }
        match Lit::new(literal) {
            Lit::Str(string) if self.keep_lines => self.string(&string.value(), span),
            Lit::Char(character) => match character.value() {
                plain @ '!'..='~' => self.token(&format!("'{plain}'"), span),
                other => self.token(&format!("#{}", u32::from(other)), span),
            },
            _ => Err(Error::new(span, "this literal means nothing here")),
        }
    }

    /// Writes the rest of `." text"` or `ABORT " text"`.
    fn string(&mut self, value: &str, span: Span) -> Result<()> {
        // Rust reserves `ABORT"`, so that word has to be written with a space.
        let is_ptx = self.word().eq_ignore_ascii_case("PTX");
        if self.word() != "." && !self.word().eq_ignore_ascii_case("ABORT") && !is_ptx {
            let message = r#"a string must follow `.`, `ABORT` or `PTX`, as in `." done"`"#;
            return Err(Error::new(span, message));
        }
        if value.contains('\0') {
            return Err(Error::new(
                span,
                "a kernel cannot print the character `\\0`",
            ));
        }
        let text = value.strip_prefix(' ').unwrap_or(value);
        let mut escaped = String::new();
        for character in text.chars() {
            match character {
                '\n' | '\r' if is_ptx => escaped.push(' '),
                '"' | '\\' | '\n' | '\r' => escaped.extend(character.escape_default()),
                _ => escaped.push(character),
            }
        }
        let opening = if escaped.len() == text.len() {
            "\""
        } else {
            "\\\""
        };
        self.out.append(&format!("{opening} {escaped}\" "), span);
        self.word_start = self.out.text().len();
        Ok(())
    }

    fn token(&mut self, text: &str, span: Span) -> Result<()> {
        if self.sources.follows_backslash(span) {
            let message = match text {
                "!" => "here a directive is an attribute of the `fn`, as in `#[threads(n)]`",
                _ => "here a comment starts with `//`, not `\\`",
            };
            return Err(Error::new(span, message));
        }
        let (start, end) = (span.start(), span.end());
        if let Some(previous) = self.previous {
            let previous_text = &self.out.text()[previous.offset..];
            let shares_span = (previous.start, previous.end) == (start, end);
            // The two tokens of a lifetime share a span, as do a token and its repetition.
            let is_lifetime = shares_span && previous_text == "'";
            if shares_span && !is_lifetime && previous_text != text {
                return Err(Error::new(span, POSITIONS_LOST));
            }
            let touches = previous.end == start
                || is_lifetime
                || self.sources.precedes_metavariable(previous.span)
                || self.sources.follows_metavariable(span);
            if !touches {
                self.separate(self.keep_lines && previous.end.line != start.line);
            }
        }
        let offset = self.out.text().len();
        self.previous = Some(Previous {
            span,
            start,
            end,
            offset,
        });
        self.out.append(text, span);
        Ok(())
    }

    fn separate(&mut self, new_line: bool) {
        match new_line {
            true => self.out.newline(),
            false => self.out.space(),
        }
        self.word_start = self.out.text().len();
    }

    fn word(&self) -> &str {
        &self.out.text()[self.word_start..]
    }
}

const POSITIONS_LOST: &str = "another macro has lost the positions of these tokens, so Forth's \
    words cannot be rebuilt from them\nhelp: use the string form, `forth_kernel!(r#\"…\"#)`";

/// Whether a `#` stands for a whole doc comment.
fn is_comment(span: Span) -> bool {
    span.source_text().is_some_and(|text| text.starts_with('/'))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn transcribe(rust: &str) -> Result<String> {
        let mut out = Transcript::default();
        write_code(&mut out, rust.parse().unwrap())?;
        Ok(out.text().trim().to_owned())
    }

    #[test]
    fn words_are_rebuilt_as_written() {
        for forth in [
            "GLOBAL-ID GLOBAL - ID 0= 0<> 1+ 2DUP 2* F32@ */ */MOD +! S>F >R ?DO -ROT +LOOP",
            "1.0e30 -1.0e-3 1e0 1. 0xFF $FF #10 %101 0B 'a' 'b",
            ": sq ( a b -- c ) { a b -- }\n{: a | c -- :} [ 3 4 * ] [IF] [: if ;] ;",
            r#"." two  spaces ""#,
        ] {
            assert_eq!(transcribe(forth).unwrap(), forth);
        }
    }

    #[test]
    fn rust_spellings_become_forth() {
        for (rust, forth) in [
            ("1 // one\n/// two\n//! three\n2 /* x */ 3", "1\n2 3"),
            ("r#type ' ' '\\n' '\\\\'", r"type #32 #10 '\'"),
            (r#"ABORT " no""#, r#"ABORT" no""#),
            ("PTX \"a;\nb;\"", r#"PTX" a; b;""#),
            (r#"."a\n\" DROP""#, r#".\" a\n\" DROP""#),
            (r#"( f(x) ")" ) 1"#, r#"( f[x] " " ) 1"#),
        ] {
            assert_eq!(transcribe(rust).unwrap(), forth);
        }
    }

    #[test]
    fn tokens_without_their_own_positions_are_refused() {
        let error = write_code(&mut Transcript::default(), quote::quote!(GLOBAL - ID));
        assert!(error.unwrap_err().to_string().contains("string form"));
    }
}
