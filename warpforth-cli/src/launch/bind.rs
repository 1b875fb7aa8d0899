//! Matches the `--param`s of `warpforth run` with a kernel's declared parameters.

use anyhow::{Context, Result, bail, ensure};
use warpforth_abi::{DataType, Extent, Mode, Param, ParamKind, ReduceOp, Signature};

use super::argument::{Argument, Rank, Type};
use super::sizes::{NUMBERED_HEADER, Sizes, Unfitted};
use crate::data::{self, Array, Given, Values};
use crate::input::same_name;

/// One argument for each parameter, with each array of its declared length.
pub(crate) fn arguments(signature: &Signature, given: &[String]) -> Result<Vec<Argument>> {
    let in_param = |param: &Param| format!("parameter `{}`", param.name);
    let mut arguments = Vec::new();
    for (param, text) in signature.params.iter().zip(assign(signature, given)?) {
        arguments.push(argument(param, text).with_context(|| in_param(param))?);
    }
    let sizes = Sizes::new(signature, &arguments);
    for (param, argument) in signature.params.iter().zip(&mut arguments) {
        (sizes.fit(argument, extents(param))).with_context(|| in_param(param))?;
    }
    Ok(arguments.into_iter().map(|each| each.argument).collect())
}

fn extents(param: &Param) -> &[Extent] {
    match &param.kind {
        ParamKind::Array { extents, .. } => extents,
        _ => &[],
    }
}

/// The index of the parameter to print, if there is any.
pub(crate) fn output(signature: &Signature, wanted: Option<&str>) -> Result<Option<usize>> {
    let params = &signature.params;
    let Some(wanted) = wanted else {
        return Ok(params.iter().position(|param| match param.kind {
            ParamKind::Array { mode, .. } | ParamKind::Table(mode) => mode != Mode::In,
            ParamKind::Reduce(_) => true,
            ParamKind::Scalar => false,
        }));
    };
    let index = match wanted.parse() {
        Ok(index) if index < params.len() => index,
        _ => position(signature, wanted).context("--output-param")?,
    };
    let is_scalar = params[index].kind == ParamKind::Scalar;
    ensure!(
        !is_scalar,
        "--output-param {wanted} is a scalar, not an array"
    );
    Ok(Some(index))
}

/// Each parameter's text. Those without a name go, in order, to the parameters that none names.
fn assign<'a>(signature: &Signature, given: &'a [String]) -> Result<Vec<Option<&'a str>>> {
    let mut texts = vec![None; signature.params.len()];
    let mut unnamed = Vec::new();
    for text in given {
        // Values hold no `=`, but a file's path might.
        match text.split_once('=').filter(|_| split_type(text).is_none()) {
            Some((name, values)) => {
                let earlier = texts[position(signature, name.trim())?].replace(values);
                ensure!(earlier.is_none(), "`{name}` is given twice");
            }
            None => unnamed.push(text.as_str()),
        }
    }
    let (name, count) = (&signature.name, texts.len());
    ensure!(
        given.len() <= count,
        "`{name}` takes {count} arguments, but got {}",
        given.len()
    );
    let free = texts.iter_mut().filter(|text| text.is_none());
    for (slot, text) in free.zip(unnamed) {
        *slot = Some(text);
    }
    Ok(texts)
}

fn position(signature: &Signature, name: &str) -> Result<usize> {
    let is_length = signature.bound.iter().any(|each| same_name(each, name));
    ensure!(
        !is_length,
        "`{name}` is the length of an array, so it is not passed"
    );
    let names: Vec<_> = signature.params.iter().map(|param| &*param.name).collect();
    let index = names.iter().position(|each| same_name(each, name));
    let (kernel, names) = (&signature.name, names.join(", "));
    index.with_context(|| format!("`{kernel}` has no parameter `{name}`; it has {names}"))
}

/// The `TYPE` and `VALUES` of `TYPE:VALUES`.
fn split_type(text: &str) -> Option<(Type, &str)> {
    let (ty, values) = text.split_once(':')?;
    Some((Type::parse(ty)?, values))
}

fn argument(param: &Param, text: Option<&str>) -> Result<Unfitted> {
    ensure!(
        param.ty.as_struct().is_none(),
        "it holds a struct, which only a launch from Rust can pass"
    );
    let text = text.map(|text| match (&param.ty, text.trim()) {
        (DataType::Bool, "true") => "1",
        (DataType::Bool, "false") => "0",
        _ => text,
    });
    let Some(text) = text else {
        return Ok(Unfitted {
            argument: default(param)?,
            is_padded: true,
            column_numbers: None,
        });
    };
    let declared = Type::of(param);
    let (written, values) = split_type(text).unwrap_or((declared, text));
    // A `reduce` is an array of one to the entry, but is declared as a scalar.
    let is_reduce = matches!(param.kind, ParamKind::Reduce(_));
    let same_rank = written.rank == declared.rank || (is_reduce && written.rank == Rank::Scalar);
    ensure!(
        written.element == declared.element && same_rank,
        "it is `{declared}`, not `{written}`"
    );
    let padded = data::without_ellipsis(values);
    ensure!(
        padded.is_none() || !extents(param).is_empty(),
        "it has no declared length for `...` to pad it to"
    );
    let given = data::read(padded.as_deref().unwrap_or(values), param.element())?;
    ensure_one_reading(param, &given)?;
    Ok(Unfitted {
        is_padded: padded.is_some(),
        column_numbers: given.column_numbers(),
        argument: Argument::new(declared, given)?,
    })
}

/// Refuses rows that the declaration does not explain.
fn ensure_one_reading(param: &Param, given: &Given) -> Result<()> {
    let extents = extents(param);
    if extents.len() > 1 {
        ensure!(
            !given.is_ragged(),
            "it is a matrix, but its rows differ in length"
        );
        return Ok(());
    }
    if let Some(doubt) = given.doubt() {
        bail!("{doubt}");
    }
    // A fixed length would show a row too many. A column of numbers may well start with 0.
    let takes_any_length = matches!(extents, [] | [Extent::Bound(_)]);
    let is_suspect = given.column_numbers().is_some_and(|width| width > 1);
    ensure!(
        !(takes_any_length && is_suspect && param.element().is_float()),
        "{NUMBERED_HEADER}; if it is data, write its first number as `0.0`"
    );
    Ok(())
}

/// The argument for a parameter that was left out.
fn default(param: &Param) -> Result<Argument> {
    use ReduceOp::{Add, Or, Xor};
    match &param.kind {
        ParamKind::Array { optional: true, .. } => Ok(Argument::Absent(param.element())),
        ParamKind::Array { extents, mode, .. } if *mode != Mode::In && !extents.is_empty() => {
            Ok(Argument::Array(Array::flat(Values::new(param.element()))))
        }
        ParamKind::Reduce(Add | Or | Xor) => {
            let mut zero = Values::new(param.element());
            zero.pad(1)?;
            Ok(Argument::Array(Array::flat(zero)))
        }
        _ => bail!("it needs a value, as in `--param {}=1`", param.name),
    }
}
