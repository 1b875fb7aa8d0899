//! The `struct` and `field` directives.

use warpforth_abi::{DataType, Struct};

use super::arguments::Arguments;
use super::{data_type, extent, fixed_extents};
use crate::diagnostic::{Diagnostic, Report, quote};
use crate::source::Span;
use crate::syntax::{DeclaredStruct, Dictionary, ExistingType, Scope};

/// The name that a directive declares, and what follows it.
#[derive(Clone, Copy)]
pub(crate) struct Line {
    pub name: Span,
    pub rest: Span,
}

pub(crate) fn structure(
    header: Line,
    lines: &[Line],
    dictionary: &Dictionary,
    scope: Scope,
    report: &Report,
) -> Result<DeclaredStruct, Diagnostic> {
    let arguments = |line: Line| Arguments::new(report.text(line.rest), line.rest, line.name);
    let name = report.text(header.name);
    if DataType::from_name(name).is_some() || name.contains(['[', ']']) {
        let message = format!("{} cannot be the name of a struct", quote(name));
        return Err(Diagnostic::error(header.name, message));
    }
    let (align, existing) = clauses(&mut arguments(header), dictionary, scope)?;

    let mut fields = Vec::new();
    for &line in lines {
        let name = report.text(line.name);
        if !name.starts_with(|first: char| first.is_alphabetic() || first == '_')
            || name.ends_with(['@', '!'])
        {
            let message = "a field's name starts with a letter or `_`, and ends in no `@` or `!`";
            return Err(Diagnostic::error(line.name, message));
        }
        let mut arguments = arguments(line);
        let ty = arguments.type_text(|name| data_type(name, dictionary, scope))?;
        arguments.end()?;
        let extents = fixed_extents(&ty, dictionary, scope)?.into_iter();
        let extents = extents.map(|count| u32::try_from(count).unwrap_or(u32::MAX));
        fields.push((name.to_owned(), ty.element, extents.collect()));
    }
    let layout = Struct::new(name, align, fields).map_err(|error| {
        let span = error.field.map_or(header.name, |index| lines[index].name);
        Diagnostic::error(span, error.message).help(error.help)
    })?;
    Ok(DeclaredStruct {
        layout: layout.into(),
        span: header.name,
        existing,
    })
}

fn clauses(
    arguments: &mut Arguments,
    dictionary: &Dictionary,
    scope: Scope,
) -> Result<(u32, Option<ExistingType>), Diagnostic> {
    let (mut align, mut existing) = (1, None);
    while let Some((word, span)) = arguments.word() {
        match (word.to_ascii_lowercase().as_str(), &mut existing) {
            ("align", _) => {
                let (text, span) = arguments.expect_word("a number of bytes")?;
                align =
                    u32::try_from(extent::constant(text, span, dictionary, scope)?).unwrap_or(0);
            }
            ("bind", None) => {
                let (path, span) = arguments.expect_word("a Rust type, such as `glam::Vec4`")?;
                if !crate::bindings::is_path(path) {
                    let message = format!("{} is not the path of a Rust type", quote(path));
                    return Err(
                        Diagnostic::error(span, message).help("write it as in `glam::Vec4`")
                    );
                }
                existing = Some(ExistingType {
                    path: path.into(),
                    is_opaque: false,
                });
            }
            ("opaque", Some(existing)) => existing.is_opaque = true,
            _ => {
                let help = "use `align N`, `bind PATH` or `bind PATH opaque`; each field has a line \
                            of its own, as in `\\! field mass f32`";
                let message = format!("{} is not a clause here", quote(word));
                return Err(Diagnostic::error(span, message).help(help));
            }
        }
    }
    Ok((align, existing))
}
