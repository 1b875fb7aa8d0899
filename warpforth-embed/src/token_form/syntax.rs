//! The Rust-like shell around a kernel's words.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{Parse, ParseStream};
use syn::{Error, Result, Token, bracketed, parenthesized, token};
use warpforth_abi::Element;

use super::words::unraw;
use crate::lists::{comma_separated, until_comma};

/// One kernel.
pub(super) struct Function {
    pub(super) attributes: Vec<Attribute>,
    pub(super) visibility: TokenStream,
    pub(super) name: Ident,
    pub(super) generics: Vec<Ident>,
    /// Each with its name, which even one that is half typed may have.
    pub(super) params: Vec<(Option<Ident>, Result<Param>)>,
    pub(super) body: Group,
}

/// `#[name(arguments)]`, or any other attribute.
pub(super) struct Attribute {
    pub(super) name: Ident,
    pub(super) arguments: TokenStream,
    /// All that the brackets hold.
    pub(super) content: TokenStream,
}

/// `#[attributes] name: type`
pub(super) struct Param {
    pub(super) attributes: Vec<Attribute>,
    pub(super) name: Ident,
    /// The `Option` around the type.
    pub(super) option: Option<Span>,
    pub(super) borrow: Option<Borrow>,
    pub(super) ty: Type,
}

/// `&` or `&mut`.
#[derive(Clone, Copy)]
pub(super) struct Borrow {
    pub(super) mutable: bool,
    pub(super) span: Span,
}

/// What a parameter or a declared array holds.
pub(super) struct Type {
    /// The element's name, without any path.
    pub(super) element: String,
    pub(super) span: Span,
    pub(super) shape: Shape,
}

pub(super) enum Shape {
    /// `T`
    Scalar,
    /// `[T]`
    Slice,
    /// `[[T; k]; m]`, with the outermost extent first.
    Extents(Vec<TokenStream>),
    /// `[&[T]]`
    Table(Borrow),
}

/// Takes a function or, after an error, the tokens before the next one.
pub(super) fn function_or_skip(input: ParseStream) -> Result<Function> {
    let function = attempt(input, Function::parse);
    if function.is_err() {
        let _ = (attempt(input, attributes), attempt(input, visibility));
        while is_qualifier(input) || input.peek(syn::LitStr) {
            input.parse::<TokenTree>()?;
        }
        input.parse::<Option<Token![fn]>>()?;
        until_item(input);
    }
    function
}

/// Takes the tokens before the next function or struct.
pub(super) fn until_item(input: ParseStream) -> TokenStream {
    let next = || {
        (!starts_function(input) && !starts_struct(input))
            .then(|| input.parse::<TokenTree>().ok())?
    };
    std::iter::from_fn(next).collect()
}

/// Takes no token unless `parse` succeeds.
fn attempt<T>(input: ParseStream, parse: impl FnOnce(ParseStream) -> Result<T>) -> Result<T> {
    let ahead = input.fork();
    parse(&ahead).inspect(|_| input.advance_to(&ahead))
}

/// Takes a parameter or, after an error, the tokens before the next comma.
fn param_or_skip(input: ParseStream) -> Result<(Option<Ident>, Result<Param>)> {
    let name = param_start(&input.fork()).ok().map(|(_, name)| name);
    let param = attempt(input, |input| {
        let param = input.parse()?;
        match input.is_empty() || input.peek(Token![,]) {
            true => Ok(param),
            false => Err(input.error("expected `,`")),
        }
    });
    until_comma(input)?;
    Ok((name, param))
}

fn param_start(input: ParseStream) -> Result<(Vec<Attribute>, Ident)> {
    let attributes = attributes(input)?;
    // Every scalar is the thread's own copy, which `TO` may set.
    input.parse::<Option<Token![mut]>>()?;
    Ok((attributes, input.call(Ident::parse_any)?))
}

pub(super) fn starts_function(input: ParseStream) -> bool {
    let ahead = input.fork();
    attributes(&ahead).is_ok()
        && visibility(&ahead).is_ok()
        && (ahead.peek(Token![fn]) || is_qualifier(&ahead))
}

/// Whether a struct comes next, and not Forth that uses the word.
pub(super) fn starts_struct(input: ParseStream) -> bool {
    let ahead = input.fork();
    attributes(&ahead).is_ok()
        && visibility(&ahead).is_ok()
        && ahead.peek(Token![struct])
        && ahead.peek2(syn::Ident)
        && (ahead.peek3(token::Brace) || ahead.peek3(token::Paren) || ahead.peek3(Token![<]))
}

/// Whether this is the `unsafe` of `unsafe fn`, or the like.
fn is_qualifier(input: ParseStream) -> bool {
    let is_keyword =
        input.peek(Token![unsafe]) || input.peek(Token![const]) || input.peek(Token![async]);
    (is_keyword && input.peek2(Token![fn]))
        || (input.peek(Token![extern]) && input.peek3(Token![fn]))
}

impl Parse for Function {
    fn parse(input: ParseStream) -> Result<Self> {
        if input.peek(Token![:]) {
            return Err(input.error("a definition goes before the first kernel, or inside one"));
        }
        let attributes = attributes(input)?;
        let visibility = visibility(input)?;
        if is_qualifier(input) {
            return Err(input.error("a kernel is a plain `fn`"));
        }
        input.parse::<Token![fn]>()?;
        // Unlike a parameter's name, this one goes into Rust as it is.
        let name = input.parse()?;
        let generics = generics(input)?;
        let list;
        parenthesized!(list in input);
        let params = comma_separated(&list, param_or_skip)?;
        if input.peek(Token![->]) {
            return Err(input.error("a kernel returns nothing; give it a `&mut` parameter"));
        }
        Ok(Self {
            attributes,
            visibility,
            name,
            generics,
            params,
            body: group(
                input,
                Delimiter::Brace,
                "expected the kernel's body in braces",
            )?,
        })
    }
}

/// `<T, U>`, if that comes next.
fn generics(input: ParseStream) -> Result<Vec<Ident>> {
    let mut names = Vec::new();
    if input.parse::<Option<Token![<]>>()?.is_none() {
        return Ok(names);
    }
    while input.parse::<Option<Token![>]>>()?.is_none() {
        if !input.peek(syn::Ident) || !(input.peek2(Token![,]) || input.peek2(Token![>])) {
            return Err(input.error(
                "a kernel's generics are bare names, whose types `#[types(T = [f32, f64])]` lists; \
                 for a number, use `#[const(NAME = 1)]`",
            ));
        }
        names.push(input.parse()?);
        input.parse::<Option<Token![,]>>()?;
    }
    Ok(names)
}

impl Parse for Param {
    fn parse(input: ParseStream) -> Result<Self> {
        let ahead = input.fork();
        if borrow(&ahead).is_ok() && ahead.peek(Token![self]) {
            let message = "a kernel is not a method: move `forth_kernel!` out of the `impl`, and \
                           call the kernel's function from a method";
            return Err(ahead.error(message));
        }
        let (attributes, name) = param_start(input)?;
        input.parse::<Token![:]>()?;
        let mut option = None;
        if input.cursor().ident().is_some_and(|(ty, _)| ty == "Option") {
            option = Some(input.parse::<Ident>()?.span());
            input.parse::<Token![<]>()?;
        }
        let (borrow, ty) = (borrow(input)?, input.parse()?);
        if option.is_some() {
            input.parse::<Token![>]>()?;
        }
        Ok(Self {
            attributes,
            name,
            option,
            borrow,
            ty,
        })
    }
}

impl Parse for Type {
    fn parse(input: ParseStream) -> Result<Self> {
        if !input.peek(token::Bracket) {
            return scalar(input);
        }
        let inside;
        bracketed!(inside in input);
        let borrow = borrow(&inside)?;
        let inner: Type = inside.parse()?;
        let extent = match inside.parse::<Option<Token![;]>>()? {
            Some(_) if inside.is_empty() => return Err(inside.error("expected an extent")),
            Some(_) => Some(inside.parse::<TokenStream>()?),
            None if inside.is_empty() => None,
            None => return Err(inside.error("expected `;` or `]`")),
        };
        let shape = match (borrow, inner.shape, extent) {
            (None, Shape::Scalar, None) => Shape::Slice,
            (None, Shape::Scalar, Some(extent)) => Shape::Extents(vec![extent]),
            (None, Shape::Extents(rest), Some(extent)) => {
                Shape::Extents([extent].into_iter().chain(rest).collect())
            }
            (Some(borrow), Shape::Slice, None) => Shape::Table(borrow),
            _ => {
                let message = "an array is `[T]`, `[T; n]`, `[[T; k]; m]` or the table `[&[T]]`";
                return Err(Error::new(inner.span, message));
            }
        };
        Ok(Self { shape, ..inner })
    }
}

fn scalar(input: ParseStream) -> Result<Type> {
    if !input.peek(Ident::peek_any) {
        return Err(input.error("expected a type such as `f32`, `&[f32]` or `&mut [f32; n]`"));
    }
    let mut name = input.call(Ident::parse_any)?;
    // A path, as in `warpforth::f16`.
    while input.parse::<Option<Token![::]>>()?.is_some() {
        name = input.call(Ident::parse_any)?;
    }
    let ty = Type {
        element: unraw(&name),
        span: name.span(),
        shape: Shape::Scalar,
    };
    match input.peek(Token![<]) {
        true => Err(ty.unknown()),
        false => Ok(ty),
    }
}

impl Type {
    /// The error for an element that is none, with what to write in its place.
    pub(super) fn unknown(&self) -> Error {
        let name = &self.element;
        let cure = match name.as_str() {
            "Vec" | "Box" | "Buffer" | "Mapped" | "View" | "ViewMut" => {
                format!("a parameter such as `&[f32]` or `&mut [f32]` takes a `{name}` too")
            }
            _ if name.len() == 1 => {
                format!("list its types, as in `#[types({name} = [f32, f64])]`")
            }
            _ if name.starts_with(char::is_uppercase) => format!(
                "declare the struct earlier in this macro, or restate its fields there under `#[bind({name})]`"
            ),
            _ => {
                let numbers = Element::ALL.map(Element::name).join(", ");
                format!("the types are {numbers}, usize, isize, bool and structs")
            }
        };
        Error::new(self.span, format!("a kernel cannot hold `{name}`; {cure}"))
    }
}

fn borrow(input: ParseStream) -> Result<Option<Borrow>> {
    let Some(ampersand) = input.parse::<Option<Token![&]>>()? else {
        return Ok(None);
    };
    Ok(Some(Borrow {
        mutable: input.parse::<Option<Token![mut]>>()?.is_some(),
        span: ampersand.spans[0],
    }))
}

pub(super) fn attributes(input: ParseStream) -> Result<Vec<Attribute>> {
    let mut attributes = Vec::new();
    while input.parse::<Option<Token![#]>>()?.is_some() {
        let inside;
        bracketed!(inside in input);
        let content = inside.cursor().token_stream();
        let name = inside.call(Ident::parse_any)?;
        let arguments = match inside.cursor().group(Delimiter::Parenthesis) {
            Some((arguments, _, _)) => arguments.token_stream(),
            None => TokenStream::new(),
        };
        inside.parse::<TokenStream>()?;
        attributes.push(Attribute {
            name,
            arguments,
            content,
        });
    }
    Ok(attributes)
}

pub(super) fn visibility(input: ParseStream) -> Result<TokenStream> {
    let mut tokens = TokenStream::new();
    if input.peek(Token![pub]) {
        tokens.extend([TokenTree::Ident(input.call(Ident::parse_any)?)]);
        if input.peek(token::Paren) {
            let scope = group(input, Delimiter::Parenthesis, "expected a scope")?;
            tokens.extend([TokenTree::Group(scope)]);
        }
    }
    Ok(tokens)
}

/// Takes a group whole, looking through the invisible ones that `macro_rules!` makes.
fn group(input: ParseStream, delimiter: Delimiter, expected: &str) -> Result<Group> {
    input.step(|cursor| match cursor.group(delimiter) {
        Some((inside, span, rest)) => {
            let mut group = Group::new(delimiter, inside.token_stream());
            group.set_span(span.join());
            Ok((group, rest))
        }
        None => Err(cursor.error(expected)),
    })
}
