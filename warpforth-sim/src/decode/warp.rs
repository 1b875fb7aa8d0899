//! Decodes the instructions that the lanes of a warp carry out together.

use super::memory::ATOMIC_OPS;
use super::{Decoder, Statement};
use crate::lanes::ALL;
use crate::program::{Op, Shuffle, Virtual, Vote, WarpOp};
use crate::syntax::{Opcode, Operand, Parsed};
use crate::types::{Class, Type};

const SHUFFLES: &[(&str, Shuffle)] = &[
    ("up", Shuffle::Up),
    ("down", Shuffle::Down),
    ("bfly", Shuffle::Butterfly),
    ("idx", Shuffle::Index),
];

const VOTES: &[(&str, Vote)] = &[
    ("all", Vote::All),
    ("any", Vote::Any),
    ("uni", Vote::Uniform),
    ("ballot", Vote::Ballot),
];

impl<'a> Decoder<'a, '_> {
    pub(super) fn active_mask(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["b32"]))?;
        let outputs = self.outputs(statement.exactly::<1>()?, Class::Narrow)?;
        self.emit(Op::ActiveMask, outputs, Vec::new());
        Ok(())
    }

    pub(super) fn shuffle(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync", "b32"]))?;
        let shuffle = statement.known(opcode.take_from(SHUFFLES))?;
        let [results, inputs @ .., members] = statement.exactly::<5>()?;
        let (result, in_range) = results.sides();
        let in_range = match in_range {
            Some(operand) => self.output(operand, Class::Predicate)?,
            None => self.temporary(Class::Predicate),
        };
        let outputs = vec![self.output(result, Class::Narrow)?, in_range];
        let inputs = self.inputs(inputs, Type::B32)?;
        self.emit_warp(WarpOp::Shuffle(shuffle), outputs, inputs, Some(members))
    }

    pub(super) fn vote(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        let vote = statement.known(opcode.take_from(VOTES))?;
        let (ty, class) = match vote {
            Vote::Ballot => ("b32", Class::Narrow),
            _ => ("pred", Class::Predicate),
        };
        statement.known(opcode.require(&["sync", ty]))?;
        let [result, predicate, members] = statement.exactly()?;
        let (result, predicate) = (
            self.output(result, class)?,
            self.input(predicate, Type::Pred)?,
        );
        self.emit_warp(
            WarpOp::Vote(vote),
            vec![result],
            vec![predicate],
            Some(members),
        )
    }

    pub(super) fn reduce(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync"]))?;
        // Only the first six are associative.
        let op = statement.known(opcode.take_from(&ATOMIC_OPS[..6]))?;
        let ty = statement.known(
            opcode
                .take_type()
                .filter(|ty| ty.is_integer() && ty.bytes() == 4),
        )?;
        let [result, value, members] = statement.exactly()?;
        let (result, value) = (self.output(result, Class::Narrow)?, self.input(value, ty)?);
        self.emit_warp(
            WarpOp::Reduce(op, ty),
            vec![result],
            vec![value],
            Some(members),
        )
    }

    pub(super) fn match_any(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["any", "sync"]))?;
        let ty = statement.known(opcode.take_from(&[("b32", Type::B32), ("b64", Type::B64)]))?;
        let [result, value, members] = statement.exactly()?;
        let (result, value) = (self.output(result, Class::Narrow)?, self.input(value, ty)?);
        let op = WarpOp::Match(ty.class());
        self.emit_warp(op, vec![result], vec![value], Some(members))
    }

    pub(super) fn load_matrix(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync", "aligned", "m8n8", "b16"]))?;
        let count = statement.known(opcode.take_from(&[("x1", 1), ("x2", 2), ("x4", 4)]))?;
        let transposed = opcode.take("trans");
        let [matrices, address] = statement.exactly()?;
        let outputs = self.outputs(fragment(matrices, count)?, Class::Narrow)?;
        let (address, base) = self.address(address, opcode.take_space())?;
        self.emit_warp(
            WarpOp::LoadMatrix {
                address,
                transposed,
            },
            outputs,
            vec![base],
            None,
        )
    }

    pub(super) fn store_matrix(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync", "aligned", "m8n8", "b16"]))?;
        let count = statement.known(opcode.take_from(&[("x1", 1), ("x2", 2), ("x4", 4)]))?;
        let transposed = opcode.take("trans");
        let [address, matrices] = statement.exactly()?;
        let mut inputs = self.inputs(fragment(matrices, count)?, Type::B32)?;
        let (address, base) = self.address(address, opcode.take_space())?;
        inputs.push(base);
        let op = WarpOp::StoreMatrix {
            address,
            transposed,
        };
        self.emit_warp(op, Vec::new(), inputs, None)
    }

    pub(super) fn elect(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync"]))?;
        let [results, members] = statement.exactly()?;
        let (leader, Some(is_leader)) = results.sides() else {
            return results.at.fail("expected a register, `|` and a predicate");
        };
        let outputs = vec![
            self.output(leader, Class::Narrow)?,
            self.output(is_leader, Class::Predicate)?,
        ];
        self.emit_warp(WarpOp::Elect, outputs, Vec::new(), Some(members))
    }

    pub(super) fn mma(&mut self, opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        let types = [(); 4].map(|()| opcode.take_type());
        let (ty, shape) = statement.known(match types {
            [Some(Type::F32), Some(a), Some(b), Some(Type::F32)] if a == b => match a {
                Type::F16 | Type::Bf16 => Some((a, "m16n8k16")),
                Type::Tf32 => Some((a, "m16n8k8")),
                _ => None,
            },
            [
                Some(Type::S32),
                Some(Type::S8),
                Some(Type::S8),
                Some(Type::S32),
            ] => Some((Type::S8, "m16n8k32")),
            _ => None,
        })?;
        statement.known(opcode.require(&["sync", "aligned", shape, "row", "col"]))?;

        let [d, a, b, c] = statement.exactly()?;
        let outputs = self.outputs(fragment(d, 4)?, Class::Narrow)?;
        let mut inputs = self.inputs(fragment(a, 4)?, Type::B32)?;
        inputs.extend(self.inputs(fragment(b, 2)?, Type::B32)?);
        let sum = if ty == Type::S8 { Type::S32 } else { Type::F32 };
        inputs.extend(self.inputs(fragment(c, 4)?, sum)?);
        self.emit_warp(WarpOp::Mma(ty), outputs, inputs, None)
    }

    /// Without `members`, the whole warp takes part.
    pub(super) fn emit_warp(
        &mut self,
        op: WarpOp,
        outputs: Vec<Virtual>,
        mut inputs: Vec<Virtual>,
        members: Option<&Operand<'a>>,
    ) -> Parsed<()> {
        inputs.push(match members {
            Some(members) => self.input(members, Type::B32)?,
            None => self.constant(ALL),
        });
        self.emit(Op::Warp(op), outputs, inputs);
        Ok(())
    }
}

pub(super) fn fragment<'o, 'a>(
    operand: &'o Operand<'a>,
    registers: usize,
) -> Parsed<&'o [Operand<'a>]> {
    match operand.items() {
        items if items.len() == registers => Ok(items),
        _ => operand
            .at
            .fail(format!("expected {registers} registers in braces")),
    }
}
