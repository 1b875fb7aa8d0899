//! What the compiler knows of a cell.

use warpforth_abi::Element;

use crate::ir::Value;
use crate::source::Span;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub kind: Kind,
    /// The user's word that made it.
    pub origin: Span,
    pub sort: Sort,
}

impl Cell {
    pub fn is_copy_of(&self, other: &Cell) -> bool {
        self.kind == other.kind && self.origin == other.origin && self.sort == other.sort
    }

    pub fn is_poison(&self) -> bool {
        matches!(self.kind, Kind::Poison)
    }

    pub fn address(&self) -> Option<Address> {
        match self.kind {
            Kind::Address(address) => Some(address),
            _ => None,
        }
    }
}

/// How a cell's 64 bits are held.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A Bool stands for 0 or -1, and a value of 32 bits for those bits, zero-extended.
    Value(Value),
    Address(Address),
    /// An execution token; `None` where different ones have met.
    Token(Option<TokenId>),
    /// What a `VARIABLE` holds. The bits are in memory, and only the sort is followed.
    Contents,
    /// What an error has left.
    Poison,
}

/// `offset` bytes into an array.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Address {
    pub provenance: ProvenanceId,
    pub offset: Value,
    /// For an address straight from `AT`, its column, which an access through it checks.
    pub column: Option<Value>,
}

impl Address {
    pub fn new(provenance: ProvenanceId, offset: Value) -> Address {
        Address {
            provenance,
            offset,
            column: None,
        }
    }
}

/// An index into the emitter's provenances.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ProvenanceId(pub u32);

/// Equal tokens run the same code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct TokenId(pub u32);

/// What a cell's bits mean. `sorts.rs` has the rules by which that is worked out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Sort {
    /// As much a float as an integer.
    Zero,
    Unknown,
    /// A pattern that may be a float or part of one: a float after a bit operation, or a
    /// hexadecimal number.
    Bits,
    /// The address of a `VARIABLE`.
    Variable,
    Integer,
    /// An integer from a `u64`, whose top bit is no sign.
    Unsigned,
    /// 32 bits of unconverted floats of this type.
    Packed(Element),
    Float,
    /// An integer on one path and a float on another. The number finds the two cells.
    Mixed(u32),
}

impl Sort {
    /// The sort of an element once it is loaded.
    pub fn of(element: Element) -> Sort {
        match element {
            Element::U64 => Sort::Unsigned,
            _ if element.is_float() => Sort::Float,
            _ => Sort::Integer,
        }
    }

    /// The sort of 32 unconverted bits of an array.
    pub fn of_raw(element: Option<Element>) -> Sort {
        match element {
            Some(element @ (Element::F16 | Element::Bf16 | Element::F32)) => Sort::Packed(element),
            Some(Element::I32 | Element::U32) => Sort::Integer,
            _ => Sort::Bits,
        }
    }
}
