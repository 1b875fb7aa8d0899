//! Between cells, registers and the elements of arrays.

use warpforth_abi::Element;

use super::Emitter;
use crate::ir::{Binary, Compare, Convert, Type, Value};
use crate::lower::cell::{Cell, Kind};

impl Emitter {
    /// The type of the register that holds a plain value.
    pub fn type_of(&self, cell: Cell) -> Option<Type> {
        match cell.kind {
            Kind::Value(value) => Some(self.ir.ty(value)),
            _ => None,
        }
    }

    /// A constant cell's bits.
    pub fn constant(&self, cell: Cell) -> Option<i64> {
        let Kind::Value(value) = cell.kind else {
            return None;
        };
        let bits = self.ir.bits(value)? as i64;
        Some(if matches!(self.ir.ty(value), Type::Bool) {
            -bits
        } else {
            bits
        })
    }

    /// Whether a register of this type can hold the cell.
    pub fn fits(&self, cell: Cell, ty: Type) -> bool {
        match (self.type_of(cell), self.constant(cell)) {
            (own, _) if own == Some(ty) || ty == Type::I64 => true,
            (_, Some(bits)) if ty == Type::Bool => bits == 0 || bits == -1,
            (_, Some(bits)) => bits as u64 <= ty.mask(),
            _ => false,
        }
    }

    /// The cell in a register of this type: its low bits, or for Bool whether it is not zero.
    pub fn value(&mut self, cell: Cell, ty: Type) -> Value {
        if let Kind::Value(value) = cell.kind {
            match (self.ir.ty(value), ty) {
                (own, _) if own as u8 == ty as u8 => return value,
                (Type::I32, Type::F32) | (Type::F32, Type::I32) => {
                    return self.ir.convert(Convert::Bitcast, ty, value);
                }
                _ => {}
            }
        }
        let bits = self.bits(cell);
        match ty {
            Type::I64 => bits,
            Type::Bool => self.ir.compare_with(Compare::Ne, bits, 0),
            Type::F64 => self.ir.convert(Convert::Bitcast, ty, bits),
            Type::I32 => self.ir.convert(Convert::Truncate, ty, bits),
            Type::F32 => {
                let low = self.ir.convert(Convert::Truncate, Type::I32, bits);
                self.ir.convert(Convert::Bitcast, ty, low)
            }
        }
    }

    /// All 64 bits of a cell.
    pub fn bits(&mut self, cell: Cell) -> Value {
        let value = match cell.kind {
            Kind::Value(value) => value,
            Kind::Address(address) => return self.address_bits(address),
            Kind::Token(_) => {
                self.misused_token = Some(cell.origin);
                return self.unknown_value();
            }
            Kind::Contents | Kind::Poison => return self.unknown_value(),
        };
        match self.ir.ty(value) {
            Type::I64 => value,
            Type::F64 => self.ir.convert(Convert::Bitcast, Type::I64, value),
            Type::I32 => self.ir.convert(Convert::ZeroExtend, Type::I64, value),
            Type::F32 => {
                let low = self.ir.convert(Convert::Bitcast, Type::I32, value);
                self.ir.convert(Convert::ZeroExtend, Type::I64, low)
            }
            Type::Bool => {
                let (ones, zeros) = (self.ir.i64(-1), self.ir.i64(0));
                self.ir.select(value, ones, zeros)
            }
        }
    }

    fn unknown_value(&mut self) -> Value {
        self.unknown_values(&[Type::I64])[0]
    }

    /// Values that nothing defines, for code that will be thrown away.
    pub fn unknown_values(&mut self, types: &[Type]) -> Vec<Value> {
        let values = self.ir.begin(types);
        self.ir.end(Default::default());
        values
    }

    pub fn float_type(&mut self) -> Type {
        self.has_used_floats = true;
        self.float
    }

    /// A cell as a float of the current width.
    pub fn float_value(&mut self, cell: Cell) -> Value {
        let ty = self.float_type();
        self.value(cell, ty)
    }

    /// A float at another width.
    pub fn resize(&mut self, value: Value, ty: Type) -> Value {
        match self.ir.ty(value) == ty {
            true => value,
            false => self.ir.convert(Convert::Resize, ty, value),
        }
    }

    /// An element, as a register holds it, in the form that a cell does.
    pub fn widen_element(&mut self, value: Value, element: Element) -> Value {
        let value = match element {
            Element::I8 | Element::I16 | Element::I32 => {
                self.ir.convert(Convert::SignExtend, Type::I64, value)
            }
            Element::F16 => self.ir.convert(Convert::FromF16, Type::F32, value),
            Element::Bf16 => {
                let bits = self.ir.binary_with(Binary::Shl, value, 16);
                self.ir.convert(Convert::Bitcast, Type::F32, bits)
            }
            _ => (element.float8()).map_or(value, |format| self.ir.widen_float8(value, format)),
        };
        if !element.is_float() {
            return value;
        }
        let ty = self.float_type();
        self.resize(value, ty)
    }

    /// A cell as a register holds an element.
    pub fn element_value(&mut self, cell: Cell, element: Element) -> Value {
        if !element.is_float() {
            return self.value(cell, Type::holding(element));
        }
        let value = self.float_value(cell);
        if let Some(format) = element.float8() {
            return self.ir.narrow_float8(value, format);
        }
        match element {
            Element::F16 => self.ir.convert(Convert::ToF16, Type::I32, value),
            Element::Bf16 => self.ir.convert(Convert::ToBf16, Type::I32, value),
            _ => self.resize(value, Type::holding(element)),
        }
    }

    /// The I32 that these narrow elements fill, lowest first.
    pub fn pack_elements(&mut self, cells: &[Cell], element: Element) -> Value {
        let parts: Vec<Value> = cells
            .iter()
            .map(|&cell| self.element_value(cell, element))
            .collect();
        self.ir.word_of(&parts, element)
    }
}
