//! What every pass is given besides its function.

use crate::analysis::Graph;
use crate::ir::{Kernel, Rules};

/// What a pass may know and assume about the entry that it works on.
#[derive(Clone)]
pub(crate) struct Context<'k> {
    pub kernel: &'k Kernel,
    pub rules: Rules,
    pub graph: Graph,
    /// Whether a written array overlaps no other argument, as in a private entry.
    pub exclusive: bool,
    /// Whether it is worth assuming that global addresses are aligned beyond their elements.
    pub expects_alignment: bool,
}
