//! The four warps of a warpgroup must run the same `wgmma`s and `setmaxnreg`s, with the same operands.
//! They may do so at different places, as Triton's do.

use std::collections::VecDeque;

use crate::ReportKind;
use crate::finding::{Checked, Finding, Step};

/// For each warp, the instructions that it has run ahead of its warpgroup's slowest.
pub(crate) struct Warpgroups(Vec<VecDeque<(Step, Operands)>>);

/// A product's descriptors, and whether it keeps the sums; or another instruction's count.
type Operands = ([u64; 2], bool);

impl Warpgroups {
    pub fn new(warps: usize) -> Self {
        Self(vec![VecDeque::new(); warps.next_multiple_of(4)])
    }

    pub fn run(&mut self, warp: usize, step: Step, operands: Operands) -> Checked {
        self.0[warp].push_back((step, operands));
        let group = &mut self.0[warp / 4 * 4..][..4];
        if group.iter().any(VecDeque::is_empty) {
            return Ok(());
        }
        let oldest = Vec::from_iter(group.iter_mut().filter_map(VecDeque::pop_front));
        let (first, operands) = oldest[0];
        match oldest.iter().find(|it| it.1 != operands) {
            Some(&(other, _)) => Err(divergence(first, Some(other))),
            None => Ok(()),
        }
    }

    /// Called when the block has ended.
    pub fn finish(&self) -> Checked {
        let unmatched = self.0.iter().find_map(VecDeque::front);
        unmatched.map_or(Ok(()), |&(step, _)| Err(divergence(step, None)))
    }
}

fn divergence(step: Step, other: Option<Step>) -> Box<Finding> {
    Finding::without_place(ReportKind::DivergentWarpgroup, step, other)
}
