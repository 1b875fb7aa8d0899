//! Lists of locals, assignments, and stack comments.

use super::cursor::Cursor;
use super::{Code, Parser, Role, never_closed};
use crate::declare;
use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;
use crate::syntax::ast::{Local, Promise};
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::name::Symbol;
use crate::syntax::{Assignment, LocalRef, Op, look_alike};
use crate::words::Effect;

impl Parser<'_> {
    /// Parses `{ a b | c -- comment }`, or one of its other spellings.
    pub fn locals(&mut self, opener: Token, closer: &str, cursor: &mut Cursor) {
        let ends_list = |token: &Token| {
            token.kind == Kind::Directive
                || [closer, ";", ":", "{", "{:"]
                    .iter()
                    .any(|end| token.is(end))
        };
        let rest = cursor.rest();
        let length = rest
            .iter()
            .position(ends_list)
            .filter(|&end| rest[end].is(closer));
        let Some(length) = length else {
            return self.unclosed_locals(opener, closer, cursor);
        };
        let span = opener.span.to(rest[length].span);

        // gforth marks a float local with `F:`, and any other with `W:`.
        let floats: Vec<Span> = rest[..length]
            .windows(2)
            .filter(|pair| pair[0].is("F:"))
            .map(|pair| pair[1].span)
            .collect();
        self.code.body.names_float_stack |= !floats.is_empty();
        let is_name =
            |token: &Token| token.kind == Kind::Word && !token.is("F:") && !token.is("W:");
        let list: Vec<Token> = rest[..length].iter().copied().filter(is_name).collect();
        cursor.skip(length + 1);
        let (names, comment) = split_at(&list, "--");
        let (taken, zeroed) = split_at(names, "|");
        if let Some(error) = bad_separator(names) {
            self.invalid(error);
            self.bind(&without_separators(names));
            return;
        }

        let opens_definition = self.code.role != Role::Outermost
            && self.code.body.nodes.is_empty()
            && self.code.open.is_empty();
        if opens_definition && self.code.body.promise.is_none() && !comment.is_empty() {
            let outputs: Vec<&str> = comment.iter().map(|token| token.text).collect();
            let outputs = Effect::count(&outputs);
            self.code.body.promise = outputs.map(|outputs| Promise {
                inputs: taken.len(),
                outputs,
                span,
            });
        }

        let mut names = [taken, zeroed].concat();
        if closer == "|" {
            names.reverse();
        }
        let first = self.bind(&names);
        for local in &mut self.code.body.locals[first..] {
            local.is_float = floats.binary_search(&local.span).is_ok();
        }
        self.push(
            Op::Bind {
                first,
                taken: taken.len(),
                zeroed: zeroed.len(),
            },
            opener.span,
        );
    }

    /// Parses `SCRATCH name type`, which binds a local to an array.
    pub fn scratch(&mut self, keyword: Token, cursor: &mut Cursor) {
        let Some(name) = self.word_after(keyword, "a name and a type, as in `row f32[8]`", cursor)
        else {
            return;
        };
        let mut ty = Span {
            start: name.span.end,
            ..name.span
        };
        // There may be spaces between its brackets.
        while (ty.start == ty.end || is_open(self.report.text(ty)))
            && !cursor.is_at_line_end(ty)
            && let Some(word) = cursor.take_if(Kind::Word)
        {
            ty = if ty.start == ty.end {
                word.span
            } else {
                ty.to(word.span)
            };
        }
        let dictionary = &self.program.dictionary;
        match declare::scratch_array(name.span, ty, dictionary, self.scope, self.report) {
            Ok(array) => self.push(Op::Scratch(Box::new(array)), keyword.span),
            Err(error) => self.invalid(error),
        }
        let (first, taken, zeroed) = (self.bind(&[name]), 1, 0);
        self.push(
            Op::Bind {
                first,
                taken,
                zeroed,
            },
            keyword.span,
        );
    }

    /// Binds what is likely meant, so that the names are not reported as unknown words too.
    fn unclosed_locals(&mut self, opener: Token, closer: &str, cursor: &mut Cursor) {
        let line_end = opener.span.end + cursor.line_after(opener.span.end).len() as u32;
        let is_in_list = |token: &Token| {
            token.span.start < line_end
                && token.kind == Kind::Word
                && !token.is(";")
                && !token.is(opener.text)
        };
        let mut list: Vec<Token> = cursor
            .rest()
            .iter()
            .copied()
            .take_while(is_in_list)
            .collect();
        let mut error = never_closed(opener.span, opener.text, closer);
        if let Some(last) = list.iter().position(|token| token.text.ends_with('}')) {
            list.truncate(last + 1);
            let Token { text, span, .. } = &mut list[last];
            *text = text.trim_end_matches([':', '}']);
            error = match text.is_empty() {
                true => error.label(*span, format!("this should be `{closer}`")),
                false => error.label(*span, format!("put a space before this `{closer}`")),
            };
        }
        cursor.skip(list.len());
        self.invalid(error);
        self.bind(&without_separators(split_at(&list, "--").0));
    }

    /// Brings locals into scope, and gives the index of the first.
    fn bind(&mut self, names: &[Token]) -> usize {
        let (first, first_slot) = (self.code.body.locals.len(), self.code.locals.len());
        for name in names {
            let symbol = self.program.dictionary.symbol(name.text);
            let twin = self.find_local(symbol).filter(|local| local.hops == 0);
            if let Some(twin) = twin.filter(|twin| twin.index as usize >= first) {
                let message = format!("the local {} is named twice", quote(name.text));
                let earlier = self.code.body.locals[twin.index as usize].span;
                self.report
                    .add(Diagnostic::error(name.span, message).label(earlier, "first here"));
            }
            let code = &mut self.code;
            let index = code.body.locals.len();
            code.locals.push(symbol, index as u32);
            code.body.locals.push(Local {
                name: name.text.into(),
                span: name.span,
                slot: first_slot + index - first,
                assigned: false,
                is_float: false,
            });
            self.program.dictionary.note_local(symbol);
            self.note_local_use(name.span, name.span);
        }
        first
    }

    pub fn find_local(&self, symbol: Symbol) -> Option<LocalRef> {
        if !self.program.dictionary.may_be_local(symbol) {
            return None;
        }
        self.enclosing_code().enumerate().find_map(|(hops, code)| {
            let index = *code.locals.indices.get(&symbol)?;
            Some(LocalRef {
                hops: hops as u32,
                index,
            })
        })
    }

    /// The current body, then each one whose locals and loops it sees.
    pub fn enclosing_code(&self) -> impl Iterator<Item = &Code> {
        let mut outer = self.outer_code.iter().rev();
        std::iter::successors(Some(&self.code), move |code| {
            outer.next().filter(|_| code.is_quotation())
        })
    }

    pub fn local_mut(&mut self, local: LocalRef) -> &mut Local {
        let code = match self.outer_code.len() - local.hops as usize {
            _ if local.hops == 0 => &mut self.code,
            position => &mut self.outer_code[position],
        };
        &mut code.body.locals[local.index as usize]
    }

    pub fn assignment(&mut self, keyword: Token, how: Assignment, cursor: &mut Cursor) {
        let what = "the name of a local, a `VALUE` or a scalar parameter";
        let Some(name) = self.word_after(keyword, what, cursor) else {
            return;
        };
        let symbol = self.program.dictionary.symbol(name.text);
        let target = self.reference(symbol, name);
        if let Op::Local(local) = target.op {
            self.local_mut(local).assigned = true;
        }
        self.push(
            Op::Assign {
                target: Box::new(target),
                how,
            },
            keyword.span,
        );
    }

    /// Reads the stack comments that open a definition. One for the float stack adds to the first.
    pub fn stack_comments(&mut self, cursor: &mut Cursor) {
        let mut promise: Option<Promise> = None;
        while let Some(comment) = cursor.take_if(Kind::Comment) {
            let text = comment.text.trim_start();
            let is_for_floats = text.starts_with("F:") || text.starts_with("f:");
            self.code.body.names_float_stack |= text
                .split_whitespace()
                .any(|word| word.eq_ignore_ascii_case("F:"));
            if !text.contains("--") || text.starts_with("R:") || promise.is_some() && !is_for_floats
            {
                continue;
            }
            let Some((inputs, outputs)) = Effect::depths(text) else {
                return;
            };
            let span = Span {
                start: comment.span.start - 1,
                end: comment.span.end + 1,
                ..comment.span
            };
            let sum = promise.get_or_insert(Promise {
                inputs: 0,
                outputs: 0,
                span,
            });
            sum.inputs += inputs;
            sum.outputs += outputs;
            sum.span = sum.span.to(span);
        }
        self.code.body.promise = promise;
    }
}

fn is_open(ty: &str) -> bool {
    const LONGEST: usize = 1024;
    ty.len() < LONGEST && ty.contains('[') && !ty.contains(']')
}

/// The error for what is meant to divide a list of locals, but would be read as a name.
fn bad_separator(names: &[Token]) -> Option<Diagnostic> {
    if let Some(second) = names.iter().filter(|name| name.is("|")).nth(1) {
        return Some(Diagnostic::error(
            second.span,
            "a list of locals has only one `|`",
        ));
    }
    let dash = names.iter().find(|name| name.text.chars().all(is_dash))?;
    look_alike(dash.text, dash.span)
}

fn without_separators<'t>(names: &[Token<'t>]) -> Vec<Token<'t>> {
    let is_name = |name: &Token| !name.is("|") && !name.text.chars().all(is_dash);
    names.iter().copied().filter(is_name).collect()
}

/// Whether a word processor may have made a character out of `--`.
fn is_dash(character: char) -> bool {
    matches!(character, '\u{2010}'..='\u{2015}')
}

/// The tokens before and after the first `separator`.
fn split_at<'a, 't>(
    tokens: &'a [Token<'t>],
    separator: &str,
) -> (&'a [Token<'t>], &'a [Token<'t>]) {
    match tokens.iter().position(|token| token.is(separator)) {
        Some(position) => (&tokens[..position], &tokens[position + 1..]),
        None => (tokens, &[]),
    }
}
