//! Addresses: an array and an offset for as long as possible, and otherwise plain bits.
//!
//! As bits, a global address is the device's own. Any other is its offset in its space, with a tag
//! for the space in the top four bits.

use warpforth_abi::Element;

use super::Emitter;
use super::parts::{AxesId, StructId};
use crate::ir::{ArrayId, Binary, Space, Value};
use crate::lower::cell::{Address, Cell, Kind, PlaceId};

/// The array that an address came from.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Place {
    pub class: Class,
    /// Where the array starts in its space, or if that is not known, as bits.
    pub base: Value,
    /// Its size in bytes.
    pub length: Value,
    /// Its [`ArrayId`], as an I32.
    pub number: Value,
    /// The length of a row, if the class has columns.
    pub columns: Value,
    /// Its size in elements, where that is at hand.
    pub count: Option<Value>,
}

/// What is known at compile time about an array, or about all those that a place may be.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Class {
    pub space: Option<Space>,
    pub array: Option<ArrayId>,
    /// Its element, if that is a number.
    pub element: Option<Element>,
    /// Its element, if that is a struct.
    pub layout: Option<StructId>,
    pub axes: Option<AxesId>,
    /// Whether it may have gaps, so that only an index on every axis leads to an element. The
    /// length of such a place is zero.
    pub is_strided: bool,
    pub writable: Writable,
    /// The base is a multiple of this.
    pub align: u32,
    pub has_columns: bool,
    /// For the entries of a `T[][]` parameter, the arrays that they point to.
    pub rows: Option<ArrayId>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Writable {
    Yes,
    No,
    DependsOnArray,
}

impl Class {
    const UNKNOWN: Class = Class {
        space: None,
        array: None,
        element: None,
        layout: None,
        axes: None,
        is_strided: false,
        writable: Writable::DependsOnArray,
        align: 1,
        has_columns: false,
        rows: None,
    };

    /// What holds of an array that may be either.
    pub fn meet(self, other: Class) -> Class {
        fn common<T: PartialEq>(first: Option<T>, second: Option<T>) -> Option<T> {
            if first == second { first } else { None }
        }
        Class {
            space: common(self.space, other.space),
            array: common(self.array, other.array),
            element: common(self.element, other.element).filter(|_| self.rows == other.rows),
            layout: common(self.layout, other.layout),
            axes: common(self.axes, other.axes),
            is_strided: self.is_strided || other.is_strided,
            writable: if self.writable == other.writable {
                self.writable
            } else {
                Writable::DependsOnArray
            },
            align: self.align.min(other.align),
            has_columns: self.has_columns && other.has_columns,
            rows: common(self.rows, other.rows),
        }
    }
}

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
    pub fn place(&self, id: PlaceId) -> &Place {
        &self.places[id.0 as usize]
    }

    pub fn add_place(&mut self, place: Place) -> PlaceId {
        self.places.push(place);
        PlaceId(self.places.len() as u32 - 1)
    }

    /// Where a place starts, as bits.
    pub fn base_bits(&mut self, place: &Place) -> Value {
        match place.class.space {
            None | Some(Space::Global) => place.base,
            Some(space) => self
                .ir
                .binary_with(Binary::Add, place.base, tag(space) << TAG_SHIFT),
        }
    }

    pub fn address_bits(&mut self, address: Address) -> Value {
        let place = *self.place(address.place);
        let base = self.base_bits(&place);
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

    pub fn pointer_into(&self, id: PlaceId, offset: Value) -> Pointer {
        self.pointer_at(Address::new(id, offset))
    }

    pub fn pointer_at(&self, address: Address) -> Pointer {
        let Address {
            place,
            offset,
            column,
        } = address;
        let &Place {
            class,
            base,
            length,
            number,
            columns,
            ..
        } = self.place(place);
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
