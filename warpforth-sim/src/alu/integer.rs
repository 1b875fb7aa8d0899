//! Integer arithmetic and bit manipulation.

use super::function::{Function, for_integer, for_type, for_word, scalar, vector};
use crate::syntax::Opcode;
use crate::types::{Class, Type};

pub(super) fn select(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    let class = ty.class();
    match opcode.name {
        "add" => for_word!(class, T, vector!(|a: T, b: T| -> T { a.wrapping_add(b) })),
        "sub" => for_word!(class, T, vector!(|a: T, b: T| -> T { a.wrapping_sub(b) })),
        "neg" => for_word!(class, T, vector!(|a: T| -> T { a.wrapping_neg() })),
        "and" => for_word!(class, T, vector!(|a: T, b: T| -> T { a & b })),
        "or" => for_word!(class, T, vector!(|a: T, b: T| -> T { a | b })),
        "xor" => for_word!(class, T, vector!(|a: T, b: T| -> T { a ^ b })),
        "not" => for_word!(class, T, vector!(|a: T| -> T { !a })),
        "min" => for_integer!(
            ty,
            T,
            vector!(|a: T, b: T| -> T { if a < b { a } else { b } })
        ),
        "max" => for_integer!(
            ty,
            T,
            vector!(|a: T, b: T| -> T { if a > b { a } else { b } })
        ),
        "abs" => for_type!(
            ty,
            T in [Type::S16 => i16, Type::S32 => i32, Type::S64 => i64],
            scalar!(|a: T| -> T { a.wrapping_abs() })
        ),
        // Division by zero is unspecified; all ones is what a GPU gives.
        "div" => for_integer!(
            ty,
            T,
            scalar!(|a: T, b: T| -> T { if b == 0 { !0 } else { a.wrapping_div(b) } })
        ),
        "rem" => for_integer!(
            ty,
            T,
            scalar!(|a: T, b: T| -> T { if b == 0 { !0 } else { a.wrapping_rem(b) } })
        ),
        "mul" | "mad" => multiply(opcode, ty),
        "shl" | "shr" => shift(opcode.name, ty),
        _ if ty.bytes() >= 4 => bits(opcode, ty),
        _ => None,
    }
}

fn multiply(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    macro_rules! high {
        ($a:ident * $b:ident) => {
            (($a as i128).wrapping_mul($b as i128) >> T::BITS) as T
        };
    }
    macro_rules! widening {
        ($narrow:ty => $wide:ty) => {
            Some(if opcode.name == "mul" {
                vector!(|a: $narrow, b: $narrow| -> $wide { a as $wide * b as $wide })
            } else {
                vector!(|a: $narrow, b: $narrow, c: $wide| -> $wide {
                    c.wrapping_add(a as $wide * b as $wide)
                })
            })
        };
    }

    let class = ty.class();
    match (opcode.name, opcode.take_any(&["lo", "hi", "wide"])?, ty) {
        ("mul", "lo", _) => for_word!(class, T, vector!(|a: T, b: T| -> T { a.wrapping_mul(b) })),
        (_, "lo", _) => for_word!(
            class,
            T,
            vector!(|a: T, b: T, c: T| -> T { a.wrapping_mul(b).wrapping_add(c) })
        ),
        ("mul", "hi", _) => for_integer!(ty, T, scalar!(|a: T, b: T| -> T { high!(a * b) })),
        (_, "hi", _) => for_integer!(
            ty,
            T,
            scalar!(|a: T, b: T, c: T| -> T { c.wrapping_add(high!(a * b)) })
        ),
        (_, _, Type::S16) => widening!(i16 => i32),
        (_, _, Type::U16) => widening!(u16 => u32),
        (_, _, Type::S32) => widening!(i32 => i64),
        (_, _, Type::U32) => widening!(u32 => u64),
        _ => None,
    }
}

/// A count past the width shifts everything out.
fn shift(name: &str, ty: Type) -> Option<Function> {
    if name == "shl" {
        for_word!(
            ty.class(),
            T,
            vector!(|a: T, n: u32| -> T { a.unbounded_shl(n) })
        )
    } else {
        for_integer!(ty, T, vector!(|a: T, n: u32| -> T { a.unbounded_shr(n) }))
    }
}

/// The instructions that exist only for 32 and 64 bits.
fn bits(opcode: &mut Opcode<'_>, ty: Type) -> Option<Function> {
    let class = ty.class();
    match opcode.name {
        "popc" => for_word!(class, T, scalar!(|a: T| -> u32 { a.count_ones() })),
        "clz" => for_word!(class, T, scalar!(|a: T| -> u32 { a.leading_zeros() })),
        "brev" => for_word!(class, T, scalar!(|a: T| -> T { a.reverse_bits() })),
        "bfe" => for_integer!(
            ty,
            T,
            scalar!(|a: T, position: u32, len: u32| -> T {
                let len = len & 0xff;
                let spare = T::BITS.saturating_sub(len);
                let field = a.unbounded_shr(position & 0xff);
                field.unbounded_shl(spare).unbounded_shr(spare)
            })
        ),
        "bfi" => for_word!(
            class,
            T,
            scalar!(|field: T, a: T, position: u32, len: u32| -> T {
                let mask = (!T::MAX.unbounded_shl(len & 0xff)).unbounded_shl(position & 0xff);
                a & !mask | field.unbounded_shl(position & 0xff) & mask
            })
        ),
        "lop3" if ty == Type::B32 => Some(scalar!(|a: u32, b: u32, c: u32, table: u32| -> u32 {
            let literal = |word: u32, is_set: u32| if is_set != 0 { word } else { !word };
            let term = |row: u32| literal(a, row & 4) & literal(b, row & 2) & literal(c, row & 1);
            let rows = (0..8).filter(|row| table >> row & 1 != 0);
            rows.fold(0, |sum, row| sum | term(row))
        })),
        "sad" => for_integer!(
            ty,
            T,
            scalar!(|a: T, b: T, c: T| -> T { c.wrapping_add(a.abs_diff(b) as T) })
        ),
        "bfind" if !ty.is_signed() => for_word!(
            class,
            T,
            scalar!(|a: T| -> u32 { a.checked_ilog2().unwrap_or(!0) })
        ),
        "dp4a" => dot_product(ty, opcode.take_type()?),
        "shf" if ty == Type::B32 => funnel_shift(opcode),
        "prmt" if ty == Type::B32 => Some(scalar!(|low: u32, high: u32, selectors: u32| -> u32 {
            permute(join(low, high), selectors)
        })),
        _ => None,
    }
}

/// The result and the carry of `a + b + carry`, or of `a - b - borrow`.
pub(crate) fn with_carry(adds: bool, class: Class) -> Option<[Function; 2]> {
    for_word!(
        class,
        T,
        match adds {
            true => [
                vector!(|a: T, b: T, carry: bool| -> T {
                    a.wrapping_add(b).wrapping_add(carry as T)
                }),
                scalar!(|a: T, b: T, carry: bool| -> bool { a > !b || a == !b && carry }),
            ],
            false => [
                vector!(|a: T, b: T, borrow: bool| -> T {
                    a.wrapping_sub(b).wrapping_sub(borrow as T)
                }),
                scalar!(|a: T, b: T, borrow: bool| -> bool { a < b || a == b && borrow }),
            ],
        }
    )
}

/// `dp4a`, whose two types say how the bytes of each factor are extended.
fn dot_product(first: Type, second: Type) -> Option<Function> {
    macro_rules! of_bytes {
        ($a:ty, $b:ty) => {
            scalar!(|a: u32, b: u32, sum: u32| -> u32 {
                let product = |at: u32| (a >> at) as $a as i32 * (b >> at) as $b as i32;
                sum.wrapping_add_signed(product(0) + product(8) + product(16) + product(24))
            })
        };
    }

    Some(match (first, second) {
        (Type::S32, Type::S32) => of_bytes!(i8, i8),
        (Type::S32, Type::U32) => of_bytes!(i8, u8),
        (Type::U32, Type::S32) => of_bytes!(u8, i8),
        (Type::U32, Type::U32) => of_bytes!(u8, u8),
        _ => return None,
    })
}

fn funnel_shift(opcode: &mut Opcode<'_>) -> Option<Function> {
    macro_rules! funnel {
        (|$pair:ident, $n:ident| $body:expr) => {
            vector!(|low: u32, high: u32, $n: u32| -> u32 {
                let $pair = join(low, high);
                $body as u32
            })
        };
    }

    let direction = opcode.take_any(&["l", "r"])?;
    Some(match (direction, opcode.take_any(&["wrap", "clamp"])?) {
        ("l", "wrap") => funnel!(|pair, n| pair << (n % 32) >> 32),
        ("l", _) => funnel!(|pair, n| pair << n.min(32) >> 32),
        (_, "wrap") => funnel!(|pair, n| pair >> (n % 32)),
        _ => funnel!(|pair, n| pair >> n.min(32)),
    })
}

#[inline(always)]
fn join(low: u32, high: u32) -> u64 {
    low as u64 | (high as u64) << 32
}

/// Each nibble of `selectors` picks one of eight bytes; its top bit asks for that byte's sign.
fn permute(bytes: u64, selectors: u32) -> u32 {
    let pick = |index: u32| {
        let selector = selectors >> (4 * index);
        let byte = (bytes >> (8 * (selector & 7))) as i8;
        (if selector & 8 == 0 { byte } else { byte >> 7 }) as u8
    };
    u32::from_le_bytes([pick(0), pick(1), pick(2), pick(3)])
}
