//! Turns generated code into the tokens that a macro returns.

use proc_macro::{Group, Spacing, TokenTree};
use proc_macro2::TokenStream;

/// The tokens of generated code. rustc's own lexer reads it, because `proc_macro2` would first
/// check all the PTX with a lexer that cargo does not optimise.
pub(crate) fn lex(code: &str) -> TokenStream {
    let tokens = match proc_macro::is_available() {
        true => code.parse::<proc_macro::TokenStream>().ok().map(Into::into),
        false => code.parse().ok(),
    };
    tokens.expect("generated code is valid Rust")
}

/// Puts `runtime` in place of each `::warpforth`.
pub(crate) fn with_runtime(
    code: proc_macro::TokenStream,
    runtime: &TokenTree,
) -> proc_macro::TokenStream {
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
