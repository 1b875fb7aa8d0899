//! The blocks that run together. Without a cluster directive, that is each block by itself.

use super::block::{Block, Progress};
use super::grid::Grid;
use super::tally::Tally;
use crate::finding::Checked;

pub(super) struct Cluster<'a> {
    pub blocks: Vec<Block<'a>>,
}

impl<'a> Cluster<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Self {
        let blocks = (0..grid.kernel.cluster).map(|_| Block::new(grid));
        Self {
            blocks: blocks.collect(),
        }
    }

    /// Becomes cluster `index`.
    pub fn start(&mut self, index: u64) {
        let first = index * self.blocks.len() as u64;
        for (index, block) in (first..).zip(&mut self.blocks) {
            block.start(index);
        }
    }

    /// Gives each warp of each block a turn.
    pub fn run_round(&mut self, tally: &mut Tally) -> Checked<Progress> {
        let mut progress = Progress::Finished;
        for rank in 0..self.blocks.len() {
            match (self.blocks[rank].run_round(tally)?, &progress) {
                (Progress::Finished, _) | (Progress::Running, Progress::Waiting { .. }) => {}
                (own, _) => progress = own,
            }
            for (copy, barrier, ranks) in std::mem::take(&mut self.blocks[rank].copies.multicasts) {
                for (rank, block) in self.blocks.iter_mut().enumerate() {
                    if ranks >> rank & 1 == 1 {
                        block.copies.add_load(copy.clone(), barrier);
                    }
                }
            }
        }
        let is_there = |block: &Block<'_>| block.awaits_cluster || block.has_ended();
        if self.blocks.iter().all(is_there) {
            self.blocks.iter_mut().for_each(Block::pass_cluster_barrier);
        }
        Ok(progress)
    }
}
