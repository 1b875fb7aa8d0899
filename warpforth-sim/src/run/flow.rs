//! Where each lane of a warp is, and which of them run next.
//!
//! The lanes furthest back run first, until they catch up with others. Structured code has the end
//! of an `if` or a loop after its inside, so this brings lanes back together where a GPU would.

use crate::lanes::{self, ALL, Mask, WARP, for_all_lanes, vectorised};
use crate::program::Pc;

/// Each lane that exists is ready, parked, gone, or waiting: at a barrier, at a warp instruction
/// or for the phase of an `mbarrier`.
#[derive(Clone, PartialEq)]
pub(super) struct Flow {
    /// For a lane that waits, the instruction it waits at; for one that is gone, its exit. Out of
    /// date for the lanes that are running.
    pcs: [Pc; WARP],
    present: Mask,
    ready: Mask,
    /// Spinning, and set aside until the warp's next turn so that other lanes can go on.
    parked: Mask,
    at_barrier: Mask,
    at_warp_op: Mask,
    at_phase: Mask,
}

/// Lanes that run together.
pub(super) struct Group {
    pub pc: Pc,
    pub lanes: Mask,
    /// Where the next ready lanes are.
    pub join: Pc,
}

impl Flow {
    pub fn new(present: Mask, start: Pc) -> Self {
        Self {
            pcs: [start; WARP],
            present,
            ready: present,
            parked: 0,
            at_barrier: 0,
            at_warp_op: 0,
            at_phase: 0,
        }
    }

    pub fn present(&self) -> Mask {
        self.present
    }

    pub fn runnable(&self) -> Mask {
        self.ready | self.parked
    }

    pub fn at_warp_op(&self) -> Mask {
        self.at_warp_op
    }

    pub fn at_barrier(&self) -> Mask {
        self.at_barrier
    }

    pub fn at_phase(&self) -> Mask {
        self.at_phase
    }

    pub fn live(&self) -> Mask {
        self.runnable() | self.at_barrier | self.at_warp_op | self.at_phase
    }

    pub fn exited(&self) -> Mask {
        self.present & !self.live()
    }

    pub fn pc(&self, lane: usize) -> Pc {
        self.pcs[lane]
    }

    /// The lanes at `pc`, in whatever state.
    pub fn at(&self, pc: Pc) -> Mask {
        lanes_at(&self.pcs, pc)
    }

    pub fn next_group(&self) -> Option<Group> {
        if self.ready == 0 {
            return None;
        }
        let mut pc = self.pcs[lanes::first(self.ready)];
        let mut lanes = self.at(pc) & self.ready;
        if lanes == self.ready {
            return Some(Group {
                pc,
                lanes,
                join: Pc::MAX,
            });
        }
        pc = earliest(&self.pcs, self.ready);
        lanes = self.at(pc) & self.ready;
        Some(Group {
            pc,
            lanes,
            join: earliest(&self.pcs, self.ready & !lanes),
        })
    }

    /// Leaves running lanes ready at `pc`.
    pub fn pause(&mut self, lanes: Mask, pc: Pc) {
        if lanes == ALL {
            self.pcs = [pc; WARP];
        } else {
            for lane in lanes::each(lanes) {
                self.pcs[lane] = pc;
            }
        }
    }

    pub fn park(&mut self, lanes: Mask, pc: Pc) {
        self.stop(lanes, pc);
        self.parked |= lanes;
    }

    pub fn wake(&mut self) {
        self.ready |= std::mem::take(&mut self.parked);
    }

    pub fn exit(&mut self, lanes: Mask, pc: Pc) {
        self.stop(lanes, pc);
        // These may have been all that some warp instruction was waiting for.
        self.retry_warp_op(self.at_warp_op);
    }

    pub fn wait_at_barrier(&mut self, lanes: Mask, pc: Pc) {
        self.stop(lanes, pc);
        self.at_barrier |= lanes;
    }

    pub fn leave_barrier(&mut self) {
        let leaving = std::mem::take(&mut self.at_barrier);
        for_all_lanes!(|lane| {
            self.pcs[lane] += leaving >> lane & 1;
        });
        self.ready |= leaving;
    }

    pub fn wait_at_warp_op(&mut self, lanes: Mask, pc: Pc) {
        self.stop(lanes, pc);
        self.at_warp_op |= lanes;
    }

    pub fn retry_warp_op(&mut self, lanes: Mask) {
        self.at_warp_op &= !lanes;
        self.ready |= lanes;
    }

    pub fn wait_for_phase(&mut self, lanes: Mask, pc: Pc) {
        self.stop(lanes, pc);
        self.at_phase |= lanes;
    }

    pub fn retry_phase(&mut self) {
        self.ready |= std::mem::take(&mut self.at_phase);
    }

    fn stop(&mut self, lanes: Mask, pc: Pc) {
        self.pause(lanes, pc);
        self.ready &= !lanes;
    }
}

vectorised! {
    fn lanes_at(pcs: &[Pc; WARP], pc: Pc) -> Mask {
        let mut lanes = 0;
        for_all_lanes!(|lane| {
            lanes |= ((pcs[lane] == pc) as Mask) << lane;
        });
        lanes
    }
}

vectorised! {
    fn earliest(pcs: &[Pc; WARP], lanes: Mask) -> Pc {
        let mut earliest = Pc::MAX;
        for_all_lanes!(|lane| {
            let pc = if lanes::contains(lanes, lane) { pcs[lane] } else { Pc::MAX };
            earliest = if pc < earliest { pc } else { earliest };
        });
        earliest
    }
}
