//! Sets up a launch's memory and runs its blocks, one after another.

use super::header::{Declaration, Header, Role};
use super::memory::{Address, Array, Cell, Home, Party};
use super::op::Code;
use super::reduce::Combine;
use super::state::{Atomics, Machine, Position, Thread, World};
use super::{Element, Step, Stop, unspecified};
use crate::case::Arguments;

/// Operations in one launch. More would find little that a shorter launch misses.
const FUEL: u32 = 150_000;

const LONGEST_ARRAY: i64 = 1 << 14;

#[derive(Debug)]
pub(crate) struct Prediction {
    /// The memory of each declaration before the launch. A scalar is an array of one element.
    pub before: Vec<Array>,
    /// The same afterwards, if no thread faults.
    pub after: Vec<Array>,
    /// Each line on which a thread can be the first to fault.
    pub fault_lines: Vec<u32>,
    /// Whether the threads met, so that one that goes ahead may fault on a later line still.
    pub threads_met: bool,
    /// Whether the result rests on float behaviour that Vulkan does not promise.
    pub needs_ieee: bool,
}

pub(super) fn run(header: &Header, code: &Code, arguments: &Arguments) -> Step<Prediction> {
    let declared = header.declarations.iter().enumerate();
    let before = declared
        .map(|(index, each)| memory(index, each, arguments))
        .collect::<Step<Vec<Array>>>()?;
    let (grid, block) = geometry(header, arguments)?;
    let mut world = World {
        header,
        arrays: before.clone(),
        grid,
        block,
        fuel: FUEL,
        needs_ieee: false,
        atomics: Atomics::default(),
        fault_lines: Vec::new(),
        threads_met: false,
    };
    let newborn = world.newborn_thread(code, arguments)?;
    for (block_number, block_position) in (0..).zip(positions(grid)) {
        for (index, declaration) in header.declarations.iter().enumerate() {
            if declaration.role == Role::Shared {
                world.arrays[index] = before[index].clone();
                world.arrays[index].watch_for_races();
            }
        }
        let threads = (0..).zip(positions(block)).map(|(number, position)| {
            let mut thread = newborn.clone();
            let party = Party {
                block: block_number,
                thread: number,
                barriers_passed: 0,
            };
            thread.position = Position {
                thread: position,
                block: block_position,
                party,
            };
            thread
        });
        world.run_block(code, &mut threads.collect::<Vec<_>>())?;
    }
    let World {
        arrays: after,
        fault_lines,
        threads_met,
        needs_ieee,
        ..
    } = world;
    Ok(Prediction {
        before,
        after,
        fault_lines,
        threads_met,
        needs_ieee,
    })
}

impl World<'_> {
    /// A thread about to start, whose slots hold what the declared names push.
    fn newborn_thread(&mut self, code: &Code, arguments: &Arguments) -> Step<Thread> {
        let mut thread = Thread::default();
        let float = self.header.float;
        for (index, declaration) in self.header.declarations.iter().enumerate() {
            let (array, element) = (&mut self.arrays[index], declaration.element);
            if matches!(declaration.role, Role::Out | Role::InOut) {
                array.watch_for_races();
            }
            thread.slots.push(match &declaration.role {
                Role::Scalar if element.is_float() => {
                    Cell::float(float, element.decode(array.read(0, element)?.bits()?))
                }
                Role::Scalar => array.read(0, element)?,
                Role::Reduce(op) if element.is_float() => {
                    Cell::float(float, Combine::named(op)?.float_identity())
                }
                Role::Reduce(op) => Cell::Bits(Combine::named(op)?.integer_identity(element)),
                Role::Private => {
                    thread.private.push(array.clone());
                    Cell::Address(Address::start_of(Home::Private(thread.private.len() - 1)))
                }
                _ => Cell::Address(Address::start_of(Home::Launch(index))),
            });
        }
        thread.slots.extend(
            self.header
                .bound
                .iter()
                .map(|name| Cell::Bits(arguments.get(name))),
        );
        thread.slots.resize(code.slots, Cell::Unknown);
        Ok(thread)
    }

    /// Takes all the threads from one meeting to the next, until they end or one faults.
    fn run_block(&mut self, code: &Code, threads: &mut [Thread]) -> Step {
        loop {
            let mut meetings = Vec::new();
            for thread in threads.iter_mut() {
                let world = &mut *self;
                let outcome = Machine { world, thread }.run(code);
                match outcome {
                    Ok(meeting) => meetings.push(meeting.map(|word| (word, thread.next))),
                    Err(Stop::Fault) => self.fault_lines.push(code.ops[thread.next - 1].1),
                    Err(stop) => return Err(stop),
                }
            }
            self.threads_met |= meetings.iter().any(Option::is_some);
            let places = || {
                meetings
                    .iter()
                    .map(|meeting| meeting.map(|(_, place)| place))
            };
            if places().min() != places().max() {
                return unspecified("the threads of a block do not all meet");
            } else if meetings.len() < threads.len() {
                return Ok(());
            }
            match meetings[0] {
                Some((collective, _)) => collective(threads)?,
                None => {
                    return threads
                        .iter()
                        .try_for_each(|thread| self.contribute(thread));
                }
            }
        }
    }

    /// Combines a finished thread's values into the `reduce` variables.
    fn contribute(&mut self, thread: &Thread) -> Step {
        for (index, declaration) in self.header.declarations.iter().enumerate() {
            let Role::Reduce(op) = &declaration.role else {
                continue;
            };
            let (combine, element) = (Combine::named(op)?, declaration.element);
            let (old, own) = (
                self.arrays[index].read(0, element)?.bits()?,
                thread.slots[index],
            );
            let new = if element.is_float() {
                let own = self.header.float.decode(own.bits()?);
                element.encode(combine.floats(element.decode(old), own)?)
            } else {
                combine.integers(element, old, own.bits()?)?
            };
            self.arrays[index].write(0, element, Cell::Bits(new));
        }
        Ok(())
    }
}

fn memory(index: usize, declaration: &Declaration, arguments: &Arguments) -> Step<Array> {
    let Declaration {
        name,
        element,
        role,
        extents,
    } = declaration;
    let extents: Vec<i64> = extents
        .iter()
        .map(|text| extent(text, arguments))
        .collect::<Step<_>>()?;
    let length = checked_size(extents.iter().product())? as usize;
    let seed = arguments.get(&format!("{name}.data"));
    let mut array = match role {
        Role::Rows => table_of_rows(index, *element, length, seed),
        Role::Scalar if !element.is_float() => {
            Array::holding(*element, std::iter::once(arguments.get(name)))
        }
        Role::Shared => Array::unwritten(*element, length),
        Role::Private | Role::Out => Array::holding(*element, std::iter::repeat_n(0, length)),
        Role::Table(items) => Array::holding(*element, items.iter().copied()),
        _ => Array::holding(*element, element.data(seed).take(length)),
    };
    array.columns = extents.last().copied().unwrap_or(1);
    array.is_argument = matches!(role, Role::In | Role::Out | Role::InOut);
    array.is_writable = !matches!(role, Role::In | Role::Rows | Role::Table(_));
    array.skew = arguments.get(&format!("{name}.skew")) as usize % 16 * array.element.size() % 16;
    Ok(array)
}

/// The memory of the declaration with this index, a `T[][]` whose rows have various lengths.
fn table_of_rows(index: usize, element: Element, count: usize, seed: i64) -> Array {
    let mut table = Array::unwritten(Element::CELL, count);
    for (row, length) in Element::CELL.data(seed & !3).take(count).enumerate() {
        let items = element.data(seed + row as i64).take(length as usize);
        let mut array = Array::holding(element, items);
        (array.is_argument, array.is_writable) = (true, false);
        table.rows.push(array);
        let start = Address::start_of(Home::Row(index, row));
        table.write(
            row * Element::CELL.size(),
            Element::CELL,
            Cell::Address(start),
        );
    }
    table
}

/// The grid and the block.
fn geometry(header: &Header, arguments: &Arguments) -> Step<([i64; 3], [i64; 3])> {
    let (mut grid, mut block) = ([1; 3], [1; 3]);
    if header.threads.is_empty() {
        (grid, block) = (
            arguments.axes("grid"),
            header.block.unwrap_or(arguments.axes("block")),
        );
    }
    for (size, text) in grid.iter_mut().zip(&header.threads) {
        *size = extent(text, arguments)?;
    }
    checked_size(grid.into_iter().chain(block).fold(1, i64::saturating_mul))?;
    Ok((grid, block))
}

fn extent(text: &str, arguments: &Arguments) -> Step<i64> {
    let factor = |word: &str| checked_size(word.parse().unwrap_or_else(|_| arguments.get(word)));
    let product = |term: &str| term.split('*').map(factor).product::<Step<i64>>();
    checked_size(text.split('+').map(product).sum::<Step<i64>>()?)
}

fn checked_size(size: i64) -> Step<i64> {
    match size {
        0..=LONGEST_ARRAY => Ok(size),
        _ => unspecified("a size is negative or too large"),
    }
}

/// Every position within these sizes, in row-major order.
fn positions([width, height, depth]: [i64; 3]) -> impl Iterator<Item = [i64; 3]> {
    (0..width * height * depth).map(move |n| [n % width, n / width % height, n / width / height])
}
