//! Shared and private memory.
//!
//! SPIR-V gives such memory one type, yet kernels access it at any width. So it is an array of
//! integer cells: a wider access takes several, and a narrower one a part of one.

use spirv::{Op as Spv, StorageClass};

use super::code::Code;
use super::module::{Id, Val};
use super::pointer::Pointer;
use crate::ir::{Access, Function, Kernel, Op, Space, Type};

/// The array that holds one space.
#[derive(Clone, Copy)]
pub(super) struct Arena {
    /// Its size, less the arrays that are sized at launch.
    pub bytes: u32,
    count: Val,
    variable: Id,
    class: StorageClass,
    ty: Type,
}

/// Some of the bytes in a cell.
#[derive(Clone, Copy)]
pub(super) struct Part {
    /// The position of its lowest bit.
    shift: Val,
    mask: u64,
}

impl Part {
    /// Brings the part to the low bits, with whatever lies above it.
    pub fn take(self, code: &mut Code<'_>, cell: Val) -> Val {
        code.binary(Spv::ShiftRightLogical, cell, self.shift)
    }

    /// A cell with `bits` in this part, and zeros elsewhere.
    fn place(self, code: &mut Code<'_>, bits: Val) -> Val {
        let bits = code.binary_with(Spv::BitwiseAnd, bits, self.mask);
        code.binary(Spv::ShiftLeftLogical, bits, self.shift)
    }

    /// A cell with zeros in this part, and ones elsewhere.
    fn rest(self, code: &mut Code<'_>, model: Val) -> Val {
        let mask = code.like(model, self.mask);
        let mask = code.binary(Spv::ShiftLeftLogical, mask, self.shift);
        code.unary(Spv::Not, mask)
    }

    /// `cell` with `bits` in this part.
    pub fn replace(self, code: &mut Code<'_>, cell: Val, bits: Val) -> Val {
        let (rest, placed) = (self.rest(code, cell), self.place(code, bits));
        let kept = code.binary(Spv::BitwiseAnd, cell, rest);
        code.binary(Spv::BitwiseOr, kept, placed)
    }
}

impl Arena {
    /// `None` if the function never touches the space.
    pub fn new(
        code: &mut Code<'_>,
        kernel: &Kernel,
        function: &Function,
        space: Space,
    ) -> Option<Arena> {
        let ty = cell_type(function, space)?;
        let size = ty.width() / 8;
        let count = kernel.space_bytes(space).div_ceil(size).max(1);
        let length = match space == Space::Shared && !kernel.signature.shared.is_empty() {
            true => Val::i32(code.module.shared_cells(ty)),
            false => code.u32(count),
        };
        let cell = code.module.scalar(ty);
        let array = code.module.declare(Spv::TypeArray, &[cell, length.id]);
        let (class, variable) = match space {
            Space::Shared => (StorageClass::Workgroup, code.shared(array)),
            _ => (StorageClass::Function, code.local(array)),
        };
        Some(Arena {
            bytes: count * size,
            count: length,
            variable,
            class,
            ty,
        })
    }

    /// Zeroes the cell `first`, and each that is a multiple of `stride` after it.
    pub fn zero(self, code: &mut Code<'_>, first: Val, stride: Val) {
        let next = code.variable(first);
        let each_cell = code.begin_loop();
        let index = code.get(next);
        let is_done = code.compare(Spv::UGreaterThanEqual, index, self.count);
        code.break_if(is_done, each_cell.merge);
        let zero = code.module.constant(self.ty, 0);
        Pointer::element(code, self.class, self.variable, self.ty, index).store(code, zero);
        let index = code.binary(Spv::IAdd, index, stride);
        code.set(next, index);
        code.end_loop(each_cell);
    }

    /// Each lane, in the low bits of an integer.
    pub fn load(
        self,
        code: &mut Code<'_>,
        access: Access,
        address: Val,
        is_volatile: bool,
    ) -> Vec<Val> {
        let pointers = self.pointers(code, access, address);
        let cells: Vec<Val> = match self.part(code, access, address) {
            None if is_volatile => pointers
                .iter()
                .map(|each| each.volatile_load(code))
                .collect(),
            None => pointers.iter().map(|pointer| pointer.load(code)).collect(),
            Some(part) => {
                // Other threads may be changing the rest of the cell.
                let cell = match self.class {
                    StorageClass::Workgroup => pointers[0].atomic_load(code),
                    _ => pointers[0].load(code),
                };
                vec![part.take(code, cell)]
            }
        };
        let (element, cell) = (access.element.size(), self.size());
        let offsets = (0..access.size()).step_by(element as usize);
        let lane = |offset: u32| {
            let index = (offset / cell) as usize;
            match offset % cell {
                0 if element > cell => code.join([cells[index], cells[index + 1]]),
                0 => cells[index],
                byte => code.binary_with(Spv::ShiftRightLogical, cells[index], (8 * byte).into()),
            }
        };
        offsets.map(lane).collect()
    }

    pub fn store(self, code: &mut Code<'_>, access: Access, address: Val, lanes: &[Val]) {
        let cells = self.pack(code, access.element.size(), lanes);
        let pointers = self.pointers(code, access, address);
        match self.part(code, access, address) {
            None => {
                for (pointer, cell) in pointers.into_iter().zip(cells) {
                    pointer.store(code, cell);
                }
            }
            Some(part) if self.class == StorageClass::Workgroup => {
                // Atomics spare the neighbours' bytes. No bit that should be set is ever cleared,
                // so threads that all store one value do not disturb each other either.
                let (placed, rest) = (part.place(code, cells[0]), part.rest(code, cells[0]));
                let kept = code.binary(Spv::BitwiseOr, rest, placed);
                pointers[0].atomic(code, Spv::AtomicAnd, kept);
                pointers[0].atomic(code, Spv::AtomicOr, placed);
            }
            Some(part) => {
                let old = pointers[0].load(code);
                let new = part.replace(code, old, cells[0]);
                pointers[0].store(code, new);
            }
        }
    }

    /// The lanes' bytes, side by side in cells.
    fn pack(self, code: &mut Code<'_>, element: u32, lanes: &[Val]) -> Vec<Val> {
        let lanes: Vec<Val> = lanes.iter().map(|&lane| code.bits(lane)).collect();
        if element > self.size() {
            return lanes
                .into_iter()
                .flat_map(|lane| code.split(lane))
                .collect();
        }
        let pack_cell = |lanes: &[Val]| {
            let mut cell = code.resize(self.ty, lanes[0]);
            for (lane, &bits) in lanes.iter().enumerate().skip(1) {
                let part = Part {
                    shift: code.u32(8 * element * lane as u32),
                    mask: mask_of(element),
                };
                let bits = code.resize(self.ty, bits);
                cell = part.replace(code, cell, bits);
            }
            cell
        };
        lanes
            .chunks((self.size() / element) as usize)
            .map(pack_cell)
            .collect()
    }

    /// Every cell that an access touches.
    pub fn pointers(self, code: &mut Code<'_>, access: Access, address: Val) -> Vec<Pointer> {
        let first = code.binary_with(Spv::ShiftRightLogical, address, self.size().ilog2().into());
        let pointer = |step: u32| {
            let index = match step {
                0 => first,
                _ => code.binary_with(Spv::IAdd, first, step.into()),
            };
            Pointer::element(code, self.class, self.variable, self.ty, index)
        };
        (0..access.size().div_ceil(self.size()))
            .map(pointer)
            .collect()
    }

    /// Where an access lies in its cell, unless it takes whole cells.
    pub fn part(self, code: &mut Code<'_>, access: Access, address: Val) -> Option<Part> {
        (access.size() < self.size()).then(|| {
            let byte = code.binary_with(Spv::BitwiseAnd, address, (self.size() - 1).into());
            Part {
                shift: code.binary_with(Spv::IMul, byte, 8),
                mask: mask_of(access.size()),
            }
        })
    }

    fn size(self) -> u32 {
        self.ty.width() / 8
    }
}

fn mask_of(bytes: u32) -> u64 {
    u64::MAX >> (64 - 8 * bytes)
}

/// Cells have 64 bits if an atomic needs that, or if no element is narrower.
fn cell_type(function: &Function, space: Space) -> Option<Type> {
    let (mut narrow, mut wide, mut wide_atomic) = (false, false, false);
    function.body.walk(&mut |inst| {
        if let Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) = inst.op
            && access.space == space
        {
            let is_wide = access.element.size() == 8;
            narrow |= !is_wide;
            wide |= is_wide;
            wide_atomic |= is_wide && matches!(inst.op, Op::Atomic(..));
        }
    });
    if narrow && !wide_atomic {
        return Some(Type::I32);
    }
    wide.then_some(Type::I64)
}
