//! The Rust side of the token form's structs.

use proc_macro2::{Group, Span, TokenStream, TokenTree};
use quote::quote;
use warpforth_core::bindings::TypePaths;
use warpforth_embed::Struct;

use crate::lex;

/// Gives each struct the path that the user has written for it.
pub(crate) fn add_paths(paths: &mut TypePaths, structs: &[Struct]) {
    for each in structs {
        paths.insert(
            &each.layout.name,
            match &each.existing {
                Some((path, _)) => path.to_string(),
                None => each.name.to_string(),
            },
        );
    }
}

/// The struct's type, unless it exists already, and the checks of its layout.
pub(crate) fn expand(written: &Struct, paths: &TypePaths) -> TokenStream {
    let is_opaque = matches!(written.existing, Some((_, true)));
    let names = written.fields.iter().filter(|_| !is_opaque);
    let names: Vec<String> = names.map(|field| field.name.to_string()).collect();
    let checks = located(&paths.checks(&written.layout, &names), written.name.span());
    let conditions = named(written, "cfg");
    let conditions = quote!(#(#[#conditions])*);
    if written.existing.is_some() {
        return quote!(#conditions #checks);
    }

    let is_given = |attribute: &str, wanted: &str| {
        let mut lists = named(written, attribute).map(ToString::to_string);
        lists.any(|list| {
            list.split(|it: char| !it.is_alphanumeric())
                .any(|word| word == wanted)
        })
    };
    let missing =
        |traits: [&'static str; 2]| traits.into_iter().filter(|it| !is_given("derive", it));
    let derives = missing(["Clone", "Copy"]).map(lex);
    let representation = (!is_given("repr", "C")).then(|| quote!(#[repr(C)]));
    let plain_data =
        missing(["Zeroable", "Pod"]).map(|it| lex(&paths.plain_data(&written.layout, &[it])));
    let plain_data = plain_data.map(|item| quote!(#conditions #item));

    let fields = written
        .fields
        .iter()
        .zip(&written.layout.fields)
        .map(|(field, laid_out)| {
            let (attributes, visibility, name) =
                (&field.attributes, &field.visibility, &field.name);
            let ty = lex(&paths.field_type(laid_out));
            quote!(#(#[#attributes])* #visibility #name: #ty)
        });
    let Struct {
        attributes,
        visibility,
        name,
        ..
    } = written;
    // Rust may never read a field that only kernels use.
    quote! {
        #representation
        #(#[#attributes])*
        #[derive(#(#derives),*)]
        #[allow(dead_code)]
        #visibility struct #name { #(#fields),* }
        #(#plain_data)*
        #conditions #checks
    }
}

/// Generated code whose errors point at `span`.
pub(crate) fn located(code: &str, span: Span) -> TokenStream {
    fn moved(tokens: TokenStream, span: Span) -> TokenStream {
        let each = tokens.into_iter().map(|token| {
            let mut token = match token {
                TokenTree::Group(group) => {
                    Group::new(group.delimiter(), moved(group.stream(), span)).into()
                }
                other => other,
            };
            token.set_span(span);
            token
        });
        each.collect()
    }
    moved(lex(code), Span::call_site().located_at(span))
}

fn named<'a>(written: &'a Struct, name: &'a str) -> impl Iterator<Item = &'a TokenStream> {
    written.attributes.iter().filter(move |&content| {
        matches!(content.clone().into_iter().next(), Some(TokenTree::Ident(first)) if first == name)
    })
}
