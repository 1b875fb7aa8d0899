//! Floating-point words, at the kernel's width and under its `math`.

use warpforth_abi::Element;

use crate::ir::{Binary, Compare, Convert, Pure, Type, Unary, Value};
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::options::Math;
use crate::source::Span;
use crate::words::{Item, Operand, Word};

impl Lowerer<'_> {
    fn pop_float(&mut self) -> Value {
        let cell = self.state.pop();
        self.code.float_value(cell)
    }

    fn pop_floats(&mut self) -> [Value; 2] {
        let [a, b] = self.state.pop_array();
        [self.code.float_value(a), self.code.float_value(b)]
    }

    fn math(&self) -> Math {
        if self.calls.frame().is_exact {
            Math::Strict
        } else {
            self.requested_math()
        }
    }

    fn requested_math(&self) -> Math {
        self.calls.math.unwrap_or(self.input.declarations.math)
    }

    fn approximates(&self, operand: Value) -> bool {
        self.math() == Math::Fast
            && self.code.float == Type::F32
            && self.code.ir.bits(operand).is_none()
    }

    pub fn float_arithmetic(&mut self, op: Binary) -> Step {
        let op = match op {
            _ if self.math() == Math::Strict => op,
            Binary::FAdd => Binary::FusableAdd,
            Binary::FSub => Binary::FusableSub,
            Binary::FMul => Binary::FusableMul,
            _ => op,
        };
        let [a, b] = self.pop_floats();
        let result = self.code.ir.binary(op, a, b);
        self.push_value(result, Sort::Float)
    }

    pub(super) fn float_divide(&mut self) -> Step {
        let [a, b] = self.pop_floats();
        let quotient = if self.approximates(b) {
            let reciprocal = self.code.ir.unary(Unary::ApproxRcp, b);
            self.code.ir.binary(Binary::FusableMul, a, reciprocal)
        } else if self.approximates(a) {
            let one = self.code.ir.float(self.code.float, 1.0);
            let reciprocal = self.code.ir.binary(Binary::FDiv, one, b);
            self.code.ir.binary(Binary::FusableMul, a, reciprocal)
        } else {
            self.code.ir.binary(Binary::FDiv, a, b)
        };
        self.push_value(quotient, Sort::Float)
    }

    pub(super) fn fma(&mut self) -> Step {
        let (c, [a, b]) = (self.pop_float(), self.pop_floats());
        let result = self.code.ir.pure(Pure::Fma, &[a, b, c]);
        self.push_value(result, Sort::Float)
    }

    pub(super) fn square_root(&mut self) -> Step {
        let value = self.pop_float();
        let op = if self.approximates(value) {
            Unary::ApproxSqrt
        } else {
            Unary::Sqrt
        };
        let root = self.code.ir.unary(op, value);
        self.push_value(root, Sort::Float)
    }

    pub(super) fn float_unary(&mut self, op: Unary) -> Step {
        let value = self.pop_float();
        let result = self.code.ir.unary(op, value);
        self.push_value(result, Sort::Float)
    }

    pub(super) fn float_compare(&mut self, op: Compare) -> Step {
        let [a, b] = self.pop_floats();
        let flag = self.code.ir.compare(op, a, b);
        self.push_value(flag, Sort::Integer)
    }

    pub(super) fn integer_to_float(&mut self, conversion: Convert) -> Step {
        let cell = self.state.pop();
        self.lint(|check| {
            check.address_as_number(cell, "is given an address where it needs a value")
        });
        let (bits, ty) = (self.code.bits(cell), self.code.float_type());
        let result = self.code.ir.convert(conversion, ty, bits);
        self.push_value(result, Sort::Float)
    }

    pub(super) fn float_to_integer(&mut self) -> Step {
        let value = self.pop_float();
        let result = self.code.ir.convert(Convert::FloatToInt, Type::I64, value);
        self.push_value(result, Sort::Integer)
    }

    pub(super) fn pack(&mut self, element: Element) -> Step {
        let pair: [Cell; 2] = self.state.pop_array();
        let packed = self.code.pack_elements(&pair, element);
        self.push_value(packed, Sort::Packed(element))
    }

    pub(super) fn unpack(&mut self, element: Element) -> Step {
        let cell = self.state.pop();
        self.lint(|check| check.packed(cell, element));
        let packed = self.code.value(cell, Type::I32);
        self.push_packed(packed, element)
    }

    pub(super) fn float_to_bits(&mut self) -> Step {
        let cell = self.state.pop();
        let bits = self.code.bits(cell);
        self.push_value(bits, Sort::Integer)
    }

    pub(super) fn bits_to_float(&mut self) -> Step {
        let value = self.pop_float();
        self.push_value(value, Sort::Float)
    }

    pub(super) fn push_is_f32(&mut self) -> Step {
        let is_f32 = self.code.float_type() == Type::F32;
        self.push_flag(is_f32)
    }

    pub(super) fn push_is_fast(&mut self) -> Step {
        self.push_flag(self.requested_math() == Math::Fast)
    }

    pub(super) fn widen_float(&mut self) -> Step {
        let value = self.pop_float();
        let wide = self.code.resize(value, Type::F64);
        self.push_value(wide, Sort::Float)
    }

    pub(super) fn narrow_float(&mut self) -> Step {
        let cell = self.state.pop();
        let (wide, ty) = (self.code.value(cell, Type::F64), self.code.float_type());
        let narrow = self.code.resize(wide, ty);
        self.push_value(narrow, Sort::Float)
    }

    pub(super) fn execute_under(&mut self, math: Math, site: Span) -> Step {
        let outer = self.calls.math.replace(math);
        let result = self.execute(site);
        self.calls.math = outer;
        result
    }

    pub(super) fn execute_in_f32(&mut self, site: Span) -> Step {
        let outer = std::mem::replace(&mut self.calls.in_f32, true);
        let result = self.execute(site);
        self.calls.in_f32 = outer;
        result
    }

    /// Whether `IN-F32` makes a word narrow its operands and widen its results. Between words, every
    /// float keeps the kernel's width, and the builder cancels the conversions that meet.
    pub(super) fn works_in_f32(&self, word: &Word) -> bool {
        let is_ticked = || self.calls.ticked.is_some_and(|(name, _)| name == word.name);
        self.calls.in_f32
            && self.code.float == Type::F64
            && word.computes_floats()
            && (!self.calls.in_prelude() || is_ticked())
    }

    /// Changes the width of float words, and of the floats among the top `items`.
    pub(super) fn change_width(&mut self, items: &[Item], ty: Type) {
        let positions = (0..self.state.stack.len()).rev();
        for (position, item) in positions.zip(items.iter().rev()) {
            let cell = self.state.stack[position];
            if item.operand == Operand::Float && !cell.is_poison() {
                let value = self.code.float_value(cell);
                self.state.stack[position] = Cell {
                    kind: Kind::Value(self.code.resize(value, ty)),
                    sort: Sort::Float,
                    ..cell
                };
            }
        }
        self.code.float = ty;
    }

    pub(super) fn execute_in_f64(&mut self, site: Span) -> Step {
        let outer = std::mem::replace(&mut self.code.float, Type::F64);
        let result = self.execute(site);
        self.code.float = outer;
        result
    }
}
