//! What happens when a check fails.
//!
//! The thread reports, if it is the first, and exits. That ruins no context as `trap` would, and
//! since sm_70 a barrier does not wait for threads that have exited. Threads that might wait for
//! it in some other way, or never end, poll for the fault and exit too.
//!
//! Each check claims the slot by itself, before it joins the code that all of them share. The
//! assembler may have a lane wait at that join for the rest of its warp, which would never come if
//! it were in a loop that only the claim ends.

use std::mem::offset_of;

use warpforth_abi::{FaultReport, FaultSlot};

use super::AXES;
use super::inputs::Argument;
use super::writer::{Handler, Operand, Writer, emit};
use crate::ir::{Check, Inst, Type};

/// Loop trips between two looks at the fault slot, less one.
const POLL_MASK: u32 = 1023;

const CLAIMED: usize = offset_of!(FaultSlot, claimed);
const REPORT: usize = offset_of!(FaultSlot, report);

const DETAIL_TYPES: [Type; 3] = [Type::I64, Type::I64, Type::I32];

impl Handler {
    pub fn new(writer: &mut Writer) -> Handler {
        let (trips, slot) = (writer.scratch(Type::I32), writer.scratch(Type::I64));
        writer.up_front(|writer| {
            emit!(writer, "mov.b32 {trips}, 0");
            writer.load_argument(slot, Argument::FaultSlot);
            emit!(writer, "cvta.to.global.u64 {slot}, {slot}");
        });
        Handler {
            start: writer.mark(),
            slot,
            was_claimed: writer.scratch(Type::I32),
            site: writer.scratch(Type::I32),
            details: DETAIL_TYPES.map(|ty| writer.scratch(ty)),
            trips,
        }
    }
}

impl Writer<'_> {
    pub fn check(&mut self, check: Check, inst: &Inst) {
        let (Check::Lowered(site), Some(handler)) = (check, self.faults) else {
            unreachable!("the pipeline lowers checks, and an entry with any has a handler");
        };
        let (passes, failed) = (self.operand(inst.args[0]), self.mark());
        let details = [1, 2, 3].map(|position| self.operand(inst.args[position]));
        emit!(self, "@!{passes} bra {failed}");
        let loc = self.current_loc;
        self.out_of_line(|writer| {
            writer.place(failed);
            let (slot, old) = (handler.slot, handler.was_claimed);
            emit!(
                writer,
                "atom.global.cas.b32 {old}, [{slot}+{CLAIMED}], 0, 1"
            );
            emit!(writer, "mov.b32 {}, {}", handler.site, site + 1);
            for (position, detail) in details.into_iter().enumerate() {
                writer.copy(DETAIL_TYPES[position], handler.details[position], detail);
            }
            emit!(writer, "bra {}", handler.start);
        });
        // The label was placed out of line, so the location still holds here.
        self.current_loc = loc;
        self.lanes_are_counted = false;
    }

    /// Now and then, exits if any thread has faulted.
    pub fn poll_for_faults(&mut self) {
        let Some(handler @ Handler { trips, .. }) = self.faults else {
            return;
        };
        let (word, is_due) = (self.scratch(Type::I32), self.scratch(Type::Bool));
        emit!(self, "add.s32 {trips}, {trips}, 1");
        // The count wraps, so that the interpreter sees a loop that never ends repeat its state.
        emit!(self, "and.b32 {trips}, {trips}, {POLL_MASK}");
        emit!(self, "setp.eq.s32 {is_due}, {trips}, 0");
        self.leave_after_any_fault(handler, is_due, word);
    }

    /// Exits if a fault has taken a lane of the warp, without which `ldmatrix` and `mma` are
    /// undefined. A warp that lacks lanes for another reason goes on, for the sanitizer to see.
    pub fn leave_if_lanes_faulted(&mut self) {
        let Some(handler) = self.faults.filter(|_| !self.lanes_are_counted) else {
            return;
        };
        let (lanes, flag) = (self.scratch(Type::I32), self.scratch(Type::Bool));
        emit!(self, "setp.eq.s32 {flag}, 0, 0");
        emit!(self, "vote.sync.ballot.b32 {lanes}, {flag}, -1");
        emit!(self, "setp.ne.s32 {flag}, {lanes}, -1");
        self.leave_after_any_fault(handler, flag, lanes);
        self.lanes_are_counted = true;
    }

    /// If `flag` holds, looks whether any thread has faulted, and exits if so. Overwrites `flag`
    /// and `word`.
    fn leave_after_any_fault(&mut self, handler: Handler, flag: Operand, word: Operand) {
        let (look, resume) = (self.mark(), self.mark());
        emit!(self, "@{flag} bra {look}");
        self.place(resume);
        self.out_of_line(|writer| {
            writer.place(look);
            let slot = handler.slot;
            emit!(writer, "ld.volatile.global.u32 {word}, [{slot}+{CLAIMED}]");
            emit!(writer, "setp.eq.s32 {flag}, {word}, 0");
            emit!(writer, "@{flag} bra {resume}");
            emit!(writer, "exit");
        });
    }

    pub fn fault_handler(&mut self) {
        if let Some(handler) = self.faults {
            self.out_of_line(|writer| {
                writer.place(handler.start);
                let report = writer.leave_unless_first(handler);
                writer.write_report(handler, report);
                emit!(writer, "exit");
            });
        }
    }

    /// Exits unless this is the first fault, and gives the report's address.
    fn leave_unless_first(&mut self, handler: Handler) -> Operand {
        let Handler {
            slot, was_claimed, ..
        } = handler;
        let [lost, report] = [Type::Bool, Type::I64].map(|ty| self.scratch(ty));
        emit!(self, "setp.ne.s32 {lost}, {was_claimed}, 0");
        emit!(self, "@{lost} exit");
        emit!(self, "ld.global.u64 {report}, [{slot}+{REPORT}]");
        emit!(self, "cvta.to.global.u64 {report}, {report}");
        report
    }

    fn write_report(&mut self, handler: Handler, report: Operand) {
        let (tag, word) = (self.scratch(Type::I64), self.scratch(Type::I32));
        let [first, second, array] = handler.details;
        let store = |writer: &mut Self, width: u32, offset: usize, value: Operand| {
            emit!(writer, "st.global.u{width} [{report}+{offset}], {value}");
        };
        self.load_argument(tag, Argument::Tag);
        store(self, 64, offset_of!(FaultReport, tag), tag);
        store(self, 64, offset_of!(FaultReport, operands), first);
        store(self, 64, offset_of!(FaultReport, operands) + 8, second);
        store(self, 32, offset_of!(FaultReport, array), array);
        for (special, offset) in [
            ("ctaid", offset_of!(FaultReport, block)),
            ("tid", offset_of!(FaultReport, thread)),
        ] {
            for (position, axis) in AXES.into_iter().enumerate() {
                emit!(self, "mov.u32 {word}, %{special}.{axis}");
                store(self, 32, offset + 4 * position, word);
            }
        }
        store(self, 32, offset_of!(FaultReport, site), handler.site);
    }
}
