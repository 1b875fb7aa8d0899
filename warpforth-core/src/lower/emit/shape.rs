//! How a cell that differs between paths is carried as SSA values.

use super::Emitter;
use super::provenance::{Class, Provenance};
use crate::ir::{Def, Type, Value};
use crate::lower::cell::{Address, Cell, Kind};

/// The form that a cell takes on every path into a join. Each is the narrowest that will do, so
/// floats, flags and addresses stay what they are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Shape {
    Value(Type),
    /// An address in an array that all paths agree on.
    Offset,
    /// An address, with its array's bounds.
    Address(Class),
    /// Nothing that can be used: different execution tokens, or a token and something else.
    Token,
    Contents,
    Poison,
}

/// How many values and provenances there were when a structure began. Later ones may lie inside it.
#[derive(Clone, Copy)]
pub(crate) struct Mark {
    values: usize,
    provenances: usize,
}

impl Mark {
    /// For cells that are all visible where they meet.
    pub const EVERYTHING: Mark = Mark {
        values: usize::MAX,
        provenances: usize::MAX,
    };
}

impl Shape {
    pub fn types(self) -> &'static [Type] {
        match self {
            Shape::Value(Type::Bool) => &[Type::Bool],
            Shape::Value(Type::I32) => &[Type::I32],
            Shape::Value(Type::F32) => &[Type::F32],
            Shape::Value(Type::F64) => &[Type::F64],
            Shape::Value(Type::I64) | Shape::Offset => &[Type::I64],
            Shape::Address(_) => &[Type::I64, Type::I64, Type::I64, Type::I32, Type::I64],
            Shape::Token | Shape::Contents | Shape::Poison => &[],
        }
    }
}

impl Emitter {
    pub fn mark(&self) -> Mark {
        Mark {
            values: self.ir.value_count(),
            provenances: self.provenances.len(),
        }
    }

    /// One of two cells, without a branch.
    pub fn choose(&mut self, flag: Value, if_true: Cell, if_false: Cell) -> Kind {
        let Some(shape) = self.shape_of(&[if_true, if_false], Mark::EVERYTHING) else {
            return if_true.kind;
        };
        let (mut first, mut second) = (Vec::new(), Vec::new());
        self.flatten(if_true, shape, &mut first);
        self.flatten(if_false, shape, &mut second);
        let values: Vec<Value> = first
            .into_iter()
            .zip(second)
            .map(|(a, b)| self.ir.select(flag, a, b))
            .collect();
        self.rebuild(shape, if_true, &mut values.into_iter())
    }

    /// The shape for cells that meet, or `None` if they are one cell that needs no carrying.
    pub fn shape_of(&self, cells: &[Cell], mark: Mark) -> Option<Shape> {
        let first = cells[0];
        if self.is_outside(first, mark) && cells[1..].iter().all(|&cell| first.kind == cell.kind) {
            return None;
        }
        if cells.iter().any(|cell| cell.kind == Kind::Poison) {
            return Some(Shape::Poison);
        }
        let seed = self.seed(cells, mark);
        Some(
            cells
                .iter()
                .fold(seed, |shape, &cell| self.widen(shape, first, cell)),
        )
    }

    /// The narrowest shape worth trying. A constant takes on the type of what it meets.
    pub fn seed(&self, cells: &[Cell], mark: Mark) -> Shape {
        if let Kind::Address(Address { provenance, .. }) = cells[0].kind {
            return if (provenance.0 as usize) < mark.provenances {
                Shape::Offset
            } else {
                Shape::Address(self.provenance(provenance).class)
            };
        }
        let types = || {
            cells
                .iter()
                .filter_map(|&cell| Some((self.type_of(cell)?, self.constant(cell))))
        };
        let variable = types().find(|(_, constant)| constant.is_none());
        let typed = variable.or_else(|| types().find(|&(ty, _)| ty != Type::I64));
        Shape::Value(typed.map_or(Type::I64, |(ty, _)| ty))
    }

    /// The narrowest shape from `shape` on that can hold `cell`. An offset is into `first`'s array.
    pub fn widen(&self, shape: Shape, first: Cell, cell: Cell) -> Shape {
        match (shape, first.kind, cell.kind) {
            (_, _, Kind::Poison) | (Shape::Poison, ..) => shape,
            (_, _, Kind::Contents) => Shape::Contents,
            (Shape::Token, ..) | (_, _, Kind::Token(_)) => Shape::Token,
            (Shape::Value(ty), ..) if self.fits(cell, ty) => shape,
            (Shape::Offset, Kind::Address(first), Kind::Address(Address { provenance, .. })) => {
                let shared = first.provenance;
                match shared == provenance {
                    true => shape,
                    false => Shape::Address(
                        self.provenance(shared)
                            .class
                            .meet(self.provenance(provenance).class),
                    ),
                }
            }
            (Shape::Address(class), _, Kind::Address(Address { provenance, .. })) => {
                Shape::Address(class.meet(self.provenance(provenance).class))
            }
            _ => Shape::Value(Type::I64),
        }
    }

    /// Appends the values that carry a cell.
    pub fn flatten(&mut self, cell: Cell, shape: Shape, values: &mut Vec<Value>) {
        match (shape, cell.kind) {
            (Shape::Value(ty), _) => values.push(self.value(cell, ty)),
            (Shape::Offset, Kind::Address(address)) => values.push(address.offset),
            (
                Shape::Address(class),
                Kind::Address(Address {
                    provenance, offset, ..
                }),
            ) => {
                let provenance = *self.provenance(provenance);
                let base = if class.space.is_some() {
                    provenance.base
                } else {
                    self.base_bits(&provenance)
                };
                values.extend([
                    offset,
                    base,
                    provenance.length,
                    provenance.number,
                    provenance.columns,
                ]);
            }
            _ => values.extend(self.unknown_values(shape.types())),
        }
    }

    /// Makes a cell again from the values that carried it. An offset is into `first`'s array.
    pub fn rebuild(
        &mut self,
        shape: Shape,
        first: Cell,
        values: &mut impl Iterator<Item = Value>,
    ) -> Kind {
        let mut next = || values.next().expect("a shape has all its values");
        match (shape, first.kind) {
            (Shape::Value(_), _) => Kind::Value(next()),
            (Shape::Offset, Kind::Address(first)) => {
                Kind::Address(Address::new(first.provenance, next()))
            }
            (Shape::Offset, _) => Kind::Value(next()),
            (Shape::Address(class), _) => {
                let offset = next();
                let provenance = Provenance {
                    class,
                    base: next(),
                    length: next(),
                    number: next(),
                    columns: next(),
                    count: None,
                };
                Kind::Address(Address::new(self.add_provenance(provenance), offset))
            }
            (Shape::Token, _) => Kind::Token(None),
            (Shape::Contents, _) => Kind::Contents,
            (Shape::Poison, _) => Kind::Poison,
        }
    }

    fn is_outside(&self, cell: Cell, mark: Mark) -> bool {
        let is_outside = |value: Value| {
            value.index() < mark.values
                || matches!(self.ir.def(value), Def::Const(_) | Def::Input(_))
        };
        match cell.kind {
            Kind::Value(value) => is_outside(value),
            Kind::Address(Address {
                provenance,
                offset,
                column,
            }) => {
                (provenance.0 as usize) < mark.provenances
                    && is_outside(offset)
                    && column.is_none_or(is_outside)
            }
            Kind::Token(_) | Kind::Contents | Kind::Poison => true,
        }
    }
}
