//! The loop that runs a thread's code, and the use of its stacks.

use std::cmp::Ordering;

use super::memory::{Address, Array, Cell, Home};
use super::op::{Code, Collective, Op};
use super::state::Machine;
use super::{Element, Step, Stop, malformed, unspecified};

impl Machine<'_, '_> {
    /// Runs to the end of the body, or to a word at which threads meet.
    pub fn run(&mut self, code: &Code) -> Step<Option<Collective>> {
        loop {
            let Some(fuel) = self.world.fuel.checked_sub(1) else {
                return unspecified("the launch runs for too long");
            };
            self.world.fuel = fuel;
            let op = code.ops[self.thread.next].0;
            self.thread.next += 1;
            match op {
                Op::Push(cell) => self.thread.stack.push(cell),
                Op::Primitive(primitive) => primitive(self)?,
                Op::Load(element) => self.load(element, 1)?,
                Op::Store(element) => self.store(element, 1)?,
                Op::Get(slot) => self.thread.stack.push(self.thread.slots[slot]),
                Op::Set(slot) => self.assign(slot)?,
                Op::Variable(slot) => {
                    let home = Home::Private(self.thread.private.len());
                    self.thread.private.push(Array::unwritten(Element::CELL, 1));
                    self.thread.slots[slot] = Cell::Address(Address::start_of(home));
                }
                Op::Convert { depth, register } => self.convert(depth, register)?,
                Op::Meet(collective) => return Ok(Some(collective)),
                Op::Call(start) => self.call(start),
                Op::Return => match self.thread.calls.pop() {
                    Some(caller) => self.thread.next = caller,
                    None => return Ok(None),
                },
                Op::Jump(target) => self.thread.next = target,
                Op::JumpIfZero(target) => {
                    if self.integer()? == 0 {
                        self.thread.next = target;
                    }
                }
                Op::Do { skips, end } => self.enter_loop(skips, end)?,
                Op::Loop(start) => self.step_loop(start)?,
            }
        }
    }

    pub fn call(&mut self, start: usize) {
        self.thread.calls.push(self.thread.next);
        self.thread.next = start;
    }

    fn assign(&mut self, slot: usize) -> Step {
        let cell = self.pop()?;
        if let (Some(declaration), Cell::Bits(bits)) =
            (self.world.header.declarations.get(slot), cell)
            && !declaration.element.is_float()
            && declaration.element.extend(bits) != bits
        {
            return unspecified("a parameter is set to a number outside its type");
        }
        self.thread.slots[slot] = cell;
        Ok(())
    }

    fn enter_loop(&mut self, skips: fn(Ordering) -> bool, end: usize) -> Step {
        let [limit, index] = self.pops()?;
        let (limit_number, index_number) = comparable(limit, index)?;
        if skips(index_number.cmp(&limit_number)) {
            self.thread.next = end;
        } else {
            self.thread
                .loops
                .push((index, index_number.wrapping_sub(limit_number)));
        }
        Ok(())
    }

    fn step_loop(&mut self, start: usize) -> Step {
        let step = self.integer()?;
        let (index, distance) = taken(self.thread.loops.pop())?;
        let crosses_limit = (distance < 0) != (i128::from(distance) + i128::from(step) < 0);
        if !crosses_limit {
            self.thread
                .loops
                .push((index.plus(step)?, distance.wrapping_add(step)));
            self.thread.next = start;
        }
        Ok(())
    }

    pub fn pop(&mut self) -> Step<Cell> {
        taken(self.thread.stack.pop())
    }

    /// The top cells, deepest first.
    pub fn pops<const N: usize>(&mut self) -> Step<[Cell; N]> {
        let cells = *taken(self.thread.stack.last_chunk())?;
        self.thread.stack.truncate(self.thread.stack.len() - N);
        Ok(cells)
    }

    pub fn integer(&mut self) -> Step<i64> {
        self.pop()?.bits()
    }

    /// The top integers, deepest first.
    pub fn integers<const N: usize>(&mut self) -> Step<[i64; N]> {
        let mut numbers = [0; N];
        for number in numbers.iter_mut().rev() {
            *number = self.integer()?;
        }
        Ok(numbers)
    }

    pub fn push(&mut self, cell: Cell) -> Step {
        self.thread.stack.push(cell);
        Ok(())
    }

    pub fn push_integer(&mut self, number: i64) -> Step {
        self.push(Cell::Bits(number))
    }

    pub fn push_flag(&mut self, truth: bool) -> Step {
        self.push_integer(-i64::from(truth))
    }
}

/// Numbers that compare and subtract as two cells do: integers, or addresses in one array.
pub(super) fn comparable(a: Cell, b: Cell) -> Step<(i64, i64)> {
    let is_near = |address: Address| (0..1 << 20).contains(&address.offset);
    match (a, b) {
        (Cell::Address(a), Cell::Address(b)) if a.home == b.home && is_near(a) && is_near(b) => {
            Ok((a.offset, b.offset))
        }
        _ => Ok((a.bits()?, b.bits()?)),
    }
}

pub(super) fn taken<T>(top: Option<T>) -> Result<T, Stop> {
    top.map_or_else(|| malformed("a stack underflows"), Ok)
}
