//! Instructions before their registers are allocated.

use super::{Op, Origin, Preset, WarpOp};
use crate::types::Class;

/// An index into an entry's [`VirtualRegister`]s.
pub(crate) type Virtual = usize;

pub(crate) struct VirtualRegister {
    pub class: Class,
    pub preset: Option<Preset>,
}

#[derive(Clone, Copy)]
pub(crate) struct Guard {
    pub predicate: Virtual,
    pub negated: bool,
}

/// An instruction whose registers are still virtual.
pub(crate) struct Draft {
    pub op: Op,
    pub guard: Option<Guard>,
    pub outputs: Vec<Virtual>,
    pub inputs: Vec<Virtual>,
    pub counted: bool,
    pub origin: Origin,
}

impl Draft {
    /// The registers that a `wgmma` goes on using after it has started.
    pub(super) fn fragments(&self) -> &[Virtual] {
        match self.op {
            Op::Warp(WarpOp::Wgmma(wgmma)) => &self.inputs[..wgmma.fragment_count()],
            _ => &[],
        }
    }

    pub(super) fn reads(&self) -> impl Iterator<Item = Virtual> {
        let guard = self.guard.map(|guard| guard.predicate);
        self.inputs.iter().copied().chain(guard)
    }
}
