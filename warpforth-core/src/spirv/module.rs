//! The sections of a module, and the types, constants and variables that its entries share.

use std::collections::BTreeMap;

use spirv::{
    AddressingModel, BuiltIn, Capability, Decoration, ExecutionMode, ExecutionModel, MemoryModel,
    Op as Spv, StorageClass,
};
use warpforth_abi::{Feature, Needs};

use crate::ir::Type;

pub(super) type Id = u32;

/// SPIR-V 1.5, the newest that Vulkan 1.2 takes.
const VERSION: u32 = 0x0001_0500;

/// The bound on ids that every consumer must accept.
const MOST_IDS: Id = 4_194_303;

/// A result, and its type.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Val {
    pub id: Id,
    pub ty: Type,
}

impl Val {
    pub fn i32(id: Id) -> Val {
        Val { id, ty: Type::I32 }
    }
}

/// Encoded instructions.
#[derive(Default)]
pub(super) struct Section(pub Vec<u32>);

impl Section {
    /// Adds an instruction whose operands come in two runs.
    pub fn add_parts(&mut self, op: Spv, first: &[u32], rest: &[u32]) {
        let length = (1 + first.len() + rest.len()) as u32;
        self.0.push(length << 16 | op as u32);
        self.0.extend_from_slice(first);
        self.0.extend_from_slice(rest);
    }

    pub fn add(&mut self, op: Spv, operands: &[u32]) {
        self.add_parts(op, operands, &[]);
    }
}

/// A module under construction.
#[derive(Default)]
pub(super) struct Module {
    pub needs: Needs,
    /// The instruction set `GLSL.std.450`.
    pub glsl: Id,
    /// Specialization constants: the block's shape.
    pub block: [Id; 3],
    /// A specialization constant: the threads in a block.
    pub threads: Id,
    /// A specialization constant: 1 if no load may seem to have one address in all threads, else 0.
    pub scatter_loads: Id,
    /// The type of the shared array that warps talk through, once an entry needs it.
    pub board_type: Option<Id>,
    pub functions: Section,
    entry_points: Section,
    execution_modes: Section,
    annotations: Section,
    globals: Section,
    last_id: Id,
    /// By [`Type`]; zero until declared.
    scalars: [Id; 5],
    types: BTreeMap<(u32, u32, u32), Id>,
    constants: BTreeMap<u128, Id>,
    built_ins: BTreeMap<u32, Id>,
    /// By the type that they hold.
    shared_variables: BTreeMap<Id, Id>,
    /// For cells of 32 and of 64 bits, once an entry has asked.
    shared_cells: [Option<Id>; 2],
}

impl Module {
    pub fn new() -> Module {
        let mut module = Module::default();
        module.glsl = module.id();
        module.block = [0, 1, 2].map(|axis| module.specialization_constant(axis));
        module.threads = module.specialization_constant(3);
        module.scatter_loads = module.specialization_constant(4);

        let triple = module.vector(module.scalars[Type::I32 as usize], 3);
        let one = module.constant(Type::I32, 1).id;
        let size = module.global(
            Spv::SpecConstantComposite,
            triple,
            &[module.threads, one, one],
        );
        module.decorate(size, Decoration::BuiltIn, &[BuiltIn::WorkgroupSize as u32]);
        module
    }

    /// The finished module, unless it is too large.
    pub fn finish(self) -> Option<(Needs, Vec<u32>)> {
        let mut out = Section(vec![spirv::MAGIC_NUMBER, VERSION, 0, self.last_id + 1, 0]);
        let capabilities = self.capabilities();
        for &capability in &capabilities {
            out.add(Spv::Capability, &[capability as u32]);
        }
        let has = |capability| capabilities.contains(&capability);
        if has(Capability::AtomicFloat32AddEXT) || has(Capability::AtomicFloat64AddEXT) {
            out.add(Spv::Extension, &string("SPV_EXT_shader_atomic_float_add"));
        }
        if self.needs.features.contains(&Feature::Warps) {
            let name = string("SPV_KHR_subgroup_uniform_control_flow");
            out.add(Spv::Extension, &name);
        }
        out.add_parts(Spv::ExtInstImport, &[self.glsl], &string("GLSL.std.450"));
        let addressing = AddressingModel::PhysicalStorageBuffer64;
        out.add(
            Spv::MemoryModel,
            &[addressing as u32, MemoryModel::Vulkan as u32],
        );
        for section in [
            self.entry_points,
            self.execution_modes,
            self.annotations,
            self.globals,
            self.functions,
        ] {
            out.0.extend_from_slice(&section.0);
        }
        (self.last_id < MOST_IDS).then_some((self.needs, out.0))
    }

    fn capabilities(&self) -> Vec<Capability> {
        use Capability::*;
        let mut all = vec![
            Shader,
            Int64,
            PhysicalStorageBufferAddresses,
            VulkanMemoryModel,
        ];
        for feature in &self.needs.features {
            all.extend_from_slice(match feature {
                Feature::Float64 => &[Float64],
                Feature::SpecialFloats32 | Feature::SpecialFloats64 => &[SignedZeroInfNanPreserve],
                Feature::Storage8 => &[StorageBuffer8BitAccess],
                Feature::Storage16 => &[StorageBuffer16BitAccess],
                Feature::GlobalAtomics64 | Feature::SharedAtomics64 => &[Int64Atomics],
                Feature::AtomicAddF32 => &[AtomicFloat32AddEXT],
                Feature::AtomicAddF64 => &[AtomicFloat64AddEXT],
                Feature::Warps => &[GroupNonUniformBallot, GroupNonUniformShuffle],
            });
        }
        all.sort_unstable();
        all.dedup();
        all
    }

    pub fn require(&mut self, feature: Feature) {
        if !self.needs.features.contains(&feature) {
            self.needs.features.push(feature);
        }
    }

    pub fn id(&mut self) -> Id {
        self.last_id += 1;
        self.last_id
    }

    /// Declares a finished function, which uses the variables in `interface`, as an entry point.
    pub fn entry_point(&mut self, function: Id, name: &str, interface: &[Id]) {
        let mut head = vec![ExecutionModel::GLCompute as u32, function];
        head.extend(string(name));
        self.entry_points
            .add_parts(Spv::EntryPoint, &head, interface);

        // Without this mode, lanes that part need meet again only where the whole block does, so a
        // warp word that only some warps run could find lanes missing.
        if self.needs.features.contains(&Feature::Warps) {
            let mode = ExecutionMode::SubgroupUniformControlFlowKHR as u32;
            self.execution_modes
                .add(Spv::ExecutionMode, &[function, mode]);
        }

        // Without this mode a driver may assume that no float is infinite or a NaN.
        for (ty, feature) in [
            (Type::F32, Feature::SpecialFloats32),
            (Type::F64, Feature::SpecialFloats64),
        ] {
            if self.scalars[ty as usize] != 0 {
                self.require(feature);
                let mode = ExecutionMode::SignedZeroInfNanPreserve as u32;
                self.execution_modes
                    .add(Spv::ExecutionMode, &[function, mode, ty.width()]);
            }
        }
    }

    pub fn decorate(&mut self, id: Id, decoration: Decoration, operands: &[u32]) {
        self.annotations
            .add_parts(Spv::Decorate, &[id, decoration as u32], operands);
    }

    pub fn scalar(&mut self, ty: Type) -> Id {
        if self.scalars[ty as usize] == 0 {
            self.scalars[ty as usize] = match ty {
                Type::Bool => self.declare(Spv::TypeBool, &[]),
                Type::I32 | Type::I64 => self.unsigned(ty.width()),
                Type::F32 | Type::F64 => self.declare(Spv::TypeFloat, &[ty.width()]),
            };
            if ty == Type::F64 {
                self.require(Feature::Float64);
            }
        }
        self.scalars[ty as usize]
    }

    /// An integer type. Those under 32 bits serve only to load and store global memory.
    pub fn unsigned(&mut self, width: u32) -> Id {
        match width {
            8 => self.require(Feature::Storage8),
            16 => self.require(Feature::Storage16),
            _ => {}
        }
        self.declare(Spv::TypeInt, &[width, 0])
    }

    pub fn vector(&mut self, element: Id, lanes: u32) -> Id {
        self.declare(Spv::TypeVector, &[element, lanes])
    }

    pub fn pointer(&mut self, class: StorageClass, pointee: Id) -> Id {
        self.declare(Spv::TypePointer, &[class as u32, pointee])
    }

    /// The type with up to two operands, declared on first use.
    pub fn declare(&mut self, op: Spv, operands: &[u32]) -> Id {
        let operand = |index: usize| operands.get(index).copied().unwrap_or(0);
        let key = (op as u32, operand(0), operand(1));
        if let Some(&id) = self.types.get(&key) {
            return id;
        }
        let id = self.id();
        self.globals.add_parts(op, &[id], operands);
        self.types.insert(key, id);
        id
    }

    /// The constant with these bits, cut to the type's width.
    pub fn constant(&mut self, ty: Type, bits: u64) -> Val {
        let bits = bits & ty.mask();
        let key = (ty as u128) << 64 | bits as u128;
        if let Some(&id) = self.constants.get(&key) {
            return Val { id, ty };
        }
        let (op, words) = match ty {
            Type::Bool if bits == 0 => (Spv::ConstantFalse, 0),
            Type::Bool => (Spv::ConstantTrue, 0),
            _ => (Spv::Constant, ty.width() as usize / 32),
        };
        let type_id = self.scalar(ty);
        let id = self.global(op, type_id, &[bits as u32, (bits >> 32) as u32][..words]);
        self.constants.insert(key, id);
        Val { id, ty }
    }

    /// How many cells of this type shared memory has, where the launch decides that.
    pub fn shared_cells(&mut self, ty: Type) -> Id {
        let which = usize::from(ty == Type::I64);
        let known = self.shared_cells[which];
        let id = known.unwrap_or_else(|| self.specialization_constant(5 + which as u32));
        *self.shared_cells[which].insert(id)
    }

    fn specialization_constant(&mut self, number: u32) -> Id {
        let ty = self.scalar(Type::I32);
        let id = self.global(Spv::SpecConstant, ty, &[1]);
        self.decorate(id, Decoration::SpecId, &[number]);
        id
    }

    /// A new variable outside any function.
    pub fn variable(&mut self, class: StorageClass, pointee: Id) -> Id {
        let pointer = self.pointer(class, pointee);
        self.global(Spv::Variable, pointer, &[class as u32])
    }

    /// The block's one variable of a type. The entries share it, since some validators add up all
    /// the shared memory of a module, and not only what one entry uses.
    pub fn shared_variable(&mut self, pointee: Id) -> Id {
        if let Some(&known) = self.shared_variables.get(&pointee) {
            return known;
        }
        let variable = self.variable(StorageClass::Workgroup, pointee);
        self.shared_variables.insert(pointee, variable);
        variable
    }

    pub fn built_in(&mut self, which: BuiltIn, ty: Id) -> Id {
        if let Some(&id) = self.built_ins.get(&(which as u32)) {
            return id;
        }
        let id = self.variable(StorageClass::Input, ty);
        self.decorate(id, Decoration::BuiltIn, &[which as u32]);
        self.built_ins.insert(which as u32, id);
        id
    }

    /// A new block of push constants, with this many 64-bit members.
    pub fn push_constants(&mut self, cells: u32) -> Id {
        let members = vec![self.scalar(Type::I64); cells as usize];
        let block = self.id();
        self.globals.add_parts(Spv::TypeStruct, &[block], &members);
        self.decorate(block, Decoration::Block, &[]);
        for member in 0..cells {
            let operands = [block, member, Decoration::Offset as u32, 8 * member];
            self.annotations.add(Spv::MemberDecorate, &operands);
        }
        self.variable(StorageClass::PushConstant, block)
    }

    /// An instruction with a type and a result, outside any function.
    pub fn global(&mut self, op: Spv, ty: Id, operands: &[u32]) -> Id {
        let id = self.id();
        self.globals.add_parts(op, &[ty, id], operands);
        id
    }
}

/// A literal string: UTF-8, ended and padded by zeros.
fn string(text: &str) -> Vec<u32> {
    let mut words = vec![0; text.len() / 4 + 1];
    for (index, byte) in text.bytes().enumerate() {
        words[index / 4] |= u32::from(byte) << (index % 4 * 8);
    }
    words
}
