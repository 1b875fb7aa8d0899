//! Carries and borrows, which a program spells as an unsigned comparison that it adds or takes.

use super::{Idiom, Kind};
use crate::ir::{Binary, Compare, Def, Function, Pure, Value};

/// The idiom for `high + flag` or `high - flag`.
pub(super) fn find(function: &Function, op: Binary, high: Value, flag: Value) -> Option<Idiom> {
    let [condition, if_true, if_false] = function.choice(flag)?;
    let (Def::Pure(Pure::Compare(Compare::ULt), [less, more, _]), Some(unit @ (1 | -1)), Some(0)) = (
        function.def(condition),
        function.integer(if_true),
        function.integer(if_false),
    ) else {
        return None;
    };
    if function.ty(less) != function.ty(high) {
        return None;
    }
    let adds = (unit == 1) == (op == Binary::Add);
    // A sum has carried if it is less than one of its terms.
    let operands = match adds {
        true => vec![more, function.added_to(more, less)?, high],
        false => vec![less, more, high],
    };
    Some(Idiom {
        kind: Kind::Carry { adds },
        operands,
    })
}
