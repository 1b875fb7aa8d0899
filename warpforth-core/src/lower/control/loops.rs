//! Finds out what a loop carries from trip to trip.
//!
//! A loop is first lowered as if it changed nothing, so that the cells which it only reads stay
//! constants, tokens and known addresses. What it turns out to change is remembered, and it is
//! lowered again. Only the outermost loop retries: the inner ones note what they learn and go on,
//! so a nest of any depth takes two or three passes in all.

use std::mem::take;

use super::join::{self, Carried};
use super::shape::{Mark, Shape};
use crate::diagnostic::Diagnostic;
use crate::hash::{Map, mix};
use crate::ir::Value;
use crate::limits;
use crate::lower::calls::site_key;
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::stack::{Cell, Hint, Kind, State};
use crate::source::Span;

#[derive(Default)]
pub(crate) struct Loops {
    /// By loop, calls and trips of the unrolled loops around it.
    facts: Map<u64, Facts>,
    /// The loops, by their calls alone, that were found to change the depth. Trying each only once
    /// keeps a nest of them from taking exponential time.
    unbalanced: Map<u64, Unbalanced>,
    /// Those that use the stack in memory after all, since they could not be unrolled.
    pub(super) spilling: Map<u64, ()>,
    /// A hash of which trip each open unrolled loop is on.
    pub(super) trips: u64,
    /// How many loops are open that are not unrolled, and how many that are.
    rolled: usize,
    pub unrolled: usize,
    /// Whether some loop has learnt something since the outermost began its pass.
    is_unsettled: bool,
}

#[derive(Clone, Default)]
struct Facts {
    /// Sorted by position.
    carried: Vec<Carried>,
    /// Whether a dynamic stack must be wholly in memory at the start of each trip.
    spills: bool,
    /// How many attempts have learnt something.
    lessons: u32,
}

/// A hint passes along a chain of cells one link to an attempt. Hints only feed warnings, so after
/// this many they are given up.
const LESSONS_FOR_HINTS: u32 = 4;

/// One attempt at a loop.
pub(super) struct Trial {
    facts: Facts,
    /// The cells before the loop, and at the start of a trip.
    entry: State,
    header: State,
    /// The cells that this attempt carries, which the facts may have outgrown by its end.
    pub carried: Vec<Carried>,
    pub has_learnt: bool,
    can_unroll: bool,
    /// The state at the end of a trip, if it is not as deep as at the start.
    unbalanced: Option<State>,
}

/// A loop that changes the depth.
#[derive(Clone)]
pub(super) struct Unbalanced {
    /// What to say if it cannot be unrolled.
    pub error: Diagnostic,
    /// Whether a stack in memory would then serve.
    pub can_spill: bool,
}

impl Lowerer<'_> {
    /// Lowers a loop as a loop, trying again until what it carries is known. If it changes the
    /// depth, nothing is done.
    pub(super) fn roll(
        &mut self,
        site: Span,
        can_unroll: bool,
        mut attempt: impl FnMut(&mut Self, &mut Trial) -> Step,
    ) -> Step<Option<Unbalanced>> {
        let loop_key = self.loop_key(site);
        let can_unroll = can_unroll && !self.loops.spilling.contains_key(&loop_key);
        if let Some(unbalanced) = self.loops.unbalanced.get(&loop_key).filter(|_| can_unroll) {
            return Ok(Some(unbalanced.clone()));
        }
        let key = mix(loop_key, self.loops.trips);
        let checkpoint = self.checkpoint();
        loop {
            self.owe(limits::STEPS_PER_STRUCTURE);
            self.ir.begin(&[]);
            let mut trial = self.start_trial(key, can_unroll);
            self.loops.rolled += 1;
            self.inside(|this| attempt(this, &mut trial))?;
            self.loops.rolled -= 1;

            let is_outermost = self.loops.rolled == 0;
            let inner_has_learnt = is_outermost && take(&mut self.loops.is_unsettled);
            // If the way out was missed, the code after the loop would learn nothing in this pass.
            let can_wait = !is_outermost && self.exit.is_none();
            let is_done =
                trial.unbalanced.is_none() && !inner_has_learnt && (!trial.has_learnt || can_wait);
            if is_done && trial.has_learnt {
                self.loops.is_unsettled = true;
                self.forget_changed(&trial);
            }
            let region = self.end_region();
            self.loops.facts.insert(key, trial.facts);
            if is_done {
                self.splice(region);
                return Ok(None);
            }

            self.go_back(&checkpoint);
            if let Some(after) = trial.unbalanced {
                let unbalanced = Unbalanced {
                    error: self.unbalanced_loop_error(&trial.header, &after),
                    can_spill: self.can_spill(&trial.header, &after),
                };
                self.loops.unbalanced.insert(loop_key, unbalanced.clone());
                return Ok(Some(unbalanced));
            }
        }
    }

    fn can_spill(&self, header: &State, end: &State) -> bool {
        self.stack_place.is_some() && end.returns.len() == header.returns.len()
    }

    pub(super) fn loop_key(&self, site: Span) -> u64 {
        mix(self.context, site_key(site))
    }

    fn start_trial(&mut self, key: u64, can_unroll: bool) -> Trial {
        let mut facts = self.loops.facts.remove(&key).unwrap_or_default();
        if facts.spills {
            self.spill(0);
        }
        let entry = self.state.clone();
        facts.carried.retain(|each| each.position < entry.len());
        for each in &mut facts.carried {
            let cell = entry[each.position];
            each.shape = self.widen(each.shape, cell, cell);
            each.hint.varies |= cell.hint.varies;
        }
        let carried = facts.carried.clone();
        Trial {
            facts,
            entry,
            header: State::default(),
            carried,
            has_learnt: false,
            can_unroll,
            unbalanced: None,
        }
    }

    /// Makes the state that of any trip, given the region's parameters.
    pub(super) fn start_trip(&mut self, trial: &mut Trial, params: Vec<Value>) {
        self.receive(&trial.carried, params, false);
        trial.header = self.state.clone();
    }

    /// Learns from the end of a trip, if it can be reached, and gives the values for the next.
    pub(super) fn end_trip(&mut self, trial: &mut Trial) -> Option<Vec<Value>> {
        if self.exit.is_some() {
            return None;
        }
        if trial.facts.spills {
            self.spill(0);
        }
        if self.state.epoch != trial.header.epoch || !self.state.is_as_deep_as(&trial.header) {
            self.unbalanced_trip(trial);
        } else {
            self.learn(trial);
        }
        Some(match trial.has_learnt {
            true => self.unknown_values(&join::types(&trial.carried)),
            false => self.pass(&trial.carried),
        })
    }

    /// Makes the state that after the last trip, given the values that it yielded.
    pub(super) fn finish_trial(&mut self, trial: &Trial, results: Vec<Value>) {
        if trial.has_learnt {
            self.state = trial.header.clone();
            for each in &trial.facts.carried {
                self.state[each.position] = trial.entry[each.position];
            }
        } else if self.state.epoch == trial.header.epoch {
            self.receive(&trial.carried, results, false);
        }
    }

    fn unbalanced_trip(&mut self, trial: &mut Trial) {
        let end = std::mem::replace(&mut self.state, trial.header.clone());
        if end.epoch != trial.header.epoch {
            let poison = vec![self.poison(); self.state.stack.len()];
            self.owe(poison.len());
            self.state.stack.clear();
            self.state.stack.extend(&poison);
            (self.state.epoch, self.state.is_lost) = (end.epoch, true);
        } else if self.can_spill(&trial.header, &end)
            && (!trial.can_unroll || end.has_spilled_since(&trial.header))
        {
            (trial.facts.spills, trial.has_learnt) = (true, true);
        } else {
            trial.unbalanced = Some(end);
        }
    }

    fn learn(&mut self, trial: &mut Trial) {
        let mut positions: Vec<usize> = trial.carried.iter().map(|each| each.position).collect();
        self.state.changes_from(&trial.header, &mut positions);
        positions.sort();
        positions.dedup();
        self.owe(2 * positions.len());

        let mut known = trial.carried.iter().peekable();
        trial.facts.carried.clear();
        for position in positions {
            let (entry, start) = (trial.entry[position], trial.header[position]);
            let end = self.state[position];
            let old = known.next_if(|each| each.position == position);
            let hint = Hint {
                stride: None,
                column: None,
                ..self.common_hint(&[entry, end])
            };
            let (shape, hint) = match old {
                Some(old) if trial.facts.lessons >= LESSONS_FOR_HINTS => (
                    old.shape,
                    Hint {
                        varies: old.hint.varies,
                        ..Hint::UNKNOWN
                    },
                ),
                Some(old) => (old.shape, old.hint.meet(hint)),
                None if self.is_untouched(start, end) => continue,
                None => (
                    self.widen(self.seed(&[entry, end], Mark::EVERYTHING), entry, entry),
                    hint,
                ),
            };
            trial.facts.carried.push(Carried {
                position,
                shape: self.widen(shape, entry, end),
                hint,
            });
        }
        trial.has_learnt = trial.facts.carried != trial.carried;
        trial.facts.lessons += u32::from(trial.has_learnt);
    }

    /// Equal constants from different words count as a change: otherwise a chain of cells that
    /// start equal would be discovered one link to a pass.
    fn is_untouched(&self, start: Cell, end: Cell) -> bool {
        let is_same = self.is_same(start, end)
            && (start.origin == end.origin || self.constant(start).is_none());
        is_same || start.kind == Kind::Poison || end.kind == Kind::Poison
    }

    /// After a loop that has learnt something, shows the loops around it which cells it changes.
    fn forget_changed(&mut self, trial: &Trial) {
        let is_stale = |each: &&Carried| {
            let is_from_entry = each.position < self.state.len()
                && self.is_same(self.state[each.position], trial.entry[each.position]);
            is_from_entry && each.shape != Shape::Token
        };
        let stale: Vec<Carried> = trial
            .facts
            .carried
            .iter()
            .filter(is_stale)
            .copied()
            .collect();
        let values = self.unknown_values(&join::types(&stale));
        self.receive(&stale, values, false);
    }
}
