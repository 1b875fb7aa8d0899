//! Keeps a private array in registers, when every access to it is at a constant offset.
//!
//! Each element that is accessed becomes a register with a current value. A branch, a block or a
//! loop carries the registers that are stored to inside it, after its own values.

mod registers;

use std::ops::ControlFlow;

use super::{Context, Flow, GO_ON, Rewrite, Rewriter};
use crate::ir::{Exit, Function, Inst, Op, Region, Target, Type, Value};
use registers::Registers;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    let Some(registers) = Registers::find(&function, context.kernel.arrays.len()) else {
        return function;
    };
    let mut rw = Rewriter::new(&function, context.rules);
    let current = registers
        .types
        .iter()
        .map(|&ty| rw.b.constant(ty, 0))
        .collect();
    rw.run(&mut Promote {
        registers,
        current,
        carried_by: vec![Vec::new(); function.label_count()],
    })
}

struct Promote {
    registers: Registers,
    current: Vec<Value>,
    /// The registers that each old label's block or loop carries.
    carried_by: Vec<Vec<usize>>,
}

impl Rewrite for Promote {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if !inst.regions.is_empty() {
            return self.control(rw, inst);
        }
        let Some(registers) = self.registers.of(rw.old, inst) else {
            return rw.copy(self, inst);
        };
        for (lane, register) in registers.into_iter().enumerate() {
            let ty = self.registers.types[register];
            match inst.op {
                Op::Load(access) => {
                    let loaded = rw.b.reloaded(self.current[register], access.element);
                    rw.map[inst.results[lane].index()] = loaded;
                }
                Op::Store(_) => {
                    let value = rw.value(inst.args[2 + lane]);
                    self.current[register] = rw.b.reinterpret(value, ty);
                }
                _ => self.current[register] = rw.b.constant(ty, 0),
            }
        }
        GO_ON
    }

    fn exit(&mut self, rw: &mut Rewriter, old: &Exit) -> Exit {
        let mut exit = rw.exit(old);
        if let Target::Break(label) = old.target {
            exit.values
                .extend(self.values(&self.carried_by[label.index()]));
        }
        exit
    }
}

impl Promote {
    fn control(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let registers = self.registers.stored_in(rw.old, inst);
        if let Some(label) = inst.op.label() {
            self.carried_by[label.index()].clone_from(&registers);
        }
        let is_decided = matches!(inst.op, Op::If) && {
            let condition = rw.value(inst.args[0]);
            rw.b.bits(condition).is_some()
        };
        if registers.is_empty() || is_decided {
            return rw.copy(self, inst);
        }

        let (before, mut args) = (self.values(&registers), rw.values(&inst.args));
        let op = rw.relabelled(inst.op);
        let regions = (0..inst.regions.len())
            .map(|index| self.region_carrying(rw, inst, index, &registers, &before))
            .collect();
        let types = [rw.old_types(&inst.results), self.types(&registers)].concat();
        if op.is_loop() {
            args.extend(before);
        }
        let exit = rw.control(op, args, regions, &types);
        if !exit.is_yield() {
            return ControlFlow::Break(exit);
        }
        self.set(&registers, &exit.values[inst.results.len()..]);
        rw.continue_after(inst, exit)
    }

    /// A region of `parent` that also yields these registers, and in a loop takes them as
    /// parameters.
    fn region_carrying(
        &mut self,
        rw: &mut Rewriter,
        parent: &Inst,
        index: usize,
        registers: &[usize],
        before: &[Value],
    ) -> Region {
        let old_params = &parent.regions[index].params;
        let mut types = rw.old_types(old_params);
        if parent.op.is_loop() {
            types.extend(self.types(registers));
        }
        let params = rw.b.begin(&types);
        rw.bind(old_params, &params);
        match parent.op.is_loop() {
            true => self.set(registers, &params[old_params.len()..]),
            false => self.set(registers, before),
        }
        let mut exit = rw.inline(self, parent, index);
        if exit.is_yield() {
            exit.values.extend(self.values(registers));
        }
        rw.b.end(exit)
    }

    fn types(&self, registers: &[usize]) -> Vec<Type> {
        registers
            .iter()
            .map(|&register| self.registers.types[register])
            .collect()
    }

    fn values(&self, registers: &[usize]) -> Vec<Value> {
        registers
            .iter()
            .map(|&register| self.current[register])
            .collect()
    }

    fn set(&mut self, registers: &[usize], values: &[Value]) {
        for (&register, &value) in registers.iter().zip(values) {
            self.current[register] = value;
        }
    }
}
