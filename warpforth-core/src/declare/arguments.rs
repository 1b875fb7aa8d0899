//! Reads the words and the types that follow a directive's keyword.

use warpforth_abi::{DataType, Element};

use crate::diagnostic::{Diagnostic, is_among, quote};
use crate::source::Span;
use crate::syntax::{Dictionary, Entity, Scope, is_comment, is_space};

/// What is left of a directive's line.
pub(super) struct Arguments<'a> {
    text: &'a str,
    span: Span,
    /// The last thing read, which an error about something missing points at.
    previous: Span,
}

/// A type as written, such as `f32[M,K]`.
pub(super) struct TypeText<'a> {
    pub element: DataType,
    /// The element as written.
    pub name: &'a str,
    /// The inside of each pair of brackets.
    pub brackets: Vec<&'a str>,
    pub span: Span,
}

impl<'a> TypeText<'a> {
    /// What stands in the brackets of an array of the kernel's own, if it has any.
    pub fn sizes(&self) -> Result<Option<&'a str>, Diagnostic> {
        match self.brackets[..] {
            [] => Ok(None),
            [inside] if !inside.is_empty() => Ok(Some(inside)),
            _ => Err(Diagnostic::error(
                self.span,
                "this array needs a size, as in `f32[256]` or `f32[16,16]`",
            )),
        }
    }

    /// Fails on the one type that memory cannot hold.
    pub fn refuse_bool(&self) -> Result<(), Diagnostic> {
        match self.element {
            DataType::Bool => Err(
                Diagnostic::error(self.span, "only a scalar can be a `bool`").help(
                    "a kernel could store any byte there: use `u8`, which `IF` takes as it is",
                ),
            ),
            _ => Ok(()),
        }
    }
}

impl<'a> Arguments<'a> {
    pub fn new(text: &'a str, span: Span, previous: Span) -> Arguments<'a> {
        Arguments {
            text,
            span,
            previous,
        }
    }

    /// The next word. A comment in parentheses ends the line.
    pub fn word(&mut self) -> Option<(&'a str, Span)> {
        let length = self.text.find(is_space).unwrap_or(self.text.len());
        let is_end = length == 0 || is_comment(self.text);
        (!is_end).then(|| self.take(length))
    }

    /// Whether the next word is this one.
    pub fn starts_with(&self, word: &str) -> bool {
        self.text
            .split(is_space)
            .next()
            .is_some_and(|next| next.eq_ignore_ascii_case(word))
    }

    pub fn expect_word(&mut self, what: &str) -> Result<(&'a str, Span), Diagnostic> {
        self.word().ok_or_else(|| self.missing(what))
    }

    /// All that is left, split at spaces and commas. Each item has the span of its word.
    pub fn list(&mut self, what: &str) -> Result<Vec<(&'a str, Span)>, Diagnostic> {
        let words =
            std::iter::once(self.expect_word(what)?).chain(std::iter::from_fn(|| self.word()));
        let items = |(word, span): (&'a str, Span)| {
            word.split_terminator(',').map(move |item| (item, span))
        };
        Ok(words.flat_map(items).collect())
    }

    /// All that is left, which must not be empty.
    pub fn rest(&mut self, what: &str) -> Result<(&'a str, Span), Diagnostic> {
        match self.text.len() {
            0 => Err(self.missing(what)),
            length => Ok(self.take(length)),
        }
    }

    /// The next word, which must be one of the choices.
    pub fn choose<T: Copy>(&mut self, what: &str, choices: &[(&str, T)]) -> Result<T, Diagnostic> {
        let names = || choices.iter().map(|choice| choice.0);
        let list = names().collect::<Vec<_>>().join(" ");
        let (word, span) = self.expect_word(&format!("one of `{list}`"))?;
        match choices
            .iter()
            .find(|choice| choice.0.eq_ignore_ascii_case(word))
        {
            Some(choice) => Ok(choice.1),
            None => Err(
                Diagnostic::error(span, format!("unknown {what} {}", quote(word)))
                    .note(format!("the choices are `{list}`"))
                    .suggest(word, names()),
            ),
        }
    }

    pub fn end(&mut self) -> Result<(), Diagnostic> {
        match self.word() {
            None => Ok(()),
            Some((word, span)) => Err(Diagnostic::error(
                span,
                format!("unexpected {}", quote(word)),
            )
            .help("start a comment with `--` or `\\ `")),
        }
    }

    pub fn type_text(
        &mut self,
        element: impl Fn(&str) -> Option<DataType>,
    ) -> Result<TypeText<'a>, Diagnostic> {
        if self.text.is_empty() {
            return Err(self.missing("a type, such as `i64` or `f32[N]`"));
        }
        let length = self.text.find(|next| is_space(next) || next == '[');
        let (name, mut span) = self.take(length.unwrap_or(self.text.len()));
        let mut brackets = Vec::new();
        while self.text.starts_with('[') {
            let Some(end) = self.text.find(']') else {
                let error =
                    Diagnostic::error(span.to(self.span), "the `[` of this type is never closed");
                return Err(error);
            };
            let (text, bracket_span) = self.take(end + 1);
            brackets.push(text[1..end].trim_matches(is_space));
            span = span.to(bracket_span);
        }
        let element = element(name).ok_or_else(|| unknown_element(name, span))?;
        Ok(TypeText {
            element,
            name,
            brackets,
            span,
        })
    }

    fn take(&mut self, length: usize) -> (&'a str, Span) {
        let (taken, rest) = self.text.split_at(length);
        self.previous = Span {
            end: self.span.start + length as u32,
            ..self.span
        };
        self.text = rest.trim_start_matches(is_space);
        self.span.start = self.span.end - self.text.len() as u32;
        (taken, self.previous)
    }

    fn missing(&self, what: &str) -> Diagnostic {
        Diagnostic::error(self.previous, format!("this must be followed by {what}"))
    }
}

fn unknown_element(name: &str, span: Span) -> Diagnostic {
    const FOREIGN: [(&str, &str); 9] = [
        ("float float32", "f32"),
        ("double float64", "f64"),
        ("half float16", "f16"),
        ("bfloat16", "bf16"),
        ("int int32", "i32"),
        ("uint unsigned uint32", "u32"),
        ("long int64", "i64"),
        ("size_t uint64", "u64"),
        ("byte uint8", "u8"),
    ];
    let message = match name {
        "" => "this type lacks its element".into(),
        _ => format!("unknown element type {}", quote(name)),
    };
    let names = Element::ALL.map(Element::name);
    let error = Diagnostic::error(span, message)
        .note(format!(
            "the types are `{} usize isize bool`, and structs",
            names.join(" ")
        ))
        .help("one name comes first, then its type and any clauses, as in `X f32[N] in`");
    match FOREIGN.iter().find(|row| is_among(name, row.0)) {
        Some((_, own)) => error.help(format!("here that is written `{own}`")),
        None if name.ends_with(|last: char| last.is_ascii_digit()) => error.suggest(name, names),
        None => error,
    }
}

/// The type that a name stands for: its own, a struct's or a constant's.
pub(super) fn data_type(name: &str, dictionary: &Dictionary, scope: Scope) -> Option<DataType> {
    // After an error that has been reported, any type spares the reader another.
    let invalid = DataType::Number(Element::I64);
    if let Some(declared) = dictionary.find_struct(name) {
        return Some(declared.map_or(invalid, |it| DataType::Struct(it.layout.clone())));
    }
    DataType::from_name(name).or_else(|| {
        match dictionary.entry(dictionary.find(name, scope)?).entity {
            Entity::Type(element) => Some(element.into()),
            Entity::Invalid => Some(invalid),
            _ => None,
        }
    })
}
