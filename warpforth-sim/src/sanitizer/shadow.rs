//! The last accesses to each part of a piece of memory, and the rules for the next one.

use std::ops::Range;

use super::allowance::Allowance;
use super::order::Order;
use super::stamp::{AccessKind, Stamp, Time};
use crate::ReportKind;

/// The history of `bytes` bytes, in cells of 4 bytes until a narrower access splits them.
pub(super) struct Shadow {
    bytes: usize,
    /// A cell is `1 << shift` bytes.
    shift: u32,
    contents: Contents,
    writes: Column<Write>,
    /// Reads and atomics, which many threads may make at once. With two of them kept, a writer
    /// that made one still meets the other.
    sharers: [Column<Stamp>; 2],
}

/// What memory holds when a launch starts.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Contents {
    Written,
    Unwritten,
    /// Other blocks' stamps count as absent.
    UnwrittenInEachBlock,
}

#[derive(Clone, Copy)]
struct Write {
    stamp: Stamp,
    value: u32,
}

/// What is wrong with an access, and the earlier one that makes it so.
pub(super) type Violation = (ReportKind, Option<Stamp>);

impl Shadow {
    pub fn new(bytes: usize, contents: Contents) -> Self {
        let sharers = [Column(Vec::new()), Column(Vec::new())];
        Self {
            bytes,
            shift: 2,
            contents,
            writes: Column(Vec::new()),
            sharers,
        }
    }

    /// Checks and records an access to `bytes` at `offset`. `value` is what a plain store writes.
    #[inline(always)]
    pub fn access(
        &mut self,
        order: &Order<'_>,
        allowance: &Allowance,
        now: &Stamp,
        offset: usize,
        bytes: usize,
        value: u64,
    ) -> Result<(), Violation> {
        while (offset | bytes) & ((1 << self.shift) - 1) != 0 {
            self.split(allowance);
        }
        let Range {
            start: mut cell,
            end,
        } = self.cells(offset, bytes);
        let (bits, mut value) = (8 << self.shift, value);
        while cell < end {
            self.access_cell(
                order,
                allowance,
                now,
                cell,
                value as u32 & u32::MAX >> (32 - bits),
            )?;
            value >>= bits;
            cell += 1;
        }
        Ok(())
    }

    /// Marks the asynchronous copy into `bytes` at `offset` as complete.
    pub fn finish_copy(&mut self, offset: usize, bytes: usize, time: Time) {
        let cells = self.cells(offset, bytes);
        for Write { stamp, .. } in self.writes.0.get_mut(cells).into_iter().flatten().flatten() {
            (stamp.kind, stamp.time) = (AccessKind::Copied, time);
        }
    }

    /// Checks what an asynchronous read needs beyond a plain one. It began at `started`.
    pub fn check_async_read(
        &self,
        order: &Order<'_>,
        now: &Stamp,
        started: Time,
        offset: usize,
        bytes: usize,
    ) -> Result<(), Violation> {
        let writes = self.writes.0.get(self.cells(offset, bytes));
        for Write { stamp, .. } in writes.into_iter().flatten().flatten() {
            let kind = match now.kind {
                _ if stamp.block != now.block => continue,
                AccessKind::AsyncReadEnd if stamp.time > started => ReportKind::OverwrittenTile,
                AccessKind::AsyncRead if order.lacks_proxy_fence(stamp, now) => {
                    ReportKind::MissingFence
                }
                _ => continue,
            };
            return Err((kind, Some(*stamp)));
        }
        Ok(())
    }

    /// Checks what the load of a tile needs beyond a plain write.
    pub fn check_async_write(
        &self,
        order: &Order<'_>,
        now: &Stamp,
        offset: usize,
        bytes: usize,
    ) -> Result<(), Violation> {
        for cell in self.cells(offset, bytes) {
            let write = self.writes.get(cell).map(|write| &write.stamp);
            let Some(write) = write.filter(|write| write.block == now.block) else {
                continue;
            };
            let sharers = self.sharers.iter().filter_map(|column| column.get(cell));
            let mut since = sharers.filter(|it| it.time >= write.time).chain([write]);
            if let Some(plain) = since.find(|stamp| order.lacks_proxy_fence(stamp, now)) {
                return Err((ReportKind::MissingFence, Some(*plain)));
            }
        }
        Ok(())
    }

    #[inline(always)]
    fn access_cell(
        &mut self,
        order: &Order<'_>,
        allowance: &Allowance,
        now: &Stamp,
        cell: usize,
        value: u32,
    ) -> Result<(), Violation> {
        let count = (self.bytes >> self.shift) + 1;
        let is_per_block = self.contents == Contents::UnwrittenInEachBlock;
        let is_current = |stamp: &Stamp| !is_per_block || stamp.block == now.block;
        let thread = now.thread as usize;

        let mut is_first_write = false;
        match self.writes.get(cell) {
            Some(write) if is_current(&write.stamp) => {
                if agrees(order, write, now, value) {
                    let stamp = Stamp {
                        kind: AccessKind::AgreedWrite,
                        ..*now
                    };
                    self.writes
                        .set(cell, count, allowance, Write { stamp, value });
                    return Ok(());
                }
                check_after_write(order, &write.stamp, now)?;
            }
            _ if self.contents == Contents::Written => {}
            _ if now.kind.reads() => return Err((ReportKind::UnwrittenRead, None)),
            _ => is_first_write = true,
        }

        let mut vacancy = 0;
        let mut index = 0;
        while index < 2 {
            if let Some(sharer) = self.sharers[index].get(cell)
                && is_current(sharer)
                && !order.precedes_within_block(sharer, thread)
            {
                if sharer.kind.conflicts_with(now.kind) && !order.precedes(sharer, now) {
                    return Err((ReportKind::Race, Some(*sharer)));
                }
                vacancy |= (index == 0) as usize;
            }
            index += 1;
        }

        if is_first_write || matches!(now.kind, AccessKind::Write | AccessKind::Copying) {
            self.writes
                .set(cell, count, allowance, Write { stamp: *now, value });
        } else {
            self.sharers[vacancy].set(cell, count, allowance, *now);
        }
        Ok(())
    }

    #[inline(always)]
    fn cells(&self, offset: usize, bytes: usize) -> Range<usize> {
        offset >> self.shift..(offset + bytes) >> self.shift
    }

    /// Halves every cell.
    #[cold]
    fn split(&mut self, allowance: &Allowance) {
        self.shift -= 1;
        let bits = 8 << self.shift;
        self.writes.split(allowance, |write| {
            let half = |value: u32| Write {
                value: value & ((1 << bits) - 1),
                ..write
            };
            [half(write.value), half(write.value >> bits)]
        });
        for sharers in &mut self.sharers {
            sharers.split(allowance, |stamp| [stamp; 2]);
        }
    }
}

/// Whether `now` stores what another thread is storing too. Then it changes nothing for anyone.
#[inline(always)]
fn agrees(order: &Order<'_>, earlier: &Write, now: &Stamp, value: u32) -> bool {
    matches!(now.kind, AccessKind::Write)
        && earlier.value == value
        && match earlier.stamp.kind {
            AccessKind::AgreedWrite => true,
            AccessKind::Write => !order.precedes(&earlier.stamp, now),
            _ => false,
        }
}

#[inline(always)]
fn check_after_write(order: &Order<'_>, write: &Stamp, now: &Stamp) -> Result<(), Violation> {
    if let AccessKind::Copying = write.kind {
        return Err((ReportKind::UnfinishedCopy, Some(*write)));
    }
    // A thread that stored the agreed value itself may read it back.
    let reads_back = matches!(
        (write.kind, now.kind),
        (AccessKind::AgreedWrite, AccessKind::Read)
    ) && order.has_run(now.thread as usize, write.pc);
    let is_safe = order.precedes(write, now) || !write.kind.conflicts_with(now.kind) || reads_back;
    if is_safe {
        Ok(())
    } else {
        Err((ReportKind::Race, Some(*write)))
    }
}

/// One entry for each cell, allocated when the first is set. Without memory it stays empty.
struct Column<T>(Vec<Option<T>>);

impl<T: Copy> Column<T> {
    #[inline(always)]
    fn get(&self, cell: usize) -> Option<&T> {
        match self.0.as_slice() {
            [] => None,
            cells => cells[cell].as_ref(),
        }
    }

    #[inline(always)]
    fn set(&mut self, cell: usize, count: usize, allowance: &Allowance, entry: T) {
        if self.0.is_empty() {
            self.0 = allowance.collect(count, |_| None);
        }
        if let Some(place) = self.0.as_mut_slice().get_mut(cell) {
            *place = Some(entry);
        }
    }

    fn split(&mut self, allowance: &Allowance, halves: impl Fn(T) -> [T; 2]) {
        let half = |cell: usize| self.0[cell / 2].map(|entry| halves(entry)[cell % 2]);
        self.0 = allowance.collect(2 * self.0.len(), half);
    }
}
