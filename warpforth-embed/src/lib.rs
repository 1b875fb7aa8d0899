//! Turns the arguments of `forth_kernel!` into Forth text and options.
//!
//! The macro and the language server both use it, so they read a Rust file alike. It is released
//! in step with them, and its interface is not stable.

#![forbid(unsafe_code)]

mod lists;
mod literal;
mod settings;
mod text_form;
mod token_form;

use syn::parse::{Parse, ParseStream};

pub use text_form::Arguments;
pub use token_form::{Function, Items, Struct, Transcript, respelled};

/// What stands between the macro's delimiters.
pub enum Input {
    /// A string, or `file = "path"`.
    Text(Box<Arguments>),
    /// Definitions and functions.
    Tokens(Items),
}

impl Parse for Input {
    fn parse(input: ParseStream) -> syn::Result<Self> {
        match text_form::is_next(input) {
            true => input.parse().map(Self::Text),
            false => input.parse().map(Self::Tokens),
        }
    }
}
