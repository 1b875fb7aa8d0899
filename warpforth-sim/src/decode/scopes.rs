//! The names declared inside an entry, in nested `{ }` scopes.

use std::collections::HashMap;

use crate::program::{Pc, Virtual};
use crate::syntax::{At, Parsed, Token, Variable, declared_twice};
use crate::types::{Class, Type};

/// Bounds the cost of looking a name up.
const MAX_DEPTH: usize = 64;

#[derive(Clone, Copy)]
pub(super) enum Meaning {
    Register(Virtual),
    /// Its first word among the launch's parameters.
    Param(usize, Type),
    Variable(Variable),
    Label(Pc),
}

/// Closed scopes are kept, because branches are resolved at the end.
pub(crate) struct Scopes<'a> {
    all: Vec<Scope<'a>>,
    current: ScopeId,
}

pub(super) type ScopeId = usize;

#[derive(Default)]
struct Scope<'a> {
    parent: Option<ScopeId>,
    names: HashMap<&'a str, Meaning>,
    /// `%r<100>`, by prefix. A member enters `names` when it is first used.
    families: HashMap<&'a str, (u32, Class)>,
}

impl<'a> Scopes<'a> {
    pub(super) fn new() -> Self {
        Self {
            all: vec![Scope::default()],
            current: 0,
        }
    }

    pub(super) fn current(&self) -> ScopeId {
        self.current
    }

    pub fn open(&mut self, at: At) -> Parsed<()> {
        if self.outward(self.current).count() > MAX_DEPTH {
            return at.fail(format!("scopes nest more than {MAX_DEPTH} deep"));
        }
        self.all.push(Scope {
            parent: Some(self.current),
            ..Scope::default()
        });
        self.current = self.all.len() - 1;
        Ok(())
    }

    /// False if only the outermost scope is open.
    pub fn close(&mut self) -> bool {
        let parent = self.all[self.current].parent;
        self.current = parent.unwrap_or(self.current);
        parent.is_some()
    }

    pub(super) fn declare(&mut self, name: &'a str, at: At, meaning: Meaning) -> Parsed<()> {
        match self.all[self.current].names.insert(name, meaning) {
            Some(_) => declared_twice(name, at),
            None => Ok(()),
        }
    }

    pub fn declare_family(&mut self, prefix: Token<'a>, count: u32, class: Class) -> Parsed<()> {
        match self.all[self.current]
            .families
            .insert(prefix.text, (count, class))
        {
            Some(_) => declared_twice(prefix.text, prefix.at),
            None => Ok(()),
        }
    }

    /// Looks `name` up from the current scope. `create` makes a family's member on its first use.
    pub(super) fn find(
        &mut self,
        name: &'a str,
        create: impl FnOnce(Class) -> Virtual,
    ) -> Option<Meaning> {
        let mut scope = &mut self.all[self.current];
        loop {
            if let Some(&meaning) = scope.names.get(name) {
                return Some(meaning);
            }
            if let Some(class) = scope.family_of(name) {
                return Some(
                    *scope
                        .names
                        .entry(name)
                        .or_insert(Meaning::Register(create(class))),
                );
            }
            let parent = scope.parent?;
            scope = &mut self.all[parent];
        }
    }

    pub(super) fn label(&self, from: ScopeId, name: &str) -> Option<Pc> {
        match self.outward(from).find_map(|scope| scope.names.get(name))? {
            Meaning::Label(pc) => Some(*pc),
            _ => None,
        }
    }

    fn outward(&self, from: ScopeId) -> impl Iterator<Item = &Scope<'a>> {
        std::iter::successors(Some(&self.all[from]), |scope| {
            Some(&self.all[scope.parent?])
        })
    }
}

impl Scope<'_> {
    fn family_of(&self, name: &str) -> Option<Class> {
        let prefix = name.trim_end_matches(|c: char| c.is_ascii_digit());
        let &(count, class) = self.families.get(prefix)?;
        (name[prefix.len()..].parse::<u32>().ok()? < count).then_some(class)
    }
}
