//! Decodes what Hopper does asynchronously: `mbarrier`, `cp.async.bulk` and `wgmma`.

use super::warp::fragment;
use super::{Decoder, Statement};
use crate::program::{Factor, MbarrierOp, Op, RANK_STRIDE, Virtual, WarpOp, Wgmma};
use crate::syntax::{Form, Literal, Opcode, Operand, Parsed};
use crate::types::{Class, Type};
use crate::{Space, alu};

const FACTORS: &[(&str, Factor)] = &[
    ("f16", Factor::F16),
    ("bf16", Factor::Bf16),
    ("e4m3", Factor::E4m3),
    ("e5m2", Factor::E5m2),
    ("s8", Factor::S8),
    ("u8", Factor::U8),
];

const SHARED: Option<Space> = Some(Space::Shared);

impl<'a> Decoder<'a, '_> {
    pub(super) fn mbarrier(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["b64"]))?;
        let name = statement.known(opcode.take_any(&["init", "inval", "arrive", "try_wait"]))?;
        let arrive = if name == "arrive" && opcode.take("shared::cluster") {
            MbarrierOp::ArriveInCluster
        } else {
            statement.known(opcode.take_any(&["shared", "shared::cta"]))?;
            MbarrierOp::Arrive
        };
        let (zero, one) = (self.constant(0), self.constant(1));
        let (op, barrier, mut inputs) = match (name, &statement.operands[..]) {
            ("init", [barrier, count]) => {
                let count = self.input(count, Type::U32)?;
                (MbarrierOp::Init, barrier, vec![count, zero])
            }
            ("inval", [barrier]) => (MbarrierOp::Init, barrier, vec![zero, zero]),
            ("arrive", [state, barrier, rest @ ..]) if rest.len() < 2 => {
                if !matches!(state.form, Form::Name("_", 0)) {
                    return state.at.fail("the interpreter gives no state: write `_`");
                }
                let inputs = match (opcode.take("expect_tx"), &self.inputs(rest, Type::U32)?[..]) {
                    (true, &[bytes]) => vec![one, bytes],
                    (true, _) => return Err(statement.wrong_count(3)),
                    (false, &[count]) => vec![count, zero],
                    (false, _) => vec![one, zero],
                };
                (arrive, barrier, inputs)
            }
            ("try_wait", [is_done, barrier, parity]) => {
                statement.known(opcode.require(&["parity"]))?;
                let is_done = self.output(is_done, Class::Predicate)?;
                let parity = self.input(parity, Type::U32)?;
                let (address, base) = self.address(barrier, SHARED)?;
                self.emit(Op::TryWait(address), vec![is_done], vec![parity, base]);
                return Ok(());
            }
            ("inval", _) => return Err(statement.wrong_count(1)),
            ("try_wait", _) => return Err(statement.wrong_count(3)),
            _ => return Err(statement.wrong_count(2)),
        };
        let (address, base) = self.address(barrier, SHARED)?;
        inputs.push(base);
        self.emit(Op::Mbarrier(op, address), Vec::new(), inputs);
        Ok(())
    }

    /// `mapa`, from an address in the thread's own block.
    pub(super) fn map_address(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["shared::cluster", "u32"]))?;
        let [result, address, rank] = statement.exactly()?;
        let inputs = vec![
            self.input(rank, Type::U32)?,
            self.constant(RANK_STRIDE),
            self.input(address, Type::U32)?,
        ];
        let multiply_add = statement.known(alu::select(&mut Opcode::new("mad.lo.u32")))?;
        let result = self.output(result, Class::Narrow)?;
        self.emit_alu(&multiply_add, result, inputs);
        Ok(())
    }

    /// What follows `cp.async.bulk`.
    pub(super) fn copy_bulk(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        if opcode.take("commit_group") {
            let [] = statement.exactly()?;
            self.emit_bare(Op::TileCommit);
            return Ok(());
        }
        if opcode.take("wait_group") {
            let only_reads = opcode.take("read");
            let [in_flight] = statement.exactly()?;
            let newest = Self::immediate(in_flight)?;
            self.emit_bare(Op::TileWait { newest, only_reads });
            return Ok(());
        }

        statement.known(opcode.require(&["tensor", "global"]))?;
        opcode.take("tile");
        let ranks = [("1d", 1), ("2d", 2), ("3d", 3), ("4d", 4), ("5d", 5)];
        let rank = statement.known(opcode.take_from(&ranks))?;
        if opcode.take("bulk_group") {
            statement.known(opcode.require(&["shared::cta"]))?;
            let [tensor, source] = statement.exactly()?;
            let mut inputs = self.tensor_operand(tensor, rank)?;
            let (source, base) = self.address(source, SHARED)?;
            inputs.push(base);
            self.emit(Op::StoreTile(source), Vec::new(), inputs);
            return Ok(());
        }

        statement.known(opcode.take_any(&["shared::cta", "shared::cluster"]))?;
        statement.known(opcode.require(&["mbarrier::complete_tx::bytes"]))?;
        let (destination, tensor, barrier, blocks) = if opcode.take("multicast::cluster") {
            let [destination, tensor, barrier, blocks] = statement.exactly()?;
            (destination, tensor, barrier, self.input(blocks, Type::B16)?)
        } else {
            let [destination, tensor, barrier] = statement.exactly()?;
            (destination, tensor, barrier, self.constant(0))
        };
        let mut inputs = self.tensor_operand(tensor, rank)?;
        let (barrier, barrier_base) = self.address(barrier, SHARED)?;
        let (destination, base) = self.address(destination, SHARED)?;
        inputs.extend([blocks, barrier_base, base]);
        let op = Op::LoadTile {
            destination,
            barrier,
        };
        self.emit(op, Vec::new(), inputs);
        Ok(())
    }

    /// `[map, {x, y}]`, as the map's register and then the coordinates.
    fn tensor_operand(&mut self, operand: &Operand<'a>, rank: usize) -> Parsed<Vec<Virtual>> {
        match &operand.form {
            Form::Tensor(map, corner) if corner.len() == rank => {
                let mut inputs = vec![self.register(map, Class::Wide, operand.at)?];
                inputs.extend(self.inputs(corner, Type::S32)?);
                Ok(inputs)
            }
            _ => (operand.at).fail(format!("expected a map and {rank} coordinates in brackets")),
        }
    }

    pub(super) fn wgmma(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.require(&["sync", "aligned"]))?;
        let names = ["fence", "commit_group", "wait_group", "mma_async"];
        let op = match statement.known(opcode.take_any(&names))? {
            // The assembler adds any that is missing.
            "fence" => return statement.exactly::<0>().map(drop),
            "commit_group" => statement.exactly::<0>().map(|_| WarpOp::WgmmaCommit)?,
            "wait_group" => WarpOp::WgmmaWait(Self::immediate(&statement.exactly::<1>()?[0])?),
            _ => return self.start_product(opcode, statement),
        };
        self.emit_warp(op, Vec::new(), Vec::new(), None)
    }

    fn start_product(&mut self, opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        let (columns, depth) = statement.known(opcode.take_with(shape))?;
        let [a_type, b_type] = [(); 2].map(|()| opcode.take_from(FACTORS));
        let (a_type, b_type) = statement.known(a_type.zip(b_type))?;
        let (is_integer, is_wide) = (a_type.is_integer(), a_type.bytes() == 2);
        statement.known(opcode.require(&[if is_integer { "s32" } else { "f32" }]))?;
        let are_alike = match is_wide {
            true => a_type == b_type,
            false => b_type.bytes() == 1 && b_type.is_integer() == is_integer,
        };
        statement.known((are_alike && depth * a_type.bytes() == 32).then_some(()))?;

        let operands = &statement.operands;
        let a_in_registers = matches!(operands.get(1).map(|a| &a.form), Some(Form::List(_)));
        let scales = if is_integer { 0 } else { 2 };
        let transposes = usize::from(is_wide) * (2 - usize::from(a_in_registers));
        if operands.len() != 4 + scales + transposes {
            return Err(statement.wrong_count(4 + scales + transposes));
        }
        let (scales, transposes) = operands[4..].split_at(scales);
        let is_one =
            |operand: &Operand<'a>| matches!(operand.form, Form::Literal(Literal::Integer(1)));
        if let Some(scale) = scales.iter().find(|scale| !is_one(scale)) {
            return scale.at.fail("the interpreter takes only a scale of 1");
        }

        let mut inputs = self.outputs(fragment(&operands[0], columns / 2)?, Class::Narrow)?;
        if a_in_registers {
            inputs.extend(self.outputs(fragment(&operands[1], 4)?, Class::Narrow)?);
        } else {
            inputs.push(self.input(&operands[1], Type::B64)?);
        }
        inputs.push(self.input(&operands[2], Type::B64)?);
        inputs.push(self.input(&operands[3], Type::Pred)?);
        let wgmma = Wgmma {
            columns: columns as u16,
            factors: [a_type, b_type],
            a_in_registers,
            transposed: [
                transposes.len() == 2 && is_one(&transposes[0]),
                transposes.last().is_some_and(is_one),
            ],
        };
        self.emit_warp(WarpOp::Wgmma(wgmma), Vec::new(), inputs, None)
    }

    pub(super) fn set_register_count(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        statement.known(opcode.take_any(&["inc", "dec"]))?;
        statement.known(opcode.require(&["sync", "aligned", "u32"]))?;
        let [count] = statement.exactly()?;
        match Self::immediate(count)? {
            count @ 24..=256 if count.is_multiple_of(8) => self.emit_warp(
                WarpOp::SetRegisterCount(count),
                Vec::new(),
                Vec::new(),
                None,
            ),
            _ => (count.at).fail("a register count is a multiple of 8, from 24 to 256"),
        }
    }
}

/// The N and K of `m64nNkK`.
fn shape(modifier: &str) -> Option<(usize, usize)> {
    let (columns, depth) = modifier.strip_prefix("m64n")?.split_once('k')?;
    let (columns, depth): (usize, u8) = (columns.parse().ok()?, depth.parse().ok()?);
    ((8..=256).contains(&columns) && columns.is_multiple_of(8)).then_some((columns, depth.into()))
}
