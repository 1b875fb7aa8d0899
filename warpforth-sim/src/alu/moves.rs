//! Instructions that move bits, and those on predicates.

use super::function::{Function, Mode, for_word, scalar, vector, wrong_arity};
use crate::lanes::Mask;
use crate::registers::{Registers, Slot};
use crate::types::{Class, Type};

/// The [`Function`] that runs a closure once on whole predicate registers.
macro_rules! on_masks {
    (|$($arg:ident),*| $body:expr) => {{
        fn run(registers: &mut Registers, slots: &[Slot], _: &Mode, lanes: Mask) {
            let &[output, $($arg),*] = slots else { wrong_arity() };
            $(let $arg = *registers.row::<Mask>($arg);)*
            registers.write::<Mask>(output, &$body, lanes);
        }
        Function::new(run, Type::Pred, &[Type::Pred; [$(stringify!($arg)),*].len()])
    }};
}

/// `mov`
pub(crate) fn copy(class: Class) -> Function {
    for_word!(class, T, vector!(|a: T| -> T { a })).unwrap_or(on_masks!(|a| a))
}

/// `selp`
pub(super) fn choose(class: Class) -> Option<Function> {
    for_word!(
        class,
        T,
        vector!(|a: T, b: T, p: bool| -> T { if p { a } else { b } })
    )
}

/// `and`, `or` or `xor` of predicates.
pub(crate) fn logic(name: &str) -> Option<Function> {
    Some(match name {
        "and" => on_masks!(|a, b| a & b),
        "or" => on_masks!(|a, b| a | b),
        "xor" => on_masks!(|a, b| a ^ b),
        _ => return None,
    })
}

/// `not` of a predicate.
pub(crate) fn not() -> Function {
    on_masks!(|a| !a)
}

/// Addition of addresses.
pub(crate) fn add_wide() -> Function {
    vector!(|a: u64, b: u64| -> u64 { a.wrapping_add(b) })
}

/// `mov d, {a, b, …}`, lowest part first.
pub(crate) fn pack(whole: Type, parts: usize) -> Option<Function> {
    Some(match (whole, parts) {
        (Type::B32, 2) => vector!(|a: u16, b: u16| -> u32 { a as u32 | (b as u32) << 16 }),
        (Type::B64, 2) => vector!(|a: u32, b: u32| -> u64 { a as u64 | (b as u64) << 32 }),
        (Type::B64, 4) => scalar!(|a: u16, b: u16, c: u16, d: u16| -> u64 {
            a as u64 | (b as u64) << 16 | (c as u64) << 32 | (d as u64) << 48
        }),
        _ => return None,
    })
}

/// One part of `mov {a, b, …}, s`: the bits from a given position up.
pub(crate) fn unpack(whole: Class) -> Option<Function> {
    for_word!(
        whole,
        T,
        vector!(|a: T, position: u32| -> u32 { a.wrapping_shr(position) as _ })
    )
}
