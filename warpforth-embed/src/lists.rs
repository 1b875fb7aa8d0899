//! Lists with commas, whose items need not be Rust.

use proc_macro2::{TokenStream, TokenTree};
use syn::parse::ParseStream;
use syn::{Result, Token};

/// Parses the rest of `input` as a list, which may end in a comma.
pub(crate) fn comma_separated<T>(
    input: ParseStream,
    mut item: impl FnMut(ParseStream) -> Result<T>,
) -> Result<Vec<T>> {
    let mut items = Vec::new();
    while !input.is_empty() {
        items.push(item(input)?);
        if !input.is_empty() {
            input.parse::<Token![,]>()?;
        }
    }
    Ok(items)
}

/// Takes the tokens before the next comma.
pub(crate) fn until_comma(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    while !input.is_empty() && !input.peek(Token![,]) {
        tokens.extend([input.parse::<TokenTree>()?]);
    }
    Ok(tokens)
}
