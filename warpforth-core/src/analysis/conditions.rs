//! Whether a condition holds: in every launch, or in those that a guard could admit.

use warpforth_abi::{RangeOp, Requirement};

use super::Ranges;
use super::relation::{DEEPEST, Relation};
use crate::ir::{Binary, Compare, Value};

impl Ranges<'_> {
    /// The value of a condition, if it is the same in every launch.
    pub fn decide(&mut self, condition: Value) -> Option<bool> {
        let alternatives = self.function.operands(Binary::Or, condition);
        let mut is_known_true = |flag| self.decide_alone(flag) == Some(true);
        match alternatives {
            Some((p, q)) if is_known_true(p) || is_known_true(q) => Some(true),
            _ => self.decide_alone(condition),
        }
    }

    fn decide_alone(&mut self, condition: Value) -> Option<bool> {
        if let Some(known) = self.facts.bound(condition) {
            return Some(self.graph.always(known).lo != 0);
        }
        [true, false].into_iter().find(|&truth| {
            Relation::of(self.function, condition, truth)
                .is_some_and(|relation| self.surely(relation))
        })
    }

    /// Whether the entry can count on a condition.
    pub fn require(&mut self, condition: Value) -> bool {
        let mut requirements = Vec::new();
        self.requirements_for(condition, &mut requirements, DEEPEST)
            && self.graph.require(&requirements)
    }

    /// Whether an enclosing branch has shown that two values differ.
    pub(super) fn surely_differ(&mut self, x: Value, y: Value) -> bool {
        self.facts.latest_bounds().any(|(condition, node)| {
            let truth = self.graph.always(node).lo != 0;
            matches!(Relation::of(self.function, condition, truth),
                Some(Relation(Compare::Ne, p, q)) if (p, q) == (x, y) || (q, p) == (x, y))
        })
    }

    fn surely(&mut self, Relation(op, x, y): Relation) -> bool {
        let is_natural = self.always(x).lo >= 0;
        match op {
            Compare::Eq => self.surely_at_most(x, 0, y) && self.surely_at_most(y, 0, x),
            Compare::Ne => self.surely_at_most(x, 1, y) || self.surely_at_most(y, 1, x),
            Compare::Lt => self.surely_at_most(x, 1, y),
            Compare::Le => self.surely_at_most(x, 0, y),
            Compare::ULt => is_natural && self.surely_at_most(x, 1, y),
            Compare::ULe => is_natural && self.surely_at_most(x, 0, y),
            _ => false,
        }
    }

    /// Adds requirements that together imply a condition, if there are any such.
    fn requirements_for(
        &mut self,
        condition: Value,
        requirements: &mut Vec<Requirement>,
        depth: u32,
    ) -> bool {
        if self.function.bits(condition) == Some(1) || self.decide(condition) == Some(true) {
            return true;
        }
        if let (Some((p, q)), 1..) = (self.function.operands(Binary::And, condition), depth) {
            return self.requirements_for(p, requirements, depth - 1)
                && self.requirements_for(q, requirements, depth - 1);
        }
        let Some(Relation(op, x, y)) = Relation::of(self.function, condition, true) else {
            return false;
        };
        let (a, b) = (self.node(x), self.node(y));
        let mut below = |a, b| {
            let next = self.graph.apply_number(RangeOp::Add, a, 1);
            [
                Requirement::Within(a, i64::MIN, i64::MAX - 1),
                Requirement::AtMost(next, b),
            ]
        };
        match op {
            Compare::Eq => {
                requirements.extend([Requirement::AtMost(a, b), Requirement::AtMost(b, a)])
            }
            // A requirement cannot say "unequal", so ask for `x > y`: this is mostly the test of a
            // divisor against zero.
            Compare::Ne => requirements.extend(below(b, a)),
            Compare::Lt | Compare::ULt => requirements.extend(below(a, b)),
            _ => requirements.push(Requirement::AtMost(a, b)),
        }
        if let Compare::ULt | Compare::ULe = op {
            requirements.push(Requirement::Within(a, 0, i64::MAX));
        }
        true
    }
}
