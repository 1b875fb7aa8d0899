//! Integer arithmetic, logic and comparison. Addresses and flags keep their form where they can.

use crate::diagnostic::Diagnostic;
use crate::ir::{Binary, Compare, Type, Unary, Value};
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::stack::{Cell, Hint, Kind};
use crate::words::Sort;

impl Lowerer<'_> {
    pub fn add(&mut self) -> Step {
        let [a, b] = self.pop_array();
        let stride = match (a.hint.stride, b.hint.stride) {
            (Some(stride), _) if a.kind == b.kind => stride.checked_add(1),
            (Some(first), Some(second)) => Some(first.min(second)),
            (first, second) => first.or(second),
        };
        let kind = match (a.kind, b.kind) {
            (Kind::Address { place, offset }, Kind::Value(_))
            | (Kind::Value(_), Kind::Address { place, offset }) => {
                let more = self.bits(if matches!(a.kind, Kind::Value(_)) {
                    a
                } else {
                    b
                });
                self.check_scaled_offset(place, more);
                Kind::Address {
                    place,
                    offset: self.plus(offset, more),
                }
            }
            _ => {
                let (a, b) = (self.bits(a), self.bits(b));
                Kind::Value(self.plus(a, b))
            }
        };
        self.push(self.cell(
            kind,
            Hint {
                stride,
                ..self.inputs
            },
        ))
    }

    pub(super) fn subtract(&mut self) -> Step {
        let [a, b] = self.pop_array();
        let kind = match (a.kind, b.kind) {
            (Kind::Address { place, offset }, Kind::Value(_)) => {
                let less = self.bits(b);
                self.check_scaled_offset(place, less);
                Kind::Address {
                    place,
                    offset: self.ir.binary(Binary::Sub, offset, less),
                }
            }
            _ => {
                let (a, b) = self.comparable(a, b);
                Kind::Value(self.ir.binary(Binary::Sub, a, b))
            }
        };
        // What two cells have in common may cancel, as in `GLOBAL-ID TID-X -`.
        let varies = a.hint.varies != b.hint.varies;
        let stride = a
            .hint
            .stride
            .xor(b.hint.stride)
            .filter(|_| self.constant(a).or(self.constant(b)).is_some());
        self.push(self.cell(
            kind,
            Hint {
                varies,
                stride,
                ..self.inputs
            },
        ))
    }

    pub(super) fn multiply(&mut self) -> Step {
        let [a, b] = self.pop_array();
        let stride = match (self.constant(a), self.constant(b)) {
            (_, Some(factor)) => scaled_stride(a, factor.trailing_zeros().into()),
            (Some(factor), _) => scaled_stride(b, factor.trailing_zeros().into()),
            _ => None,
        };
        self.check_scaled(a, b);
        let product = self.binary_of(Binary::Mul, a, b);
        self.push(self.cell(
            Kind::Value(product),
            Hint {
                stride,
                ..self.inputs
            },
        ))
    }

    pub(super) fn divide(&mut self, op: Binary) -> Step {
        let [a, b] = self.pop_array();
        if self.constant(b) == Some(0) && self.is_surely_meant() {
            let error = Diagnostic::error(self.word, "division by zero");
            return Err(error.label(b.origin, "this is always zero").into());
        }
        let divisor = self.bits(b);
        let is_nonzero = self.ir.compare_with(Compare::Ne, divisor, 0);
        self.require(is_nonzero, "divided by zero");
        let result = self.binary_of(op, a, b);
        self.push_result(result, self.inputs.sort)
    }

    pub(super) fn integer_binary(&mut self, op: Binary) -> Step {
        let [a, b] = self.pop_array();
        let result = self.binary_of(op, a, b);
        self.push_result(result, self.inputs.sort)
    }

    pub(super) fn logic(&mut self, op: Binary) -> Step {
        let [a, b] = self.pop_array();
        let has_flag = self.type_of(a) == Some(Type::Bool) || self.type_of(b) == Some(Type::Bool);
        let ty = if has_flag && self.fits(a, Type::Bool) && self.fits(b, Type::Bool) {
            Type::Bool
        } else {
            Type::I64
        };
        let operands = (self.value(a, ty), self.value(b, ty));
        let result = self.ir.binary(op, operands.0, operands.1);
        self.push_result(result, self.bitwise_sort(&[a, b]))
    }

    pub(super) fn invert(&mut self) -> Step {
        let cell = self.pop();
        let value = self.value(
            cell,
            self.type_of(cell)
                .filter(|&ty| ty == Type::Bool)
                .unwrap_or(Type::I64),
        );
        let result = self.ir.unary(Unary::Not, value);
        self.push_result(result, self.bitwise_sort(&[cell]))
    }

    pub(super) fn shift(&mut self, op: Binary) -> Step {
        let [a, count] = self.pop_array();
        let result = Kind::Value(self.binary_of(op, a, count));
        // A number shifted far to the left may be on its way to becoming an exponent.
        let small_count = self.constant(count).filter(|count| (0..16).contains(count));
        let hint = match op {
            Binary::Shl if small_count.is_none() => Hint {
                sort: Sort::Bits,
                ..self.inputs
            },
            _ => Hint {
                sort: self.bitwise_sort(&[a]),
                stride: small_count
                    .filter(|_| op == Binary::Shl)
                    .and_then(|count| scaled_stride(a, count)),
                ..self.inputs
            },
        };
        self.push(self.cell(result, hint))
    }

    fn bitwise_sort(&self, operands: &[Cell]) -> Sort {
        match operands.iter().any(|cell| cell.hint.sort == Sort::Float) {
            true => Sort::Bits,
            false => self.inputs.sort,
        }
    }

    pub(super) fn count_bits(&mut self, op: Unary) -> Step {
        let cell = self.pop();
        let bits = self.bits(cell);
        let count = self.ir.unary(op, bits);
        self.push_result(count, Sort::Integer)
    }

    pub(super) fn compare(&mut self, op: Compare) -> Step {
        let [a, b] = self.pop_array();
        let (a, b) = match op {
            Compare::ULt | Compare::ULe => (self.bits(a), self.bits(b)),
            _ => self.comparable(a, b),
        };
        let flag = self.ir.compare(op, a, b);
        self.push_result(flag, Sort::Integer)
    }

    pub(super) fn test_zero(&mut self, op: Compare) -> Step {
        let cell = self.pop();
        let flag = match (cell.kind, self.type_of(cell)) {
            (Kind::Value(flag), Some(Type::Bool)) if op == Compare::Ne => flag,
            (Kind::Value(flag), Some(Type::Bool)) => self.ir.unary(Unary::Not, flag),
            _ => {
                let bits = self.bits(cell);
                self.ir.compare_with(op, bits, 0)
            }
        };
        self.push_result(flag, Sort::Integer)
    }

    pub(super) fn push_flag(&mut self, truth: bool) -> Step {
        let flag = self.ir.flag(truth);
        self.push(self.cell(Kind::Value(flag), Hint::of(Sort::Integer)))
    }

    pub(super) fn is_surely_true(&mut self) -> Step {
        let cell = self.pop();
        self.push_flag(self.constant(cell).is_some_and(|bits| bits != 0))
    }

    /// Integers that differ as the cells do: for addresses in one array, their offsets.
    fn comparable(&mut self, a: Cell, b: Cell) -> (Value, Value) {
        match (a.kind, b.kind) {
            (
                Kind::Address { place, offset: a },
                Kind::Address {
                    place: other,
                    offset: b,
                },
            ) if place == other => (a, b),
            _ => (self.bits(a), self.bits(b)),
        }
    }

    fn binary_of(&mut self, op: Binary, a: Cell, b: Cell) -> Value {
        let (a, b) = (self.bits(a), self.bits(b));
        self.ir.binary(op, a, b)
    }

    /// A sum. Every address starts at offset zero, so that case is worth sparing.
    pub fn plus(&mut self, a: Value, b: Value) -> Value {
        match (self.ir.bits(a), self.ir.bits(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.ir.binary(Binary::Add, a, b),
        }
    }

    /// The bytes in `count` elements of this size.
    pub fn scale(&mut self, count: Value, size: u32) -> Value {
        match size {
            1 => count,
            _ => self.ir.binary_with(Binary::Mul, count, size.into()),
        }
    }
}

fn scaled_stride(cell: Cell, zeros: i64) -> Option<u8> {
    cell.hint.stride?.checked_add(zeros as u8)
}
