//! Plain and atomic access to one number, in any storage class.

use spirv::{MemoryAccess, MemorySemantics, Op as Spv, Scope, StorageClass};
use warpforth_abi::Feature;

use super::code::Code;
use super::module::{Id, Val};
use crate::ir::Type;

/// The place of one number in memory.
#[derive(Clone, Copy)]
pub(super) struct Pointer {
    pub id: Id,
    pub class: StorageClass,
    pub ty: Type,
}

impl Pointer {
    pub fn global(code: &mut Code<'_>, address: Val, ty: Type) -> Pointer {
        let pointee = code.module.scalar(ty);
        Pointer {
            id: global_pointer(code, address, pointee),
            class: StorageClass::PhysicalStorageBuffer,
            ty,
        }
    }

    /// A field of the structure at a device address.
    pub fn field(code: &mut Code<'_>, structure: Val, offset: usize, ty: Type) -> Pointer {
        let address = code.binary_with(Spv::IAdd, structure, offset as u64);
        Pointer::global(code, address, ty)
    }

    /// An element of the array, or a member of the structure, in a variable.
    pub fn element(
        code: &mut Code<'_>,
        class: StorageClass,
        variable: Id,
        ty: Type,
        index: Val,
    ) -> Pointer {
        let pointee = code.module.scalar(ty);
        let pointer = code.module.pointer(class, pointee);
        let id = code.raw(Spv::AccessChain, pointer, &[variable, index.id]);
        Pointer { id, class, ty }
    }

    pub fn load(self, code: &mut Code<'_>) -> Val {
        code.op(Spv::Load, self.ty, &self.with_flags(&[self.id]))
    }

    /// A load from shared memory that is made exactly once.
    pub fn volatile_load(self, code: &mut Code<'_>) -> Val {
        let flags = MemoryAccess::VOLATILE | MemoryAccess::NON_PRIVATE_POINTER;
        code.op(Spv::Load, self.ty, &[self.id, flags.bits()])
    }

    pub fn store(self, code: &mut Code<'_>, value: Val) {
        code.effect(Spv::Store, &self.with_flags(&[self.id, value.id]));
    }

    fn with_flags(self, operands: &[u32]) -> Vec<u32> {
        let flags: &[u32] = match self.class {
            StorageClass::Workgroup => &[MemoryAccess::NON_PRIVATE_POINTER.bits()],
            StorageClass::PhysicalStorageBuffer => {
                &[MemoryAccess::ALIGNED.bits(), self.ty.width() / 8]
            }
            _ => &[],
        };
        [operands, flags].concat()
    }

    /// A read-modify-write with one operand. Gives the old value.
    pub fn atomic(self, code: &mut Code<'_>, op: Spv, operand: Val) -> Val {
        let [scope, relaxed] = self.ordering(code, MemorySemantics::RELAXED);
        code.op(op, self.ty, &[self.id, scope, relaxed, operand.id])
    }

    /// A load that is made afresh each time, even in a loop.
    pub fn atomic_load(self, code: &mut Code<'_>) -> Val {
        let [scope, volatile] = self.ordering(code, MemorySemantics::VOLATILE);
        code.op(Spv::AtomicLoad, self.ty, &[self.id, scope, volatile])
    }

    pub fn atomic_store(self, code: &mut Code<'_>, value: Val) {
        let [scope, relaxed] = self.ordering(code, MemorySemantics::RELAXED);
        code.effect(Spv::AtomicStore, &[self.id, scope, relaxed, value.id]);
    }

    pub fn compare_and_swap(self, code: &mut Code<'_>, expected: Val, new: Val) -> Val {
        let [scope, relaxed] = self.ordering(code, MemorySemantics::RELAXED);
        let operands = [self.id, scope, relaxed, relaxed, new.id, expected.id];
        code.op(Spv::AtomicCompareExchange, self.ty, &operands)
    }

    /// Replaces the integer by a function of it, atomically. Gives the old value.
    pub fn update(
        self,
        code: &mut Code<'_>,
        function: impl FnOnce(&mut Code<'_>, Val) -> Val,
    ) -> Val {
        let first_guess = self.atomic_load(code);
        let guess = code.variable(first_guess);
        let retry = code.begin_loop();
        let old = code.get(guess);
        let new = function(code, old);
        let found = self.compare_and_swap(code, old, new);
        code.set(guess, found);
        let swapped = code.compare(Spv::IEqual, found, old);
        code.break_if(swapped, retry.merge);
        code.end_loop(retry);
        code.get(guess)
    }

    /// Also requires the feature that atomics on this pointer need.
    fn ordering(self, code: &mut Code<'_>, semantics: MemorySemantics) -> [Id; 2] {
        let shared = self.class == StorageClass::Workgroup;
        match self.ty {
            Type::I64 if shared => code.module.require(Feature::SharedAtomics64),
            Type::I64 => code.module.require(Feature::GlobalAtomics64),
            Type::F32 => code.module.require(Feature::AtomicAddF32),
            Type::F64 => code.module.require(Feature::AtomicAddF64),
            Type::I32 | Type::Bool => {}
        }
        let scope = if shared {
            Scope::Workgroup
        } else {
            Scope::QueueFamily
        };
        code.ordering(scope, semantics)
    }
}

/// A pointer to the value of any type at a device address.
pub(super) fn global_pointer(code: &mut Code<'_>, address: Val, pointee: Id) -> Id {
    let ty = code
        .module
        .pointer(StorageClass::PhysicalStorageBuffer, pointee);
    code.raw(Spv::ConvertUToPtr, ty, &[address.id])
}
