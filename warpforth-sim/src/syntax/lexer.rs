//! Splits PTX into tokens, with one of look-ahead.

use super::error::{At, Parsed};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A name or an opcode, with all its dots: `%tid.x`, `ld.global.f32`.
    Word,
    /// A dot and one name: `.reg`.
    Directive,
    Number,
    /// Its text includes the quotes.
    String,
    Punctuation,
    End,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Token<'a> {
    pub kind: Kind,
    pub text: &'a str,
    pub at: At,
}

pub(crate) struct Tokens<'a> {
    source: &'a str,
    offset: usize,
    line: u32,
    line_start: usize,
    ahead: Token<'a>,
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Parsed<Self> {
        let source = source.trim_start_matches('\u{feff}').trim_end_matches('\0');
        let ahead = Token {
            kind: Kind::End,
            text: "",
            at: At { line: 1, column: 1 },
        };
        let mut tokens = Self {
            source,
            offset: 0,
            line: 1,
            line_start: 0,
            ahead,
        };
        tokens.advance()?;
        Ok(tokens)
    }

    pub fn peek(&self) -> Token<'a> {
        self.ahead
    }

    pub fn advance(&mut self) -> Parsed<Token<'a>> {
        let following = self.scan()?;
        Ok(std::mem::replace(&mut self.ahead, following))
    }

    /// Takes the next token if it is `text`.
    pub fn eat(&mut self, text: &str) -> Parsed<bool> {
        let found = self.ahead.text == text;
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    pub fn expect(&mut self, text: &str) -> Parsed<()> {
        if self.eat(text)? {
            Ok(())
        } else {
            self.unexpected(&format!("`{text}`"))
        }
    }

    pub fn expect_kind(&mut self, kind: Kind, wanted: &str) -> Parsed<Token<'a>> {
        if self.ahead.kind == kind {
            self.advance()
        } else {
            self.unexpected(wanted)
        }
    }

    pub fn name(&mut self) -> Parsed<Token<'a>> {
        self.expect_kind(Kind::Word, "a name")
    }

    /// Items with commas between them, up to and including `close`.
    pub fn list<T>(
        &mut self,
        close: &str,
        mut item: impl FnMut(&mut Self) -> Parsed<T>,
    ) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while !self.eat(close)? {
            if !items.is_empty() && !self.eat(",")? {
                return self.unexpected(&format!("`,` or `{close}`"));
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Drops tokens up to and including `close`.
    pub fn skip_past(&mut self, close: &str) -> Parsed<()> {
        while self.ahead.text != close && self.ahead.kind != Kind::End {
            self.advance()?;
        }
        self.expect(close)
    }

    pub fn unexpected<T>(&self, wanted: &str) -> Parsed<T> {
        let Token { kind, text, at } = self.ahead;
        match kind {
            Kind::End => at.fail(format!("expected {wanted}, but the text ends")),
            _ => at.fail(format!("expected {wanted}, found `{text:.40}`")),
        }
    }

    fn scan(&mut self) -> Parsed<Token<'a>> {
        self.skip_blanks()?;
        let (start, at) = (self.offset, self.at());
        let Some(&first) = self.source.as_bytes().get(start) else {
            return Ok(Token {
                kind: Kind::End,
                text: "",
                at,
            });
        };
        self.offset += 1;
        let kind = match first {
            b'.' => {
                self.skip_while(is_name_byte);
                Kind::Directive
            }
            b'0'..=b'9' => self.scan_number(start),
            b'"' => self.scan_string(at)?,
            _ if first == b'%' || is_name_byte(first) => self.scan_word(),
            _ if first.is_ascii_punctuation() => Kind::Punctuation,
            _ => {
                let character = self.source[start..].chars().next().unwrap_or_default();
                return at.fail(format!("unexpected character {character:?}"));
            }
        };
        Ok(Token {
            kind,
            text: &self.source[start..self.offset],
            at,
        })
    }

    fn scan_word(&mut self) -> Kind {
        loop {
            self.skip_while(|byte| byte == b'.' || is_name_byte(byte));
            if !self.rest().starts_with(b"::") {
                return Kind::Word;
            }
            self.offset += 2;
        }
    }

    fn scan_number(&mut self, start: usize) -> Kind {
        self.skip_while(|byte| byte == b'.' || byte.is_ascii_alphanumeric());
        let text = &self.source.as_bytes()[start..self.offset];
        if let ([digits @ .., b'e' | b'E'], [b'+' | b'-', ..]) = (text, self.rest())
            && digits
                .iter()
                .all(|&byte| byte == b'.' || byte.is_ascii_digit())
        {
            self.offset += 1;
            self.skip_while(|byte| byte.is_ascii_digit());
        }
        Kind::Number
    }

    fn scan_string(&mut self, at: At) -> Parsed<Kind> {
        loop {
            match self.rest() {
                [b'"', ..] => break,
                [] | [b'\n', ..] => return at.fail("this string is never closed"),
                [b'\\', b'"' | b'\\', ..] => self.offset += 2,
                _ => self.offset += 1,
            }
        }
        self.offset += 1;
        Ok(Kind::String)
    }

    fn skip_blanks(&mut self) -> Parsed<()> {
        loop {
            match self.rest() {
                [b' ' | b'\t' | b'\r' | b'\n', ..] => self.skip_byte(),
                [b'/', b'/', ..] => self.skip_while(|byte| byte != b'\n'),
                [b'/', b'*', ..] => self.skip_block_comment()?,
                _ => return Ok(()),
            }
        }
    }

    fn skip_block_comment(&mut self) -> Parsed<()> {
        let Some(len) = self.source[self.offset + 2..].find("*/") else {
            return self.at().fail("this comment is never closed");
        };
        (0..len + 4).for_each(|_| self.skip_byte());
        Ok(())
    }

    fn skip_byte(&mut self) {
        let is_newline = self.source.as_bytes()[self.offset] == b'\n';
        self.offset += 1;
        if is_newline {
            self.line = self.line.saturating_add(1);
            self.line_start = self.offset;
        }
    }

    /// Not for line breaks.
    fn skip_while(&mut self, wanted: impl Fn(u8) -> bool) {
        let bytes = self.source.as_bytes();
        while self.offset < bytes.len() && wanted(bytes[self.offset]) {
            self.offset += 1;
        }
    }

    fn rest(&self) -> &'a [u8] {
        &self.source.as_bytes()[self.offset..]
    }

    fn at(&self) -> At {
        At {
            line: self.line,
            column: (self.offset - self.line_start + 1) as u32,
        }
    }
}

fn is_name_byte(byte: u8) -> bool {
    matches!(byte, b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'$')
}

pub(crate) fn unsupported<T>(token: Token<'_>) -> Parsed<T> {
    token.at.fail(format!(
        "`{:.80}` is not valid PTX, or the interpreter lacks it",
        token.text
    ))
}
