//! Atomics.
//!
//! What the device has no instruction for is a loop around a compare-and-swap: the addition of
//! floats, and anything on half of a 64-bit cell.

use spirv::Op as Spv;
use warpforth_abi::{Element, ReduceOp};

use super::code::{Code, integer_like};
use super::module::Val;
use super::pointer::Pointer;
use super::writer::Writer;
use super::{float, integer};
use crate::ir::{Access, AtomicOp, Binary, Type};

impl Writer<'_> {
    /// Gives the old value.
    pub fn atomic(&mut self, op: AtomicOp, access: Access, args: &[Val]) -> Val {
        let (ty, operands) = (Type::holding(access.element), &args[2..]);
        let adds_floats = ty.is_float() && op == AtomicOp::Combine(ReduceOp::Add);
        let address = self.address(access, args);
        let code = &mut self.code;
        let (pointer, part) = match self.memory.arena(access.space) {
            Some(arena) => (
                arena.pointers(code, access, address)[0],
                arena.part(code, access, address),
            ),
            None if adds_floats && self.environment.float_atomics => {
                let pointer = Pointer::global(code, address, ty);
                return pointer.atomic(code, Spv::AtomicFAddEXT, operands[0]);
            }
            None => (Pointer::global(code, address, integer_like(ty)), None),
        };

        let updated = |code: &mut Code<'_>, old: Val| {
            let old = code.reinterpret(ty, old);
            let new = new_value(code, op, access.element, old, operands);
            let new = code.bits(new);
            code.resize(pointer.ty, new)
        };
        let old = match part {
            Some(part) => {
                let cell = pointer.update(code, |code, cell| {
                    let old = part.take(code, cell);
                    let new = updated(code, old);
                    part.replace(code, cell, new)
                });
                part.take(code, cell)
            }
            None if adds_floats => pointer.update(code, updated),
            None => single_instruction(code, op, access.element, pointer, operands),
        };
        code.reinterpret(ty, old)
    }
}

fn single_instruction(
    code: &mut Code<'_>,
    op: AtomicOp,
    element: Element,
    pointer: Pointer,
    operands: &[Val],
) -> Val {
    let first = code.bits(operands[0]);
    match op {
        AtomicOp::Combine(op) => pointer.atomic(code, combining(op, element).0, first),
        AtomicOp::Acquire | AtomicOp::Release => unreachable!("`without_ptx` spells it out"),
        AtomicOp::Swap => pointer.atomic(code, Spv::AtomicExchange, first),
        AtomicOp::CompareSwap => {
            let new = code.bits(operands[1]);
            pointer.compare_and_swap(code, first, new)
        }
    }
}

/// What an atomic leaves in memory.
fn new_value(
    code: &mut Code<'_>,
    op: AtomicOp,
    element: Element,
    old: Val,
    operands: &[Val],
) -> Val {
    match op {
        AtomicOp::Combine(ReduceOp::Add) if element.is_float() => {
            float::binary(code, Binary::FAdd, old, operands[0])
        }
        AtomicOp::Combine(op) => {
            integer::binary(code, combining(op, element).1, old, operands[0], None)
        }
        AtomicOp::Acquire | AtomicOp::Release => unreachable!("`without_ptx` spells it out"),
        AtomicOp::Swap => operands[0],
        AtomicOp::CompareSwap => {
            let [found, expected] = [old, operands[0]].map(|value| code.bits(value));
            let matches = code.compare(Spv::IEqual, found, expected);
            code.select(matches, operands[1], old)
        }
    }
}

/// The atomic and the plain operation that combine integers so.
fn combining(op: ReduceOp, element: Element) -> (Spv, Binary) {
    match op {
        ReduceOp::Add => (Spv::AtomicIAdd, Binary::Add),
        ReduceOp::Min if element.is_signed() => (Spv::AtomicSMin, Binary::Min),
        ReduceOp::Max if element.is_signed() => (Spv::AtomicSMax, Binary::Max),
        ReduceOp::Min => (Spv::AtomicUMin, Binary::UMin),
        ReduceOp::Max => (Spv::AtomicUMax, Binary::UMax),
        ReduceOp::And => (Spv::AtomicAnd, Binary::And),
        ReduceOp::Or => (Spv::AtomicOr, Binary::Or),
        ReduceOp::Xor => (Spv::AtomicXor, Binary::Xor),
        ReduceOp::Mul => unreachable!("atomic products are lowered before this"),
    }
}
