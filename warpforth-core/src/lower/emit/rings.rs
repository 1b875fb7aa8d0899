//! Rings of stages. The block's first thread fills them, and each thread keeps its own place.
//!
//! In a cluster, a load may land in every block. So a stage is free only once the readers of all
//! blocks have released it, and each reader tells every block.

use warpforth_abi::Element;

use super::{Emitter, Ring};
use crate::declare::DeclaredRing;
use crate::ir::{Access, Array, Binary, Compare, Exit, HopperOp, Input, Op, Space, Type, Value};

/// A thread's place in a ring.
#[derive(Clone, Copy)]
enum Cursor {
    Fill,
    Take,
    Release,
}

/// What a stage's barrier tells.
#[derive(Clone, Copy)]
enum Barrier {
    Full,
    Free,
}

const BARRIER_BYTES: u32 = 8;
const WARPS_PER_GROUP: u32 = 4;

impl Emitter {
    /// Makes the rings, and has the block or cluster wait until their barriers are ready.
    pub fn start_rings(&mut self, declared: &[DeclaredRing]) -> Vec<Ring> {
        let rings = declared.iter().map(|ring| self.start_ring(ring)).collect();
        if !declared.is_empty() {
            self.hopper(HopperOp::ProxyFence, Vec::new());
            match self.kernel.cluster {
                Some(_) => self.meet_cluster(),
                None => self.emit(Op::Barrier, Vec::new()),
            }
        }
        rings
    }

    pub fn meet_cluster(&mut self) {
        // The instruction needs whole warps.
        self.emit(Op::WarpBarrier, Vec::new());
        self.hopper(HopperOp::ClusterBarrier, Vec::new());
    }

    fn start_ring(&mut self, declared: &DeclaredRing) -> Ring {
        let barriers = self.kernel.add_array(declared.barriers.clone());
        let cursors = Array::local(&declared.barriers.name, Space::Private, Element::U32, 24, 4);
        let ring = Ring {
            stages: declared.stages,
            barriers: self.kernel.array(barriers).offset,
            cursors: self.kernel.add_array(cursors),
        };
        self.emit(Op::Clear(ring.cursors), Vec::new());
        let releases =
            (WARPS_PER_GROUP * declared.readers * self.kernel.cluster.unwrap_or(1)) as u16;
        self.in_first(1, Input::ThreadId(0), |this| {
            for stage in 0..ring.stages {
                let stage = this.ir.i32(stage as i32);
                for (barrier, arrivals) in [(Barrier::Full, 1), (Barrier::Free, releases)] {
                    let address = this.barrier(ring, barrier, stage);
                    this.hopper(HopperOp::InitBarrier(arrivals), address);
                }
            }
        });
        ring
    }

    /// Waits until the next stage is free, and gives it. Its bytes are counted once the kernel is
    /// lowered.
    pub fn begin_fill(&mut self, ring: Ring) -> Value {
        let (stage, parity) = self.step(ring, Cursor::Fill);
        // A new barrier takes the phase before its first to be over.
        let before = self.ir.binary_with(Binary::Xor, parity, 1);
        self.await_phase(ring, Barrier::Free, stage, before);
        let full = self.barrier(ring, Barrier::Full, stage);
        self.hopper(HopperOp::Arrive { bytes: 0 }, full);
        self.bounded(ring, stage)
    }

    /// Waits until the next stage is full, and gives it.
    pub fn take_stage(&mut self, ring: Ring) -> Value {
        let (stage, parity) = self.step(ring, Cursor::Take);
        self.await_phase(ring, Barrier::Full, stage, parity);
        self.bounded(ring, stage)
    }

    pub fn release_stage(&mut self, ring: Ring) {
        let (stage, _) = self.step(ring, Cursor::Release);
        self.hopper(HopperOp::BeginRelease(ring.barriers), Vec::new());
        self.emit(Op::WarpBarrier, Vec::new());
        let mut args = self.barrier(ring, Barrier::Free, stage);
        let (lanes, arrival) = match self.kernel.cluster {
            Some(blocks) => {
                args.push(self.ir.input(Input::Lane, Type::I32));
                (blocks, HopperOp::ArriveInBlock)
            }
            None => (1, HopperOp::Arrive { bytes: 0 }),
        };
        self.in_first(lanes, Input::Lane, |this| this.hopper(arrival, args));
    }

    /// Waits for every load, which would otherwise land in the memory of a later block.
    pub fn drain_ring(&mut self, ring: Ring) {
        self.in_first(1, Input::ThreadId(0), |this| {
            for _ in 0..ring.stages {
                let (stage, parity) = this.step(ring, Cursor::Fill);
                let before = this.ir.binary_with(Binary::Xor, parity, 1);
                this.await_phase(ring, Barrier::Full, stage, before);
            }
        });
    }

    pub fn hopper(&mut self, op: HopperOp, args: Vec<Value>) {
        self.emit(Op::Hopper(op), args);
    }

    /// Gives a cursor's stage, which is yet to be `bounded`, and its parity, and moves it on.
    fn step(&mut self, ring: Ring, cursor: Cursor) -> (Value, Value) {
        let access = Access {
            space: Space::Private,
            array: Some(ring.cursors),
            element: Element::U32,
            lanes: 1,
        };
        let base = self.ir.i64(self.kernel.array(ring.cursors).offset.into());
        let offsets = [0, 4].map(|field| self.ir.i64(8 * cursor as i64 + field));
        let ir = &mut self.ir;
        let [stage, parity] =
            offsets.map(|offset| ir.effect(Op::Load(access), vec![base, offset], &[Type::I32])[0]);
        let (next, zero) = (ir.binary_with(Binary::Add, stage, 1), ir.i32(0));
        if ring.stages.is_power_of_two() {
            // A plain count then holds both, in its low bits.
            let laps = ir.binary_with(Binary::Shr, stage, ring.stages.ilog2().into());
            let parity = ir.binary_with(Binary::And, laps, 1);
            self.emit(Op::Store(access), vec![base, offsets[0], next]);
            return (stage, parity);
        }
        let wraps = ir.compare_with(Compare::Eq, next, ring.stages.into());
        let flipped = ir.binary_with(Binary::Xor, parity, 1);
        let moved = [
            ir.select(wraps, zero, next),
            ir.select(wraps, flipped, parity),
        ];
        for (offset, value) in offsets.into_iter().zip(moved) {
            self.emit(Op::Store(access), vec![base, offset, value]);
        }
        (stage, parity)
    }

    /// The same stage, in a form whose range the optimiser can see.
    fn bounded(&mut self, ring: Ring, stage: Value) -> Value {
        let op = if ring.stages.is_power_of_two() {
            Binary::And
        } else {
            Binary::UMin
        };
        self.ir.binary_with(op, stage, i64::from(ring.stages) - 1)
    }

    fn barrier(&mut self, ring: Ring, barrier: Barrier, stage: Value) -> Vec<Value> {
        let first = ring.barriers + barrier as u32 * ring.stages * BARRIER_BYTES;
        let stage = self.bounded(ring, stage);
        let offset = self
            .ir
            .binary_with(Binary::Mul, stage, BARRIER_BYTES.into());
        vec![self.ir.i32(first as i32), offset]
    }

    fn await_phase(&mut self, ring: Ring, barrier: Barrier, stage: Value, parity: Value) {
        let mut args = self.barrier(ring, barrier, stage);
        args.push(parity);
        self.hopper(HopperOp::AwaitPhase, args);
    }

    /// Adds code that runs only where `position` is below `count`.
    fn in_first(&mut self, count: u32, position: Input, build: impl FnOnce(&mut Self)) {
        let position = self.ir.input(position, Type::I32);
        let is_first = match count {
            1 => self.ir.compare_with(Compare::Eq, position, 0),
            _ => self.ir.compare_with(Compare::ULt, position, count.into()),
        };
        self.ir.begin(&[]);
        build(self);
        let arms = vec![self.ir.end(Exit::default()), Default::default()];
        self.ir.control(Op::If, vec![is_first], arms, &[]);
    }
}
