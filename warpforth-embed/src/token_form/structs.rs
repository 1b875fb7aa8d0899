//! `struct Name { field: type, … }`.

use proc_macro2::{Ident, Span, TokenStream};
use syn::parse::{ParseStream, Parser};
use syn::{Error, LitInt, Result, Token, braced, token};
use warpforth_abi::{self as abi, DataType};

use super::directives::begin;
use super::syntax::{Attribute, Shape, Type, attributes, visibility};
use super::transcript::Transcript;
use super::words::unraw;
use crate::lists::{comma_separated, until_comma};

/// A struct that Rust and the kernels share.
pub struct Struct {
    /// Its name.
    pub name: Ident,
    /// As written; empty for a private one.
    pub visibility: TokenStream,
    /// The contents of its attributes, but for `bind`.
    pub attributes: Vec<TokenStream>,
    /// The fields of `layout`, as written.
    pub fields: Vec<Field>,
    /// Where its fields lie.
    pub layout: std::sync::Arc<abi::Struct>,
    /// The type that `#[bind]` names, and whether it is `opaque`.
    pub existing: Option<(TokenStream, bool)>,
    /// Its closing brace.
    pub(super) end: Span,
}

/// A field, less its type.
pub struct Field {
    /// The contents of its attributes.
    pub attributes: Vec<TokenStream>,
    /// As written.
    pub visibility: TokenStream,
    /// Its name.
    pub name: Ident,
}

/// Takes a struct, whose fields may hold the `earlier` ones. After an error it has been skipped.
pub(super) fn parse(input: ParseStream, earlier: &[Struct]) -> Result<Struct> {
    let (all, visibility) = (attributes(input)?, visibility(input)?);
    input.parse::<Token![struct]>()?;
    let name: Ident = input.parse()?;
    if !input.peek(token::Brace) {
        while !input.is_empty() && !input.peek(token::Brace) && !input.peek(Token![;]) {
            input.parse::<proc_macro2::TokenTree>()?;
        }
        input.parse::<Option<proc_macro2::TokenTree>>()?;
        return Err(Error::new(
            name.span(),
            "a kernel's struct has named fields, and no generics",
        ));
    }
    let inside;
    let end = braced!(inside in input).span.close();
    let fields = |input: ParseStream| comma_separated(input, |input| field(input, earlier));
    let (fields, typed): (Vec<Field>, Vec<_>) = fields.parse2(inside.parse()?)?.into_iter().unzip();

    let (mut align, mut existing, mut attributes) = (1, None, Vec::new());
    for attribute in all {
        if attribute.name == "bind" {
            existing = Some(bind(&attribute)?);
            continue;
        } else if attribute.name == "repr" {
            align = align.max(alignment(&attribute)?);
        }
        attributes.push(attribute.content);
    }
    let layout = abi::Struct::new(&unraw(&name), align, typed).map_err(|error| {
        let at = error.field.map_or(&name, |index| &fields[index].name);
        Error::new(
            at.span(),
            format!("{}\nhelp: {}", error.message, error.help),
        )
    })?;
    Ok(Struct {
        name,
        visibility,
        attributes,
        fields,
        layout: layout.into(),
        existing,
        end,
    })
}

/// A name, an element and extents.
type Typed = (String, DataType, Vec<u32>);

fn field(input: ParseStream, earlier: &[Struct]) -> Result<(Field, Typed)> {
    let attributes = attributes(input)?
        .into_iter()
        .map(|it| it.content)
        .collect();
    let (visibility, name) = (visibility(input)?, input.parse::<Ident>()?);
    input.parse::<Token![:]>()?;
    let ty: Type = input.parse()?;
    let extents = match &ty.shape {
        Shape::Scalar => Vec::new(),
        Shape::Extents(extents) => extents.iter().map(length).collect::<Result<_>>()?,
        Shape::Slice | Shape::Table(_) => {
            return Err(Error::new(
                ty.span,
                "a field's array needs a length, as in `[f32; 3]`",
            ));
        }
    };
    let typed = (
        unraw(&name),
        ty.resolve(earlier).ok_or_else(|| ty.unknown())?,
        extents,
    );
    Ok((
        Field {
            attributes,
            visibility,
            name,
        },
        typed,
    ))
}

fn length(extent: &TokenStream) -> Result<u32> {
    let number = syn::parse2::<LitInt>(extent.clone()).and_then(|it| it.base10_parse());
    number.map_err(|error| {
        let message = "write a field's length as a number: a macro cannot see Rust's constants";
        Error::new(error.span(), message)
    })
}

/// `#[bind(path)]` or `#[bind(path, opaque)]`
fn bind(attribute: &Attribute) -> Result<(TokenStream, bool)> {
    match &list(attribute)?[..] {
        [path] if !path.is_empty() => Ok((path.clone(), false)),
        [path, flag] if !path.is_empty() && flag.to_string() == "opaque" => {
            Ok((path.clone(), true))
        }
        _ => {
            let message =
                "expected `#[bind(Type)]`, or `#[bind(Type, opaque)]` if its fields are private";
            Err(Error::new(attribute.name.span(), message))
        }
    }
}

/// `#[repr(C)]`, `#[repr(align(16))]`, or both.
fn alignment(attribute: &Attribute) -> Result<u32> {
    let mut align = 1;
    for hint in list(attribute)?
        .iter()
        .map(|hint| hint.to_string().replace(' ', ""))
    {
        let bytes = hint
            .strip_prefix("align(")
            .and_then(|rest| rest.strip_suffix(')'));
        match bytes.and_then(|bytes| bytes.parse().ok()) {
            Some(bytes) => align = bytes,
            None if hint == "C" => {}
            None => {
                let message = "a kernel's struct is `repr(C)`, and may add `align(N)`";
                return Err(Error::new(attribute.name.span(), message));
            }
        }
    }
    Ok(align)
}

fn list(attribute: &Attribute) -> Result<Vec<TokenStream>> {
    let list = |input: ParseStream| comma_separated(input, until_comma);
    list.parse2(attribute.arguments.clone())
}

impl Type {
    /// The element, if it is built in or one of these structs.
    pub(super) fn resolve(&self, structs: &[Struct]) -> Option<DataType> {
        let declared = structs.iter().find(|it| it.layout.name == self.element);
        (declared.map(|it| DataType::Struct(it.layout.clone())))
            .or(DataType::from_name(&self.element))
    }
}

impl Struct {
    /// Writes its directives.
    pub(super) fn write(&self, out: &mut Transcript) {
        begin(out, "struct", self.name.span());
        out.word(&self.layout.name, self.name.span());
        out.punctuate(&format!(" align {}", self.layout.align));
        for (field, written) in self.layout.fields.iter().zip(&self.fields) {
            begin(out, "field", written.name.span());
            out.word(&field.name, written.name.span());
            out.punctuate(&format!(" {}", field.ty.name()));
            if !field.extents.is_empty() {
                out.punctuate(&format!("{:?}", field.extents));
            }
        }
    }
}
