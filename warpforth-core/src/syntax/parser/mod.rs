//! The parser's state, and its main loop.

mod code;
mod conditional;
mod control;
mod cursor;
mod defining;
mod files;
mod locals;
mod matching;
mod notes;
mod quoting;
mod sections;
mod structs;
mod title;

use std::sync::{LazyLock, OnceLock};

use super::keyword::Keyword;
use super::lexer::{Kind, Token};
use super::name::Symbol;
use super::{Body, Dictionary, Entity, EntryId, Meaning, Name, Node, Op, Program, Scope, Slip};
use crate::diagnostic::{Diagnostic, Report, quote};
use crate::limits;
use crate::options::Options;
use crate::source::{Loader, NoFiles, Source, Span};
use crate::words::{self, Word};
use code::{Code, Role};
use cursor::Cursor;

/// Parses a source and what it includes. They and any diagnostics go into `report`.
pub(crate) fn parse(
    source: Source,
    options: &Options,
    slips: &mut [Slip],
    loader: &mut dyn Loader,
    report: &mut Report,
) -> Option<Program> {
    let mut parser = Parser::new(options, loader, report);
    parser.slips = slips;
    parser.program.dictionary.is_for_hopper =
        options.target == Some(crate::options::Target::HOPPER);
    parser.file(source, None);
    parser.finish_sections();
    (!parser.has_given_up).then_some(parser.program)
}

/// The code of a colon definition in the prelude, which is parsed when a kernel first reaches it.
pub(crate) fn prelude_body(word: &Word) -> &'static Body {
    static BODIES: LazyLock<Vec<OnceLock<Body>>> =
        LazyLock::new(|| words::all().iter().map(|_| OnceLock::new()).collect());
    BODIES[word.index].get_or_init(|| parse_prelude_word(word))
}

fn parse_prelude_word(word: &Word) -> Body {
    let (options, mut loader, mut report) = (Options::default(), NoFiles, Report::default());
    let mut parser = Parser::new(&options, &mut loader, &mut report);
    parser.program.dictionary = Dictionary::for_prelude();
    parser.is_prelude = true;
    parser.file(Source::new(word.name, word.source), None);
    parser.finish_sections();
    match parser.program.dictionary.into_first_entity() {
        Some(Entity::Colon(body)) if !report.has_errors() => body,
        _ => panic!("the prelude is invalid:\n{report}"),
    }
}

struct Parser<'a> {
    program: Program,
    report: &'a mut Report,
    options: &'a Options,
    slips: &'a mut [Slip],
    loader: &'a mut dyn Loader,
    /// The innermost body that is being parsed, and those around it.
    code: Code,
    outer_code: Vec<Code>,
    /// The prologue, while a kernel is being parsed.
    resting_prologue: Option<Code>,
    scope: Scope,
    /// The keywords that the current kernel redefines, which its whole body sees.
    redefined_keywords: Vec<Symbol>,
    /// The files that are being read, outermost first.
    open_files: Vec<u32>,
    read_files: Vec<u32>,
    /// The control structures that are open, in all bodies.
    nesting: usize,
    /// The `CREATE` or `VARIABLE` that an `ALLOT` would give memory to.
    last_created: Option<EntryId>,
    /// The words that evaluating constants may still run.
    steps_left: u64,
    /// Whether this part of the file is after `PRIVATE`.
    is_private: bool,
    is_prelude: bool,
    /// Whether a limit was passed, so that the rest of the source cannot be judged.
    has_given_up: bool,
}

impl<'a> Parser<'a> {
    fn new(options: &'a Options, loader: &'a mut dyn Loader, report: &'a mut Report) -> Parser<'a> {
        Parser {
            program: Program::default(),
            report,
            options,
            slips: &mut [],
            loader,
            code: Code::outermost(Span::default()),
            outer_code: Vec::new(),
            resting_prologue: None,
            scope: Scope::File,
            redefined_keywords: Vec::new(),
            open_files: Vec::new(),
            read_files: Vec::new(),
            nesting: 0,
            last_created: None,
            steps_left: limits::STEPS,
            is_private: false,
            is_prelude: false,
            has_given_up: false,
        }
    }

    fn tokens(&mut self, cursor: &mut Cursor) {
        while !self.has_given_up
            && let Some(token) = cursor.take()
        {
            match token.kind {
                Kind::Word if !self.report.replacements.is_empty() && self.replace(token) => {}
                Kind::Word => self.word(token, cursor),
                Kind::Directive => self.directive(token, cursor),
                Kind::Comment | Kind::Text => {}
                Kind::Unclosed(closer) => {
                    let mut error = never_closed(token.span, token.text, &closer.to_string());
                    if closer == '"' && cursor.line_after(token.span.end).contains('”') {
                        error = error.note("U+201D RIGHT DOUBLE QUOTATION MARK does not close it");
                    }
                    // An open comment has swallowed the rest of the file.
                    self.has_given_up = closer == ')';
                    self.invalid(error);
                }
            }
            self.has_given_up |= self.report.diagnostics.len() >= limits::DIAGNOSTICS;
        }
    }

    fn word(&mut self, token: Token, cursor: &mut Cursor) {
        let symbol = self.program.dictionary.symbol(token.text);
        let Some(keyword) = self.keyword(symbol) else {
            let node = self.reference(symbol, token);
            self.code.body.nodes.push(node);
            return;
        };
        match keyword {
            Keyword::Control(control) => self.control(control, token, cursor),
            Keyword::Colon => self.colon(token, cursor),
            Keyword::Semicolon => self.semicolon(token),
            Keyword::OpenQuotation => self.open_quotation(Role::Quotation, token, cursor),
            Keyword::Nameless => self.open_quotation(Role::Nameless, token, cursor),
            Keyword::CloseQuotation => self.close_quotation(token),
            Keyword::Constant
            | Keyword::Value { .. }
            | Keyword::Variable { .. }
            | Keyword::Create => self.data_word(keyword, token, cursor),
            Keyword::Locals(closer) => self.locals(token, closer, cursor),
            Keyword::To(how) => self.assignment(token, how, cursor),
            Keyword::Allot => self.allot(token),
            Keyword::Tick => self.tick(token, cursor),
            Keyword::Char => self.char(token, cursor),
            Keyword::Print { has_escapes } => self.string(Op::Print, has_escapes, token, cursor),
            Keyword::Abort { has_escapes } => self.string(Op::Abort, has_escapes, token, cursor),
            Keyword::Ptx => self.ptx(token, cursor),
            Keyword::Section { is_private } => self.section(token, is_private),
            Keyword::Scratch => self.scratch(token, cursor),
            Keyword::Include => self.include(token, cursor),
            Keyword::CompileIf => self.compile_if(token, cursor),
            Keyword::CompileElse => self.compile_else(token, cursor),
            Keyword::CompileThen => self.compile_then(token, cursor),
            Keyword::Defined(wanted) => self.defined(token, wanted, cursor),
            Keyword::Comment => {}
        }
    }

    /// What the parser does for a symbol here, if nothing of the program's hides it.
    fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        let keyword = self.program.dictionary.keyword(symbol)?;
        (!self.is_hidden(symbol)).then_some(keyword)
    }

    fn keyword_of(&mut self, token: Token) -> Option<Keyword> {
        let symbol =
            (token.kind == Kind::Word).then(|| self.program.dictionary.symbol(token.text))?;
        self.keyword(symbol)
    }

    /// Whether the program gives a symbol a meaning of its own here.
    fn is_hidden(&self, symbol: Symbol) -> bool {
        self.find_local(symbol).is_some()
            || self
                .program
                .dictionary
                .visible_entry(self.name(symbol))
                .is_some()
            || self.code.horizon == EntryId::END && self.redefined_keywords.contains(&symbol)
    }

    fn name(&self, symbol: Symbol) -> Name {
        Name {
            symbol,
            scope: self.scope,
            file: self.program.dictionary.current_file,
            horizon: self.code.horizon,
        }
    }

    /// The node for a word that is not a keyword.
    fn reference(&mut self, symbol: Symbol, token: Token) -> Node {
        let local = self.find_local(symbol);
        let name = self.name(symbol);
        let op = match local {
            Some(local) => {
                self.check_spelling(local, name, token);
                let binding = self.local_mut(local).span;
                self.note_local_use(token.span, binding);
                Op::Local(local)
            }
            None if self.is_prelude => self.prelude_reference(name, token),
            None => {
                self.program.usage.names.push((name, token.span));
                Op::Name(name)
            }
        };
        self.note_loop_index(token, name, local);
        Node::new(op, token.span)
    }

    /// A prelude word outlives its dictionary, so its names are looked up at once.
    fn prelude_reference(&mut self, name: Name, token: Token) -> Op {
        match self.program.dictionary.resolve(name) {
            Meaning::Builtin(word) => Op::Builtin(word),
            Meaning::Number(literal) => Op::Literal(literal),
            Meaning::Entry(_) | Meaning::Unknown => {
                self.report
                    .add(Diagnostic::error(token.span, "unknown word"));
                Op::Invalid
            }
        }
    }

    fn push(&mut self, op: Op, span: Span) {
        self.code.body.nodes.push(Node::new(op, span));
    }

    /// Reports an error, and marks the place so that the stack checker draws nothing from it.
    fn invalid(&mut self, error: Diagnostic) {
        self.push(Op::Invalid, error.span().unwrap_or_default());
        self.report.add(error);
    }

    fn give_up(&mut self, error: Diagnostic) {
        self.report.add(error);
        self.has_given_up = true;
    }
}

fn never_closed(span: Span, opener: &str, closer: &str) -> Diagnostic {
    Diagnostic::error(span, format!("{} is never closed", quote(opener)))
        .label(span, format!("this needs a matching `{closer}`"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::words::WordKind;

    #[test]
    fn every_definition_of_the_prelude_parses() {
        for word in (words::all().iter()).filter(|word| word.kind == WordKind::Colon) {
            assert!(prelude_body(word).closing.end > 0, "{word:?} has no end");
        }
    }
}
