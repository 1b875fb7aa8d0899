//! `cp.async`. The copy is made at once; the sanitizer objects to anyone who counts on that.

use super::interpreter::Interpreter;
use crate::finding::Checked;
use crate::lanes::{self, Mask, WARP, select};
use crate::memory::{Request, Span};
use crate::program::Address;
use crate::registers::{NarrowRow, Slot};
use crate::sanitizer::AccessKind;

impl Interpreter<'_, '_> {
    pub(super) fn copy_async(
        &mut self,
        source: Address,
        destination: Address,
        bytes: u64,
        slots: &[Slot],
        mut lanes: Mask,
    ) -> Checked {
        let (mut destinations, mut sources) = ([0; WARP], [0; WARP]);
        let slots = self.split_address(destination, slots, &mut destinations);
        let slots = self.split_address(source, slots, &mut sources);
        let sizes = self
            .warp
            .registers
            .row::<NarrowRow>(slots[0])
            .map(|size| bytes.min(size.into()));
        let request = Request::write(destination.space, bytes);

        while let Some(to) =
            self.next_span(request, AccessKind::Copying, &destinations, &mut lanes)?
        {
            self.sanitize(AccessKind::Copying, &to)?;
            let short = to.only(select(to.lanes(), |lane| sizes[lane] < bytes));
            for offset in (0..bytes).step_by(4) {
                short.scatter(offset, 4, &[0u32; WARP]);
            }
            // A lane that copies nothing may have any source address.
            let mut reading = select(to.lanes(), |lane| sizes[lane] != 0);
            if let (Some(counters), 1..) = (self.counters(), reading) {
                counters.count_global(lanes::each(reading).map(|lane| sources[lane]), bytes);
            }
            while reading != 0 {
                let size = sizes[lanes::first(reading)];
                let request = Request {
                    align: bytes,
                    ..Request::read(source.space, size)
                };
                let alike = select(reading, |lane| sizes[lane] == size);
                let from = self
                    .memory
                    .locate(request, &sources, alike)
                    .map_err(|fault| self.fault(fault, AccessKind::Read))?;
                self.sanitize(AccessKind::Read, &from)?;
                copy(&from, &to.only(from.lanes()));
                reading &= !from.lanes();
            }
        }
        Ok(())
    }
}

/// In the widest units that the size allows.
fn copy(from: &Span<'_>, to: &Span<'_>) {
    let mut row = [0; WARP];
    let unit = 1 << from.bytes().trailing_zeros().min(3);
    for offset in (0..from.bytes()).step_by(unit as usize) {
        from.gather(offset, unit, &mut row, |bits| bits);
        to.scatter(offset, unit, &row);
    }
}
