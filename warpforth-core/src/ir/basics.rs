//! What code refers to by number, the types of values, and the kinds of memory.

use warpforth_abi::Element;

/// An SSA value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Value(pub u32);

impl Value {
    /// Fills the unused operands of a [`Def::Pure`], and tables that are not yet set.
    pub const NONE: Value = Value(u32::MAX);

    // Only this spares the call where cargo builds without optimisation.
    #[inline(always)]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// The kind of register that holds a value. Integers are neither signed nor unsigned.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Type {
    Bool,
    I32,
    I64,
    F32,
    F64,
}

impl Type {
    /// The type that holds an element in a register. Narrow integers are extended as their sign
    /// says; f16 and bf16 are their bits, zero-extended.
    pub fn holding(element: Element) -> Type {
        match element {
            Element::I64 | Element::U64 => Type::I64,
            Element::F32 => Type::F32,
            Element::F64 => Type::F64,
            _ => Type::I32,
        }
    }

    pub fn width(self) -> u32 {
        match self {
            Type::Bool => 1,
            Type::I32 | Type::F32 => 32,
            Type::I64 | Type::F64 => 64,
        }
    }

    /// The bits that a constant of this type can have.
    pub fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    pub fn is_float(self) -> bool {
        matches!(self, Type::F32 | Type::F64)
    }

    pub fn is_integer(self) -> bool {
        matches!(self, Type::I32 | Type::I64)
    }
}

/// Names a block or a loop, uniquely within a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct Label(pub u32);

impl Label {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// An index into [`Kernel::arrays`](super::Kernel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(crate) struct ArrayId(pub u32);

/// A kind of memory. Each but the global is one block, aligned as its most aligned array and to at
/// least 16 bytes, whose addresses count from zero.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Space {
    /// The arguments, at their device addresses.
    Global,
    /// One for each block.
    Shared,
    /// One for each thread, or each index under `threads`.
    Private,
    /// Read-only data.
    Table,
}

/// An index into [`Kernel::texts`](super::Kernel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct TextId(pub u32);

/// An index into [`Kernel::locations`](super::Kernel).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub(crate) struct Loc(pub u32);

/// An index into [`Kernel::inline_ptx`](super::Kernel).
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct PtxId(pub u32);
