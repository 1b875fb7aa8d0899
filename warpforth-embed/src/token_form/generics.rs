//! Matches a function's `<T>` with its `#[types(T = […])]`.

use proc_macro2::Ident;
use syn::parse::{ParseStream, Parser};
use syn::{Error, Result};
use warpforth_abi::Element;
use warpforth_core::TypeParam;

use super::directives::type_list;
use super::syntax::{Attribute, Shape, Type};
use super::words::unraw;
use crate::lists::comma_separated;

/// In the order of the attributes, and as yet without their parameters.
pub(super) fn type_params(generics: &[Ident], attributes: &[Attribute]) -> Result<Vec<TypeParam>> {
    let mut types = Vec::new();
    for attribute in attributes.iter().filter(|each| each.name == "types") {
        let one = |input: ParseStream| Ok((input.parse::<Ident>()?, type_list(input)?));
        let list = |input: ParseStream| comma_separated(input, one);
        for (name, choices) in list.parse2(attribute.arguments.clone())? {
            let problem = match generics.get(types.len()) {
                Some(generic) if *generic == name && !choices.is_empty() => None,
                Some(generic) if *generic == name => Some("list at least one type".into()),
                _ => Some(format!(
                    "declare it after the kernel's name, as in `<{name}>`, in this order"
                )),
            };
            if let Some(message) = problem {
                return Err(Error::new(name.span(), message));
            }
            types.push(TypeParam {
                name: unraw(&name),
                choices: choices.iter().map(number).collect::<Result<_>>()?,
                params: Vec::new(),
            });
        }
    }
    match generics.get(types.len()) {
        None => Ok(types),
        Some(name) => {
            let message =
                format!("list the types of `{name}`, as in `#[types({name} = [f32, f64])]`");
            Err(Error::new(name.span(), message))
        }
    }
}

fn number(ty: &Type) -> Result<Element> {
    let element = Element::from_name(&ty.element).filter(|_| matches!(ty.shape, Shape::Scalar));
    element.ok_or_else(|| {
        let all = Element::ALL.map(Element::name).join(", ");
        Error::new(
            ty.span,
            format!("`#[types]` lists numbers of a fixed width: {all}"),
        )
    })
}
