//! Splits text into words, comments, strings and directives.

use crate::diagnostic::Diagnostic;
use crate::source::Span;

/// A word, a comment in parentheses, a directive or a string.
#[derive(Clone, Copy, Debug)]
pub struct Token<'t> {
    /// Which of them it is.
    pub kind: Kind,
    /// A word, or the inside of anything else.
    pub text: &'t str,
    /// Where that text is.
    pub span: Span,
}

/// What a [`Token`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Text between spaces.
    Word,
    /// `( … )`. Comments that start with a backslash make no token.
    Comment,
    /// What follows `\!` on its line.
    Directive,
    /// The string after a word such as `."`.
    Text,
    /// The opening of a comment or a string that lacks this closing character.
    Unclosed(char),
}

impl Token<'_> {
    /// Whether this is the given word, in any letter case.
    pub fn is(&self, word: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(word)
    }
}

/// A word that the first reading found to be a slip, and how the second is to read it.
pub(crate) struct Slip {
    pub span: Span,
    pub text: String,
    pub repair: Repair,
    pub error: Diagnostic,
    /// Whether the second reading has come to it; it may now lie in a comment.
    pub is_met: bool,
}

/// What the lexer does in place of reading the word.
#[derive(Clone, Copy)]
pub(crate) enum Repair {
    /// Ends the word after this many bytes.
    EndAfter(usize),
    ReadAs(&'static str),
    /// Skips past this text or, if there is none, to the end of the line.
    SkipPast(&'static str),
}

/// Whether a character separates words. Forth counts control characters too.
pub(crate) fn is_space(character: char) -> bool {
    character <= ' ' || character.is_whitespace() || character == '\u{FEFF}'
}

/// Whether the end of a directive's line is a comment in parentheses.
pub(crate) fn is_comment(text: &str) -> bool {
    text.strip_prefix('(')
        .is_some_and(|inside| inside.starts_with(is_space) && inside.ends_with(')'))
}

/// The words that are `slips` are read as they were probably meant, and marked as met.
pub(crate) fn tokenize<'t>(text: &'t str, file: u32, slips: &mut [Slip]) -> Vec<Token<'t>> {
    let mut lexer = Lexer {
        text,
        file,
        slips,
        tokens: Vec::new(),
    };
    let mut start = lexer.skip(0, true);
    while start < text.len() {
        let end = lexer.token(start);
        start = lexer.skip(end, true);
    }
    lexer.tokens
}

struct Lexer<'t, 's> {
    slips: &'s mut [Slip],
    text: &'t str,
    file: u32,
    tokens: Vec<Token<'t>>,
}

impl Lexer<'_, '_> {
    /// Reads the token at `start`, and gives where it ends.
    fn token(&mut self, start: usize) -> usize {
        let is_colon = matches!(self.text.as_bytes()[start], b':' | b';');
        if is_colon && !self.starts_with_colon_word(start) {
            return self.push(Kind::Word, start, start + 1);
        }
        let mut end = self.skip(start, false);
        match self.repair(start, end) {
            None => {}
            Some(Repair::EndAfter(length)) => end = start + length,
            Some(Repair::ReadAs(text)) => {
                let (kind, span) = (Kind::Word, Span::new(self.file, start..end));
                self.tokens.push(Token { kind, text, span });
                return end;
            }
            Some(Repair::SkipPast(closer)) => {
                // The word stays, so that nothing is concluded about the stack after it.
                self.push(Kind::Word, start, end);
                let closing = self.text[start..]
                    .match_indices(closer)
                    .find(|each| each.0 > 0);
                return closing.map_or(self.line_end(start), |each| start + each.0 + closer.len());
            }
        }
        match &self.text.as_bytes()[start..end] {
            [b'\\', b'!', ..] => self.push(Kind::Directive, start + 2, self.line_end(start)),
            [_] if self.tokens.last().is_some_and(|last| last.is("[CHAR]")) => {
                self.push(Kind::Word, start, end)
            }
            [b'\\'] => self.line_end(start),
            [b'('] => self.comment(start, end),
            [b'.', b'('] => {
                self.push(Kind::Word, start, end);
                self.comment(start, end)
            }
            [.., b'"'] if opens_string(&self.text[start..end]) => self.string(start, end),
            _ => self.push(Kind::Word, start, end),
        }
    }

    fn repair(&mut self, start: usize, end: usize) -> Option<Repair> {
        if self.slips.is_empty() {
            return None;
        }
        let (span, text) = (Span::new(self.file, start..end), &self.text[start..end]);
        let slip = self
            .slips
            .iter_mut()
            .find(|slip| slip.span == span && slip.text == text)?;
        slip.is_met = true;
        Some(slip.repair)
    }

    /// Whether one of the words from which `:` and `;` do not split off starts here.
    fn starts_with_colon_word(&self, start: usize) -> bool {
        [":}", ";]", ":NONAME"].iter().any(|word| {
            let end = start + word.len();
            self.text
                .get(start..end)
                .is_some_and(|text| text.eq_ignore_ascii_case(word))
                && self.text[end..].chars().next().is_none_or(is_space)
        })
    }

    fn comment(&mut self, start: usize, end: usize) -> usize {
        match self.text[end..].find(')') {
            Some(length) => self.push(Kind::Comment, end, end + length) + 1,
            None => {
                self.push(Kind::Unclosed(')'), start, end);
                self.text.len()
            }
        }
    }

    fn string(&mut self, start: usize, end: usize) -> usize {
        let has_escapes = self.text[start..end].ends_with("\\\"");
        let line = self.text[end..]
            .char_indices()
            .take_while(|&(_, next)| next != '\n');
        let mut first = None;
        let mut escaped = false;
        // The first character only ends the opening word.
        for (offset, character) in line.skip(1) {
            let first = *first.get_or_insert(end + offset);
            if character == '"' && !escaped {
                self.push(Kind::Word, start, end);
                return self.push(Kind::Text, first, end + offset) + 1;
            }
            escaped = has_escapes && character == '\\' && !escaped;
        }
        self.push(Kind::Unclosed('"'), start, end);
        self.line_end(end)
    }

    /// The first offset from `offset` on that is not a space or, if `spaces` is false, that is.
    fn skip(&self, mut offset: usize, spaces: bool) -> usize {
        let bytes = self.text.as_bytes();
        let length = bytes.len();
        while offset < length {
            let (space, width) = match bytes[offset] {
                byte @ ..0x80 => (byte <= b' ', 1),
                _ => {
                    let character = self.text[offset..].chars().next().unwrap_or(' ');
                    (is_space(character), character.len_utf8())
                }
            };
            if space != spaces {
                break;
            }
            offset += width;
        }
        offset
    }

    fn line_end(&self, offset: usize) -> usize {
        self.text[offset..]
            .find('\n')
            .map_or(self.text.len(), |length| offset + length)
    }

    fn push(&mut self, kind: Kind, start: usize, end: usize) -> usize {
        let span = Span::new(self.file, start..end);
        self.tokens.push(Token {
            kind,
            text: &self.text[start..end],
            span,
        });
        end
    }
}

fn opens_string(word: &str) -> bool {
    let stem = word.strip_suffix("\\\"").unwrap_or(&word[..word.len() - 1]);
    [".", "ABORT", "PTX", "S", "C"]
        .iter()
        .any(|known| stem.eq_ignore_ascii_case(known))
}

/// The text of a string that has escapes, or the character of the first that is unknown.
pub(super) fn unescape(text: &str) -> Result<String, char> {
    let mut characters = text.chars();
    let mut plain = String::new();
    while let Some(character) = characters.next() {
        plain.push(match character {
            '\\' => match characters.next().unwrap_or('\\') {
                'n' => '\n',
                't' => '\t',
                'r' => '\r',
                itself @ ('"' | '\\') => itself,
                unknown => return Err(unknown),
            },
            _ => character,
        });
    }
    Ok(plain)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn texts(text: &str) -> Vec<&str> {
        tokenize(text, 0, &mut [])
            .iter()
            .map(|token| token.text)
            .collect()
    }

    #[test]
    fn colons_split_off_the_front_of_a_word() {
        assert_eq!(
            texts(":sq dup;;:x :} ;]"),
            [":", "sq", "dup;;:x", ":}", ";]"]
        );
        assert_eq!(texts(";:x"), [";", ":", "x"]);
    }

    #[test]
    fn comments_and_strings_hide_words() {
        assert_eq!(
            texts("1 \\ 2\n( 3\n4) .\"  a \\ b\" 5"),
            ["1", " 3\n4", ".\"", " a \\ b", "5"]
        );
        assert_eq!(texts(r#".\" a\"b" ." ""#), [r#".\""#, r#"a\"b"#, ".\"", ""]);
    }

    #[test]
    fn any_white_space_separates() {
        assert_eq!(texts("\u{FEFF}é\u{A0}b\tc\r\n"), ["é", "b", "c"]);
    }
}
