//! Which accesses can touch the same memory.
//!
//! In a private entry, Rust's borrows keep a written array apart from every other argument. The
//! public entry's arguments may overlap in any way.

use crate::ir::{AliasSet, ArrayId, Function, Kernel, Space};

/// For each array, whether nothing can write to it while the function runs.
pub(crate) fn read_only_arrays(kernel: &Kernel, function: &Function, exclusive: bool) -> Vec<bool> {
    let may_overlap = |space| space == Space::Global && !exclusive;
    let mut read_only: Vec<bool> = kernel
        .arrays
        .iter()
        .map(|array| !may_overlap(array.space))
        .collect();
    function.body.walk(&mut |inst| match inst.op.writes() {
        Some((_, Some(array))) => read_only[array.0 as usize] = false,
        Some((space, None)) => {
            for (array, read_only) in kernel.arrays.iter().zip(&mut read_only) {
                *read_only &= array.space != space || !array.writable;
            }
        }
        None => {}
    });
    read_only
}

pub(crate) struct Aliasing {
    exclusive: bool,
    read_only: Vec<bool>,
}

impl Aliasing {
    pub fn new(kernel: &Kernel, function: &Function, exclusive: bool) -> Aliasing {
        Aliasing {
            exclusive,
            read_only: read_only_arrays(kernel, function, exclusive),
        }
    }

    pub fn never_changes(&self, (_, array): AliasSet) -> bool {
        array.is_some_and(|array| self.read_only[array.0 as usize])
    }

    /// The array, if a write to any other that is known cannot change it.
    pub fn separate_array(&self, (space, array): AliasSet) -> Option<ArrayId> {
        array.filter(|_| self.exclusive || space != Space::Global)
    }

    /// Whether a write to one set can change the other.
    pub fn may_conflict(&self, a: AliasSet, b: AliasSet) -> bool {
        let are_apart = self
            .separate_array(a)
            .zip(self.separate_array(b))
            .is_some_and(|(a, b)| a != b);
        a.0 == b.0 && !are_apart && !self.never_changes(a) && !self.never_changes(b)
    }
}
