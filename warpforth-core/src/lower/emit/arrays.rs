//! Gives the kernel its arrays, and each of them a place.

use warpforth_abi::{Element, Extent, Mode, Param, Slot};

use super::Emitter;
use super::places::{Class, Place, Pointer, Writable};
use crate::declare::LocalArray;
use crate::ir::{Array, ArrayId, Binary, Input, Op, Space, Type, Value};
use crate::lower::cell::{Address, Cell, PlaceId};

/// An entry of a `T[][]` parameter is an address and a number of elements.
pub(crate) const TABLE_ENTRY_BYTES: u32 = 16;

/// What a declared name stands for that is no memory.
#[derive(Clone, Copy)]
pub(crate) enum Handle {
    /// Its position among the maps, and the array that it views.
    Map(u8, ArrayId),
    Ring(super::Ring),
}

impl Emitter {
    /// A handle is held as the address of an empty array, through which nothing can be reached.
    pub fn add_handle(&mut self, name: &str, handle: Handle) -> Address {
        let id = self
            .kernel
            .add_array(Array::local(name, Space::Private, Element::U8, 0, 1));
        self.handles.push((id, handle));
        let zero = self.ir.i64(0);
        let place = self.whole_array(id, zero, zero);
        Address::new(self.add_place(place), zero)
    }

    /// The handle in a cell, and what has been added to it.
    pub fn handle(&self, cell: Cell) -> Option<(Handle, Value)> {
        let address = cell.address()?;
        let array = self.place(address.place).class.array?;
        let (_, handle) = self.handles.iter().find(|(id, _)| *id == array)?;
        Some((*handle, address.offset))
    }

    pub fn slot_value(&mut self, slot: Slot) -> Value {
        let position = match slot {
            Slot::Param(index) => index as usize,
            _ => self
                .kernel
                .signature
                .slots()
                .iter()
                .position(|&each| each == slot)
                .expect("the slot exists"),
        };
        self.ir
            .input(Input::Slot(position as u32), self.kernel.slot_type(slot))
    }

    pub fn array_param(
        &mut self,
        index: u32,
        param: &Param,
        extents: &[Extent],
        mode: Mode,
    ) -> PlaceId {
        let sizes: Vec<Value> = extents
            .iter()
            .map(|extent| self.ir.extent(&self.kernel, extent))
            .collect();
        let count = match param.passes_length() {
            true => self.slot_value(Slot::Length(index)),
            false => {
                let product = sizes
                    .iter()
                    .copied()
                    .reduce(|a, b| self.ir.binary(Binary::Mul, a, b));
                product.unwrap_or_else(|| self.ir.i64(0))
            }
        };
        let array = Array::global(&param.name, param.element(), Some(index), mode != Mode::In);
        let array = self.kernel.add_array(array);
        let base = self.slot_value(Slot::Param(index));
        let mut place = self.whole_array(array, base, count);
        if let [_, .., columns] = sizes[..] {
            (place.class.has_columns, place.columns) = (true, columns);
        }
        self.add_place(place)
    }

    pub fn table_param(&mut self, index: u32, param: &Param, mode: Mode) -> PlaceId {
        let entries = Array::global(&param.name, Element::U64, Some(index), false);
        let rows = Array::global(
            &format!("{}[…]", param.name),
            param.element(),
            None,
            mode != Mode::In,
        );
        let [entries, rows] = [entries, rows].map(|array| self.kernel.add_array(array));
        let (base, count) = (
            self.slot_value(Slot::Param(index)),
            self.slot_value(Slot::Length(index)),
        );
        let cells = self.ir.binary_with(Binary::Mul, count, 2);
        let mut place = self.whole_array(entries, base, cells);
        (place.class.rows, place.count) = (Some(rows), Some(count));
        self.add_place(place)
    }

    pub fn local_array(&mut self, local: &LocalArray) -> PlaceId {
        let id = self.add_array(local.array.clone());
        if let Some(columns) = local.columns {
            let columns = self.ir.i64(columns);
            let place = &mut self.places[id.0 as usize];
            (place.class.has_columns, place.columns) = (true, columns);
        }
        if local.array.space == Space::Table {
            let offset = self.kernel.space_bytes(Space::Table) - local.array.bytes;
            self.kernel.table_data.resize(offset as usize, 0);
            self.kernel.table_data.extend(&local.data);
        }
        id
    }

    /// Adds an array of the kernel's own. A private one starts out as zeros.
    pub fn add_array(&mut self, array: Array) -> PlaceId {
        let (space, count) = (array.space, array.bytes / array.element.size());
        let id = self.kernel.add_array(array);
        if space == Space::Private {
            self.emit(Op::Clear(id), Vec::new());
        }
        let base = self.ir.i64(self.kernel.array(id).offset.into());
        let count = self.ir.i64(count.into());
        let place = self.whole_array(id, base, count);
        self.add_place(place)
    }

    /// The place of `count` elements from `base` on.
    fn whole_array(&mut self, id: ArrayId, base: Value, count: Value) -> Place {
        let &Array {
            space,
            element,
            writable,
            align,
            ..
        } = self.kernel.array(id);
        let class = Class {
            space: Some(space),
            array: Some(id),
            element: Some(element),
            writable: if writable {
                Writable::Yes
            } else {
                Writable::No
            },
            align,
            has_columns: false,
            rows: None,
        };
        let length = self.scale(count, element.size());
        Place {
            class,
            base,
            length,
            number: self.ir.i32(id.0 as i32),
            columns: self.ir.i64(0),
            count: Some(count),
        }
    }

    /// The array that an entry of a table points to.
    pub fn table_row(&mut self, entry: &Pointer, rows: ArrayId) -> Place {
        let size = self.ir.i64(TABLE_ENTRY_BYTES.into());
        self.check_bounds(entry, size, false);
        // Half an entry further on, a length would pass for an address.
        let from_start = Pointer {
            base: self.ir.i64(0),
            class: Class {
                align: TABLE_ENTRY_BYTES,
                ..entry.class
            },
            ..*entry
        };
        self.check_alignment(&from_start, TABLE_ENTRY_BYTES);
        let [base, count] = [0, 8].map(|start| {
            let field = self.advance(entry, start);
            self.dispatch(&field, Op::Load, (Element::U64, 1), &[], &[Type::I64])[0]
        });
        self.whole_array(rows, base, count)
    }
}
