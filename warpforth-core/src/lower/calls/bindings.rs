//! What the entries of the dictionary stand for in one kernel.

use std::ops::{Index, IndexMut};

use crate::hash::{Map, Set};
use crate::ir::ArrayId;
use crate::lower::cell::Cell;
use crate::syntax::EntryId;

#[derive(Default)]
pub(crate) struct Names {
    bindings: Vec<Binding>,
    pub is_called: Vec<bool>,
    /// For each `VARIABLE`, the position in the state's variables of the sort that it holds.
    pub contents: Map<ArrayId, usize>,
    /// The positions of the variables that have been read by name since they were last set.
    pub read: Set<usize>,
}

/// What an entry that is data stands for.
#[derive(Clone, Copy)]
pub(crate) enum Binding {
    /// Its declaration had an error, or it is not data.
    None,
    /// The body has not yet reached the `CONSTANT`, the `VALUE` or the `ALLOT` that makes it.
    Pending {
        variable: Option<usize>,
    },
    Fixed(Cell),
    /// The position in the state's variables.
    Variable(usize),
}

impl Names {
    pub fn new(is_called: Vec<bool>) -> Names {
        Names {
            bindings: vec![Binding::None; is_called.len()],
            is_called,
            ..Names::default()
        }
    }

    /// Whether an entry is a `VALUE` or a scalar parameter.
    pub fn is_assignable(&self, index: usize) -> bool {
        matches!(self.bindings.get(index), Some(Binding::Variable(_)))
    }
}

impl Index<EntryId> for Names {
    type Output = Binding;

    fn index(&self, id: EntryId) -> &Binding {
        &self.bindings[id.index()]
    }
}

impl IndexMut<EntryId> for Names {
    fn index_mut(&mut self, id: EntryId) -> &mut Binding {
        &mut self.bindings[id.index()]
    }
}
