//! `cp.async.bulk.tensor`: copies between a box of an array and a tile of shared memory.
//!
//! A copy moves its bytes as late as PTX allows: a load when a thread waits for its barrier, and a
//! store when its thread waits for its group.

use super::in_flight::{Batch, CHUNK, Effect, TileCopy};
use super::interpreter::Interpreter;
use crate::finding::{Checked, Finding, Step};
use crate::lanes::{self, Mask, WARP};
use crate::memory::{Request, Span};
use crate::program::{Address, PARAM_BASE};
use crate::registers::{Slot, WideRow};
use crate::sanitizer::{AccessKind, Accessor, Stored};
use crate::tensor_map::TensorMap;
use crate::{Action, ReportKind, Space};

/// A tile starts at a multiple of this.
const TILE_ALIGN: u64 = 128;

impl Interpreter<'_, '_> {
    pub(super) fn load_tile(
        &mut self,
        destination: Address,
        barrier: Address,
        slots: &[Slot],
        lanes: Mask,
    ) -> Checked {
        let (mut tiles, mut barriers) = ([0; WARP], [0; WARP]);
        let slots = self.split_address(destination, slots, &mut tiles);
        let slots = self.split_address(barrier, slots, &mut barriers);
        let (slots, blocks) = slots.split_at(slots.len() - 1);
        for lane in lanes::each(lanes) {
            let copy = self.describe_copy(slots, lane, tiles[lane])?;
            let ranks = match self.warp.registers.get::<u16>(blocks[0], lane) {
                0 => 1 << self.rank(),
                ranks => ranks.into(),
            };
            for rank in lanes::each(ranks) {
                self.send(lane, rank, barriers[lane], Effect::Load(copy.clone()))?;
            }
        }
        Ok(())
    }

    pub(super) fn start_load(&mut self, mut copy: TileCopy, barrier: u64) -> Checked {
        self.read_state(barrier, copy.issuer.thread % WARP)?;
        self.announce(&mut copy, AccessKind::Copying)?;
        self.copies.loads.push((copy, barrier));
        self.copies.may_end_phase = true;
        Ok(())
    }

    pub(super) fn store_tile(&mut self, source: Address, slots: &[Slot], lanes: Mask) -> Checked {
        let mut tiles = [0; WARP];
        let slots = self.split_address(source, slots, &mut tiles);
        for lane in lanes::each(lanes) {
            let mut copy = self.describe_copy(slots, lane, tiles[lane])?;
            if copy.corner.iter().any(|&position| position < 0) {
                return Err(copy.finding(ReportKind::OutOfBounds));
            }
            self.announce(&mut copy, AccessKind::AsyncRead)?;
            self.copies.stores.push((copy, 0));
        }
        Ok(())
    }

    pub(super) fn commit_tiles(&mut self, lanes: Mask) {
        for (copy, age) in &mut self.copies.stores {
            *age += u32::from(is_among(copy.issuer, self.warp.index, lanes));
        }
    }

    /// Finishes the stores of `lanes`, but for those of their `newest` groups.
    pub(super) fn wait_for_tiles(&mut self, lanes: Mask, newest: u32, only_reads: bool) -> Checked {
        let warp = self.warp.index;
        self.finish_stores(only_reads, |copy, age| {
            age > newest && is_among(copy.issuer, warp, lanes)
        })
    }

    pub(super) fn finish_stores(
        &mut self,
        only_reads: bool,
        is_due: impl Fn(&TileCopy, u32) -> bool,
    ) -> Checked {
        // To the sanitizer, a write that is not waited for never ends.
        let write = if only_reads {
            AccessKind::Copying
        } else {
            AccessKind::Write
        };
        let due = (self.copies.stores).extract_if(.., |(copy, age)| is_due(copy, *age));
        for (copy, _) in due.collect::<Vec<_>>() {
            for batch in copy.batches() {
                let accessor = copy.accessor(AccessKind::AsyncReadEnd);
                let halves = self.read_chunks(accessor, &batch.shared, batch.lanes)?;
                let accessor = copy.accessor(AccessKind::Write);
                self.each_global_part(accessor, &batch, |this, span, offset, bytes| {
                    let values = &halves[offset as usize / 8].map(|half| half >> (offset % 8 * 8));
                    if let Some(sanitizer) = &mut this.sanitizer {
                        let stored = Stored {
                            offset,
                            bytes,
                            values,
                        };
                        sanitizer.store(copy.accessor(write), span, &stored)?;
                    }
                    this.note_change(span);
                    span.scatter(offset, bytes, values);
                    Ok(())
                })?;
            }
        }
        Ok(())
    }

    /// Lands the oldest load that counts towards `barrier`, and gives its size.
    pub(super) fn land_tile(&mut self, barrier: u64) -> Checked<Option<i64>> {
        let Some(index) = self.copies.loads.iter().position(|load| load.1 == barrier) else {
            return Ok(None);
        };
        let (copy, _) = self.copies.loads.remove(index);
        for batch in copy.batches() {
            let (accessor, mut halves) = (copy.accessor(AccessKind::Read), [[0; WARP]; 2]);
            self.each_global_part(accessor, &batch, |this, span, offset, bytes| {
                if let (Some(sanitizer), 0) = (&mut this.sanitizer, offset) {
                    sanitizer.access(accessor, span)?;
                }
                for lane in lanes::each(span.lanes()) {
                    let part = span.load(lane, offset, bytes);
                    halves[offset as usize / 8][lane] |= part << (offset % 8 * 8);
                }
                Ok(())
            })?;
            let request = Request::write(Some(Space::Shared), CHUNK);
            let accessor = copy.accessor(AccessKind::Copying);
            self.each_span(accessor, request, &batch.shared, batch.lanes, |_, span| {
                span.scatter(0, 8, &halves[0]);
                span.scatter(8, 8, &halves[1]);
                Ok(())
            })?;
        }
        let bytes = copy.map.box_bytes();
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.land_tile(copy.issuer.thread, copy.tile, bytes, barrier);
        }
        Ok(Some(bytes as i64))
    }

    /// Reads 16 bytes of shared memory at each address, as their low and high halves.
    pub(super) fn read_chunks(
        &mut self,
        accessor: Accessor,
        addresses: &WideRow,
        lanes: Mask,
    ) -> Checked<[WideRow; 2]> {
        let (request, mut halves) = (Request::read(Some(Space::Shared), CHUNK), [[0; WARP]; 2]);
        self.each_span(accessor, request, addresses, lanes, |this, span| {
            span.gather(0, 8, &mut halves[0], |bits| bits);
            span.gather(8, 8, &mut halves[1], |bits| bits);
            (this.sanitizer.as_mut()).map_or(Ok(()), |sanitizer| sanitizer.access(accessor, span))
        })?;
        Ok(halves)
    }

    /// `slots` are the map and the coordinates.
    fn describe_copy(&self, slots: &[Slot], lane: usize, tile: u64) -> Checked<TileCopy> {
        let (registers, issuer) = (&self.warp.registers, self.step(Action::AsyncCopy, lane));
        let word = registers
            .get::<u64>(slots[0], lane)
            .wrapping_sub(PARAM_BASE)
            / 8;
        let map = (self.grid.launch.params.get(word as usize..))
            .and_then(|words| TensorMap::decode(words.first_chunk()?))
            .filter(|map| map.sizes.len() == slots.len() - 1)
            .ok_or_else(|| Finding::without_place(ReportKind::BadTensorMap, issuer, None))?;
        let position = |&slot| i64::from(registers.get::<i32>(slot, lane));
        let copy = TileCopy {
            corner: slots[1..].iter().map(position).collect(),
            map,
            tile,
            issuer,
            started: 0,
        };
        if tile.saturating_add(copy.map.box_bytes()) > self.memory.shared.len() {
            return Err(copy.finding(ReportKind::OutOfBounds));
        }
        let first_byte = copy.corner[0].unsigned_abs() * copy.map.element_bytes;
        if !tile.is_multiple_of(TILE_ALIGN) || !first_byte.is_multiple_of(CHUNK) {
            return Err(copy.finding(ReportKind::Misaligned));
        }
        Ok(copy)
    }

    /// Shows the sanitizer that a copy starts to use its tile.
    fn announce(&mut self, copy: &mut TileCopy, kind: AccessKind) -> Checked {
        if self.sanitizer.is_none() {
            return Ok(());
        }
        let (accessor, request) = (
            copy.accessor(kind),
            Request::read(Some(Space::Shared), CHUNK),
        );
        for batch in copy.batches() {
            self.each_span(
                accessor,
                request,
                &batch.shared,
                batch.lanes,
                |this, span| {
                    (this.sanitizer.as_mut()).map_or(Ok(()), |all| all.access(accessor, span))
                },
            )?;
        }
        copy.started = self.sanitizer.as_mut().map_or(0, |it| it.tick());
        Ok(())
    }

    /// Visits the parts of a batch that lie in the array, as a span with an offset and a size.
    fn each_global_part(
        &mut self,
        accessor: Accessor,
        batch: &Batch,
        mut visit: impl FnMut(&mut Self, &Span<'_>, u64, u64) -> Checked,
    ) -> Checked {
        let mut inside = lanes::select(batch.lanes, |lane| batch.sizes[lane] != 0);
        while inside != 0 {
            let size = batch.sizes[lanes::first(inside)];
            let alike = lanes::select(inside, |lane| batch.sizes[lane] == size);
            inside &= !alike;
            let request = Request {
                align: CHUNK,
                write: accessor.kind == AccessKind::Write,
                ..Request::read(Some(Space::Global), size)
            };
            let unit = 1 << size.trailing_zeros().min(3);
            self.each_span(accessor, request, &batch.global, alike, |this, span| {
                let mut offsets = (0..size).step_by(unit as usize);
                offsets.try_for_each(|offset| visit(this, span, offset, unit))
            })?;
        }
        Ok(())
    }

    /// Visits the spans of an access that may be another thread's, whom a fault names.
    fn each_span(
        &mut self,
        accessor: Accessor,
        request: Request,
        addresses: &WideRow,
        mut lanes: Mask,
        mut visit: impl FnMut(&mut Self, &Span<'_>) -> Checked,
    ) -> Checked {
        while lanes != 0 {
            let span = self
                .memory
                .locate(request, addresses, lanes)
                .map_err(|fault| {
                    let thread = accessor.thread(fault.lane);
                    let mut finding = self.fault(fault, accessor.kind);
                    (finding.step.thread, finding.step.pc) = (thread, accessor.pc);
                    finding
                })?;
            lanes &= !span.lanes();
            visit(self, &span)?;
        }
        Ok(())
    }
}

fn is_among(step: Step, warp: usize, lanes: Mask) -> bool {
    step.thread / WARP == warp && lanes::contains(lanes, step.thread % WARP)
}
