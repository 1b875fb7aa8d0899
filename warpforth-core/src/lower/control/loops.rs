//! Finds the cells that a loop carries from trip to trip, as a fixpoint.
//!
//! The first round lowers the body as if it changed nothing, so that the cells which it only reads
//! stay constants, tokens and known addresses. The cells that differ at the end of the trip become
//! loop parameters, and the body is lowered again, until a round changes nothing. Shapes and sorts
//! only widen, so that ends.
//!
//! Only the outermost loop repeats. An inner one records its result for the next round and goes on,
//! so a nest of any depth takes two or three rounds in all.

use std::mem::take;

use super::paths::{self, Carried};
use super::summaries::{Summary, Unbalanced};
use crate::hash::mix;
use crate::ir::Value;
use crate::limits;
use crate::lower::calls::site_key;
use crate::lower::cell::{Cell, Kind};
use crate::lower::emit::{Mark, Shape};
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::stack::State;
use crate::source::Span;

/// If each trip copies `b` to `c` and `a` to `b`, a change in the sort of `a` reaches one more cell
/// in each round, so a long chain takes many. Only lints read sorts, so they are frozen after this
/// many rounds.
const ROUNDS_FOR_SORTS: u32 = 16;

/// One lowering of a loop's body.
pub(super) struct Round {
    summary: Summary,
    /// The cells before the loop, and at the start of a trip.
    entry: State,
    header: State,
    /// The cells that this round's IR carries: the summary's, as the round began.
    pub carried: Vec<Carried>,
    /// Whether the round has changed the summary, so that its IR is wrong.
    pub has_changed: bool,
    can_unroll: bool,
    /// The state at the end of a trip, if it is not as deep as at the start.
    unbalanced: Option<State>,
}

impl Lowerer<'_> {
    /// Lowers a loop without unrolling it. If a trip changes the stack's depth, this emits nothing
    /// and returns why.
    pub(super) fn rolled_loop(
        &mut self,
        site: Span,
        can_unroll: bool,
        mut lower: impl FnMut(&mut Self, &mut Round) -> Step,
    ) -> Step<Option<Unbalanced>> {
        let (loop_key, loops) = (self.loop_key(site), &self.control.loops);
        let can_unroll = can_unroll && !loops.spilling.contains(&loop_key);
        if let Some(unbalanced) = loops.unbalanced.get(&loop_key).filter(|_| can_unroll) {
            return Ok(Some(unbalanced.clone()));
        }
        let key = mix(loop_key, loops.trips);
        let checkpoint = self.checkpoint();
        loop {
            self.fuel.burn(limits::STEPS_PER_STRUCTURE);
            self.code.ir.begin(&[]);
            let mut round = self.start_round(key, can_unroll);
            self.control.loops.rolled += 1;
            self.inside(|this| lower(this, &mut round))?;
            self.control.loops.rolled -= 1;

            let is_outermost = self.control.loops.rolled == 0;
            let inner_has_changed = is_outermost && take(&mut self.control.loops.inner_has_changed);
            // An inner loop can leave its next round to the outermost one, unless this round found
            // no way out of it: the code that follows would then be skipped.
            let can_wait = !is_outermost && self.control.exit.is_none();
            let is_done = round.unbalanced.is_none()
                && !inner_has_changed
                && (!round.has_changed || can_wait);
            if is_done && round.has_changed {
                self.control.loops.inner_has_changed = true;
                self.invalidate_carried(&round);
            }
            let region = self.end_region();
            self.control.loops.summaries.insert(key, round.summary);
            if is_done {
                self.splice(region);
                return Ok(None);
            }

            self.go_back(&checkpoint);
            if let Some(after) = round.unbalanced {
                let unbalanced = Unbalanced {
                    error: self.checker().unbalanced_loop(&round.header, &after),
                    can_spill: self.can_spill(&round.header, &after),
                };
                self.control
                    .loops
                    .unbalanced
                    .insert(loop_key, unbalanced.clone());
                return Ok(Some(unbalanced));
            }
        }
    }

    fn can_spill(&self, header: &State, end: &State) -> bool {
        self.code.stack_array.is_some() && end.returns.len() == header.returns.len()
    }

    pub(super) fn loop_key(&self, site: Span) -> u64 {
        mix(self.calls.context, site_key(site))
    }

    fn start_round(&mut self, key: u64, can_unroll: bool) -> Round {
        let mut summary = self
            .control
            .loops
            .summaries
            .remove(&key)
            .unwrap_or_default();
        if summary.spills {
            self.spill(0);
        }
        let entry = self.state.clone();
        summary.carried.retain(|each| each.position < entry.len());
        for each in &mut summary.carried {
            let cell = entry[each.position];
            each.shape = self.code.widen(each.shape, cell, cell);
            each.model = self.mixtures.meet(&self.code, each.model, cell);
        }
        Round {
            carried: summary.carried.clone(),
            summary,
            entry,
            header: State::default(),
            has_changed: false,
            can_unroll,
            unbalanced: None,
        }
    }

    /// Starts a trip, with the region's parameters in the carried cells.
    pub(super) fn start_trip(&mut self, round: &mut Round, params: Vec<Value>) {
        self.receive(&round.carried, params);
        round.header = self.state.clone();
    }

    /// Revises the summary at the end of a trip, if that can be reached, and gives the values for
    /// the next trip.
    pub(super) fn end_trip(&mut self, round: &mut Round) -> Option<Vec<Value>> {
        if self.control.exit.is_some() {
            return None;
        }
        if round.summary.spills {
            self.spill(0);
        }
        if self.state.epoch != round.header.epoch || !self.state.is_as_deep_as(&round.header) {
            self.unbalanced_trip(round);
        } else {
            self.revise(round);
        }
        Some(match round.has_changed {
            true => self.code.unknown_values(&paths::types(&round.carried)),
            false => self.pass(&round.carried),
        })
    }

    /// Sets the state after a counted loop, with its results in the carried cells.
    pub(super) fn finish_round(&mut self, round: &Round, results: Vec<Value>) {
        if round.has_changed {
            self.state = round.header.clone();
            for each in &round.summary.carried {
                self.state[each.position] = round.entry[each.position];
            }
        } else if self.state.epoch == round.header.epoch {
            // The loop runs at least once, so the sorts before it do not matter after it.
            let mut carried = round.carried.clone();
            for each in &mut carried {
                let last = self.state[each.position];
                each.model = self.mixtures.meet(&self.code, last, last);
            }
            self.receive(&carried, results);
        }
    }

    fn unbalanced_trip(&mut self, round: &mut Round) {
        let end = std::mem::replace(&mut self.state, round.header.clone());
        if end.epoch != round.header.epoch {
            let poison = vec![self.poison(); self.state.stack.len()];
            self.fuel.burn(poison.len());
            self.state.stack.clear();
            self.state.stack.extend(&poison);
            (self.state.epoch, self.state.is_lost) = (end.epoch, true);
        } else if self.can_spill(&round.header, &end)
            && (!round.can_unroll || end.has_spilled_since(&round.header))
        {
            (round.summary.spills, round.has_changed) = (true, true);
        } else {
            round.unbalanced = Some(end);
        }
    }

    /// Widens the summary to cover the cells at the end of a trip.
    fn revise(&mut self, round: &mut Round) {
        let mut positions: Vec<usize> = round.carried.iter().map(|each| each.position).collect();
        self.state.changes_from(&round.header, &mut positions);
        positions.sort();
        positions.dedup();
        self.fuel.burn(2 * positions.len());

        let follows_sorts =
            round.summary.revisions < ROUNDS_FOR_SORTS && !self.fuel.is_half_spent();
        let mut known = round.carried.iter().peekable();
        round.summary.carried.clear();
        for position in positions {
            let (entry, end) = (round.entry[position], self.state[position]);
            let (shape, model) = match known.next_if(|each| each.position == position) {
                Some(old) if follows_sorts => {
                    (old.shape, self.mixtures.meet(&self.code, old.model, end))
                }
                Some(old) => (old.shape, old.model),
                None if self.is_invariant(round.header[position], end) => continue,
                None => {
                    let seed = self.code.seed(&[entry, end], Mark::EVERYTHING);
                    (
                        self.code.widen(seed, entry, entry),
                        self.mixtures.meet(&self.code, entry, end),
                    )
                }
            };
            let shape = self.code.widen(shape, entry, end);
            round.summary.carried.push(Carried {
                position,
                shape,
                model,
            });
        }
        round.has_changed = round.summary.carried != round.carried;
        round.summary.revisions += u32::from(round.has_changed);
    }

    /// Whether a trip has left a cell as it was.
    ///
    /// A constant counts as changed if an equal one from another word has replaced it. Cells that
    /// all start at zero and shift along by one in each trip are then all carried after the first
    /// round, instead of one more in each round.
    fn is_invariant(&self, start: Cell, end: Cell) -> bool {
        let is_same = match start.kind {
            Kind::Contents => start.sort == end.sort,
            kind => {
                kind == end.kind
                    && (start.origin == end.origin || self.code.constant(start).is_none())
            }
        };
        is_same || start.is_poison() || end.is_poison()
    }

    /// Puts fresh values in the cells that an inner loop has just been found to carry. The
    /// enclosing loops then see those cells change in this round, instead of the next.
    fn invalidate_carried(&mut self, round: &Round) {
        let is_stale = |each: &&Carried| {
            each.position < self.state.len()
                && self.state[each.position].kind == round.entry[each.position].kind
                && each.shape != Shape::Token
        };
        let stale: Vec<Carried> = round
            .summary
            .carried
            .iter()
            .filter(is_stale)
            .copied()
            .collect();
        let values = self.code.unknown_values(&paths::types(&stale));
        self.receive(&stale, values);
    }
}
