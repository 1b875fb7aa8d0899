//! Finds races, reads of unwritten memory, and uses of unfinished asynchronous work.
//!
//! Each access leaves a [`Stamp`] in the [`Shadow`] of its memory, and is judged against the stamps
//! there by the block's [`Order`]. So a race is found whichever of its accesses runs first.

mod allowance;
mod copies;
mod order;
mod pages;
mod shadow;
mod stamp;
mod warpgroups;

pub(crate) use order::VectorClock;
pub(crate) use stamp::{AccessKind, Time};

use std::collections::HashMap;

use crate::Space;
use crate::finding::{Checked, Finding};
use crate::lanes::{self, Mask, WARP};
use crate::memory::{GlobalMemory, Span};
use crate::program::Pc;
use crate::registers::WideRow;
use allowance::Allowance;
use copies::Copies;
use order::{Fences, Order, View};
use pages::{PAGE_BYTES, Pages};
use shadow::{Contents, Shadow, Violation};
use stamp::Stamp;
use warpgroups::Warpgroups;

/// An instruction of a warp that accesses memory.
#[derive(Clone, Copy)]
pub(crate) struct Accessor {
    pub warp: usize,
    pub pc: Pc,
    pub kind: AccessKind,
    /// The one lane that makes the whole access, as for a tile's copy.
    pub lane: Option<usize>,
    /// For the end of an asynchronous read, when it began.
    pub started: Time,
}

impl Accessor {
    /// The thread that makes the part of the access in `lane`.
    #[inline(always)]
    pub fn thread(&self, lane: usize) -> usize {
        self.warp * WARP + self.lane.unwrap_or(lane)
    }
}

/// What the threads that have arrived at an `mbarrier` had seen.
#[derive(Default)]
struct Phases {
    so_far: VectorClock,
    /// As of the end of the last phase.
    ended: VectorClock,
}

/// One element of a plain store.
pub(crate) struct Stored<'a> {
    pub offset: u64,
    pub bytes: u64,
    pub values: &'a WideRow,
}

/// What all blocks of a launch share.
pub(crate) struct GridSanitizer {
    /// By region. Those that cannot be written cannot be raced for.
    regions: Vec<Option<Pages>>,
    fences: Fences,
    allowance: Allowance,
}

impl GridSanitizer {
    pub fn new(memory: &GlobalMemory<'_>) -> Self {
        let regions = memory.regions().iter();
        Self {
            regions: regions
                .map(|region| region.writable.then(|| Pages::new(region)))
                .collect(),
            fences: Fences::default(),
            allowance: Allowance::default(),
        }
    }

    /// Whether accesses have gone unrecorded, so that its findings mean nothing.
    pub fn is_out_of_memory(&self) -> bool {
        self.allowance.is_exhausted()
    }
}

pub(crate) struct BlockSanitizer<'a> {
    grid: &'a GridSanitizer,
    order: Order<'a>,
    shared: Shadow,
    /// By warp.
    copies: Vec<Copies>,
    /// By the barrier's address.
    phases: HashMap<u64, Phases>,
    pub warpgroups: Warpgroups,
}

impl<'a> BlockSanitizer<'a> {
    pub fn new(grid: &'a GridSanitizer, warps: usize, shared_bytes: usize) -> Self {
        Self {
            grid,
            order: Order::new(&grid.fences, warps),
            shared: Shadow::new(shared_bytes, Contents::UnwrittenInEachBlock),
            copies: vec![Copies::default(); warps],
            phases: HashMap::new(),
            warpgroups: Warpgroups::new(warps),
        }
    }

    pub fn start_block(&mut self, block: u32) {
        self.order.start_block(block);
        self.copies.iter_mut().for_each(Copies::clear);
        self.phases.clear();
    }

    /// Checks any access but a plain store.
    pub fn access(&mut self, accessor: Accessor, span: &Span<'_>) -> Checked {
        self.check(
            accessor,
            span,
            &Stored {
                offset: 0,
                bytes: span.bytes(),
                values: &[0; WARP],
            },
        )?;
        if accessor.kind == AccessKind::Copying && accessor.lane.is_none() {
            self.copies[accessor.warp].start(span);
        }
        Ok(())
    }

    pub fn store(&mut self, accessor: Accessor, span: &Span<'_>, stored: &Stored<'_>) -> Checked {
        self.order
            .note_store(accessor.warp, span.lanes(), accessor.pc);
        self.check(accessor, span, stored)
    }

    pub fn barrier(&mut self) {
        self.order.barrier();
    }

    /// Follows the block's own part of a cluster's barrier.
    pub fn cluster_barrier(&mut self) {
        self.order.cluster_barrier();
    }

    /// What a thread has done or seen, for the block `distance` ranks before its own, of `blocks`.
    pub fn export(&mut self, thread: usize, distance: usize, blocks: usize) -> VectorClock {
        self.order.export(thread, distance, blocks)
    }

    /// Judges a warp's accesses as those of another block's thread, until [`Self::restore`].
    pub fn stand_in(&mut self, warp: usize, seen: VectorClock) -> View {
        self.order.stand_in(warp, seen)
    }

    pub fn restore(&mut self, warp: usize, own: View) {
        self.order.swap_view(warp, own);
    }

    /// `members` of a warp meet; `whole` if no running lane stays away.
    pub fn meet(&mut self, warp: usize, members: Mask, whole: bool) {
        self.order.meet(warp, members, whole);
    }

    pub fn fence(&mut self, warp: usize, lanes: Mask) {
        self.order.fence(warp, lanes, &self.grid.allowance);
    }

    /// `lanes` use the result of an atomic.
    pub fn acquire(&mut self, warp: usize, lanes: Mask) {
        self.order.acquire(warp, lanes);
    }

    pub fn commit_copies(&mut self, warp: usize, lanes: Mask) {
        self.copies[warp].commit(lanes);
    }

    pub fn wait_for_copies(&mut self, warp: usize, lanes: Mask, newest: u32) {
        let finish = |offset, bytes| self.shared.finish_copy(offset, bytes, self.order.now);
        self.copies[warp].wait(lanes, newest, finish);
    }

    /// Some whole warps meet at a counted barrier.
    pub fn meet_warps(&mut self, team: &[usize]) {
        self.order.meet_warps(team);
    }

    pub fn proxy_fence(&mut self, warp: usize, lanes: Mask) {
        self.order.proxy_fence(warp, lanes);
    }

    /// Gives a time that is before every later access.
    pub fn tick(&mut self) -> Time {
        self.order.tick()
    }

    /// `lanes` arrive at the `mbarrier` at this address.
    pub fn arrive(&mut self, warp: usize, lanes: Mask, barrier: u64) {
        let phases = self.phases.entry(barrier).or_default();
        self.order.release(warp, lanes, &mut phases.so_far);
    }

    /// A thread of another block does, which has `seen` this much.
    pub fn arrive_from_afar(&mut self, seen: &VectorClock, barrier: u64) {
        self.phases.entry(barrier).or_default().so_far.join(seen);
    }

    /// The tile that `thread` asked for has landed, and counts towards `barrier`.
    pub fn land_tile(&mut self, thread: usize, tile: u64, bytes: u64, barrier: u64) {
        let time = self.order.tick();
        self.shared.finish_copy(tile as usize, bytes as usize, time);
        let phases = self.phases.entry(barrier).or_default();
        phases.so_far.include(thread, time);
    }

    pub fn end_phase(&mut self, barrier: u64) {
        let phases = self.phases.entry(barrier).or_default();
        phases.ended.clone_from(&phases.so_far);
    }

    /// The warp has found a phase of `barrier` over.
    pub fn pass_phase(&mut self, warp: usize, barrier: u64) {
        if let Some(phases) = self.phases.get(&barrier) {
            self.order.observe(warp, &phases.ended);
        }
    }

    fn check(&mut self, accessor: Accessor, span: &Span<'_>, part: &Stored<'_>) -> Checked {
        let mut check = Check {
            order: &self.order,
            allowance: &self.grid.allowance,
            accessor,
            span,
            part,
            remaining: span.lanes(),
        };
        match span.window().space() {
            Space::Shared => check.run(&mut self.shared, 0, u64::MAX)?,
            Space::Global => {
                if let Some(pages) = &self.grid.regions[span.window().region()] {
                    while check.remaining != 0 {
                        let address = span.address(lanes::first(check.remaining));
                        let Some(mut page) = pages.lock(address, check.allowance) else {
                            break;
                        };
                        check.run(&mut page, address - address % PAGE_BYTES, PAGE_BYTES)?;
                    }
                }
            }
            Space::Local | Space::Const => {}
        }
        Ok(())
    }
}

/// The checking of one access, lane by lane.
struct Check<'a> {
    order: &'a Order<'a>,
    allowance: &'a Allowance,
    accessor: Accessor,
    span: &'a Span<'a>,
    part: &'a Stored<'a>,
    remaining: Mask,
}

impl Check<'_> {
    /// Goes on while the lanes' addresses are in the `len` bytes from `start` that `shadow` covers.
    fn run(&mut self, shadow: &mut Shadow, start: u64, len: u64) -> Checked {
        let Accessor {
            pc, kind, started, ..
        } = self.accessor;
        let is_async_read = matches!(kind, AccessKind::AsyncRead | AccessKind::AsyncReadEnd);
        let loads_tile = kind == AccessKind::Copying && self.accessor.lane.is_some();
        let (order, part) = (self.order, self.part);
        for lane in lanes::each(self.remaining) {
            let address = self.span.address(lane) + part.offset;
            if address < start || address - start >= len {
                break;
            }
            let now = Stamp {
                block: order.block,
                time: order.now,
                pc,
                thread: self.accessor.thread(lane) as u16,
                kind,
            };
            let offset = (address - start) as usize;
            if is_async_read {
                (shadow.check_async_read(order, &now, started, offset, part.bytes as usize))
                    .map_err(|violation| self.finding(violation, &now, address))?;
            } else if loads_tile {
                (shadow.check_async_write(order, &now, offset, part.bytes as usize))
                    .map_err(|violation| self.finding(violation, &now, address))?;
            }
            if let Err(violation) = shadow.access(
                order,
                self.allowance,
                &now,
                offset,
                part.bytes as usize,
                part.values[lane],
            ) {
                if self.allowance.is_exhausted() {
                    self.remaining = 0;
                    break;
                }
                return Err(self.finding(violation, &now, address));
            }
            self.remaining &= !(1 << lane);
        }
        Ok(())
    }

    #[cold]
    fn finding(&self, (kind, earlier): Violation, now: &Stamp, address: u64) -> Box<Finding> {
        let place = Some((self.span.window().space(), address));
        Box::new(Finding {
            kind,
            place,
            step: now.step(),
            other: earlier.as_ref().map(Stamp::step),
        })
    }
}
