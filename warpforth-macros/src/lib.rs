//! The macros of [WarpForth](https://docs.rs/warpforth), which re-exports and documents them.

#![forbid(unsafe_code)]

mod include;
mod report;
mod text_form;
mod token_form;
mod workspace;

use proc_macro2::TokenStream;
use warpforth_embed::Input;

///
/// An error in the Forth fails the Rust build, and points at the word.
#[proc_macro]
pub fn forth_kernel(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    finish(syn::parse(input).and_then(|input| match input {
        Input::Text(arguments) => text_form::expand(&arguments),
        Input::Tokens(items) => Ok(token_form::expand(&items)),
    }))
}

/// Declares the kernels that `warpforth_build` compiled in the crate's build script.
///
/// They are the items that `forth_kernel!` would give, with a module for each sub-folder. After
/// `warpforth_build::compile("kernels/")`, the kernel `box-blur` of `kernels/image/blur.forth` is
/// the function `image::box_blur`.
#[proc_macro]
pub fn include_kernels(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    finish(syn::parse::<syn::parse::Nothing>(input).and_then(|_| include::expand()))
}

/// Makes the build script's code a macro's output, which the user's lints leave alone.
#[doc(hidden)]
#[proc_macro]
pub fn generated(input: proc_macro::TokenStream) -> proc_macro::TokenStream {
    lex(&input.to_string()).into()
}

fn finish(expansion: syn::Result<TokenStream>) -> proc_macro::TokenStream {
    expansion
        .unwrap_or_else(syn::Error::into_compile_error)
        .into()
}

/// The tokens of generated code. rustc's own lexer reads it, because `proc_macro2` would first
/// check all the PTX with a lexer that cargo does not optimise.
fn lex(code: &str) -> TokenStream {
    let tokens = match proc_macro::is_available() {
        true => code.parse::<proc_macro::TokenStream>().ok().map(Into::into),
        false => code.parse().ok(),
    };
    tokens.expect("generated code is valid Rust")
}
