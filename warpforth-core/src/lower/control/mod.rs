//! Branches, blocks and loops, and the joins where their paths meet.

mod begin;
mod block;
mod branch;
mod counted;
mod join;
mod loops;
mod paths;
mod retry;
mod summaries;
mod unroll;

use std::mem::take;

use crate::ir::{Exit, Region, Target};
use paths::OpenLabel;
use summaries::Loops;

pub(super) use paths::{Path, PathEnd};

/// The control structures that are open around the current word.
#[derive(Default)]
pub(super) struct Control {
    /// How the current region ends, once nothing more in it can run.
    pub exit: Option<Exit>,
    /// How many structures of any kind are open.
    pub nesting: usize,
    /// The conditions that were open at the innermost `[`. Inside one, every loop is unrolled.
    pub bracket: Option<Conditions>,
    labels: Vec<OpenLabel>,
    /// The breaks whose labels are still open.
    breaks: Vec<Path>,
    /// For each break, the code and the values that its join has turned out to need.
    patches: Vec<Region>,
    /// How many run-time branches are open.
    branches: usize,
    loops: Loops,
    epochs: u32,
}

/// How many run-time branches and early exits could keep a word from running.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Conditions {
    branches: usize,
    breaks: usize,
}

impl Control {
    pub fn new(is_evaluating: bool) -> Control {
        Control {
            bracket: is_evaluating.then(Conditions::default),
            ..Control::default()
        }
    }

    fn conditions(&self) -> Conditions {
        Conditions {
            branches: self.branches,
            breaks: self.breaks.len(),
        }
    }

    /// Starts compile-time evaluation, and gives what `bracket` must be afterwards.
    pub fn open_bracket(&mut self) -> Option<Conditions> {
        self.bracket.replace(self.conditions())
    }

    pub fn is_evaluating(&self) -> bool {
        self.bracket.is_some()
    }

    pub fn is_unrolling(&self) -> bool {
        self.loops.unrolled > 0
    }

    /// Whether every thread runs the current word.
    pub fn is_unconditional(&self) -> bool {
        self.conditions() == Conditions::default()
    }

    /// Whether the current word is certain to run, in the kernel or at compile time.
    pub fn is_certain(&self) -> bool {
        self.conditions() == self.bracket.unwrap_or_default()
    }

    /// A new value for [`State::epoch`](super::stack::State::epoch).
    pub fn next_epoch(&mut self) -> u32 {
        self.epochs += 1;
        self.epochs
    }

    /// Completes each break. Until its join is made, its only value is the index of its patch.
    pub fn patch_breaks(&mut self, region: &mut Region) {
        for inner in region.insts.iter_mut().flat_map(|inst| &mut inst.regions) {
            self.patch_breaks(inner);
        }
        if let Target::Break(_) = region.exit.target {
            let patch = take(&mut self.patches[region.exit.values[0].index()]);
            region.insts.extend(patch.insts);
            region.exit.values = patch.exit.values;
        }
    }
}
