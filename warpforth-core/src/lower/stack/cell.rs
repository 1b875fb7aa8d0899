//! What the compiler knows of a cell, and how it gets at the cell's bits.

use crate::diagnostic::Diagnostic;
use crate::ir::{Compare, Convert, Type, Value};
use crate::lower::calls::TokenId;
use crate::lower::lowerer::Lowerer;
use crate::lower::memory::PlaceId;
use crate::source::Span;
use crate::words::Sort;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Cell {
    pub kind: Kind,
    /// The user's word that made it.
    pub origin: Span,
    pub hint: Hint,
}

impl Cell {
    pub fn is_copy_of(&self, other: &Cell) -> bool {
        self.kind == other.kind && self.origin == other.origin
    }
}

/// How a cell's 64 bits are held. The form never changes what a program means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A Bool stands for 0 or -1, and a value of 32 bits for those bits, zero-extended.
    Value(Value),
    /// `offset` bytes into an array.
    Address { place: PlaceId, offset: Value },
    /// An execution token; `None` where different ones have met.
    Token(Option<TokenId>),
    /// What an error has left.
    Poison,
}

/// Guesses about a cell, which feed warnings and nothing else.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hint {
    pub sort: Sort,
    /// Whether it differs among the threads of a block.
    pub varies: bool,
    /// For an index or an address made from one, the trailing zeros of the step between one
    /// thread's or trip's value and the next.
    pub stride: Option<u8>,
    /// For an address straight from `AT`, its column, which an access through it checks.
    pub column: Option<Value>,
}

impl Hint {
    pub const UNKNOWN: Hint = Hint::of(Sort::Unknown);

    pub const fn of(sort: Sort) -> Hint {
        Hint {
            sort,
            varies: false,
            stride: None,
            column: None,
        }
    }

    /// An integer that steps by one.
    pub const fn index(varies: bool) -> Hint {
        Hint {
            sort: Sort::Integer,
            varies,
            stride: Some(0),
            column: None,
        }
    }

    /// What holds of a cell that may be either.
    pub fn meet(self, other: Hint) -> Hint {
        Hint {
            sort: if self.sort == other.sort {
                self.sort
            } else {
                Sort::Unknown
            },
            varies: self.varies || other.varies,
            stride: if self.stride == other.stride {
                self.stride
            } else {
                None
            },
            column: None,
        }
    }
}

impl Lowerer<'_> {
    /// A cell that the current word has made.
    pub fn cell(&self, kind: Kind, hint: Hint) -> Cell {
        Cell {
            kind,
            origin: self.word,
            hint,
        }
    }

    /// A result of the current primitive, which varies if its inputs do.
    pub fn result(&self, value: Value, sort: Sort) -> Cell {
        self.cell(
            Kind::Value(value),
            Hint {
                sort,
                varies: self.inputs.varies,
                stride: None,
                column: None,
            },
        )
    }

    pub fn number(&mut self, number: i64) -> Cell {
        let value = self.ir.i64(number);
        self.cell(Kind::Value(value), Hint::of(Sort::Integer))
    }

    pub fn poison(&self) -> Cell {
        self.cell(Kind::Poison, Hint::UNKNOWN)
    }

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
            Kind::Address { place, offset } => return self.address_bits(place, offset),
            Kind::Token(_) => {
                let error = Diagnostic::error(self.word, "an execution token is used as a number")
                    .label(cell.origin, "this exists only at compile time")
                    .help("keep it on the stack or in a local, and run it with `EXECUTE`");
                self.report(error);
                return self.unknown_value();
            }
            Kind::Poison => return self.unknown_value(),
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
}
