//! What the pipeline asks of the machine that it specialises a kernel for.

use warpforth_abi::{KernelInfo, Tiling};

use crate::ir::{Function, Kernel};
use crate::legalize::IndexMapping;
use crate::passes::{Context, Pass};

/// A kind of processor: which entries a kernel gets on it, and which passes pay there.
pub(crate) trait Machine {
    /// For each entry, while it still has its checks.
    const PROVING: &[Pass];
    /// For guarded entries alone, since these trade size for speed.
    const GROWING: &[Pass];
    /// For guarded entries alone, once their checks are lowered.
    const UNROLLING: &[Pass] = &[];
    /// For each entry, once it is legal.
    const TUNING: &[Pass];

    /// The entries of a kernel, fastest first. Without a [`Role::Fallback`] last, some launches
    /// have none. Of plans with one symbol, only the first that pays is made.
    fn plans(&self, kernel: &Kernel, body: &Function, allowed: Allowed) -> Vec<Plan>;

    /// Whether a [`Role::Aligned`] entry gains on the next one, given its code after `PROVING`.
    fn gains_from_alignment(&self, _: &Plan, _body: &Function, _proved: &Function) -> bool {
        true
    }

    /// Rewrites what the machine lacks. The checks that remain are already lowered.
    fn legalize(&self, _: &Plan, function: Function, _: &mut Context) -> Function {
        function
    }

    /// Adds what the runtime must know of the machine's needs.
    fn describe(&self, _: &Kernel, _: &mut KernelInfo) {}
}

/// One entry that is yet to be made.
pub(crate) struct Plan {
    pub symbol: String,
    pub role: Role,
    pub mapping: IndexMapping,
    /// How the runtime launches a `threads` kernel's entry, even if the mapping allows any block.
    pub tiling: Option<Tiling>,
}

/// What an entry may assume, and what it guarantees.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    /// Private and safe, for the launches that its guard admits. If checks remain in it, a copy
    /// without them can serve unchecked launches.
    Guarded { unchecked_copy: bool },
    /// As `Guarded`, and its guard may ask that arrays be aligned beyond their elements.
    Aligned,
    /// Guarded, for the launches that the entry before it turns away only for their size or for a
    /// `LIKELY`. It is left out if there are none.
    General,
    /// For other languages: unchecked, and assuming nothing.
    Public,
    /// Private and safe, for any launch.
    Fallback,
}

impl Role {
    pub fn is_guarded(self) -> bool {
        !matches!(self, Role::Public | Role::Fallback)
    }

    pub(super) fn has_unchecked_copy(self) -> bool {
        matches!(
            self,
            Role::Aligned
                | Role::Guarded {
                    unchecked_copy: true
                }
        )
    }
}

/// What the options allow.
#[derive(Clone, Copy)]
pub(crate) struct Allowed {
    pub guards: bool,
    /// Whether a thread may run several indices together.
    pub coarsening: bool,
}
