//! The stack in memory, for `\! stack dynamic`.
//!
//! The top of the stack stays in registers. Cells go to memory only where paths of different depths
//! meet, and come back when a word needs them. The first variable counts the cells in memory.

use warpforth_abi::Element;

use super::state::State;
use crate::ir::{Array, Binary, Compare, Space, Value};
use crate::limits;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::emit::{Emitter, Pointer};
use crate::lower::lowerer::{Lowerer, Step};

pub(crate) const UNDERFLOW: &str = "reached below the bottom of its stack";

impl State {
    /// Whether cells have gone to memory, or come back, since an earlier state.
    pub fn has_spilled_since(&self, earlier: &State) -> bool {
        self.variables[0].kind != earlier.variables[0].kind
    }
}

impl Lowerer<'_> {
    pub fn declare_dynamic_stack(&mut self) {
        let bytes = 8 * limits::DYNAMIC_STACK_CELLS as u32;
        let array = Array::local("the stack", Space::Private, Element::I64, bytes, 8);
        self.code.stack_array = Some(self.code.add_array(array));
        let zero = self.number(0);
        self.state.variables.push(zero);
    }

    /// How many cells are in memory.
    pub fn spilled(&mut self) -> Value {
        self.code.bits(self.state.variables[0])
    }

    /// Moves all but the top `kept` cells to memory.
    pub fn spill(&mut self, kept: usize) {
        let count = self.state.stack.len().saturating_sub(kept);
        if count == 0 {
            return;
        }
        self.locate();
        let start = self.spilled();
        let fits = self.code.ir.compare_with(
            Compare::Le,
            start,
            limits::DYNAMIC_STACK_CELLS - (count + kept) as i64,
        );
        self.code.require(
            fits,
            &format!(
                "overflowed its stack of {} cells",
                limits::DYNAMIC_STACK_CELLS
            ),
        );
        let cells = self.state.stack.split_off(0);
        self.state.stack.extend(&cells[count..]);
        for (position, &cell) in cells[..count].iter().enumerate() {
            let bits = self.code.bits(cell);
            self.code.store_spilled(start, position as i64, bits);
        }
        self.add_spilled(count as i64);
    }

    /// Brings cells back from memory, under those in registers.
    pub(super) fn refill(&mut self, count: usize) {
        self.locate();
        let end = self.spilled();
        let wanted = self.code.ir.i64(count as i64);
        let has_enough = self.code.ir.compare(Compare::Le, wanted, end);
        self.code.require(has_enough, UNDERFLOW);
        let mut cells = Vec::new();
        for below in 1..=count as i64 {
            let bits = self.code.load_spilled(end, -below);
            cells.push(self.cell(Kind::Value(bits), Sort::Unknown));
        }
        cells.reverse();
        self.state.stack.prepend(&cells);
        self.add_spilled(-(count as i64));
    }

    pub fn pick_from_memory(&mut self, index: Cell, moves: bool) -> Step {
        self.spill(0);
        let (above, depth) = (self.code.bits(index), self.spilled());
        let is_inside = self.code.ir.compare(Compare::ULt, above, depth);
        self.code.require(is_inside, UNDERFLOW);
        let next = self.code.ir.binary(Binary::Sub, depth, above);
        let picked = self.code.load_spilled(next, -1);
        if moves {
            self.code
                .fold_range(next, depth, Vec::new(), |this, position, none| {
                    let bits = this.load_spilled(position, 0);
                    this.store_spilled(position, -1, bits);
                    none
                });
            self.add_spilled(-1);
        }
        self.push_value(picked, Sort::Unknown)
    }

    fn add_spilled(&mut self, count: i64) {
        let old = self.spilled();
        let new = self.code.ir.binary_with(Binary::Add, old, count);
        self.state.variables[0].kind = Kind::Value(new);
    }
}

impl Emitter {
    pub fn load_spilled(&mut self, position: Value, more: i64) -> Value {
        let pointer = self.spilled_cell(position, more);
        self.load(&pointer, Element::I64, 1)[0]
    }

    fn store_spilled(&mut self, position: Value, more: i64, bits: Value) {
        let pointer = self.spilled_cell(position, more);
        self.store(&pointer, Element::I64, &[bits]);
    }

    fn spilled_cell(&mut self, position: Value, more: i64) -> Pointer {
        let position = self.ir.binary_with(Binary::Add, position, more);
        let offset = self.ir.binary_with(Binary::Mul, position, 8);
        self.pointer_into(self.stack_array.expect("the stack is dynamic"), offset)
    }
}
