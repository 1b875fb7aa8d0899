//! Matches each closing word with its opening one, and recovers where they do not match.

use super::code::{Form, Open};
use super::{Parser, never_closed};
use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;
use crate::syntax::Op;
use crate::syntax::keyword::Control;
use crate::syntax::lexer::Token;

impl Parser<'_> {
    /// Whether the innermost structure accepts the word, once those that an error leaves open
    /// have been abandoned.
    pub fn find_opener(&mut self, word: Control, token: Token) -> bool {
        let open = &self.code.open;
        let position = open.iter().rposition(|open| open.form.accepts(word));
        if position.is_some_and(|position| position + 1 == open.len()) {
            return true;
        }
        if self.code.abandoned > 0 {
            self.code.abandoned -= usize::from(!matches!(word, Control::Else | Control::While));
            self.push(Op::Invalid, token.span);
            return false;
        }

        let error = self.mismatch(word, token, position.is_some());
        self.invalid(error);
        match position {
            Some(position) if !matches!(word, Control::Else | Control::While | Control::Of) => {
                while self.code.open.len() > position + 1 {
                    self.abandon();
                    self.code.abandoned += 1;
                }
                return true;
            }
            _ => match self.code.open.last_mut() {
                Some(innermost) => innermost.is_reported = true,
                None => {
                    self.code.abandoned +=
                        usize::from(matches!(word, Control::Else | Control::While))
                }
            },
        }
        false
    }

    fn mismatch(&self, word: Control, token: Token, has_opener: bool) -> Diagnostic {
        let opener = match word {
            Control::Else | Control::Then => "IF",
            Control::Loop { .. } => "DO",
            Control::Of | Control::EndCase => "CASE",
            Control::EndOf => "OF",
            Control::CloseBracket => "[",
            _ => "BEGIN",
        };
        let word = quote(token.text);
        let error = Diagnostic::error(
            token.span,
            match has_opener {
                true => {
                    format!("{word} comes while a structure inside its `{opener}` is still open")
                }
                false => format!("{word} has no `{opener}` to match"),
            },
        );
        match self.code.open.last() {
            Some(open) => error.label(
                open.span,
                format!("this needs its `{}` first", open.form.closer()),
            ),
            None => error,
        }
    }

    fn abandon(&mut self) -> Option<Open> {
        let (open, _) = self.pop()?;
        self.push(Op::Invalid, open.span);
        Some(open)
    }

    /// Reports each structure that is still open at the end of a body.
    pub fn close_all(&mut self, end: Option<Span>) {
        while let Some(open) = self.abandon() {
            // The `CASE` answers for its finished arms.
            if open.is_reported || matches!(open.form, Form::Of { then: Some(_) }) {
                continue;
            }
            let mut error =
                never_closed(open.span, self.report.text(open.span), open.form.closer());
            if matches!(open.form, Form::AfterLoop { .. }) {
                error = error.help(
                    "`REPEAT` closes the last `WHILE` of a loop, and a `THEN` each other one",
                );
            }
            self.report.add(match end {
                Some(end) => error.label(end, "the definition ends here"),
                None => error,
            });
        }
    }
}
