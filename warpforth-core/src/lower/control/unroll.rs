//! Runs loops trip by trip.

use crate::hash::mix;
use crate::limits;
use crate::lower::lowerer::{Lowerer, Step};
use crate::source::Span;

impl Lowerer<'_> {
    /// Runs `trip`, with its number from 1, until it says to stop or its end is unreachable.
    pub(super) fn unroll(&mut self, mut trip: impl FnMut(&mut Self, u64) -> Step<bool>) -> Step {
        let outer_trips = self.control.loops.trips;
        self.control.loops.unrolled += 1;
        for number in 1.. {
            self.spend(1)?;
            self.control.loops.trips = mix(outer_trips, number);
            if !trip(self, number)? || self.control.exit.is_some() {
                break;
            }
        }
        self.control.loops.unrolled -= 1;
        self.control.loops.trips = outer_trips;
        Ok(())
    }

    /// Unrolls a loop that changes the stack's depth. That is tried before spilling the stack,
    /// which would reduce addresses and tokens to bits. If it fails and the loop can spill, this
    /// emits nothing and returns false, and the caller lowers the loop with `rolled_loop` again.
    pub(super) fn try_unrolling(
        &mut self,
        site: Span,
        can_spill: bool,
        unroll: impl FnOnce(&mut Self) -> Step,
    ) -> Step<bool> {
        if !can_spill {
            return unroll(self).map(|()| true);
        }
        let checkpoint = self.checkpoint();
        self.code.ir.begin(&[]);
        self.inside(unroll)?;
        let region = self.end_region();
        let has_failed = self.reporter.has_failed_since(checkpoint.diagnostics);
        if has_failed {
            self.go_back(&checkpoint);
            let key = self.loop_key(site);
            self.control.loops.spilling.insert(key);
        } else {
            self.splice(region);
        }
        Ok(!has_failed)
    }

    /// Whether to give up unrolling under `stack dynamic`, and keep the stack in memory instead: a
    /// loop is unrolled for at most as many trips as that stack has cells.
    pub(super) fn is_too_long_to_unroll(&self, trips: u64) -> bool {
        self.code.stack_array.is_some()
            && !self.control.is_evaluating()
            && trips > limits::DYNAMIC_STACK_CELLS as u64
    }
}
