//! What a program defines, and what each of its words refers to.

use std::collections::BTreeMap;

use super::Builtin;
use crate::diagnostic::Report;
use crate::front_end::Parsed;
use crate::source::Span;
use crate::syntax::{Directive, Entity, EntryId, FieldUse, Meaning, Program, Scope, is_space};

/// The names of a source and of the files that it includes.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Names {
    /// Everything that has a name.
    pub symbols: Vec<Symbol>,
    /// What each use of a name refers to, and each symbol's own name too.
    pub references: BTreeMap<Span, Target>,
    /// The names of the structs.
    pub structs: Vec<String>,
    /// The symbol of each entry of the dictionary.
    of_entries: Vec<usize>,
}

/// What a word refers to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    /// An index into [`Names::symbols`].
    Symbol(usize),
    /// A word of the prelude.
    Builtin(Builtin),
}

/// Something that a program names.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol {
    /// Where its name is written.
    pub span: Span,
    /// What it is.
    pub kind: SymbolKind,
    /// The index of the kernel that it is or belongs to; `None` if it serves them all.
    pub kernel: Option<u32>,
    /// A constant's value, if no kernel has to run for it.
    pub value: Option<String>,
    /// Whether only its own file can use it.
    pub is_private: bool,
}

/// What a [`Symbol`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum SymbolKind {
    /// A `\! kernel`.
    Kernel,
    /// A colon definition.
    Word,
    /// A `CONSTANT` or a `\! const`.
    Constant,
    /// A `VALUE` or a `VARIABLE`.
    Variable,
    /// A `\! param`, or an extent that one binds.
    Parameter,
    /// A shared or private array, or a table.
    Array,
    /// A field, of every struct that has one of its name.
    Field,
    /// A local.
    Local,
}

impl Names {
    pub(super) fn of(parsed: &Parsed, report: &Report) -> Names {
        let program = &parsed.program;
        let mut names = Names::default();
        for (id, entry) in (0..).map(EntryId).zip(program.dictionary.entries()) {
            // A field's three words follow one another, and are one symbol.
            if let Entity::Field(FieldUse::Load | FieldUse::Store) = entry.entity {
                names.of_entries.push(names.symbols.len() - 1);
                continue;
            }
            names.of_entries.push(names.symbols.len());
            let (kind, value) = match &entry.entity {
                Entity::Constant(value) => (SymbolKind::Constant, Some(value.to_string())),
                Entity::Type(element) => (SymbolKind::Constant, Some(element.name().into())),
                Entity::Computed => (SymbolKind::Constant, None),
                Entity::Field(_) => (SymbolKind::Field, None),
                Entity::Argument => (SymbolKind::Parameter, None),
                Entity::Colon(_) | Entity::Invalid => (SymbolKind::Word, None),
                _ => (SymbolKind::Variable, None),
            };
            let span = narrowed(entry.span, &entry.name, report);
            let symbol = names.define(span, kind, entry.scope);
            (symbol.value, symbol.is_private) = (value, program.dictionary.is_private(id));
        }
        let structs = program.dictionary.structs();
        names.structs = structs.map(|it| it.layout.name.clone()).collect();
        for directive in &program.directives {
            names.add_directive(directive, Scope::File, program, report);
        }
        for (index, kernel) in (0..).zip(&program.kernels) {
            names.define(kernel.name_span, SymbolKind::Kernel, Scope::Kernel(index));
            for directive in &kernel.directives {
                names.add_directive(directive, Scope::Kernel(index), program, report);
            }
        }
        for local in &program.usage.locals {
            match names.references.get(&local.binding) {
                Some(&target) => _ = names.references.insert(local.span, target),
                None => _ = names.define(local.binding, SymbolKind::Local, local.scope),
            }
        }
        for &(name, mut span) in &program.usage.names {
            let target = match program.dictionary.resolve(name) {
                Meaning::Entry(id) => {
                    if let Entity::Field(action) = program.dictionary.entry(id).entity {
                        span.start += 1;
                        span.end -= action.suffix().len() as u32;
                    }
                    Target::Symbol(names.of_entries[id.index()])
                }
                Meaning::Builtin(word) => Target::Builtin(Builtin(word)),
                _ => continue,
            };
            names.references.insert(span, target);
        }
        names
    }

    fn define(&mut self, span: Span, kind: SymbolKind, scope: Scope) -> &mut Symbol {
        let index = self.symbols.len();
        self.references.insert(span, Target::Symbol(index));
        self.symbols.push(Symbol {
            span,
            kind,
            kernel: match scope {
                Scope::File => None,
                Scope::Kernel(kernel) => Some(kernel),
            },
            value: None,
            is_private: false,
        });
        &mut self.symbols[index]
    }

    /// Adds the names in a directive's type and extents.
    fn add_directive(
        &mut self,
        line: &Directive,
        scope: Scope,
        program: &Program,
        report: &Report,
    ) {
        let text = report.text(line.arguments);
        let comment = text
            .rfind("( ")
            .filter(|&at| crate::syntax::is_comment(&text[at..]));
        let text = &text[..comment
            .filter(|_| line.entry.is_some())
            .unwrap_or(text.len())];
        let keyword = report.text(line.keyword).to_ascii_lowercase();
        let first_word = text.find(is_space).unwrap_or(text.len());
        let length = match keyword.as_str() {
            // A clause such as `out` is no use of a parameter called `OUT`.
            "param" => text.rfind(']').unwrap_or(first_word),
            "table" => first_word,
            "shared" | "private" | "const" | "variants" | "map" | "ring" | "threads" | "block"
            | "grid" | "pad" | "cluster" | "min-blocks" => text.len(),
            _ => 0,
        };
        if let (Some(id), "shared" | "private" | "table") = (line.entry, keyword.as_str()) {
            self.symbols[self.of_entries[id.index()]].kind = SymbolKind::Array;
        }
        let find = |name: &str| program.dictionary.find(name, scope);
        for (bytes, id) in names_in_extents(&text[..length], find) {
            let start = line.arguments.start as usize;
            let span = Span::new(line.arguments.file, start + bytes.start..start + bytes.end);
            self.references
                .insert(span, Target::Symbol(self.of_entries[id.index()]));
        }
    }
}

/// A name in a directive that has an error is recorded with the span of all its arguments.
fn narrowed(span: Span, name: &str, report: &Report) -> Span {
    let text = report.text(span).to_ascii_uppercase();
    let Some(offset) = text.rfind(&name.to_ascii_uppercase()) else {
        return span;
    };
    let start = span.start as usize + offset;
    Span::new(span.file, start..start + name.len())
}

/// The longest name counts, since a name such as `HEAD-WIDTH` may hold an operator.
fn names_in_extents(
    text: &str,
    find: impl Fn(&str) -> Option<EntryId>,
) -> Vec<(std::ops::Range<usize>, EntryId)> {
    const MOST_OPERATORS: usize = 16;
    let is_mark = |next: char| "+-*/(),[]".contains(next) || is_space(next);
    let (mut found, mut start) = (Vec::new(), 0);
    while let Some(first) = text[start..].chars().next() {
        let rest = &text[start..];
        let marks = rest.match_indices(is_mark).map(|(end, _)| end);
        let ends: Vec<usize> = marks.chain([rest.len()]).take(MOST_OPERATORS).collect();
        let named = |&end: &usize| Some((end, find(&rest[..end])?));
        start += match ends.iter().rev().find_map(named) {
            Some((end, id)) => {
                found.push((start..start + end, id));
                end
            }
            None => ends[0].max(first.len_utf8()),
        };
    }
    found
}
