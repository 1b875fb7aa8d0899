//! Notes how names are used, for the checks that must wait for the whole dictionary.

use super::Parser;
use crate::diagnostic::{Diagnostic, Lint, quote};
use crate::limits;
use crate::source::Span;
use crate::syntax::Scope;
use crate::syntax::lexer::{Kind, Token, is_space};
use crate::syntax::{LocalRef, Name};

use crate::syntax::program::{IndexUse, LocalUse};
impl Parser<'_> {
    pub fn note_local_use(&mut self, span: Span, binding: Span) {
        let scope = self.scope;
        self.program.usage.locals.push(LocalUse {
            span,
            binding,
            scope,
        });
    }

    /// Refuses a local that is spelt as the name that it hides, and not as itself.
    pub fn check_spelling(&mut self, local: LocalRef, name: Name, word: Token) {
        let Some(id) = self.program.dictionary.visible_entry(name) else {
            return;
        };
        let local = self.local_mut(local);
        let (is_spelt_as_local, local_span) = (local.name == word.text, local.span);
        let hidden = self.program.dictionary.entry(id);
        if !is_spelt_as_local && hidden.name == word.text {
            let error = Diagnostic::refusal(
                Lint::HiddenName,
                word.span,
                format!("{} is a local here", quote(word.text)),
            )
            .label(
                local_span,
                "this hides the other name, since letter case means nothing",
            )
            .label(hidden.span, "this seems to be meant")
            .help("rename the local");
            self.program.usage.lints.push((self.scope, error));
        }
    }

    /// Refuses each comment that runs on into another line's comment or directive.
    pub fn note_unclosed_comments(&mut self, tokens: &[Token]) {
        let is_suspect = |token: &&Token| {
            matches!(token.kind, Kind::Comment)
                && token.text.split_once('\n').is_some_and(|(_, later)| {
                    later
                        .split(is_space)
                        .any(|word| word == "(" || word == "\\!")
                })
        };
        for Token { span, .. } in tokens.iter().filter(is_suspect).take(limits::DIAGNOSTICS) {
            let [opening, closing] = [span.start - 1, span.end].map(|start| Span {
                start,
                end: start + 1,
                ..*span
            });
            let error = Diagnostic::refusal(
                Lint::UnclosedComment,
                opening,
                "this comment seems to lack its `)`",
            )
            .label(closing, "it runs on to here");
            self.program.usage.lints.push((Scope::File, error));
        }
    }

    pub fn note_loop_index(&mut self, word: Token, name: Name, local: Option<LocalRef>) {
        let depth = match word.text.as_bytes() {
            b"I" | b"i" => 0,
            b"J" | b"j" => 1,
            b"K" | b"k" => 2,
            _ => return,
        };
        let structures = self
            .enclosing_code()
            .flat_map(|code| code.open.iter().rev());
        let counted_loop = structures.filter_map(|open| open.counted_loop()).nth(depth);
        if let Some(counted_loop) = counted_loop {
            let local = local.map(|local| self.local_mut(local).span);
            self.program.usage.indices.push(IndexUse {
                name,
                span: word.span,
                counted_loop,
                local,
            });
        }
    }
}
