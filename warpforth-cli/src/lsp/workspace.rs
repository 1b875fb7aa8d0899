//! The files that the editor has open, and those on disk that they share definitions with.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context, Result};
use lsp_types::{Location, Uri};
use warpforth_core::{DiskLoader, Report, Span};

use super::check::{Checked, Unit, Unsaved};
use super::document::{Document, to_uri};
use super::shipped::Shipped;
use crate::snippet::{self, Language};

pub(super) struct Workspace {
    folders: Vec<PathBuf>,
    /// By URI.
    open: BTreeMap<String, Open>,
    pub(super) shipped: Shipped,
}

struct Open {
    document: Rc<Document>,
    version: i32,
    checked: Option<Rc<Checked>>,
    is_published: bool,
    /// The files near it that name it, once they have been looked for.
    includers: Option<Vec<PathBuf>>,
}

impl Workspace {
    pub(super) fn new(folders: Vec<PathBuf>) -> Self {
        Self {
            folders,
            open: BTreeMap::new(),
            shipped: Shipped::default(),
        }
    }

    pub(super) fn document(&self, uri: &Uri) -> Result<&Document> {
        let open = self.open.get(uri.as_str());
        Ok(&open.with_context(|| not_open(uri))?.document)
    }

    /// Takes a file's new text, and tells whether another open file depends on it.
    pub(super) fn update(&mut self, document: Document, version: i32) -> bool {
        let uri = document.uri.as_str().to_owned();
        let includers = self.open.remove(&uri).and_then(|open| open.includers);
        let mut has_dependants = false;
        for open in self.open.values_mut() {
            let both = open.checked.as_ref().zip(document.path.as_ref());
            if both.is_some_and(|(checked, path)| checked.reads(path)) {
                (open.checked, open.is_published, has_dependants) = (None, false, true);
            }
        }
        let open = Open {
            document: Rc::new(document),
            version,
            checked: None,
            is_published: false,
            includers,
        };
        self.open.insert(uri, open);
        has_dependants
    }

    pub(super) fn close(&mut self, uri: &Uri) {
        self.open.remove(uri.as_str());
        self.forget_disk();
    }

    /// Forgets all that rests on files which are not open.
    pub(super) fn forget_disk(&mut self) {
        for open in self.open.values_mut() {
            (open.checked, open.is_published, open.includers) = (None, false, None);
        }
    }

    /// The files whose diagnostics may have changed since the last call, with their versions.
    pub(super) fn take_unpublished(&mut self) -> Vec<(Uri, i32)> {
        let unpublished = self.open.values_mut().filter(|open| !open.is_published);
        let taken = unpublished.map(|open| {
            open.is_published = true;
            (open.document.uri.clone(), open.version)
        });
        taken.collect()
    }

    pub(super) fn checked(&mut self, uri: &Uri) -> Result<Rc<Checked>> {
        if let Some(checked) = self
            .open
            .get(uri.as_str())
            .and_then(|it| it.checked.clone())
        {
            return Ok(checked);
        }
        let unsaved = self.unsaved();
        let open = self.open.get_mut(uri.as_str());
        let open = open.with_context(|| not_open(uri))?;
        let path = open.document.path.as_deref();
        let includers = || {
            open.includers
                .get_or_insert_with(|| includers(path))
                .clone()
        };
        let checked = Checked::new(open.document.clone(), &unsaved, includers);
        Ok(open.checked.insert(Rc::new(checked)).clone())
    }

    pub(super) fn unsaved(&self) -> Unsaved {
        let documents = self.open.values().map(|open| &open.document);
        let saved = documents.filter_map(|it| Some((it.path.clone()?, it.text.clone())));
        saved.collect()
    }

    /// Every file, open or not, in the workspace or beside `path`, whose text holds one of `words`.
    pub(super) fn search(&self, path: &Path, words: &[&str]) -> Vec<Rc<Document>> {
        let folders = self.folders.iter().map(|folder| (&**folder, usize::MAX));
        let folders = folders.chain(path.parent().map(|folder| (folder, 0)));
        let files = folders.flat_map(|(folder, depth)| snippet::files_under(folder, depth));
        let files = files.filter_map(|file| file.ok()?.canonicalize().ok());
        let files: BTreeSet<_> = files.filter(|file| self.open_at(file).is_none()).collect();
        let closed = files.iter().filter_map(|file| read(file).map(Rc::new));

        let words: Vec<_> = words.iter().map(|word| word.to_uppercase()).collect();
        let mentions = |document: &Rc<Document>| {
            let text = document.text.to_uppercase();
            words.iter().any(|word| text.contains(word))
        };
        let open = self.open.values().map(|open| open.document.clone());
        open.chain(closed).filter(mentions).collect()
    }

    /// Where a span of one of a unit's reports is written.
    pub(super) fn locate(
        &self,
        file: &Checked,
        unit: &Unit,
        report: &Report,
        span: Span,
    ) -> Option<Location> {
        if unit.is_own(span) {
            return Some(file.document.location(unit.snippet.to_host(span.range())));
        }
        let source = report.source(span);
        let path = source.path().map(Path::to_owned);
        let path = path.or_else(|| self.shipped.library_file(source.name()))?;
        let document = Document::new(self.uri(&path), Language::Forth, source.text().into());
        Some(document.location(span.range()))
    }

    /// A file's URI, as the editor spells it if the file is open.
    pub(super) fn uri(&self, path: &Path) -> Uri {
        (self.open_at(path)).map_or_else(|| to_uri(path), |document| document.uri.clone())
    }

    fn open_at(&self, path: &Path) -> Option<&Document> {
        let mut documents = self.open.values().map(|open| &*open.document);
        documents.find(|document| document.path.as_deref() == Some(path))
    }
}

/// The Forth files that mention a file by name, in its folder, its parent and their sub-folders.
fn includers(path: Option<&Path>) -> Vec<PathBuf> {
    let Some((folder, name)) = path.and_then(|it| Some((it.parent()?, it.file_name()?.to_str()?)))
    else {
        return Vec::new();
    };
    let around = folder
        .parent()
        .map(|parent| snippet::files_under(parent, 1));
    let files = snippet::files_under(folder, 1).chain(around.into_iter().flatten());
    let mut found = Vec::new();
    for file in files.flatten() {
        if Language::of(&file) == Some(Language::Forth)
            && Some(&*file) != path
            && !found.contains(&file)
            && read(&file).is_some_and(|document| document.text.contains(name))
        {
            found.push(file);
        }
    }
    found
}

fn read(path: &Path) -> Option<Document> {
    let text = DiskLoader::new(".").open(path).ok()?.text().to_owned();
    Some(Document::new(to_uri(path), Language::of(path)?, text))
}

fn not_open(uri: &Uri) -> String {
    format!("{} is not open", uri.as_str())
}
