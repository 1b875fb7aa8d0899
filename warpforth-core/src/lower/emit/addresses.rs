//! Addresses: an array and an offset for as long as possible, and otherwise plain bits.
//!
//! As bits, a global address is the device's own. Any other is its offset in its space, with a tag
//! for the space in the top four bits.

use warpforth_abi::Element;

use super::Emitter;
use super::provenance::{Class, Provenance};
use crate::ir::{Binary, Space, Value};
use crate::lower::cell::{Address, Cell, Kind, ProvenanceId};

/// An address, ready for an access.
#[derive(Clone, Copy)]
pub(crate) struct Pointer {
    pub class: Class,
    pub base: Value,
    pub offset: Value,
    /// The array's length and number, unless the address is of unknown origin.
    pub bounds: Option<(Value, Value)>,
    /// The column that `AT` was given, and the length of a row.
    pub column: Option<(Value, Value)>,
}

pub(crate) const TAG_SHIFT: i64 = 60;

/// What the top four bits of an address in a space are.
pub(crate) fn tag(space: Space) -> i64 {
    match space {
        Space::Global => 0,
        Space::Shared => 1,
        Space::Private => 2,
        Space::Table => 3,
    }
}

impl Emitter {
    pub fn provenance(&self, id: ProvenanceId) -> &Provenance {
        &self.provenances[id.0 as usize]
    }

    pub fn add_provenance(&mut self, provenance: Provenance) -> ProvenanceId {
        self.provenances.push(provenance);
        ProvenanceId(self.provenances.len() as u32 - 1)
    }

    /// Where an array starts, as bits.
    pub fn base_bits(&mut self, provenance: &Provenance) -> Value {
        match provenance.class.space {
            None | Some(Space::Global) => provenance.base,
            Some(space) => {
                self.ir
                    .binary_with(Binary::Add, provenance.base, tag(space) << TAG_SHIFT)
            }
        }
    }

    pub fn address_bits(&mut self, address: Address) -> Value {
        let provenance = *self.provenance(address.provenance);
        let base = self.base_bits(&provenance);
        self.plus(base, address.offset)
    }

    pub fn pointer(&mut self, cell: Cell) -> Pointer {
        match cell.kind {
            Kind::Address(address) => self.pointer_at(address),
            _ => Pointer {
                class: Class::UNKNOWN,
                base: self.bits(cell),
                offset: self.ir.i64(0),
                bounds: None,
                column: None,
            },
        }
    }

    pub fn pointer_into(&self, id: ProvenanceId, offset: Value) -> Pointer {
        self.pointer_at(Address::new(id, offset))
    }

    pub fn pointer_at(&self, address: Address) -> Pointer {
        let Address {
            provenance,
            offset,
            column,
        } = address;
        let &Provenance {
            class,
            base,
            length,
            number,
            columns,
            ..
        } = self.provenance(provenance);
        Pointer {
            class,
            base,
            offset,
            bounds: Some((length, number)),
            column: column.map(|column| (column, columns)),
        }
    }

    pub fn advance(&mut self, pointer: &Pointer, bytes: u32) -> Pointer {
        let elements = bytes / pointer.class.element.map_or(1, Element::size);
        let (bytes, elements) = (self.ir.i64(bytes.into()), self.ir.i64(elements.into()));
        Pointer {
            column: (pointer.column)
                .map(|(column, columns)| (self.plus(column, elements), columns)),
            offset: self.plus(pointer.offset, bytes),
            ..*pointer
        }
    }

    /// The name of the array that a class stands for, if it is just one.
    pub fn array_name(&self, class: Class) -> Option<&str> {
        Some(&self.kernel.array(class.array?).name)
    }
}
