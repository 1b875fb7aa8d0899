//! Identities that bring pure operations to one canonical, cheap form.
//!
//! In that form a constant is the second operand, a shift left by a constant is a multiplication,
//! and the constant term of a 64-bit sum is outermost, where an address can take it as its offset.
//! Sums are narrowed to 32 bits only after that, and moving their constants would add work. Each
//! rule holds for every input, wrapping and NaN included; those that need ranges are in `prove`.

use super::{Binary, Builder, Compare, Convert, Def, Pure, Type, Unary, Value, float_bounds, fold};

/// A value that equals the operation, if there is a better one. May reorder `args` instead.
pub(super) fn simplify(b: &mut Builder, op: Pure, args: &mut [Value; 3]) -> Option<Value> {
    let commutes = match op {
        Pure::Binary(op) => op.commutes(),
        Pure::Compare(op) => matches!(op, Compare::Eq | Compare::Ne | Compare::FEq | Compare::FNe),
        _ => false,
    };
    let goes_second =
        |x: Value, y: Value| b.bits(y).is_none() && (b.bits(x).is_some() || x.0 > y.0);
    if commutes && goes_second(args[0], args[1]) {
        args.swap(0, 1);
    }
    let [x, y, z] = *args;
    match op {
        Pure::Unary(op) => unary(b, op, x),
        Pure::Binary(op) if b.ty(x).is_float() => float_binary(b, op, x, y),
        Pure::Binary(op) => match b.bits(y) {
            Some(_) => with_constant(b, op, x, y),
            None => of_variables(b, op, x, y),
        },
        Pure::Compare(op) => compare(b, op, x, y),
        Pure::Convert(op, to) => convert(b, op, to, x),
        Pure::Select => select(b, x, y, z),
        Pure::Fma => None,
    }
}

fn unary(b: &mut Builder, op: Unary, x: Value) -> Option<Value> {
    match (op, b.def(x)) {
        (Unary::Not | Unary::FNeg, Def::Pure(Pure::Unary(inner), [y, ..])) if inner == op => {
            Some(y)
        }
        (Unary::FAbs, Def::Pure(Pure::Unary(Unary::FAbs | Unary::FNeg), [y, ..])) => {
            Some(b.unary(op, y))
        }
        (Unary::Not, Def::Pure(Pure::Compare(inner), [y, z, _])) => {
            Some(b.compare(inner.inverse_when_swapped()?, z, y))
        }
        (Unary::Not, _) => push_into_choice(b, x, |b, x| b.unary(op, x)),
        _ => None,
    }
}

/// Applies an operation to both constants of a choice.
fn push_into_choice(
    b: &mut Builder,
    choice: Value,
    apply: impl Fn(&mut Builder, Value) -> Value,
) -> Option<Value> {
    let [condition, x, y] = b.choice(choice)?;
    let (x, y) = (apply(b, x), apply(b, y));
    Some(b.select(condition, x, y))
}

/// `x op y` for integers or Bools, where `y` is a constant.
fn with_constant(b: &mut Builder, op: Binary, x: Value, y: Value) -> Option<Value> {
    use Binary::*;
    let (ty, constant) = (b.ty(x), b.integer(y)?);
    let ones = b.bits(y) == Some(ty.mask());
    let shifts_all_out = !(0..i64::from(ty.width())).contains(&constant);
    match (op, constant) {
        (Add | Sub | Or | Xor | Shl | Shr | Sar | UMax, 0) | (Mul | Div | UDiv, 1) => {
            return Some(x);
        }
        (Mul | MulHi | UMulHi | And | UMin, 0) => return Some(y),
        (Rem, 1 | -1) | (URem, 1) => return Some(b.like(x, 0)),
        (Div | Rem | UDiv | URem, 0) => return None,
        (And, _) if ones => return Some(x),
        (Or, _) if ones => return Some(y),
        (Xor, _) if ones => return Some(b.unary(Unary::Not, x)),
        (Shl | Shr, _) if shifts_all_out => return Some(b.like(x, 0)),
        (Shl, _) => return Some(b.binary_with(Mul, x, 1 << constant)),
        (Sub, _) => return Some(b.binary_with(Add, x, constant.wrapping_neg())),
        (Div, -1) => return Some(b.binary_with(Mul, x, -1)),
        _ => {}
    }
    match (op, b.def(x)) {
        (_, Def::Pure(Pure::Select, _)) => push_into_choice(b, x, |b, x| b.binary(op, x, y)),
        (_, Def::Pure(Pure::Binary(inner), [p, q, _]))
            if inner == op && op.associates() && b.bits(q).is_some() =>
        {
            let joined = b.binary(op, q, y);
            Some(b.binary(op, p, joined))
        }
        (Mul, _) => scale(b, x, constant),
        (Shr, _) => match b.with_constant(Shr, x)? {
            (whole, count @ 0..64) => Some(b.binary_with(Shr, whole, count + constant)),
            _ => None,
        },
        (And, Def::Pure(Pure::Convert(Convert::ZeroExtend, _), _)) => {
            (constant as u32 == u32::MAX).then_some(x)
        }
        (And, _) if keeps_all_that_is_left(b, x, constant) => Some(x),
        (And, _) if constant > 0 => keep_low_bits(b, x, constant),
        _ => None,
    }
}

/// `x * factor`, where `x` is a sum with a constant or a field of bits.
fn scale(b: &mut Builder, x: Value, factor: i64) -> Option<Value> {
    use Binary::{Add, And, Mul, Shr};
    if let (Some((variable, term)), Type::I64) = (b.with_constant(Add, x), b.ty(x)) {
        let product = b.binary_with(Mul, variable, factor);
        return Some(b.binary_with(Add, product, term.wrapping_mul(factor)));
    }
    let (field, mask) = b.with_constant(And, x)?;
    let cleared = (!mask as u64) << factor.trailing_zeros();
    if cleared & b.ty(x).mask() == 0 {
        // The product loses those bits anyway.
        return Some(b.binary_with(Mul, field, factor));
    }
    // A field that is scaled for an address needs only be shifted less far.
    let (whole, count) = b.with_constant(Shr, field)?;
    let places = i64::from(factor.checked_ilog2()?);
    let is_field = b.ty(x) == Type::I32 && mask > 0 && (places..32).contains(&count);
    (is_field && factor.count_ones() == 1).then(|| {
        let shifted = b.binary_with(Shr, whole, count - places);
        let field_bits = mask & i64::from(u32::MAX >> count);
        b.binary_with(And, shifted, field_bits * factor)
    })
}

/// Whether `x` is a right shift, and a mask has every bit that it can leave.
fn keeps_all_that_is_left(b: &Builder, x: Value, mask: i64) -> bool {
    match b.with_constant(Binary::Shr, x) {
        Some((_, count @ 0..64)) => (b.ty(x).mask() >> count) & !(mask as u64) == 0,
        _ => false,
    }
}

/// `x & mask`, for a positive mask. A term whose low bits are zero changes no bit below them.
fn keep_low_bits(b: &mut Builder, x: Value, mask: i64) -> Option<Value> {
    let is_above = |term| {
        let factor = b.with_constant(Binary::Mul, term).map(|(_, factor)| factor);
        factor.is_some_and(|factor| lies_above(factor, mask))
    };
    if is_above(x) {
        return Some(b.like(x, 0));
    }
    let (p, q) = b.operands(Binary::Add, x)?;
    let kept = match b.integer(q) {
        Some(term) => lies_above(term, mask).then_some(p)?,
        None if is_above(q) => p,
        None => is_above(p).then_some(q)?,
    };
    Some(b.binary_with(Binary::And, kept, mask))
}

/// Whether every bit of `term` is above every bit of `mask`.
fn lies_above(term: i64, mask: i64) -> bool {
    term.trailing_zeros() >= 64 - mask.leading_zeros()
}

/// `x op y` for integers or Bools, where `y` is not a constant.
fn of_variables(b: &mut Builder, op: Binary, x: Value, y: Value) -> Option<Value> {
    use Binary::*;
    match op {
        Sub | Xor if x == y => Some(b.like(x, 0)),
        And | Or | Min | Max | UMin | UMax if x == y => Some(x),
        Add | Sub => sum(b, op, x, y),
        Xor if b.masked_by(x, y).or(b.masked_by(y, x)).is_some() => {
            without_bits(b, x, y).or_else(|| without_bits(b, y, x))
        }
        And | Or | Xor => match (b.flag_behind(x), b.flag_behind(y)) {
            (Some(p), Some(q)) => {
                let (condition, yes, no) = (b.binary(op, p, q), b.like(x, -1), b.like(x, 0));
                Some(b.select(condition, yes, no))
            }
            (Some(flag), None) if op == And => Some(zero_unless(b, flag, y)),
            (None, Some(flag)) if op == And => Some(zero_unless(b, flag, x)),
            _ if op != And => common_mask(b, op, x, y),
            _ => None,
        },
        _ => None,
    }
}

/// `(m & p) op (m & q)` as `m & (p op q)`.
fn common_mask(b: &mut Builder, op: Binary, x: Value, y: Value) -> Option<Value> {
    let (first, second) = b.operands(Binary::And, x)?;
    let shared = |(mask, p)| Some((mask, p, b.masked_by(mask, y)?));
    let (mask, p, q) = shared((first, second)).or_else(|| shared((second, first)))?;
    let joined = b.binary(op, p, q);
    Some(b.binary(Binary::And, mask, joined))
}

/// `x` without the bits of `part`, if that is `x` under a mask. Ranges see that this is at most `x`.
fn without_bits(b: &mut Builder, x: Value, part: Value) -> Option<Value> {
    let others = b.masked_by(x, part).map(|mask| b.unary(Unary::Not, mask))?;
    Some(b.binary(Binary::And, x, others))
}

fn zero_unless(b: &mut Builder, flag: Value, x: Value) -> Value {
    let zero = b.like(x, 0);
    b.select(flag, x, zero)
}

/// `x + y` or `x - y`: constant terms move outward, and a term that is added and taken cancels.
fn sum(b: &mut Builder, op: Binary, x: Value, y: Value) -> Option<Value> {
    let x_split = b.with_constant(Binary::Add, x);
    let y_split = b.with_constant(Binary::Add, y);
    if b.ty(x) == Type::I64 && (x_split.is_some() || y_split.is_some()) {
        let (x, x_term) = x_split.unwrap_or((x, 0));
        let (y, y_term) = y_split.unwrap_or((y, 0));
        let term = match op {
            Binary::Sub => x_term.wrapping_sub(y_term),
            _ => x_term.wrapping_add(y_term),
        };
        let variable = b.binary(op, x, y);
        return Some(b.binary_with(Binary::Add, variable, term));
    }
    if op == Binary::Sub {
        return b.added_to(y, x).or_else(|| without_bits(b, x, y));
    }
    match (b.operands(Binary::Sub, x), b.operands(Binary::Sub, y)) {
        (Some((kept, taken)), _) if taken == y => Some(kept),
        (_, Some((kept, taken))) if taken == x => Some(kept),
        _ => None,
    }
}

fn float_binary(b: &mut Builder, op: Binary, x: Value, y: Value) -> Option<Value> {
    let ty = b.ty(y);
    let constant = fold::float(ty, b.bits(y)?);
    let is_plain_power_of_two =
        (1e-30..1e30).contains(&constant.abs()) && constant.to_bits() << 12 == 0;
    match op {
        Binary::FMul if constant == 1.0 => Some(x),
        Binary::FAdd if constant == 0.0 && constant.is_sign_negative() => Some(x),
        Binary::FSub if constant == 0.0 && constant.is_sign_positive() => Some(x),
        Binary::FDiv if is_plain_power_of_two => {
            let reciprocal = b.float(ty, constant.recip());
            Some(b.binary(Binary::FMul, x, reciprocal))
        }
        _ => None,
    }
}

fn compare(b: &mut Builder, op: Compare, x: Value, y: Value) -> Option<Value> {
    if b.ty(x).is_float() {
        return float_bounds::never_holds(b, op, x, y).then(|| b.flag(false));
    }
    if x == y {
        return Some(b.flag(matches!(op, Compare::Eq | Compare::Le | Compare::ULe)));
    }
    match (op, b.bits(x), b.bits(y)) {
        (Compare::ULt, _, Some(0)) => return Some(b.flag(false)),
        (Compare::ULe, Some(0), _) => return Some(b.flag(true)),
        _ => {}
    }
    if b.bits(x).is_some() {
        return push_into_choice(b, y, |b, y| b.compare(op, x, y));
    }
    if let (Compare::Eq | Compare::Ne, Some(p), Some(q)) = (op, b.flag_behind(x), b.flag_behind(y))
    {
        let differ = b.binary(Binary::Xor, p, q);
        return Some(if op == Compare::Ne {
            differ
        } else {
            b.unary(Unary::Not, differ)
        });
    }
    let constant = b.integer(y)?;
    if matches!(op, Compare::Eq | Compare::Ne)
        && constant == 0
        && let Some((p, q)) = b.operands(Binary::Sub, x).or(b.operands(Binary::Xor, x))
    {
        return Some(b.compare(op, p, q));
    }
    push_into_choice(b, x, |b, x| b.compare(op, x, y))
}

fn convert(b: &mut Builder, op: Convert, to: Type, x: Value) -> Option<Value> {
    use Convert::*;
    match (op, b.def(x)) {
        (Truncate, Def::Pure(Pure::Convert(SignExtend | ZeroExtend, _), [y, ..]))
        | (Bitcast, Def::Pure(Pure::Convert(Bitcast, _), [y, ..])) => Some(y),
        (IntToFloat, Def::Pure(Pure::Convert(SignExtend, _), [y, ..])) => {
            Some(b.convert(op, to, y))
        }
        (IntToFloat | UintToFloat, Def::Pure(Pure::Convert(ZeroExtend, _), [y, ..])) => {
            Some(b.convert(UintToFloat, to, y))
        }
        // A half's conversion ignores the upper bits.
        (FromF16, _) if matches!(b.with_constant(Binary::And, x), Some((_, 0xFFFF))) => {
            let (word, _) = b.operands(Binary::And, x)?;
            Some(b.convert(op, to, word))
        }
        // Every half is an f32 too, so a copy need not convert it.
        (ToF16, Def::Pure(Pure::Convert(FromF16, _), [bits, ..])) => {
            Some(b.binary_with(Binary::And, bits, 0xFFFF))
        }
        (ToBf16, Def::Pure(Pure::Convert(Bitcast, Type::F32), [raised, ..])) => {
            let (bits, _) = b
                .with_constant(Binary::Mul, raised)
                .filter(|of| of.1 == 1 << 16)?;
            Some(b.binary_with(Binary::And, bits, 0xFFFF))
        }
        // Widening a float loses nothing, so what follows can start from the narrow one.
        (Resize, Def::Pure(Pure::Convert(Resize, Type::F64), [y, ..])) => Some(y),
        (FloatToInt | ToF16 | ToBf16, Def::Pure(Pure::Convert(Resize, Type::F64), [y, ..])) => {
            Some(b.convert(op, to, y))
        }
        (_, Def::Pure(Pure::Select, [condition, p, q])) => {
            let undoes = |arm| match (op, b.def(arm)) {
                (Truncate, Def::Pure(Pure::Convert(SignExtend | ZeroExtend, _), _)) => true,
                (Bitcast, Def::Pure(Pure::Convert(Bitcast, _), _)) => true,
                (_, def) => matches!(def, Def::Const(_)),
            };
            (undoes(p) && undoes(q)).then(|| {
                let (p, q) = (b.convert(op, to, p), b.convert(op, to, q));
                b.select(condition, p, q)
            })
        }
        _ => None,
    }
}

fn select(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    if x == y {
        return Some(x);
    }
    if let Some(truth) = b.bits(condition) {
        return Some(if truth == 0 { y } else { x });
    }
    if b.ty(x) == Type::Bool {
        return select_flags(b, condition, x, y);
    }
    // A flag keeps its form, true first, so that `flag_behind` knows it.
    match (b.integer(x), b.integer(y)) {
        (Some(-1), Some(0)) => return None,
        (Some(0), Some(-1)) => {
            let opposite = b.unary(Unary::Not, condition);
            return Some(b.select(opposite, y, x));
        }
        _ => {}
    }
    match b.def(condition) {
        Def::Pure(Pure::Unary(Unary::Not), [opposite, ..]) => Some(b.select(opposite, y, x)),
        Def::Pure(Pure::Compare(Compare::Lt | Compare::Le), [p, q, _]) if (p, q) == (x, y) => {
            Some(b.binary(Binary::Min, x, y))
        }
        Def::Pure(Pure::Compare(Compare::Lt | Compare::Le), [p, q, _]) if (p, q) == (y, x) => {
            Some(b.binary(Binary::Max, x, y))
        }
        _ => None,
    }
}

/// A choice between Bools of which one is constant is an `and` or an `or`.
fn select_flags(b: &mut Builder, condition: Value, x: Value, y: Value) -> Option<Value> {
    let (op, inverted, kept) = match (b.bits(x), b.bits(y)) {
        (_, Some(0)) => (Binary::And, false, x),
        (_, Some(_)) => (Binary::Or, true, x),
        (Some(0), _) => (Binary::And, true, y),
        (Some(_), _) => (Binary::Or, false, y),
        (None, None) => return None,
    };
    let condition = match inverted {
        true => b.unary(Unary::Not, condition),
        false => condition,
    };
    Some(b.binary(op, condition, kept))
}
