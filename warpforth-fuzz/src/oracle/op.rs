//! The threaded code that a program becomes.

use super::memory::Cell;
use super::state::{Machine, Thread};
use super::{Element, Step};

/// A program's operations, each with its line. The body starts at the first.
pub(crate) struct Code {
    pub(super) ops: Vec<(Op, u32)>,
    /// The slots are the declarations, the bound extents, and then the program's own names.
    pub(super) slots: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Op {
    Push(Cell),
    Primitive(Primitive),
    /// A word such as `I32@`, or with `None` the last step of `TH@`.
    Load(Option<Element>),
    Store(Option<Element>),
    Get(usize),
    Set(usize),
    /// Gives a slot the address of a new, unwritten cell.
    Variable(usize),
    /// Passes the cell below `depth` others through a register.
    Convert {
        depth: usize,
        register: Register,
    },
    Meet(Collective),
    Call(usize),
    Return,
    Jump(usize),
    JumpIfZero(usize),
    /// Starts a loop, or jumps past it if `skips` holds for the order of its index and its limit.
    Do {
        skips: fn(std::cmp::Ordering) -> bool,
        end: usize,
    },
    /// Takes the step.
    Loop(usize),
}

pub(super) type Primitive = fn(&mut Machine) -> Step;

/// What a block's threads do once all have arrived.
pub(super) type Collective = fn(&mut [Thread]) -> Step;

#[derive(Clone, Copy)]
pub(super) enum Register {
    Predicate,
    Number(Element),
}
