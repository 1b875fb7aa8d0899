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

    /// Unrolls a loop that changes the depth, which keeps addresses and tokens what they are. If
    /// that fails and the loop can spill, nothing is done, and `rolled_loop` must be asked again.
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
            self.control.loops.spilling.insert(key, ());
        } else {
            self.splice(region);
        }
        Ok(!has_failed)
    }

    /// Whether a loop has made more trips than could each change the depth of a dynamic stack.
    pub(super) fn is_too_long_to_unroll(&self, trips: u64) -> bool {
        self.code.stack_place.is_some()
            && !self.control.is_evaluating()
            && trips > limits::DYNAMIC_STACK_CELLS as u64
    }
}
