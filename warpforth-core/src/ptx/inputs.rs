//! What a thread is given: the entry's arguments, and the special registers.

use std::fmt::{self, Display, Write};

use warpforth_abi::{Element, Entry, Slot};

use super::memory::memory_type;
use super::writer::{Operand, Writer, emit};
use super::{AXES, line_to};
use crate::ir::{Input, Kernel, Type};

/// An entry's argument. The signature's slots come first, and only a private entry has the others.
#[derive(Clone, Copy)]
pub(super) enum Argument {
    Slot(u32),
    FaultSlot,
    Tag,
    Derived(u32),
}

impl Argument {
    fn name(self, slot_count: usize) -> Name {
        Name(match self {
            Argument::Slot(position) => position as usize,
            Argument::FaultSlot => slot_count,
            Argument::Tag => slot_count + 1,
            Argument::Derived(position) => slot_count + 2 + position as usize,
        })
    }

    /// An address and a length are both passed as `u64`.
    fn ty(self, kernel: &Kernel, slots: &[Slot]) -> &'static str {
        let element = match self {
            Argument::Slot(position) => kernel.scalar_element(slots[position as usize]),
            Argument::FaultSlot | Argument::Tag => None,
            Argument::Derived(_) => Some(Element::U32),
        };
        memory_type(element.unwrap_or(Element::U64))
    }
}

/// The name of the argument at this position.
struct Name(usize);

impl Display for Name {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "$arg{}", self.0)
    }
}

pub(super) fn declare_arguments(out: &mut String, kernel: &Kernel, entry: &Entry) {
    let slots = kernel.signature.slots();
    let mut arguments: Vec<Argument> = (0..slots.len() as u32).map(Argument::Slot).collect();
    if entry.private {
        arguments.extend([Argument::FaultSlot, Argument::Tag]);
        arguments.extend((0..entry.derived.len() as u32).map(Argument::Derived));
    }
    for (position, argument) in arguments.iter().enumerate() {
        let (ty, name) = (argument.ty(kernel, &slots), argument.name(slots.len()));
        let is_last = position + 1 == arguments.len() + kernel.maps.len();
        let comma = if is_last { "" } else { "," };
        line_to!(out, "\t.param .{ty} {name}{comma}");
    }
    for map in 0..kernel.maps.len() {
        let comma = if map + 1 == kernel.maps.len() {
            ""
        } else {
            ","
        };
        line_to!(out, "\t.param .align 64 .b8 $map{map}[128]{comma}");
    }
}

impl Writer<'_> {
    /// Fills, in the prologue, the register of each input that the code has used.
    pub fn fetch_inputs(&mut self) {
        for (input, register) in std::mem::take(&mut self.inputs) {
            self.up_front(|writer| writer.fetch(input, register));
        }
    }

    pub fn load_argument(&mut self, register: Operand, argument: Argument) {
        let ty = argument.ty(self.kernel, &self.slots);
        let name = argument.name(self.slots.len());
        emit!(self, "ld.param.{ty} {register}, [{name}]");
    }

    fn fetch(&mut self, input: Input, register: Operand) {
        let (special, axis) = match input {
            Input::Slot(position) => return self.fetch_slot(position, register),
            Input::Derived(position) => {
                return self.load_argument(register, Argument::Derived(position));
            }
            Input::Lane => return emit!(self, "mov.u32 {register}, %laneid"),
            Input::ThreadId(axis) => ("tid", axis),
            Input::BlockId(axis) => ("ctaid", axis),
            Input::BlockDim(axis) => ("ntid", axis),
            Input::GridDim(axis) => ("nctaid", axis),
            Input::Index(_) => unreachable!("lowered by the pipeline"),
        };
        let axis = AXES[axis as usize];
        emit!(self, "mov.u32 {register}, %{special}.{axis}");
    }

    fn fetch_slot(&mut self, position: u32, register: Operand) {
        let slot = self.slots[position as usize];
        let is_address =
            matches!(slot, Slot::Param(_)) && self.kernel.scalar_element(slot).is_none();
        if !is_address {
            return self.load_argument(register, Argument::Slot(position));
        }
        let generic = self.scratch(Type::I64);
        self.load_argument(generic, Argument::Slot(position));
        emit!(self, "cvta.to.global.u64 {register}, {generic}");
    }
}
