//! Counted loops that go the wrong way.

use super::{Checker, Finding};
use crate::diagnostic::{Diagnostic, Lint};
use crate::lower::cell::Cell;
use crate::syntax::{Do, Start};

impl Checker<'_> {
    /// Checks for bounds in the order of Rust's `0..n`.
    pub fn order_of_bounds(
        &self,
        counted: &Do,
        bounds @ [limit, start]: [Cell; 2],
    ) -> Option<Finding> {
        if self.code.constant(limit) != Some(0) || counted.takes_step || self.calls.in_prelude() {
            return None;
        }
        // A generic word may be given no trips, so only bounds written in place count.
        let word = self.calls.word;
        let is_before = limit.origin.file == word.file && limit.origin < word;
        let written = is_before.then(|| self.input.text(limit.origin.to(word)))?;
        let ["0", start_name, _] = written.split_whitespace().take(4).collect::<Vec<_>>()[..]
        else {
            return None;
        };
        let is_swapped = match self.code.constant(start) {
            // Without a test before the first trip, such a loop is endless instead.
            Some(start) => {
                start > 0 && counted.start == Start::IfLess && start_name == start.to_string()
            }
            None => self.is_size(start_name),
        };
        let message = "the bounds of this loop seem to be swapped";
        is_swapped.then(|| self.bad_bounds(Lint::SwappedBounds, message, bounds))
    }

    /// Checks a loop that has no other way out, given how far its limit is from its start.
    pub fn progress(
        &self,
        bounds: [Cell; 2],
        distance: Option<i64>,
        step: Option<i64>,
    ) -> Option<Finding> {
        let is_endless = step? == 0 || (distance? > 0) != (step? > 0);
        let message = "this loop never reaches its limit, unless its index wraps round";
        (is_endless && self.is_surely_meant())
            .then(|| self.bad_bounds(Lint::EndlessLoop, message, bounds))
    }

    fn bad_bounds(&self, lint: Lint, message: &str, [limit, start]: [Cell; 2]) -> Finding {
        self.find(lint, || {
            Diagnostic::refusal(lint, self.calls.word, message)
                .label(
                    limit.origin,
                    format!("the limit is {}", self.describe(limit)),
                )
                .label(
                    start.origin,
                    format!("the start is {}", self.describe(start)),
                )
                .help(
                    "the limit comes first, as in `10 0 DO`; `+DO` skips a loop that has no trips",
                )
        })
    }

    /// Whether a name is a bound extent or part of an extent, and so hardly negative.
    fn is_size(&self, name: &str) -> bool {
        let declarations = self.input.declarations;
        let mut sizes = declarations
            .bound
            .iter()
            .chain(&declarations.used_in_extents);
        sizes.any(|&id| {
            self.input
                .dictionary
                .entry(id)
                .name
                .eq_ignore_ascii_case(name)
        })
    }
}
