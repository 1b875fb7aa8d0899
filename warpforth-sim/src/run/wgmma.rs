//! `wgmma`: a product of 64 rows, of which each warp of a warpgroup makes 16.
//!
//! A warp's part needs nothing of the other warps, so each does its own. It does so as late as PTX
//! allows, when it waits for the product's group.

use super::in_flight::{CHUNK, Product};
use super::interpreter::Interpreter;
use crate::alu::half::{bf16_to_f32, e4m3_to_f32, f16_to_f32};
use crate::finding::{Checked, Finding, Step};
use crate::lanes::{self, Mask, WARP, vectorised};
use crate::program::{Factor, Wgmma};
use crate::registers::{Lane, NarrowRow, Slot};
use crate::sanitizer::{AccessKind, Accessor};
use crate::tensor_map::swizzled;
use crate::{Action, ReportKind};

/// The rows of one warp.
const ROWS: usize = 16;

/// The bytes along K of every shape.
const DEPTH_BYTES: usize = 32;

/// Where a matrix descriptor says that an operand lies.
struct Layout {
    start: u64,
    leading: u64,
    stride: u64,
    /// In bytes, or 0.
    swizzle: u64,
}

impl Layout {
    fn new(descriptor: u64) -> Self {
        let field = |shift: u32| (descriptor >> shift & 0x3fff) * CHUNK;
        Self {
            start: field(0),
            leading: field(16),
            stride: field(32),
            swizzle: [0, 128, 64, 32][(descriptor >> 62) as usize],
        }
    }

    /// The address of a chunk of a row. The rows of a transposed operand run along M or N.
    fn address(&self, row: u64, chunk: u64, transposed: bool) -> u64 {
        let (eights, line, width) = (row / 8, row % 8, self.swizzle);
        let offset = match (width, transposed) {
            (0, false) => eights * self.stride + line * CHUNK + chunk * self.leading,
            (0, true) => eights * self.leading + line * CHUNK + chunk * self.stride,
            _ => {
                let (panel, within) = (chunk * CHUNK / width, chunk * CHUNK % width);
                eights * self.stride + line * width + panel * self.leading + within
            }
        };
        swizzled(self.start + offset, width)
    }
}

impl Interpreter<'_, '_> {
    pub(super) fn start_product(&mut self, wgmma: Wgmma, slots: &[Slot], lanes: Mask) -> Checked {
        let (registers, lane) = (&self.warp.registers, lanes::first(lanes));
        let rest = &slots[wgmma.fragment_count()..];
        let (descriptors, keeps_sums) = rest.split_at(rest.len() - 1);
        let operands_of = |lane| {
            let both = [0, descriptors.len() - 1].map(|it| registers.get(descriptors[it], lane));
            (both, registers.get(keeps_sums[0], lane))
        };
        let operands = operands_of(lane);
        let mut product = Product {
            wgmma,
            pc: self.pc,
            descriptors: operands.0,
            keeps_sums: operands.1,
            started: 0,
            age: 0,
        };
        if self.sanitizer.is_some() {
            if let Some(other) = lanes::each(lanes).find(|&it| operands_of(it) != operands) {
                let [first, other] = [lane, other].map(|it| self.step(Action::Multiply, it));
                let kind = ReportKind::DivergentWarpgroup;
                return Err(Finding::without_place(kind, first, Some(other)));
            }
            self.join_warpgroup(lanes, operands)?;
            for operand in usize::from(wgmma.a_in_registers)..2 {
                self.read_operand(&product, operand, AccessKind::AsyncRead, |_, _, _| {})?;
            }
        }
        product.started = self.sanitizer.as_mut().map_or(0, |all| all.tick());
        self.warp.products.in_flight.push(product);
        Ok(())
    }

    /// Shows the sanitizer an instruction that the whole warpgroup must run alike.
    pub(super) fn join_warpgroup(&mut self, lanes: Mask, operands: ([u64; 2], bool)) -> Checked {
        let (warp, step) = (self.warp.index, self.step(Action::Run, lanes::first(lanes)));
        (self.sanitizer.as_mut()).map_or(Ok(()), |it| it.warpgroups.run(warp, step, operands))
    }

    /// Finishes the warp's products, but for those of its `newest` groups.
    pub(super) fn wait_for_products(&mut self, newest: u32) -> Checked {
        let in_flight = &mut self.warp.products.in_flight;
        let due = in_flight.partition_point(|product| product.age > newest);
        for product in in_flight.drain(..due).collect::<Vec<_>>() {
            self.multiply(&product)?;
        }
        Ok(())
    }

    /// Objects if the current instruction uses a register that a product still has.
    pub(super) fn check_fragments(&self) -> Checked {
        let program = &self.grid.kernel.program;
        for &(slot, is_written) in &program.fragment_uses[&self.pc] {
            for product in &self.warp.products.in_flight {
                let slots = program.slots(&program.code[product.pc as usize]);
                let (sums, a) =
                    slots[..product.wgmma.fragment_count()].split_at(product.wgmma.sums());
                if sums.contains(&slot) || is_written && a.contains(&slot) {
                    let (kind, step) = (ReportKind::UnfinishedProduct, self.step(Action::Run, 0));
                    let (action, pc) = (Action::Multiply, product.pc);
                    return Err(Finding::without_place(
                        kind,
                        step,
                        Some(Step { action, pc, ..step }),
                    ));
                }
            }
        }
        Ok(())
    }

    fn multiply(&mut self, product: &Product) -> Checked {
        let (wgmma, program) = (product.wgmma, &self.grid.kernel.program);
        let slots = program.slots(&program.code[product.pc as usize]);
        let (sums, a_slots) = slots[..wgmma.fragment_count()].split_at(wgmma.sums());
        let (columns, size) = (usize::from(wgmma.columns), wgmma.factors[0].bytes());
        let depth = DEPTH_BYTES / size;

        // Both are indexed by K first.
        let (mut a, mut b) = (vec![0.0; depth * ROWS], vec![0.0; depth * columns]);
        for (index, &slot) in a_slots.iter().enumerate() {
            let row: &NarrowRow = self.warp.registers.row(slot);
            for (lane, part) in
                (0..WARP).flat_map(|lane| (0..4 / size).map(move |part| (lane, part)))
            {
                let k = (index / 2 * 16 + lane % 4 * 4) / size + part;
                let bits = row[lane] >> (8 * size * part);
                a[k * ROWS + lane / 4 + index % 2 * 8] = wgmma.factors[0].value(bits as u16);
            }
        }
        let end = AccessKind::AsyncReadEnd;
        if !wgmma.a_in_registers {
            self.read_operand(product, 0, end, |k, row, value| a[k * ROWS + row] = value)?;
        }
        self.read_operand(product, 1, end, |k, col, value| {
            b[k * columns + col] = value
        })?;

        // Lane `4g + q` holds columns `2q` and `2q + 1` of rows `g` and `g + 8`, for each eight.
        let place = |index: usize, lane: usize| {
            (lane / 4 + index / 2 % 2 * 8) * columns + index / 4 * 8 + lane % 4 * 2 + index % 2
        };
        let is_integer = wgmma.factors[0].is_integer();
        let mut d = vec![0.0; ROWS * columns];
        for (index, &slot) in sums.iter().enumerate() {
            let row = self.warp.registers.row_mut::<NarrowRow>(slot);
            if !product.keeps_sums {
                *row = [0; WARP];
            } else if !is_integer {
                (0..WARP).for_each(|lane| d[place(index, lane)] = f32::get(row, lane));
            }
        }
        multiply_add(&a, &b, &mut d);
        for (index, &slot) in sums.iter().enumerate() {
            let row = self.warp.registers.row_mut::<NarrowRow>(slot);
            for lane in 0..WARP {
                let sum = d[place(index, lane)];
                match is_integer {
                    // 32 products of bytes are exact in an f32.
                    true => row[lane] = row[lane].wrapping_add_signed(sum as i32),
                    false => sum.set(row, lane),
                }
            }
        }
        Ok(())
    }

    /// Gives `put` each element of the warp's A (0) or of B (1), after its K and its M or N.
    fn read_operand(
        &mut self,
        product: &Product,
        operand: usize,
        kind: AccessKind,
        mut put: impl FnMut(usize, usize, f32),
    ) -> Checked {
        let (wgmma, layout) = (product.wgmma, Layout::new(product.descriptors[operand]));
        let (factor, transposed) = (wgmma.factors[operand], wgmma.transposed[operand]);
        let (first, count) = match operand {
            0 => (self.warp.index % 4 * ROWS, ROWS),
            _ => (0, wgmma.columns.into()),
        };
        let (size, per_chunk) = (factor.bytes(), CHUNK as usize / factor.bytes());
        // The K and the M or N of a chunk's first element.
        let origin = |chunk: usize| match transposed {
            true => (chunk % 16, chunk / 16 * per_chunk),
            false => (chunk % 2 * per_chunk, chunk / 2),
        };
        let accessor = Accessor {
            warp: self.warp.index,
            lane: None,
            pc: product.pc,
            kind,
            started: product.started,
        };
        for batch in (0..2 * count).step_by(WARP) {
            let lanes = lanes::lowest(2 * count - batch);
            let addresses = std::array::from_fn(|lane| {
                let (k, index) = origin(batch + lane);
                let (row, chunk) = match transposed {
                    true => (k, (first + index) / per_chunk),
                    false => (first + index, k / per_chunk),
                };
                layout.address(row as u64, chunk as u64, transposed)
            });
            let halves = self.read_chunks(accessor, &addresses, lanes)?;
            for lane in lanes::each(lanes) {
                let (k, index) = origin(batch + lane);
                let bits = u128::from(halves[1][lane]) << 64 | u128::from(halves[0][lane]);
                for part in 0..per_chunk {
                    let value = factor.value((bits >> (8 * size * part)) as u16);
                    match transposed {
                        true => put(k, index + part, value),
                        false => put(k + part, index, value),
                    }
                }
            }
        }
        Ok(())
    }
}

impl Factor {
    /// The element in the low bits.
    #[inline]
    fn value(self, bits: u16) -> f32 {
        match self {
            Self::F16 => f16_to_f32(bits),
            Self::Bf16 => bf16_to_f32(bits),
            Self::E4m3 => e4m3_to_f32(bits as u8),
            Self::E5m2 => f16_to_f32(bits << 8),
            Self::S8 => (bits as i8).into(),
            Self::U8 => (bits as u8).into(),
        }
    }
}

vectorised! {
    /// Adds A × B to D, with one fused multiply-add after another. A GPU rounds in its own way.
    fn multiply_add(a: &[f32], b: &[f32], d: &mut [f32]) {
        let columns = d.len() / ROWS;
        for (a, b) in a.chunks_exact(ROWS).zip(b.chunks_exact(columns)) {
            for (a, sums) in a.iter().zip(d.chunks_exact_mut(columns)) {
                for (sum, b) in sums.iter_mut().zip(b) {
                    *sum = a.mul_add(*b, *sum);
                }
            }
        }
    }
}
