//! Runs the compiler's front end on the Forth of one file.

use std::collections::BTreeMap;
use std::io;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use warpforth_core::ide::{self, Analysis, Builtin, Stack, Symbol, Target, TokenKind};
use warpforth_core::{DiskLoader, Loader, Report, Source, Span};

use super::document::Document;
use super::shipped;
use crate::snippet::structure::{self, Role};
use crate::snippet::{self, Form, Snippet, Snippets, Token};

/// How many lines that stop the parser are set aside, to learn about the rest.
const MOST_RETRIES: usize = 4;

/// The editor's text of each file that it has open.
pub(super) type Unsaved = BTreeMap<PathBuf, String>;

/// A file, and all that the front end knows of it.
pub(super) struct Checked {
    pub(super) document: Rc<Document>,
    pub(super) units: Vec<Unit>,
    /// What is wrong with the Rust around its Forth.
    pub(super) errors: Vec<(Range<usize>, String)>,
}

/// One run of the front end.
pub(super) struct Unit {
    pub(super) snippet: Snippet,
    pub(super) roles: Vec<Option<Role>>,
    /// The diagnostics of the text as it is.
    pub(super) report: Report,
    /// Of that text or, if the parser gave up on it, of what is left without the cause.
    pub(super) analysis: Analysis,
    /// Where the paths of its `INCLUDE`s start from.
    pub(super) folder: PathBuf,
}

impl Checked {
    /// A file of definitions is checked as part of the first of `includers` that does include it,
    /// since it may use that file's constants, and its words get their stacks from their calls.
    pub(super) fn new(
        document: Rc<Document>,
        unsaved: &Unsaved,
        mut includers: impl FnMut() -> Vec<PathBuf>,
    ) -> Self {
        let Snippets { snippets, errors } = Snippets::of(&document.text, document.language);
        let units = snippets.into_iter();
        let units = units.map(|snippet| Unit::new(snippet, &document, unsaved, &mut includers));
        Self {
            units: units.collect(),
            document,
            errors,
        }
    }

    /// Whether the file at `path` went into the result.
    pub(super) fn reads(&self, path: &Path) -> bool {
        let reports = self.units.iter();
        let reports = reports.flat_map(|unit| [&unit.report, &unit.analysis.report]);
        (reports.flat_map(Report::sources)).any(|source| source.path() == Some(path))
    }

    /// The units that hold a byte of the file, each with that place in its Forth.
    pub(super) fn units_at(&self, offset: usize) -> impl Iterator<Item = (&Unit, usize)> {
        (self.units.iter()).filter_map(move |unit| Some((unit, unit.snippet.to_forth(offset)?)))
    }

    /// The name at a byte of the file: its unit, its span and what it refers to.
    pub(super) fn name_at(&self, offset: usize) -> Option<(&Unit, Span, Target)> {
        self.units.iter().find_map(|unit| {
            let touches = |span: Span| {
                let host = unit.snippet.to_host(span.range());
                (host.start..=host.end).contains(&offset)
            };
            let (span, target) = unit.own_names().filter(|name| touches(name.0)).last()?;
            Some((unit, span, target))
        })
    }
}

impl Unit {
    fn new(
        mut snippet: Snippet,
        document: &Document,
        unsaved: &Unsaved,
        includers: &mut impl FnMut() -> Vec<PathBuf>,
    ) -> Self {
        let path = document.path.as_deref();
        let mut folders = path.into_iter().flat_map(|path| path.ancestors().skip(1));
        let folder = match snippet.form {
            Form::File => folders.next(),
            Form::String | Form::Tokens => folders.find(|it| it.join("Cargo.toml").exists()),
        };
        let folder = folder.unwrap_or(Path::new(".")).to_owned();
        let is_file = snippet.form == Form::File;
        let source = |text: &str| {
            let source = Source::new(
                path.unwrap_or(Path::new("untitled")).to_string_lossy(),
                text,
            );
            match path {
                Some(path) if is_file => source.with_path(path),
                _ => source,
            }
        };
        let disk = DiskLoader::new(&folder);
        let mut loader = Overlay { disk, unsaved };

        let own = source(&snippet.forth);
        let mut analysis = Analysis::default();
        if !path.is_some_and(shipped::is_prelude) {
            let has_kernel = snippet.tokens.iter().any(|it| snippet.starts_kernel(it));
            let roots = (is_file && !has_kernel).then(includers);
            let mut analyses = roots.iter().flatten().filter_map(|root| {
                let root = loader.disk.open(root).ok()?;
                Some(ide::analyse(
                    loader.as_edited(root),
                    &own,
                    &snippet.options,
                    &mut loader,
                ))
            });
            analysis = analyses
                .find(|analysis| analysis.file.is_some() && analysis.names.is_some())
                .unwrap_or_else(|| ide::analyse(own.clone(), &own, &snippet.options, &mut loader));
        }

        let report = analysis.report.clone();
        for _ in 0..MOST_RETRIES {
            let Some(bytes) = fatal_text(&analysis, &snippet) else {
                break;
            };
            snippet.erase(bytes);
            let own = source(&snippet.forth);
            analysis = ide::analyse(own.clone(), &own, &snippet.options, &mut loader);
        }
        Self {
            roles: structure::roles(&snippet),
            snippet,
            report,
            analysis,
            folder,
        }
    }

    /// Whether the snippet is the compiler's root, and not a file that the root includes.
    pub(super) fn is_root(&self) -> bool {
        self.analysis.file == Some(0)
    }

    /// Whether a span lies in the snippet.
    pub(super) fn is_own(&self, span: Span) -> bool {
        Some(span.file) == self.analysis.file
    }

    pub(super) fn symbols(&self) -> &[Symbol] {
        (self.analysis.names.as_ref()).map_or(&[], |names| &names.symbols)
    }

    /// Each name in every file of the unit, with what it refers to.
    pub(super) fn names(&self) -> impl Iterator<Item = (Span, Target)> {
        let references = self.analysis.names.iter().flat_map(|it| &it.references);
        references.map(|(&span, &target)| (span, target))
    }

    pub(super) fn own_names(&self) -> impl Iterator<Item = (Span, Target)> {
        self.names().filter(|name| self.is_own(name.0))
    }

    /// What the token at `index` refers to. A word such as `IF` is syntax, and so among no names.
    pub(super) fn target(&self, index: usize) -> Option<Target> {
        let token = &self.snippet.tokens[index];
        let named = || {
            let (start, end) = (token.bytes.start as u32, token.bytes.end as u32);
            let file = self.analysis.file?;
            let references = &self.analysis.names.as_ref()?.references;
            references.get(&Span { file, start, end }).copied()
        };
        let builtin = || {
            let word = Builtin::find(self.snippet.text(token))?;
            (word.is_syntax() || self.analysis.names.is_none()).then_some(Target::Builtin(word))
        };
        (token.kind == TokenKind::Word).then(|| named().or_else(builtin))?
    }

    pub(super) fn stack_before(&self, token: &Token) -> Option<&Stack> {
        self.analysis.stacks.before.get(&token.bytes.start)
    }

    /// After a word such as `IF` or `ELSE`, that is the stack which the next word finds.
    pub(super) fn stack_after(&self, index: usize) -> Option<&Stack> {
        let tokens = &self.snippet.tokens;
        let next = || {
            tokens[index + 1..]
                .iter()
                .find(|it| it.kind == TokenKind::Word)
        };
        let own = self.analysis.stacks.after.get(&tokens[index].bytes.start);
        match self.roles[index] {
            Some(Role::Opens(structure)) if structure.is_list() => own,
            Some(Role::Opens(_) | Role::Divides(_)) => self.stack_before(next()?).or(own),
            _ => own,
        }
    }
}

/// The text that made the parser give up, if it did.
fn fatal_text(analysis: &Analysis, snippet: &Snippet) -> Option<Range<usize>> {
    if analysis.names.is_some() {
        return None;
    }
    let report = &analysis.report;
    let errors = report.diagnostics().iter().filter(|it| it.is_error());
    let last = errors.filter_map(|error| error.span()).next_back()?;
    let bytes = match last.file {
        0 => last.range(),
        _ => snippet.inclusion(report.source(last).name())?,
    };
    let (text, at) = (&snippet.forth, bytes.start);
    // An unclosed comment spoils only what follows it.
    let start = match &text[bytes] {
        "(" => at,
        _ => snippet::line_start(text, at),
    };
    Some(start..snippet::line_end(text, at))
}

/// Reads the disk, but takes the editor's text for a file that is open.
struct Overlay<'a> {
    disk: DiskLoader,
    unsaved: &'a Unsaved,
}

impl Overlay<'_> {
    fn as_edited(&self, saved: Source) -> Source {
        match saved
            .path()
            .and_then(|path| self.unsaved.get_key_value(path))
        {
            Some((path, text)) => Source::new(saved.name(), text).with_path(path),
            None => saved,
        }
    }
}

impl Loader for Overlay<'_> {
    fn load(&mut self, including: &Source, path: &str) -> io::Result<Source> {
        let saved = self.disk.load(including, path)?;
        Ok(self.as_edited(saved))
    }
}
