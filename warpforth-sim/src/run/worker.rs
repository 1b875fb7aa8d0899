//! One host thread's share of a launch.
//!
//! A worker runs one block to its end, then the next. Only when a block seems to wait for another
//! does it set that one aside and start more, as many as a GPU would hold. A cluster counts as one.

use std::collections::VecDeque;

use super::block::Progress;
use super::cluster::Cluster;
use super::grid::Grid;
use super::tally::Tally;
use crate::Counters;
use crate::finding::Checked;

/// Waiting blocks whose atomics change memory may be getting somewhere, so their steps count as
/// this many times fewer.
const ACTIVE_WAIT_DISCOUNT: u64 = 16;

/// Steps between two looks at the clock.
const CLOCK_PERIOD: u64 = 1 << 14;

pub(super) struct Worker<'a> {
    grid: &'a Grid<'a>,
    /// The blocks under way. The first is the one that runs.
    resident: VecDeque<Cluster<'a>>,
    /// A finished block, whose memory the next one takes over.
    spare: Option<Cluster<'a>>,
    /// The waiting of all resident blocks since one last finished. Thousands may be stuck at
    /// once, so their own budgets would take too long to run out.
    idle_steps: u64,
    next_look_at_clock: u64,
    tally: Tally,
}

impl<'a> Worker<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Self {
        let instructions = grid.kernel.program.code.len();
        let tally = Tally {
            steps: 0,
            thread_instructions: 0,
            atomic_changed_memory: false,
            counters: grid
                .launch
                .options
                .profile
                .then(|| vec![Counters::default(); instructions]),
            output: Vec::new(),
            finding: None,
        };
        Self {
            grid,
            resident: VecDeque::new(),
            spare: None,
            idle_steps: 0,
            next_look_at_clock: CLOCK_PERIOD,
            tally,
        }
    }

    pub fn steps(&self) -> u64 {
        self.tally.steps
    }

    pub fn run(mut self) -> Tally {
        while self.advance() {}
        self.finish()
    }

    /// Does a little work. False once there is no more.
    pub fn advance(&mut self) -> bool {
        if self.grid.must_end() {
            return false;
        }
        self.run_round().unwrap_or_else(|finding| {
            self.tally.finding = Some(finding);
            self.grid.abort();
            false
        })
    }

    pub fn finish(mut self) -> Tally {
        for block in self.resident.iter_mut().flat_map(|each| &mut each.blocks) {
            self.tally.output.extend(block.take_output());
        }
        self.tally
    }

    fn run_round(&mut self) -> Checked<bool> {
        if self.resident.is_empty() {
            self.admit();
        }
        let Some(cluster) = self.resident.front_mut() else {
            return Ok(false);
        };
        if self.tally.steps >= self.next_look_at_clock
            && let Some(step) = cluster.blocks[0].running_thread()
        {
            self.next_look_at_clock = self.tally.steps + CLOCK_PERIOD;
            self.grid.notify_if_slow(step);
        }
        match cluster.run_round(&mut self.tally)? {
            Progress::Running => {}
            Progress::Finished => {
                for block in &mut cluster.blocks {
                    self.tally.output.extend(block.take_output());
                }
                self.spare = self.resident.pop_front();
                self.grid.stalls.finish_block();
                self.idle_steps = 0;
            }
            Progress::Waiting { steps } => {
                let changed = std::mem::take(&mut self.tally.atomic_changed_memory);
                self.idle_steps += steps.div_ceil(if changed { ACTIVE_WAIT_DISCOUNT } else { 1 });
                cluster.blocks[0].check_budget(self.idle_steps)?;
                self.resident.rotate_left(1);
                if !self.admit() {
                    // What the blocks wait for may be up to another host thread.
                    std::thread::yield_now();
                }
            }
        }
        Ok(true)
    }

    /// Starts another block, to run next, if there is one and room for it.
    fn admit(&mut self) -> bool {
        let Some(index) = (self.resident.len() < self.grid.resident_blocks)
            .then(|| self.grid.stalls.start_block())
            .flatten()
        else {
            return false;
        };
        let mut cluster = self.spare.take().unwrap_or_else(|| Cluster::new(self.grid));
        cluster.start(index);
        self.resident.push_front(cluster);
        true
    }
}
