//! Tensor cores, and asynchronous copies.

use warpforth_abi::Element;

use crate::ir::{Compare, Convert, MatrixOp, MmaShape, Op, Space, Type, Value};
use crate::lower::cell::{Cell, Sort};
use crate::lower::emit::Pointer;
use crate::lower::lowerer::{Lowerer, Step};
use crate::words::Operand;

/// Eight 16-bit elements.
const MATRIX_ROW_BYTES: u32 = 16;

impl Lowerer<'_> {
    pub(super) fn load_matrices(&mut self, count: u8, transposed: bool) -> Step {
        self.expect_grid()?;
        let address = self.state.pop();
        let row = self.pointer_in(address, Space::Shared, "needs an address in a shared array")?;
        self.checker()
            .possible_access(&row, MATRIX_ROW_BYTES, false)?;
        self.code.check_access(&row, MATRIX_ROW_BYTES, false);
        let op = Op::Matrix(MatrixOp::Load { count, transposed });
        let fragments = self.code.ir.effect(
            op,
            vec![row.base, row.offset],
            &[Type::I32; 4][..count.into()],
        );
        fragments
            .into_iter()
            .try_for_each(|fragment| self.push_value(fragment, Sort::of_raw(row.class.element)))
    }

    pub(super) fn mma(&mut self, shape: MmaShape) -> Step {
        self.expect_grid()?;
        let sums: [Cell; 4] = self.state.pop_array();
        let factors: [Cell; 6] = self.state.pop_array();
        self.lint(|check| {
            factors
                .into_iter()
                .find_map(|cell| match (shape, cell.sort) {
                    (MmaShape::M16N8K16F16, _) => check.packed(cell, Element::F16),
                    (MmaShape::M16N8K16Bf16, _) => check.packed(cell, Element::Bf16),
                    (MmaShape::M16N8K32S8, _) => check.packed(cell, Element::I8),
                    (MmaShape::M16N8K8Tf32, Sort::Packed(_)) => check.packed(cell, Element::F32),
                    (MmaShape::M16N8K8Tf32, _) if check.code.type_of(cell) == Some(Type::I32) => {
                        None
                    }
                    (MmaShape::M16N8K8Tf32, _) => check.operand(cell, Operand::Float),
                })
        });
        let mut args: Vec<Value> = factors
            .into_iter()
            .map(|cell| self.factor(cell, shape))
            .collect();
        let element = if shape == MmaShape::M16N8K32S8 {
            Element::I32
        } else {
            Element::F32
        };
        args.extend(sums.map(|cell| self.code.element_value(cell, element)));
        for sum in self.code.ir.effect(
            Op::Matrix(MatrixOp::Mma(shape)),
            args,
            &[Type::holding(element); 4],
        ) {
            let cell = self.element_cell(sum, element);
            self.push(cell)?;
        }
        Ok(())
    }

    /// A fragment of A or B. One from `LDMATRIX` already has the right bits at any float width.
    fn factor(&mut self, cell: Cell, shape: MmaShape) -> Value {
        if shape == MmaShape::M16N8K8Tf32 && self.code.type_of(cell) == Some(Type::F64) {
            let single = self.code.element_value(cell, Element::F32);
            return self.code.ir.convert(Convert::Bitcast, Type::I32, single);
        }
        self.code.value(cell, Type::I32)
    }

    pub(super) fn round_to_tf32(&mut self) -> Step {
        let cell = self.state.pop();
        let single = self.code.element_value(cell, Element::F32);
        let bits = self.code.ir.convert(Convert::ToTf32, Type::I32, single);
        let rounded = self.code.ir.convert(Convert::Bitcast, Type::F32, bits);
        let cell = self.element_cell(rounded, Element::F32);
        self.push(cell)
    }

    pub(super) fn copy_async(&mut self) -> Step {
        let [source, target, size, valid] = self.state.pop_array();
        self.lint(|check| check.raw_copy([source, target]));
        let source = self.pointer_in(
            source,
            Space::Global,
            "copies from an address in a parameter",
        )?;
        let target = self.pointer_in(
            target,
            Space::Shared,
            "copies to an address in a shared array",
        )?;
        let bytes @ (4 | 8 | 16) = self.checker().expect_constant(size, "a size")? else {
            return Err(self
                .checker()
                .operand_error(size, "copies 4, 8 or 16 bytes")
                .into());
        };
        self.checker()
            .possible_access(&target, bytes as u32, true)?;

        let valid = self.code.bits(valid);
        let is_in_range = self.code.ir.compare_with(Compare::ULe, valid, bytes);
        self.code.require(
            is_in_range,
            &format!("asked a copy of {bytes} bytes for more than that, or fewer than none"),
        );
        self.code.check_bounds(&source, valid, false);
        self.code.check_alignment(&source, bytes as u32);
        self.code.check_access(&target, bytes as u32, true);
        let valid = self.code.ir.convert(Convert::Truncate, Type::I32, valid);
        let args = vec![
            target.base,
            target.offset,
            source.base,
            source.offset,
            valid,
        ];
        self.code
            .emit(Op::Matrix(MatrixOp::CopyAsync { bytes: bytes as u8 }), args);
        Ok(())
    }

    pub(super) fn copy_commit(&mut self) -> Step {
        self.expect_grid()?;
        self.bare(Op::Matrix(MatrixOp::CopyCommit))
    }

    pub(super) fn copy_wait(&mut self) -> Step {
        self.expect_grid()?;
        let cell = self.state.pop();
        match self.checker().expect_constant(cell, "a number of groups")? {
            groups @ 0..64 => self.bare(Op::Matrix(MatrixOp::CopyWait(groups as u8))),
            _ => Err(self
                .checker()
                .operand_error(cell, "takes from 0 to 63 groups")
                .into()),
        }
    }

    pub(super) fn pointer_in(&mut self, cell: Cell, space: Space, problem: &str) -> Step<Pointer> {
        let pointer = self.code.pointer(cell);
        match pointer.class.space == Some(space) {
            true => Ok(pointer),
            false => Err(self.checker().operand_error(cell, problem).into()),
        }
    }
}
