//! The compiler's options, as every form of the macro spells them.

use proc_macro2::{Span, TokenStream};
use syn::{Error, LitBool, LitStr, Result};
use warpforth_core::Options;

/// The names that are options. Any other is a constant's.
pub(crate) const OPTIONS: [&str; 8] = [
    "opt_level",
    "target",
    "math",
    "debug_info",
    "native",
    "disable_pass",
    "print_after",
    "time_passes",
];

/// Sets `key`, which is one of [`OPTIONS`].
pub(crate) fn set_option(
    options: &mut Options,
    key: &str,
    span: Span,
    value: TokenStream,
) -> Result<()> {
    let switch = match key {
        "native" => Some(&mut options.native),
        "time_passes" => Some(&mut options.time_passes),
        _ => None,
    };
    if let Some(switch) = switch {
        *switch = value.is_empty() || syn::parse2::<LitBool>(value)?.value;
        return Ok(());
    }
    let (text, span) = text_of(key, span, value)?;
    assign(options, key, &text).map_err(|message| Error::new(span, message))
}

/// Overrides the constant `name`.
pub(crate) fn set_constant(
    options: &mut Options,
    name: &str,
    span: Span,
    value: TokenStream,
) -> Result<()> {
    let (text, _) = text_of(name, span, value)?;
    options.constants.push((name.to_owned(), text));
    Ok(())
}

/// A value, which may be quoted or not, and where it starts.
fn text_of(key: &str, span: Span, value: TokenStream) -> Result<(String, Span)> {
    let Some(first) = value.clone().into_iter().next() else {
        return Err(Error::new(span, format!("`{key}` needs a value")));
    };
    let text = match syn::parse2::<LitStr>(value.clone()) {
        Ok(string) => string.value(),
        Err(_) => value.to_string().replace(' ', ""),
    };
    Ok((text, first.span()))
}

fn assign(options: &mut Options, key: &str, value: &str) -> std::result::Result<(), String> {
    match key {
        "opt_level" => {
            let level = value.parse().ok().filter(|level| *level <= 3);
            options.opt_level = level.ok_or("the levels are 0, 1, 2 and 3")?;
        }
        "target" => options.target = Some(value.parse()?),
        "math" => options.math = Some(value.parse()?),
        "debug_info" => options.debug_info = value.parse()?,
        "disable_pass" => options.disabled_passes.extend(pass_list(value)),
        "print_after" => options.print_after.extend(pass_list(value)),
        _ => unreachable!("`{key}` is no option"),
    }
    Ok(())
}

fn pass_list(names: &str) -> impl Iterator<Item = String> {
    names.split(',').map(|name| name.trim().replace('_', "-"))
}
