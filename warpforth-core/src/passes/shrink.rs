//! Computes in 32 bits every 64-bit value whose upper half nothing uses.
//!
//! The low half of a sum, a product or a bitwise operation depends only on its operands' low
//! halves, so this needs no ranges: it spreads back from the truncations that `narrow` leaves.

use super::rewrite::Joins;
use super::{Context, Flow, Rewriter};
use crate::analysis::{for_each_flow, paired_with};
use crate::ir::{Binary, Convert, Def, Function, Inst, Op, Pure, Type, Unary, Value};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    let is_wide = wide_values(&function);
    let mut types = vec![None; function.value_count()];
    for_each_flow(&function, &mut |target, _| {
        if function.ty(target) == Type::I64 && !is_wide[target.index()] {
            types[target.index()] = Some(Type::I32);
        }
    });
    let mut pass = Joins::new(&function, types, |rw: &mut Rewriter, inst: &Inst| {
        in_32_bits(rw, inst, &is_wide)
    });
    Rewriter::new(&function, context.rules).run(&mut pass)
}

/// Whether the low half of an instruction's only result follows from its operands' low halves.
fn keeps_halves_apart(function: &Function, inst: &Inst) -> bool {
    use Binary::{Add, And, Mul, Or, Shl, Sub, Xor};
    match inst.op {
        Op::Pure(
            Pure::Binary(Add | Sub | Mul | And | Or | Xor) | Pure::Unary(Unary::Not) | Pure::Select,
        )
        | Op::Shuffle(_) => true,
        Op::Pure(Pure::Binary(Shl)) => {
            let count = inst.args[1];
            matches!(function.integer(count), Some(0..64))
                || function.converted(Convert::SignExtend, count).is_some()
        }
        _ => false,
    }
}

/// Whether a value is an `and` with a constant that clears the upper half.
fn masks_upper_half(function: &Function, result: Value) -> bool {
    function
        .with_constant(Binary::And, result)
        .is_some_and(|(_, mask)| u32::try_from(mask).is_ok())
}

/// For each value, whether its upper half may be used.
fn wide_values(function: &Function) -> Vec<bool> {
    let mut pending = Vec::new();
    let mut sources: Vec<(Value, Value)> = Vec::new();
    for_each_flow(function, &mut |target, source| {
        if function.ty(target) == Type::I64 {
            sources.push((target, source));
        }
    });
    function.body.walk(&mut |inst| match inst.op {
        Op::Pure(Pure::Convert(Convert::Truncate, _)) | Op::If | Op::Block(_) | Op::Loop(..) => {}
        Op::Do(..) => pending.extend(inst.args[..2].iter().chain(&inst.step())),
        Op::Shuffle(_) => sources.push((inst.results[0], inst.args[0])),
        _ if keeps_halves_apart(function, inst) => {}
        _ => pending.extend_from_slice(&inst.args),
    });
    sources.sort_unstable();

    let mut is_wide = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if function.ty(value) != Type::I64 || std::mem::replace(&mut is_wide[value.index()], true) {
            continue;
        }
        match function.def(value) {
            Def::Pure(op, args) if !masks_upper_half(function, value) => {
                pending.extend_from_slice(&args[..op.arity()])
            }
            Def::Opaque => pending.extend(paired_with(&sources, value)),
            _ => {}
        }
    }
    is_wide
}

fn in_32_bits(rw: &mut Rewriter, inst: &Inst, is_wide: &[bool]) -> Option<Flow> {
    let result = *inst
        .results
        .first()
        .filter(|&&result| rw.old.ty(result) == Type::I64)?;
    let is_needed_whole = is_wide[result.index()] && !masks_upper_half(rw.old, result);
    if is_needed_whole || !keeps_halves_apart(rw.old, inst) {
        return None;
    }
    let mut args = rw.values(&inst.args);
    for arg in &mut args {
        *arg = rw.b.resize(*arg, Type::I32);
    }
    let low = match inst.op {
        Op::Pure(op) => rw.b.pure(op, &args),
        op => rw.b.effect(op, args, &[Type::I32])[0],
    };
    let extended = rw.b.convert(Convert::ZeroExtend, Type::I64, low);
    Some(rw.replace(inst, extended))
}
