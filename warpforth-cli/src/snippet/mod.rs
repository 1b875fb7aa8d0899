//! The Forth in a file, whether that is a Forth file or a Rust file with `forth_kernel!` in it.
//!
//! A *snippet* is what the compiler reads in one run, and its *host* is the text of the file.

mod calls;
mod forth;
mod lines;
mod rust;
pub(crate) mod structure;

use std::path::{Path, PathBuf};

use walkdir::{DirEntry, WalkDir};

use forth::Piece;
use lines::{indentation_at, margin};

pub(crate) use forth::{Form, Region, Snippet, Snippets, Token};
pub(crate) use lines::{line_end, line_start, lines};

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Language {
    Forth,
    Rust,
}

impl Language {
    /// The language that a file's extension stands for.
    pub(crate) fn of(path: &Path) -> Option<Self> {
        match &*path.extension()?.to_string_lossy().to_lowercase() {
            "forth" | "fs" | "fth" | "4th" => Some(Self::Forth),
            "rs" => Some(Self::Rust),
            _ => None,
        }
    }
}

/// The Forth and Rust files in a folder and `depth` levels below, but for hidden and built ones.
pub(crate) fn files_under(
    folder: &Path,
    depth: usize,
) -> impl Iterator<Item = walkdir::Result<PathBuf>> {
    let is_wanted = |entry: &DirEntry| {
        let name = entry.file_name().to_string_lossy();
        // The tag marks cargo's target folder.
        let is_built = entry.file_type().is_dir() && entry.path().join("CACHEDIR.TAG").exists();
        entry.depth() == 0 || !(name.starts_with('.') || name == "node_modules" || is_built)
    };
    let walk = WalkDir::new(folder).max_depth(depth.saturating_add(1));
    let entries = walk.sort_by_file_name().into_iter().filter_entry(is_wanted);
    entries.filter_map(|entry| match entry {
        Ok(entry) if Language::of(entry.path()).is_none() || !entry.path().is_file() => None,
        entry => Some(entry.map(DirEntry::into_path)),
    })
}

impl Snippets {
    pub(crate) fn of(host: &str, language: Language) -> Self {
        match language {
            Language::Rust => rust::snippets(host),
            Language::Forth => {
                let whole = 0..host.len();
                let piece = Piece {
                    forth: whole.clone(),
                    host: whole.clone(),
                    is_verbatim: true,
                };
                let margins = lines(host).filter_map(|line| margin(&host[line]));
                let region = Region {
                    host: whole,
                    indent: margins.min().unwrap_or(0),
                };
                Self {
                    snippets: vec![Snippet::new(Form::File, host, vec![piece], vec![region])],
                    errors: Vec::new(),
                }
            }
        }
    }
}
