//! Words that address, read and write memory.

use super::Element::{self, Brain, Float, Signed, Unsigned};
use super::memory::{Address, Array, Cell, Home, Kind, Usage};
use super::op::{Op, Primitive};
use super::state::Machine;
use super::{Step, Stop, unspecified};

pub(super) fn word(name: &str) -> Option<Op> {
    let access = |prefix: &str| element(prefix).or_else(|| element(prefix.strip_prefix('S')?));
    let load = || access(name.strip_suffix('@')?).map(|element| Op::Load(Some(element)));
    let store = || access(name.strip_suffix('!')?).map(|element| Op::Store(Some(element)));
    match name {
        // Taken for plain accesses, these are set aside wherever the order of threads would matter.
        "(@)" | "ATOMIC@" => Some(Op::Load(None)),
        "(!)" | "ATOMIC!" => Some(Op::Store(None)),
        _ => primitive(name)
            .map(Op::Primitive)
            .or_else(load)
            .or_else(store),
    }
}

/// The element of the words that are spelled with this before `@` or `!`.
fn element(prefix: &str) -> Option<Element> {
    Some(match prefix {
        "" => Element::CELL,
        "C" => Unsigned(1),
        "F" => Float(8),
        "HF" => Float(2),
        "BF" => Brain,
        _ => Element::named(&prefix.to_lowercase())?,
    })
}

fn primitive(name: &str) -> Option<Primitive> {
    Some(match name {
        "TH" => index,
        "AT" => |m| {
            let [array, row, column] = m.pops()?;
            let columns = m.array(array.address()?).columns;
            // Only `AT@` and `AT!` are generated, so the column is checked at once.
            let row_start = row.bits()?.checked_mul(columns);
            let (Some(row_start), true) = (row_start, (0..columns).contains(&column.bits()?))
            else {
                return Err(Stop::Fault);
            };
            m.thread.stack.extend([array, column.plus(row_start)?]);
            index(m)
        },
        "LENGTH" => |m| {
            let address = m.pop()?.address()?;
            let array = m.array(address);
            let length = array.bytes.len() / array.element.size();
            match address.offset {
                0 => m.push_integer(length as i64),
                _ => unspecified("the length of a part of an array is asked for"),
            }
        },
        "TH2@" => |m| index(m).and_then(|()| m.load(None, 2)),
        "TH4@" => |m| index(m).and_then(|()| m.load(None, 4)),
        "TH8@" => |m| index(m).and_then(|()| m.load(None, 8)),
        "TH2!" => |m| index(m).and_then(|()| m.store(None, 2)),
        "TH4!" => |m| index(m).and_then(|()| m.store(None, 4)),
        "TH8!" => |m| index(m).and_then(|()| m.store(None, 8)),
        "FILL" => fill,
        "MOVE" => copy,
        "FENCE" => |_| Ok(()),
        _ => return None,
    })
}

impl Machine<'_, '_> {
    /// Reads consecutive elements in one access. With no element given, the array's is meant.
    pub fn load(&mut self, element: Option<Element>, lanes: usize) -> Step {
        let address = self.pop()?.address()?;
        let element = element.unwrap_or(self.array(address).element);
        for offset in self.admit(address, element, lanes, Kind::Read)? {
            match self.array(address).read(offset, element)? {
                Cell::Bits(bits) if element.is_float() => self.push_float(element.decode(bits))?,
                Cell::Between(low, high) => {
                    self.push(Cell::between(self.world.header.float, [low, high]))?;
                }
                cell => self.push(cell)?,
            }
        }
        Ok(())
    }

    pub fn store(&mut self, element: Option<Element>, lanes: usize) -> Step {
        let address = self.pop()?.address()?;
        let element = element.unwrap_or(self.array(address).element);
        for offset in self.admit(address, element, lanes, Kind::Write)?.rev() {
            let cell = match element.is_float() {
                true => self.pop_rounded(self.world.header.float, element)?,
                false => self.pop()?,
            };
            self.array(address).write(offset, element, cell);
        }
        Ok(())
    }

    /// Checks an access, and gives each lane's offset.
    pub fn admit(
        &mut self,
        address: Address,
        element: Element,
        lanes: usize,
        kind: Kind,
    ) -> Step<impl DoubleEndedIterator<Item = usize> + use<>> {
        let usage = Usage {
            kind,
            party: self.thread.position.party,
        };
        let bytes = self
            .array(address)
            .admit(address, lanes * element.size(), usage)?;
        Ok(bytes.step_by(element.size()))
    }

    pub fn array(&mut self, address: Address) -> &mut Array {
        match address.home {
            Home::Launch(index) => &mut self.world.arrays[index],
            Home::Private(index) => &mut self.thread.private[index],
            Home::Row(table, row) => &mut self.world.arrays[table].rows[row],
        }
    }
}

/// Whether an index may lead this many bytes from its array without a fault.
pub(super) fn is_in_reach(offset: i64) -> bool {
    offset.unsigned_abs() <= 1 << 56
}

fn index(machine: &mut Machine) -> Step {
    let [array, index] = machine.pops()?;
    let size = machine.array(array.address()?).element.size();
    let offset = index
        .bits()?
        .checked_mul(size as i64)
        .filter(|&offset| is_in_reach(offset));
    machine.push(array.plus(offset.ok_or(Stop::Fault)?)?)
}

fn fill(machine: &mut Machine) -> Step {
    let [to, count, byte] = machine.pops()?;
    for offset in 0..byte_count(count)? {
        machine.thread.stack.extend([byte, to.plus(offset)?]);
        machine.store(Some(Signed(1)), 1)?;
    }
    Ok(())
}

fn copy(machine: &mut Machine) -> Step {
    let [from, to, count] = machine.pops()?;
    for offset in 0..byte_count(count)? {
        machine.push(from.plus(offset)?)?;
        machine.load(Some(Signed(1)), 1)?;
    }
    for offset in (0..byte_count(count)?).rev() {
        machine.push(to.plus(offset)?)?;
        machine.store(Some(Signed(1)), 1)?;
    }
    Ok(())
}

fn byte_count(cell: Cell) -> Step<i64> {
    match cell.bits()? {
        count @ 0.. => Ok(count),
        _ => unspecified("a count of bytes is negative"),
    }
}
