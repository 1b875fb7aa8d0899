//! The Forth that ships inside the compiler, as files that an editor can open.

use std::cell::OnceCell;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use tempfile::TempDir;
use warpforth_core::ide::{self, Builtin};

/// A folder of copies, which is made when first needed and lasts as long as the server.
#[derive(Default)]
pub(super) struct Shipped(OnceCell<Option<TempDir>>);

impl Shipped {
    /// Where to read a file of the library, by the name that `INCLUDE` takes.
    pub(super) fn library_file(&self, name: &str) -> Option<PathBuf> {
        ide::library_files().find(|file| file.0 == name)?;
        Some(self.folder()?.join(name))
    }

    /// The file that defines a word, its text, and where the word's name starts.
    pub(super) fn definition(&self, word: Builtin) -> Option<(PathBuf, &'static str, usize)> {
        let entry = word.source();
        let (name, text, start) = ide::prelude_files().iter().find_map(|&(name, text)| {
            let mut starts = text.match_indices(entry).map(|(start, _)| start);
            Some((name, text, starts.find(|&at| text[..at].ends_with('\n'))?))
        })?;
        let keyword = entry.find(' ')? + 1;
        Some((
            self.folder()?.join(prelude_path(name)),
            text,
            start + keyword,
        ))
    }

    pub(super) fn holds(&self, path: &Path) -> bool {
        let folder = self.0.get().and_then(|_| self.folder());
        folder.is_some_and(|folder| path.starts_with(folder))
    }

    fn folder(&self) -> Option<PathBuf> {
        let folder = self.0.get_or_init(|| unpack().ok()).as_ref()?;
        folder.path().canonicalize().ok()
    }
}

/// Whether a file is one of the prelude, whose words no program can use or define.
pub(super) fn is_prelude(path: &Path) -> bool {
    (ide::prelude_files().iter()).any(|(name, _)| path.ends_with(prelude_path(name)))
}

fn prelude_path(name: &str) -> String {
    format!("prelude/{name}.forth")
}

fn unpack() -> io::Result<TempDir> {
    let folder = tempfile::Builder::new().prefix("warpforth-").tempdir()?;
    let prelude = ide::prelude_files().iter();
    let prelude = prelude.map(|&(name, text)| (prelude_path(name), text));
    for (name, text) in prelude.chain(ide::library_files().map(|(name, text)| (name.into(), text)))
    {
        let path = folder.path().join(name);
        fs::create_dir_all(path.parent().unwrap_or(folder.path()))?;
        fs::write(&path, text)?;
        let mut permissions = path.metadata()?.permissions();
        permissions.set_readonly(true);
        fs::set_permissions(&path, permissions)?;
    }
    Ok(folder)
}
