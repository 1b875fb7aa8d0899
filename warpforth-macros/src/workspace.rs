//! The files of the crate that is being compiled.

use std::env;
use std::path::{MAIN_SEPARATOR, PathBuf};

use proc_macro2::{LineColumn, Span, TokenStream};
use quote::quote;
use warpforth_core::{DiskLoader, Kernel, Options, Outcome, Position, Source};

/// A loader for paths that are relative to the crate's root.
pub(crate) fn loader() -> DiskLoader {
    DiskLoader::new(crate_root())
}

/// Compiles, and shows what `print_after` and `time_passes` asked for among cargo's output.
pub(crate) fn compile(
    source: Source,
    options: &Options,
    loader: &mut DiskLoader,
) -> Outcome<Vec<Vec<Kernel>>> {
    let outcome = warpforth_core::compile_instances(source, options, loader);
    eprint!("{}", outcome.report.log());
    outcome
}

/// Forth that is written in the Rust file of `span`, with the places there of offsets in `text`.
pub(crate) fn embedded_source(
    span: Span,
    text: &str,
    positions: impl IntoIterator<Item = (usize, LineColumn)>,
) -> Source {
    let mut source = Source::new(file_name(span), text);
    for (offset, LineColumn { line, column }) in positions {
        let (line, column) = (line as u32, column as u32 + 1);
        source.anchor(offset, Position { line, column });
    }
    source
}

/// Items that make cargo rebuild the crate when one of these files changes.
pub(crate) fn track(paths: &[PathBuf]) -> TokenStream {
    let files = paths.iter().filter(|path| path.is_file());
    let files = files.filter_map(|path| path.to_str());
    let variable = (!paths.is_empty())
        .then_some(warpforth_core::INCLUDE_PATH)
        .into_iter();
    quote! {
        #(const _: &[::core::primitive::u8] = ::core::include_bytes!(#files);)*
        #(const _: ::core::option::Option<&::core::primitive::str> = ::core::option_env!(#variable);)*
    }
}

/// The file's path from the crate's root, which is the same wherever the crate is built.
fn file_name(span: Span) -> String {
    let relative = || {
        let file = span.local_file()?.canonicalize().ok()?;
        let path = file.strip_prefix(crate_root().canonicalize().ok()?).ok()?;
        Some(path.to_string_lossy().replace(MAIN_SEPARATOR, "/"))
    };
    relative().unwrap_or_else(|| span.file())
}

pub(crate) fn crate_root() -> PathBuf {
    env::var_os("CARGO_MANIFEST_DIR").map_or_else(|| ".".into(), PathBuf::from)
}
