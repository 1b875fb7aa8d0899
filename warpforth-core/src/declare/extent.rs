//! Parses extents: infix arithmetic on numbers, constants and integer parameters.

use warpforth_abi::{Extent, ExtentOp};

use super::arguments::TypeText;
use crate::diagnostic::{Diagnostic, quote};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Dictionary, Entity, EntryId, Scope, is_comment, is_space, parse_number};

const AXES_HELP: &str = "separate the axes with commas, as in `16,16`";

/// Gives the extent behind an argument's name, if it can be used.
type Argument<'a> = &'a mut dyn FnMut(EntryId) -> Option<Extent>;

/// Extents separated by commas, which are constant if there is no `argument`. Errors point at `span`.
pub(super) fn list(
    text: &str,
    span: Span,
    dictionary: &Dictionary,
    scope: Scope,
    argument: Option<Argument>,
) -> Result<Vec<Extent>, Diagnostic> {
    let mut parser = Parser {
        rest: text,
        span,
        dictionary,
        scope,
        argument,
        terms: 0,
    };
    let mut extents = vec![parser.sum()?];
    while parser.take(',') {
        if looks_like_thousands(parser.rest) {
            let error = parser.error("a comma separates axes, so this would be two numbers".into());
            return Err(error.help("group digits as in `1_024`"));
        }
        extents.push(parser.sum()?);
    }
    if parser.rest.is_empty() || is_comment(parser.rest) {
        return Ok(extents);
    }
    let error = parser.error(format!("unexpected {} in an extent", quote(parser.rest)));
    Err(
        error.help(match parser.rest.ends_with(['+', '-', '*', '/']) {
            true => "in a directive an operator stands between its operands, as in `4*N`",
            false => AXES_HELP,
        }),
    )
}

/// One expression of numbers and constants.
pub(super) fn constant(
    text: &str,
    span: Span,
    dictionary: &Dictionary,
    scope: Scope,
) -> Result<i64, Diagnostic> {
    match list(text, span, dictionary, scope, None)?[..] {
        [Extent::Number(number)] => Ok(number),
        _ => Err(Diagnostic::error(span, "expected one number")),
    }
}

/// The value of an extent that must be constant and positive.
pub(super) fn positive(extent: &Extent, span: Span, what: &str) -> Result<i64, Diagnostic> {
    match *extent {
        Extent::Number(number @ 1..) => Ok(number),
        Extent::Number(number) => Err(Diagnostic::error(
            span,
            format!("{what} must be positive, not {number}"),
        )),
        _ => Err(
            Diagnostic::error(span, format!("{what} must be known at compile time"))
                .help("use a number or a `\\! const`, which the caller's build can override"),
        ),
    }
}

/// Whether the text after a comma goes on with the number before it, as in `1,024`.
pub(super) fn looks_like_thousands(text: &str) -> bool {
    matches!(text.as_bytes(), [b'0', b'0'..=b'9', b'0'..=b'9', ..])
}

/// Whether text in brackets is a name that nothing has yet, not an expression.
pub(super) fn is_new_name(text: &str, dictionary: &Dictionary, scope: Scope) -> bool {
    let is_new_part = |part: &str| {
        part.starts_with(|first: char| first.is_alphabetic() || first == '_')
            && part
                .chars()
                .all(|each| each.is_alphanumeric() || "_#".contains(each))
    };
    let is_difference = text
        .split('-')
        .all(|part| dictionary.find(part, scope).is_some());
    text.split('-').all(is_new_part) && !is_difference && dictionary.find(text, scope).is_none()
}

struct Parser<'a, 'b> {
    rest: &'a str,
    span: Span,
    dictionary: &'a Dictionary,
    scope: Scope,
    argument: Option<Argument<'b>>,
    terms: usize,
}

impl Parser<'_, '_> {
    fn sum(&mut self) -> Result<Extent, Diagnostic> {
        self.chain([('+', ExtentOp::Add), ('-', ExtentOp::Sub)], Self::product)
    }

    fn product(&mut self) -> Result<Extent, Diagnostic> {
        self.chain([('*', ExtentOp::Mul), ('/', ExtentOp::Div)], Self::term)
    }

    fn chain(
        &mut self,
        operators: [(char, ExtentOp); 2],
        operand: fn(&mut Self) -> Result<Extent, Diagnostic>,
    ) -> Result<Extent, Diagnostic> {
        let mut left = operand(self)?;
        while let Some((_, op)) = operators.into_iter().find(|operator| self.take(operator.0)) {
            let right = operand(self)?;
            left = self.combine(op, left, right)?;
        }
        Ok(left)
    }

    fn term(&mut self) -> Result<Extent, Diagnostic> {
        self.terms += 1;
        if self.terms > limits::EXTENT_TERMS {
            return Err(self.error(format!(
                "this is past the limit of {} terms",
                limits::EXTENT_TERMS
            )));
        }
        if self.take('(') {
            let inner = self.sum()?;
            return match self.take(')') {
                true => Ok(inner),
                false => Err(self.error("a `(` in this extent is never closed".into())),
            };
        }
        if let Some(id) = self.take_name() {
            return self.named(id);
        }
        if self.take('-') {
            let negated = self.term()?;
            return self.combine(ExtentOp::Sub, Extent::Number(0), negated);
        }
        let (word, rest) = self
            .rest
            .split_at(self.rest.find(ends_term).unwrap_or(self.rest.len()));
        self.rest = rest;
        match parse_number(word)
            .ok()
            .and_then(|literal| literal.integer())
        {
            Some(number) if number >= 0 => Ok(Extent::Number(number)),
            _ if word.is_empty() => Err(self.error("an extent lacks a number or a name".into())),
            _ => Err(self.unknown_term(word)),
        }
    }

    fn unknown_term(&self, word: &str) -> Diagnostic {
        let error = self.error(format!(
            "{} is not a whole number, a constant or a parameter",
            quote(word)
        ));
        let help = match word.as_bytes() {
            b"=" => "write a constant as in `\\! const N 4`".into(),
            [b'0'..=b'9', ..] if word.contains('x') => AXES_HELP.into(),
            _ if !word.starts_with(char::is_alphabetic) => return error,
            _ if self.argument.is_none() => "declare it with `\\! const NAME VALUE`".into(),
            _ => format!(
                "to make it an array's length, write it alone on an axis, as in {}; otherwise \
                 declare it as an integer parameter or a constant",
                quote(&format!("f32[{word}]"))
            ),
        };
        error
            .help(help)
            .suggest(word, self.dictionary.names_in(self.scope))
    }

    /// The longest name here, since a name may hold what would otherwise be an operator.
    fn take_name(&mut self) -> Option<EntryId> {
        const MOST_OPERATORS: usize = 16;
        let mut ends = Vec::new();
        let marks = self
            .rest
            .match_indices(ends_term)
            .chain([(self.rest.len(), "")]);
        for (end, mark) in marks.take(MOST_OPERATORS) {
            ends.push(end);
            if mark == "," || mark.starts_with(is_space) {
                break;
            }
        }
        let named =
            |&end: &usize| Some((end, self.dictionary.find(&self.rest[..end], self.scope)?));
        let (end, id) = ends.iter().rev().find_map(named)?;
        self.rest = &self.rest[end..];
        Some(id)
    }

    fn named(&mut self, id: EntryId) -> Result<Extent, Diagnostic> {
        let entry = self.dictionary.entry(id);
        let extent = match entry.entity {
            Entity::Constant(literal) => literal.integer().map(Extent::Number),
            Entity::Invalid => return Err(Diagnostic::follow_on()),
            _ => self.argument.as_mut().and_then(|argument| argument(id)),
        };
        extent.ok_or_else(|| {
            self.error(format!(
                "{} cannot be part of an extent",
                quote(&entry.name)
            ))
            .label(
                entry.span,
                "this is neither an integer constant nor an integer parameter",
            )
        })
    }

    fn combine(&self, op: ExtentOp, left: Extent, right: Extent) -> Result<Extent, Diagnostic> {
        match (&left, &right) {
            (_, Extent::Number(0)) if op == ExtentOp::Div => {
                Err(self.error("this extent divides by zero".into()))
            }
            (&Extent::Number(left), &Extent::Number(right)) => match op.apply(left, right) {
                Some(number) => Ok(Extent::Number(number)),
                None => Err(self.error("this extent does not fit in 64 bits".into())),
            },
            _ => Ok(Extent::Binary(op, Box::new(left), Box::new(right))),
        }
    }

    /// Takes a character if it comes next, and any space around it.
    fn take(&mut self, wanted: char) -> bool {
        self.rest = self.rest.trim_start_matches(is_space);
        let after = self.rest.strip_prefix(wanted);
        self.rest = after.unwrap_or(self.rest).trim_start_matches(is_space);
        after.is_some()
    }

    fn error(&self, message: String) -> Diagnostic {
        Diagnostic::error(self.span, message)
    }
}

fn ends_term(character: char) -> bool {
    is_space(character) || "+-*/(),".contains(character)
}

/// The extents of a type that is made of constants alone; none if it has no brackets.
pub(super) fn fixed_extents(
    ty: &TypeText,
    dictionary: &Dictionary,
    scope: Scope,
) -> Result<Vec<i64>, Diagnostic> {
    let Some(inside) = ty.sizes()? else {
        return Ok(Vec::new());
    };
    let extents = list(inside, ty.span, dictionary, scope, None)?;
    let size = |each: &Extent| positive(each, ty.span, "this array's size");
    extents.iter().map(size).collect()
}
