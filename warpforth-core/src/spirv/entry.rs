//! Writes one entry point, an operation at a time.

use std::mem::offset_of;

use spirv::{Op as Spv, Scope};
use warpforth_abi::{Entry, FaultSlot};

use super::Environment;
use super::code::{Code, Variable};
use super::convert::Format;
use super::module::{Module, Val};
use super::writer::{Faults, Inputs, Memory, Scratch, Writer};
use super::{convert, float, integer};
use crate::analysis::uniformity::{Assumptions, Uniformity};
use crate::ir::{Binary, Check, Def, Function, Inst, Kernel, Op, Order, Pure, Trips, Type, Value};

pub(super) fn write(
    module: &mut Module,
    kernel: &Kernel,
    entry: &Entry,
    function: &Function,
    environment: Environment,
) {
    let mut code = Code::new(module);
    let checked = function.has_checks();
    let assumptions = Assumptions {
        warps_need_block: !environment.warps,
        faults_end_loops: checked,
    };
    let mut is_unbounded = |inst: &Inst| matches!(inst.op, Op::Loop(_, Trips::Unbounded));
    let keeps_loops = entry.safe && !checked && function.body.any(&mut is_unbounded);
    let mut writer = Writer {
        function,
        environment,
        constructs: Uniformity::of(function, assumptions).constructs,
        next_construct: 0,
        frames: Vec::new(),
        values: vec![None; function.value_count()],
        inputs: Inputs::new(&mut code, kernel, entry, environment),
        memory: Memory::new(&mut code, kernel, entry, function),
        scratch: Scratch::default(),
        faults: checked.then(|| Faults::new(&mut code)),
        unpolled_trips: keeps_loops.then(|| code.zeroed(Type::I32)),
        has_fences: (function.body).any(&mut |inst| matches!(inst.op, Op::Fence(_))),
        bound_for: code.zeroed(Type::I32),
        code,
    };
    writer.return_if_launch_faulted();
    writer.zero_shared_memory();
    writer.instructions(&function.body.insts);
    writer.report_fault();

    let shared_bytes = writer.memory.shared_bytes() + writer.scratch.fixed_bytes();
    let needs = &mut writer.code.module.needs;
    needs.shared_bytes = needs.shared_bytes.max(shared_bytes);
    writer.code.finish(&entry.symbol);
}

impl Writer<'_> {
    pub fn instructions(&mut self, insts: &[Inst]) {
        for inst in insts {
            let args = self.values(&inst.args);
            let results = self.instruction(inst, &args);
            self.define(&inst.results, &results);
        }
    }

    fn instruction(&mut self, inst: &Inst, args: &[Val]) -> Vec<Val> {
        match inst.op {
            Op::Pure(op) => return vec![self.pure(op, inst, args)],
            Op::If | Op::Block(_) | Op::Loop(..) => return self.construct(inst, args),
            Op::Load(access) => return self.guarded(inst, |w| w.load(access, inst, args)),
            Op::Store(access) => return self.guarded(inst, |w| w.store(access, args)),
            Op::Atomic(op, access) => {
                return self.guarded(inst, |w| vec![w.atomic(op, access, args)]);
            }
            Op::Shuffle(mode) => return vec![self.shuffle(mode, args[0], args[1])],
            Op::Vote(vote) => return vec![self.vote(vote, args[0])],
            Op::Check(Check::Lowered(site)) => self.check(site, args),
            Op::WarpBarrier if self.environment.warps => self.barrier(Scope::Subgroup),
            Op::Barrier | Op::WarpBarrier => self.barrier(Scope::Workgroup),
            Op::Fence(Order::AcquireRelease) => self.code.fence(),
            Op::Fence(Order::Sequential) => self.sequential_fence(),
            Op::Do(..) | Op::Clear(_) | Op::Contribute(_) | Op::Check(_) => {
                unreachable!("lowered by the pipeline")
            }
            Op::Ptx { .. } => unreachable!("`without_ptx` spells it out"),
            Op::Matrix(_) | Op::Hopper(_) | Op::Print(_) => {
                unreachable!("refused by `best_environment`")
            }
        }
        Vec::new()
    }

    /// One thread's fence may publish what the others stored before a barrier. Few drivers let
    /// visibility pass through two scopes like that, so the barrier takes the fence's scope.
    fn barrier(&mut self, threads: Scope) {
        match self.has_fences {
            true => self.code.barrier_with_memory(threads, Scope::QueueFamily),
            false => self.code.barrier(threads),
        }
    }

    /// Vulkan's fences only acquire and release. Updating one counter between two of them puts all
    /// such fences in one order.
    fn sequential_fence(&mut self) {
        self.code.fence();
        let counter = self.slot_field(offset_of!(FaultSlot, fences), Type::I32);
        let one = self.code.u32(1);
        counter.atomic(&mut self.code, Spv::AtomicIAdd, one);
        self.code.fence();
    }

    fn pure(&mut self, op: Pure, inst: &Inst, args: &[Val]) -> Val {
        let code = &mut self.code;
        let on_floats = args[0].ty.is_float();
        match op {
            Pure::Unary(op) if on_floats => float::unary(code, op, args[0]),
            Pure::Unary(op) => integer::unary(code, op, args[0]),
            Pure::Binary(Binary::PackF16) => convert::pack(code, Format::F16, [args[0], args[1]]),
            Pure::Binary(Binary::PackBf16) => convert::pack(code, Format::BF16, [args[0], args[1]]),
            Pure::Binary(op) if on_floats => float::binary(code, op, args[0], args[1]),
            Pure::Binary(op) => {
                let known = self.function.bits(inst.args[1]);
                integer::binary(code, op, args[0], args[1], known)
            }
            Pure::Compare(op) => integer::compare(code, op, args[0], args[1]),
            Pure::Convert(op, to) => convert::convert(code, op, to, args[0]),
            Pure::Select => code.select(args[0], args[1], args[2]),
            Pure::Fma => float::fma(code, args),
        }
    }

    /// Writes an access that parked and faulted threads skip. They get zeros.
    fn guarded(&mut self, inst: &Inst, access: impl FnOnce(&mut Self) -> Vec<Val>) -> Vec<Val> {
        let Some(active) = self.active() else {
            return access(self);
        };
        let variables = self.result_variables(inst);
        let selection = self.code.begin_if(active);
        let results = access(self);
        self.set_all(&variables, &results);
        self.code.end_if(selection);
        self.get_all(&variables)
    }

    /// Whether the thread is neither parked nor stopped by a fault; `None` if it cannot be either.
    pub fn active(&mut self) -> Option<Val> {
        let running = self.running();
        match self.alive() {
            Some(alive) => Some(self.code.and(alive, running)),
            None => running,
        }
    }

    pub fn values(&mut self, values: &[Value]) -> Vec<Val> {
        let mut vals = Vec::with_capacity(values.len());
        for &value in values {
            vals.push(self.value(value));
        }
        vals
    }

    fn value(&mut self, value: Value) -> Val {
        if let Some(known) = self.values[value.index()] {
            return known;
        }
        let ty = self.function.ty(value);
        let val = match self.function.def(value) {
            Def::Const(bits) => self.code.module.constant(ty, bits),
            Def::Input(input) => self.input(input, ty),
            _ => unreachable!("{value:?} is used before it is defined"),
        };
        self.values[value.index()] = Some(val);
        val
    }

    pub fn define(&mut self, values: &[Value], vals: &[Val]) {
        for index in 0..values.len() {
            self.values[values[index].index()] = Some(vals[index]);
        }
    }

    /// A variable for each result. They start at zero, for the threads that never set them.
    pub fn result_variables(&mut self, inst: &Inst) -> Vec<Variable> {
        let types = inst.results.iter().map(|&result| self.function.ty(result));
        types.map(|ty| self.code.zeroed(ty)).collect()
    }

    pub fn set_all(&mut self, variables: &[Variable], values: &[Val]) {
        for (&variable, &value) in variables.iter().zip(values) {
            self.code.set(variable, value);
        }
    }

    pub fn get_all(&mut self, variables: &[Variable]) -> Vec<Val> {
        variables
            .iter()
            .map(|&variable| self.code.get(variable))
            .collect()
    }
}
