//! The state of writing one entry point, which the other files share.

use super::arena::Arena;
use super::code::{Code, Variable};
use super::module::{Id, Val};
use crate::analysis::uniformity::Construct;
use crate::ir::{Function, Label};

/// What a module may assume of the device, beyond what its kernel cannot do without.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Environment {
    /// Subgroups are warps.
    pub warps: bool,
    /// Floats in global memory can be added atomically.
    pub float_atomics: bool,
}

/// An entry point under construction.
pub(super) struct Writer<'a> {
    pub code: Code<'a>,
    pub function: &'a Function,
    pub environment: Environment,
    /// For each `if`, block and loop, in the order in which they begin.
    pub constructs: Vec<Construct>,
    pub next_construct: usize,
    /// The constructs that are open, outermost first.
    pub frames: Vec<Frame>,
    /// Zero while the thread runs. Else the point where it will run again, which it is breaking out
    /// to or is parked until.
    pub bound_for: Variable,
    pub has_fences: bool,
    pub inputs: Inputs,
    pub memory: Memory,
    pub scratch: Scratch,
    /// `None` if the entry has no checks.
    pub faults: Option<Faults>,
    /// Counts the trips of loops that may never end, in a safe entry without checks.
    pub unpolled_trips: Option<Variable>,
    pub values: Vec<Option<Val>>,
}

/// An open construct.
#[derive(Default)]
pub(super) struct Frame {
    pub label: Option<Label>,
    /// The value of `bound_for` that means its end. The next number is its own too.
    pub end: u64,
    pub results: Vec<Variable>,
    /// Where its regions' yields go: its results, or a loop's parameters.
    pub yields: Vec<Variable>,
    /// The merge block, if it is a SPIR-V loop that a branch can leave.
    pub merge: Option<Id>,
    pub predicated: bool,
    /// Whether a thread can be bound for its end.
    pub awaited: bool,
    /// Whether a thread can come out of it bound for somewhere further.
    pub passed_through: bool,
}

/// A thread's variables for faults.
#[derive(Clone, Copy)]
pub(super) struct Faults {
    pub alive: Variable,
    /// As in the report; zero unless this thread was the first to fault.
    pub site: Variable,
    /// A failed check's two operands and its array.
    pub details: [Variable; 3],
    /// Trips of the loops that threads leave one by one.
    pub own_trips: Variable,
    /// Trips of the loops that the block leaves together, so the same in every thread.
    pub block_trips: Variable,
    /// Whether the block has agreed to leave all its loops.
    pub block_stopped: Variable,
}

pub(super) struct Inputs {
    /// The thread's row-major position in its block.
    pub position: Val,
    /// Zero, to add to the address of a load. Lavapipe makes a load whose address is the same in
    /// all threads without asking whether any has reached it. There, this zero looks different in
    /// each; other drivers fold it away.
    pub scattered_zero: Val,
    pub push_constants: Id,
    /// How many cells are push constants.
    pub pushed: u32,
    pub first_derived: u32,
}

/// The arrays that hold an entry's shared and private memory.
pub(super) struct Memory {
    pub shared: Option<Arena>,
    pub private: Option<Arena>,
    /// Whether one thread may read what another wrote.
    pub communicates: bool,
    /// For each array, whether nothing can write to it.
    pub read_only: Vec<bool>,
    /// For each value, whether a safe access depends on it. Empty if the entry is not safe.
    pub address_inputs: Vec<bool>,
}

/// The shared memory that the back end itself uses, declared on first use.
#[derive(Default)]
pub(super) struct Scratch {
    pub board: Option<Board>,
    /// One word, for votes of the block.
    pub ballot_box: Option<Id>,
}

/// Two rows with a word for each thread. They are used in turn, so that one barrier is enough for
/// an exchange: by the time a row is written again, everyone has been to the barrier of the other.
#[derive(Clone, Copy)]
pub(super) struct Board {
    pub words: Id,
    /// The index of the row last written: zero, or the number of threads.
    pub row: Variable,
}
