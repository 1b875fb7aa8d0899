//! What the words work on: one thread, and what it shares with the others.

use super::Element;
use super::header::{Header, Math};
use super::memory::{Array, Cell, Party};
use super::reduce::Combine;

pub(super) struct Machine<'a, 'h> {
    pub world: &'a mut World<'h>,
    pub thread: &'a mut Thread,
}

/// What the threads of a launch share.
pub(super) struct World<'a> {
    pub header: &'a Header,
    /// One for each declaration.
    pub arrays: Vec<Array>,
    pub grid: [i64; 3],
    pub block: [i64; 3],
    pub fuel: u32,
    pub needs_ieee: bool,
    pub atomics: Atomics,
    pub fault_lines: Vec<u32>,
    pub threads_met: bool,
}

/// What a launch's atomic words have done so far.
#[derive(Default)]
pub(super) struct Atomics {
    pub operation: Option<Combine>,
    pub first_addend: Option<f64>,
    pub addends_differ: bool,
    /// Whether some sum of floats might round in another order.
    pub may_round: bool,
}

#[derive(Clone, Default)]
pub(super) struct Thread {
    pub position: Position,
    pub stack: Vec<Cell>,
    pub return_stack: Vec<Cell>,
    /// The index of each running loop, and that index less the limit.
    pub loops: Vec<(Cell, i64)>,
    pub slots: Vec<Cell>,
    pub private: Vec<Array>,
    /// Those of the running `IN-F32`, `FAST-MATH` and `STRICT-MATH`, innermost last.
    pub modes: Vec<Mode>,
    /// The last product that was too large for an offset, as it wrapped.
    pub far_product: Option<i64>,
    /// The operation to run next.
    pub next: usize,
    pub calls: Vec<usize>,
}

/// Where a thread stands in its launch. An index under `threads` is a block of one thread.
#[derive(Clone, Copy, Default)]
pub(super) struct Position {
    pub thread: [i64; 3],
    pub block: [i64; 3],
    pub party: Party,
}

/// How float words compute.
#[derive(Clone, Copy)]
pub(super) struct Mode {
    /// The width of their arithmetic. Cells keep the kernel's.
    pub width: Element,
    pub math: Math,
}
