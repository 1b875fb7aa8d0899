//! Hopper's words for warpgroups and their products.

use warpforth_abi::Element;

use crate::ir::{
    ArrayId, Binary, Fragments, HopperOp, Input, LeftOperand, Op, Product, Space, Type,
};
use crate::lower::cell::{Address, Cell, Sort};
use crate::lower::lowerer::{Lowerer, Step};

/// The registers of a multiprocessor.
const REGISTER_FILE: u32 = 1 << 16;
const FEWEST_REGISTERS: u32 = 24;

impl Lowerer<'_> {
    pub(super) fn store_matrices(&mut self, transposed: bool) -> Step {
        self.warpgroups()?;
        let address = self.state.pop();
        let pairs: [Cell; 4] = self.state.pop_array();
        let row = self.pointer_in(address, Space::Shared, "needs an address in a shared array")?;
        if let Sort::Packed(element) = Sort::of_raw(row.class.element) {
            self.lint(|check| pairs.iter().find_map(|&cell| check.packed(cell, element)));
        }
        self.checker().possible_access(&row, 16, true)?;
        self.code.check_access(&row, 16, true);
        let mut args = vec![row.base, row.offset];
        args.extend(pairs.map(|cell| self.code.value(cell, Type::I32)));
        self.code
            .hopper(HopperOp::StoreMatrices { transposed }, args);
        Ok(())
    }

    pub(super) fn start_product(&mut self, b_is_transposed: bool) -> Step {
        self.warpgroups()?;
        let [sums_cell, a_cell, b_cell, keeps] = self.state.pop_array();
        let b = self.tile(b_cell)?;
        let (element, size) = (b.element, b.element.size());
        let sum = match element {
            Element::F16 | Element::Bf16 | Element::F8E4M3 | Element::F8E5M2 => Element::F32,
            Element::I8 => Element::I32,
            _ => return self.wrong(b_cell, "multiplies f16, bf16, f8e4m3, f8e5m2 or i8"),
        };
        if size == 1 && !b_is_transposed {
            return self.wrong(
                b_cell,
                "cannot take 8-bit elements: hold B transposed, for `WGMMA-TRANS`",
            );
        }
        let Some((sums, count @ 8..=128)) =
            self.fragments(sums_cell, sum).filter(|(_, n)| n % 8 == 0)
        else {
            let problem = format!(
                "needs sums in a row of a private {}[1,COLUMNS/2], with COLUMNS a multiple of 16 up to 256",
                sum.name()
            );
            return self.wrong(sums_cell, &problem);
        };
        let (columns, mut args) = (2 * count, vec![b.pointer.base, b.pointer.offset]);

        let (a, depth_bytes) = if self.code.pointer(a_cell).class.space == Some(Space::Private) {
            match self.fragments(a_cell, Element::U32).filter(|(_, n)| n % 4 == 0) {
                Some((a, count)) if size == 2 => (LeftOperand::Registers(a), 8 * count),
                _ => return self.wrong(a_cell, "needs A in a tile, or as 16-bit pairs in a private u32[1,DEPTH/4], with DEPTH a multiple of 16"),
            }
        } else {
            let a = self.tile(a_cell)?;
            if a.element != element || a.layout.rows < Product::ROWS {
                return self.wrong(
                    a_cell,
                    "needs an A of at least 64 rows, with the elements of B",
                );
            }
            self.check_tile(a, a.layout.reach(Product::ROWS, a.layout.row_bytes), false)?;
            args.extend([a.pointer.base, a.pointer.offset]);
            (LeftOperand::Tile(a.layout), a.layout.row_bytes)
        };
        let (rows, row_bytes) = match b_is_transposed {
            true => (columns, depth_bytes),
            false => (depth_bytes / size, columns * size),
        };
        if b.layout.rows < rows || b.layout.row_bytes < row_bytes {
            let problem = format!(
                "needs a B of {rows} rows and {} columns, for this A and these sums",
                row_bytes / size
            );
            return self.wrong(b_cell, &problem);
        }
        self.check_tile(b, b.layout.reach(rows, row_bytes), false)?;

        args.push(self.code.value(keeps, Type::Bool));
        let op = HopperOp::Multiply {
            index: self.code.kernel.products.len() as u32,
            a_in_registers: matches!(a, LeftOperand::Registers(_)),
        };
        self.code.kernel.products.push(Product {
            element,
            columns,
            steps: depth_bytes / Product::STEP_BYTES,
            sums,
            a,
            b: b.layout,
            b_is_transposed,
        });
        self.code.hopper(op, args);
        Ok(())
    }

    /// The row of a private array that starts at this address, and its length.
    fn fragments(&self, cell: Cell, element: Element) -> Option<(Fragments, u32)> {
        let Address {
            provenance, offset, ..
        } = cell.address()?;
        let (provenance, ir) = (self.code.provenance(provenance), &self.code.ir);
        let (id, offset): (ArrayId, _) = (
            provenance.class.array?,
            u32::try_from(ir.integer(offset)?).ok()?,
        );
        let (array, count) = (
            self.code.kernel.array(id),
            ir.integer(provenance.columns)? as u32,
        );
        let is_row = count > 0 && offset.is_multiple_of(4 * count) && offset < array.bytes;
        let fragments = Fragments {
            array: id,
            offset: array.offset + offset,
        };
        (is_row && array.space == Space::Private && array.element == element)
            .then_some((fragments, count))
    }

    pub(super) fn warpgroup_barrier(&mut self) -> Step {
        self.warpgroups()?;
        let ir = &mut self.code.ir;
        let thread = ir.input(Input::ThreadId(0), Type::I32);
        let group = ir.binary_with(Binary::Shr, thread, 7);
        self.code.hopper(HopperOp::WarpgroupBarrier, vec![group]);
        Ok(())
    }

    pub(super) fn push_warpgroups(&mut self) -> Step {
        let count = self.warpgroups()?;
        let count = self.number(count.into());
        self.push(count)
    }

    /// Gives each consumer's threads the count on the stack, or the producer's what that leaves.
    pub(super) fn share_registers(&mut self, is_consumer: bool) -> Step {
        let (groups, cell) = (self.warpgroups()?, self.state.pop());
        if groups == 1 {
            return self.wrong(cell, "needs a block of at least two warpgroups");
        }
        let blocks = self.input.declarations.min_blocks.unwrap_or(1);
        let even_share = REGISTER_FILE / (128 * groups * blocks) / 8 * 8;
        let spare = (even_share * groups).saturating_sub(FEWEST_REGISTERS);
        let most = (spare / (groups - 1) / 8 * 8).min(248);
        let count = self
            .checker()
            .expect_constant(cell, "a number of registers")?;
        if count % 8 != 0 || !(FEWEST_REGISTERS.into()..=most.into()).contains(&count) {
            let problem = format!(
                "takes a multiple of 8 registers, from {FEWEST_REGISTERS} to the {most} that this block leaves each consumer"
            );
            return self.wrong(cell, &problem);
        }
        let (count, at_start) = (count as u32, even_share.min(count as u32));
        self.code.kernel.registers = Some(at_start);
        let op = HopperOp::SetRegisters {
            count: if is_consumer {
                count
            } else {
                at_start * groups - count * (groups - 1)
            } as u16,
            grows: is_consumer,
        };
        self.bare(Op::Hopper(op))
    }
}
