//! Where a thread is, and the words through which threads meet.

use warpforth_abi::{Element, Geometry};

use crate::declare::needs_grid;
use crate::diagnostic::{Diagnostic, quote};
use crate::ir::{Array, Binary, Convert, Input, Op, ShuffleMode, Space, Type, Value, Vote};
use crate::limits;
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::emit::Pointer;
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::sorts;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Coordinate {
    Thread,
    Block,
    BlockSize,
    GridSize,
    Lane,
}

/// A slot of eight bytes for each of the most warps that a block can have.
const POSTS_BYTES: u32 = 8 * 32;

impl Lowerer<'_> {
    pub(super) fn coordinate(&mut self, coordinate: Coordinate, axis: u8) -> Step {
        self.expect_grid()?;
        let value = self.coordinate_value(coordinate, axis);
        self.push_value(value, Sort::Integer)
    }

    fn coordinate_value(&mut self, coordinate: Coordinate, axis: u8) -> Value {
        let input = match (
            coordinate,
            self.input
                .declarations
                .block()
                .map(|block| block[axis as usize]),
        ) {
            (Coordinate::BlockSize, Some(size)) => return self.code.ir.i64(size.into()),
            (Coordinate::Thread, Some(1)) => return self.code.ir.i64(0),
            (Coordinate::Thread, _) => Input::ThreadId(axis),
            (Coordinate::Block, _) => Input::BlockId(axis),
            (Coordinate::BlockSize, _) => Input::BlockDim(axis),
            (Coordinate::GridSize, _) => Input::GridDim(axis),
            (Coordinate::Lane, _) => Input::Lane,
        };
        let narrow = self.code.ir.input(input, Type::I32);
        self.code.ir.convert(Convert::ZeroExtend, Type::I64, narrow)
    }

    pub(super) fn global_id(&mut self) -> Step {
        let Geometry::Threads(extents) = &self.input.declarations.signature.geometry else {
            return self.push_global(0);
        };
        let last = extents.len().max(1) as u8 - 1;
        let mut index = self.global(last);
        for axis in (0..last).rev() {
            let within = self.global(axis);
            let extent = self
                .code
                .ir
                .extent(&self.code.kernel, &extents[axis as usize]);
            let start = self.code.ir.binary(Binary::Mul, index, extent);
            index = self.code.ir.binary(Binary::Add, start, within);
        }
        self.push_value(index, Sort::Integer)
    }

    pub(super) fn push_global(&mut self, axis: u8) -> Step {
        let index = self.global(axis);
        self.push_value(index, Sort::Integer)
    }

    fn global(&mut self, axis: u8) -> Value {
        match &self.input.declarations.signature.geometry {
            Geometry::Threads(extents) if usize::from(axis) < extents.len().max(1) => {
                self.code.ir.input(Input::Index(axis), Type::I64)
            }
            Geometry::Threads(_) => self.code.ir.i64(0),
            Geometry::Grid { .. } => {
                let parts = [Coordinate::Block, Coordinate::BlockSize, Coordinate::Thread];
                let [block, size, thread] = parts.map(|part| self.coordinate_value(part, axis));
                let block_start = self.code.ir.binary(Binary::Mul, block, size);
                self.code.plus(block_start, thread)
            }
        }
    }

    /// Fails under `threads`, where a kernel has no blocks or warps to speak of.
    pub fn expect_grid(&self) -> Step {
        match self.input.declarations.threads {
            Some(threads) => Err(needs_grid(
                &quote(self.input.text(self.calls.word)),
                self.calls.word,
                threads,
            )
            .into()),
            None => Ok(()),
        }
    }

    pub(super) fn barrier(&mut self) -> Step {
        self.expect_grid()?;
        self.bare(Op::Barrier)
    }

    pub(super) fn warp_barrier(&mut self) -> Step {
        self.expect_grid()?;
        self.bare(Op::WarpBarrier)
    }

    /// A word that is one instruction without operands.
    pub(super) fn bare(&mut self, op: Op) -> Step {
        self.code.emit(op, Vec::new());
        Ok(())
    }

    pub(super) fn shuffle_lanes(&mut self, mode: ShuffleMode) -> Step {
        self.expect_grid()?;
        let [cell, lane] = self.state.pop_array();
        let lane = self.code.value(lane, Type::I32);
        let (provenance, value) = match cell.kind {
            // Only a declared array is the same in every lane.
            Kind::Address(Address {
                provenance, offset, ..
            }) if self.code.named_arrays.contains(&provenance) => (Some(provenance), offset),
            _ => (None, self.code.value(cell, self.lane_type(cell))),
        };
        let ty = self.code.ir.ty(value);
        let value = self
            .code
            .ir
            .effect(Op::Shuffle(mode), vec![value, lane], &[ty])[0];
        let kind = provenance.map_or(Kind::Value(value), |provenance| {
            Kind::Address(Address::new(provenance, value))
        });
        self.push(self.cell(kind, sorts::sort(&self.code, cell)))
    }

    /// The register in which a cell goes to another thread.
    fn lane_type(&self, cell: Cell) -> Type {
        self.code
            .type_of(cell)
            .filter(|&ty| ty != Type::Bool)
            .unwrap_or(Type::I64)
    }

    pub(super) fn vote(&mut self, vote: Vote) -> Step {
        self.expect_grid()?;
        let cell = self.state.pop();
        let flag = self.code.value(cell, Type::Bool);
        let ty = if vote == Vote::Ballot {
            Type::I32
        } else {
            Type::Bool
        };
        let result = self.code.ir.effect(Op::Vote(vote), vec![flag], &[ty])[0];
        self.push_value(result, Sort::Integer)
    }

    pub(super) fn post(&mut self) -> Step {
        let [cell, warp] = self.state.pop_array();
        let (slot, element) = self.post_slot(cell, warp)?;
        let value = self.code.value(cell, Type::holding(element));
        self.code.store(&slot, element, &[value]);
        Ok(())
    }

    pub(super) fn posted(&mut self) -> Step {
        let [model, warp] = self.state.pop_array();
        let (slot, element) = self.post_slot(model, warp)?;
        let value = self.code.load(&slot, element, 1)[0];
        self.push_value(value, sorts::sort(&self.code, model))
    }

    fn post_slot(&mut self, model: Cell, warp: Cell) -> Step<(Pointer, Element)> {
        let provenance = match self.code.posts_array {
            Some(provenance) => provenance,
            None if i64::from(self.code.kernel.space_bytes(Space::Shared) + POSTS_BYTES)
                > limits::SHARED_BYTES =>
            {
                let message = format!(
                    "this needs {POSTS_BYTES} bytes of shared memory, and the kernel has none left"
                );
                return Err(Diagnostic::error(self.calls.word, message).into());
            }
            None => self.code.add_array(Array::local(
                "the slots of collectives",
                Space::Shared,
                Element::U64,
                POSTS_BYTES,
                8,
            )),
        };
        self.code.posts_array = Some(provenance);
        let element = match self.lane_type(model) {
            Type::I32 => Element::U32,
            Type::F32 => Element::F32,
            Type::F64 => Element::F64,
            Type::I64 | Type::Bool => Element::U64,
        };
        let warp = self.code.bits(warp);
        let offset = self.code.scale(warp, 8);
        Ok((self.code.pointer_into(provenance, offset), element))
    }

    pub(super) fn mark_uniform(&mut self) -> Step {
        let cell = self.state.pop();
        if let Kind::Value(value) = cell.kind {
            self.code.uniform.push(value);
        }
        self.push(cell)
    }
}
