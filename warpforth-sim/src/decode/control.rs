//! Decodes branches, exits, calls and barriers.

use super::{Branch, Decoder, Statement};
use crate::program::{BarrierReduction, Op, WarpOp};
use crate::syntax::{Form, Opcode, Operand, Parsed};
use crate::types::{Class, Type};

const REDUCTIONS: &[(&str, BarrierReduction)] = &[
    ("popc", BarrierReduction::Count),
    ("and", BarrierReduction::All),
    ("or", BarrierReduction::Any),
];

impl<'a> Decoder<'a, '_> {
    pub(super) fn branch(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        opcode.take("uni");
        let [Operand { form, at }] = statement.exactly()?;
        let &Form::Name(label, 0) = form else {
            return at.fail("expected a label");
        };
        let (draft, scope) = (self.drafts.len(), self.scopes.current());
        self.branches.push(Branch {
            draft,
            scope,
            label,
            at: *at,
        });
        self.emit_bare(Op::Branch(0));
        Ok(())
    }

    pub(super) fn leave(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        opcode.take("uni");
        let [] = statement.exactly()?;
        self.emit_bare(if opcode.name == "trap" {
            Op::Trap
        } else {
            Op::Exit
        });
        if opcode.name == "ret" && self.guard.is_none() {
            self.end_of_body = Some(self.drafts.len());
        }
        Ok(())
    }

    /// Only a profiler could tell that this ran.
    pub(super) fn profiler_event(opcode: &mut Opcode<'a>, statement: &Statement<'a>) -> Parsed<()> {
        opcode.take("mask");
        let [event] = statement.exactly()?;
        Self::immediate(event).map(drop)
    }

    pub(super) fn call(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        opcode.take("uni");
        if let [
            result,
            Operand {
                form: Form::Name("vprintf", 0),
                ..
            },
            arguments,
        ] = &statement.operands[..]
            && let (result @ [_], arguments @ [_, _]) = (result.items(), arguments.items())
        {
            let outputs = self.outputs(result, Class::Narrow)?;
            let inputs = self.inputs(arguments, Type::B64)?;
            self.emit(Op::Print, outputs, inputs);
            return Ok(());
        }
        statement
            .opcode
            .at
            .fail("the interpreter can call only `(result), vprintf, (format, arguments)`")
    }

    /// Barriers of a cluster, of a block, of some of its warps or of lanes of a warp.
    pub(super) fn barrier(
        &mut self,
        opcode: &mut Opcode<'a>,
        statement: &Statement<'a>,
    ) -> Parsed<()> {
        if opcode.take("warp") {
            statement.known(opcode.require(&["sync"]))?;
            let [members] = statement.exactly()?;
            return self.emit_warp(WarpOp::Sync, Vec::new(), Vec::new(), Some(members));
        }
        opcode.take("aligned");
        if opcode.take("cluster") {
            let [] = statement.exactly()?;
            opcode.take_any(&["relaxed", "release", "acquire"]);
            if statement.known(opcode.take_any(&["arrive", "wait"]))? == "wait" {
                self.emit_bare(Op::Barrier(None));
            }
            return Ok(());
        }
        opcode.take("cta");
        if opcode.take("sync") {
            let inputs = match &statement.operands[..] {
                [number] => vec![self.input(number, Type::U32)?, self.constant(0)],
                both @ [_, _] => self.inputs(both, Type::U32)?,
                _ => return Err(statement.wrong_count(1)),
            };
            self.emit(Op::Barrier(None), Vec::new(), inputs);
            return Ok(());
        }

        let reduction = statement.known(opcode.take_from(REDUCTIONS))?;
        let (ty, class) = match reduction {
            BarrierReduction::Count => ("u32", Class::Narrow),
            _ => ("pred", Class::Predicate),
        };
        statement.known(opcode.require(&["red", ty]))?;
        let [result, number, predicate] = statement.exactly()?;
        let (number, threads) = (self.input(number, Type::U32)?, self.constant(0));
        let (result, predicate) = (
            self.output(result, class)?,
            self.input(predicate, Type::Pred)?,
        );
        self.emit(
            Op::Barrier(Some(reduction)),
            vec![result],
            vec![predicate, number, threads],
        );
        Ok(())
    }

    /// An instruction without operands.
    pub(super) fn emit_bare(&mut self, op: Op) {
        self.emit(op, Vec::new(), Vec::new());
    }
}
