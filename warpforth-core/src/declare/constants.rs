//! The `const` directive, and its overrides.

use crate::diagnostic::{Diagnostic, Report, quote};
use crate::options::Options;
use crate::source::Span;
use crate::syntax::{Dictionary, Entity, Literal, Scope, is_comment, is_space, parse_number};
use warpforth_abi::Element;

use super::extent;

/// A constant as a kernel's callers see it.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs)]
pub enum Constant {
    Integer(i64),
    F32(f32),
    F64(f64),
    Type(Element),
}

/// The value of a `\! const`: its override, a number, an element type, or an expression of earlier
/// constants.
pub(crate) fn constant(
    name: Span,
    value: Span,
    dictionary: &Dictionary,
    scope: Scope,
    options: &Options,
    report: &Report,
) -> Result<Entity, Diagnostic> {
    let (name_text, text) = (report.text(name), report.text(value));
    let text = match text.split_once(is_space) {
        Some((word, rest))
            if is_comment(rest.trim_start_matches(is_space))
                && !word.ends_with(['+', '-', '*', '/']) =>
        {
            word
        }
        _ => text,
    };
    if text.is_empty() {
        return Err(Diagnostic::error(
            name,
            format!("the constant {} needs a value", quote(name_text)),
        ));
    }
    let overriding = overriding(name_text, scope, options);
    let refuse = |text: &str, wanted: &str| {
        let (quoted_name, text) = (quote(name_text), quote(text));
        let message = format!("{quoted_name} is overridden with {text}, which is not {wanted}");
        Diagnostic::error(name, message)
    };

    // A declared name hides a type's here, as it hides a built-in word.
    let is_hidden = dictionary.find(text, scope).is_some();
    if let Some(declared) = Element::from_name(text).filter(|_| !is_hidden) {
        let element = overriding.map_or(Ok(declared), |text| {
            Element::from_name(text.trim()).ok_or_else(|| refuse(text, "an element type"))
        });
        return element.map(Entity::Type);
    }

    let declared = match parse_number(text) {
        Ok(literal) => literal,
        Err(_) => Literal::Integer(extent::constant(text, value, dictionary, scope)?),
    };
    let Some(text) = overriding else {
        return Ok(Entity::Constant(declared));
    };
    match (declared.integer(), parse_number(text.trim())) {
        (Some(_), Ok(literal)) if literal.integer().is_some() => Ok(Entity::Constant(literal)),
        (None, Ok(literal)) => Ok(Entity::Constant(literal.as_float())),
        (Some(_), _) => Err(refuse(text, "an integer")),
        (None, _) => Err(refuse(text, "a number")),
    }
}

/// The text that takes the place of a constant's value, if any does.
pub(super) fn overriding<'a>(name: &str, scope: Scope, options: &'a Options) -> Option<&'a str> {
    let applies = |index: usize, text: &str| match options.only_kernel {
        // `variants` can vary a constant of the whole file, and `types` cannot.
        Some((only, shared)) if index >= shared && scope != Scope::Kernel(only) => {
            scope == Scope::File && Element::from_name(text).is_none()
        }
        _ => true,
    };
    let mut overrides = options.constants.iter().enumerate();
    let (_, (_, text)) =
        overrides.rfind(|(index, each)| same_name(&each.0, name) && applies(*index, &each.1))?;
    Some(text)
}

/// Whether an override names a constant. Rust cannot write `-` in a name, so `_` serves for it.
pub fn same_name(overridden: &str, declared: &str) -> bool {
    let fold = |name: &str| name.to_uppercase().replace('-', "_");
    fold(overridden) == fold(declared)
}
