//! Integer arithmetic, logic and comparison. Addresses and flags keep their form where they can.

use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Compare, Type, Unary, Value};
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::sorts;
use crate::words::Operand;

impl Lowerer<'_> {
    pub fn add(&mut self) -> Step {
        let [a, b] = self.state.pop_array();
        match (a.kind, b.kind) {
            (Kind::Address(address), Kind::Value(_)) => {
                return self.move_address(address, Binary::Add, b);
            }
            (Kind::Value(_), Kind::Address(address)) => {
                return self.move_address(address, Binary::Add, a);
            }
            (Kind::Address(_), _) => {
                self.lint(|check| check.address_as_number(b, "adds two addresses"))
            }
            _ => {}
        }
        let terms = (self.code.bits(a), self.code.bits(b));
        let sum = self.code.plus(terms.0, terms.1);
        self.push_value(sum, sorts::of_result(&self.code, Binary::Add, a, b))
    }

    pub(super) fn subtract(&mut self) -> Step {
        let [a, b] = self.state.pop_array();
        if let (Kind::Address(address), Kind::Value(_)) = (a.kind, b.kind) {
            return self.move_address(address, Binary::Sub, b);
        }
        let terms = self.comparable(a, b);
        let difference = self.code.ir.binary(Binary::Sub, terms.0, terms.1);
        self.push_value(difference, sorts::of_result(&self.code, Binary::Sub, a, b))
    }

    fn move_address(&mut self, address: Address, op: Binary, distance: Cell) -> Step {
        let bytes = self.code.bits(distance);
        self.code.check_scaled_offset(address.provenance, bytes);
        let offset = match op {
            Binary::Add => self.code.plus(address.offset, bytes),
            _ => self.code.ir.binary(op, address.offset, bytes),
        };
        self.push(self.cell(
            Kind::Address(Address::new(address.provenance, offset)),
            Sort::Unknown,
        ))
    }

    pub(super) fn multiply(&mut self) -> Step {
        let &[a, b] = self.state.stack.top(2) else {
            unreachable!("the depth was checked");
        };
        for (cell, factor) in [(a, b), (b, a)] {
            if cell.address().is_some()
                && self.code.constant(factor).is_some_and(|factor| factor > 1)
            {
                self.lint(|check| check.address_as_number(cell, "multiplies an address"));
            }
        }
        self.integer_binary(Binary::Mul)
    }

    pub(super) fn divide(&mut self, op: Binary) -> Step {
        let divisor = self.state.stack.top(1)[0];
        if self.code.constant(divisor) == Some(0) && self.checker().is_surely_meant() {
            let error = Diagnostic::error(self.calls.word, "division by zero");
            return Err(error.label(divisor.origin, "this is always zero").into());
        }
        let bits = self.code.bits(divisor);
        let is_nonzero = self.code.ir.compare_with(Compare::Ne, bits, 0);
        self.code.require(is_nonzero, "divided by zero");
        self.integer_binary(op)
    }

    pub fn integer_binary(&mut self, op: Binary) -> Step {
        let [a, b] = self.state.pop_array();
        let operands = (self.code.bits(a), self.code.bits(b));
        let result = self.code.ir.binary(op, operands.0, operands.1);
        self.push_value(result, sorts::of_result(&self.code, op, a, b))
    }

    pub(super) fn logic(&mut self, op: Binary) -> Step {
        let [a, b] = self.state.pop_array();
        let code = &mut self.code;
        let has_flag = code.type_of(a) == Some(Type::Bool) || code.type_of(b) == Some(Type::Bool);
        let ty = match has_flag && code.fits(a, Type::Bool) && code.fits(b, Type::Bool) {
            true => Type::Bool,
            false => Type::I64,
        };
        let operands = (code.value(a, ty), code.value(b, ty));
        let result = code.ir.binary(op, operands.0, operands.1);
        self.push_value(result, sorts::of_result(&self.code, op, a, b))
    }

    pub(super) fn invert(&mut self) -> Step {
        let cell = self.state.pop();
        let ty = self.code.type_of(cell).filter(|&ty| ty == Type::Bool);
        let value = self.code.value(cell, ty.unwrap_or(Type::I64));
        let result = self.code.ir.unary(Unary::Not, value);
        self.push_value(
            result,
            sorts::of_result(&self.code, Binary::Xor, cell, cell),
        )
    }

    pub(super) fn count_bits(&mut self, op: Unary) -> Step {
        let cell = self.state.pop();
        let bits = self.code.bits(cell);
        let count = self.code.ir.unary(op, bits);
        self.push_value(count, Sort::Integer)
    }

    pub(super) fn compare(&mut self, op: Compare) -> Step {
        let [a, b] = self.state.pop_array();
        if let Compare::Eq | Compare::Ne = op {
            self.lint(|check| check.equality([a, b]));
        }
        let (a, b) = match op {
            Compare::ULt | Compare::ULe => (self.code.bits(a), self.code.bits(b)),
            _ => self.comparable(a, b),
        };
        let flag = self.code.ir.compare(op, a, b);
        self.push_value(flag, Sort::Integer)
    }

    pub(super) fn test_zero(&mut self, op: Compare) -> Step {
        let cell = self.state.pop();
        self.lint(|check| check.operand(cell, Operand::Integer));
        let flag = match (cell.kind, self.code.type_of(cell)) {
            (Kind::Value(flag), Some(Type::Bool)) if op == Compare::Ne => flag,
            (Kind::Value(flag), Some(Type::Bool)) => self.code.ir.unary(Unary::Not, flag),
            _ => {
                let bits = self.code.bits(cell);
                self.code.ir.compare_with(op, bits, 0)
            }
        };
        self.push_value(flag, Sort::Integer)
    }

    pub(super) fn push_flag(&mut self, truth: bool) -> Step {
        let flag = self.code.ir.flag(truth);
        self.push_value(flag, Sort::Integer)
    }

    pub(super) fn is_surely_true(&mut self) -> Step {
        let cell = self.state.pop();
        self.push_flag(self.code.constant(cell).is_some_and(|bits| bits != 0))
    }

    /// Integers that differ as the cells do: for addresses in one array, their offsets.
    fn comparable(&mut self, a: Cell, b: Cell) -> (Value, Value) {
        match (a.kind, b.kind) {
            (Kind::Address(a), Kind::Address(b)) if a.provenance == b.provenance => {
                (a.offset, b.offset)
            }
            _ => (self.code.bits(a), self.code.bits(b)),
        }
    }
}
