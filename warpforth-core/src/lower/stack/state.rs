//! The cells of one path through the code.

use std::ops::{Index, IndexMut};

use super::cells::Cells;
use crate::lower::cell::{Cell, Kind};

/// It is cheap to copy. A cell's position counts the variables, the return stack and the stack.
#[derive(Clone, Debug, Default)]
pub(crate) struct State {
    /// Everything that `TO` can set, and the depth of the stack in memory if there is one.
    pub variables: Cells,
    pub returns: Cells,
    pub stack: Cells,
    /// Changes when an error makes the depth doubtful. Only paths of one epoch are compared.
    pub epoch: u32,
    /// Whether an error has hidden what lies below `stack`.
    pub is_lost: bool,
}

impl State {
    pub fn len(&self) -> usize {
        self.variables.len() + self.returns.len() + self.stack.len()
    }

    /// The top cell, which `need` must have vouched for.
    pub fn pop(&mut self) -> Cell {
        self.stack.pop().expect("the depth was checked")
    }

    /// The top cells, bottom first.
    pub fn pop_array<const N: usize>(&mut self) -> [Cell; N] {
        let cells = self.stack.top(N).try_into().expect("the slice has N cells");
        self.stack.truncate(self.stack.len() - N);
        cells
    }

    pub fn pop_many(&mut self, count: usize) -> Vec<Cell> {
        self.stack.split_off(self.stack.len() - count)
    }

    /// Gives the new variable's position.
    pub fn add_variable(&mut self, cell: Cell) -> usize {
        self.variables.push(cell);
        self.variables.len() - 1
    }

    /// After an error about the order of the cells, spoils those near the top, to spare another.
    pub fn spoil_top(&mut self) {
        const NEAR: usize = 8;
        for position in self.stack.len().saturating_sub(NEAR)..self.stack.len() {
            if matches!(self.stack[position].kind, Kind::Value(_)) {
                self.stack[position].kind = Kind::Poison;
            }
        }
    }

    pub fn is_as_deep_as(&self, other: &State) -> bool {
        self.stack.len() == other.stack.len() && self.returns.len() == other.returns.len()
    }

    /// Appends, in no order, the position of each cell that is not as it was in `earlier`.
    pub fn changes_from(&self, earlier: &State, positions: &mut Vec<usize>) {
        let mut start = 0;
        for (cells, earlier) in [
            (&self.variables, &earlier.variables),
            (&self.returns, &earlier.returns),
            (&self.stack, &earlier.stack),
        ] {
            let known = positions.len();
            cells.changes_from(earlier, positions);
            for index in &mut positions[known..] {
                *index += start;
            }
            start += cells.len();
        }
    }
}

impl Index<usize> for State {
    type Output = Cell;

    fn index(&self, position: usize) -> &Cell {
        let (variables, returns) = (self.variables.len(), self.returns.len());
        if position < variables {
            &self.variables[position]
        } else if position < variables + returns {
            &self.returns[position - variables]
        } else {
            &self.stack[position - variables - returns]
        }
    }
}

impl IndexMut<usize> for State {
    fn index_mut(&mut self, position: usize) -> &mut Cell {
        let (variables, returns) = (self.variables.len(), self.returns.len());
        if position < variables {
            &mut self.variables[position]
        } else if position < variables + returns {
            &mut self.returns[position - variables]
        } else {
            &mut self.stack[position - variables - returns]
        }
    }
}
