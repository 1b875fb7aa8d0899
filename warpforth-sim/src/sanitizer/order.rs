//! Which earlier accesses happen before a thread's next one.
//!
//! Each block has a clock that ticks at every barrier, warp instruction and fence. Those record up
//! to what time one thread has seen another's accesses. Between warps that meet apart from
//! the rest of the block, it is a [`VectorClock`] that says so.
//!
//! Fences and atomics are judged leniently, without asking which atomic paired with which: an
//! access that a fence has published is ordered before any thread that has since used the result
//! of an atomic. That misses a race between users of two different locks, but never invents one.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard, PoisonError};

use super::allowance::Allowance;
use super::stamp::{Stamp, Time};
use crate::lanes::{self, ALL, Mask, WARP};
use crate::program::Pc;

/// How many stores of a warp are told apart by [`Order::has_run`].
const STORE_BUCKETS: usize = 64;

/// For each thread of a block, up to when its accesses have been seen. Empty at first.
///
/// In a cluster the blocks of the next ranks follow, wrapping around, each in its own time.
#[derive(Clone, Default)]
pub(crate) struct VectorClock(Vec<Time>);

impl VectorClock {
    #[inline(always)]
    fn of(&self, thread: usize) -> Time {
        self.0.get(thread).copied().unwrap_or(0)
    }

    pub fn include(&mut self, thread: usize, time: Time) {
        if self.0.len() <= thread {
            self.0.resize(thread + 1, 0);
        }
        self.0[thread] = self.0[thread].max(time);
    }

    pub fn join(&mut self, other: &Self) {
        self.0.resize(self.0.len().max(other.0.len()), 0);
        for (own, &other) in self.0.iter_mut().zip(&other.0) {
            *own = other.max(*own);
        }
    }
}

/// For each block that has fenced, up to when its accesses are published.
#[derive(Default)]
pub(super) struct Fences(Mutex<HashMap<u32, Published>>);

struct Published {
    whole_block: Time,
    by_thread: Vec<Time>,
}

impl Fences {
    fn lock(&self) -> MutexGuard<'_, HashMap<u32, Published>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn covers(&self, access: &Stamp) -> bool {
        self.lock().get(&access.block).is_some_and(|published| {
            let own = published.by_thread[access.thread as usize];
            // The atomic that announces a fence comes after it.
            access.kind.is_atomic() || access.time <= published.whole_block.max(own)
        })
    }
}

/// The ordering within one block.
pub(super) struct Order<'a> {
    pub block: u32,
    pub now: Time,
    last_barrier: Time,
    last_cluster_barrier: Time,
    warps: Vec<WarpOrder>,
    fences: &'a Fences,
}

/// All that a warp has seen.
pub(crate) struct View {
    last_barrier: Time,
    warp: WarpOrder,
}

#[derive(Clone)]
struct WarpOrder {
    /// When the whole warp last met.
    last_meeting: Time,
    /// Once only some lanes have met: up to when each lane has seen each other.
    seen: Option<Box<[[Time; WARP]; WARP]>>,
    /// The lanes that have used the result of an atomic, or met a thread that has.
    acquired: Mask,
    /// The lanes that have run each store, by its address modulo the number of buckets.
    stores: [Mask; STORE_BUCKETS],
    /// What any of its lanes has seen through counted barriers and `mbarrier`s.
    clock: VectorClock,
    /// When each lane last ran `fence.proxy.async`.
    proxy_fences: [Time; WARP],
}

impl WarpOrder {
    const FRESH: Self = Self {
        last_meeting: 0,
        seen: None,
        acquired: 0,
        stores: [0; STORE_BUCKETS],
        clock: VectorClock(Vec::new()),
        proxy_fences: [0; WARP],
    };

    #[inline]
    fn has_seen(&self, lane: usize, other: usize) -> Time {
        let by_parts = self.seen.as_ref().map_or(0, |seen| seen[lane][other]);
        by_parts.max(self.last_meeting)
    }
}

impl<'a> Order<'a> {
    pub fn new(fences: &'a Fences, warps: usize) -> Self {
        Self {
            block: 0,
            now: 1,
            last_barrier: 0,
            last_cluster_barrier: 0,
            warps: vec![WarpOrder::FRESH; warps],
            fences,
        }
    }

    pub fn start_block(&mut self, block: u32) {
        (self.block, self.now, self.last_barrier) = (block, 1, 0);
        self.last_cluster_barrier = 0;
        self.warps.fill(WarpOrder::FRESH);
    }

    /// Whether `earlier` happens before `now`.
    #[inline(always)]
    pub fn precedes(&self, earlier: &Stamp, now: &Stamp) -> bool {
        self.precedes_within_block(earlier, now.thread as usize)
            || self.precedes_by_atomics(earlier, now)
    }

    #[inline(never)]
    fn precedes_by_atomics(&self, earlier: &Stamp, now: &Stamp) -> bool {
        let thread = now.thread as usize;
        // Whoever draws the last ticket may reset the counter.
        let resets = earlier.kind.is_atomic() && !now.kind.reads();
        lanes::contains(self.warps[thread / WARP].acquired, thread % WARP)
            && (resets || self.fences.covers(earlier))
    }

    /// [`Self::precedes`], leaving fences and atomics aside.
    #[inline(always)]
    pub fn precedes_within_block(&self, earlier: &Stamp, thread: usize) -> bool {
        let other = earlier.thread as usize;
        earlier.block == self.block
            && (earlier.time <= self.last_barrier
                || other == thread
                || other / WARP == thread / WARP
                    && earlier.time
                        <= self.warps[thread / WARP].has_seen(thread % WARP, other % WARP)
                || earlier.time <= self.warps[thread / WARP].clock.of(other))
    }

    /// Whether a plain access precedes an asynchronous one, with no proxy fence of either thread since.
    pub fn lacks_proxy_fence(&self, earlier: &Stamp, now: &Stamp) -> bool {
        let has_fenced = |thread: u16| {
            let thread = thread as usize;
            earlier.time <= self.warps[thread / WARP].proxy_fences[thread % WARP]
        };
        earlier.kind.is_plain()
            && self.precedes_within_block(earlier, now.thread as usize)
            && !(has_fenced(earlier.thread) || has_fenced(now.thread))
    }

    pub fn proxy_fence(&mut self, warp: usize, lanes: Mask) {
        let time = self.tick();
        lanes::each(lanes).for_each(|lane| self.warps[warp].proxy_fences[lane] = time);
    }

    /// Adds to `clock` all that `lanes` have done or seen.
    pub fn release(&mut self, warp: usize, lanes: Mask, clock: &mut VectorClock) {
        let (time, own) = (self.tick(), &self.warps[warp]);
        clock.join(&own.clock);
        for other in (0..WARP).rev() {
            let seen = match lanes::contains(lanes, other) {
                true => time,
                false => own.has_seen(lanes::first(lanes), other),
            };
            clock.include(warp * WARP + other, seen);
        }
    }

    /// What a thread has done or seen, for the block `distance` ranks before its own, of `blocks`.
    pub fn export(&mut self, thread: usize, distance: usize, blocks: usize) -> VectorClock {
        let threads = self.warps.len() * WARP;
        let mut clock = VectorClock(vec![self.last_barrier; threads]);
        self.release(thread / WARP, 1 << (thread % WARP), &mut clock);
        clock.0.resize(blocks * threads, 0);
        clock.0.rotate_right(distance * threads);
        clock
    }

    /// Gives a warp the view of another block's thread, and returns its own.
    pub fn stand_in(&mut self, warp: usize, clock: VectorClock) -> View {
        let view = View {
            last_barrier: self.last_cluster_barrier,
            warp: WarpOrder {
                clock,
                proxy_fences: self.warps[warp].proxy_fences,
                ..WarpOrder::FRESH
            },
        };
        self.swap_view(warp, view)
    }

    pub fn swap_view(&mut self, warp: usize, view: View) -> View {
        View {
            last_barrier: std::mem::replace(&mut self.last_barrier, view.last_barrier),
            warp: std::mem::replace(&mut self.warps[warp], view.warp),
        }
    }

    /// The warp has now seen what `clock` has.
    pub fn observe(&mut self, warp: usize, clock: &VectorClock) {
        self.warps[warp].clock.join(clock);
    }

    /// Some whole warps meet at a counted barrier.
    pub fn meet_warps(&mut self, team: &[usize]) {
        let mut clock = VectorClock::default();
        for &warp in team {
            self.release(warp, ALL, &mut clock);
        }
        let has_acquired = team.iter().any(|&warp| self.warps[warp].acquired != 0);
        for &warp in team {
            self.meet(warp, ALL, true);
            self.observe(warp, &clock);
            if has_acquired {
                self.acquire(warp, ALL);
            }
        }
    }

    /// Whether `thread` has itself run the store at `pc`. May err toward yes.
    pub fn has_run(&self, thread: usize, pc: Pc) -> bool {
        lanes::contains(
            self.warps[thread / WARP].stores[pc as usize % STORE_BUCKETS],
            thread % WARP,
        )
    }

    pub fn note_store(&mut self, warp: usize, lanes: Mask, pc: Pc) {
        self.warps[warp].stores[pc as usize % STORE_BUCKETS] |= lanes;
    }

    pub fn barrier(&mut self) {
        self.last_barrier = self.tick();
        if self.warps.iter().any(|warp| warp.acquired != 0) {
            self.warps.iter_mut().for_each(|warp| warp.acquired = ALL);
        }
        // What one warp has seen of other blocks, all now have.
        let threads = self.warps.len() * WARP;
        if self.warps.iter().any(|warp| warp.clock.0.len() > threads) {
            self.meet_warps(&Vec::from_iter(0..self.warps.len()));
        }
    }

    pub fn cluster_barrier(&mut self) {
        self.last_cluster_barrier = self.last_barrier;
    }

    /// `members` of a warp meet; `whole` if no running lane stays away.
    pub fn meet(&mut self, warp: usize, members: Mask, whole: bool) {
        let time = self.tick();
        let warp = &mut self.warps[warp];
        if warp.acquired & members != 0 {
            warp.acquired |= members;
        }
        if whole {
            warp.last_meeting = time;
            return;
        }
        let seen = warp.seen.get_or_insert_with(|| Box::new([[0; WARP]; WARP]));
        let mut pooled = [0; WARP];
        for member in lanes::each(members) {
            pooled = std::array::from_fn(|other| pooled[other].max(seen[member][other]));
            pooled[member] = time;
        }
        lanes::each(members).for_each(|member| seen[member] = pooled);
    }

    /// Publishes all that `lanes` have done or seen.
    pub fn fence(&mut self, warp: usize, lanes: Mask, allowance: &Allowance) {
        let time = self.tick();
        let mut fences = self.fences.lock();
        if !fences.contains_key(&self.block) {
            let by_thread = allowance.collect(self.warps.len() * WARP, |_| 0);
            if !allowance.take(2 * size_of::<Published>(), || fences.try_reserve(1).is_ok()) {
                return;
            }
            let whole_block = 0;
            fences.insert(
                self.block,
                Published {
                    whole_block,
                    by_thread,
                },
            );
        }
        let published = fences.get_mut(&self.block).expect("it was just added");
        published.whole_block = self.last_barrier;
        for (upto, &seen) in published
            .by_thread
            .iter_mut()
            .zip(&self.warps[warp].clock.0)
        {
            *upto = seen.max(*upto);
        }
        for (other, upto) in published.by_thread[warp * WARP..][..WARP]
            .iter_mut()
            .enumerate()
        {
            *upto = if lanes::contains(lanes, other) {
                time
            } else {
                lanes::each(lanes)
                    .map(|lane| self.warps[warp].has_seen(lane, other))
                    .fold(*upto, Time::max)
            };
        }
    }

    pub fn acquire(&mut self, warp: usize, lanes: Mask) {
        self.warps[warp].acquired |= lanes;
    }

    /// Returns the time that ends. Once the clock runs out, everything seems ordered.
    pub fn tick(&mut self) -> Time {
        let ended = self.now;
        self.now = ended.saturating_add(1);
        ended
    }
}
