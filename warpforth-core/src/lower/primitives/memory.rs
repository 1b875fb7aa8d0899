//! Words that access memory by a byte address, and what `VARIABLE`s are known to hold.

use warpforth_abi::Element;

use crate::ir::{Space, Type, Value};
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::emit::Pointer;
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::sorts::sort;
use crate::words::Operand;

impl Lowerer<'_> {
    /// A word such as `@` or `SF32!`.
    pub(super) fn access_word(
        &mut self,
        element: Element,
        is_store: bool,
        is_shared: bool,
    ) -> Step {
        let address = self.state.pop();
        let stored = is_store.then(|| self.state.pop());
        let pointer = self.code.pointer(address);
        self.checker()
            .possible_access(&pointer, element.size(), is_store)?;
        if is_shared {
            self.lint(|check| {
                check
                    .shared_access(address)
                    .filter(|finding| finding.diagnostic.is_some())
            });
        }
        self.lint(|check| check.typed_access(address, element, stored));
        // Such an access moves a whole cell unchanged.
        let keeps_sort = element == Element::I64 || Type::holding(element) == self.code.float;
        if let Some(cell) = stored {
            let value = self.code.element_value(cell, element);
            self.store(
                &pointer,
                element,
                &[value],
                Some(cell).filter(|_| keeps_sort),
            );
            return Ok(());
        }

        let value = self.code.load(&pointer, element, 1)[0];
        let mut cell = self.element_cell(value, element);
        match (
            self.contents(&pointer).filter(|_| keeps_sort),
            pointer.class.element,
        ) {
            (Some(held), _) if element.is_float() => {
                self.lint(|check| check.operand(held, Operand::Float))
            }
            (Some(held), _) => {
                cell = Cell {
                    kind: cell.kind,
                    ..held
                }
            }
            _ if element.is_float() => {}
            (None, Some(Element::F64)) if keeps_sort && self.code.float == Type::F64 => {
                cell.sort = Sort::Float
            }
            (None, half @ Some(Element::F16 | Element::Bf16)) if element.size() == 4 => {
                cell.sort = Sort::of_raw(half)
            }
            (None, declared) if self.checker().may_move_float_bits(element, declared) => {
                cell.sort = Sort::Unknown
            }
            _ => {}
        }
        self.push(cell)
    }

    /// Loads a byte of an array of any type.
    pub(super) fn load_byte(&mut self) -> Step {
        let address = self.state.pop();
        let pointer = self.code.pointer(address);
        self.checker().possible_access(&pointer, 1, false)?;
        let value = self.code.load(&pointer, Element::U8, 1)[0];
        self.push_value(value, Sort::Integer)
    }

    pub(super) fn store_byte(&mut self) -> Step {
        let [cell, address] = self.state.pop_array();
        let pointer = self.code.pointer(address);
        self.checker().possible_access(&pointer, 1, true)?;
        self.lint(|check| check.stored(cell, Element::U8));
        let value = self.code.element_value(cell, Element::U8);
        self.store(&pointer, Element::U8, &[value], None);
        Ok(())
    }

    /// The cell for an element as a register holds it.
    pub fn element_cell(&mut self, value: Value, element: Element) -> Cell {
        let value = self.code.widen_element(value, element);
        self.cell(Kind::Value(value), Sort::of(element))
    }

    /// Pushes the narrow elements that fill an I32, lowest first.
    pub(super) fn push_packed(&mut self, packed: Value, element: Element) -> Step {
        for value in self.code.ir.split_word(packed, element) {
            let cell = self.element_cell(value, element);
            self.push(cell)?;
        }
        Ok(())
    }

    /// What the `VARIABLE` at an address holds, if it is one.
    fn contents(&self, pointer: &Pointer) -> Option<Cell> {
        let position = self.names.contents.get(&pointer.class.array?)?;
        Some(self.state.variables[*position]).filter(|cell| !cell.is_poison())
    }

    /// Stores values, and notes what any `VARIABLE` then holds: the `whole` cell, if one is stored.
    pub(super) fn store(
        &mut self,
        pointer: &Pointer,
        element: Element,
        values: &[Value],
        whole: Option<Cell>,
    ) {
        self.code.store(pointer, element, values);
        if pointer
            .class
            .space
            .is_some_and(|space| space != Space::Private)
        {
            return;
        }
        let unknown = self.cell(Kind::Contents, Sort::Unknown);
        let Some(array) = pointer.class.array else {
            self.fuel.burn(self.names.contents.len());
            for &position in self.names.contents.values() {
                self.state.variables[position] = unknown;
            }
            return;
        };
        if let Some(&position) = self.names.contents.get(&array) {
            let known = whole.filter(|cell| matches!(cell.kind, Kind::Value(_)));
            self.state.variables[position] = known.map_or(unknown, |cell| Cell {
                kind: Kind::Contents,
                origin: cell.origin,
                sort: sort(&self.code, cell),
            });
        }
    }
}
