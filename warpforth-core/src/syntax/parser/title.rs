//! Prose at the top of a file, which people write without making it a comment.

use super::Parser;
use super::cursor::Cursor;
use crate::diagnostic::{Diagnostic, Lint};
use crate::syntax::keyword::Keyword;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{Meaning, Scope};

impl Parser<'_> {
    /// Skips, with a warning, the lines before the first directive or definition, if one of their
    /// words is unknown.
    pub fn skip_title(&mut self, cursor: &mut Cursor) {
        let tokens = cursor.rest();
        let Some(header) = tokens
            .iter()
            .position(|token| token.kind == Kind::Directive)
        else {
            return;
        };
        let text = cursor.text;
        let is_one_line = |first: &Token, second: &Token| {
            let between = text.get(first.span.end as usize..second.span.start as usize);
            !between.is_some_and(|between| between.contains('\n'))
        };
        let lines = tokens[..header].chunk_by(is_one_line);
        let length = lines
            .take_while(|line| !self.is_code(line))
            .map(<[_]>::len)
            .sum();

        let words = || {
            tokens[..length]
                .iter()
                .filter(|token| token.kind == Kind::Word)
        };
        let has_unknown_word = words().any(|word| self.is_unknown(word));
        if let Some(first) = words().next().filter(|_| has_unknown_word) {
            let message = "the text above the header is ignored";
            let warning = Diagnostic::warning(Lint::IgnoredText, first.span, message)
                .help("make it a comment by starting each line with `\\ `");
            self.program.usage.lints.push((Scope::File, warning));
            cursor.skip(length);
        }
    }

    /// Words such as `value` and `include` are English too, so what stands around them decides.
    fn is_code(&mut self, line: &[Token]) -> bool {
        let words: Vec<Token> = line
            .iter()
            .copied()
            .filter(|token| token.kind != Kind::Comment)
            .collect();
        let (mut defined, mut unknown) = (None::<&Token>, 0);
        for (position, &word) in words.iter().enumerate() {
            match self.keyword_of(word) {
                None if defined.is_some_and(|name| name.is(word.text)) => {}
                None => unknown += usize::from(self.is_unknown(&word)),
                Some(Keyword::Constant | Keyword::Value { .. } | Keyword::Variable { .. }) => {
                    if unknown == 0 && defined.is_some() {
                        return true;
                    }
                    defined = words.get(position + 1);
                }
                Some(Keyword::Colon | Keyword::Include) if unknown > 0 => {}
                Some(Keyword::Semicolon) if position + 1 < words.len() => {}
                Some(Keyword::Control(_) | Keyword::To { .. } | Keyword::Tick | Keyword::Char) => {}
                Some(_) => return true,
            }
        }
        // One unknown word before a final `CONSTANT name` is a typo, or is declared further down.
        let ends_in_name = defined.map(|name| name.span) == words.last().map(|word| word.span);
        defined.is_some() && unknown <= usize::from(ends_in_name)
    }

    fn is_unknown(&mut self, word: &Token) -> bool {
        let symbol = self.program.dictionary.symbol(word.text);
        matches!(
            self.program.dictionary.resolve(self.name(symbol)),
            Meaning::Unknown
        )
    }
}
