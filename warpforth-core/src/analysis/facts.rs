//! What branches and checks say about the code that they dominate.

use warpforth_abi::NodeId;

use super::cache::Cache;
use crate::ir::{Function, Value};

/// How many of the latest facts a search looks at.
const SEARCHED: usize = 16;

pub(super) struct Facts {
    /// The ranges that have been worked out, and that these facts still give.
    pub cache: Cache,
    /// A range that each value is known to lie in; for a Bool, 0 or 1.
    bounds: Vec<Option<NodeId>>,
    /// The bounds that were replaced, to restore at the end of a scope.
    replaced: Vec<(Value, Option<NodeId>)>,
    pub differences: Vec<Difference>,
}

/// `x - y <= most`, without wrapping: what ranges alone cannot say.
pub(super) struct Difference {
    pub x: Value,
    pub y: Value,
    pub most: i128,
}

/// The facts that held before a region, as the lengths of their lists.
#[derive(Clone, Copy)]
pub(super) struct Scope {
    replaced: usize,
    differences: usize,
}

impl Facts {
    pub fn new(function: &Function) -> Facts {
        Facts {
            cache: Cache::new(function),
            bounds: vec![None; function.value_count()],
            replaced: Vec::new(),
            differences: Vec::new(),
        }
    }

    pub fn bound(&self, value: Value) -> Option<NodeId> {
        self.bounds[value.index()]
    }

    /// The values that were last bounded, the latest first, with their bounds.
    pub fn latest_bounds(&self) -> impl Iterator<Item = (Value, NodeId)> {
        let latest = self.replaced.iter().rev().take(SEARCHED);
        latest.filter_map(|&(value, _)| Some((value, self.bound(value)?)))
    }

    pub fn scope(&self) -> Scope {
        Scope {
            replaced: self.replaced.len(),
            differences: self.differences.len(),
        }
    }

    pub fn forget(&mut self, scope: Scope) {
        while self.replaced.len() > scope.replaced
            && let Some((value, bound)) = self.replaced.pop()
        {
            self.bounds[value.index()] = bound;
            self.cache.invalidate(value);
        }
        self.differences.truncate(scope.differences);
    }

    pub fn set(&mut self, value: Value, bound: NodeId) {
        let before = self.bounds[value.index()].replace(bound);
        self.replaced.push((value, before));
        self.cache.invalidate(value);
    }

    pub fn imply(&self, wanted: &Difference) -> bool {
        let Difference { x, y, most } = *wanted;
        let mut latest = self.differences.iter().rev().take(SEARCHED);
        (x == y && most >= 0)
            || latest.any(|known| (known.x, known.y) == (x, y) && known.most <= most)
    }
}
