//! `forth_kernel!("Forth text", …)` and `forth_kernel!(file = "path", …)`.

use proc_macro2::{Ident, TokenStream};
use syn::{Error, Result};
use warpforth_core::bindings::{ModuleTree, is_main};
use warpforth_core::{Declaration, DiskLoader, Outcome, Source};
use warpforth_embed::Arguments;

use crate::{guards, lex, report, workspace};

pub(crate) fn expand(arguments: &Arguments) -> Result<TokenStream> {
    let mut loader = workspace::loader();
    let source = source(arguments, &mut loader)?;
    let options = &arguments.options;
    let Outcome { value, mut report } = workspace::compile(source.clone(), options, &mut loader);

    // After an error the functions are still declared, so that their callers add no errors.
    let declarations = match &value {
        Some(kernels) => kernels.iter().map(|k| k[0].declaration.clone()).collect(),
        None => warpforth_core::interface(source, options, &mut loader)
            .value
            .map_or_else(Vec::new, |interface| interface.kernels),
    };
    let mut module = ModuleTree::default();
    let name = arguments.name.as_ref().map(Ident::to_string);
    for (index, declaration) in declarations.iter().enumerate() {
        let renamed = declarations.len() == 1 || is_main(declaration);
        let name = name.as_deref().filter(|_| renamed);
        let instances = value.as_ref().map_or(&[][..], |kernels| &kernels[index]);
        module.add(&[], name, declaration, instances, &mut report);
    }

    let mut tokens = report::item(report::quoted(&report, arguments.literal.span()));
    if value.is_some() {
        tokens.extend(misfit(arguments, &declarations).map(Error::into_compile_error));
    }
    let at = arguments.literal.span().start();
    let unique = format!(
        "{}_{}_{}",
        at.line,
        at.column,
        module.first_name().trim_start_matches("r#")
    );
    tokens.extend(guards::outside_impl(&unique, &TokenStream::new()));
    tokens.extend(lex(&module.to_string()));
    tokens.extend(workspace::track(loader.requested()));
    Ok(tokens)
}

fn source(arguments: &Arguments, loader: &mut DiskLoader) -> Result<Source> {
    let (value, span) = (arguments.literal.value(), arguments.literal.span());
    if arguments.is_file {
        return loader.open(&value).map_err(|error| {
            let help = "help: the path starts from the folder that holds Cargo.toml";
            Error::new(span, format!("cannot read `{value}`: {error}\n{help}"))
        });
    }
    if value.contains('.') && !value.contains(char::is_whitespace) {
        let message = format!("a string holds Forth; to read a file, write `file = {value:?}`");
        return Err(Error::new(span, message));
    }
    Ok(workspace::embedded_source(
        span,
        &value,
        arguments.positions(),
    ))
}

/// The error, if the arguments cannot apply to these kernels.
fn misfit(arguments: &Arguments, kernels: &[Declaration]) -> Option<Error> {
    match (kernels, &arguments.name) {
        ([], _) => {
            let message = "there is no kernel here; start one with `\\! kernel NAME`";
            Some(Error::new(arguments.literal.span(), message))
        }
        ([_, _, ..], Some(name)) if !kernels.iter().any(is_main) => {
            let message = "`name` is for a lone kernel, or for one called `main`";
            Some(Error::new(name.span(), message))
        }
        _ => None,
    }
}
