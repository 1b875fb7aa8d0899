//! Decodes the instructions that only compute.

use super::{Decoder, Statement};
use crate::alu::{self, Function};
use crate::program::{Op, PARAM_BASE, Preset, Virtual};
use crate::syntax::{Form, Opcode, Operand, Parsed};
use crate::types::{Class, Type};

impl<'a> Decoder<'a, '_> {
    pub(super) fn arithmetic(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let function = statement.known(alu::select(opcode))?;
        self.apply(&function, statement)
    }

    pub(super) fn cvt(&mut self, opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        let mut class = |index| self.class_of(statement.operands.get(index)?);
        let function = statement.known(alu::convert(opcode, class(0), class(1)))?;
        self.apply(&function, statement)
    }

    pub(super) fn mov(&mut self, opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        let ty = statement.known(opcode.take_type())?;
        let [destination, source] = statement.exactly()?;
        match (&destination.form, &source.form) {
            (Form::List(parts), _) => {
                statement.known(alu::pack(ty, parts.len()))?;
                let unpack = statement.known(alu::unpack(ty.class()))?;
                let whole = self.input(source, ty)?;
                // From the top down, in case the lowest part overwrites the whole.
                for (index, part) in parts.iter().enumerate().rev() {
                    let position =
                        self.constant(8 * ty.bytes() * index as u32 / parts.len() as u32);
                    let part = self.output(part, Class::Narrow)?;
                    self.emit_alu(&unpack, part, vec![whole, position]);
                }
                Ok(())
            }
            (_, Form::List(parts)) => {
                let pack = statement.known(alu::pack(ty, parts.len()))?;
                let whole = self.output(destination, ty.class())?;
                self.compute(&pack, whole, parts)
            }
            _ => {
                let (to, from) = (
                    self.output(destination, ty.class())?,
                    self.input(source, ty)?,
                );
                self.emit_copy(to, from);
                Ok(())
            }
        }
    }

    /// `setp.cmp[.logic] p[|q], a, b[, c]`, where `q` is made from the opposite comparison.
    pub(super) fn setp(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let logic = opcode.take_with(alu::logic);
        let compare = statement.known(alu::compare(opcode))?;
        let wanted = if logic.is_some() { 4 } else { 3 };
        let operands = &statement.operands;
        if operands.len() != wanted {
            return Err(statement.wrong_count(wanted));
        }
        let (p, q) = operands[0].sides();
        if logic.is_none() && q.is_none() {
            return self.apply(&compare, statement);
        }

        let holds = self.temporary(Class::Predicate);
        self.compute(&compare, holds, &operands[1..3])?;
        let mut results = vec![(p, holds)];
        results.extend(q.map(|q| (q, self.negate(holds))));
        if let Some(logic) = logic {
            let other = self.input(&operands[3], Type::Pred)?;
            for &(_, result) in &results {
                self.emit_alu(&logic, result, vec![result, other]);
            }
        }
        for (destination, result) in results {
            let destination = self.output(destination, Class::Predicate)?;
            self.emit_copy(destination, result);
        }
        Ok(())
    }

    pub(super) fn cvta(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let from_generic = opcode.take("to");
        let base = match opcode.take("param") {
            true => PARAM_BASE,
            false => statement.known(opcode.take_space())?.generic_base(),
        };
        statement.known(opcode.require(&["u64"]))?;
        let [destination, source] = statement.exactly()?;
        let shift = Preset::Constant(if from_generic {
            base.wrapping_neg()
        } else {
            base
        });
        let inputs = vec![
            self.input(source, Type::U64)?,
            self.preset(shift, Class::Wide),
        ];
        let destination = self.output(destination, Class::Wide)?;
        self.emit_alu(&alu::add_wide(), destination, inputs);
        Ok(())
    }

    fn apply(&mut self, function: &Function, statement: &Statement<'a>) -> Parsed<()> {
        let wanted = 1 + function.inputs.len();
        if statement.operands.len() != wanted {
            return Err(statement.wrong_count(wanted));
        }
        let output = self.output(&statement.operands[0], function.output.class())?;
        self.compute(function, output, &statement.operands[1..])
    }

    fn compute(
        &mut self,
        function: &Function,
        output: Virtual,
        operands: &[Operand<'a>],
    ) -> Parsed<()> {
        let typed = operands.iter().zip(function.inputs);
        let inputs = typed
            .map(|(operand, &ty)| self.input(operand, ty))
            .collect::<Parsed<_>>()?;
        self.emit_alu(function, output, inputs);
        Ok(())
    }

    pub(super) fn emit_copy(&mut self, to: Virtual, from: Virtual) {
        self.emit_alu(&alu::copy(self.registers[to].class), to, vec![from]);
    }

    pub(super) fn emit_alu(&mut self, function: &Function, output: Virtual, inputs: Vec<Virtual>) {
        self.emit(Op::Alu(function.alu), vec![output], inputs);
    }
}
