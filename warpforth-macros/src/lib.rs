//! The macros of [WarpForth](https://docs.rs/warpforth), which re-exports and documents them.

#![forbid(unsafe_code)]

mod guards;
mod include;
mod report;
mod structs;
mod text_form;
mod token_form;
mod workspace;

use proc_macro::{Group, Spacing, TokenTree};
use proc_macro2::TokenStream;
use warpforth_embed::Input;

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

/// Puts `runtime` in place of each `::warpforth`.
fn with_runtime(code: proc_macro::TokenStream, runtime: &TokenTree) -> proc_macro::TokenStream {
    let mut tokens: Vec<TokenTree> = Vec::new();
    for token in code {
        let token = match (token, &tokens[..]) {
            (TokenTree::Ident(name), [.., TokenTree::Punct(first), TokenTree::Punct(second)])
                if *first == ':'
                    && first.spacing() == Spacing::Joint
                    && *second == ':'
                    && name.to_string() == "warpforth" =>
            {
                tokens.truncate(tokens.len() - 2);
                runtime.clone()
            }
            (TokenTree::Group(group), before) if !opens_machine_code(before) => {
                let mut new = Group::new(group.delimiter(), with_runtime(group.stream(), runtime));
                new.set_span(group.span());
                new.into()
            }
            (token, _) => token,
        };
        tokens.push(token);
    }
    tokens.into_iter().collect()
}

/// Whether native code or SPIR-V comes next, which is long and names no crate.
fn opens_machine_code(before: &[TokenTree]) -> bool {
    match before {
        [.., TokenTree::Ident(name)] => name.to_string() == "__native",
        [.., TokenTree::Punct(first), TokenTree::Punct(second)] => *first == '=' && *second == '&',
        _ => false,
    }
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
