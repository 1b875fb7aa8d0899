//! Sorts a function's attributes into Forth's, the compiler's and Rust's.

use proc_macro2::{Span, TokenStream};
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result};

use super::syntax::Attribute;
use crate::lists::{comma_separated, until_comma};
use crate::settings::OPTIONS;

/// Whom an attribute is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    /// `#[const]`, `#[types]` or `#[variants]`, which come before the directives that may use them.
    Constant,
    /// Any other directive.
    Directive,
    /// An option of the compiler.
    Option,
    /// `#[allow]`, which may name Forth's warnings and Rust's lints.
    Allow,
    Rust,
}

/// The attributes that stand for a directive of the same name.
const DIRECTIVES: [&str; 16] = [
    "threads",
    "block",
    "grid",
    "pad",
    "min_blocks",
    "shared",
    "private",
    "table",
    "map",
    "ring",
    "persistent",
    "cluster",
    "float",
    "math",
    "target",
    "stack",
];

pub(super) fn role(attribute: &Attribute) -> Role {
    match attribute.name.to_string().as_str() {
        "const" | "types" | "variants" => Role::Constant,
        "allow" => Role::Allow,
        name if DIRECTIVES.contains(&name) => Role::Directive,
        name if OPTIONS.contains(&name) => Role::Option,
        _ => Role::Rust,
    }
}

pub(super) fn with_role(all: &[Attribute], wanted: Role) -> impl Iterator<Item = &Attribute> {
    all.iter()
        .filter(move |attribute| role(attribute) == wanted)
}

/// Rust's own attributes that are spelt almost as one of ours.
const LOOK_ALIKES: [&str; 5] = ["path", "test", "cold", "track_caller", "stable"];

/// The error for an attribute that is almost one of ours, which rustc would only call unknown.
pub(super) fn misspelling(attribute: &Attribute) -> Option<Error> {
    let name = attribute.name.to_string();
    let is_path = attribute.content.to_string().replace(' ', "")[name.len()..].starts_with("::");
    if role(attribute) != Role::Rust || is_path || LOOK_ALIKES.contains(&name.as_str()) {
        return None;
    }
    let ours = DIRECTIVES
        .into_iter()
        .chain(OPTIONS)
        .chain(["const", "types", "variants"]);
    let meant = warpforth_core::closest(&name, ours)?;
    let message = format!("unknown attribute `{name}`\nhelp: did you mean `#[{meant}(…)]`?");
    Some(Error::new(attribute.name.span(), message))
}

/// The names in an `#[allow]`.
#[derive(Default)]
pub(super) struct Allowed {
    /// The Forth compiler's, as `\! allow` spells them.
    pub(super) warnings: Vec<(String, Span)>,
    /// The rest, which are for rustc.
    pub(super) lints: Vec<TokenStream>,
}

pub(super) fn allowed(attribute: &Attribute) -> Result<Allowed> {
    let list = |input: ParseStream| comma_separated(input, until_comma);
    let mut allowed = Allowed::default();
    for lint in list.parse2(attribute.arguments.clone())? {
        let name = lint.to_string().replace(' ', "").replace('_', "-");
        if warpforth_core::WARNINGS.contains(&name.as_str()) {
            allowed.warnings.push((name, attribute.name.span()));
        } else if !name.starts_with("reason=") {
            allowed.lints.push(lint);
        }
    }
    Ok(allowed)
}
