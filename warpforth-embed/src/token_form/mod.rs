//! `forth_kernel! { fn name(…) { words } }`.
//!
//! Each function is written out as an ordinary Forth file, so the compiler has one front end.
//! Its diagnostics come back as bytes of that text, which the transcript turns into tokens.

mod attributes;
mod directives;
mod generics;
mod params;
mod sources;
mod spelling;
mod structs;
mod syntax;
mod transcript;
mod words;

use proc_macro2::{Group, Ident, Span, TokenStream};
use quote::quote;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Result};
use warpforth_abi::{self as abi, DataType, Element, ParamKind};
use warpforth_core::{Options, TypeParam};

use crate::settings;
use attributes::{Role, with_role};
use syntax::{Attribute, Param, Shape, Type};

pub use spelling::respelled;
pub use structs::Struct;
pub use transcript::Transcript;

/// Structs and definitions for all the kernels, then the kernels.
pub struct Items {
    /// The structs that have no errors.
    pub structs: Vec<Struct>,
    /// Whether another has one, so that no kernel can be judged.
    pub lacks_struct: bool,
    /// The end of the struct that the definitions follow, if they follow one.
    pub before_definitions: Option<Span>,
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
    /// Its `#[types]`.
    pub types: Vec<TypeParam>,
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
        let mut items = Self {
            structs: Vec::new(),
            lacks_struct: false,
            before_definitions: None,
            definitions: TokenStream::new(),
            functions: Vec::new(),
            errors: Vec::new(),
        };
        let mut written = Vec::new();
        while !input.is_empty() {
            let is_early = written.is_empty() && items.definitions.is_empty();
            if syntax::starts_struct(input) {
                match structs::parse(input, &items.structs) {
                    Ok(parsed) => items.structs.push(parsed),
                    Err(error) => {
                        items.errors.push(error);
                        items.lacks_struct = true;
                    }
                }
            } else if is_early && !syntax::starts_function(input) {
                items.before_definitions = items.structs.last().map(|last| last.end);
                items.definitions = syntax::until_item(input);
            } else {
                written.push(syntax::function_or_skip(input));
            }
        }
        if written.is_empty() && items.structs.is_empty() && !items.lacks_struct {
            let message = "expected a kernel: `fn name(…) { … }`, a string, or `file = \"…\"`";
            return Err(Error::new(Span::call_site(), message));
        }
        for function in written {
            match function {
                Ok(function) => items.functions.push(Function::new(function, &items)),
                Err(error) => items.errors.push(error),
            }
        }
        Ok(items)
    }
}

impl Items {
    /// A parameter's element, or what stands in for a struct that only the compiler can know.
    fn element(&self, ty: &Type, body: &Group) -> Result<DataType> {
        let mut words = self.definitions.clone().into_iter().chain(body.stream());
        let includes = |word: String| ["INCLUDE", "REQUIRE"].contains(&&*word.to_uppercase());
        match ty.resolve(&self.structs) {
            Some(known) => Ok(known),
            None if self.lacks_struct || words.any(|word| includes(word.to_string())) => {
                let fields = [(String::new(), Element::U8.into(), Vec::new())];
                let layout =
                    abi::Struct::new(&ty.element, 1, fields).expect("a byte has no padding");
                Ok(DataType::Struct(layout.into()))
            }
            None => Err(ty.unknown()),
        }
    }
}

impl Function {
    fn new(written: syntax::Function, items: &Items) -> Self {
        let (mut options, mut errors) = (Options::for_cargo(), Vec::new());
        errors.extend(
            written
                .attributes
                .iter()
                .filter_map(attributes::misspelling),
        );
        let mut types = generics::type_params(&written.generics, &written.attributes)
            .map_err(|error| errors.push(error))
            .unwrap_or_default();
        for attribute in with_role(&written.attributes, Role::Option) {
            let (key, value) = (&attribute.name, attribute.arguments.clone());
            errors.extend(
                settings::set_option(&mut options, &key.to_string(), key.span(), value).err(),
            );
        }
        let params = written
            .params
            .into_iter()
            .enumerate()
            .map(|(index, (name, param))| {
                let valid = param.and_then(|param| {
                    let ty = match types.iter_mut().find(|it| it.name == param.ty.element) {
                        Some(generic) => {
                            generic.params.push(index);
                            generic.choices[0].into()
                        }
                        None => items.element(&param.ty, &written.body)?,
                    };
                    Ok((params::interface(&param, ty)?, param))
                });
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
            types,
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
            // The compiler refuses a `bool` in memory, and Rust has no type for one.
            Parameter::Valid(_, it) if it.ty == DataType::Bool && it.kind != ParamKind::Scalar => {
                None
            }
            Parameter::Valid(_, interface) => Some(interface.clone()),
            Parameter::Invalid(_) => None,
        });
        params.collect()
    }

    /// The identifiers that stand alone on an axis of a parameter.
    pub fn extent_names(&self) -> impl Iterator<Item = Ident> {
        let extents = self.params.iter().flat_map(|param| match param {
            Parameter::Valid(
                Param {
                    ty:
                        Type {
                            shape: Shape::Extents(all),
                            ..
                        },
                    ..
                },
                _,
            ) => &all[..],
            _ => &[],
        });
        extents.filter_map(|extent| syn::parse2(extent.clone()).ok())
    }

    /// The kernel as a Forth file, and all the errors that are not the compiler's to find. If there
    /// are any, the file is only as much as an editor can still use.
    pub fn transcribe(&self, items: &Items) -> (Transcript, Vec<Error>) {
        let (mut out, mut errors) = (Transcript::default(), self.errors.clone());
        items.structs.iter().for_each(|each| each.write(&mut out));
        errors.extend(words::write_code(&mut out, items.definitions.clone()).err());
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
                Role::Rust if attributes::misspelling(attribute).is_none() => quote!(#[#content]),
                _ => TokenStream::new(),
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
