//! Checks, and what threads do once one has failed.
//!
//! A thread that fails a check stops being *alive*. It goes on to meet every barrier, but touches
//! no memory, checks nothing more and leaves each loop that it may leave alone. The first such
//! thread of the launch writes the report when it reaches the end.
//!
//! Another thread's loop may be waiting for work that will now never be done, so loops look at the
//! fault slot now and then. A block that starts after the fault does nothing. An entry without
//! checks has none of this.

use std::mem::offset_of;

use spirv::Op as Spv;
use warpforth_abi::{FaultReport, FaultSlot, cell};

use super::code::{Code, Variable};
use super::module::{Id, Val};
use super::pointer::Pointer;
use super::writer::{Faults, Writer};
use crate::ir::{Input, Type};

/// Trips between two looks at the fault slot. A power of two.
const POLL_PERIOD: u64 = 256;

impl Faults {
    pub fn new(code: &mut Code<'_>) -> Faults {
        let yes = code.flag(true);
        Faults {
            alive: code.variable(yes),
            site: code.zeroed(Type::I32),
            details: [Type::I64, Type::I64, Type::I32].map(|ty| code.zeroed(ty)),
            own_trips: code.zeroed(Type::I32),
            block_trips: code.zeroed(Type::I32),
            block_stopped: code.zeroed(Type::Bool),
        }
    }
}

impl Writer<'_> {
    /// Begins the entry by returning if the launch has already faulted.
    pub fn return_if_launch_faulted(&mut self) {
        if self.faults.is_none() {
            return;
        }
        let mut has_faulted = self.fault_is_claimed();
        let has_collectives = self.function.body.any(&mut |inst| inst.op.is_collective());
        if has_collectives || self.memory.shared_bytes() > 0 {
            // Threads that wait for each other must all stay or all go.
            has_faulted = self.any_in_block(has_faulted);
        }
        self.code.return_if(has_faulted);
    }

    /// `args` are the flag, two operands and the array.
    pub fn check(&mut self, site: u32, args: &[Val]) {
        let faults = self.faults.expect("the entry has checks");
        let failed = self.code.not(args[0]);
        let active = self.active();
        let faulted = self.code.and(failed, active);

        let selection = self.code.begin_if(faulted);
        self.code.set_bits(faults.alive, 0);
        self.set_all(&faults.details, &args[1..]);
        // The claim cannot wait for the report: this thread may first have to wait for others.
        let one = self.code.u32(1);
        let claimed = self
            .claimed()
            .atomic(&mut self.code, Spv::AtomicExchange, one);
        let too_late = self.code.compare_with(Spv::INotEqual, claimed, 0);
        let site = self.code.u32(site + 1);
        let site = self.code.replace_if(too_late, 0, site);
        self.code.set(faults.site, site);
        self.code.end_if(selection);
    }

    /// Ends the entry by writing the report, in the thread that faulted first.
    pub fn report_fault(&mut self) {
        let Some(faults) = self.faults else { return };
        let site = self.code.get(faults.site);
        let was_first = self.code.compare_with(Spv::INotEqual, site, 0);
        let selection = self.code.begin_if(was_first);

        let [first, second, array] = faults.details.map(|variable| self.code.get(variable));
        let mut fields = vec![
            (offset_of!(FaultReport, site), site),
            (offset_of!(FaultReport, array), array),
            (offset_of!(FaultReport, tag), self.cell(cell::TAG)),
            (offset_of!(FaultReport, operands), first),
            (offset_of!(FaultReport, operands) + size_of::<i64>(), second),
        ];
        for axis in 0..3 {
            let step = usize::from(axis) * size_of::<u32>();
            let block = self.input(Input::BlockId(axis), Type::I32);
            let thread = self.input(Input::ThreadId(axis), Type::I32);
            fields.push((offset_of!(FaultReport, block) + step, block));
            fields.push((offset_of!(FaultReport, thread) + step, thread));
        }
        let report = self.slot_field(offset_of!(FaultSlot, report), Type::I64);
        let report = report.load(&mut self.code);
        for (offset, value) in fields {
            Pointer::field(&mut self.code, report, offset, value.ty).store(&mut self.code, value);
        }
        self.code.end_if(selection);
    }

    /// `None` if the entry has no checks.
    pub fn alive(&mut self) -> Option<Val> {
        self.faults.map(|faults| self.code.get(faults.alive))
    }

    /// Begins a trip of a loop without barriers, whose merge block is `merge`.
    pub fn leave_after_fault(&mut self, merge: Id) {
        self.poll_for_fault();
        if let Some(alive) = self.alive() {
            let stopped = self.code.not(alive);
            self.code.break_if(stopped, merge);
        }
    }

    /// Begins a trip of a loop with barriers, which the block's threads make together.
    pub fn leave_together_after_fault(&mut self, merge: Id) {
        let Some(faults) = self.faults else { return };
        self.now_and_then(faults.block_trips, |writer| {
            // Threads may see the slot change at different times, so they vote.
            let seen = writer.fault_is_claimed();
            let stopped = writer.any_in_block(seen);
            writer.code.set(faults.block_stopped, stopped);
            writer.stop_if(stopped, faults);
        });
        let stopped = self.code.get(faults.block_stopped);
        self.code.break_if(stopped, merge);
    }

    /// Counts a trip, and before long stops the thread if any other has faulted.
    pub fn poll_for_fault(&mut self) {
        let Some(faults) = self.faults else { return };
        self.now_and_then(faults.own_trips, |writer| {
            let seen = writer.fault_is_claimed();
            writer.stop_if(seen, faults);
        });
    }

    /// Gives the current loop a side effect, without which a driver would take it to end. The
    /// effect changes nothing, and comes once in 2^32 trips.
    pub fn keep_loop(&mut self) {
        // Polling is a side effect already.
        let Some(trips) = self.unpolled_trips else {
            return;
        };
        let count = self.code.get(trips);
        let count = self.code.binary_with(Spv::IAdd, count, 1);
        self.code.set(trips, count);
        let has_wrapped = self.code.compare_with(Spv::IEqual, count, 0);
        let selection = self.code.begin_if(has_wrapped);
        let nothing = self.code.u32(0);
        self.claimed()
            .atomic(&mut self.code, Spv::AtomicOr, nothing);
        self.code.end_if(selection);
    }

    fn now_and_then(&mut self, trips: Variable, write: impl FnOnce(&mut Self)) {
        let count = self.code.get(trips);
        let count = self.code.binary_with(Spv::IAdd, count, 1);
        self.code.set(trips, count);
        let phase = self
            .code
            .binary_with(Spv::BitwiseAnd, count, POLL_PERIOD - 1);
        let due = self.code.compare_with(Spv::IEqual, phase, 0);
        let selection = self.code.begin_if(due);
        write(self);
        self.code.end_if(selection);
    }

    fn stop_if(&mut self, condition: Val, faults: Faults) {
        let alive = self.code.get(faults.alive);
        let alive = self.code.replace_if(condition, 0, alive);
        self.code.set(faults.alive, alive);
    }

    fn fault_is_claimed(&mut self) -> Val {
        let claimed = self.claimed().atomic_load(&mut self.code);
        self.code.compare_with(Spv::INotEqual, claimed, 0)
    }

    fn claimed(&mut self) -> Pointer {
        self.slot_field(offset_of!(FaultSlot, claimed), Type::I32)
    }

    pub fn slot_field(&mut self, offset: usize, ty: Type) -> Pointer {
        let slot = self.cell(cell::FAULT_SLOT);
        Pointer::field(&mut self.code, slot, offset, ty)
    }
}
