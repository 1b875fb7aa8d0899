//! The names that a program declares and defines, and what a word means where it stands.

use std::sync::Arc;

use warpforth_abi::{DataType, Element, Struct};

use super::keyword::Keyword;
use super::name::Symbol;
use super::{Body, EntryId, Literal, Name, Scope, parse_number};
use crate::hash::Map;
use crate::source::Span;
use crate::words::{self, Word};

#[derive(Default)]
pub(crate) struct Dictionary {
    entries: Vec<Entry>,
    symbols: Vec<Spelling>,
    /// By the text in upper case, and by each spelling that has been met.
    by_text: Map<String, Symbol>,
    /// The structs, whose names hide no word. One with an error is `None`.
    structs: Vec<Option<DeclaredStruct>>,
    structs_by_name: Map<String, usize>,
    /// The file whose private names [`Dictionary::find`] sees.
    pub current_file: u32,
    /// Whether the prelude's hidden words can be seen.
    is_prelude: bool,
    /// What `HOPPER?` gives.
    pub is_for_hopper: bool,
}

pub(crate) struct Entry {
    pub name: String,
    pub span: Span,
    pub scope: Scope,
    pub entity: Entity,
    /// Whether a directive made it. Such a name hides a definition, and is visible before its line.
    pub is_declared: bool,
}

pub(crate) enum Entity {
    Colon(Body),
    /// A constant that is known without a kernel to run in.
    Constant(Literal),
    /// A `\! const` that names an element type. As a word, it gives the size in bytes.
    Type(Element),
    /// `.name`, `.name@` or `.name!`, for every struct that has such a field.
    Field(FieldUse),
    /// Any other `CONSTANT`: the body computes it.
    Computed,
    /// A `VALUE`, with its first value unless the body computes it.
    Value {
        first: Option<Literal>,
        is_float: bool,
    },
    Variable {
        is_float: bool,
    },
    /// A private array whose size an `ALLOT` gives. After `VARIABLE` it has a cell already.
    Allotted {
        first_bytes: i64,
    },
    /// A parameter, an array or a bound extent.
    Argument,
    /// Something with an error that has been reported.
    Invalid,
}

/// A struct as a source declares it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct DeclaredStruct {
    /// Its name and fields.
    pub layout: Arc<Struct>,
    /// Where its name is written.
    pub span: Span,
    /// The Rust type that it restates, if it is not a new one.
    pub existing: Option<ExistingType>,
}

/// A Rust type that a struct is bound to.
#[derive(Clone, Debug, PartialEq)]
pub struct ExistingType {
    /// Identifiers, joined by `::`.
    pub path: String,
    /// Whether its fields are out of sight, so that only its size and alignment can be checked.
    pub is_opaque: bool,
}

/// What a word does with a field.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FieldUse {
    Address,
    Load,
    Store,
}

impl FieldUse {
    pub const ALL: [FieldUse; 3] = [FieldUse::Address, FieldUse::Load, FieldUse::Store];

    /// What follows the field's name in the word.
    pub fn suffix(self) -> &'static str {
        ["", "@", "!"][self as usize]
    }

    /// The field's name in such a word.
    pub fn field(self, word: &str) -> &str {
        &word[1..word.len() - self.suffix().len()]
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) enum Meaning {
    Entry(EntryId),
    Builtin(&'static Word),
    Number(Literal),
    Unknown,
}

/// Everything that one symbol can mean.
struct Spelling {
    in_file: Option<EntryId>,
    /// Those that only their own file sees, by file.
    private: Vec<(u32, EntryId)>,
    /// Sorted by kernel.
    in_kernels: Vec<(u32, EntryId)>,
    otherwise: Meaning,
    keyword: Option<Keyword>,
    /// Whether any local has this name, which spares most words a search.
    may_be_local: bool,
}

impl Dictionary {
    pub fn for_prelude() -> Dictionary {
        Dictionary {
            is_prelude: true,
            ..Dictionary::default()
        }
    }

    pub fn entry(&self, id: EntryId) -> &Entry {
        &self.entries[id.index()]
    }

    pub fn entries(&self) -> &[Entry] {
        &self.entries
    }

    pub fn symbol(&mut self, text: &str) -> Symbol {
        if let Some(&symbol) = self.by_text.get(text) {
            return symbol;
        }
        let folded = fold(text);
        if folded != text {
            let symbol = self.by_text.get(&folded).copied();
            let symbol = symbol.unwrap_or_else(|| self.add_symbol(text, folded));
            self.by_text.insert(text.into(), symbol);
            return symbol;
        }
        self.add_symbol(text, folded)
    }

    fn add_symbol(&mut self, text: &str, folded: String) -> Symbol {
        let word = words::find(&folded).filter(|word| self.is_prelude || word.is_public());
        let symbol = Symbol(self.symbols.len() as u32);
        self.symbols.push(Spelling {
            in_file: None,
            private: Vec::new(),
            in_kernels: Vec::new(),
            otherwise: match word {
                Some(word) => Meaning::Builtin(word),
                None => parse_number(text).map_or(Meaning::Unknown, Meaning::Number),
            },
            keyword: word.and_then(Keyword::of),
            may_be_local: false,
        });
        self.by_text.insert(folded, symbol);
        symbol
    }

    /// Whether the program has this word anywhere, given in upper case.
    pub fn mentions(&self, text: &str) -> bool {
        self.by_text.contains_key(text)
    }

    /// The entry that `text` names in a directive.
    pub fn find(&self, text: &str, scope: Scope) -> Option<EntryId> {
        let symbol = *self.by_text.get(&fold(text))?;
        self.visible_entry(Name {
            symbol,
            scope,
            file: self.current_file,
            horizon: EntryId::END,
        })
    }

    /// A private entry with this name, of any file.
    pub fn find_private(&self, text: &str) -> Option<EntryId> {
        let symbol = self.by_text.get(&fold(text))?;
        Some(self.symbols[symbol.0 as usize].private.first()?.1)
    }

    pub fn is_private(&self, id: EntryId) -> bool {
        let symbol = self.by_text.get(&fold(&self.entry(id).name));
        let private = symbol.map_or(&[][..], |symbol| &self.symbols[symbol.0 as usize].private);
        private.iter().any(|&(_, each)| each == id)
    }

    /// The struct with this name, which is `None` if it has an error.
    pub fn find_struct(&self, name: &str) -> Option<Option<&DeclaredStruct>> {
        Some(self.structs[*self.structs_by_name.get(&fold(name))?].as_ref())
    }

    pub fn add_struct(&mut self, name: &str, declared: Option<DeclaredStruct>) {
        self.structs_by_name.insert(fold(name), self.structs.len());
        self.structs.push(declared);
    }

    /// The valid structs, each after those that it holds.
    pub fn structs(&self) -> impl Iterator<Item = &DeclaredStruct> {
        self.structs.iter().flatten()
    }

    pub fn resolve(&self, name: Name) -> Meaning {
        match self.visible_entry(name) {
            Some(id) => Meaning::Entry(id),
            None => self.symbols[name.symbol.0 as usize].otherwise,
        }
    }

    /// What a symbol does in the parser, unless something hides it.
    pub(super) fn keyword(&self, symbol: Symbol) -> Option<Keyword> {
        self.symbols[symbol.0 as usize].keyword
    }

    pub(super) fn note_local(&mut self, symbol: Symbol) {
        self.symbols[symbol.0 as usize].may_be_local = true;
    }

    pub(super) fn may_be_local(&self, symbol: Symbol) -> bool {
        self.symbols[symbol.0 as usize].may_be_local
    }

    pub fn visible_entry(&self, name: Name) -> Option<EntryId> {
        let spelling = &self.symbols[name.symbol.0 as usize];
        let is_visible = |id: &EntryId| *id < name.horizon || self.entry(*id).is_declared;
        if let Scope::Kernel(kernel) = name.scope
            && !spelling.in_kernels.is_empty()
            && let Ok(position) = spelling.position(kernel)
            && is_visible(&spelling.in_kernels[position].1)
        {
            return Some(spelling.in_kernels[position].1);
        }
        if !spelling.private.is_empty()
            && let Some((_, id)) = spelling.private.iter().find(|each| each.0 == name.file)
            && is_visible(id)
        {
            return Some(*id);
        }
        spelling.in_file.filter(is_visible)
    }

    /// Adds an entry that no name leads to yet.
    pub fn add(&mut self, entry: Entry) -> EntryId {
        self.entries.push(entry);
        EntryId(self.entries.len() as u32 - 1)
    }

    /// Makes an entry's name lead to it, in its scope.
    pub fn publish(&mut self, id: EntryId) {
        let symbol = self.symbol(&self.entry(id).name.clone());
        let spelling = &mut self.symbols[symbol.0 as usize];
        match self.entries[id.index()].scope {
            Scope::File => spelling.in_file = Some(id),
            Scope::Kernel(kernel) => match spelling.position(kernel) {
                Ok(position) => spelling.in_kernels[position].1 = id,
                Err(position) => spelling.in_kernels.insert(position, (kernel, id)),
            },
        }
    }

    /// Makes an entry's name lead to it, in its own file alone.
    pub fn publish_privately(&mut self, id: EntryId) {
        let (name, file) = (self.entry(id).name.clone(), self.entry(id).span.file);
        let symbol = self.symbol(&name);
        self.symbols[symbol.0 as usize]
            .private
            .insert(0, (file, id));
    }

    /// Declares the new names in a directive that has an error, so that their uses cause no more.
    pub fn excuse_names(&mut self, text: &str, span: Span, scope: Scope) {
        const MOST_NAMES: usize = 16;
        let names = text.split(|next: char| !next.is_alphanumeric() && next != '_');
        for name in names
            .filter(|name| name.starts_with(char::is_alphabetic))
            .take(MOST_NAMES)
        {
            // `K` is far likelier a size than the index of a loop.
            let is_builtin = name.len() > 1 && words::find_public(name).is_some();
            if !is_builtin
                && DataType::from_name(name).is_none()
                && self.find_struct(name).is_none()
                && self.find(name, scope).is_none()
            {
                self.declare(name, span, scope, Entity::Invalid);
            }
        }
    }

    /// Declares a name that no directive of its own does, such as a bound extent.
    pub fn declare(&mut self, name: &str, span: Span, scope: Scope, entity: Entity) -> EntryId {
        let id = self.add(Entry {
            name: name.into(),
            span,
            scope,
            entity,
            is_declared: true,
        });
        self.publish(id);
        id
    }

    pub fn set_entity(&mut self, id: EntryId, entity: Entity) {
        self.entries[id.index()].entity = entity;
    }

    pub(super) fn into_first_entity(self) -> Option<Entity> {
        Some(self.entries.into_iter().next()?.entity)
    }

    /// The names that a scope can use, for suggestions.
    pub fn names_in(&self, scope: Scope) -> impl Iterator<Item = &str> {
        let entries = self.entries.iter().filter(move |entry| entry.serves(scope));
        entries.map(|entry| entry.name.as_str())
    }
}

impl Entry {
    pub fn serves(&self, scope: Scope) -> bool {
        self.scope == Scope::File || self.scope == scope
    }
}

impl Spelling {
    fn position(&self, kernel: u32) -> Result<usize, usize> {
        self.in_kernels
            .binary_search_by_key(&kernel, |&(kernel, _)| kernel)
    }
}

/// Letter case means nothing, except in a character literal.
fn fold(text: &str) -> String {
    match text.as_bytes() {
        [b'\'', .., b'\''] => text.to_owned(),
        _ => text.to_uppercase(),
    }
}
