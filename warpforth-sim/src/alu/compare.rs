//! `setp`. Two numbers compare in one of four ways, and each comparison accepts some of them.

use super::function::{Function, Mode, for_float, for_integer, scalar, vector};
use crate::syntax::Opcode;
use crate::types::Type;

const LESS: u8 = 1;
const EQUAL: u8 = 2;
const GREATER: u8 = 4;
const UNORDERED: u8 = 8;

const ORDERED: &[(&str, u8)] = &[
    ("eq", EQUAL),
    ("ne", LESS | GREATER),
    ("lt", LESS),
    ("le", LESS | EQUAL),
    ("gt", GREATER),
    ("ge", GREATER | EQUAL),
];

const UNSIGNED: &[(&str, u8)] = &[
    ("lo", LESS),
    ("ls", LESS | EQUAL),
    ("hi", GREATER),
    ("hs", GREATER | EQUAL),
];

const FLOAT: &[(&str, u8)] = &[
    ("equ", UNORDERED | EQUAL),
    ("neu", UNORDERED | LESS | GREATER),
    ("ltu", UNORDERED | LESS),
    ("leu", UNORDERED | LESS | EQUAL),
    ("gtu", UNORDERED | GREATER),
    ("geu", UNORDERED | GREATER | EQUAL),
    ("num", LESS | EQUAL | GREATER),
    ("nan", UNORDERED),
];

macro_rules! holds {
    ($mode:ident, $a:ident, $b:ident) => {{
        let (less, equal, greater) = ($a < $b, $a == $b, $a > $b);
        (less & ($mode.accepts & LESS != 0))
            | (equal & ($mode.accepts & EQUAL != 0))
            | (greater & ($mode.accepts & GREATER != 0))
            | (!(less | equal | greater) & ($mode.accepts & UNORDERED != 0))
    }};
}

/// The comparison that a `setp` opcode names.
pub(crate) fn compare(opcode: &mut Opcode<'_>) -> Option<Function> {
    let ty = opcode.take_type()?;
    let further = match ty {
        _ if ty.is_float() => FLOAT,
        _ if ty.is_signed() => &[],
        _ => UNSIGNED,
    };
    let mode = Mode {
        accepts: opcode
            .take_from(ORDERED)
            .or_else(|| opcode.take_from(further))?,
        flush: ty == Type::F32 && opcode.take("ftz"),
        ..Mode::PLAIN
    };
    let function = if mode.flush {
        scalar!(mode, |a: f32, b: f32| -> bool {
            let (a, b) = (mode.flushed(a), mode.flushed(b));
            holds!(mode, a, b)
        })
    } else if ty.is_float() {
        for_float!(
            ty,
            T,
            vector!(mode, |a: T, b: T| -> bool { holds!(mode, a, b) })
        )?
    } else {
        for_integer!(
            ty,
            T,
            vector!(mode, |a: T, b: T| -> bool { holds!(mode, a, b) })
        )?
    };
    Some(function.with(mode))
}
