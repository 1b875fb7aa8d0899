//! Reads the root file and those that it includes.

use std::mem::replace;

use super::cursor::Cursor;
use super::sections::without_comment;
use super::{Parser, never_closed};
use crate::diagnostic::{Diagnostic, quote};
use crate::source::{Source, Span};
use crate::syntax::Scope;
use crate::syntax::lexer::{Kind, Token, is_space};
use crate::{limits, words};

impl Parser<'_> {
    /// Parses a file; all but the root have the place that includes them.
    pub fn file(&mut self, source: Source, included_at: Option<Span>) {
        let file = self.report.file_number(source);
        let source = &self.report.sources[file as usize];
        let (text, name) = (source.shared_text(), quote(source.name()));
        self.read_files.push(file);

        let total: usize = self
            .report
            .sources
            .iter()
            .map(|source| source.text().len())
            .sum();
        let refusal = if total > limits::SOURCE_BYTES {
            let limit = limits::SOURCE_BYTES >> 20;
            Some(format!(
                "{name} takes the source past the limit of {limit} MiB"
            ))
        } else {
            text.contains('\0')
                .then(|| format!("{name} is not text, or is UTF-16 without a byte order mark"))
        };
        if let Some(message) = refusal {
            return self.give_up(match included_at {
                Some(span) => Diagnostic::error(span, message),
                None => Diagnostic::unplaced(message),
            });
        }

        let mut cursor = Cursor::new(&text, file, self.slips);
        for slip in self.slips.iter().filter(|slip| slip.is_met) {
            self.report.add(slip.error.clone());
        }
        self.open_files.push(file);
        if included_at.is_none() && !self.is_prelude {
            self.skip_title(&mut cursor);
        }
        if !self.is_prelude {
            self.note_unclosed_comments(cursor.rest());
        }
        if text.contains(char::REPLACEMENT_CHARACTER) {
            self.refuse_undecoded_bytes(cursor.rest());
        }
        let outer_file = replace(&mut self.program.dictionary.current_file, file);
        let was_private = replace(&mut self.is_private, false);
        self.tokens(&mut cursor);
        (self.program.dictionary.current_file, self.is_private) = (outer_file, was_private);
        self.open_files.pop();
        if !self.has_given_up {
            self.abandon_definitions();
            for span in cursor.conditionals {
                self.report.add(never_closed(span, "[IF]", "[THEN]"));
            }
        }
    }

    /// Two names that differ only in such bytes would be one, and a string would print wrongly.
    fn refuse_undecoded_bytes(&mut self, tokens: &[Token]) {
        let mut code = tokens.iter().filter_map(|&token| match token.kind {
            Kind::Comment => None,
            Kind::Directive => Some(without_comment(token)),
            _ => Some(token),
        });
        let is_undecoded = |token: &Token| {
            let comment = token
                .text
                .rfind("( ")
                .filter(|_| token.kind == Kind::Directive);
            token.text[..comment.unwrap_or(token.text.len())].contains(char::REPLACEMENT_CHARACTER)
        };
        if let Some(token) = code.find(is_undecoded) {
            let error = Diagnostic::error(token.span, "this holds a byte that is not UTF-8");
            self.give_up(error.help("save the file as UTF-8; only comments may be in Latin-1"));
        }
    }

    /// Parses `PRIVATE` or `PUBLIC`.
    pub fn section(&mut self, keyword: Token, is_private: bool) {
        if self.scope == Scope::File && self.outer_code.is_empty() {
            self.is_private = is_private;
            return;
        }
        let word = quote(keyword.text);
        let message = format!("{word} stands between the definitions that a file gives to others");
        let help = "for an array of one thread, use `SCRATCH name f32[8]` or `\\! private`";
        self.invalid(Diagnostic::error(keyword.span, message).help(help));
    }

    pub fn include(&mut self, keyword: Token, cursor: &mut Cursor) {
        let Some((path, span)) = take_path(keyword, cursor) else {
            let message = format!("{} must be followed by a path", quote(keyword.text));
            return self.give_up(Diagnostic::error(keyword.span, message));
        };
        if !self.outer_code.is_empty() || !self.code.open.is_empty() {
            let message = format!(
                "{} cannot stand inside a definition or a control structure",
                quote(keyword.text)
            );
            return self.give_up(
                Diagnostic::error(keyword.span, message).help("move it to the top of the file"),
            );
        }
        // Without the file, every word that it defines would be reported as unknown.
        match self.load(path, span) {
            Ok(Some(source)) => self.included_file(source, span),
            Ok(None) => {}
            Err(error) => self.give_up(error),
        }
    }

    /// The file at a path, unless it has been read already.
    fn load(&mut self, path: &str, span: Span) -> Result<Option<Source>, Diagnostic> {
        let including = self.report.source(span);
        let library_path = match words::is_library(including.name()) && !words::is_library(path) {
            true => format!("{}{path}", words::LIBRARY_PREFIX),
            false => path.to_owned(),
        };
        let source = match words::library_file(&library_path) {
            Some(text) => Source::new(library_path, text),
            None => self.loader.load(including, path).map_err(|cause| {
                Diagnostic::error(span, format!("cannot include {}: {cause}", quote(path)))
                    .help(match path.starts_with(words::LIBRARY_PREFIX) {
                        true => format!(
                            "the library has {}",
                            words::library_paths().collect::<Vec<_>>().join(", ")
                        ),
                        false => {
                            "a path starts from the including file or from a folder of libraries, \
                             and may be in double quotes"
                                .into()
                        }
                    })
                    .suggest(path, words::library_paths())
            })?,
        };

        let is_it = |&file: &usize| self.report.sources[file].is_same_file(&source);
        let known = self
            .read_files
            .iter()
            .map(|&file| file as usize)
            .find(is_it);
        match known.and_then(|known| {
            self.open_files
                .iter()
                .position(|&file| file as usize == known)
        }) {
            Some(first) => Err(self.cycle(first, span)),
            None if known.is_some() => Ok(None),
            None if self.open_files.len() > limits::INCLUDE_DEPTH => {
                let message = format!(
                    "includes are nested past the limit of {}",
                    limits::INCLUDE_DEPTH
                );
                Err(Diagnostic::error(span, message).help("include the files side by side"))
            }
            None => Ok(Some(source)),
        }
    }

    fn cycle(&self, first: usize, span: Span) -> Diagnostic {
        let files = self.open_files[first..]
            .iter()
            .chain([&self.open_files[first]]);
        let names: Vec<String> = files
            .map(|&file| quote(self.report.sources[file as usize].name()))
            .collect();
        Diagnostic::error(span, format!("include cycle: {} includes itself", names[0]))
            .note(names.join(" includes "))
            .help("move what the files share into one of its own")
    }

    /// An included file belongs to all kernels, wherever it is named.
    fn included_file(&mut self, source: Source, span: Span) {
        let Some(prologue) = self.resting_prologue.take() else {
            return self.file(source, Some(span));
        };
        let kernel_code = replace(&mut self.code, prologue);
        let scope = replace(&mut self.scope, Scope::File);
        let redefined_keywords = std::mem::take(&mut self.redefined_keywords);
        self.file(source, Some(span));
        self.close_all(None);
        self.resting_prologue = Some(replace(&mut self.code, kernel_code));
        (self.scope, self.redefined_keywords) = (scope, redefined_keywords);
    }

    /// Parses the text that a pass has put in a word's place, if there is any.
    pub fn replace(&mut self, word: Token) -> bool {
        let Some(&file) = self.report.replacements.get(&word.span) else {
            return false;
        };
        let text = self.report.sources[file as usize].shared_text();
        self.tokens(&mut Cursor::new(&text, file, &mut []));
        true
    }
}

/// The path after `INCLUDE`: a quoted string, or words up to the first with a dot, or one word.
fn take_path<'t>(keyword: Token, cursor: &mut Cursor<'t>) -> Option<(&'t str, Span)> {
    let line = cursor.line_after(keyword.span.end);
    let text = line.trim_start_matches(is_space);
    let (path, length) = match text.strip_prefix('"') {
        Some(quoted) => quoted
            .split_once('"')
            .map(|(path, _)| (path, path.len() + 2))?,
        None => {
            let word_end = |from: usize| {
                text[from..]
                    .find(is_space)
                    .map_or(text.len(), |more| from + more)
            };
            let code = text.split(" \\ ").next()?;
            let extension = [".forth", ".fs", ".fth", ".4th"]
                .iter()
                .filter_map(|dot| code.find(dot))
                .min();
            let length = word_end(
                extension
                    .filter(|_| !has_extension(&text[..word_end(0)]))
                    .unwrap_or(0),
            );
            (&text[..length], length)
        }
    };
    let start = keyword.span.end as usize + line.len() - text.len();
    cursor.skip_to(start + length);
    (!path.is_empty() && path != "\\")
        .then(|| (path, Span::new(keyword.span.file, start..start + length)))
}

fn has_extension(path: &str) -> bool {
    std::path::Path::new(path).extension().is_some()
}
