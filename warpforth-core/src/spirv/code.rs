//! Writes one function's instructions, and knows nothing of the IR but its types.

use std::mem;

use spirv::{GlslStd450Op as Glsl, MemorySemantics, Op as Spv, Scope, StorageClass};

use super::module::{Id, Module, Section, Val};
use crate::ir::Type;

/// A function under construction.
pub(super) struct Code<'a> {
    pub module: &'a mut Module,
    /// The module's variables that the function uses.
    interface: Vec<Id>,
    variables: Section,
    /// Straight-line code that runs first.
    prologue: Section,
    body: Section,
    first_block: Id,
    /// The block being written; `None` after a branch.
    block: Option<Id>,
    /// How many selections and loops are open.
    nesting: u32,
}

/// A function's own variable. Drivers turn these back into SSA values.
#[derive(Clone, Copy)]
pub(super) struct Variable {
    id: Id,
    ty: Type,
}

/// An open selection.
pub(super) struct Selection {
    otherwise: Id,
    merge: Id,
}

/// An open loop.
pub(super) struct Loop {
    header: Id,
    continuing: Id,
    /// Where a break goes.
    pub merge: Id,
}

impl<'a> Code<'a> {
    pub fn new(module: &'a mut Module) -> Code<'a> {
        let first_block = module.id();
        Code {
            module,
            interface: Vec::new(),
            variables: Section::default(),
            prologue: Section::default(),
            body: Section::default(),
            first_block,
            block: Some(first_block),
            nesting: 0,
        }
    }

    /// Adds the function to the module, as an entry point.
    pub fn finish(self, name: &str) {
        let module = self.module;
        let void = module.declare(Spv::TypeVoid, &[]);
        let signature = module.declare(Spv::TypeFunction, &[void]);
        let function = module.id();
        module
            .functions
            .add(Spv::Function, &[void, function, 0, signature]);
        module.functions.add(Spv::Label, &[self.first_block]);
        for section in [self.variables, self.prologue, self.body] {
            module.functions.0.extend_from_slice(&section.0);
        }
        module.functions.add(Spv::Return, &[]);
        module.functions.add(Spv::FunctionEnd, &[]);
        module.entry_point(function, name, &self.interface);
    }

    /// Notes that the function uses a variable of the module, and gives it back.
    pub fn using(&mut self, variable: Id) -> Id {
        if !self.interface.contains(&variable) {
            self.interface.push(variable);
        }
        variable
    }

    /// Turns from writing the body to writing the prologue, or back.
    pub fn swap_prologue(&mut self) {
        mem::swap(&mut self.body, &mut self.prologue);
    }

    // Values.

    /// An instruction without a result.
    pub fn effect(&mut self, op: Spv, operands: &[u32]) {
        self.body.add(op, operands);
    }

    /// An instruction with a result of any type.
    pub fn raw(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.module.id();
        self.body.add_parts(op, &[ty, id], operands);
        id
    }

    pub fn op(&mut self, op: Spv, ty: Type, operands: &[u32]) -> Val {
        let type_id = self.module.scalar(ty);
        let id = self.raw(op, type_id, operands);
        Val { id, ty }
    }

    /// A `GLSL.std.450` instruction whose result has its first operand's type.
    pub fn glsl(&mut self, op: Glsl, args: &[Val]) -> Val {
        let mut operands = vec![self.module.glsl, op as u32];
        operands.extend(args.iter().map(|arg| arg.id));
        self.op(Spv::ExtInst, args[0].ty, &operands)
    }

    pub fn u32(&mut self, number: u32) -> Val {
        self.module.constant(Type::I32, number.into())
    }

    pub fn flag(&mut self, truth: bool) -> Val {
        self.module.constant(Type::Bool, truth.into())
    }

    /// The constant of another value's type with these bits.
    pub fn like(&mut self, model: Val, bits: u64) -> Val {
        self.module.constant(model.ty, bits)
    }

    pub fn unary(&mut self, op: Spv, a: Val) -> Val {
        self.op(op, a.ty, &[a.id])
    }

    pub fn binary(&mut self, op: Spv, a: Val, b: Val) -> Val {
        self.op(op, a.ty, &[a.id, b.id])
    }

    pub fn binary_with(&mut self, op: Spv, a: Val, bits: u64) -> Val {
        let b = self.like(a, bits);
        self.binary(op, a, b)
    }

    pub fn compare(&mut self, op: Spv, a: Val, b: Val) -> Val {
        self.op(op, Type::Bool, &[a.id, b.id])
    }

    pub fn compare_with(&mut self, op: Spv, a: Val, bits: u64) -> Val {
        let b = self.like(a, bits);
        self.compare(op, a, b)
    }

    pub fn select(&mut self, condition: Val, if_true: Val, if_false: Val) -> Val {
        self.op(
            Spv::Select,
            if_true.ty,
            &[condition.id, if_true.id, if_false.id],
        )
    }

    /// The constant with these bits if the condition holds, else `otherwise`.
    pub fn replace_if(&mut self, condition: Val, bits: u64, otherwise: Val) -> Val {
        let replacement = self.like(otherwise, bits);
        self.select(condition, replacement, otherwise)
    }

    pub fn not(&mut self, flag: Val) -> Val {
        self.unary(Spv::LogicalNot, flag)
    }

    /// `flag`, and `other` too if there is one.
    pub fn and(&mut self, flag: Val, other: Option<Val>) -> Val {
        other.map_or(flag, |other| self.binary(Spv::LogicalAnd, flag, other))
    }

    /// A conversion, unless the value has that type already.
    pub fn convert(&mut self, op: Spv, to: Type, a: Val) -> Val {
        if a.ty == to {
            a
        } else {
            self.op(op, to, &[a.id])
        }
    }

    /// An integer truncated or zero-extended.
    pub fn resize(&mut self, to: Type, a: Val) -> Val {
        self.convert(Spv::UConvert, to, a)
    }

    /// A number's bits, as an integer of its width.
    pub fn bits(&mut self, a: Val) -> Val {
        self.convert(Spv::Bitcast, integer_like(a.ty), a)
    }

    /// The number whose bits are an integer's lowest.
    pub fn reinterpret(&mut self, to: Type, bits: Val) -> Val {
        let sized = self.resize(integer_like(to), bits);
        self.convert(Spv::Bitcast, to, sized)
    }

    /// An I64's low and high halves.
    pub fn split(&mut self, a: Val) -> [Val; 2] {
        let high = self.binary_with(Spv::ShiftRightLogical, a, 32);
        [a, high].map(|half| self.resize(Type::I32, half))
    }

    /// The I64 with these low and high halves.
    pub fn join(&mut self, halves: [Val; 2]) -> Val {
        let [low, high] = halves.map(|half| self.resize(Type::I64, half));
        let high = self.binary_with(Spv::ShiftLeftLogical, high, 32);
        self.binary(Spv::BitwiseOr, low, high)
    }

    // Variables.

    /// A new variable, set to `initial` at this point.
    pub fn variable(&mut self, initial: Val) -> Variable {
        let pointee = self.module.scalar(initial.ty);
        let variable = Variable {
            id: self.local(pointee),
            ty: initial.ty,
        };
        self.set(variable, initial);
        variable
    }

    /// A new variable, set to zero at this point.
    pub fn zeroed(&mut self, ty: Type) -> Variable {
        let zero = self.module.constant(ty, 0);
        self.variable(zero)
    }

    /// A pointer to new memory that is the thread's own.
    pub fn local(&mut self, pointee: Id) -> Id {
        let class = StorageClass::Function;
        let pointer = self.module.pointer(class, pointee);
        let id = self.module.id();
        self.variables
            .add(Spv::Variable, &[pointer, id, class as u32]);
        id
    }

    /// A pointer to memory that the block shares. An entry asks for each type only once.
    pub fn shared(&mut self, pointee: Id) -> Id {
        let variable = self.module.shared_variable(pointee);
        self.using(variable)
    }

    pub fn get(&mut self, variable: Variable) -> Val {
        self.op(Spv::Load, variable.ty, &[variable.id])
    }

    pub fn set(&mut self, variable: Variable, value: Val) {
        self.effect(Spv::Store, &[variable.id, value.id]);
    }

    pub fn set_bits(&mut self, variable: Variable, bits: u64) {
        let value = self.module.constant(variable.ty, bits);
        self.set(variable, value);
    }

    // Control.

    /// Ends the current block, unless it has ended.
    pub fn branch(&mut self, target: Id) {
        if self.block.take().is_some() {
            self.effect(Spv::Branch, &[target]);
        }
    }

    /// Ends the thread if the condition holds.
    pub fn return_if(&mut self, condition: Val) {
        let selection = self.begin_if(condition);
        self.effect(Spv::Return, &[]);
        self.block = None;
        self.end_if(selection);
    }

    /// Falls through to a new block.
    fn label(&mut self, label: Id) {
        self.branch(label);
        self.effect(Spv::Label, &[label]);
        self.block = Some(label);
    }

    pub fn begin_if(&mut self, condition: Val) -> Selection {
        let [then, otherwise, merge] = self.open_construct();
        self.effect(Spv::SelectionMerge, &[merge, 0]);
        self.effect(Spv::BranchConditional, &[condition.id, then, otherwise]);
        self.block = None;
        self.label(then);
        Selection { otherwise, merge }
    }

    pub fn begin_else(&mut self, selection: &Selection) {
        self.branch(selection.merge);
        self.label(selection.otherwise);
    }

    pub fn end_else(&mut self, selection: Selection) {
        self.label(selection.merge);
        self.nesting -= 1;
    }

    /// Ends a selection that has no second arm.
    pub fn end_if(&mut self, selection: Selection) {
        self.begin_else(&selection);
        self.end_else(selection);
    }

    pub fn begin_loop(&mut self) -> Loop {
        let [header, continuing, merge] = self.open_construct();
        self.label(header);
        self.effect(Spv::LoopMerge, &[merge, continuing, 0]);
        let body = self.module.id();
        self.label(body);
        Loop {
            header,
            continuing,
            merge,
        }
    }

    /// Leaves the innermost loop, whose merge block this is, if the condition holds.
    pub fn break_if(&mut self, condition: Val, merge: Id) {
        let selection = self.begin_if(condition);
        self.branch(merge);
        self.end_if(selection);
    }

    /// Ends a loop that goes round again from here.
    pub fn end_loop(&mut self, open: Loop) {
        self.label(open.continuing);
        self.branch(open.header);
        self.label(open.merge);
        self.nesting -= 1;
    }

    /// Ends a loop that runs once, and exists only to be broken out of.
    pub fn end_once(&mut self, open: Loop) {
        self.branch(open.merge);
        self.end_loop(open);
    }

    fn open_construct(&mut self) -> [Id; 3] {
        self.nesting += 1;
        self.module.needs.nesting = self.module.needs.nesting.max(self.nesting);
        [self.module.id(), self.module.id(), self.module.id()]
    }

    /// Waits for the threads of a scope, and orders their accesses.
    pub fn barrier(&mut self, scope: Scope) {
        self.barrier_with_memory(scope, scope);
    }

    /// As `barrier`, with the accesses ordered as the threads of another scope see them.
    pub fn barrier_with_memory(&mut self, threads: Scope, memory: Scope) {
        let threads = self.u32(threads as u32).id;
        let [memory, semantics] = self.ordering(memory, ORDER_EVERYTHING);
        self.effect(Spv::ControlBarrier, &[threads, memory, semantics]);
    }

    /// Orders this thread's accesses as the whole device sees them.
    pub fn fence(&mut self) {
        let operands = self.ordering(Scope::QueueFamily, ORDER_EVERYTHING);
        self.effect(Spv::MemoryBarrier, &operands);
    }

    /// The two operands that say how a barrier or an atomic orders memory.
    pub fn ordering(&mut self, scope: Scope, semantics: MemorySemantics) -> [Id; 2] {
        [self.u32(scope as u32).id, self.u32(semantics.bits()).id]
    }
}

const ORDER_EVERYTHING: MemorySemantics = MemorySemantics::ACQUIRE_RELEASE
    .union(MemorySemantics::UNIFORM_MEMORY)
    .union(MemorySemantics::WORKGROUP_MEMORY)
    .union(MemorySemantics::MAKE_AVAILABLE)
    .union(MemorySemantics::MAKE_VISIBLE);

/// The integer type of a number's width.
pub(super) fn integer_like(ty: Type) -> Type {
    if ty.width() == 64 {
        Type::I64
    } else {
        Type::I32
    }
}
