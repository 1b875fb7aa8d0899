//! Execution tokens, which exist only at compile time.

use super::frames::Callee;
use crate::diagnostic::Diagnostic;
use crate::lower::cell::{Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::source::Span;
use crate::syntax::{Body, Entity, Meaning, Node, Op};

impl<'a> Lowerer<'a> {
    pub fn tick(&mut self, target: &Node) -> Step {
        let dictionary = self.input.dictionary;
        let meaning = match target.op {
            Op::Name(name) => dictionary.resolve(name),
            Op::Builtin(word) => Meaning::Builtin(word),
            _ => Meaning::Unknown,
        };
        match meaning {
            Meaning::Builtin(word) => self.push_token(Callee::Builtin(word)),
            Meaning::Entry(id) if !matches!(dictionary.entry(id).entity, Entity::Invalid) => {
                self.push_token(Callee::Entry(id))
            }
            Meaning::Number(_) => Err(Diagnostic::error(
                target.span,
                "a number has no execution token",
            )
            .help("put it in a quotation: `[: … ;]`")
            .into()),
            _ => self.push(self.poison()),
        }
    }

    pub fn quotation(&mut self, body: &'a Body) -> Step {
        self.push_token(self.calls.quotation(body))
    }

    fn push_token(&mut self, callee: Callee<'a>) -> Step {
        let token = self.calls.token(callee);
        self.push(self.cell(Kind::Token(Some(token)), Sort::Unknown))
    }

    pub fn execute(&mut self, site: Span) -> Step {
        let cell = self.state.pop();
        let Kind::Token(Some(token)) = cell.kind else {
            let label = match cell.kind {
                Kind::Token(_) => "different tokens meet here, so the choice is made at run time",
                _ => "this is not a token from `'`, `[']` or `[: … ;]`",
            };
            let message = "this execution token is not known at compile time";
            return Err(Diagnostic::error(self.calls.word, message)
                .label(cell.origin, label)
                .help("every call is inlined: branch around the calls, as in `IF a ELSE b THEN`")
                .into());
        };
        match self.calls.callee(token) {
            Callee::Builtin(word) => {
                // The word was chosen by whoever ticked it, and not by the prelude that runs it.
                if self.calls.in_prelude() {
                    self.lint(|check| check.signs(word));
                }
                let outer = self.calls.ticked.replace((word.name, self.calls.word));
                let result = self.builtin(word, site);
                self.calls.ticked = outer;
                result
            }
            Callee::Entry(id) => self.entry(id, site),
            Callee::Quotation { body, maker } => {
                let frame = self.calls.quotations_frame(body, maker);
                self.call(frame, site)
            }
        }
    }
}
