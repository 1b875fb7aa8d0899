//! `forth_kernel! { fn name(…) { words } }`.
//!
//! Each function is written out as an ordinary Forth file, so the compiler has one front end.
//! Its diagnostics come back as bytes of that text, which the transcript turns into tokens.

mod attributes;
mod directives;
mod metavariables;
mod params;
mod syntax;
mod transcript;
mod words;

use proc_macro2::{Group, Ident, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Result};
use warpforth_abi as abi;
use warpforth_core::Options;

use crate::settings;
use attributes::{Role, with_role};
use syntax::{Attribute, Param};

pub use transcript::Transcript;

/// Definitions for all the kernels, then the kernels.
pub struct Items {
    /// The Forth before the first function.
    pub definitions: TokenStream,
    /// The kernels, even those with errors.
    pub functions: Vec<Function>,
    /// Why the rest are not functions.
    pub errors: Vec<Error>,
}

/// One kernel.
pub struct Function {
    /// As written; empty for a private kernel.
    pub visibility: TokenStream,
    /// Its name.
    pub name: Ident,
    /// Its Forth, in braces.
    pub body: Group,
    /// The options that its attributes set.
    pub options: Options,
    /// The mistakes in its parameters and options.
    pub errors: Vec<Error>,
    attributes: Vec<Attribute>,
    params: Vec<Parameter>,
}

enum Parameter {
    Valid(Param, abi::Param),
    /// It has an error, but perhaps a name.
    Invalid(Option<Ident>),
}

impl Parse for Items {
    fn parse(input: ParseStream) -> Result<Self> {
        let definitions = syntax::definitions(input)?;
        let (mut functions, mut errors) = (Vec::new(), Vec::new());
        while !input.is_empty() {
            match syntax::function_or_skip(input) {
                Ok(function) => functions.push(Function::new(function)),
                Err(error) => errors.push(error),
            }
        }
        Ok(Self {
            definitions,
            functions,
            errors,
        })
    }
}

impl Function {
    fn new(written: syntax::Function) -> Self {
        let (mut options, mut errors) = (Options::for_cargo(), Vec::new());
        for attribute in with_role(&written.attributes, Role::Option) {
            let (key, value) = (&attribute.name, attribute.arguments.clone());
            errors.extend(
                settings::set_option(&mut options, &key.to_string(), key.span(), value).err(),
            );
        }
        let params = written.params.into_iter().map(|(name, param)| {
            let valid = param.and_then(|param| Ok((params::interface(&param)?, param)));
            match valid {
                Ok((interface, param)) => Parameter::Valid(param, interface),
                Err(error) => {
                    errors.push(error);
                    Parameter::Invalid(name)
                }
            }
        });
        Self {
            params: params.collect(),
            visibility: written.visibility,
            name: written.name,
            body: written.body,
            attributes: written.attributes,
            options,
            errors,
        }
    }

    /// How many parameters it has.
    pub fn arity(&self) -> usize {
        self.params.len()
    }

    /// As much of the parameters as their Rust types depend on, unless one has an error.
    pub fn interface(&self) -> Option<Vec<abi::Param>> {
        let params = self.params.iter().map(|param| match param {
            Parameter::Valid(_, interface) => Some(interface.clone()),
            Parameter::Invalid(_) => None,
        });
        params.collect()
    }

    /// The kernel as a Forth file, and all the errors that are not the compiler's to find. If there
    /// are any, the file is only as much as an editor can still use.
    pub fn transcribe(&self, definitions: &TokenStream) -> (Transcript, Vec<Error>) {
        let (mut out, mut errors) = (Transcript::default(), self.errors.clone());
        errors.extend(words::write_code(&mut out, definitions.clone()).err());
        directives::begin(&mut out, "kernel", self.name.span());
        out.word(&words::unraw(&self.name), self.name.span());

        for attribute in with_role(&self.attributes, Role::Constant) {
            errors.extend(directives::write_attribute(&mut out, attribute).err());
        }
        for param in &self.params {
            match param {
                Parameter::Valid(written, interface) => {
                    errors.extend(params::write(&mut out, written, &interface.kind).err());
                }
                Parameter::Invalid(Some(name)) => params::write_name(&mut out, name),
                Parameter::Invalid(None) => {}
            }
        }
        for attribute in with_role(&self.attributes, Role::Directive) {
            errors.extend(directives::write_attribute(&mut out, attribute).err());
        }
        for attribute in with_role(&self.attributes, Role::Allow) {
            match attributes::allowed(attribute) {
                Ok(allowed) => {
                    for (warning, span) in allowed.warnings {
                        directives::begin(&mut out, "allow", span);
                        out.word(&warning, span);
                    }
                }
                Err(error) => errors.push(error),
            }
        }
        errors.extend(words::write_code(&mut out, self.body.stream()).err());
        (out, errors)
    }

    /// The attributes that are Rust's own.
    pub fn rust_attributes(&self) -> TokenStream {
        let kept = self.attributes.iter().map(|attribute| {
            let content = &attribute.content;
            match attributes::role(attribute) {
                Role::Allow => {
                    let lints = attributes::allowed(attribute).unwrap_or_default().lints;
                    quote!(#(#[allow(#lints)])*)
                }
                Role::Rust => quote!(#[#content]),
                Role::Constant | Role::Directive | Role::Option => TokenStream::new(),
            }
        });
        kept.collect()
    }

    /// Its `#[cfg]` attributes.
    pub fn conditions(&self) -> TokenStream {
        let conditions = self.attributes.iter().filter(|each| each.name == "cfg");
        let conditions = conditions.map(|each| &each.content);
        quote!(#(#[#conditions])*)
    }
}
