//! The macros of [WarpForth](https://docs.rs/warpforth), which re-exports and documents them.

#![forbid(unsafe_code)]

mod guards;
mod include;
mod report;
mod structs;
mod text_form;
mod token_form;
mod tokens;
mod workspace;

use proc_macro2::TokenStream;
use warpforth_embed::Input;

use tokens::{lex, with_runtime};

/// `warpforth::forth_kernel!`, after the path of that crate.
#[proc_macro]
pub fn forth_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input, |input| match syn::parse(input)? {
        Input::Text(arguments) => text_form::expand(&arguments),
        Input::Tokens(items) => Ok(token_form::expand(&items)),
    })
}

/// `warpforth::include_kernels!`, after the path of that crate.
#[proc_macro]
pub fn include_kernels(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input, |_| include::expand())
}

/// Makes the build script's code a macro's output, which the user's lints leave alone.
#[proc_macro]
pub fn generated(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    expand(input, |code| Ok(lex(&code.to_string())))
}

/// The input starts with `$crate`, which finds `warpforth` under whatever name the user has for it.
fn expand(
    input: proc_macro::TokenStream,
    generate: impl FnOnce(proc_macro::TokenStream) -> syn::Result<TokenStream>,
) -> proc_macro::TokenStream {
    let mut input = input.into_iter();
    let runtime = input
        .next()
        .expect("the macros of `warpforth` pass `$crate`");
    let code = generate(input.collect()).unwrap_or_else(syn::Error::into_compile_error);
    with_runtime(code.into(), &runtime)
}
