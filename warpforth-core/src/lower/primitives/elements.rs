//! Words that take their element type from an array's declaration.

use warpforth_abi::Element;

use crate::ir::{Binary, Space, Type, Value, vector_layout};
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::emit::{Pointer, Provenance, TABLE_ENTRY_BYTES};
use crate::lower::lowerer::{Lowerer, Step};

/// The most that one instruction moves.
const VECTOR_BYTES: u32 = 16;

/// How many indices a word takes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Index {
    Flat = 1,
    RowAndColumn = 2,
}

/// An address whose element type is known.
#[derive(Clone, Copy)]
pub(super) struct Typed {
    pub address: Address,
    pub element: Element,
    /// The distance between elements; for a table, between its entries.
    pub size: u32,
}

impl Lowerer<'_> {
    pub(super) fn element_address(&mut self, index: Index) -> Step {
        let (_, address) = self.pop_indexed(index, 1)?;
        self.push(self.cell(Kind::Address(address), Sort::Unknown))
    }

    pub(super) fn length(&mut self) -> Step {
        let cell = self.state.pop();
        let (address, size) = self.sized(cell)?;
        if let Some(axes) = self.part_axes(address) {
            let count = self.code.product(&axes.extents);
            return self.push_value(count, Sort::Integer);
        }
        let (provenance, ir) = (*self.code.provenance(address.provenance), &mut self.code.ir);
        let count = provenance
            .count
            .filter(|_| ir.bits(address.offset) == Some(0));
        let count = count.unwrap_or_else(|| {
            let bytes = ir.binary(Binary::Sub, provenance.length, address.offset);
            match size.is_power_of_two() {
                true => ir.binary_with(Binary::Sar, bytes, size.ilog2().into()),
                false => ir.binary_with(Binary::Div, bytes, size.into()),
            }
        });
        self.push_value(count, Sort::Integer)
    }

    pub(super) fn holds_floats(&mut self) -> Step {
        let cell = self.state.pop();
        self.push_flag(self.typed(cell)?.element.is_float())
    }

    pub(super) fn load_elements(&mut self, index: Index, count: u32) -> Step {
        let Typed {
            address,
            element,
            size,
        } = self.pop_element(index, count)?;
        let pointer = self.code.pointer_at(address);
        if let Some(rows) = pointer.class.rows.filter(|_| count == 1) {
            let row = self.code.table_row(&pointer, rows);
            let start = Address::new(self.code.add_provenance(row), self.code.ir.i64(0));
            return self.push(self.cell(Kind::Address(start), Sort::Unknown));
        }
        self.checker()
            .possible_access(&pointer, size * count, false)?;
        let (moved, lanes) = access_layout(&pointer, element, count);
        for start in (0..element.size() * count).step_by((moved.size() * lanes) as usize) {
            let part = self.code.advance(&pointer, start);
            for value in self.code.load(&part, moved, lanes as u8) {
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
        self.checker().index_count(index as usize, count as usize)?;
        self.expect_values_first(index, count as usize)?;
        let Typed {
            address,
            element,
            size,
        } = self.pop_element(index, count)?;
        let cells = self.state.pop_many(count as usize);
        let pointer = self.code.pointer_at(address);
        self.checker()
            .possible_access(&pointer, size * count, true)?;
        self.lint(|check| cells.iter().find_map(|&cell| check.stored(cell, element)));

        let (moved, lanes) = access_layout(&pointer, element, count);
        let values: Vec<Value> = match moved == element {
            true => cells
                .iter()
                .map(|&cell| self.code.element_value(cell, element))
                .collect(),
            false => cells
                .chunks(4 / element.size() as usize)
                .map(|group| self.code.pack_elements(group, element))
                .collect(),
        };
        for (number, group) in (0..).zip(values.chunks(lanes as usize)) {
            let part = self.code.advance(&pointer, number * lanes * moved.size());
            self.store(&part, moved, group, Some(cells[0]));
        }
        Ok(())
    }

    pub(super) fn load_raw(&mut self) -> Step {
        let Typed {
            address, element, ..
        } = self.pop_vector()?;
        let pointer = self.code.pointer_at(address);
        self.checker()
            .possible_access(&pointer, VECTOR_BYTES, false)?;
        let mut values = self.code.load(&pointer, Element::U32, 4).into_iter();
        values.try_for_each(|value| self.push_value(value, Sort::of_raw(Some(element))))
    }

    pub(super) fn store_raw(&mut self) -> Step {
        let Typed {
            address, element, ..
        } = self.pop_vector()?;
        let pointer = self.code.pointer_at(address);
        self.checker()
            .possible_access(&pointer, VECTOR_BYTES, true)?;
        let cells: [Cell; 4] = self.state.pop_array();
        if let Sort::Packed(_) = Sort::of_raw(Some(element)) {
            self.lint(|check| cells.iter().find_map(|&cell| check.packed(cell, element)));
        }
        let values = cells.map(|cell| self.code.value(cell, Type::I32));
        self.store(&pointer, Element::U32, &values, None);
        Ok(())
    }

    /// Fails on a store whose operands are in the order of C's `array[i] = x`.
    fn expect_values_first(&self, index: Index, count: usize) -> Step {
        let stack = &self.state.stack;
        let array = stack.len() - 1 - index as usize;
        if let (Kind::Address(_), Kind::Value(_)) = (stack[array - count].kind, stack[array].kind) {
            let problem = "takes the value first, then the array and the index";
            let error = self.checker().operand_error(stack[array - count], problem);
            return Err(error.help("write it as in `1.0 X GLOBAL-ID TH!`").into());
        }
        Ok(())
    }

    /// Takes an array and an index, and gives the address of `count` numbers.
    fn pop_element(&mut self, index: Index, count: u32) -> Step<Typed> {
        let (array, address) = self.pop_indexed(index, count)?;
        Ok(Typed {
            address,
            ..self.typed(array)?
        })
    }

    /// Takes an array and an index, and gives the address of a vector's bytes.
    fn pop_vector(&mut self) -> Step<Typed> {
        let array = self.state.stack[self.state.stack.len() - 2];
        let size = self.sized(array).map_or(VECTOR_BYTES, |(_, size)| size);
        self.pop_element(Index::Flat, VECTOR_BYTES.div_ceil(size))
    }

    /// Takes an array and an index. Gives the array, and the address of `count` elements.
    fn pop_indexed(&mut self, index: Index, count: u32) -> Step<(Cell, Address)> {
        self.checker().index_count(index as usize, 0)?;
        let last = self.state.pop();
        let row = (index == Index::RowAndColumn).then(|| self.state.pop());
        let array = self.state.pop();
        if array.address().is_none() && row.unwrap_or(last).address().is_some() {
            let problem = "takes the array first, then the index";
            return Err(self.checker().operand_error(array, problem).into());
        }
        let (address, size) = self.sized(array)?;
        let Address {
            provenance,
            offset,
            column,
        } = address;
        for cell in row
            .into_iter()
            .chain([last])
            .filter(|cell| cell.address().is_some())
        {
            self.lint(|check| check.address_as_number(cell, "is given an address as an index"));
        }

        if let Some(axes) = self.part_axes(address) {
            let indices: Vec<Cell> = row.into_iter().chain([last]).collect();
            return Ok((array, self.index_part(array, axes, &indices, count)?));
        }

        let (mut position, step) = (self.code.bits(last), self.code.ir.i64(size.into()));
        self.code.check_reach(provenance, position, step);
        let column = match row {
            // An address that has moved on serves as a flat array.
            None => column.filter(|_| self.code.ir.bits(position) == Some(0)),
            Some(row) => {
                let Provenance { class, columns, .. } = *self.code.provenance(provenance);
                if !class.has_columns {
                    let error = self
                        .checker()
                        .operand_error(array, "needs an array with rows");
                    return Err(error
                        .help("declare it as in `f32[ROWS,COLUMNS]`, or use `TH`")
                        .into());
                }
                let (row, row_bytes) = (self.code.bits(row), self.code.scale(columns, size));
                self.code.check_reach(provenance, row, row_bytes);
                let column = column.map_or(position, |first| self.code.plus(first, position));
                let start = self.code.ir.binary(Binary::Mul, row, columns);
                position = self.code.plus(start, position);
                // No access takes a whole struct, so none could check its column.
                if class.layout.is_some() {
                    self.code.check_axis(provenance, column, 1, columns);
                }
                class.layout.is_none().then_some(column)
            }
        };
        let bytes = self.code.scale(position, size);
        let offset = self.code.plus(offset, bytes);
        Ok((
            array,
            Address {
                provenance,
                offset,
                column,
            },
        ))
    }

    /// An address in an array of numbers.
    pub(super) fn typed(&self, cell: Cell) -> Step<Typed> {
        let (address, size) = self.sized(cell)?;
        match self.code.provenance(address.provenance).class.element {
            Some(element) => Ok(Typed {
                address,
                element,
                size,
            }),
            None => Err(self.holds_structs(cell, address).into()),
        }
    }

    /// An address in an array whose elements have one type, and the distance between them.
    pub(super) fn sized(&self, cell: Cell) -> Step<(Address, u32)> {
        let Kind::Address(address) = cell.kind else {
            let mut error = self
                .checker()
                .operand_error(cell, "needs an address in a known array");
            if self.code.constant(cell).is_none() && cell.sort != Sort::Float {
                error = error.note(
                    "an address loses its array in memory, and in arithmetic but `+` and `-`",
                );
            }
            return Err(error.into());
        };
        let class = self.code.provenance(address.provenance).class;
        let Some(size) = self.code.element_size(class) else {
            let problem = "needs one element type, but arrays of different types meet here";
            let error = self.checker().operand_error(cell, problem);
            return Err(error
                .help("use a word that names the type, such as `F32@`")
                .into());
        };
        Ok((address, class.rows.map_or(size, |_| TABLE_ENTRY_BYTES)))
    }
}

/// The type and the number of lanes of each instruction that moves `count` elements.
fn access_layout(pointer: &Pointer, element: Element, count: u32) -> (Element, u32) {
    match pointer.class.space {
        // Element by element, a private array can live in registers.
        Some(Space::Private) => (element, 1),
        _ => vector_layout(element, count.min(VECTOR_BYTES / element.size())),
    }
}
