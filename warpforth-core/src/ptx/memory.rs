//! Loads, stores and atomics.

use std::fmt::{self, Display};

use warpforth_abi::{Element, ReduceOp};

use super::spaces::{address_type, state_space};
use super::writer::{Operand, Writer, emit};
use crate::analysis::address_inputs;
use crate::ir::{Access, AtomicOp, Inst, Space, Type, Value};

/// A register and a displacement.
pub(super) struct Address(Operand, i32);

impl Address {
    pub fn parts(&self) -> (Operand, i32) {
        (self.0, self.1)
    }
}

impl Display for Address {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self.1 {
            0 => write!(out, "[{}]", self.0),
            displacement => write!(out, "[{}+{displacement}]", self.0),
        }
    }
}

impl Writer<'_> {
    pub fn load(&mut self, access: Access, inst: &Inst) {
        let address = self.address(access.space, inst.args[0], inst.args[1]);
        let never_changes = match access.space {
            Space::Global => access
                .array
                .is_some_and(|array| self.read_only[array.0 as usize]),
            space => space == Space::Table,
        };
        let cache = if never_changes { ".nc" } else { "" };
        // The assembler may repeat a weak load, but not a relaxed one.
        let can_race = !never_changes && access.space != Space::Private;
        let is_pinned = can_race && self.entry.safe && self.decides_an_address(&inst.results);
        let order = if is_pinned { ".relaxed.cta" } else { "" };
        let (space, ty) = (state_space(access.space), memory_type(access.element));
        let (shape, results) = self.lanes(&inst.results);
        emit!(
            self,
            "ld{order}.{space}{cache}{shape}.{ty} {results}, {address}"
        );
    }

    fn decides_an_address(&mut self, values: &[Value]) -> bool {
        let inputs = (self.address_inputs).get_or_insert_with(|| address_inputs(self.function));
        values.iter().any(|value| inputs[value.index()])
    }

    pub fn store(&mut self, access: Access, inst: &Inst) {
        let address = self.address(access.space, inst.args[0], inst.args[1]);
        let (shape, values) = self.lanes(&inst.args[2..]);
        let (space, ty) = (state_space(access.space), memory_type(access.element));
        emit!(self, "st.{space}{shape}.{ty} {address}, {values}");
    }

    pub fn atomic(&mut self, op: AtomicOp, access: Access, inst: &Inst) {
        let address = self.address(access.space, inst.args[0], inst.args[1]);
        let element = access.element;
        let (space, width) = (state_space(access.space), 8 * element.size());
        // A load sees the same values, and does not queue behind the others that poll the address.
        if op == AtomicOp::Combine(ReduceOp::Or) && self.function.integer(inst.args[2]) == Some(0) {
            let old = self.operand(inst.results[0]);
            emit!(self, "ld.relaxed.gpu.{space}.b{width} {old}, {address}");
            return;
        }
        let sign = if element.is_signed() { 's' } else { 'u' };
        let (name, kind) = match op {
            AtomicOp::Combine(ReduceOp::Add) if element.is_float() => ("add", 'f'),
            AtomicOp::Combine(ReduceOp::Add) => ("add", 'u'),
            AtomicOp::Combine(ReduceOp::Min) => ("min", sign),
            AtomicOp::Combine(ReduceOp::Max) => ("max", sign),
            AtomicOp::Combine(ReduceOp::And) => ("and", 'b'),
            AtomicOp::Combine(ReduceOp::Or) => ("or", 'b'),
            AtomicOp::Combine(ReduceOp::Xor) => ("xor", 'b'),
            AtomicOp::Combine(ReduceOp::Mul) => unreachable!("lowered by the pipeline"),
            AtomicOp::Swap => ("exch", 'b'),
            AtomicOp::CompareSwap => ("cas", 'b'),
            AtomicOp::Acquire => {
                let value = self.operand(inst.results[0]);
                return emit!(self, "ld.acquire.gpu.{space}.b{width} {value}, {address}");
            }
            AtomicOp::Release => {
                let value = self.register(inst.args[2]);
                return emit!(self, "st.release.gpu.{space}.b{width} {address}, {value}");
            }
        };
        if width == 16 {
            let name = if kind == 'f' { "add.noftz" } else { name };
            return self.short_atomic(&format!("atom.{space}.{name}.{kind}16"), address, inst);
        }
        let values = self.register_list(&inst.args[2..]);
        let old = self.operand(inst.results[0]);
        emit!(
            self,
            "atom.{space}.{name}.{kind}{width} {old}, {address}, {values}"
        );
    }

    /// An atomic on 16 bits, which takes registers of that width.
    fn short_atomic(&mut self, opcode: &str, address: Address, inst: &Inst) {
        let mut values = String::new();
        for &value in &inst.args[2..] {
            let (short, wide) = (self.scratch16(), self.register(value));
            emit!(self, "cvt.u16.u32 {short}, {wide}");
            values += &format!(", {short}");
        }
        let (short, old) = (self.scratch16(), self.operand(inst.results[0]));
        emit!(self, "{opcode} {short}, {address}{values}");
        emit!(self, "cvt.u32.u16 {old}, {short}");
    }

    /// `base + offset` in a space, with the constants that fit as the displacement.
    pub fn address(&mut self, space: Space, base: Value, offset: Value) -> Address {
        let ty = address_type(space);
        let mut sum = (space != Space::Global).then(|| self.space_base(space));
        let mut displacement = 0i32;
        for term in [base, offset] {
            if let Some(constant) = self.function.integer(term)
                && let Ok(constant) = i32::try_from(constant)
                && let Some(total) = displacement.checked_add(constant)
            {
                displacement = total;
                continue;
            }
            let term = self.address_term(term, ty);
            sum = Some(sum.map_or(term, |sum| {
                let total = self.scratch(ty);
                emit!(self, "add.s{} {total}, {sum}, {term}", ty.width());
                total
            }));
        }
        let register = sum.unwrap_or_else(|| {
            let null = self.scratch(ty);
            self.copy(ty, null, Operand::Immediate(ty, 0));
            null
        });
        Address(register, displacement)
    }

    fn address_term(&mut self, term: Value, ty: Type) -> Operand {
        let (register, from) = (self.register(term), self.function.ty(term));
        if from == ty {
            return register;
        }
        let (resized, to, from) = (self.scratch(ty), ty.width(), from.width());
        emit!(self, "cvt.s{to}.s{from} {resized}, {register}");
        resized
    }

    /// The vector suffix and the operand for one value or several.
    fn lanes(&mut self, values: &[Value]) -> (&'static str, String) {
        match values {
            [only] => ("", self.register(*only).to_string()),
            [_, _] => (".v2", self.vector(values)),
            _ => (".v4", self.vector(values)),
        }
    }
}

/// The type suffix for an element in memory.
pub(super) fn memory_type(element: Element) -> &'static str {
    match element {
        Element::I8 => "s8",
        Element::I16 => "s16",
        Element::I32 => "s32",
        Element::I64 => "s64",
        Element::F16 | Element::Bf16 => "u16",
        Element::F8E4M3 | Element::F8E5M2 => "u8",
        _ => element.name(),
    }
}
