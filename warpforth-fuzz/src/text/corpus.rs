//! The sound texts that are damaged: the workspace's files, and some generated programs.

use std::path::Path;

use warpforth_core::{Listing, NoFiles, Options, Source};

use crate::generate;

const GENERATED_PROGRAMS: u64 = 40;

/// In bytes.
const LARGEST_FILE: usize = 20_000;

/// What a text is read as.
#[derive(Clone, Copy, Debug, PartialEq, clap::ValueEnum)]
pub enum Language {
    /// Compiled and listed, with every diagnostic rendered.
    Forth,
    /// Parsed, printed, and run through random passes.
    Ir,
}

pub(super) fn gather(language: Language) -> Vec<String> {
    let workspace = Path::new(env!("CARGO_MANIFEST_DIR")).join("..");
    let programs = (0..GENERATED_PROGRAMS).map(|seed| generate::program(seed).source);
    let mut texts = Vec::new();
    match language {
        Language::Forth => {
            collect_files(&workspace, "forth", &mut texts);
            texts.extend(programs);
            texts
        }
        Language::Ir => {
            collect_files(&workspace, "ir", &mut texts);
            texts.extend(programs.map(lower));
            texts.iter().flat_map(|text| functions(text)).collect()
        }
    }
}

/// A program's IR at a level that depends on its length.
fn lower(source: String) -> String {
    let mut options = Options::default();
    options.opt_level = (source.len() % 4) as u8;
    let source = Source::new("fuzz", source);
    let outcome = warpforth_core::list(source, Listing::Ir, &options, &mut NoFiles);
    outcome.value.unwrap_or_default()
}

/// Each function in a text of IR, with its declarations.
fn functions(text: &str) -> Vec<String> {
    let (mut declarations, mut code, mut functions) = (String::new(), String::new(), Vec::new());
    for line in text
        .split_inclusive('\n')
        .filter(|line| !line.starts_with(';'))
    {
        if line.starts_with("kernel") {
            declarations.clear();
        }
        if code.is_empty() && !line.starts_with('{') {
            declarations += line;
            continue;
        }
        code += line;
        if line.starts_with('}') {
            functions.push(declarations.clone() + &std::mem::take(&mut code));
        }
    }
    functions
}

/// Adds the small files with an extension under a folder, in a fixed order.
fn collect_files(folder: &Path, extension: &str, texts: &mut Vec<String>) {
    let entries = std::fs::read_dir(folder).into_iter().flatten().flatten();
    let mut paths: Vec<_> = entries.map(|entry| entry.path()).collect();
    paths.sort();
    for path in paths {
        if path.extension().is_some_and(|found| found == extension) {
            let text = std::fs::read_to_string(path).ok();
            texts.extend(text.filter(|text| text.len() < LARGEST_FILE));
        } else if !path.is_symlink() && !path.ends_with("target") && !path.ends_with(".git") {
            collect_files(&path, extension, texts);
        }
    }
}
