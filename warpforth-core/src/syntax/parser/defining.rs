//! Words that define other words.

use super::cursor::Cursor;
use super::{Code, Parser, Role, never_closed};
use crate::diagnostic::{Diagnostic, Lint, is_among, quote};
use crate::lower::{self, Evaluation};
use crate::source::Span;
use crate::syntax::dictionary::Entry;
use crate::syntax::keyword::Keyword;
use crate::syntax::lexer::{Kind, Token};
use crate::syntax::{Body, Entity, EntryId, Literal, Node, Op, Scope};
use crate::words;

impl Parser<'_> {
    pub fn colon(&mut self, colon: Token, cursor: &mut Cursor) {
        if !self.outer_code.is_empty() {
            match has_spare_semicolon(cursor.rest()) {
                true => self.invalid(
                    Diagnostic::error(colon.span, "a definition cannot start inside another")
                        .label(self.code.body.opening, "this one is still open")
                        .help("move it before the outer definition, or use a quotation: `[: … ;]`"),
                ),
                false => self.abandon_definitions(),
            }
        }
        let is_named = cursor
            .rest()
            .first()
            .is_some_and(|name| name.kind == Kind::Word && !name.is(";"));
        let id = match is_named.then(|| cursor.take()).flatten() {
            Some(name) if !self.outer_code.is_empty() => {
                self.define_invalid(name);
                self.add_entry(name, Entity::Invalid, false)
            }
            Some(name) => self.define(name, Entity::Invalid, false),
            None => {
                self.report.add(Diagnostic::error(
                    colon.span,
                    "`:` must be followed by a name",
                ));
                self.add_entry(colon, Entity::Invalid, false)
            }
        };
        self.open_code(Code::new(Role::Definition(id), colon.span, id), cursor);
    }

    pub fn semicolon(&mut self, semicolon: Token) {
        let was_in_quotation = self.code.role == Role::Quotation;
        while self.code.role == Role::Quotation {
            let opening = self.close_code(semicolon.span).opening;
            self.invalid(never_closed(opening, "[:", ";]"));
        }
        match self.code.role {
            Role::Definition(id) => {
                let body = self.close_code(semicolon.span);
                self.program.dictionary.set_entity(id, Entity::Colon(body));
            }
            Role::Nameless => self.push_quotation(semicolon),
            _ if was_in_quotation => {}
            _ => self.report.add(
                Diagnostic::error(semicolon.span, "`;` has no definition to close")
                    .help("a kernel's body needs no `:` or `;`"),
            ),
        }
    }

    pub fn open_quotation(&mut self, role: Role, opener: Token, cursor: &mut Cursor) {
        self.open_code(Code::new(role, opener.span, self.code.horizon), cursor);
    }

    pub fn close_quotation(&mut self, closer: Token) {
        match self.code.role {
            Role::Quotation => self.push_quotation(closer),
            _ => self.invalid(Diagnostic::error(closer.span, "`;]` has no `[:` to match")),
        }
    }

    fn push_quotation(&mut self, closer: Token) {
        let body = self.close_code(closer.span);
        let opening = body.opening;
        self.code.body.nodes.push(Node {
            closing: closer.span.start,
            ..Node::new(Op::Quotation(Box::new(body)), opening)
        });
    }

    fn open_code(&mut self, code: Code, cursor: &mut Cursor) {
        self.deepen(code.body.opening);
        self.outer_code
            .push(std::mem::replace(&mut self.code, code));
        self.stack_comments(cursor);
    }

    fn close_code(&mut self, closing: Span) -> Body {
        self.close_all(Some(closing));
        Body {
            closing,
            ..self.pop_code().body
        }
    }

    fn pop_code(&mut self) -> Code {
        self.nesting -= 1;
        let outer = self
            .outer_code
            .pop()
            .expect("only the outermost body has none around it");
        std::mem::replace(&mut self.code, outer)
    }

    /// Reports the definitions and quotations that are open where none can be.
    pub fn abandon_definitions(&mut self) {
        while !self.outer_code.is_empty() {
            self.close_all(None);
            let code = self.pop_code();
            let opening = code.body.opening;
            let closer = if code.role == Role::Quotation {
                ";]"
            } else {
                ";"
            };
            self.invalid(never_closed(opening, self.report.text(opening), closer));

            // What was meant for the kernel's body has ended up in the definition.
            let names = self.program.usage.names.iter_mut().rev();
            let inside = names.take_while(|(_, span)| span.file == opening.file && *span > opening);
            inside.for_each(|(name, _)| name.horizon = EntryId::END);
        }
    }

    /// Parses `CONSTANT`, `VALUE`, `VARIABLE` or `CREATE`.
    pub fn data_word(&mut self, keyword: Keyword, token: Token, cursor: &mut Cursor) {
        let Some(name) = self.word_after(token, "a name", cursor) else {
            return;
        };
        if !self.outer_code.is_empty() || !self.code.open.is_empty() {
            let message = format!(
                "{} cannot stand inside a definition or a control structure",
                quote(token.text)
            );
            let help = format!("move it out, or use a local: `{{ {} -- }}`", name.text);
            self.invalid(Diagnostic::error(token.span, message).help(help));
            return self.define_invalid(name);
        }
        let entity = match keyword {
            Keyword::Create => return self.create(token, name, cursor),
            Keyword::Variable { is_float } => Entity::Variable { is_float },
            Keyword::Value { is_float } => Entity::Value {
                first: self.take_constant(),
                is_float,
            },
            _ => self
                .take_constant()
                .map_or(Entity::Computed, Entity::Constant),
        };
        let is_computed = matches!(entity, Entity::Computed | Entity::Value { first: None, .. });
        let can_grow = matches!(entity, Entity::Variable { is_float: false });
        let id = self.define(name, entity, false);
        if let Keyword::Variable { .. } = keyword {
            self.last_created = can_grow.then_some(id);
        }
        if is_computed {
            self.push(Op::Define(id), token.span);
        }
    }

    fn create(&mut self, keyword: Token, name: Token, cursor: &Cursor) {
        const LOOK_AHEAD: usize = 64;
        let next = cursor.rest().iter().take(LOOK_AHEAD).find(|token| {
            token.kind == Kind::Directive
                || token.kind == Kind::Word
                    && is_among(token.text, "ALLOT , C, F, CREATE VARIABLE :")
        });
        if next.is_some_and(|token| token.is("ALLOT")) {
            self.last_created = Some(self.define(name, Entity::Allotted { first_bytes: 0 }, false));
            return;
        }
        // A `,` has an error of its own.
        if !next.is_some_and(|token| token.text.ends_with(',')) {
            let error = Diagnostic::error(keyword.span, "this `CREATE` has no `ALLOT`");
            self.report.add(error.help(format!(
                "give it memory, as in `CREATE {} 8 CELLS ALLOT`",
                name.text
            )));
        }
        self.last_created = None;
        self.define_invalid(name);
    }

    pub fn allot(&mut self, keyword: Token) {
        let is_outermost = self.outer_code.is_empty() && self.code.open.is_empty();
        let dictionary = &mut self.program.dictionary;
        let created = self
            .last_created
            .take()
            .filter(|&id| dictionary.entry(id).scope == self.scope);
        let Some(id) = created.filter(|_| is_outermost) else {
            if let Some(id) = created {
                dictionary.set_entity(id, Entity::Invalid);
            }
            let message = "`ALLOT` must stand once after a `CREATE` or a `VARIABLE`, outside definitions and control structures";
            return self.invalid(
                Diagnostic::error(keyword.span, message)
                    .help("as in `CREATE buffer 8 CELLS ALLOT`"),
            );
        };
        if let Entity::Variable { .. } = dictionary.entry(id).entity {
            dictionary.set_entity(id, Entity::Allotted { first_bytes: 8 });
        }
        self.push(Op::Define(id), keyword.span);
    }

    /// Adds a name to the current scope, and reports a clash with an earlier one.
    pub fn define(&mut self, name: Token, entity: Entity, is_declared: bool) -> EntryId {
        let name = self.without_quotes(name);
        let earlier = self.program.dictionary.find(name.text, self.scope);
        let id = self.add_entry(name, entity, is_declared);
        let is_own = |id| self.program.dictionary.entry(id).span.file == name.span.file;
        if self.is_private && self.scope == Scope::File && !earlier.is_some_and(is_own) {
            self.program.dictionary.publish_privately(id);
            return id;
        }
        let Some(earlier) = earlier.map(|id| self.program.dictionary.entry(id)) else {
            self.program.dictionary.publish(id);
            return id;
        };

        if earlier.is_declared && matches!(earlier.entity, Entity::Invalid) {
            return id;
        }
        let is_from_library = words::is_library(self.report.source(earlier.span).name());
        let may_hide =
            earlier.scope != self.scope && (is_from_library || is_declared && !earlier.is_declared);
        if !may_hide && earlier.is_declared == is_declared {
            let verb = if is_declared { "declared" } else { "defined" };
            let message = format!("{} is {verb} twice", quote(name.text));
            self.report.add(
                Diagnostic::error(name.span, message)
                    .label(earlier.span, format!("first {verb} here")),
            );
            return id;
        }
        if !may_hide {
            let (definition, declaration) = match is_declared {
                true => (earlier.span, name.span),
                false => (name.span, earlier.span),
            };
            let message = format!("this definition of {} can never be used", quote(name.text));
            let warning = Diagnostic::warning(Lint::HiddenName, definition, message);
            self.program
                .usage
                .lints
                .push((self.scope, warning.label(declaration, "this name hides it")));
        }
        if may_hide || is_declared {
            self.program.dictionary.publish(id);
        }
        id
    }

    /// Reports a new name that is written in quotes, and gives what was meant.
    pub fn without_quotes<'t>(&mut self, name: Token<'t>) -> Token<'t> {
        const QUOTES: [char; 9] = ['"', '\'', '`', '“', '”', '‘', '’', '«', '»'];
        let inside = name
            .text
            .strip_prefix(QUOTES)
            .and_then(|rest| rest.strip_suffix(QUOTES));
        let Some(text) = inside.filter(|inside| inside.contains(char::is_alphanumeric)) else {
            return name;
        };
        let error = Diagnostic::error(name.span, "a name is written without quotes");
        self.report.add(
            error
                .help(format!("write {}", quote(text)))
                .replace_with(text),
        );
        Token { text, ..name }
    }

    /// Makes the name of something invalid known everywhere, so that its uses cause no errors.
    pub fn define_invalid(&mut self, name: Token) {
        if self
            .program
            .dictionary
            .find(name.text, self.scope)
            .is_none()
        {
            self.define(name, Entity::Invalid, true);
        }
    }

    fn add_entry(&mut self, name: Token, entity: Entity, is_declared: bool) -> EntryId {
        let (span, scope) = (name.span, self.scope);
        self.program.dictionary.add(Entry {
            name: name.text.into(),
            span,
            scope,
            entity,
            is_declared,
        })
    }

    /// Takes the code that computes the top cell off the end of the body, if it is constant.
    pub fn take_constant(&mut self) -> Option<Literal> {
        let body = &self.code.body;
        for start in (0..body.nodes.len()).rev() {
            let nodes = &body.nodes[start..];
            let span = nodes[0].span;
            if matches!(nodes[0].op, Op::Bind { .. }) {
                return None;
            }
            let (dictionary, sources) = (&self.program.dictionary, self.report.sources());
            match lower::evaluate(dictionary, sources, body, nodes, &mut self.steps_left) {
                Evaluation::NeedsMore => {}
                Evaluation::Leaves(cells) if cells.is_empty() => {}
                Evaluation::Leaves(mut cells) => {
                    let top = cells.pop();
                    let others = cells
                        .into_iter()
                        .map(|cell| Node::new(Op::Literal(cell), span));
                    self.code.body.nodes.splice(start.., others);
                    return top;
                }
                Evaluation::NotConstant => return None,
                Evaluation::PastLimit(error) => {
                    self.give_up(error);
                    return None;
                }
            }
        }
        None
    }
}

/// Whether the definition that starts here is followed by a `;` that could close one around it.
/// If not, that one simply lacks its `;`.
fn has_spare_semicolon(tokens: &[Token]) -> bool {
    const LOOK_AHEAD: usize = 8;
    let mut open = 1;
    let marks = tokens.iter().filter(|token| token.is(":") || token.is(";"));
    marks.take(LOOK_AHEAD).any(|mark| {
        open += if mark.is(":") { 1 } else { -1 };
        open < 0
    })
}
