//! `vprintf`, and reading its arguments.

use super::format::{self, Arguments};
use super::interpreter::Interpreter;
use crate::finding::Checked;
use crate::lanes::{self, Mask, WARP};
use crate::memory::{Fault, WarpMemory};
use crate::registers::Slot;
use crate::sanitizer::AccessKind;

/// Longer format strings and `%s` arguments are cut short.
const MAX_STRING_BYTES: u64 = 1 << 16;

impl Interpreter<'_, '_> {
    pub(super) fn print(&mut self, slots: &[Slot], lanes: Mask) -> Checked {
        for lane in lanes::each(lanes) {
            let registers = &self.warp.registers;
            let (format, next) = (registers.get(slots[1], lane), registers.get(slots[2], lane));
            let mut arguments = ArgumentList {
                memory: &self.memory,
                lane,
                next,
                count: 0,
            };
            if !self.grid.output_budget.is_spent() {
                let text = arguments
                    .string_at(format)
                    .and_then(|format| format::render(&format, &mut arguments));
                let text = text.map_err(|fault| self.fault(fault, AccessKind::Read))?;
                let thread = self.warp.index * WARP + lane;
                self.output.push(thread, text, &self.grid.output_budget);
            }
            self.warp.registers.set(slots[0], lane, arguments.count);
        }
        Ok(())
    }
}

/// Values in memory, each aligned to its size.
struct ArgumentList<'a> {
    memory: &'a WarpMemory<'a>,
    lane: usize,
    next: u64,
    count: u32,
}

impl Arguments for ArgumentList<'_> {
    type Error = Fault;

    fn next(&mut self, bytes: u64) -> Result<u64, Fault> {
        let address = self.next.wrapping_add(bytes - 1) & !(bytes - 1);
        self.next = address.wrapping_add(bytes);
        self.count += 1;
        self.memory.peek(self.lane, address, bytes)
    }

    fn string_at(&mut self, address: u64) -> Result<Vec<u8>, Fault> {
        (0..MAX_STRING_BYTES)
            .map(|offset| {
                Ok(self
                    .memory
                    .peek(self.lane, address.wrapping_add(offset), 1)? as u8)
            })
            .take_while(|byte| !matches!(byte, Ok(0)))
            .collect()
    }
}
