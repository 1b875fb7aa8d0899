//! Arrays: their bytes, what is known of them, and which threads have used them.

use std::collections::BTreeMap;
use std::ops::Range;

use super::{Element, Step, Stop, unspecified};

/// Bytes on each side of an argument that belong to no array.
pub(crate) const MARGIN: usize = 64;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Address {
    pub home: Home,
    pub offset: i64,
    /// Whether it has been through memory, so that a compiler need not know its array.
    pub was_stored: bool,
}

/// An index into the launch's arrays or into the thread's own, or a row of one of the former.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Home {
    Launch(usize),
    Private(usize),
    Row(usize, usize),
}

impl Address {
    pub fn start_of(home: Home) -> Address {
        Address {
            home,
            offset: 0,
            was_stored: false,
        }
    }

    pub fn plus(self, bytes: i64) -> Address {
        Address {
            offset: self.offset.wrapping_add(bytes),
            ..self
        }
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Array {
    pub element: Element,
    pub bytes: Vec<u8>,
    /// How many bytes past a multiple of 16 it starts.
    pub skew: usize,
    /// The end of the furthest access, in bytes.
    pub reach: usize,
    /// The arrays that a `T[][]` points to.
    pub rows: Vec<Array>,
    pub(super) columns: i64,
    pub(super) is_writable: bool,
    pub(super) is_argument: bool,
    is_known: Vec<bool>,
    /// Stored cells whose bits are not known, by their offset.
    opaque: BTreeMap<usize, (Element, Cell)>,
    /// For each byte, if several threads can write the array.
    history: Vec<[Option<Party>; 3]>,
}

impl Array {
    pub(super) fn holding(element: Element, items: impl Iterator<Item = i64>) -> Array {
        let bytes: Vec<u8> = items
            .flat_map(|bits| bits.to_le_bytes().into_iter().take(element.size()))
            .collect();
        Array {
            element,
            is_known: vec![true; bytes.len()],
            bytes,
            skew: 0,
            reach: 0,
            rows: Vec::new(),
            columns: 1,
            is_writable: true,
            is_argument: false,
            opaque: BTreeMap::new(),
            history: Vec::new(),
        }
    }

    pub(super) fn unwritten(element: Element, length: usize) -> Array {
        let mut array = Array::holding(element, std::iter::repeat_n(0, length));
        array.is_known.fill(false);
        array
    }

    pub(super) fn watch_for_races(&mut self) {
        self.history = vec![[None; 3]; self.bytes.len()];
    }

    /// The first byte of `actual` that cannot be what the program left.
    pub fn first_difference(&self, actual: &[u8]) -> Option<usize> {
        let is_wrong = |offset: usize| match self.opaque.get(&offset) {
            Some(&(element, Cell::Nan)) if element.is_float() => !element
                .decode(little_endian(&actual[offset..][..element.size()]))
                .is_nan(),
            Some(&(element, Cell::Between(low, high))) => {
                let number = element.decode(little_endian(&actual[offset..][..element.size()]));
                !(low..=high).contains(&number)
            }
            _ => self.is_known[offset] && self.bytes[offset] != actual[offset],
        };
        (0..self.bytes.len()).find(|&offset| is_wrong(offset))
    }

    /// Checks an access, and gives its bytes.
    pub(super) fn admit(
        &mut self,
        address: Address,
        size: usize,
        usage: Usage,
    ) -> Step<Range<usize>> {
        let (offset, length) = (address.offset, self.bytes.len() as i64);
        if !(0..=length - size as i64).contains(&offset) {
            let margin = MARGIN as i64;
            let is_beside = (-margin..length + margin).contains(&offset) && self.is_argument;
            return match address.was_stored && !is_beside {
                true => unspecified("a stored address may have strayed into another array"),
                false => Err(Stop::Fault),
            };
        }
        if usage.kind != Kind::Read && !self.is_writable {
            return unspecified("a read-only array is written");
        }
        let range = offset as usize..offset as usize + size;
        self.reach = self.reach.max(range.end);
        if !(self.skew + range.start).is_multiple_of(size) {
            return Err(Stop::Fault);
        }
        for history in self.history.get_mut(range.clone()).unwrap_or_default() {
            usage.record(history)?;
        }
        Ok(range)
    }

    pub(super) fn read(&self, offset: usize, element: Element) -> Step<Cell> {
        let range = offset..offset + element.size();
        match self.opaque.get(&offset) {
            Some(&(stored, cell)) if stored == element => Ok(cell),
            _ if self.is_known[range.clone()].contains(&false) => {
                unspecified("memory is read whose bits are not known")
            }
            _ => Ok(Cell::Bits(
                element.extend(little_endian(&self.bytes[range])),
            )),
        }
    }

    pub(super) fn write(&mut self, offset: usize, element: Element, cell: Cell) {
        let range = offset..offset + element.size();
        self.opaque
            .retain(|&at, (stored, _)| at >= range.end || at + stored.size() <= offset);
        self.is_known[range.clone()].fill(matches!(cell, Cell::Bits(_)));
        let opaque = match cell {
            Cell::Bits(bits) => {
                return self.bytes[range].copy_from_slice(&bits.to_le_bytes()[..element.size()]);
            }
            Cell::Address(address) if element == Element::CELL => Cell::Address(Address {
                was_stored: true,
                ..address
            }),
            Cell::Nan if element.is_float() || element == Element::CELL => cell,
            Cell::Between(low, _) if element.is_float() => {
                // A report shows this as the expected number.
                let bytes = element.encode(low).to_le_bytes();
                self.bytes[range].copy_from_slice(&bytes[..element.size()]);
                cell
            }
            _ => Cell::Unknown,
        };
        self.opaque.insert(offset, (element, opaque));
    }
}

pub(crate) fn little_endian(bytes: &[u8]) -> i64 {
    bytes
        .iter()
        .rev()
        .fold(0, |bits, &byte| bits << 8 | i64::from(byte))
}

/// A thread between two barriers.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Party {
    pub block: u32,
    pub thread: u16,
    pub barriers_passed: u16,
}

impl Party {
    /// Stands for any two threads.
    const SEVERAL: u16 = u16::MAX;

    fn is_unordered_with(self, later: Party) -> bool {
        let is_same_phase = self.barriers_passed == later.barriers_passed;
        self.block != later.block || (is_same_phase && self.thread != later.thread)
    }
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Kind {
    Read,
    Write,
    Atomic,
}

#[derive(Clone, Copy)]
pub(super) struct Usage {
    pub kind: Kind,
    pub party: Party,
}

impl Usage {
    /// For each kind of access, a byte's history keeps the party that races with the most others.
    fn record(self, history: &mut [Option<Party>; 3]) -> Step {
        for kind in [Kind::Read, Kind::Write, Kind::Atomic] {
            let conflicts = kind != self.kind || kind == Kind::Write;
            let earlier = history[kind as usize];
            if conflicts && earlier.is_some_and(|party| party.is_unordered_with(self.party)) {
                return unspecified("threads race");
            }
        }
        match &mut history[self.kind as usize] {
            Some(earlier) if earlier.is_unordered_with(self.party) => {
                earlier.thread = Party::SEVERAL;
            }
            entry => *entry = Some(self.party),
        }
        Ok(())
    }
}

/// A cell, as far as the language says what it holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Cell {
    Bits(i64),
    /// Some NaN or other.
    Nan,
    /// Some float from the first to the second, as an inexact word leaves.
    Between(f64, f64),
    Address(Address),
    /// An execution token: where the word's code starts.
    Token(usize),
    Unknown,
}

impl Cell {
    pub fn bits(self) -> Step<i64> {
        match self {
            Cell::Bits(bits) => Ok(bits),
            Cell::Between(..) => unspecified("the last digits of an inexact float matter"),
            _ => unspecified("the bits of an address, a NaN or an unknown cell are used"),
        }
    }

    pub fn address(self) -> Step<Address> {
        match self {
            Cell::Address(address) => Ok(address),
            _ => unspecified("a number is used as an address"),
        }
    }

    pub fn plus(self, addend: i64) -> Step<Cell> {
        match self {
            Cell::Address(address) => Ok(Cell::Address(address.plus(addend))),
            _ => Ok(Cell::Bits(self.bits()?.wrapping_add(addend))),
        }
    }
}
