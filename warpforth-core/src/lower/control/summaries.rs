//! What the lowering remembers about loops from one round of their fixpoint to the next.

use super::paths::Carried;
use crate::diagnostic::Diagnostic;
use crate::hash::{Map, Set};

#[derive(Default)]
pub(super) struct Loops {
    /// Keyed by a hash of the loop's site, its call stack, and `trips`.
    pub summaries: Map<u64, Summary>,
    /// The loops that were found to change the stack's depth, keyed without `trips`. Each is tried
    /// as a rolled loop only once, or a nest of them would take exponential time.
    pub unbalanced: Map<u64, Unbalanced>,
    /// The unbalanced loops that could not be unrolled, and so keep the stack in memory.
    pub spilling: Set<u64>,
    /// A hash of which trip each open unrolled loop is on.
    pub trips: u64,
    /// How many loops are open that are not unrolled, and how many that are.
    pub rolled: usize,
    pub unrolled: usize,
    /// Whether an inner loop's summary has changed in the outermost loop's current round.
    pub inner_has_changed: bool,
}

/// What the rounds so far have found out about a loop.
#[derive(Clone, Default)]
pub(super) struct Summary {
    /// Sorted by position.
    pub carried: Vec<Carried>,
    /// Whether a dynamic stack must be wholly in memory at the start of each trip.
    pub spills: bool,
    /// How many rounds have changed it.
    pub revisions: u32,
}

/// A loop that changes the depth.
#[derive(Clone)]
pub(super) struct Unbalanced {
    /// What to say if it cannot be unrolled.
    pub error: Diagnostic,
    /// Whether a stack in memory would then serve.
    pub can_spill: bool,
}
