//! The axes of arrays, and the provenances of their parts: sub-arrays, fields, and strided
//! elements.

use std::sync::Arc;

use warpforth_abi::{DataType, Field, Struct};

use super::Emitter;
use super::provenance::{Axes, AxesId, Class, Provenance, StructId};
use crate::ir::{Binary, Check, Def, Input, Pure, Value};
use crate::lower::cell::{Address, ProvenanceId};

impl Emitter {
    pub fn layout(&self, id: StructId) -> &Arc<Struct> {
        &self.layouts[id.0]
    }

    pub fn axes(&self, class: Class) -> Option<&Axes> {
        Some(&self.axes[class.axes?.0])
    }

    /// The distance between elements, if they have one type.
    pub fn element_size(&self, class: Class) -> Option<u32> {
        let of_struct = || Some(self.layout(class.layout?).size);
        class
            .element
            .map(|element| element.size())
            .or_else(of_struct)
    }

    /// The same class, with elements of this type.
    pub(super) fn holding(&mut self, class: Class, ty: &DataType) -> Class {
        let layout = ty.as_struct().map(|layout| {
            let known = self.layouts.iter().position(|it| Arc::ptr_eq(it, layout));
            StructId(known.unwrap_or_else(|| {
                self.layouts.push(layout.clone());
                self.layouts.len() - 1
            }))
        });
        Class {
            element: layout.is_none().then(|| ty.element()),
            layout,
            ..class
        }
    }

    /// The same provenance with these axes.
    pub(super) fn shaped(&mut self, mut provenance: Provenance, axes: Axes) -> Provenance {
        provenance.class.has_columns = axes.extents.len() > 1;
        if let [_, .., columns] = axes.extents[..] {
            provenance.columns = columns;
        }
        let id = *self
            .axes_ids
            .entry(axes.clone())
            .or_insert(AxesId(self.axes.len()));
        if id.0 == self.axes.len() {
            self.axes.push(axes);
        }
        provenance.class.axes = Some(id);
        provenance
    }

    pub fn product(&mut self, factors: &[Value]) -> Value {
        let product = (factors.iter().copied()).reduce(|a, b| self.ir.binary(Binary::Mul, a, b));
        product.unwrap_or_else(|| self.ir.i64(1))
    }

    /// Checks that `count` indices from `first` on lie along an axis.
    pub fn check_axis(
        &mut self,
        provenance: ProvenanceId,
        first: Value,
        count: u32,
        extent: Value,
    ) {
        let (count, number) = (
            self.ir.i64(count.into()),
            self.provenance(provenance).number,
        );
        let check = Check::Bounds {
            write: false,
            in_row: true,
        };
        self.check(check, vec![first, count, extent, number]);
    }

    /// The part of an array at an index on its first axis, which has been checked: an array of the
    /// other axes or, if there are none, an element.
    pub fn part(&mut self, address: Address, axes: &Axes, index: Value, size: u32) -> Address {
        let mut provenance = Provenance {
            count: None,
            ..*self.provenance(address.provenance)
        };
        let mut offset = address.offset;
        let rest = Axes {
            extents: axes.extents[1..].into(),
            strides: axes.strides.get(1..).unwrap_or_default().into(),
            is_part: true,
        };
        match axes.strides.first() {
            // Only the compiler can move a base, so no address can be made to point into a gap.
            Some(&stride) => {
                let (start, before) = self.split_base(provenance.class, provenance.base);
                let step = self.ir.binary(Binary::Mul, index, stride);
                let distance = before.map_or(step, |before| self.plus(before, step));
                provenance.base = self.plus(start, distance);
            }
            None => {
                let count = self.product(&rest.extents);
                let position = self.ir.binary(Binary::Mul, index, count);
                let bytes = self.scale(position, size);
                offset = self.plus(offset, bytes);
            }
        }
        if !rest.extents.is_empty() {
            provenance = self.shaped(provenance, rest);
        } else {
            if provenance.class.is_strided {
                provenance.length = self.ir.i64(size.into());
            }
            provenance.class = Class {
                axes: None,
                is_strided: false,
                has_columns: false,
                ..provenance.class
            };
        }
        Address::new(self.add_provenance(provenance), offset)
    }

    /// A field of the struct at an address. One that is no array serves as an array of one.
    pub fn field(&mut self, address: Address, field: &Field) -> Address {
        let whole = *self.provenance(address.provenance);
        let provenance = Provenance {
            class: self.holding(whole.class, &field.ty),
            count: None,
            ..whole
        };
        let extents = field
            .extents
            .iter()
            .chain(field.extents.is_empty().then_some(&1));
        let axes = Axes {
            extents: extents.map(|&count| self.ir.i64(count.into())).collect(),
            strides: Vec::new(),
            is_part: true,
        };
        let (provenance, distance) = (
            self.shaped(provenance, axes),
            self.ir.i64(field.offset.into()),
        );
        Address::new(
            self.add_provenance(provenance),
            self.plus(address.offset, distance),
        )
    }

    /// A base as its parameter's own address, and how far strides have moved it from there.
    pub(super) fn split_base(&self, class: Class, base: Value) -> (Value, Option<Value>) {
        let param = class.array.and_then(|array| self.kernel.array(array).param);
        let is_param =
            |value| Some(self.ir.def(value)) == param.map(|it| Def::Input(Input::Slot(it)));
        match self.ir.def(base) {
            Def::Pure(Pure::Binary(Binary::Add), [a, b, _]) if is_param(a) => (a, Some(b)),
            Def::Pure(Pure::Binary(Binary::Add), [a, b, _]) if is_param(b) => (b, Some(a)),
            _ => (base, None),
        }
    }
}
