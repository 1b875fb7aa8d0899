//! Shares out the blocks of one launch.

use std::collections::TryReserveError;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, AtomicU64, Ordering};
use std::time::{Duration, Instant};

use warpforth_abi::FaultReport;
use warpforth_native::{Block, Entry, Fault};

use super::pool::Pool;
use crate::backend::Dispatch;

/// Less work than this is done sooner than another thread is woken.
const WORTH_SHARING: Duration = Duration::from_micros(40);

/// A thread takes this fraction of its share of what is left, so that all end at about one time.
const PORTIONS: u64 = 8;

/// The seconds that a block took in a kernel's last launch.
#[derive(Default)]
pub(super) struct Pace(Option<f64>);

/// A thread's memory for the block that it runs.
#[derive(Default)]
pub(super) struct Scratch(Vec<CacheLine>);

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct CacheLine([u8; 64]);

pub(super) struct Grid<'a> {
    dispatch: &'a Dispatch<'a>,
    entry: &'a Entry,
    blocks: u64,
    /// The row-major position of the first block that no thread has taken.
    next: AtomicU64,
    stopped: AtomicBool,
    first_fault: OnceLock<(Fault, [u32; 3])>,
}

impl<'a> Grid<'a> {
    pub fn new(dispatch: &'a Dispatch<'a>) -> Self {
        Self {
            dispatch,
            entry: &dispatch.program.machine_code[dispatch.entry],
            blocks: dispatch.grid.map(u64::from).iter().product(),
            next: AtomicU64::new(0),
            stopped: AtomicBool::new(false),
            first_fault: OnceLock::new(),
        }
    }

    /// Runs every block, unless one faults.
    pub fn run(
        &self,
        scratch: &mut Scratch,
        pool: &mut Pool<Scratch>,
        cores: usize,
        pace: &mut Pace,
    ) -> Result<(), TryReserveError> {
        let mut block = self.prepare(scratch)?;
        block.is_alone = true;
        if cores == 1 || self.blocks == 1 {
            self.run_blocks(&mut block, 0, self.blocks);
            return Ok(());
        }
        let (start, mut done) = (Instant::now(), 0);
        let is_short = |seconds| seconds * (self.blocks as f64) < WORTH_SHARING.as_secs_f64();
        if pace.0.is_some_and(is_short) {
            // This launch may be longer than the last.
            while done < self.blocks && (done == 0 || start.elapsed() < WORTH_SHARING) {
                let end = (4 * done + 1).min(self.blocks);
                self.run_blocks(&mut block, done, end);
                done = end;
            }
        }
        if done < self.blocks {
            block.is_alone = false;
            self.next.store(done, Ordering::Relaxed);
            let threads = (self.blocks - done).min(cores as u64);
            // A helper that has no memory leaves the work to the others.
            let help = |scratch: &mut Scratch| {
                if let Ok(mut block) = self.prepare(scratch) {
                    self.take_turns(&mut block, threads);
                }
            };
            done += pool.share(threads as usize - 1, &help, || {
                self.take_turns(&mut block, threads)
            });
        }
        if done > 0 {
            pace.0 = Some(start.elapsed().as_secs_f64() / done as f64);
        }
        Ok(())
    }

    /// What the first block to fault found.
    pub fn into_report(self) -> Option<FaultReport> {
        let (fault, block) = self.first_fault.into_inner()?;
        Some(FaultReport {
            site: fault.site,
            array: fault.array,
            tag: self.dispatch.program.id,
            operands: fault.operands.map(u64::cast_signed),
            block,
            thread: position(fault.thread.into(), self.dispatch.block),
        })
    }

    fn prepare(&self, Scratch(lines): &mut Scratch) -> Result<Block<'_>, TryReserveError> {
        const LINE: usize = size_of::<CacheLine>();
        let shared_bytes = (self.dispatch.shared_bytes as usize).next_multiple_of(LINE);
        let needed = self.entry.scratch_bytes(self.dispatch.block, shared_bytes) / LINE;
        if let Some(more @ 1..) = needed.checked_sub(lines.len()) {
            lines.try_reserve_exact(more)?;
            lines.resize(needed, CacheLine([0; LINE]));
        }
        // Shared memory must not show what another launch left there.
        let shared = &mut lines[Entry::SHARED_OFFSET / LINE..][..shared_bytes / LINE];
        shared.fill(CacheLine([0; LINE]));
        Ok(Block {
            args: self.dispatch.args.as_ptr(),
            id: [0; 3],
            grid: self.dispatch.grid,
            size: self.dispatch.block,
            scratch: lines.as_mut_ptr().expose_provenance() as u64,
            shared_bytes: shared_bytes as u64,
            is_alone: false,
            stopped: &self.stopped,
            fault: Fault::default(),
        })
    }

    /// Runs blocks that no other thread has taken, and tells how many.
    fn take_turns(&self, block: &mut Block<'_>, threads: u64) -> u64 {
        let mut done = 0;
        while !self.stopped.load(Ordering::Relaxed) {
            let left = self
                .blocks
                .saturating_sub(self.next.load(Ordering::Relaxed));
            let count = (left / (PORTIONS * threads)).max(1);
            let start = self.next.fetch_add(count, Ordering::Relaxed);
            if start >= self.blocks {
                break;
            }
            let end = (start + count).min(self.blocks);
            self.run_blocks(block, start, end);
            done += end - start;
        }
        done
    }

    fn run_blocks(&self, block: &mut Block<'_>, start: u64, end: u64) {
        let grid = self.dispatch.grid;
        block.id = position(start, grid);
        for _ in start..end {
            if self.stopped.load(Ordering::Relaxed) {
                return;
            }
            // SAFETY: a program has machine code only if the processor can run it. The launch has
            // been checked against the entry's guard, and the block has the scratch that it needs.
            unsafe { (self.entry.run)(block) };
            if block.fault.site != 0 {
                self.first_fault.get_or_init(|| (block.fault, block.id));
                return self.stopped.store(true, Ordering::Relaxed);
            }
            for (id, size) in block.id.iter_mut().zip(grid) {
                *id = if *id + 1 == size { 0 } else { *id + 1 };
                if *id != 0 {
                    break;
                }
            }
        }
    }
}

/// The coordinates of a row-major position.
fn position(number: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (row, width, height) = (
        number / u64::from(width),
        u64::from(width),
        u64::from(height),
    );
    [number % width, row % height, row / height].map(|coordinate| coordinate as u32)
}
