//! Words that take their element type from an array's declaration.

use warpforth_abi::Element;

use crate::ir::{Binary, Space, Type, Value};
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::memory::{Place, PlaceId, Pointer, TABLE_ENTRY_BYTES};
use crate::lower::stack::{Cell, Hint, Kind};
use crate::words::Sort;

/// The most that one instruction moves.
const VECTOR_BYTES: u32 = 16;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Index {
    Flat,
    RowAndColumn,
}

/// An address whose element type is known.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub place: PlaceId,
    pub offset: Value,
    pub element: Element,
    /// The distance between elements; for a table, between its entries.
    pub size: u32,
    /// The column, for an address from `AT`.
    pub column: Option<Value>,
}

impl Lowerer<'_> {
    pub(super) fn element_address(&mut self, index: Index) -> Step {
        let Typed {
            place,
            offset,
            column,
            ..
        } = self.pop_element(index)?;
        self.push(self.cell(
            Kind::Address { place, offset },
            Hint {
                column,
                sort: Sort::Unknown,
                ..self.inputs
            },
        ))
    }

    pub(super) fn length(&mut self) -> Step {
        let cell = self.pop();
        let Typed {
            place,
            offset,
            size,
            ..
        } = self.typed(cell)?;
        let place = *self.place(place);
        let count = place
            .count
            .filter(|_| self.ir.bits(offset) == Some(0))
            .unwrap_or_else(|| {
                let bytes = self.ir.binary(Binary::Sub, place.length, offset);
                self.ir.binary_with(Binary::Sar, bytes, size.ilog2().into())
            });
        self.push_result(count, Sort::Integer)
    }

    pub(super) fn load_elements(&mut self, index: Index, count: u32) -> Step {
        let Typed {
            place,
            offset,
            element,
            size,
            column,
        } = self.pop_element(index)?;
        let pointer = self.pointer_at(place, offset, column);
        if let Some(rows) = pointer.class.rows.filter(|_| count == 1) {
            let row = self.table_row(&pointer, rows);
            let kind = Kind::Address {
                place: self.add_place(row),
                offset: self.ir.i64(0),
            };
            return self.push(self.cell(
                kind,
                Hint {
                    sort: Sort::Unknown,
                    ..self.inputs
                },
            ));
        }
        self.refuse_bad_access(&pointer, size * count, false)?;
        let (moved, lanes) = vector_layout(&pointer, element, count);
        for start in (0..element.size() * count).step_by((moved.size() * lanes) as usize) {
            let part = self.advance(&pointer, start);
            for value in self.load(&part, moved, lanes as u8) {
                match moved == element {
                    true => {
                        let cell = self.element_cell(value, element);
                        self.push(cell)?;
                    }
                    false => self.push_packed(value, element)?,
                }
            }
        }
        Ok(())
    }

    pub(super) fn store_elements(&mut self, index: Index, count: u32) -> Step {
        self.expect_values_first(index, count as usize)?;
        let Typed {
            place,
            offset,
            element,
            size,
            column,
        } = self.pop_element(index)?;
        let cells = self.pop_many(count as usize);
        let pointer = self.pointer_at(place, offset, column);
        self.refuse_bad_access(&pointer, size * count, true)?;
        cells
            .iter()
            .for_each(|&cell| self.check_stored(cell, element));

        let (moved, lanes) = vector_layout(&pointer, element, count);
        let values: Vec<Value> = match moved == element {
            true => cells
                .iter()
                .map(|&cell| self.element_value(cell, element))
                .collect(),
            false => cells
                .chunks(4 / element.size() as usize)
                .map(|group| self.pack_elements(group, element))
                .collect(),
        };
        for (number, group) in (0..).zip(values.chunks(lanes as usize)) {
            let part = self.advance(&pointer, number * lanes * moved.size());
            self.store(&part, moved, group);
        }
        Ok(())
    }

    pub(super) fn load_raw(&mut self) -> Step {
        let Typed {
            place,
            offset,
            column,
            ..
        } = self.pop_element(Index::Flat)?;
        let pointer = self.pointer_at(place, offset, column);
        self.refuse_bad_access(&pointer, VECTOR_BYTES, false)?;
        let values = self.load(&pointer, Element::U32, 4);
        values
            .into_iter()
            .try_for_each(|value| self.push_result(value, Sort::Bits))
    }

    pub(super) fn store_raw(&mut self) -> Step {
        let Typed {
            place,
            offset,
            column,
            ..
        } = self.pop_element(Index::Flat)?;
        let pointer = self.pointer_at(place, offset, column);
        self.refuse_bad_access(&pointer, VECTOR_BYTES, true)?;
        let values: [Value; 4] = self.pop_array().map(|cell| self.value(cell, Type::I32));
        self.store(&pointer, Element::U32, &values);
        Ok(())
    }

    /// Fails on a store whose operands are in the order of C's `array[i] = x`.
    fn expect_values_first(&self, index: Index, count: usize) -> Step {
        let stack = &self.state.stack;
        let array = stack.len() - if index == Index::Flat { 2 } else { 3 };
        if let (Kind::Address { .. }, Kind::Value(_)) =
            (stack[array - count].kind, stack[array].kind)
        {
            let error = self.operand_error(
                stack[array - count],
                "takes the value first, then the array and the index",
            );
            return Err(error.help("write it as in `1.0 X GLOBAL-ID TH!`").into());
        }
        Ok(())
    }

    /// Takes an array and an index, and gives the element's address.
    fn pop_element(&mut self, index: Index) -> Step<Typed> {
        let last = self.pop();
        let row = (index == Index::RowAndColumn).then(|| self.pop());
        let array = self.pop();
        let typed = self
            .typed(array)
            .map_err(|stop| match row.unwrap_or(last).kind {
                Kind::Address { .. } => self
                    .operand_error(array, "takes the array first, then the index")
                    .into(),
                _ => stop,
            })?;

        let (mut position, size) = (self.bits(last), self.ir.i64(typed.size.into()));
        self.check_reach(typed.place, position, size);
        // An address that has moved on serves as a flat array.
        let mut column = typed.column.filter(|_| self.ir.bits(position) == Some(0));
        if let Some(row) = row {
            let Place { class, columns, .. } = *self.place(typed.place);
            if !class.has_columns {
                let error = self.operand_error(array, "needs an array with rows");
                return Err(error
                    .help("declare it as in `f32[ROWS,COLUMNS]`, or use `TH`")
                    .into());
            }
            let (row, row_bytes) = (self.bits(row), self.scale(columns, typed.size));
            self.check_reach(typed.place, row, row_bytes);
            let first_column = typed.column.unwrap_or_else(|| self.ir.i64(0));
            column = Some(self.plus(first_column, position));
            let start = self.ir.binary(Binary::Mul, row, columns);
            position = self.plus(start, position);
        }
        let bytes = self.scale(position, typed.size);
        Ok(Typed {
            offset: self.plus(typed.offset, bytes),
            column,
            ..typed
        })
    }

    pub(super) fn typed(&self, cell: Cell) -> Step<Typed> {
        let Kind::Address { place, offset } = cell.kind else {
            let error = self.operand_error(cell, "needs an address in a known array");
            let note = "an address loses its array in memory, and in arithmetic but `+` and `-`";
            let may_be_address = self.constant(cell).is_none() && cell.hint.sort != Sort::Float;
            return Err(if may_be_address {
                error.note(note)
            } else {
                error
            }
            .into());
        };
        let class = self.place(place).class;
        let Some(element) = class.element else {
            let error = self.operand_error(
                cell,
                "needs one element type, but arrays of different types meet here",
            );
            return Err(error
                .help("use a word that names the type, such as `F32@`")
                .into());
        };
        let size = if class.rows.is_some() {
            TABLE_ENTRY_BYTES
        } else {
            element.size()
        };
        Ok(Typed {
            place,
            offset,
            element,
            size,
            column: cell.hint.column,
        })
    }
}

/// The type and the number of lanes of each instruction that moves `count` elements.
fn vector_layout(pointer: &Pointer, element: Element, count: u32) -> (Element, u32) {
    let bytes = (element.size() * count).min(VECTOR_BYTES);
    match pointer.class.space {
        // Element by element, a private array can live in registers.
        Some(Space::Private) => (element, 1),
        _ if element.size() < 4 && bytes >= 4 => (Element::U32, bytes / 4),
        _ => (element, bytes / element.size()),
    }
}
