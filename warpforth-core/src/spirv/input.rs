//! What a thread is given: its arguments, and its place in the grid.
//!
//! The workgroup has one dimension whatever the block's shape, so that any block of whole warps can
//! be made of full subgroups.

use spirv::{BuiltIn, Op as Spv, StorageClass};
use warpforth_abi::{Entry, Feature, cell};

use super::Environment;
use super::code::Code;
use super::module::{Id, Val};
use super::pointer::Pointer;
use super::warp::WARP;
use super::writer::{Inputs, Writer};
use crate::ir::{Input, Kernel, Type};

impl Inputs {
    pub fn new(
        code: &mut Code<'_>,
        kernel: &Kernel,
        entry: &Entry,
        environment: Environment,
    ) -> Inputs {
        let first_derived = cell::SLOTS + kernel.signature.slots().len() as u32;
        let cells = first_derived + entry.derived.len() as u32;
        let push_constants = code.module.push_constants(cells.min(cell::PUSHED));
        code.swap_prologue();
        let position = position(code, environment);
        let scattered_zero = scattered_zero(code, push_constants, position);
        code.swap_prologue();
        Inputs {
            position,
            scattered_zero,
            push_constants: code.using(push_constants),
            pushed: cell::pushed(cells),
            first_derived,
        }
    }
}

fn position(code: &mut Code<'_>, environment: Environment) -> Val {
    let ty = code.module.scalar(Type::I32);
    if !environment.warps {
        return Val::i32(built_in(code, BuiltIn::LocalInvocationIndex, ty));
    }
    // Vulkan does not say which invocations form a subgroup, so the subgroups number the threads.
    code.module.require(Feature::Warps);
    let [warp, lane] = [BuiltIn::SubgroupId, BuiltIn::SubgroupLocalInvocationId]
        .map(|which| Val::i32(built_in(code, which, ty)));
    let first = code.binary_with(Spv::IMul, warp, WARP);
    code.binary(Spv::IAdd, first, lane)
}

/// No driver can know that the lowest bit of the fault slot's address is clear.
fn scattered_zero(code: &mut Code<'_>, push_constants: Id, position: Val) -> Val {
    let slot = push_constant(code, push_constants, cell::FAULT_SLOT);
    let slot = code.resize(Type::I32, slot);
    let wanted = Val::i32(code.module.scatter_loads);
    let zero = code.binary(Spv::BitwiseAnd, slot, wanted);
    code.binary(Spv::IMul, zero, position)
}

fn push_constant(code: &mut Code<'_>, block: Id, index: u32) -> Val {
    let index = code.u32(index);
    Pointer::element(code, StorageClass::PushConstant, block, Type::I64, index).load(code)
}

fn built_in(code: &mut Code<'_>, which: BuiltIn, ty: Id) -> Id {
    let variable = code.module.built_in(which, ty);
    code.using(variable);
    code.raw(Spv::Load, ty, &[variable])
}

impl Writer<'_> {
    /// Works an input out in the prologue, so that it is visible everywhere.
    pub fn input(&mut self, input: Input, ty: Type) -> Val {
        self.code.swap_prologue();
        let bits = match input {
            Input::Slot(index) => self.cell(cell::SLOTS + index),
            Input::Derived(index) => self.cell(self.inputs.first_derived + index),
            Input::ThreadId(axis) => self.thread_id(axis),
            Input::BlockId(axis) => self.block_id(axis),
            Input::BlockDim(axis) => self.block_dim(axis),
            Input::GridDim(axis) => self.cell(cell::AXES + u32::from(axis)),
            Input::Lane => self.lane(),
            Input::Index(_) => unreachable!("indices are lowered before this"),
        };
        let value = self.code.reinterpret(ty, bits);
        self.code.swap_prologue();
        value
    }

    /// The argument cell with this index.
    pub fn cell(&mut self, index: u32) -> Val {
        let (block, pushed) = (self.inputs.push_constants, self.inputs.pushed);
        if index < pushed {
            return push_constant(&mut self.code, block, index);
        }
        let rest = push_constant(&mut self.code, block, pushed);
        let offset = (index - pushed) as usize * size_of::<u64>();
        Pointer::field(&mut self.code, rest, offset, Type::I64).load(&mut self.code)
    }

    pub fn lane(&mut self) -> Val {
        self.code
            .binary_with(Spv::BitwiseAnd, self.inputs.position, WARP - 1)
    }

    fn thread_id(&mut self, axis: u8) -> Val {
        let mut position = self.inputs.position;
        for faster in 0..axis {
            position = self
                .code
                .binary(Spv::UDiv, position, self.block_dim(faster));
        }
        self.code.binary(Spv::UMod, position, self.block_dim(axis))
    }

    fn block_id(&mut self, axis: u8) -> Val {
        let integer = self.code.module.scalar(Type::I32);
        let triple = self.code.module.vector(integer, 3);
        let ids = built_in(&mut self.code, BuiltIn::WorkgroupId, triple);
        let within_dispatch = self
            .code
            .op(Spv::CompositeExtract, Type::I32, &[ids, axis.into()]);
        let cell = self.cell(cell::AXES + u32::from(axis));
        let [_, first] = self.code.split(cell);
        self.code.binary(Spv::IAdd, first, within_dispatch)
    }

    fn block_dim(&self, axis: u8) -> Val {
        Val::i32(self.code.module.block[usize::from(axis)])
    }
}
