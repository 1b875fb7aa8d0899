//! The ranges of a loop's index and of the values that it carries.
//!
//! An induction variable's range follows from its step and the trip count. Any other carried value
//! gets a candidate invariant, which is proved by induction: it must hold of the initial value, and
//! of the next value if it holds of the current one. [`RangeOp::Confirm`] makes that test part of
//! the range's formula, so that the guard repeats it on each launch's own numbers.

use warpforth_abi::{NodeId, Range, RangeOp, Requirement};

use super::Ranges;
use super::relation::Relation;
use crate::ir::{Binary, Compare, Function, Inst, Op, Type, Value};

/// With a step and a limit up to these, `index + step` cannot overflow.
const LARGEST_STEP: i64 = 1 << 40;
const LARGEST_LIMIT: i64 = 1 << 62;

/// The way that a counted loop's index moves, from its start to its limit and never past it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    /// As [`Counting::Ascending`](crate::ir::Counting::Ascending).
    Up,
    Down,
}

impl Ranges<'_> {
    /// The direction of the counted loop at the current point, if it is proved or the guard can
    /// require it.
    pub fn direction(&mut self, inst: &Inst) -> Option<Direction> {
        if matches!(inst.op, Op::Do(_, counting) if counting.ascends()) {
            return Some(Direction::Up);
        }
        let (start, limit, step) = (inst.args[0], inst.args[1], inst.step()?);
        let (first, last, stride) = (self.node(start), self.node(limit), self.node(step));
        let (largest_step, largest_limit) = match self.function.ty(start) {
            Type::I64 => (LARGEST_STEP, LARGEST_LIMIT),
            _ => (1 << 29, 1 << 30),
        };
        if self.graph.always(stride).hi < 0 {
            let falls = self.graph.require(&[
                Requirement::AtMost(last, first),
                Requirement::Within(last, -largest_limit, largest_limit),
                Requirement::Within(first, -largest_limit, largest_limit - 1),
                Requirement::Within(stride, -largest_step, -1),
            ]);
            return falls.then_some(Direction::Down);
        }

        let mut requirements = Vec::new();
        if self.function.integer(step) != Some(1) {
            requirements.push(Requirement::Within(stride, 1, largest_step));
            requirements.push(Requirement::Within(last, i64::MIN, largest_limit));
        }
        if !self.surely_at_most(start, 1, limit) {
            requirements.push(Requirement::Within(first, i64::MIN, largest_limit));
            requirements.push(match self.distance(start, limit) {
                Some(length) => Requirement::Within(length, 1, largest_limit - 1),
                None if self.surely_differ(start, limit) => Requirement::AtMost(first, last),
                None => Requirement::AtMost(self.graph.apply_number(RangeOp::Add, first, 1), last),
            });
        }
        self.graph.require(&requirements).then_some(Direction::Up)
    }

    pub(super) fn enter_loop(&mut self, inst: &Inst) {
        let body = &inst.regions[0];
        self.early_exits = body.early_exits().collect();
        for &param in &body.params {
            self.set(param, None);
        }
        // A load's range holds wherever it stands, and the carried values may depend on it.
        for load in (body.insts.iter()).filter(|inst| matches!(inst.op, Op::Load(_))) {
            self.learn_from(load);
        }
        let trips = if matches!(inst.op, Op::Do(..)) {
            self.bound_index(inst)
        } else {
            None
        };
        let carried = inst.carried();
        for (position, &param) in carried.params.iter().enumerate() {
            if self.function.ty(param) == Type::I64 {
                let range = self.carried_range(inst, position, trips);
                self.set(param, Some(range));
            }
        }
        if let Some(bounds) = self.search_bounds(inst) {
            self.confine_search(inst, bounds);
        }
    }

    /// The positions of two carried values, if the loop goes on while the first is below the second,
    /// as a binary search does.
    fn search_bounds(&self, inst: &Inst) -> Option<[usize; 2]> {
        let &(condition, stays) = self.early_exits.first()?;
        let Relation(Compare::Lt | Compare::Le, low, high) =
            Relation::of(self.function, condition, stays)?
        else {
            return None;
        };
        let position = |bound| inst.carried().params.binary_search(&bound).ok();
        let positions = [position(low)?, position(high)?];
        (self.function.ty(low) == Type::I64 && low != high).then_some(positions)
    }

    /// Proves that `low` and `high + 1` stay within the interval that they span at the start.
    ///
    /// The next `low` depends on `high`, and the next `high` on `low`, so neither has an invariant by
    /// itself. One interval is therefore the invariant of both.
    fn confine_search(&mut self, inst: &Inst, [lower, upper]: [usize; 2]) {
        let carried = inst.carried();
        let hull = |ranges: &mut Self, values: &[Value]| {
            let (low, high) = (ranges.node(values[lower]), ranges.node(values[upper]));
            let past_high = ranges.graph.apply_number(RangeOp::Add, high, 1);
            ranges.graph.apply(RangeOp::Union, low, past_high)
        };
        let known = [lower, upper].map(|end| self.node(carried.params[end]));
        let confine = |ranges: &mut Self, range| {
            let below = ranges.graph.apply_number(RangeOp::Sub, range, 1);
            for (end, known, range) in [(lower, known[0], range), (upper, known[1], below)] {
                let range = ranges.graph.apply(RangeOp::Intersect, known, range);
                ranges.set(carried.params[end], Some(range));
            }
        };
        let initial = hull(self, carried.initial);
        // A range also records alignment. The bounds may start aligned but will not stay so, and
        // the proof would fail on that, so the candidate takes in `low + 1`.
        let first = self.node(carried.initial[lower]);
        let second = self.graph.apply_number(RangeOp::Add, first, 1);
        let candidate = self.graph.apply(RangeOp::Union, initial, second);
        let candidate = self.graph.capped(candidate);
        confine(self, candidate);
        let after = self.at_back_edge(|ranges| hull(ranges, carried.next));
        let reached = self.graph.apply(RangeOp::Union, initial, after);
        let confirmed = self.graph.apply(RangeOp::Confirm, reached, candidate);
        confine(self, confirmed);
    }

    /// Evaluates `ask` at the back edge, where every early exit's test is known to have passed.
    fn at_back_edge(&mut self, ask: impl FnOnce(&mut Self) -> NodeId) -> NodeId {
        let scope = self.facts.scope();
        for (condition, stays) in self.early_exits.clone() {
            self.learn(condition, stays);
        }
        let answer = ask(self);
        self.facts.forget(scope);
        answer
    }

    /// `limit - start`, where the limit is written as the start plus something.
    fn distance(&mut self, start: Value, limit: Value) -> Option<NodeId> {
        let function = self.function;
        let (start, start_term) = function.split_constant(start);
        let (limit, limit_term) = function.split_constant(limit);
        let (start, limit) = (start?, limit?);
        let terms = self.graph.number(limit_term.wrapping_sub(start_term));
        if start == limit {
            return Some(terms);
        }
        let rest = self.node(function.added_to(start, limit)?);
        Some(self.graph.apply(RangeOp::Add, rest, terms))
    }

    /// Sets the index's range. Gives the range of the number of trips before the current one.
    fn bound_index(&mut self, inst: &Inst) -> Option<NodeId> {
        let (index, limit) = (inst.regions[0].params[0], inst.args[1]);
        let direction = self.direction(inst)?;
        let (first, last) = (self.node(inst.args[0]), self.node(limit));
        let stride = match inst.step() {
            Some(step) => self.node(step),
            None => self.graph.number(1),
        };
        if direction == Direction::Down {
            let steps = self.graph.apply_with(RangeOp::Mul, stride, Range::ANY);
            let reachable = self.graph.apply(RangeOp::Add, first, steps);
            let above = self.graph.apply(RangeOp::AtLeast, reachable, last);
            let range = self.graph.apply(RangeOp::AtMost, above, first);
            self.set(index, Some(range));
            return None;
        }
        let stride = self.graph.apply_number(RangeOp::AtLeast, stride, 1);
        let rising = self.graph.apply(RangeOp::Ascend, first, stride);
        let range = self.graph.apply(RangeOp::Below, rising, last);
        self.set(index, Some(range));
        self.learn_difference(index, 1, limit);

        // If the subtraction may wrap, `Steps` gives no bound on the trip count.
        let covered = self.graph.apply(RangeOp::Sub, range, first);
        Some(self.graph.apply(RangeOp::Steps, covered, stride))
    }

    fn carried_range(&mut self, inst: &Inst, position: usize, trips: Option<NodeId>) -> NodeId {
        let (function, carried) = (self.function, inst.carried());
        let (param, next) = (carried.params[position], carried.next[position]);
        let initial = self.node(carried.initial[position]);

        // Parameters are numbered consecutively, so their list is sorted.
        let swapped_with = carried.params.binary_search(&next).ok();
        if let Some(other) = swapped_with.filter(|&other| carried.next[other] == param) {
            let other = self.node(carried.initial[other]);
            return self.graph.apply(RangeOp::Union, initial, other);
        }
        if has_period_two(function, param, next) {
            return self.inductive_step(inst, position, initial, initial);
        }

        let increment = function.added_to(param, next).map(|term| self.node(term));
        if let (Some(increment), Some(trips)) = (increment, trips) {
            let total = self.graph.apply(RangeOp::Mul, trips, increment);
            return self.graph.apply(RangeOp::Add, initial, total);
        }
        let [small, growing] = self.candidates(initial, increment);
        // One trip takes a running maximum, or a value chosen from others, as far as it will go.
        let settled = self.inductive_step(inst, position, small, small);
        let [bounded, grown] = [settled, growing].map(|candidate| {
            let candidate = self.graph.capped(candidate);
            let reached = self.inductive_step(inst, position, initial, candidate);
            self.graph.apply(RangeOp::Confirm, reached, candidate)
        });
        let both = self.graph.apply(RangeOp::Intersect, bounded, grown);
        self.graph.capped(both)
    }

    /// Two candidate invariants: that a value shrinks toward zero, and that it grows and is never
    /// negative.
    fn candidates(&mut self, initial: NodeId, increment: Option<NodeId>) -> [NodeId; 2] {
        let graph = &mut *self.graph;
        let shrinking = graph.apply_with(RangeOp::Union, initial, Range::between(0, 1));
        let natural = graph.apply_number(RangeOp::Union, initial, 0);
        let increment = increment.unwrap_or_else(|| graph.number(1));
        let growing = graph.apply(RangeOp::Ascend, natural, increment);
        [
            shrinking,
            graph.apply_number(RangeOp::AtMost, growing, LARGEST_LIMIT),
        ]
    }

    /// The union of the initial range and the next, if the current value lies in `before`.
    fn inductive_step(
        &mut self,
        inst: &Inst,
        position: usize,
        initial: NodeId,
        before: NodeId,
    ) -> NodeId {
        let carried = inst.carried();
        self.set(carried.params[position], Some(before));
        let after = self.at_back_edge(|ranges| ranges.node(carried.next[position]));
        self.set(carried.params[position], None);
        self.graph.apply(RangeOp::Union, initial, after)
    }
}

/// Whether a second trip would bring a carried value back, as when it picks one of two buffers.
fn has_period_two(function: &Function, param: Value, next: Value) -> bool {
    let is_constant = |value| function.bits(value).is_some();
    let flipped = function.operands(Binary::Xor, next);
    let mirrored = function.operands(Binary::Sub, next);
    flipped.is_some_and(|(x, mask)| x == param && is_constant(mask))
        || mirrored.is_some_and(|(sum, x)| x == param && is_constant(sum))
}
