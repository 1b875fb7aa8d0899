//! Loads and stores.
//!
//! Global memory and tables have device addresses, and can be accessed as any type. Shared and
//! private memory are each an [`Arena`].

use spirv::{MemoryAccess, Op as Spv, Scope};
use warpforth_abi::{Element, Entry, cell};

use super::arena::Arena;
use super::code::Code;
use super::module::{Id, Val};
use super::pointer::global_pointer;
use super::writer::{Memory, Writer};
use crate::analysis::{address_inputs, read_only_arrays};
use crate::ir::{Access, Function, Inst, Kernel, Space, Type, Value};

impl Memory {
    pub fn new(code: &mut Code<'_>, kernel: &Kernel, entry: &Entry, function: &Function) -> Memory {
        let private = Arena::new(code, kernel, function, Space::Private);
        let needs = &mut code.module.needs;
        needs.private_bytes = needs
            .private_bytes
            .max(private.map_or(0, |arena| arena.bytes));
        Memory {
            shared: Arena::new(code, kernel, function, Space::Shared),
            private,
            communicates: function.body.any(&mut |inst| inst.op.synchronizes()),
            read_only: read_only_arrays(kernel, function, entry.private),
            address_inputs: match entry.safe {
                true => address_inputs(function),
                false => Vec::new(),
            },
        }
    }

    pub fn shared_bytes(&self) -> u32 {
        self.shared.map_or(0, |arena| arena.bytes)
    }

    /// Whether a driver must not repeat a load: a race could change it, and safety depends on it.
    fn is_volatile(&self, access: Access, results: &[Value]) -> bool {
        let is_read_only = (access.array).is_some_and(|array| self.read_only[array.0 as usize]);
        let decides_an_address =
            |value: &Value| self.address_inputs.get(value.index()) == Some(&true);
        matches!(access.space, Space::Global | Space::Shared)
            && !is_read_only
            && results.iter().any(decides_an_address)
    }

    /// `None` for a space that has addresses.
    pub fn arena(&self, space: Space) -> Option<Arena> {
        match space {
            Space::Shared => self.shared,
            Space::Private => self.private,
            Space::Global | Space::Table => None,
        }
    }
}

impl Writer<'_> {
    /// Vulkan leaves shared memory undefined at the start. It could then show another process's
    /// data, and a driver's compiler could give one load a different value at each use.
    pub fn zero_shared_memory(&mut self) {
        if let Some(arena) = self.memory.shared {
            let threads = self.threads();
            arena.zero(&mut self.code, self.inputs.position, threads);
            self.code.barrier(Scope::Workgroup);
        }
    }

    pub fn load(&mut self, access: Access, inst: &Inst, args: &[Val]) -> Vec<Val> {
        let is_volatile = self.memory.is_volatile(access, &inst.results);
        let mut address = self.address(access, args);
        if access.space != Space::Private {
            let zero = self.code.resize(address.ty, self.inputs.scattered_zero);
            address = self.code.binary(Spv::IAdd, address, zero);
        }
        let lanes = match self.memory.arena(access.space) {
            Some(arena) => arena.load(&mut self.code, access, address, is_volatile),
            None => self.load_global(access, address, is_volatile),
        };
        let extend = |lane| extend(&mut self.code, access.element, lane);
        lanes.into_iter().map(extend).collect()
    }

    /// Gives no results.
    pub fn store(&mut self, access: Access, args: &[Val]) -> Vec<Val> {
        let address = self.address(access, args);
        match self.memory.arena(access.space) {
            Some(arena) => arena.store(&mut self.code, access, address, &args[2..]),
            None => self.store_global(access, address, &args[2..]),
        }
        Vec::new()
    }

    /// A device address as an I64, or an offset into an arena as an I32.
    pub fn address(&mut self, access: Access, args: &[Val]) -> Val {
        let sum = self.code.binary(Spv::IAdd, args[0], args[1]);
        match access.space {
            Space::Global => sum,
            Space::Shared | Space::Private => self.code.resize(Type::I32, sum),
            Space::Table => {
                let offset = self.code.resize(Type::I64, sum);
                let tables = self.cell(cell::TABLES);
                self.code.binary(Spv::IAdd, tables, offset)
            }
        }
    }

    fn load_global(&mut self, access: Access, address: Val, is_volatile: bool) -> Vec<Val> {
        let (ty, mut flags) = (Type::holding(access.element), self.global_flags(access));
        flags.set(MemoryAccess::VOLATILE, is_volatile);
        let code = &mut self.code;
        let stored = stored_type(code, access);
        let pointer = global_pointer(code, address, stored);
        let mut loaded = code.raw(Spv::Load, stored, &[pointer, flags.bits(), access.size()]);
        if access.element.size() < 4 {
            let widened = lanes_of(code, ty, access.lanes);
            loaded = code.raw(Spv::UConvert, widened, &[loaded]);
        }
        if access.lanes == 1 {
            return vec![Val { id: loaded, ty }];
        }
        let lanes = 0..u32::from(access.lanes);
        lanes
            .map(|lane| code.op(Spv::CompositeExtract, ty, &[loaded, lane]))
            .collect()
    }

    fn store_global(&mut self, access: Access, address: Val, lanes: &[Val]) {
        let flags = self.global_flags(access);
        let code = &mut self.code;
        let mut value = lanes[0].id;
        if access.lanes > 1 {
            let vector = lanes_of(code, lanes[0].ty, access.lanes);
            let ids: Vec<Id> = lanes.iter().map(|lane| lane.id).collect();
            value = code.raw(Spv::CompositeConstruct, vector, &ids);
        }
        let stored = stored_type(code, access);
        if access.element.size() < 4 {
            value = code.raw(Spv::UConvert, stored, &[value]);
        }
        let pointer = global_pointer(code, address, stored);
        code.effect(Spv::Store, &[pointer, value, flags.bits(), access.size()]);
    }

    /// Barriers and fences order only the accesses that are marked as not private.
    fn global_flags(&self, access: Access) -> MemoryAccess {
        let mut flags = MemoryAccess::ALIGNED;
        let ordered = self.memory.communicates && access.space == Space::Global;
        flags.set(MemoryAccess::NON_PRIVATE_POINTER, ordered);
        flags
    }
}

/// An element as its register holds it, from the low bits of an integer or from its own type.
fn extend(code: &mut Code<'_>, element: Element, lane: Val) -> Val {
    let ty = Type::holding(element);
    let value = if lane.ty == ty {
        lane
    } else {
        code.reinterpret(ty, lane)
    };
    if element.size() >= 4 {
        return value;
    }
    let extract = if element.is_signed() {
        Spv::BitFieldSExtract
    } else {
        Spv::BitFieldUExtract
    };
    let [offset, count] = [0, 8 * element.size()].map(|number| code.u32(number).id);
    code.op(extract, ty, &[value.id, offset, count])
}

fn stored_type(code: &mut Code<'_>, access: Access) -> Id {
    if access.element.size() >= 4 {
        return lanes_of(code, Type::holding(access.element), access.lanes);
    }
    let narrow = code.module.unsigned(8 * access.element.size());
    vector_or_scalar(code, narrow, access.lanes)
}

fn lanes_of(code: &mut Code<'_>, ty: Type, lanes: u8) -> Id {
    let scalar = code.module.scalar(ty);
    vector_or_scalar(code, scalar, lanes)
}

fn vector_or_scalar(code: &mut Code<'_>, scalar: Id, lanes: u8) -> Id {
    match lanes {
        1 => scalar,
        _ => code.module.vector(scalar, lanes.into()),
    }
}
