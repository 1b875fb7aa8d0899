//! `mbarrier`: a barrier in shared memory that counts arrivals and the bytes of copies.

use super::in_flight::Effect;
use super::interpreter::Interpreter;
use crate::finding::{Checked, Finding};
use crate::lanes::{self, Mask, WARP};
use crate::memory::Request;
use crate::program::{Address, MbarrierOp, RANK_STRIDE};
use crate::registers::{NarrowRow, Slot};
use crate::sanitizer::AccessKind;
use crate::{ReportKind, Space};

/// Each count has 20 bits, and that of bytes also a sign.
const MOST: i64 = (1 << 20) - 1;

/// What the barrier's 64 bits hold.
#[derive(Clone, Copy)]
pub(super) struct State {
    /// Arrivals in each phase; 0 if the barrier is not valid.
    expected: i64,
    /// Arrivals that the current phase still needs.
    pending: i64,
    /// Bytes that it still needs.
    bytes: i64,
    parity: bool,
}

impl State {
    fn from_bits(bits: u64) -> Self {
        let bits = bits as i64;
        Self {
            expected: bits & MOST,
            pending: bits >> 20 & MOST,
            parity: bits >> 40 & 1 == 1,
            bytes: bits >> 41,
        }
    }

    fn bits(self) -> u64 {
        (self.expected | self.pending << 20 | i64::from(self.parity) << 40 | self.bytes << 41)
            as u64
    }

    /// `None` if the barrier is not valid, or a count leaves its range.
    fn after(mut self, arrivals: i64, bytes: i64) -> Option<Self> {
        self.pending -= arrivals;
        self.bytes += bytes;
        if self.expected == 0 || self.pending < 0 || self.bytes.abs() > MOST {
            return None;
        }
        if self.pending == 0 && self.bytes == 0 {
            (self.pending, self.parity) = (self.expected, !self.parity);
        }
        Some(self)
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn mbarrier(
        &mut self,
        op: MbarrierOp,
        address: Address,
        slots: &[Slot],
        lanes: Mask,
    ) -> Checked {
        let mut addresses = [0; WARP];
        let slots = self.split_address(address, slots, &mut addresses);
        let [counts, bytes] =
            [0, 1].map(|index| *self.warp.registers.row::<NarrowRow>(slots[index]));
        for lane in lanes::each(lanes) {
            let (barrier, count) = (addresses[lane], i64::from(counts[lane]));
            if let MbarrierOp::Init = op {
                let state = State {
                    expected: count,
                    pending: count,
                    bytes: 0,
                    parity: false,
                };
                let state = (count <= MOST).then_some(state);
                self.change_state(barrier, lane, Some(AccessKind::Write), |_| state)?;
                continue;
            }
            let stride = u64::from(RANK_STRIDE);
            let (rank, barrier) = match op {
                MbarrierOp::ArriveInCluster => ((barrier / stride) as usize, barrier % stride),
                _ => (self.rank(), barrier),
            };
            let bytes = bytes[lane].into();
            self.send(lane, rank, barrier, Effect::Arrive { count, bytes })?;
        }
        Ok(())
    }

    pub(super) fn count_arrival(
        &mut self,
        barrier: u64,
        lane: usize,
        count: i64,
        bytes: i64,
    ) -> Checked {
        let change = |state: State| state.after(count, bytes);
        self.change_state(barrier, lane, Some(AccessKind::AtomicUpdate), change)
    }

    /// Whether the phases that `lanes` wait for are over. Copies land here, and no sooner.
    pub(super) fn phases_are_over(
        &mut self,
        address: Address,
        slots: &[Slot],
        lanes: Mask,
    ) -> Checked<Mask> {
        let mut addresses = [0; WARP];
        let slots = self.split_address(address, slots, &mut addresses);
        let parities: NarrowRow = *self.warp.registers.row(slots[1]);
        let (mut unasked, mut over) = (lanes, 0);
        while unasked != 0 {
            let lane = lanes::first(unasked);
            let (barrier, parity) = (addresses[lane], parities[lane] & 1 == 1);
            let alike = lanes::select(unasked, |other| {
                (addresses[other], parities[other]) == (barrier, parities[lane])
            });
            unasked &= !alike;

            let mut state = self.read_state(barrier, lane)?;
            while state.parity == parity
                && state.pending == 0
                && let Some(bytes) = self.land_tile(barrier)?
            {
                self.change_state(barrier, lane, None, |state| state.after(0, -bytes))?;
                state = self.read_state(barrier, lane)?;
            }
            if state.parity != parity {
                over |= alike;
                if let Some(sanitizer) = &mut self.sanitizer {
                    sanitizer.pass_phase(self.warp.index, barrier);
                }
            }
        }
        Ok(over)
    }

    pub(super) fn read_state(&mut self, barrier: u64, lane: usize) -> Checked<State> {
        let (addresses, kind) = ([barrier; WARP], AccessKind::AtomicRead);
        let span = (self.memory)
            .locate(Request::read(Some(Space::Shared), 8), &addresses, 1 << lane)
            .map_err(|fault| self.fault(fault, kind))?;
        self.sanitize(kind, &span)?;
        let state = State::from_bits(span.load(lane, 0, 8));
        match state.expected {
            0 => Err(self.bad_barrier(barrier, lane)),
            _ => Ok(state),
        }
    }

    /// The sanitizer sees an access of `kind`, if there is one.
    fn change_state(
        &mut self,
        barrier: u64,
        lane: usize,
        kind: Option<AccessKind>,
        change: impl FnOnce(State) -> Option<State>,
    ) -> Checked {
        let (addresses, request) = ([barrier; WARP], Request::write(Some(Space::Shared), 8));
        let seen_as = kind.unwrap_or(AccessKind::AtomicUpdate);
        let Some(span) = self.next_span(request, seen_as, &addresses, &mut (1 << lane))? else {
            return Ok(());
        };
        if kind.is_some() {
            self.sanitize(seen_as, &span)?;
        }
        let old = State::from_bits(span.load(lane, 0, 8));
        let new = change(old).ok_or_else(|| self.bad_barrier(barrier, lane))?;
        span.scatter(0, 8, &[new.bits(); WARP]);
        self.copies.may_end_phase = true;
        if let (Some(sanitizer), true) = (&mut self.sanitizer, new.parity != old.parity) {
            sanitizer.end_phase(barrier);
        }
        Ok(())
    }

    #[cold]
    fn bad_barrier(&self, barrier: u64, lane: usize) -> Box<Finding> {
        Box::new(Finding {
            kind: ReportKind::BadBarrier,
            place: Some((Space::Shared, barrier)),
            step: self.step(crate::Action::AtomicWrite, lane),
            other: None,
        })
    }
}
