//! Dot products of the four bytes of two words, among the terms of a sum.

use super::{Idiom, Kind, shifted_left, shifted_right};
use crate::ir::{Binary, Function, Type, Value};

/// A longer sum keeps its earlier terms together.
const MOST_TERMS: usize = 66;

/// A word, and whether its bytes count as signed.
type Word = (Value, bool);

/// The idiom for `x + y`. `uses` has the number of uses of each value.
pub(super) fn find(function: &Function, uses: &[u32], x: Value, y: Value) -> Option<Idiom> {
    if function.ty(x) != Type::I32
        || byte_product(function, x)
            .or(byte_product(function, y))
            .is_none()
    {
        return None;
    }
    let (mut pending, mut terms) = (vec![x, y], Vec::new());
    while let Some(term) = pending.pop() {
        let is_inner = uses[term.index()] == 1 && pending.len() + terms.len() < MOST_TERMS;
        match function.operands(Binary::Add, term).filter(|_| is_inner) {
            Some((p, q)) => pending.extend([p, q]),
            None => terms.push((term, byte_product(function, term))),
        }
    }

    let (mut operands, mut signs) = (Vec::new(), Vec::new());
    let all_words: Vec<[Word; 2]> = terms.iter().filter_map(|term| Some(term.1?.0)).collect();
    for words in all_words.into_iter().rev() {
        let place = |byte| terms.iter().position(|term| term.1 == Some((words, byte)));
        if let Some(mut places) = (0..4).map(place).collect::<Option<Vec<usize>>>() {
            places.sort_unstable();
            for place in places.into_iter().rev() {
                terms.remove(place);
            }
            operands.extend(words.map(|word| word.0));
            signs.push(words.map(|word| word.1));
        }
    }
    operands.extend(terms.iter().map(|term| term.0));
    (!signs.is_empty()).then_some(Idiom {
        kind: Kind::DotProducts(signs),
        operands,
    })
}

/// The words of a product of two corresponding bytes, in order, and which byte it is.
fn byte_product(function: &Function, value: Value) -> Option<([Word; 2], u32)> {
    let (x, y) = function.operands(Binary::Mul, value)?;
    let ((first, index), (second, other_index)) = (byte(function, x)?, byte(function, y)?);
    (index == other_index).then_some(([first.min(second), first.max(second)], index))
}

/// The word that a value is one byte of, and which byte.
fn byte(function: &Function, value: Value) -> Option<(Word, u32)> {
    let from_top = |op| {
        let (raised, _) = shifted_right(function, op, value).filter(|shift| shift.1 == 24)?;
        let (word, up) = shifted_left(function, raised).unwrap_or((raised, 0));
        Some((word, 24_u32.checked_sub(up)?, op == Binary::Sar))
    };
    let masked = || {
        let (field, _) = (function.with_constant(Binary::And, value)).filter(|of| of.1 == 0xFF)?;
        let shift = shifted_right(function, Binary::Shr, field);
        let (word, down) = shift.filter(|of| of.1 % 8 == 0).unwrap_or((field, 0));
        Some((word, down, false))
    };
    let (word, bit, signed) = (from_top(Binary::Sar).or(from_top(Binary::Shr))).or_else(masked)?;
    // `prove` makes a logical shift of an arithmetic one where it knows that there is no sign.
    let mask = function
        .with_constant(Binary::And, word)
        .map_or(-1, |of| of.1);
    let signed = signed && mask & 0x8080_8080 != 0;
    (bit % 8 == 0).then_some(((word, signed), bit / 8))
}
