//! Hands the compiler's diagnostics to rustc.

use std::fmt::Write;
use std::fs;

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};
use warpforth_core::{Diagnostic, Report};
use warpforth_embed::{Transcript, respelled};

/// The item that holds reports, which are statements.
pub(crate) fn item(reports: TokenStream) -> TokenStream {
    quote!(const _: () = { #reports };)
}

/// Reports on text that rustc cannot point into: each message quotes its line.
pub(crate) fn quoted(report: &Report, literal: Span) -> TokenStream {
    let each = report.diagnostics().iter();
    each.map(|diagnostic| {
        emit(
            diagnostic,
            &quote_line(report, diagnostic),
            literal,
            literal,
        )
    })
    .collect()
}

/// Reports on the token form, where rustc underlines the word. What lies in an included file is
/// quoted at the kernel's name.
pub(crate) fn underlined(report: &Report, transcript: &Transcript, name: Span) -> TokenStream {
    let all: Vec<_> = report.diagnostics().iter().map(respelled).collect();
    let each = all.iter();
    each.map(|diagnostic| match diagnostic.span() {
        Some(span) if span.file == 0 => {
            let (first, last) = transcript.underline(span.range());
            let mut text = describe(report, diagnostic);
            text.extend(rust_constant(diagnostic, first, last));
            emit(diagnostic, &text, first, last)
        }
        _ => emit(diagnostic, &quote_line(report, diagnostic), name, name),
    })
    .collect()
}

/// The rendered diagnostic, less the `error: ` that rustc will put back.
fn quote_line(report: &Report, diagnostic: &Diagnostic) -> String {
    let rendered = report.render(diagnostic, false);
    let body = rendered.split_once('\n').map_or("", |(_title, body)| body);
    format!("{}\n{body}", title(diagnostic)).trim_end().into()
}

/// The diagnostic without its source lines; a macro cannot add labels to rustc's.
fn describe(report: &Report, diagnostic: &Diagnostic) -> String {
    let mut text = title(diagnostic);
    let labels = diagnostic.labels.iter().enumerate();
    for (index, label) in labels.filter(|(_, label)| !label.text.is_empty()) {
        let at = report.position(label.span);
        let file = report.source(label.span).name();
        let _ = match index {
            0 => write!(text, "\n{}", label.text),
            _ => write!(text, "\n{file}:{}:{}: {}", at.line, at.column, label.text),
        };
    }
    for note in &diagnostic.notes {
        let _ = write!(text, "\nnote: {}", note.replace('\n', "\n      "));
    }
    if let Some(help) = &diagnostic.help {
        let _ = write!(text, "\nhelp: {help}");
    }
    text
}

/// The cure, if an error is about a name that the Rust file declares as a constant.
fn rust_constant(diagnostic: &Diagnostic, first: Span, last: Span) -> Option<String> {
    let (_, quoted) = diagnostic.message.split_once('`')?;
    let name = quoted.split('`').next()?.rsplit("::").next()?;
    let is_unknown = diagnostic.message.starts_with("unknown word")
        || diagnostic.message.contains("is not a whole number");
    let is_capitals = name.starts_with(char::is_uppercase)
        && (name.chars()).all(|it| it.is_uppercase() || it.is_ascii_digit() || it == '_');
    let is_declared = || {
        let text = fs::read_to_string(first.local_file().or(last.local_file())?).ok()?;
        Some(text.contains(&format!("const {name}:")))
    };
    (is_unknown && is_capitals && (quoted.contains(['_', ':']) || is_declared()?)).then(|| {
        format!(
            "\nhelp: a kernel cannot see Rust's constants: add `#[const({name} = …)]` and define \
             Rust's from the kernel's module, or pass it as a parameter"
        )
    })
}

fn title(diagnostic: &Diagnostic) -> String {
    match &diagnostic.name {
        Some(name) => format!("{} [{name}]", diagnostic.message),
        None => diagnostic.message.clone(),
    }
}

fn emit(diagnostic: &Diagnostic, message: &str, first: Span, last: Span) -> TokenStream {
    if diagnostic.is_error() {
        // rustc underlines from the start of the macro call to its end.
        let call = quote_spanned!(first=> ::core::compile_error!);
        return quote_spanned!(last=> #call { #message });
    }
    // A stable macro can warn only through a lint, and this one underlines from a field's name to
    // the end of its value.
    let (field, value) = (quote_spanned!(first=> warning:), quote_spanned!(last=> ()));
    quote!({
        struct Forth {
            #[deprecated(note = #message)]
            warning: (),
        }
        let _ = Forth { #field #value };
    })
}
