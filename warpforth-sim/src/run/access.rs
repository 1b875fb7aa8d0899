//! Loads and stores, and what all accesses to memory have in common.

use std::sync::atomic::{self, Ordering};

use super::interpreter::Interpreter;
use crate::Space;
use crate::finding::{Checked, Finding};
use crate::lanes::{self, Mask, WARP, for_all_lanes, vectorised};
use crate::memory::{Fault, Request, Span};
use crate::program::{Access, Address};
use crate::registers::{NarrowRow, Registers, Slot, WideRow};
use crate::sanitizer::{AccessKind, Accessor, Stored};
use crate::types::Class;

impl<'t> Interpreter<'t, '_> {
    pub(super) fn load(&mut self, access: Access, slots: &[Slot], mut lanes: Mask) -> Checked {
        let mut addresses = [0; WARP];
        let elements = self.split_address(access.address, slots, &mut addresses);
        let bytes = u64::from(access.ty.bytes());
        let request = Request::read(access.address.space, bytes * elements.len() as u64);
        let access_kind = if access.strong {
            AccessKind::AtomicRead
        } else {
            AccessKind::Read
        };
        while let Some(span) = self.next_span(request, access_kind, &addresses, &mut lanes)? {
            self.sanitize(access_kind, &span)?;
            for (index, &slot) in (0..).zip(elements) {
                load_element(&span, index * bytes, access, &mut self.warp.registers, slot);
            }
            if access.strong {
                atomic::fence(Ordering::Acquire);
                self.note_atomic_read(&span, true);
            }
        }
        Ok(())
    }

    pub(super) fn store(&mut self, access: Access, slots: &[Slot], mut lanes: Mask) -> Checked {
        let mut addresses = [0; WARP];
        let elements = self.split_address(access.address, slots, &mut addresses);
        let bytes = u64::from(access.ty.bytes());
        let request = Request::write(access.address.space, bytes * elements.len() as u64);
        let access_kind = if access.strong {
            AccessKind::AtomicStore
        } else {
            AccessKind::Write
        };
        while let Some(span) = self.next_span(request, access_kind, &addresses, &mut lanes)? {
            self.note_change(&span);
            for (index, &slot) in (0..).zip(elements) {
                let (offset, accessor) = (index * bytes, self.accessor(access_kind));
                if let Some(sanitizer) = &mut self.sanitizer {
                    let values = &self.warp.registers.widened(access.class, slot);
                    sanitizer.store(
                        accessor,
                        &span,
                        &Stored {
                            offset,
                            bytes,
                            values,
                        },
                    )?;
                }
                store_element(&span, offset, access, &self.warp.registers, slot);
            }
        }
        Ok(())
    }

    /// Forms each lane's address from the last operand, and returns the others.
    #[inline]
    pub(super) fn split_address<'s>(
        &self,
        address: Address,
        slots: &'s [Slot],
        addresses: &mut WideRow,
    ) -> &'s [Slot] {
        let (rest, base) = slots.split_at(slots.len() - 1);
        form_addresses(&self.warp.registers, address, base[0], addresses);
        rest
    }

    /// Takes from `lanes` some whose addresses are in one window, and counts their access.
    #[inline(always)]
    pub(super) fn next_span<'s>(
        &mut self,
        request: Request,
        access_kind: AccessKind,
        addresses: &'s WideRow,
        lanes: &mut Mask,
    ) -> Checked<Option<Span<'s>>>
    where
        't: 's,
    {
        if *lanes == 0 {
            return Ok(None);
        }
        let span = self
            .memory
            .locate(request, addresses, *lanes)
            .map_err(|fault| self.fault(fault, access_kind))?;
        *lanes &= !span.lanes();
        if let (Some(trial), true) = (&mut self.trial, request.write) {
            trial.log_store(self.warp.index, &span);
        }
        if let Some(counters) = self.counters() {
            counters.count_access(&span);
        }
        Ok(Some(span))
    }

    /// Shows the sanitizer an access that is not a store.
    #[inline]
    pub(super) fn sanitize(&mut self, access_kind: AccessKind, span: &Span<'_>) -> Checked {
        if self.sanitizer.is_none() || self.is_stop_word(span) {
            return Ok(());
        }
        let accessor = self.accessor(access_kind);
        self.sanitizer
            .as_mut()
            .map_or(Ok(()), |sanitizer| sanitizer.access(accessor, span))
    }

    /// Notes that lanes use what an atomic or volatile access read, perhaps to wait for a change.
    pub(super) fn note_atomic_read(&mut self, span: &Span<'_>, may_be_waiting: bool) {
        // Every thread polls the stop word, and none waits for it or gets data through it. The turn
        // ends there, so that a loop's count of trips between polls is the same after each.
        if self.is_stop_word(span) {
            self.deadline = 0;
            return;
        }
        if let Some(trial) = &mut self.trial {
            trial.synchronises |= span.window().space() == Space::Global;
        }
        self.warp.spin.polled |= may_be_waiting;
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.acquire(self.warp.index, span.lanes());
        }
    }

    /// Notes that an access may have changed its memory.
    pub(super) fn note_change(&mut self, span: &Span<'_>) {
        if let Some(trial) = &mut self.trial {
            trial.changes_global |= span.window().space() == Space::Global;
        }
    }

    #[cold]
    pub(super) fn fault(&self, fault: Fault, access_kind: AccessKind) -> Box<Finding> {
        let Fault {
            kind,
            lane,
            space,
            address,
        } = fault;
        Box::new(Finding {
            kind,
            place: Some((space, address)),
            step: self.step(access_kind.action(), lane),
            other: None,
        })
    }

    fn is_stop_word(&self, span: &Span<'_>) -> bool {
        let address = span.address(lanes::first(span.lanes()));
        span.window().space() == Space::Global && self.grid.launch.stop_word == Some(address)
    }

    pub(super) fn accessor(&self, access_kind: AccessKind) -> Accessor {
        Accessor {
            warp: self.warp.index,
            pc: self.pc,
            kind: access_kind,
            lane: None,
            started: 0,
        }
    }
}

vectorised! {
    fn form_addresses(
        registers: &Registers,
        address: Address,
        base: Slot,
        addresses: &mut WideRow,
    ) {
        if let Class::Wide = address.class {
            let base: &WideRow = registers.row(base);
            for_all_lanes!(|lane| {
                addresses[lane] = base[lane].wrapping_add(address.offset as u64);
            });
        } else {
            let base: &NarrowRow = registers.row(base);
            for_all_lanes!(|lane| {
                addresses[lane] = base[lane].wrapping_add(address.offset as u32) as u64;
            });
        }
    }
}

/// The common sizes are spelled out, so that each gets a loop of its own.
fn load_element(
    span: &Span<'_>,
    offset: u64,
    access: Access,
    registers: &mut Registers,
    slot: Slot,
) {
    let ty = access.ty;
    match (access.class, u64::from(ty.bytes())) {
        (Class::Wide, 8) => span.gather(offset, 8, registers.row_mut(slot), |bits| bits),
        (Class::Wide, bytes) => span.gather(offset, bytes, registers.row_mut(slot), |bits| {
            ty.extend(bits)
        }),
        (_, 4) => span.gather(offset, 4, registers.row_mut(slot), |bits| bits as u32),
        (_, 2) if !ty.is_signed() => {
            span.gather(offset, 2, registers.row_mut(slot), |bits| bits as u32)
        }
        (_, bytes) => span.gather(offset, bytes, registers.row_mut(slot), |bits| {
            ty.extend(bits) as u32
        }),
    }
}

fn store_element(span: &Span<'_>, offset: u64, access: Access, registers: &Registers, slot: Slot) {
    match (access.class, u64::from(access.ty.bytes())) {
        (Class::Wide, 8) => span.scatter::<u64>(offset, 8, registers.row(slot)),
        (Class::Narrow, 4) => span.scatter::<u32>(offset, 4, registers.row(slot)),
        (class, bytes) => span.scatter(offset, bytes, &registers.widened(class, slot)),
    }
}
