//! What a function's parameters mean: their Rust types, and their `\! param` directives.

use proc_macro2::{Ident, TokenStream};
use syn::{Error, LitInt, Result};
use warpforth_abi::{self as abi, DataType, Extent, Mode, ParamKind, ReduceOp};

use super::directives::{begin, write_type};
use super::syntax::{Attribute, Param, Shape};
use super::transcript::Transcript;
use super::words::{unraw, write_inline};

/// As much of a parameter as its Rust type depends on, which needs no compiler.
pub(super) fn interface(param: &Param, ty: DataType) -> Result<abi::Param> {
    let is_scalar = matches!(param.ty.shape, Shape::Scalar);
    let mutable = param.borrow.is_some_and(|borrow| borrow.mutable);
    let mut mode = if mutable { Mode::InOut } else { Mode::In };
    let (mut optional, mut reduces, mut strided) = (param.option.is_some(), false, false);
    for Attribute { name, .. } in clauses(param) {
        let refuse = |message| Err(Error::new(name.span(), message));
        match name.to_string().as_str() {
            "out" if mutable && !is_scalar => mode = Mode::Out,
            "out" => return refuse("`#[out]` is for a `&mut` array"),
            "reduce" if mutable && is_scalar => reduces = true,
            "reduce" => {
                return refuse("`#[reduce]` is for a `&mut` scalar, as in `total: &mut f32`");
            }
            "optional" => optional = true,
            "strided" => strided = true,
            _ => return refuse("expected `#[out]`, `#[optional]`, `#[strided]` or `#[reduce(…)]`"),
        }
    }
    let kind = match (&param.ty.shape, param.borrow) {
        (Shape::Scalar, None) if !reduces => ParamKind::Scalar,
        // The operator does not show in the Rust type.
        (Shape::Scalar, _) if reduces => ParamKind::Reduce(ReduceOp::Add),
        (Shape::Scalar, Some(borrow)) if ty.as_struct().is_some() => {
            let message = "pass a struct by value, or as an array of one to get a result back";
            return Err(Error::new(borrow.span, message));
        }
        (Shape::Scalar, Some(borrow)) => {
            let message = "pass a scalar by value, or give it `#[reduce(+)]` to get a result back";
            return Err(Error::new(borrow.span, message));
        }
        (_, None) => {
            let message = "an array is borrowed: write `&` before its type, or `&mut`";
            return Err(Error::new(param.name.span(), message));
        }
        (Shape::Table(inner), _) if inner.mutable != mutable => {
            let message = "a table is `&[&[T]]` or `&mut [&mut [T]]`";
            return Err(Error::new(inner.span, message));
        }
        (Shape::Table(_), _) => ParamKind::Table(mode),
        (Shape::Slice | Shape::Extents(_), _) => ParamKind::Array {
            extents: extents(&param.ty.shape),
            mode,
            optional,
            strided,
        },
    };
    Ok(abi::Param {
        name: unraw(&param.name),
        ty,
        kind,
    })
}

/// Rust's types depend only on the extents that are numbers.
fn extents(shape: &Shape) -> Vec<Extent> {
    let extent = |tokens: &TokenStream| {
        let number = syn::parse2::<LitInt>(tokens.clone()).and_then(|it| it.base10_parse());
        number.map_or(Extent::Bound(0), Extent::Number)
    };
    match shape {
        Shape::Extents(extents) => extents.iter().map(extent).collect(),
        _ => Vec::new(),
    }
}

/// Writes the `param` directive of a parameter that [`interface`] has accepted.
pub(super) fn write(out: &mut Transcript, param: &Param, kind: &ParamKind) -> Result<()> {
    write_name(out, &param.name);
    write_type(out, &param.ty)?;
    if let ParamKind::Array { mode: Mode::In, .. } | ParamKind::Table(Mode::In) = kind {
        out.word("in", param.ty.span);
    }
    if let Some(option) = param.option {
        out.word("optional", option);
    }
    for clause in clauses(param) {
        out.word(&unraw(&clause.name), clause.name.span());
        out.space();
        write_inline(out, clause.arguments.clone())?;
    }
    Ok(())
}

/// Starts a `param` directive.
pub(super) fn write_name(out: &mut Transcript, name: &Ident) {
    begin(out, "param", name.span());
    out.word(&unraw(name), name.span());
}

fn clauses(param: &Param) -> impl Iterator<Item = &Attribute> {
    param.attributes.iter().filter(|each| each.name != "doc")
}
