//! Writes a kernel's attributes as `\!` directives.

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream, Parser};
use syn::{Error, LitInt, Result, Token, bracketed, parenthesized};

use super::syntax::{Attribute, Shape, Type};
use super::transcript::Transcript;
use super::words::{unraw, write_inline};
use crate::lists::{comma_separated, until_comma};

/// Starts a directive.
pub(super) fn begin(out: &mut Transcript, directive: &str, span: Span) {
    out.newline();
    out.append("\\! ", span);
    out.punctuate(directive);
    out.space();
}

/// Writes the directives of an attribute that stands for some.
pub(super) fn write_attribute(out: &mut Transcript, attribute: &Attribute) -> Result<()> {
    let Attribute { name, .. } = attribute;
    let directive = unraw(name).replace('_', "-");
    if attribute.arguments.is_empty() && directive != "persistent" {
        let message = format!("expected arguments, as in `#[{name}(…)]`");
        return Err(Error::new(name.span(), message));
    }
    let write_rest = match directive.as_str() {
        "const" => write_constant,
        "types" => write_types,
        "variants" => write_values,
        "shared" | "private" => write_array,
        "table" => write_table,
        _ if attribute
            .arguments
            .to_string()
            .replace(' ', "")
            .contains(".len()") =>
        {
            let message = "name the length in the array's type, as in `x: &[f32; n]`, and use `n`";
            return Err(Error::new(name.span(), message));
        }
        _ => {
            begin(out, &directive, name.span());
            return write_inline(out, attribute.arguments.clone());
        }
    };
    let declaration = |input: ParseStream| {
        let declared = input.call(Ident::parse_any)?;
        begin(out, &directive, name.span());
        out.word(&unraw(&declared), declared.span());
        out.space();
        write_rest(out, input)
    };
    // With the parentheses, an error at the list's end has a place.
    let list = |input: ParseStream| {
        input.call(Ident::parse_any)?;
        let inside;
        parenthesized!(inside in input);
        comma_separated(&inside, declaration).map(drop)
    };
    list.parse2(attribute.content.clone())
}

/// `= value`
fn write_constant(out: &mut Transcript, input: ParseStream) -> Result<()> {
    input.parse::<Token![=]>()?;
    write_inline(out, until_comma(input)?)
}

/// `= [1, 2]`
fn write_values(out: &mut Transcript, input: ParseStream) -> Result<()> {
    input.parse::<Token![=]>()?;
    let list;
    bracketed!(list in input);
    for value in comma_separated(&list, until_comma)? {
        out.space();
        write_inline(out, value)?;
    }
    Ok(())
}

/// `= [T, U]`
fn write_types(out: &mut Transcript, input: ParseStream) -> Result<()> {
    for ty in type_list(input)? {
        write_type(out, &ty)?;
    }
    Ok(())
}

pub(super) fn type_list(input: ParseStream) -> Result<Vec<Type>> {
    input.parse::<Token![=]>()?;
    let list;
    bracketed!(list in input);
    comma_separated(&list, Type::parse)
}

/// `: [T; n] clauses`
fn write_array(out: &mut Transcript, input: ParseStream) -> Result<()> {
    input.parse::<Token![:]>()?;
    let ty: Type = input.parse()?;
    if let Shape::Slice | Shape::Table(_) = ty.shape {
        let message = format!("this array needs a size, as in `[{}; 256]`", ty.element);
        return Err(Error::new(ty.span, message));
    }
    write_type(out, &ty)?;
    out.space();
    write_inline(out, until_comma(input)?)
}

/// `: [T; n] = [values]`
fn write_table(out: &mut Transcript, input: ParseStream) -> Result<()> {
    input.parse::<Token![:]>()?;
    let ty: Type = input.parse()?;
    input.parse::<Token![=]>()?;
    let list;
    bracketed!(list in input);
    let values = comma_separated(&list, until_comma)?;
    let is_count = |extent: &TokenStream| {
        let count = syn::parse2::<LitInt>(extent.clone()).and_then(|n| n.base10_parse());
        count.is_ok_and(|count: usize| count == values.len())
    };
    match &ty.shape {
        Shape::Slice => {}
        Shape::Extents(extents) if extents.len() == 1 && is_count(&extents[0]) => {}
        _ => {
            let (element, count) = (&ty.element, values.len());
            let message = format!("expected `[{element}; {count}]` or `[{element}]`");
            return Err(Error::new(ty.span, message));
        }
    }
    out.word(&ty.element, ty.span);
    values.into_iter().try_for_each(|value| {
        out.space();
        write_inline(out, value)
    })
}

/// Writes a type as a directive spells it, as in `f32[m,k]`.
pub(super) fn write_type(out: &mut Transcript, ty: &Type) -> Result<()> {
    out.word(&ty.element, ty.span);
    match &ty.shape {
        Shape::Scalar => {}
        Shape::Slice => out.punctuate("[]"),
        Shape::Table(_) => out.punctuate("[][]"),
        Shape::Extents(extents) => {
            for (index, extent) in extents.iter().enumerate() {
                out.punctuate(if index == 0 { "[" } else { "," });
                write_inline(out, extent.clone())?;
            }
            out.punctuate("]");
        }
    }
    Ok(())
}
