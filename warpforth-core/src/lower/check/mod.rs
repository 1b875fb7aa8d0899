//! Finds and words the mistakes that show on the stack.
//!
//! A lint is a mistake that still has a meaning, which `\! allow` can ask for. It rests on the
//! [sorts](super::sorts) of cells, which are definite only where the code leaves no doubt.

mod accesses;
mod depth;
mod describe;
mod loops;
mod operands;
mod reductions;

use super::calls::{CallStack, Names};
use super::cell::Cell;
use super::control::Control;
use super::emit::Emitter;
use super::fuel::{Fuel, Work};
use super::input::Input;
use super::sorts::Mixtures;
use super::stack::State;
use crate::diagnostic::{Diagnostic, Lint, quote};
use crate::source::Span;

pub(super) use depth::suggest_dynamic_stack;

/// A view of the walk at the current word.
#[derive(Clone, Copy)]
pub(super) struct Checker<'l> {
    pub input: &'l Input<'l>,
    pub code: &'l Emitter,
    pub state: &'l State,
    pub calls: &'l CallStack<'l>,
    pub names: &'l Names,
    pub control: &'l Control,
    pub mixtures: &'l Mixtures,
}

/// What a lint has found.
#[derive(Default)]
pub(super) struct Finding {
    /// `None` if the kernel allows it.
    pub diagnostic: Option<Box<Diagnostic>>,
    /// The word that made the cell at fault, which is blamed only once.
    pub culprit: Option<Span>,
    /// Whether the cells may all be right, and only in the wrong order.
    pub blames_order: bool,
    /// Whether it shows only in the first round of a loop, and so must outlast that.
    pub is_lasting: bool,
}

impl Checker<'_> {
    /// The current word in quotes or, for `EXECUTE`, the built-in one that it runs.
    fn word(&self) -> String {
        let ticked = self
            .calls
            .ticked
            .filter(|ticked| ticked.1 == self.calls.word);
        quote(ticked.map_or(self.input.text(self.calls.word), |ticked| ticked.0))
    }

    /// `make` is spared if the kernel allows the lint.
    fn find(&self, lint: Lint, make: impl FnOnce() -> Diagnostic) -> Finding {
        let is_allowed = self.input.declarations.allows(lint.name());
        Finding {
            diagnostic: (!is_allowed).then(|| Box::new(make())),
            ..Finding::default()
        }
    }

    /// A lint's error in the current word that is the fault of one operand.
    fn refuse(&self, lint: Lint, cell: Cell, problem: &str) -> Diagnostic {
        let message = format!("{} {problem}", self.word());
        self.label_cell(Diagnostic::refusal(lint, self.calls.word, message), cell)
    }

    /// An error in the current word that is the fault of one operand.
    pub fn operand_error(&self, cell: Cell, problem: &str) -> Diagnostic {
        let message = format!("{} {problem}", self.word());
        self.label_cell(Diagnostic::error(self.calls.word, message), cell)
    }

    /// The value of an operand that must be constant; `what` names it.
    pub fn expect_constant(&self, cell: Cell, what: &str) -> Result<i64, Box<Diagnostic>> {
        self.code.constant(cell).ok_or_else(|| {
            let message = format!("{} needs {what} that is known at compile time", self.word());
            let error = Diagnostic::error(self.calls.word, message);
            error
                .label(cell.origin, "this is known only at run time")
                .into()
        })
    }

    /// Whether a fault that constants make certain here is a mistake. Under a run-time test, a
    /// generic word or an unrolled trip may well hold one that is never reached.
    pub fn is_surely_meant(&self) -> bool {
        let is_written_out = self.calls.is_outermost() && !self.control.is_unrolling();
        is_written_out || self.control.is_unconditional()
    }

    /// Points at the outermost word, since no single inner one is to blame.
    pub fn too_large(&self, fuel: &Fuel) -> Diagnostic {
        let frames = &self.calls.frames;
        let span = frames
            .iter()
            .find_map(|frame| frame.call)
            .unwrap_or(self.calls.word);
        let amount: fn(Work) -> (u64, &'static str) = match fuel.burnt > fuel.budget.steps {
            true => |work| (work.steps, "words"),
            false => |work| (work.operations as u64, "operations"),
        };
        let is_copying =
            self.control.is_unrolling() || frames.iter().skip(1).any(|frame| !frame.is_prelude);
        let (doing, limit, help) = match is_copying {
            _ if !self.input.is_alone() && amount(fuel.budget) < amount(Work::KERNEL) => (
                "with this kernel, the file",
                Work::FILE,
                "unroll less, or move some of its kernels to another file",
            ),
            _ if self.control.is_evaluating() => (
                "evaluating this at compile time",
                Work::KERNEL,
                "check that its loops end, or compute the value in Rust",
            ),
            false => (
                "here the kernel",
                Work::KERNEL,
                "put code that repeats in a loop, or split the kernel in two",
            ),
            true => (
                "inlining and unrolling this",
                Work::KERNEL,
                "every call is a copy of its definition: call it from a loop that is not unrolled",
            ),
        };
        let (limit, unit) = amount(limit);
        Diagnostic::error(
            span,
            format!("{doing} goes past the limit of {limit} {unit}"),
        )
        .help(help)
    }
}
