//! `ldmatrix`, `stmatrix` and `mma`.
//!
//! In their fragments, lane `4g + q` holds part of row `g` (of column `g`, for B), and `q` says
//! which part.

use super::interpreter::Interpreter;
use crate::alu::half::{bf16_to_f32, f16_to_f32, tf32_to_f32};
use crate::finding::Checked;
use crate::lanes::{self, Mask, WARP, for_all_lanes, vectorised};
use crate::memory::Request;
use crate::program::Address;
use crate::registers::{Lane, NarrowRow, Registers, Slot};
use crate::sanitizer::{AccessKind, Stored};
use crate::types::Type;

impl Interpreter<'_, '_> {
    /// Lane `8i + r` gives the address of row `r` of matrix `i`: eight 16-bit elements.
    pub(super) fn load_matrix(
        &mut self,
        address: Address,
        transposed: bool,
        slots: &[Slot],
        lanes: Mask,
    ) -> Checked {
        let mut addresses = [0; WARP];
        let matrices = self.split_address(address, slots, &mut addresses);
        let request = Request::read(address.space, 16);
        let mut naming_rows = lanes & lanes::lowest(8 * matrices.len());
        // Quarter `q` of each lane's row.
        let mut quarters = [[0; WARP]; 4];
        while let Some(span) =
            self.next_span(request, AccessKind::Read, &addresses, &mut naming_rows)?
        {
            self.sanitize(AccessKind::Read, &span)?;
            for (q, quarter) in (0..).zip(&mut quarters) {
                span.gather(4 * q, 4, quarter, |bits| bits as u32);
            }
        }

        for (index, &slot) in matrices.iter().enumerate() {
            let element = |row: usize, column: usize| {
                quarters[column / 2][8 * index + row] >> (16 * (column % 2)) & 0xffff
            };
            let mut fragment = [0; WARP];
            for_all_lanes!(|lane| {
                let (g, q) = (lane / 4, lane % 4);
                fragment[lane] = if transposed {
                    element(2 * q, g) | element(2 * q + 1, g) << 16
                } else {
                    quarters[q][8 * index + g]
                };
            });
            self.warp.registers.write(slot, &fragment, lanes);
        }
        Ok(())
    }

    /// The inverse of [`Self::load_matrix`].
    pub(super) fn store_matrix(
        &mut self,
        address: Address,
        transposed: bool,
        slots: &[Slot],
        lanes: Mask,
    ) -> Checked {
        let mut addresses = [0; WARP];
        let matrices = self.split_address(address, slots, &mut addresses);
        // The low and the high half of each lane's row.
        let mut halves = [[0u64; WARP]; 2];
        for (index, &slot) in matrices.iter().enumerate() {
            for (lane, pair) in self
                .warp
                .registers
                .row::<NarrowRow>(slot)
                .iter()
                .enumerate()
            {
                for part in 0..2 {
                    let (g, k) = (lane / 4, lane % 4 * 2 + part);
                    let (row, column) = if transposed { (k, g) } else { (g, k) };
                    let element = u64::from(pair >> (16 * part) & 0xffff);
                    halves[column / 4][8 * index + row] |= element << (column % 4 * 16);
                }
            }
        }

        let (request, kind) = (Request::write(address.space, 16), AccessKind::Write);
        let mut naming_rows = lanes & lanes::lowest(8 * matrices.len());
        while let Some(span) = self.next_span(request, kind, &addresses, &mut naming_rows)? {
            for (offset, values) in [0, 8].into_iter().zip(&halves) {
                let (accessor, bytes) = (self.accessor(kind), 8);
                if let Some(sanitizer) = &mut self.sanitizer {
                    let stored = Stored {
                        offset,
                        bytes,
                        values,
                    };
                    sanitizer.store(accessor, &span, &stored)?;
                }
                span.scatter(offset, bytes, values);
            }
        }
        Ok(())
    }
}

/// `mma` of signed bytes, whose sums wrap.
pub(super) fn mma_bytes(registers: &mut Registers, slots: &[Slot], lanes: Mask) {
    let row = |index: usize| registers.row::<NarrowRow>(slots[index]);
    let dot = |a: u32, b: u32| -> i32 {
        let pairs = a.to_le_bytes().into_iter().zip(b.to_le_bytes());
        pairs
            .map(|(a, b)| i32::from(a as i8) * i32::from(b as i8))
            .sum()
    };
    let d: [NarrowRow; 4] = std::array::from_fn(|index| {
        std::array::from_fn(|lane| {
            let (g, column) = (lane / 4, lane % 4 * 2 + index % 2);
            (0..8).fold(row(10 + index)[lane], |sum, word| {
                let (half, q) = (word / 4, word % 4);
                let a = row(4 + 2 * half + index / 2)[4 * g + q];
                sum.wrapping_add_signed(dot(a, row(8 + half)[4 * column + q]))
            })
        })
    });
    for (&slot, row) in slots.iter().zip(&d) {
        registers.write(slot, row, lanes);
    }
}

/// The longest K of any shape.
const DEPTH: usize = 16;

type FloatRow = [f32; WARP];

pub(super) fn mma(registers: &mut Registers, ty: Type, slots: &[Slot], lanes: Mask) {
    let row = |index: usize| registers.row::<NarrowRow>(slots[index]);
    let a = [
        widen(row(4), ty),
        widen(row(5), ty),
        widen(row(6), ty),
        widen(row(7), ty),
    ];
    let b = [widen(row(8), ty), widen(row(9), ty)];
    let c = [row(10), row(11), row(12), row(13)];
    let d = multiply_add(&a, &b, c, if ty == Type::Tf32 { 1 } else { 2 });
    for (&slot, row) in slots.iter().zip(&d) {
        registers.write(slot, row, lanes);
    }
}

vectorised! {
    /// A × B + C, with one fused multiply-add after another. A GPU rounds in its own way.
    fn multiply_add(
        a: &[[FloatRow; 2]; 4],
        b: &[[FloatRow; 2]; 2],
        c: [&NarrowRow; 4],
        parts: usize,
    ) -> [NarrowRow; 4] {
        // Each k is a half of the range, a part of a register, and a `q`.
        let split = |k: usize| (k / 4 % 2, k / 8, k % 4);
        let depth = DEPTH / 2 * parts;

        // The rows of B, with the even columns first, as the registers of D have them.
        let mut columns = [[[0.0; 4]; 2]; DEPTH];
        for (k, [even, odd]) in columns.iter_mut().enumerate().take(depth) {
            let (half, part, q) = split(k);
            let row = &b[half][part];
            *even = [row[q], row[8 + q], row[16 + q], row[24 + q]];
            *odd = [row[4 + q], row[12 + q], row[20 + q], row[28 + q]];
        }

        let mut d = [[0; WARP]; 4];
        // Rows 0 to 7, then the lower eight.
        for lower in 0..2 {
            let mut sums = [[0.0; 8]; 8];
            for_all_lanes!(|lane| {
                sums[lane / 4][lane % 4] = f32::get(c[2 * lower], lane);
                sums[lane / 4][4 + lane % 4] = f32::get(c[2 * lower + 1], lane);
            });
            for (k, columns) in columns.iter().enumerate().take(depth) {
                let (half, part, q) = split(k);
                let a = &a[2 * half + lower][part];
                for (g, sums) in sums.iter_mut().enumerate() {
                    for (sum, b) in sums.iter_mut().zip(columns.as_flattened()) {
                        *sum = a[4 * g + q].mul_add(*b, *sum);
                    }
                }
            }
            for_all_lanes!(|lane| {
                sums[lane / 4][lane % 4].set(&mut d[2 * lower], lane);
                sums[lane / 4][4 + lane % 4].set(&mut d[2 * lower + 1], lane);
            });
        }
        d
    }
}

vectorised! {
    /// The low and the high element of each lane; a `tf32` has only the first.
    fn widen(row: &NarrowRow, ty: Type) -> [FloatRow; 2] {
        let mut parts = [[0.0; WARP]; 2];
        for_all_lanes!(|lane| {
            let (low, high) = (row[lane] as u16, (row[lane] >> 16) as u16);
            (parts[0][lane], parts[1][lane]) = match ty {
                Type::F16 => (f16_to_f32(low), f16_to_f32(high)),
                Type::Bf16 => (bf16_to_f32(low), bf16_to_f32(high)),
                _ => (tf32_to_f32(row[lane]), 0.0),
            };
        });
        parts
    }
}
