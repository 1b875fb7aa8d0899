//! The words, directives and files that ship inside the compiler.

use crate::declare::DIRECTIVES;
use crate::words::{self, Example, Word, WordKind};

/// A built-in word.
#[derive(Clone, Copy, Debug)]
pub struct Builtin(pub(super) &'static Word);

impl Builtin {
    /// The words that a program can use.
    pub fn all() -> impl Iterator<Item = Builtin> {
        words::public().map(Builtin)
    }

    /// The word with this name in any letter case, even one that only the prelude can use.
    pub fn find(name: &str) -> Option<Builtin> {
        words::find(&name.to_uppercase()).map(Builtin)
    }

    /// Its name.
    pub fn name(self) -> &'static str {
        self.0.name
    }

    /// Whether the parser acts on it, as on `IF` and `CONSTANT`.
    pub fn is_syntax(self) -> bool {
        self.0.kind == WordKind::Syntax
    }

    /// The inside of its stack comment.
    pub fn effect(self) -> &'static str {
        self.0.effect_text()
    }

    /// What it does, in Markdown.
    pub fn meaning(self) -> String {
        self.0.description().collect::<Vec<_>>().join(" ")
    }

    /// A use of it.
    pub fn example(self) -> Option<Example> {
        self.0.example()
    }

    /// Its entry, which starts a line in one of the [`prelude_files`].
    pub fn source(self) -> &'static str {
        self.0.source
    }
}

impl PartialEq for Builtin {
    fn eq(&self, other: &Builtin) -> bool {
        self.0.index == other.0.index
    }
}

/// The keyword of every directive.
pub fn directives() -> &'static [&'static str] {
    &DIRECTIVES
}

/// The path that `INCLUDE` takes for each file of the library, with its text.
pub fn library_files() -> impl Iterator<Item = (&'static str, &'static str)> {
    words::library_paths().filter_map(|path| Some((path, words::library_file(path)?)))
}

/// The name, without an extension, and the text of each file that defines built-in words.
pub fn prelude_files() -> &'static [(&'static str, &'static str)] {
    words::PRELUDE_FILES
}
