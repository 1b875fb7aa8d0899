//! The paths that meet at a join, and the cells that they carry into it.

use crate::ir::{self, Region, Type};
use crate::lower::cell::Cell;
use crate::lower::emit::{Mark, Shape};
use crate::lower::stack::State;
use crate::source::Span;
use crate::syntax::Label;

/// Where paths that will meet again began.
pub(super) struct Fork {
    pub mark: Mark,
    pub state: State,
}

/// One way into a join.
pub(crate) struct Path {
    pub state: State,
    /// The code at its end, to which the join adds conversions and the values passed.
    pub region: Region,
    pub end: PathEnd,
}

#[derive(Clone, Copy)]
pub(crate) enum PathEnd {
    /// The arm of a branch that runs when the flag has this truth.
    Arm(bool),
    /// The end of a block.
    End,
    Break(Break),
}

#[derive(Clone, Copy)]
pub(crate) struct Break {
    pub word: Span,
    /// The position of its label among the open ones.
    pub label: usize,
    /// Where its region goes among the patches.
    pub patch: usize,
}

/// A cell that is passed along as SSA values.
#[derive(Clone, Copy)]
pub(super) struct Carried {
    pub position: usize,
    pub shape: Shape,
    /// The cell, of those that meet, whose sort and origin the result takes.
    pub model: Cell,
}

impl PartialEq for Carried {
    fn eq(&self, other: &Carried) -> bool {
        let key = |each: &Carried| (each.position, each.shape, each.model.sort);
        key(self) == key(other)
    }
}

pub(super) fn types(carried: &[Carried]) -> Vec<Type> {
    carried
        .iter()
        .flat_map(|each| each.shape.types())
        .copied()
        .collect()
}

/// A structure that a break can leave.
pub(super) struct OpenLabel {
    pub label: Label,
    pub ir: ir::Label,
    pub fork: Fork,
    /// How many breaks were pending when it began.
    pub breaks: usize,
    /// The state at a break to it that a constant flag has ruled out.
    pub missed: Option<State>,
}
