//! A list of cells whose copies share what neither has changed.
//!
//! Every branch copies the state and compares the copies afterwards. With this list both cost what
//! the branch has touched, however many cells are alive. The top is a plain vector, and most
//! kernels have no more than that. Cells further down lie in a tree of copy-on-write chunks.

use std::ops::{Index, IndexMut};
use std::rc::Rc;

use crate::lower::cell::Cell;

/// The cells in a chunk. No built-in word takes more.
const CHUNK: usize = 16;

#[derive(Clone, Debug, Default)]
pub(crate) struct Cells {
    tree: Tree,
    /// How many cells of the tree count: whole chunks. Later ones are left over from before.
    buried: usize,
    /// Fewer than three chunks' worth, and at least one's if any cell is buried.
    top: Vec<Cell>,
}

/// Chunks are numbered from 1 as in a binary heap: the children of `n` are `2n` and `2n + 1`.
type Tree = Option<Rc<Chunk>>;

#[derive(Clone, Debug)]
struct Chunk {
    cells: [Cell; CHUNK],
    children: [Tree; 2],
}

impl Cells {
    pub fn len(&self) -> usize {
        self.buried + self.top.len()
    }

    pub fn is_empty(&self) -> bool {
        self.top.is_empty()
    }

    /// The last `count` cells, which must be no more than a built-in word takes.
    pub fn top(&self, count: usize) -> &[Cell] {
        self.top.split_at(self.top.len() - count).1
    }

    /// A copy of the cells from `start` on.
    pub fn above(&self, start: usize) -> Vec<Cell> {
        (start..self.len()).map(|index| self[index]).collect()
    }

    pub fn push(&mut self, cell: Cell) {
        self.top.push(cell);
        if self.top.len() == 3 * CHUNK {
            self.bury_chunk();
        }
    }

    pub fn pop(&mut self) -> Option<Cell> {
        let cell = self.top.pop();
        if self.buried > 0 && self.top.len() < CHUNK {
            self.raise_chunk();
        }
        cell
    }

    pub fn extend(&mut self, cells: &[Cell]) {
        for &cell in cells {
            self.push(cell);
        }
    }

    pub fn truncate(&mut self, length: usize) {
        if length < self.buried {
            self.buried = length.next_multiple_of(CHUNK);
            self.top.clear();
            self.raise_chunk();
        }
        self.top.truncate(length - self.buried);
        if self.top.len() < CHUNK {
            self.raise_chunk();
        }
    }

    pub fn clear(&mut self) {
        *self = Cells::default();
    }

    /// Removes the cells from `start` on, and gives them.
    pub fn split_off(&mut self, start: usize) -> Vec<Cell> {
        let cells = self.above(start);
        self.truncate(start);
        cells
    }

    /// Puts cells under all the others.
    pub fn prepend(&mut self, cells: &[Cell]) {
        let others = self.split_off(0);
        self.extend(cells);
        self.extend(&others);
    }

    /// Appends, in no order, the index of each cell that `other` lacks or has another cell at.
    pub fn changes_from(&self, other: &Cells, indices: &mut Vec<usize>) {
        let buried = self.buried.min(other.buried);
        compare(&self.tree, &other.tree, 1, buried / CHUNK, indices);
        let other_length = other.len();
        for index in buried..self.len() {
            if index >= other_length || !self[index].is_copy_of(&other[index]) {
                indices.push(index);
            }
        }
    }

    fn bury_chunk(&mut self) {
        let cells = *self.top.first_chunk().expect("the top is full");
        self.top.drain(..CHUNK);
        match self.subtree_mut(self.buried / CHUNK + 1) {
            Some(chunk) => Rc::make_mut(chunk).cells = cells,
            empty => {
                let children = [None, None];
                *empty = Some(Rc::new(Chunk { cells, children }));
            }
        }
        self.buried += CHUNK;
    }

    fn raise_chunk(&mut self) {
        if self.buried > 0 {
            let cells = self.chunk(self.buried / CHUNK).cells;
            self.top = [&cells[..], &self.top].concat();
            self.buried -= CHUNK;
        }
    }

    /// The bits of a chunk's number after the first spell the way to it.
    fn chunk(&self, number: usize) -> &Chunk {
        let parents_link = match number {
            1 => &self.tree,
            _ => &self.chunk(number / 2).children[number % 2],
        };
        parents_link.as_ref().expect("the chunk was buried")
    }

    /// The link to a chunk, with those above it made this list's own.
    fn subtree_mut(&mut self, number: usize) -> &mut Tree {
        match number {
            1 => &mut self.tree,
            _ => &mut self.chunk_mut(number / 2).children[number % 2],
        }
    }

    fn chunk_mut(&mut self, number: usize) -> &mut Chunk {
        let chunk = self.subtree_mut(number).as_mut();
        Rc::make_mut(chunk.expect("the chunk was buried"))
    }
}

/// Appends the indices at which the chunks from `number` down to `last` differ.
fn compare(first: &Tree, second: &Tree, number: usize, last: usize, indices: &mut Vec<usize>) {
    let (Some(first), Some(second)) = (first, second) else {
        return;
    };
    if number > last || Rc::ptr_eq(first, second) {
        return;
    }
    for offset in 0..CHUNK {
        if !first.cells[offset].is_copy_of(&second.cells[offset]) {
            indices.push((number - 1) * CHUNK + offset);
        }
    }
    for side in 0..2 {
        let (first, second) = (&first.children[side], &second.children[side]);
        compare(first, second, 2 * number + side, last, indices);
    }
}

impl Index<usize> for Cells {
    type Output = Cell;

    fn index(&self, index: usize) -> &Cell {
        match index < self.buried {
            true => &self.chunk(index / CHUNK + 1).cells[index % CHUNK],
            false => &self.top.as_slice()[index - self.buried],
        }
    }
}

impl IndexMut<usize> for Cells {
    fn index_mut(&mut self, index: usize) -> &mut Cell {
        match index < self.buried {
            true => &mut self.chunk_mut(index / CHUNK + 1).cells[index % CHUNK],
            false => &mut self.top[index - self.buried],
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::hash::mix;
    use crate::ir::Value;
    use crate::lower::cell::{Kind, Sort};

    fn cell(number: usize) -> Cell {
        Cell {
            kind: Kind::Value(Value(number as u32)),
            origin: Default::default(),
            sort: Sort::Unknown,
        }
    }

    fn kinds(cells: &[Cell]) -> Vec<Kind> {
        cells.iter().map(|cell| cell.kind).collect()
    }

    #[test]
    fn copies_behave_as_plain_vectors() {
        let mut seed = 0;
        let mut below = |limit: usize| {
            seed = mix(seed, 1);
            (seed >> 32) as usize % limit
        };
        let mut versions = vec![(Cells::default(), Vec::new())];
        for _ in 0..2000 {
            let recent = versions.len().saturating_sub(1 + below(3));
            let (mut cells, mut model) = versions[recent].clone();
            let some: Vec<Cell> = (0..below(60)).map(|_| cell(below(1000))).collect();
            match below(5) {
                0 => {
                    let length = model.len().saturating_sub(below(130));
                    let removed = cells.split_off(length);
                    assert_eq!(kinds(&removed), kinds(&model.split_off(length)));
                }
                1 => (0..below(40)).for_each(|_| {
                    assert_eq!(kinds(cells.pop().as_slice()), kinds(model.pop().as_slice()));
                }),
                2 if !model.is_empty() => {
                    let index = below(model.len());
                    (cells[index], model[index]) = (cell(1000), cell(1000));
                }
                _ => {
                    cells.extend(&some);
                    model.extend(some);
                }
            }
            assert_eq!(kinds(&cells.above(0)), kinds(&model));
            let count = model.len().min(CHUNK);
            assert_eq!(
                kinds(cells.top(count)),
                kinds(&model[model.len() - count..])
            );

            let (old_cells, old_model) = &versions[versions.len().saturating_sub(1 + below(20))];
            let mut changes = Vec::new();
            cells.changes_from(old_cells, &mut changes);
            changes.sort();
            let is_changed = |&index: &usize| {
                old_model.get(index).map(|old| old.kind) != Some(model[index].kind)
            };
            assert_eq!(changes, Vec::from_iter((0..model.len()).filter(is_changed)));
            versions.push((cells, model));
        }
        assert!(versions.iter().any(|(cells, _)| cells.buried > 16 * CHUNK));
    }
}
