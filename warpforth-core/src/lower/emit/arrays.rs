//! Gives the kernel its arrays, and each of them a provenance.

use warpforth_abi::{DataType, Element, Extent, Mode, Param, Slot};

use super::addresses::Pointer;
use super::provenance::{Class, Provenance, Writable};
use super::{Axes, Emitter, Handle};
use crate::declare::LocalArray;
use crate::ir::{Array, ArrayId, Binary, Input, Op, Space, Type, Value};
use crate::lower::cell::{Address, Cell, ProvenanceId};

/// An entry of a `T[][]` parameter is an address and a number of elements.
pub(crate) const TABLE_ENTRY_BYTES: u32 = 16;

impl Emitter {
    /// A handle is held as the address of an empty array, through which nothing can be reached.
    pub fn add_handle(&mut self, name: &str, handle: Handle) -> Address {
        let id = self
            .kernel
            .add_array(Array::local(name, Space::Private, Element::U8, 0, 1));
        self.handles.push((id, handle));
        let zero = self.ir.i64(0);
        let provenance = self.whole_array(id, &Element::U8.into(), zero, zero);
        Address::new(self.add_provenance(provenance), zero)
    }

    /// The handle in a cell, and what has been added to it.
    pub fn handle(&self, cell: Cell) -> Option<(Handle, Value)> {
        let address = cell.address()?;
        let array = self.provenance(address.provenance).class.array?;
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

    pub fn array_param(&mut self, index: u32, param: &Param) -> ProvenanceId {
        let mut axes = self.row_major(param.extents());
        let count = match param.passes_length() {
            true => self.slot_value(Slot::Length(index)),
            false => self.product(&axes.extents),
        };
        let array = Array::global(
            &param.name,
            Element::U8,
            Some(index),
            param.mode() != Mode::In,
        );
        let array = self.kernel.add_array(array.holding(&param.ty));
        let base = self.slot_value(Slot::Param(index));
        let mut provenance = self.whole_array(array, &param.ty, base, count);
        if param.is_strided() {
            let mut in_bytes = |slot| {
                let elements = self.slot_value(slot);
                self.scale(elements, param.ty.size())
            };
            let strides = (0..axes.extents.len() as u32).map(|axis| Slot::Stride(index, axis));
            (axes.strides, axes.is_part) = (strides.map(&mut in_bytes).collect(), true);
            let origin = in_bytes(Slot::Origin(index));
            (provenance.base, provenance.length) = (self.plus(base, origin), self.ir.i64(0));
            provenance.class.is_strided = true;
        }
        let provenance = self.shaped(provenance, axes);
        self.add_provenance(provenance)
    }

    /// A thread's own copy of a struct that is passed by value. It lives in registers, unless an
    /// index into it is known only at run time.
    pub fn struct_param(&mut self, index: u32, param: &Param) -> ProvenanceId {
        let array = Array::local(&param.name, Space::Private, Element::U8, param.ty.size(), 1);
        let id = self.fixed_array(array.holding(&param.ty), &param.ty, &[Extent::Number(1)]);
        for (offset, element) in param.ty.numbers() {
            let value = self.slot_value(match offset {
                0 => Slot::Param(index),
                _ => Slot::Field(index, offset, element),
            });
            let offset = self.ir.i64(offset.into());
            self.store(&self.pointer_into(id, offset), element, &[value]);
        }
        id
    }

    pub fn table_param(&mut self, index: u32, param: &Param, mode: Mode) -> ProvenanceId {
        let entries = Array::global(&param.name, Element::U64, Some(index), false);
        let rows = Array::global(
            &format!("{}[…]", param.name),
            param.element(),
            None,
            mode != Mode::In,
        );
        let [entries, rows] =
            [entries, rows.holding(&param.ty)].map(|array| self.kernel.add_array(array));
        self.row_types.insert(rows, param.ty.clone());
        let (base, count) = (
            self.slot_value(Slot::Param(index)),
            self.slot_value(Slot::Length(index)),
        );
        let cells = self.ir.binary_with(Binary::Mul, count, 2);
        let mut provenance = self.whole_array(entries, &Element::U64.into(), base, cells);
        (provenance.class.rows, provenance.count) = (Some(rows), Some(count));
        self.add_provenance(provenance)
    }

    pub fn local_array(&mut self, local: &LocalArray) -> ProvenanceId {
        let id = self.fixed_array(local.array.clone(), &local.ty, &local.extents);
        if let Some(index) = local.sized_at_launch {
            self.provenances[id.0 as usize].base = self.slot_value(Slot::SharedStart(index));
        }
        if local.array.space == Space::Table {
            let offset = self.kernel.space_bytes(Space::Table) - local.array.bytes;
            self.kernel.table_data.resize(offset as usize, 0);
            self.kernel.table_data.extend(&local.data);
        }
        id
    }

    /// Adds a flat array of numbers, for the compiler's own needs.
    pub fn add_array(&mut self, array: Array) -> ProvenanceId {
        let (element, count) = (array.element, array.bytes / array.element.size());
        self.fixed_array(array, &element.into(), &[Extent::Number(count.into())])
    }

    /// Adds an array of the kernel's own. A private one starts out as zeros.
    pub fn fixed_array(&mut self, array: Array, ty: &DataType, extents: &[Extent]) -> ProvenanceId {
        let id = self.kernel.add_array(array);
        if self.kernel.array(id).space == Space::Private {
            self.emit(Op::Clear(id), Vec::new());
        }
        let base = self.ir.i64(self.kernel.array(id).offset.into());
        let axes = self.row_major(extents);
        let count = self.product(&axes.extents);
        let provenance = self.whole_array(id, ty, base, count);
        let provenance = self.shaped(provenance, axes);
        self.add_provenance(provenance)
    }

    fn row_major(&mut self, extents: &[Extent]) -> Axes {
        Axes {
            extents: extents
                .iter()
                .map(|each| self.ir.extent(&self.kernel, each))
                .collect(),
            strides: Vec::new(),
            is_part: false,
        }
    }

    /// The provenance of `count` elements from `base` on.
    fn whole_array(&mut self, id: ArrayId, ty: &DataType, base: Value, count: Value) -> Provenance {
        let &Array {
            space,
            writable,
            align,
            ..
        } = self.kernel.array(id);
        let class = Class {
            space: Some(space),
            array: Some(id),
            element: None,
            layout: None,
            axes: None,
            is_strided: false,
            writable: if writable {
                Writable::Yes
            } else {
                Writable::No
            },
            align,
            has_columns: false,
            rows: None,
        };
        let length = self.scale(count, ty.size());
        Provenance {
            class: self.holding(class, ty),
            base,
            length,
            number: self.ir.i32(id.0 as i32),
            columns: self.ir.i64(0),
            count: Some(count),
        }
    }

    /// The array that an entry of a table points to.
    pub fn table_row(&mut self, entry: &Pointer, rows: ArrayId) -> Provenance {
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
        self.whole_array(rows, &self.row_types[&rows].clone(), base, count)
    }
}
