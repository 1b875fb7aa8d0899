//! Runs a launch: a [`Grid`] of blocks, shared out among [`Worker`]s on host threads.

mod access;
mod atomic;
mod barrier;
mod block;
mod cluster;
mod collective;
mod copy;
mod cycle;
mod flow;
mod format;
mod grid;
mod in_flight;
mod interpreter;
mod limits;
mod mbarrier;
mod output;
mod print;
mod stalls;
mod tally;
mod tensor;
mod tile;
mod warp;
mod wgmma;
mod worker;

use std::num::NonZeroUsize;
use std::sync::LazyLock;
use std::thread;

use crate::kernel::{Kernel, Statics};
use crate::memory::ALLOWS_RACES;
use crate::{Error, Launch, Outcome};
use grid::Grid;
use tally::Tally;
use worker::Worker;

/// A launch runs this many steps on the caller's thread before it is worth starting others.
const STEPS_ALONE: u64 = 1 << 15;

static CORES: LazyLock<NonZeroUsize> =
    LazyLock::new(|| thread::available_parallelism().unwrap_or(NonZeroUsize::MIN));

pub(crate) fn launch(kernel: &Kernel, statics: &Statics, launch: &Launch<'_>) -> Outcome {
    match limits::check(kernel, launch).and_then(|()| Grid::new(kernel, statics, launch)) {
        Ok(grid) => {
            let tally = run_workers(&grid);
            grid.outcome(tally)
        }
        Err(reason) => Outcome {
            result: Err(Error::Refused(reason)),
            output: String::new(),
            thread_instructions: 0,
            profile: None,
        },
    }
}

fn run_workers(grid: &Grid<'_>) -> Tally {
    let mut first = Worker::new(grid);
    while first.steps() < STEPS_ALONE {
        if !first.advance() {
            return first.finish();
        }
    }

    let wanted = grid.launch.options.host_threads.unwrap_or_else(|| *CORES);
    let threads = if ALLOWS_RACES { wanted.get() } else { 1 };
    let helpers = grid.stalls.unstarted_blocks().min(threads as u64 - 1);
    thread::scope(|scope| {
        // If a thread cannot be had, the others take its share.
        let spawn = |_| {
            thread::Builder::new()
                .spawn_scoped(scope, || Worker::new(grid).run())
                .ok()
        };
        let helpers: Vec<_> = (0..helpers).map_while(spawn).collect();
        let mut tally = first.run();
        for helper in helpers {
            tally.merge(
                helper
                    .join()
                    .unwrap_or_else(|panic| std::panic::resume_unwind(panic)),
            );
        }
        tally
    })
}
