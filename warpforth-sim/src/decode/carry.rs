//! Decodes additions and subtractions that use the carry flag, which is one more predicate here.

use super::{Decoder, Statement};
use crate::alu;
use crate::program::Preset;
use crate::syntax::{Opcode, Parsed};
use crate::types::Class;

impl<'a> Decoder<'a, '_> {
    /// `add.cc`, `sub.cc`, `addc` and `subc`.
    pub(super) fn carry_chain(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let ty = statement.known(
            opcode
                .take_type()
                .filter(|ty| ty.is_integer() && ty.bytes() >= 4),
        )?;
        let [result, overflow] =
            statement.known(alu::with_carry(opcode.name.starts_with("add"), ty.class()))?;
        let carry = match self.carry {
            Some(carry) => carry,
            None => self.temporary(Class::Predicate),
        };
        self.carry = Some(carry);
        let [destination, operands @ ..] = statement.exactly::<3>()?;
        let mut inputs = self.inputs(operands, ty)?;
        inputs.push(match opcode.name.ends_with('c') {
            true => carry,
            false => self.preset(Preset::Constant(0), Class::Predicate),
        });
        // The destination may be an operand, so it is written last.
        let value = self.temporary(ty.class());
        self.emit_alu(&result, value, inputs.clone());
        if opcode.take("cc") {
            self.emit_alu(&overflow, carry, inputs);
        }
        let destination = self.output(destination, ty.class())?;
        self.emit_copy(destination, value);
        Ok(())
    }
}
