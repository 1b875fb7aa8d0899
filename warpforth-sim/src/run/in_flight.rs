//! Hopper's asynchronous operations, between their issue and their completion.

use crate::finding::{Finding, Step};
use crate::lanes::{self, Mask, WARP};
use crate::program::{Pc, Wgmma};
use crate::registers::WideRow;
use crate::sanitizer::{AccessKind, Accessor, Time, VectorClock};
use crate::tensor_map::{TensorMap, swizzled};
use crate::{ReportKind, Space};

/// The unit of copies and of swizzles, in bytes.
pub(super) const CHUNK: u64 = 16;

/// The copies of a block that are under way.
#[derive(Default)]
pub(super) struct TileCopies {
    /// Each with the address of its barrier.
    pub loads: Vec<(TileCopy, u64)>,
    /// Each with the number of groups that its thread has committed since.
    pub stores: Vec<(TileCopy, u32)>,
    /// Loads and arrivals for the cluster's other blocks.
    pub outbox: Vec<Message>,
    /// Whether threads that wait for a phase have reason to look again.
    pub may_end_phase: bool,
}

impl TileCopies {
    /// A copy that no thread has waited for.
    pub fn unfinished(&self) -> Option<Box<Finding>> {
        let (loads, stores) = (self.loads.iter(), self.stores.iter());
        let copy = (loads
            .map(|(copy, _)| copy)
            .chain(stores.map(|(copy, _)| copy)))
        .next()?;
        Some(copy.finding(ReportKind::AbandonedCopy))
    }
}

#[derive(Clone)]
pub(super) struct TileCopy {
    pub map: TensorMap,
    pub corner: Vec<i64>,
    /// In shared memory.
    pub tile: u64,
    pub issuer: Step,
    /// When the sanitizer saw it start.
    pub started: Time,
}

impl TileCopy {
    pub fn finding(&self, kind: ReportKind) -> Box<Finding> {
        Box::new(Finding {
            kind,
            place: Some((Space::Shared, self.tile)),
            step: self.issuer,
            other: None,
        })
    }

    /// The chunks, a warp's worth at a time.
    pub fn batches(&self) -> impl Iterator<Item = Batch> {
        let count = self.map.box_bytes() / CHUNK;
        (0..count).step_by(WARP).map(move |first| {
            let mut batch = Batch {
                lanes: lanes::lowest((count - first).min(WARP as u64) as usize),
                shared: [0; WARP],
                global: [0; WARP],
                sizes: [0; WARP],
            };
            for lane in lanes::each(batch.lanes) {
                let index = first + lane as u64;
                batch.shared[lane] = swizzled(self.tile + CHUNK * index, self.map.swizzle_bytes);
                (batch.global[lane], batch.sizes[lane]) = self.map.chunk(&self.corner, index);
            }
            batch
        })
    }

    pub fn accessor(&self, kind: AccessKind) -> Accessor {
        Accessor {
            warp: self.issuer.thread / WARP,
            lane: Some(self.issuer.thread % WARP),
            pc: self.issuer.pc,
            kind,
            started: self.started,
        }
    }
}

/// Up to 32 chunks, which the memory system takes for the lanes of a warp.
pub(super) struct Batch {
    pub lanes: Mask,
    pub shared: WideRow,
    pub global: WideRow,
    /// How many bytes of each lie in the array.
    pub sizes: WideRow,
}

/// What a thread does to a block of its cluster. It takes effect at the end of the sender's round.
pub(super) struct Message {
    pub rank: usize,
    pub sender: Step,
    /// What the sender had seen, as the receiver counts threads.
    pub seen: VectorClock,
    pub barrier: u64,
    pub effect: Effect,
}

pub(super) enum Effect {
    Arrive { count: i64, bytes: i64 },
    Load(TileCopy),
}

/// The products of one warp that are under way.
#[derive(Clone, Default)]
pub(super) struct Products {
    pub in_flight: Vec<Product>,
}

impl Products {
    pub fn commit(&mut self) {
        self.in_flight.iter_mut().for_each(|each| each.age += 1);
    }
}

#[derive(Clone)]
pub(super) struct Product {
    pub wgmma: Wgmma,
    pub pc: Pc,
    /// The descriptors of A, unless it is in registers, and of B.
    pub descriptors: [u64; 2],
    pub keeps_sums: bool,
    pub started: Time,
    /// How many groups have been committed since.
    pub age: u32,
}
