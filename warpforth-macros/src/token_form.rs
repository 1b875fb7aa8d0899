//! `forth_kernel! { fn name(…) { words } }`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Error;
use warpforth_abi::Signature;
use warpforth_core::bindings::{Binding, TypePaths};
use warpforth_core::{Declaration, Kernel, Outcome};
use warpforth_embed::{Function, Items};

use crate::{guards, lex, report, structs, workspace};

pub(crate) fn expand(items: &Items) -> TokenStream {
    let mut paths = TypePaths::default();
    structs::add_paths(&mut paths, &items.structs);
    let structs = items
        .structs
        .iter()
        .map(|each| structs::expand(each, &paths));
    let functions = items
        .functions
        .iter()
        .map(|function| expand_function(function, items));
    structs
        .chain(functions)
        .chain([compile_errors(&items.errors)])
        .collect()
}

fn expand_function(function: &Function, items: &Items) -> TokenStream {
    // An editor's macro server may give every token the same place. The words are then unknown,
    // but completion needs only the function, and `cargo check` will report the errors.
    let (instances, mut reports) = match is_unplaced(function.name.span()) || items.lacks_struct {
        true => (Vec::new(), compile_errors(&function.errors)),
        false => compile(function, items),
    };
    let declaration = instances.first().map(|first| &first.declaration);
    let mut paths = TypePaths::of(declaration.map_or(&[], |it| &it.structs), 0);
    structs::add_paths(&mut paths, &items.structs);
    reports.extend(declaration.map(|it| rust_checks(function, it, &paths)));

    let params = function.interface().filter(|_| !items.lacks_struct);
    let written = Signature {
        params: params.clone().unwrap_or_default(),
        ..Signature::default()
    };
    let name = function.name.to_string();
    let binding = Binding {
        name: &name,
        visibility: &function.visibility.to_string(),
        comment: "",
        signature: declaration.map_or(&written, |it| &it.signature),
        types: &function.types,
        paths: &paths,
        instances: &instances,
    };
    let typed_function = match params {
        Some(_) => locate_name(&binding.function(), "fn", &function.name),
        None => untyped_function(function),
    };
    let module = locate_name(&binding.module(), "mod", &function.name);
    let attributes = function.rust_attributes();

    // A kernel that is configured away takes its module and its errors with it.
    let conditions = function.conditions();
    let reports = report::item(reports);
    let guard = guards::outside_impl(name.trim_start_matches("r#"), &conditions);
    quote!(#guard #conditions #reports #attributes #typed_function #conditions #module)
}

/// Checks the kernel against the Rust around it: its new names, and the structs of included files.
fn rust_checks(function: &Function, kernel: &Declaration, paths: &TypePaths) -> TokenStream {
    let bound = kernel.signature.bound.iter();
    let names = bound.filter_map(|name| function.extent_names().find(|written| written == name));
    let included = kernel.structs.iter().filter(|each| each.span.file != 0);
    let layouts =
        included.map(|each| structs::located(&paths.checks_of(each), function.name.span()));
    names
        .map(|name| guards::not_a_constant(&name))
        .chain(layouts)
        .collect()
}

/// The kernel's instances, unless it has errors, and the statements that report on it.
fn compile(function: &Function, items: &Items) -> (Vec<Kernel>, TokenStream) {
    let (transcript, errors) = function.transcribe(items);
    if !errors.is_empty() {
        return (Vec::new(), compile_errors(&errors));
    }
    let (text, positions) = (transcript.text(), transcript.positions());
    let source = workspace::embedded_source(function.body.span(), text, positions);

    let mut loader = workspace::loader();
    let Outcome { value, report } = workspace::compile(source, &function.options, &mut loader);
    let mut tokens = report::underlined(&report, &transcript, function.name.span());
    tokens.extend(workspace::track(loader.requested()));
    (
        value.into_iter().flatten().next().unwrap_or_default(),
        tokens,
    )
}

fn compile_errors(errors: &[Error]) -> TokenStream {
    errors.iter().map(Error::to_compile_error).collect()
}

/// Stands in while a parameter is half typed, so that the function's callers add no errors.
fn untyped_function(function: &Function) -> TokenStream {
    let (visibility, name) = (&function.visibility, &function.name);
    let params = (0..function.arity()).map(|index| format_ident!("_{index}"));
    quote! {
        #[allow(warnings)]
        #visibility fn #name<'a>(#(#params: impl ::core::marker::Sized),*) -> ::warpforth::Launch<'a> {
            ::core::unreachable!()
        }
    }
}

/// Puts the name of a generated item where the user wrote it, for rustc's notes and for editors.
fn locate_name(item: &str, keyword: &str, name: &Ident) -> TokenStream {
    // Lints leave a macro's own span alone. rust-analyzer cannot move one, and so could not rename.
    let moved = Span::call_site().located_at(name.span());
    let span = match is_unplaced(moved) || moved.start() != name.span().start() {
        true => name.span(),
        false => moved,
    };
    let mut tokens: Vec<TokenTree> = lex(item).into_iter().collect();
    let is_keyword = |token: &TokenTree| matches!(token, TokenTree::Ident(it) if it == keyword);
    if let Some(index) = tokens.iter().position(is_keyword) {
        tokens[index + 1].set_span(span);
    }
    tokens.into_iter().collect()
}

fn is_unplaced(span: Span) -> bool {
    span.start() == span.end()
}

#[cfg(test)]
mod tests {
    use super::*;

    /// `quote!` gives every token one empty span, as rust-analyzer's macro server does.
    #[test]
    fn without_positions_a_kernel_keeps_its_types_and_reports_nothing() {
        let items = quote! {
            : square DUP F* ;

            #[threads(n)]
            #[shared(tile: [f32; 4])]
            pub fn scale(a: f32, x: &mut [f32; n], #[reduce(+)] total: &mut i64) {
                GLOBAL-ID NO-SUCH-WORD
            }
        };
        let code = expand(&syn::parse2(items).unwrap())
            .to_string()
            .replace(' ', "");
        for expected in [
            "pubfnscale<'a>(a:::core::primitive::f32,",
            "ArrayMut<",
            "Accumulator<",
        ] {
            assert!(code.contains(expected), "{code}");
        }
        assert!(
            code.contains(r#"PTX:&::core::primitive::str="";"#),
            "{code}"
        );
        assert!(!code.contains("compile_error"), "{code}");
    }

    #[test]
    fn a_half_typed_kernel_keeps_its_function_and_the_others() {
        let items = quote! {
            fn first(a: f32, x: &mut [f3], y:, z) {}
            fn second
            fn third(a: f32) {}
        };
        let code = expand(&syn::parse2(items).unwrap()).to_string();
        let code = code.replace(' ', "");
        for expected in [
            "fnfirst<'a>(_0:impl",
            "_3:impl::core::marker::Sized)",
            "modfirst",
            "fnthird<'a>(a:::core::primitive::f32,)",
        ] {
            assert!(code.contains(expected), "{code}");
        }
        assert_eq!(code.matches("compile_error").count(), 4, "{code}");
    }
}
