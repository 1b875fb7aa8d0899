//! The blocks that run together. Without a cluster directive, that is each block by itself.

use super::block::{Block, Progress};
use super::grid::Grid;
use super::in_flight::{Effect, Message};
use super::interpreter::Interpreter;
use super::tally::Tally;
use crate::finding::{Checked, Finding};
use crate::lanes::WARP;
use crate::{Action, ReportKind};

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
            for message in std::mem::take(&mut self.blocks[rank].copies.outbox) {
                match self.blocks.get_mut(message.rank) {
                    Some(block) if !block.has_ended() => block.receive(message, tally)?,
                    _ => {
                        let (kind, step) = (ReportKind::AbsentBlock, message.sender);
                        return Err(Finding::without_place(kind, step, None));
                    }
                }
            }
        }
        let is_there = |block: &Block<'_>| block.awaits_cluster || block.has_ended();
        if self.blocks.iter().all(is_there) {
            self.blocks.iter_mut().for_each(Block::pass_cluster_barrier);
        } else if (self.blocks.iter()).all(|block| block.stall.is_some() || is_there(block))
            && let Some(finding) = self.blocks.iter_mut().find_map(|block| block.stall.take())
        {
            return Err(finding);
        }
        Ok(progress)
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn rank(&self) -> usize {
        (self.block % self.grid.kernel.cluster) as usize
    }

    /// Has an effect on the barrier at this address in the block of this rank, which may be its own.
    pub(super) fn send(
        &mut self,
        lane: usize,
        rank: usize,
        barrier: u64,
        effect: Effect,
    ) -> Checked {
        let action = match effect {
            Effect::Arrive { count, bytes } if rank == self.rank() => {
                if let Some(sanitizer) = &mut self.sanitizer {
                    sanitizer.arrive(self.warp.index, 1 << lane, barrier);
                }
                return self.count_arrival(barrier, lane, count, bytes);
            }
            Effect::Load(copy) if rank == self.rank() => return self.start_load(copy, barrier),
            Effect::Arrive { .. } => Action::AtomicWrite,
            Effect::Load(_) => Action::AsyncCopy,
        };
        let (sender, blocks) = (self.step(action, lane), self.grid.kernel.cluster as usize);
        let distance = (blocks + self.rank() - rank % blocks) % blocks;
        let seen = (self.sanitizer.as_mut()).map(|it| it.export(sender.thread, distance, blocks));
        self.copies.outbox.push(Message {
            rank,
            sender,
            seen: seen.unwrap_or_default(),
            barrier,
            effect,
        });
        Ok(())
    }

    /// Runs in the receiving block, in the place of the warp with the sender's number.
    pub(super) fn receive(&mut self, message: Message) -> Checked {
        let (sender, barrier) = (message.sender, message.barrier);
        self.pc = sender.pc;
        if let (Some(sanitizer), Effect::Arrive { .. }) = (&mut self.sanitizer, &message.effect) {
            sanitizer.arrive_from_afar(&message.seen, barrier);
        }
        let own = (self.sanitizer.as_mut()).map(|it| it.stand_in(self.warp.index, message.seen));
        let result = match message.effect {
            Effect::Arrive { count, bytes } => {
                self.count_arrival(barrier, sender.thread % WARP, count, bytes)
            }
            Effect::Load(copy) => self.start_load(copy, barrier),
        };
        if let (Some(sanitizer), Some(own)) = (&mut self.sanitizer, own) {
            sanitizer.restore(self.warp.index, own);
        }
        result.map_err(|mut finding| {
            finding.step = sender;
            finding
        })
    }
}
