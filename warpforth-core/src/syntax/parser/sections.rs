//! Splits a file into kernels, and gives each its directives.

use std::mem::replace;

use super::cursor::Cursor;
use super::{Code, Parser};
use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;
use crate::syntax::lexer::{Kind, Token, is_comment, is_space};
use crate::syntax::{Directive, Entity, KernelText, Op, Scope, look_alike};
use crate::{declare, limits};

const DECLARING: [&str; 9] = [
    "param", "shared", "private", "table", "const", "types", "variants", "map", "ring",
];
/// The directives that can serve all kernels.
const FILE_WIDE: [&str; 3] = ["const", "table", "allow"];

impl Parser<'_> {
    pub fn directive(&mut self, line: Token, cursor: &mut Cursor) {
        let mut rest = without_comment(line);
        let Some(keyword) = take_word(&mut rest) else {
            let span = Span {
                start: line.span.start - 2,
                end: line.span.start,
                ..line.span
            };
            return self.report.add(Diagnostic::error(
                span,
                "`\\!` must be followed by a directive",
            ));
        };
        if keyword.is("kernel") {
            return self.kernel(keyword, rest, cursor);
        } else if keyword.is("struct") || keyword.is("field") {
            return self.structure(keyword, rest, cursor);
        }

        let is_any_of = |keywords: &[&str]| keywords.iter().any(|each| keyword.is(each));
        let is_known = is_any_of(&declare::DIRECTIVES);
        let is_misplaced = self.scope == Scope::File && !is_any_of(&FILE_WIDE);
        let name = match is_any_of(&DECLARING) || !is_known {
            true => take_word(&mut rest),
            false => None,
        };
        if !is_known || is_misplaced {
            self.refuse_directive(keyword, is_known);
            if let Some(name) = name {
                self.define_invalid(name);
            }
            self.program
                .dictionary
                .excuse_names(rest.text, rest.span, self.scope);
            return;
        }
        if is_any_of(&DECLARING) && name.is_none() {
            let message = format!("{} must be followed by a name", quote(keyword.text));
            return self.report.add(Diagnostic::error(keyword.span, message));
        }

        let entry = name.map(|name| {
            let dictionary = &self.program.dictionary;
            if keyword.is("variants")
                && let Some(id) = dictionary.find(name.text, self.scope)
                && dictionary.entry(id).is_declared
                && matches!(dictionary.entry(id).entity, Entity::Constant(_))
            {
                return id;
            }
            let entity = match is_any_of(&["const", "types", "variants"]) {
                true => self.constant(keyword, name, rest.span),
                false => Entity::Argument,
            };
            self.define(name, entity, true)
        });
        let directive = Directive {
            keyword: keyword.span,
            entry,
            arguments: rest.span,
        };
        match self.scope {
            Scope::File => self.program.directives.push(directive),
            Scope::Kernel(kernel) => self.program.kernels[kernel as usize]
                .directives
                .push(directive),
        }
    }

    fn refuse_directive(&mut self, keyword: Token, is_known: bool) {
        let word = quote(keyword.text);
        let error = if is_known {
            Diagnostic::error(
                keyword.span,
                format!("{word} must follow the `\\! kernel` that it belongs to"),
            )
            .note("only `const`, `struct`, `table` and `allow` can serve several kernels")
        } else if let Some(error) = look_alike(keyword.text, keyword.span) {
            error
        } else {
            Diagnostic::error(keyword.span, format!("unknown directive {word}"))
                .help(format!(
                    "the directives are {}",
                    declare::DIRECTIVES.join(", ")
                ))
                .suggest(keyword.text, declare::DIRECTIVES)
        };
        // A misspelt `kernel` would make every later line an error.
        self.has_given_up |= !is_known && self.program.kernels.is_empty();
        self.report.add(error);
    }

    fn constant(&mut self, keyword: Token, name: Token, value: Span) -> Entity {
        let (dictionary, scope, options) = (&self.program.dictionary, self.scope, self.options);
        let entity = match keyword.is("types") {
            true => declare::chosen_type(name.span, value, scope, options, self.report),
            false if keyword.is("variants") => {
                declare::chosen_variant(name.span, value, scope, options, self.report)
            }
            false => declare::constant(name.span, value, dictionary, scope, options, self.report),
        };
        match entity {
            Ok(entity) => entity,
            Err(error) => {
                self.report
                    .add(declare::blame_look_alike(error, self.report));
                Entity::Invalid
            }
        }
    }

    fn kernel(&mut self, keyword: Token, mut rest: Token, cursor: &Cursor) {
        if keyword.span.file != 0 {
            let error = Diagnostic::error(keyword.span, "an included file cannot hold a kernel");
            return self.give_up(
                error.help("move the definitions that are shared to a file of their own"),
            );
        }
        if self.program.kernels.len() == limits::KERNELS {
            let message = format!("the file is past the limit of {} kernels", limits::KERNELS);
            return self.give_up(
                Diagnostic::error(keyword.span, message).help("split it into several files"),
            );
        }
        let name = take_word(&mut rest);
        if name.is_none() {
            let error = Diagnostic::error(keyword.span, "`kernel` must be followed by a name");
            self.report.add(error.help("as in `\\! kernel saxpy`"));
        }
        if !is_comment(rest.text)
            && let Some(extra) = take_word(&mut rest)
        {
            let error = Diagnostic::error(extra.span, "a kernel's name is one word");
            self.report
                .add(error.help("start a comment with `--` or `\\ `"));
        }
        let name = self.without_quotes(name.unwrap_or(keyword));

        self.abandon_definitions();
        self.switch_code(Code::outermost(name.span));
        self.scope = Scope::Kernel(self.program.kernels.len() as u32);
        self.program.kernels.push(KernelText {
            name: name.text.into(),
            name_span: name.span,
            doc: comment_above(&cursor.text[..keyword.span.start as usize]),
            directives: Vec::new(),
            body: Default::default(),
        });
        self.find_redefined_keywords(cursor.rest());
    }

    fn find_redefined_keywords(&mut self, tokens: &[Token]) {
        let starts_kernel = |token: &Token| {
            token.kind == Kind::Directive
                && take_word(&mut without_comment(*token)).is_some_and(|word| word.is("kernel"))
        };
        self.redefined_keywords.clear();
        let mut follows_colon = false;
        for token in tokens {
            if starts_kernel(token) {
                break;
            }
            if follows_colon && token.kind == Kind::Word && !matches!(token.text, ":" | ";") {
                let symbol = self.program.dictionary.symbol(token.text);
                if self.program.dictionary.keyword(symbol).is_some() {
                    self.redefined_keywords.push(symbol);
                }
            }
            follows_colon = token.kind == Kind::Word && token.text == ":";
        }
    }

    /// Ends the current kernel or the prologue.
    fn switch_code(&mut self, next: Code) {
        self.close_all(None);
        let code = replace(&mut self.code, next);
        match self.program.kernels.last_mut() {
            Some(kernel) => kernel.body = code.body,
            None => self.resting_prologue = Some(code),
        }
    }

    pub fn finish_sections(&mut self) {
        if self.has_given_up {
            return;
        }
        self.switch_code(Code::outermost(Span::default()));
        let prologue = self
            .resting_prologue
            .take()
            .map(|code| code.body)
            .unwrap_or_default();

        // Code there has a purpose only as the value of a constant.
        let mut tail = prologue
            .nodes
            .rsplit(|node| matches!(node.op, Op::Define(_)));
        let stray = tail.next().and_then(|nodes| nodes.first());
        if let Some(stray) = stray.filter(|_| !self.report.has_errors()) {
            let error = Diagnostic::error(stray.span, "this code belongs to no kernel");
            self.report.add(
                error.help(
                    "a kernel's body follows its header, which starts with `\\! kernel NAME`",
                ),
            );
        }
        self.program.prologue = prologue;
    }
}

/// A directive's text up to its comment.
pub(super) fn without_comment(line: Token) -> Token {
    let text = line.text;
    let starts_comment = |&(offset, _): &(usize, &str)| {
        let is_apart = text[..offset].ends_with(|before| is_space(before) || before == ']');
        is_apart && (text[offset..].starts_with("--") || text[offset..].starts_with('\\'))
    };
    let end = text
        .match_indices(['-', '\\'])
        .find(starts_comment)
        .map_or(text.len(), |(offset, _)| offset);
    part(line, 0, text[..end].trim_end_matches(is_space).len())
}

/// Splits the first word off some text, and leaves the rest without leading space.
pub(super) fn take_word<'t>(line: &mut Token<'t>) -> Option<Token<'t>> {
    let find = |from: usize, space: bool| {
        let found = line.text[from..].find(|character| is_space(character) == space);
        found.map_or(line.text.len(), |more| from + more)
    };
    let start = find(0, false);
    let end = find(start, true);
    let word = Token {
        kind: Kind::Word,
        ..part(*line, start, end)
    };
    *line = part(*line, find(end, false), line.text.len());
    (start < end).then_some(word)
}

fn part(token: Token, start: usize, end: usize) -> Token {
    let offset = token.span.start as usize;
    let span = Span::new(token.span.file, offset + start..offset + end);
    Token {
        text: &token.text[start..end],
        span,
        ..token
    }
}

/// The comment lines right above the last line of `before`.
fn comment_above(before: &str) -> String {
    fn comment_text(line: &str) -> Option<&str> {
        let text = line.trim_matches(is_space).strip_prefix('\\')?;
        text.strip_prefix(is_space)
            .or(text.is_empty().then_some(text))
    }
    let mut lines: Vec<&str> = before
        .rsplit('\n')
        .skip(1)
        .map_while(comment_text)
        .collect();
    lines.reverse();
    lines.join("\n")
}
