//! Which memory holds wrong data, and because of which failure.

use std::collections::BTreeMap;
use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::error::Error;

/// A launch's fault or sanitizer finding.
#[derive(Debug)]
pub(crate) struct Failure {
    error: Error,
    is_told: AtomicBool,
}

impl Failure {
    pub fn new(error: Error) -> Arc<Self> {
        let is_told = AtomicBool::new(false);
        Arc::new(Self { error, is_told })
    }

    /// The error, for a caller who now gets it.
    pub fn tell(&self) -> Error {
        self.is_told.store(true, Ordering::Relaxed);
        self.error.clone()
    }

    pub fn is_told(&self) -> bool {
        self.is_told.load(Ordering::Relaxed)
    }
}

/// Why some memory is wrong.
#[derive(Clone)]
pub(super) struct Taint {
    pub failure: Arc<Failure>,
    /// Whether it outlasts the telling of the failure. It does not in memory that others may
    /// overwrite or free unseen.
    pub lasts: bool,
}

/// Ranges of addresses that do not overlap, as the end and the taint for each start.
#[derive(Default)]
pub(super) struct Spoiled(BTreeMap<u64, (u64, Taint)>);

impl Spoiled {
    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The spoiled parts of `range`, last first.
    pub fn within(&self, range: Range<u64>) -> impl Iterator<Item = (Range<u64>, &Taint)> {
        let Range { start, end } = range;
        let before_end = self.0.range(..end).rev();
        before_end
            .take_while(move |(_, (to, _))| *to > start)
            .map(move |(&from, (to, taint))| (from.max(start)..end.min(*to), taint))
    }

    /// A copy of what [`Self::within`] gives.
    pub fn parts(&self, range: Range<u64>) -> Vec<(Range<u64>, Taint)> {
        let parts = self.within(range);
        parts.map(|(part, taint)| (part, taint.clone())).collect()
    }

    pub fn spoil(&mut self, range: Range<u64>, taint: Taint) {
        self.clear(range.clone());
        self.0.insert(range.start, (range.end, taint));
    }

    pub fn clear(&mut self, range: Range<u64>) {
        while !range.is_empty()
            && let Some((&start, (end, taint))) = self.0.range(..range.end).next_back()
            && *end > range.start
        {
            let (end, taint) = (*end, taint.clone());
            self.0.remove(&start);
            if start < range.start {
                self.0.insert(start, (range.start, taint.clone()));
            }
            if range.end < end {
                self.0.insert(range.end, (end, taint));
            }
        }
    }

    /// Clears the taints that last only until their failure is told, if it has been.
    pub fn forget_told(&mut self) {
        self.0
            .retain(|_, (_, taint)| taint.lasts || !taint.failure.is_told());
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ranges_are_cut_where_they_are_cleared_or_spoiled_again() {
        let taint = |name: &str| Taint {
            failure: Failure::new(Error::Sanitizer(name.to_owned())),
            lasts: true,
        };
        let mut spoiled = Spoiled::default();
        spoiled.spoil(10..50, taint("a"));
        spoiled.clear(20..25);
        spoiled.spoil(40..60, taint("b"));
        spoiled.clear(12..12);
        let parts = spoiled.within(11..55);
        let parts = parts.map(|(part, taint)| format!("{part:?} {}", taint.failure.tell()));
        assert!(parts.eq(["40..55 b", "25..40 a", "11..20 a"]));
        assert_eq!(spoiled.within(20..25).count(), 0);
        spoiled.clear(0..60);
        assert!(spoiled.is_empty());
    }
}
