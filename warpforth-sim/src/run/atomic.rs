//! Atomics and fences.

use std::sync::atomic::{self, Ordering};

use super::interpreter::Interpreter;
use crate::Space;
use crate::alu::{add_f16, flush};
use crate::finding::Checked;
use crate::lanes::{self, Mask, WARP};
use crate::memory::Request;
use crate::program::{Access, AtomicOp};
use crate::registers::Slot;
use crate::sanitizer::AccessKind;
use crate::types::Type;

impl Interpreter<'_, '_> {
    pub(super) fn atomic(
        &mut self,
        access: Access,
        op: AtomicOp,
        slots: &[Slot],
        mut lanes: Mask,
    ) -> Checked {
        let Access {
            address, ty, class, ..
        } = access;
        let mut addresses = [0; WARP];
        let slots = self.split_address(address, slots, &mut addresses);
        let (result, inputs) = slots.split_at(slots.len() - 2);
        let [operands, replacements] =
            [0, 1].map(|index| self.warp.registers.widened(class, inputs[index]));
        let request = Request::write(address.space, ty.bytes().into());
        let kind = match op {
            AtomicOp::Exchange if result.is_empty() => AccessKind::AtomicStore,
            AtomicOp::CompareAndSwap => AccessKind::CompareAndSwap,
            _ => AccessKind::AtomicUpdate,
        };

        while let Some(span) = self.next_span(request, kind, &addresses, &mut lanes)? {
            self.sanitize(kind, &span)?;
            let flushes = ty == Type::F32 && span.window().space() == Space::Global;
            let mut changed = false;
            for lane in lanes::each(span.lanes()) {
                let operand = operands[lane];
                let change = |old| match op {
                    AtomicOp::CompareAndSwap if ty.extend(old) == ty.extend(operand) => {
                        replacements[lane]
                    }
                    AtomicOp::Add if flushes => add_flushing(old, operand),
                    _ => combine(op, ty, old, operand),
                };
                let old = span.update(lane, change);
                changed |= ty.extend(change(old)) != ty.extend(old);
                if let [slot] = *result {
                    self.warp.registers.set_bits(class, slot, lane, old);
                }
            }
            if changed {
                self.tally.atomic_changed_memory = true;
                self.note_change(&span);
            }
            if !result.is_empty() {
                self.note_atomic_read(&span, !changed);
            }
        }
        Ok(())
    }

    pub(super) fn fence(&mut self, lanes: Mask) {
        self.warp.spin.fenced = true;
        if let Some(trial) = &mut self.trial {
            trial.synchronises = true;
        }
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.fence(self.warp.index, lanes);
        }
        atomic::fence(Ordering::SeqCst);
    }
}

/// The value that `op` leaves, in the low bits; for a compare-and-swap, if it fails.
#[inline]
pub(super) fn combine(op: AtomicOp, ty: Type, old: u64, operand: u64) -> u64 {
    let (a, b) = (ty.extend(old), ty.extend(operand));
    let is_less = if ty.is_signed() {
        (a as i64) < b as i64
    } else {
        a < b
    };
    match op {
        AtomicOp::Add if ty == Type::F16 => add_f16(a as u16, b as u16).into(),
        AtomicOp::Add if ty == Type::F32 => (single(a) + single(b)).to_bits().into(),
        AtomicOp::Add if ty == Type::F64 => (f64::from_bits(a) + f64::from_bits(b)).to_bits(),
        AtomicOp::Add => a.wrapping_add(b),
        AtomicOp::Min if is_less => a,
        AtomicOp::Max if !is_less => a,
        AtomicOp::And => a & b,
        AtomicOp::Or => a | b,
        AtomicOp::Xor => a ^ b,
        AtomicOp::Increment if a < b => a + 1,
        AtomicOp::Increment => 0,
        AtomicOp::Decrement if a != 0 && a <= b => a - 1,
        AtomicOp::Min | AtomicOp::Max | AtomicOp::Decrement | AtomicOp::Exchange => b,
        AtomicOp::CompareAndSwap => a,
    }
}

/// In global memory, an `f32` addition treats subnormals as zero.
fn add_flushing(a: u64, b: u64) -> u64 {
    flush(flush(single(a)) + flush(single(b))).to_bits().into()
}

fn single(bits: u64) -> f32 {
    f32::from_bits(bits as u32)
}
