//! What the code at one place can use, and what is known there.

use super::declare::{Array, Declared, ScalarRole, kind_of};
use super::kind::Kind;
use super::size::Size;

#[derive(Clone, Default)]
pub(super) struct Scope {
    pub names: Vec<Name>,
    /// The declared arrays, and locals that hold one.
    pub arrays: Vec<Array>,
    pub indices: Vec<Index>,
    /// Pushes the index that no other thread has, below `Declared::count`.
    pub own: Option<String>,
    /// The cells that the enclosing statements keep on the stack.
    pub held: Vec<Kind>,
    /// For each enclosing `DO`, how many cells are held around it.
    pub counted_loops: Vec<usize>,
    /// How many loops of any kind enclose the place.
    pub loops: usize,
    /// What `EXIT` needs, where it is allowed.
    pub exit: Option<Exit>,
    pub can_leave: bool,
    /// Whether the shared array has been filled, and is not being written.
    pub can_read_tile: bool,
}

/// A word that pushes a number.
#[derive(Clone)]
pub(super) struct Name {
    pub text: String,
    pub kind: Kind,
    pub is_assignable: bool,
}

/// Forth that pushes a number from zero to just below a size.
#[derive(Clone)]
pub(super) struct Index {
    /// The index of a `DO` loop stands here as its [`loop_index`].
    pub text: String,
    pub below: Size,
}

/// What the enclosing word leaves on the stack.
#[derive(Clone, Default)]
pub(super) struct Exit {
    pub results: Vec<Kind>,
}

/// Stands for the index of the loop at this depth, which is `I`, `J` or `K` by where it is used.
pub(super) fn loop_index(depth: usize) -> String {
    format!("<loop{depth}>")
}

impl Scope {
    pub fn name(&mut self, text: &str, kind: Kind, is_assignable: bool) {
        self.names.push(Name {
            text: text.into(),
            kind,
            is_assignable,
        });
    }

    pub fn know(&mut self, text: impl Into<String>, below: &Size) {
        self.indices.push(Index {
            text: text.into(),
            below: below.clone(),
        });
    }

    /// Puts `I`, `J` and `K` in the place of each [`loop_index`].
    pub fn spell(&self, text: &str) -> String {
        let innermost_first = (0..self.counted_loops.len()).rev().zip(["I", "J", "K"]);
        innermost_first.fold(text.into(), |text, (depth, name)| {
            text.replace(&loop_index(depth), name)
        })
    }
}

impl Declared {
    /// What every word can use.
    pub fn scope(&self) -> Scope {
        let mut scope = Scope {
            arrays: self.arrays.clone(),
            ..Scope::default()
        };
        for scalar in &self.scalars {
            if !matches!(scalar.role, ScalarRole::Reduce(_)) {
                scope.name(scalar.name, kind_of(scalar.element), scalar.name == "E");
            }
        }
        if self.shape.is_flat() {
            scope.name("N", Kind::Integer, false);
        }
        if self.shape.is_threads() {
            self.own(&mut scope, "GLOBAL-ID", ["GLOBAL-X", "GLOBAL-Y"]);
        } else {
            scope.know("TID-X", &self.block_size(0));
            scope.know("BID-X", &Size::named("GDIM-X"));
            scope.know("LANE-ID", &Size::Number(32));
        }
        scope
    }

    /// Records that an index, which stands for this column and row, is the thread's own.
    pub fn own(&self, scope: &mut Scope, index: &str, [x, y]: [&str; 2]) {
        scope.own = Some(index.into());
        scope.know(index, &self.count);
        if !self.shape.is_flat() {
            scope.know(x, &Size::named("W"));
            scope.know(y, &Size::named("H"));
        }
    }
}

/// A definition that has been written.
#[derive(Clone)]
pub(super) struct Word {
    pub name: String,
    pub inputs: Vec<Kind>,
    pub result: Kind,
}
