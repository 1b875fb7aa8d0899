//! `forth_kernel! { fn name(…) { words } }`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{format_ident, quote};
use syn::Error;
use warpforth_core::bindings::Binding;
use warpforth_core::{Kernel, Outcome};
use warpforth_embed::{Function, Items};

use crate::{lex, report, workspace};

pub(crate) fn expand(items: &Items) -> TokenStream {
    let functions = items.functions.iter();
    let functions = functions.map(|function| expand_function(function, &items.definitions));
    functions.chain([compile_errors(&items.errors)]).collect()
}

fn expand_function(function: &Function, definitions: &TokenStream) -> TokenStream {
    // An editor's macro server may give every token the same place. The words are then unknown,
    // but completion needs only the function, and `cargo check` will report the errors.
    let name = function.name.span();
    let (kernel, reports) = match name.start() == name.end() {
        true => (None, compile_errors(&function.errors)),
        false => compile(function, definitions),
    };
    let params = function.interface();
    let binding = Binding {
        name: &function.name.to_string(),
        visibility: &function.visibility.to_string(),
        comment: "",
        params: params.as_deref().unwrap_or_default(),
        kernel: kernel.as_ref(),
    };
    let typed_function = match params {
        Some(_) => locate_name(lex(&binding.function()), &function.name),
        None => untyped_function(function),
    };
    let (attributes, module) = (function.rust_attributes(), lex(&binding.module()));

    // A kernel that is configured away takes its module and its errors with it.
    let conditions = function.conditions();
    let reports = report::item(reports);
    quote!(#conditions #reports #attributes #typed_function #conditions #module)
}

/// The kernel, unless it has errors, and the statements that report on it.
fn compile(function: &Function, definitions: &TokenStream) -> (Option<Kernel>, TokenStream) {
    let (transcript, errors) = function.transcribe(definitions);
    if !errors.is_empty() {
        return (None, compile_errors(&errors));
    }
    let (text, positions) = (transcript.text(), transcript.positions());
    let source = workspace::embedded_source(function.body.span(), text, positions);

    let mut loader = workspace::loader();
    let Outcome { value, report } = workspace::compile(source, &function.options, &mut loader);
    let mut tokens = report::underlined(&report, &transcript, function.name.span());
    tokens.extend(workspace::track(loader.requested()));
    // An included file may declare kernels of its own.
    let is_ours = |kernel: &Kernel| kernel.declaration.name_span.file == 0;
    (value.into_iter().flatten().find(is_ours), tokens)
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

/// Puts the generated function's name where the user wrote it, for rustc's notes and for editors.
fn locate_name(function: TokenStream, name: &Ident) -> TokenStream {
    let mut tokens: Vec<TokenTree> = function.into_iter().collect();
    let is_fn = |token: &TokenTree| matches!(token, TokenTree::Ident(ident) if ident == "fn");
    if let Some(keyword) = tokens.iter().position(is_fn) {
        tokens[keyword + 1].set_span(Span::call_site().located_at(name.span()));
    }
    tokens.into_iter().collect()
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
