//! Byte swaps and their like: shifts, masks and `or`s that only move whole bytes.

use super::{Idiom, Kind, Permutation, shifted_left, shifted_right};
use crate::ir::{Binary, Convert, Def, Function, Pure, Type, Value};

/// The assembler does as well with fewer operations than this for each word.
const FEWEST_OPERATIONS: u32 = 3;

/// Values that one search looks at.
const MOST_VISITS: u32 = 64;

/// For each byte of a value, lowest first: the byte of another value that it is, or `None` for zero.
type Bytes = [Option<(Value, usize)>; 8];

pub(super) fn find(function: &Function, root: Value) -> Option<Idiom> {
    let mut search = Search {
        function,
        visits: 0,
    };
    let (bytes, operations) = search.moved_bytes(root)?;
    let words = function.ty(root).width() / 32;
    if operations < FEWEST_OPERATIONS * words {
        return None;
    }
    let mut operands = Vec::new();
    let permutations = (bytes.chunks(4).take(words as usize))
        .map(|word| permutation(word, &mut operands))
        .collect::<Option<_>>()?;
    Some(Idiom {
        kind: Kind::Permute(permutations),
        operands,
    })
}

/// A byte or a half of a word with its sign extended, as a shift up and an arithmetic one down.
pub(super) fn find_signed_field(function: &Function, root: Value) -> Option<Idiom> {
    /// In a selector: fills the byte with the sign of the one that is selected.
    const SIGN: u32 = 8;
    let (raised, down) = shifted_right(function, Binary::Sar, root)?;
    let (word, up) = shifted_left(function, raised)?;
    if function.ty(root) != Type::I32 || (up | down) % 8 != 0 || up > down {
        return None;
    }
    let (first, last) = ((down - up) / 8, 3 - up / 8);
    let select = |at: u32| if first + at <= last { first + at } else { last | SIGN } << (4 * at);
    let permutation = Permutation {
        words: [Some((0, 0)), None],
        selector: (0..4).map(select).sum(),
    };
    Some(Idiom {
        kind: Kind::Permute(vec![permutation]),
        operands: vec![word],
    })
}

/// The instruction that gathers four bytes, if they come from at most two words.
fn permutation(bytes: &[Option<(Value, usize)>], operands: &mut Vec<Value>) -> Option<Permutation> {
    let (mut words, mut selector) = (Vec::new(), 0);
    for (at, byte) in bytes.iter().enumerate() {
        let word = byte.map(|(value, index)| (position_in(operands, value), index / 4));
        let index = 4 * position_in(&mut words, word) + byte.map_or(0, |(_, index)| index % 4);
        selector |= (index as u32) << (4 * at);
    }
    (words.len() <= 2).then(|| Permutation {
        words: [words[0], words.get(1).copied().flatten()],
        selector,
    })
}

/// The position of an item in a list, to which it is added if it is new.
fn position_in<T: PartialEq>(list: &mut Vec<T>, item: T) -> usize {
    let known = list.iter().position(|known| *known == item);
    known.unwrap_or_else(|| {
        list.push(item);
        list.len() - 1
    })
}

struct Search<'a> {
    function: &'a Function,
    visits: u32,
}

impl Search<'_> {
    /// A value's bytes, and how many operations move them there.
    fn bytes(&mut self, value: Value) -> (Bytes, u32) {
        let size = self.size(value);
        let own = std::array::from_fn(|at| (at < size).then_some((value, at)));
        self.moved_bytes(value).unwrap_or((own, 0))
    }

    fn moved_bytes(&mut self, value: Value) -> Option<(Bytes, u32)> {
        let function = self.function;
        let Def::Pure(op, [x, y, _]) = function.def(value) else {
            return None;
        };
        self.visits += 1;
        let whole_bytes = |(_, count): (Value, u32)| (count % 8 == 0).then_some(count as usize / 8);
        match op {
            _ if self.visits > MOST_VISITS => None,
            Pure::Binary(Binary::Or) if function.bits(y).is_none() => {
                let ((first, a), (second, b)) = (self.bytes(x), self.bytes(y));
                let are_disjoint = (0..8).all(|at| first[at].is_none() || second[at].is_none());
                let joined = std::array::from_fn(|at| first[at].or(second[at]));
                are_disjoint.then_some((joined, a + b + 1))
            }
            Pure::Binary(Binary::And) => {
                let mask = function.bits(y)?.to_le_bytes();
                let is_whole = mask.iter().all(|byte| matches!(byte, 0 | 0xFF));
                is_whole.then(|| self.picked(value, x, 1, |at| (mask[at] != 0).then_some(at)))
            }
            Pure::Binary(Binary::Mul) => {
                let count = whole_bytes(shifted_left(function, value)?)?;
                Some(self.picked(value, x, 1, |at| at.checked_sub(count)))
            }
            Pure::Binary(Binary::Shr) => {
                let count = whole_bytes(shifted_right(function, Binary::Shr, value)?)?;
                Some(self.picked(value, x, 1, |at| Some(at + count)))
            }
            Pure::Convert(Convert::ZeroExtend | Convert::Truncate, _) => {
                Some(self.picked(value, x, 0, Some))
            }
            _ => None,
        }
    }

    /// The bytes of `value`, where `source` says which of its operand's each one is.
    fn picked(
        &mut self,
        value: Value,
        operand: Value,
        cost: u32,
        source: impl Fn(usize) -> Option<usize>,
    ) -> (Bytes, u32) {
        let (size, (bytes, operations)) = (self.size(value), self.bytes(operand));
        let pick = |at| *bytes.get(source(at).filter(|_| at < size)?)?;
        (std::array::from_fn(pick), operations + cost)
    }

    fn size(&self, value: Value) -> usize {
        self.function.ty(value).width() as usize / 8
    }
}
