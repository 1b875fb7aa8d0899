//! The words that take the text after them as it stands: a name, a character or a string.

use super::cursor::Cursor;
use crate::diagnostic::{Diagnostic, quote};
use crate::ir::Template;
use crate::syntax::lexer::{Kind, Token, unescape};
use crate::syntax::{Literal, Op};

use super::{Parser, Role};

impl Parser<'_> {
    pub fn tick(&mut self, tick: Token, cursor: &mut Cursor) {
        let Some(target) = self.word_after(tick, "the name of a word", cursor) else {
            return;
        };
        let symbol = self.program.dictionary.symbol(target.text);
        if self.keyword(symbol).is_some() || self.find_local(symbol).is_some() {
            let message = format!("{} has no execution token", quote(target.text));
            let help = "put the code in a quotation: `[: … ;]`";
            return self.invalid(Diagnostic::error(target.span, message).help(help));
        }
        let node = self.reference(symbol, target);
        self.push(Op::Tick(Box::new(node)), tick.span.to(target.span));
    }

    pub fn char(&mut self, keyword: Token, cursor: &mut Cursor) {
        if cursor.is_at_line_end(keyword.span) {
            let message = format!("{} must be followed by a character", quote(keyword.text));
            let help = "if that character starts a comment, put it in quotes: `'\\'`";
            self.invalid(Diagnostic::error(keyword.span, message).help(help));
        } else if let Some(word) = self.word_after(keyword, "a character", cursor) {
            let code = word.text.chars().next().map_or(0, |first| first as i64);
            self.push(
                Op::Literal(Literal::Integer(code)),
                keyword.span.to(word.span),
            );
        }
    }

    pub fn string(
        &mut self,
        op: fn(String) -> Op,
        has_escapes: bool,
        word: Token,
        cursor: &mut Cursor,
    ) {
        let text = cursor.take_if(Kind::Text).map_or("", |token| token.text);
        match if has_escapes {
            unescape(text)
        } else {
            Ok(text.into())
        } {
            Ok(text) => self.push(op(text), word.span),
            Err(unknown) => {
                let message = format!(
                    "this string holds the unknown escape {}",
                    quote(&format!("\\{unknown}"))
                );
                let help = r#"the escapes are `\"`, `\\`, `\n`, `\t` and `\r`"#;
                self.invalid(Diagnostic::error(word.span, message).help(help));
            }
        }
    }

    /// Reads `PTX"` and those that follow it, as one text.
    pub fn ptx(&mut self, first: Token, cursor: &mut Cursor) {
        let mut text = String::new();
        loop {
            text += cursor.take_if(Kind::Text).map_or("", |token| token.text);
            if !cursor.rest().first().is_some_and(|next| next.is("PTX\"")) {
                break;
            }
            cursor.take();
            text.push(' ');
        }
        let code = &self.code;
        let is_first =
            code.body.nodes.is_empty() && code.open.is_empty() && code.body.ptx.is_none();
        if !is_first || !matches!(code.role, Role::Definition(_)) {
            let error = Diagnostic::error(first.span, "`PTX\"` must open a definition");
            return self.invalid(error.help("the rest of the definition does the same in Forth"));
        }
        match Template::parse(&text) {
            Ok(template) => self.code.body.ptx = Some((Box::new(template), first.span)),
            Err(message) => self.invalid(Diagnostic::error(first.span, message)),
        }
    }

    /// The word that a keyword takes from the source, which `what` describes if it is missing.
    pub fn word_after<'t>(
        &mut self,
        keyword: Token,
        what: &str,
        cursor: &mut Cursor<'t>,
    ) -> Option<Token<'t>> {
        let starts_more_code = cursor.is_at_line_end(keyword.span)
            && cursor
                .rest()
                .first()
                .is_some_and(|next| self.keyword_of(*next).is_some());
        if !starts_more_code && let Some(word) = cursor.take_if(Kind::Word) {
            return Some(word);
        }
        let message = format!("{} must be followed by {what}", quote(keyword.text));
        self.invalid(Diagnostic::error(keyword.span, message));
        None
    }
}
