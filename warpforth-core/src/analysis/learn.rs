//! Turns the branches and checks that a walk passes into facts.

use warpforth_abi::{NodeId, Range, RangeOp};

use super::Ranges;
use super::facts::Difference;
use super::relation::{DEEPEST, Relation};
use crate::ir::{Binary, Compare, Convert, Def, Pure, Type, Unary, Value};

impl Ranges<'_> {
    /// Whether `x + margin <= y`, without wrapping, in every launch.
    pub fn surely_at_most(&mut self, x: Value, margin: i64, y: Value) -> bool {
        let (a, b) = (self.always(x), self.always(y));
        if i128::from(a.hi) + i128::from(margin) <= i128::from(b.lo) {
            return true;
        }
        let wanted = self.difference(x, margin, y);
        self.facts.imply(&wanted)
    }

    /// Records that a condition has this value until the scope ends.
    pub fn learn(&mut self, condition: Value, truth: bool) {
        self.learn_within(condition, truth, DEEPEST);
    }

    /// Tells the graph which launches can take a branch, as far as their arguments decide it.
    pub(super) fn learn_reach(&mut self, condition: Value, truth: bool, depth: u32) {
        let function = self.function;
        match function.def(condition) {
            Def::Pure(Pure::Unary(Unary::Not), [inner, ..]) if depth > 0 => {
                self.learn_reach(inner, !truth, depth - 1)
            }
            Def::Pure(Pure::Binary(op @ (Binary::And | Binary::Or)), [p, q, _])
                if depth > 0 && truth == (op == Binary::And) =>
            {
                self.learn_reach(p, truth, depth - 1);
                self.learn_reach(q, truth, depth - 1);
            }
            _ => {
                let sides = Relation::of(function, condition, truth).map(Relation::sides);
                if let Some([Some((x, op, y)), _]) = sides
                    && function.is_fixed_for_launch(condition)
                {
                    let (x, y) = (self.node(x), self.node(y));
                    self.graph.reached_only_if(op, x, y);
                }
            }
        }
    }

    /// Asks a question as if a condition held.
    pub fn supposing<T>(&mut self, condition: Value, ask: impl FnOnce(&mut Self) -> T) -> T {
        let scope = self.facts.scope();
        self.learn(condition, true);
        let answer = ask(self);
        self.facts.forget(scope);
        answer
    }

    pub(super) fn learn_in_bounds(&mut self, offset: Value, size: Value, length: Value) {
        if self.function.integer(size).is_some_and(|size| size > 0) {
            let (current, size, length) = (self.node(offset), self.node(size), self.node(length));
            let last = self.graph.apply(RangeOp::Sub, length, size);
            let natural = self.graph.apply_number(RangeOp::AtLeast, current, 0);
            let bound = self.graph.apply(RangeOp::AtMost, natural, last);
            self.restrict(offset, bound);
        }
    }

    /// Records that `x + margin <= y`.
    pub(super) fn learn_difference(&mut self, x: Value, margin: i64, y: Value) {
        let difference = self.difference(x, margin, y);
        self.facts.differences.push(difference);
    }

    /// `x + margin <= y`, with the constant terms of both sides gathered.
    fn difference(&mut self, x: Value, margin: i64, y: Value) -> Difference {
        let (x, x_term) = self.exact_sum(x);
        let (y, y_term) = self.exact_sum(y);
        let most = y_term - x_term - i128::from(margin);
        Difference { x, y, most }
    }

    /// Narrows `node`, the range of one arm of a select, by the condition that picks the arm.
    pub(super) fn bounded_by(
        &mut self,
        condition: Value,
        truth: bool,
        arm: Value,
        mut node: NodeId,
    ) -> NodeId {
        let sides = Relation::of(self.function, condition, truth).map(Relation::sides);
        let (root, arm_term) = self.function.split_constant(arm);
        for (side, op, other) in sides.into_iter().flatten().flatten() {
            let (side_root, side_term) = self.function.split_constant(side);
            if root.is_some() && side_root == root && self.function.ty(arm) == Type::I64 {
                let (side, other) = (self.node(side), self.node(other));
                let bounded = self.graph.apply(op, side, other);
                let distance = Range::exactly(arm_term.wrapping_sub(side_term));
                node = self.graph.apply_with(RangeOp::Add, bounded, distance);
            }
        }
        node
    }

    fn learn_within(&mut self, condition: Value, truth: bool, depth: u32) {
        if let Some(relation) = Relation::of(self.function, condition, truth) {
            self.learn_relation(relation);
        }
        match self.function.def(condition) {
            Def::Const(_) => return,
            Def::Pure(Pure::Unary(Unary::Not), [inner, ..]) if depth > 0 => {
                self.learn_within(inner, !truth, depth - 1)
            }
            Def::Pure(Pure::Binary(op @ (Binary::And | Binary::Or)), [p, q, _])
                if depth > 0 && truth == (op == Binary::And) =>
            {
                self.learn_within(p, truth, depth - 1);
                self.learn_within(q, truth, depth - 1);
            }
            _ => {}
        }
        let known = self.graph.number(truth.into());
        self.facts.set(condition, known);
    }

    fn learn_relation(&mut self, relation: Relation) {
        if let Relation(op @ (Compare::Lt | Compare::Le), x, y) = relation {
            self.learn_difference(x, (op == Compare::Lt).into(), y);
        }
        // Both bounds come from what was known before either.
        let bounds = relation.sides().map(|side| {
            let (value, op, other) = side.filter(|side| self.function.bits(side.0).is_none())?;
            let (current, other) = (self.node(value), self.node(other));
            Some((value, self.graph.apply(op, current, other)))
        });
        for (value, bound) in bounds.into_iter().flatten() {
            self.restrict(value, bound);
        }
    }

    /// Bounds a value, and the one from which it is a constant step or an extension away.
    fn restrict(&mut self, value: Value, mut bound: NodeId) {
        let function = self.function;
        if function.bits(value).is_some() {
            return;
        }
        self.facts.set(value, bound);
        let inner = match (
            function.with_constant(Binary::Add, value),
            function.def(value),
        ) {
            (Some((inner, term)), _) => {
                bound = self.graph.apply_number(RangeOp::Sub, bound, term);
                inner
            }
            (
                _,
                Def::Pure(Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _), [inner, ..]),
            ) => inner,
            _ => return,
        };
        if function.ty(inner) == Type::I32 {
            bound = self.graph.apply_with(RangeOp::Fit, bound, Range::I32);
        }
        let current = self.node(inner);
        let both = self.graph.apply(RangeOp::Intersect, current, bound);
        self.facts.set(inner, both);
    }

    /// A value as another plus a constant, where the sum is known not to wrap.
    pub fn exact_sum(&mut self, value: Value) -> (Value, i128) {
        if let Some((root, term)) = self.function.with_constant(Binary::Add, value) {
            let (range, term) = (self.always(root), i128::from(term));
            let limit = 1i128 << (self.function.ty(value).width() - 1);
            if -limit <= i128::from(range.lo) + term && i128::from(range.hi) + term < limit {
                return (root, term);
            }
        }
        (value, 0)
    }
}
