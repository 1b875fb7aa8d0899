//! `forth_kernel!("Forth text", …)` and `forth_kernel!(file = "path", …)`.

use proc_macro2::{Ident, LineColumn, TokenStream};
use syn::ext::IdentExt;
use syn::parse::{Parse, ParseStream};
use syn::{Error, LitStr, Result, Token};
use warpforth_core::Options;

use crate::lists::until_comma;
use crate::{literal, settings};

/// The arguments of either form.
pub struct Arguments {
    /// The Forth, or its file's path.
    pub literal: LitStr,
    /// Whether it is a path.
    pub is_file: bool,
    /// What to call the kernel in Rust.
    pub name: Option<Ident>,
    /// The options and constants.
    pub options: Options,
}

/// Whether the input is in one of these forms.
pub(crate) fn is_next(input: ParseStream) -> bool {
    input.peek(LitStr) || (starts_with_file(input) && input.peek2(Token![=]))
}

impl Arguments {
    /// Offsets in the literal's value, with their places in the Rust file. From each, the text
    /// runs on as it is written.
    pub fn positions(&self) -> Vec<(usize, LineColumn)> {
        let (written, start) = (
            self.literal.token().to_string(),
            self.literal.span().start(),
        );
        literal::positions(&written, &self.literal.value(), start)
    }
}

impl Parse for Arguments {
    fn parse(input: ParseStream) -> Result<Self> {
        let is_file = starts_with_file(input);
        if is_file {
            input.parse::<Ident>()?;
            input.parse::<Token![=]>()?;
        }
        let literal = input.parse()?;
        let (mut name, mut options) = (None, Options::for_cargo());
        while !input.is_empty() {
            input.parse::<Token![,]>()?;
            if input.is_empty() {
                break;
            }
            let is_quoted = input.peek(LitStr);
            let key = key(input)?;
            let value = match input.parse::<Option<Token![=]>>()? {
                Some(_) => until_comma(input)?,
                None => TokenStream::new(),
            };
            let (key, span) = (key.value(), key.span());
            if key == "name" && !is_quoted {
                name = Some(syn::parse2(value)?);
            } else if settings::OPTIONS.contains(&key.as_str()) && !is_quoted {
                settings::set_option(&mut options, &key, span, value)?;
            } else {
                settings::set_constant(&mut options, &key, span, value)?;
            }
        }
        Ok(Self {
            literal,
            is_file,
            name,
            options,
        })
    }
}

/// An option's name or a constant's. A quoted one, as in `"TILE-M" = 64`, is always a constant's.
fn key(input: ParseStream) -> Result<LitStr> {
    if input.peek(LitStr) {
        return input.parse();
    }
    let ident = input.call(Ident::parse_any)?;
    if input.peek(Token![-]) {
        let message = "quote a name that is not a Rust identifier, as in `\"TILE-M\" = 64`";
        return Err(Error::new(ident.span(), message));
    }
    Ok(LitStr::new(&ident.unraw().to_string(), ident.span()))
}

fn starts_with_file(input: ParseStream) -> bool {
    input.cursor().ident().is_some_and(|(key, _)| key == "file")
}
