//! Does in 32 bits the comparisons, divisions, shifts, shuffles and loops whose 64-bit operands fit.
//!
//! These are the operations that look at their operands' upper halves. Once they no longer do,
//! `shrink` can take the arithmetic that feeds them down to 32 bits too.

use super::{Context, Flow, Rewrite, Rewriter, narrow_shuffles};
use crate::analysis::Direction;
use crate::ir::{Binary, Compare, Convert, Counting, Function, Inst, Op, Pure, Type, Value};

const LEAST: i64 = i32::MIN as i64;
const MOST: i64 = i32::MAX as i64;
const MOST_UNSIGNED: i64 = u32::MAX as i64;

/// With steps up to this, and bounds up to twice this, a descending loop's exit test cannot
/// overflow 32 bits.
const LARGEST_STEP: i64 = 1 << 28;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    let function = narrow_shuffles::run(function, context);
    narrow_where(&function, context, &|_| true)
}

/// Narrows only the instructions that are chosen.
pub(crate) fn narrow_where(
    function: &Function,
    context: &mut Context,
    is_chosen: &dyn Fn(&Inst) -> bool,
) -> Function {
    Rewriter::with_ranges(function, context).run(&mut Narrow { is_chosen })
}

struct Narrow<'a> {
    is_chosen: &'a dyn Fn(&Inst) -> bool,
}

impl Rewrite for Narrow<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let is_wide = inst
            .args
            .first()
            .is_some_and(|&first| rw.old.ty(first) == Type::I64 && (self.is_chosen)(inst));
        match inst.op {
            Op::Pure(op) if is_wide => match narrowed(rw, op, &inst.args) {
                Some(value) => rw.replace(inst, value),
                None => rw.copy(self, inst),
            },
            Op::Do(..) if is_wide => match index_bias(rw, inst) {
                Some(bias) => {
                    let mut args = rw.values(&inst.args);
                    for bound in &mut args[..2] {
                        let narrow = rw.b.resize(*bound, Type::I32);
                        *bound = rw.b.binary_with(Binary::Sub, narrow, bias);
                    }
                    rw.copy_loop_with(self, inst, inst.op, args, (Type::I32, bias))
                }
                None => rw.copy(self, inst),
            },
            _ => rw.copy(self, inst),
        }
    }
}

/// If a loop can count in 32 bits, the bias to subtract from its index and bounds so that the last
/// `index + step` does not overflow. It is zero unless the limit may be close to `i32::MAX`.
fn index_bias(rw: &mut Rewriter, inst: &Inst) -> Option<i64> {
    let (start, limit, step) = (inst.args[0], inst.args[1], inst.step()?);
    let (fixed_step, ranges) = (rw.old.integer(step), rw.ranges());
    let largest_step = ranges.always(step).hi.clamp(1, LARGEST_STEP);
    let mut within = |value, lo, hi| ranges.require_within(&[value], lo, hi);
    if matches!(inst.op, Op::Do(_, Counting::Crossing)) {
        let most = 2 * LARGEST_STEP;
        let fits = ranges.direction(inst) == Some(Direction::Down)
            && ranges.require_within(&[start, limit], -most, most)
            && ranges.require_within(&[step], -LARGEST_STEP, largest_step);
        return fits.then_some(0);
    }
    if within(limit, i64::MIN, MOST - (largest_step - 1)) {
        let fits = within(start, LEAST, i64::MAX) && within(step, -LARGEST_STEP, largest_step);
        return fits.then_some(0);
    }
    // A limit that is loaded from an `i32` array may be `i32::MAX`, so count one step lower.
    fixed_step.filter(|&step| {
        (1..=LARGEST_STEP).contains(&step)
            && within(limit, i64::MIN, MOST)
            && within(start, LEAST + step, i64::MAX)
    })
}

fn narrowed(rw: &mut Rewriter, op: Pure, args: &[Value]) -> Option<Value> {
    use Binary::*;
    use Convert::{SignExtend, ZeroExtend};
    if let Some(field) = field_of_low_half(rw, op, args) {
        return Some(field);
    }
    let mut within = |values: &[Value], lo, hi| rw.ranges().require_within(values, lo, hi);
    let (op, extension) = match op {
        // Sign extension keeps the unsigned order too.
        Pure::Compare(_) if within(args, LEAST, MOST) => (op, None),
        Pure::Compare(order) if within(args, 0, MOST_UNSIGNED) => {
            (Pure::Compare(as_unsigned(order)), None)
        }
        Pure::Convert(Convert::IntToFloat, _) if within(args, LEAST, MOST) => (op, None),
        Pure::Convert(Convert::IntToFloat | Convert::UintToFloat, to)
            if within(args, 0, MOST_UNSIGNED) =>
        {
            (Pure::Convert(Convert::UintToFloat, to), None)
        }
        Pure::Binary(Min | Max | UMin | UMax | Sar) if within(args, LEAST, MOST) => {
            (op, Some(SignExtend))
        }
        Pure::Binary(op @ (Shr | Div | UDiv | Rem | URem | Min | UMin | Max | UMax))
            if within(args, 0, MOST_UNSIGNED) =>
        {
            (Pure::Binary(unsigned_twin(op)), Some(ZeroExtend))
        }
        Pure::Binary(Div | Rem) if within(args, -MOST, MOST) => (op, Some(SignExtend)),
        Pure::Binary(Shl) if within(&args[1..], LEAST, MOST) => {
            let (value, count) = (rw.value(args[0]), rw.value(args[1]));
            let count = rw.b.through_32_bits(count, SignExtend);
            return Some(rw.b.binary(Shl, value, count));
        }
        Pure::Binary(Mul) => return widening_product(rw, args),
        _ => return None,
    };
    let mut args = rw.values(args);
    for arg in &mut args {
        *arg = rw.b.resize(*arg, Type::I32);
    }
    let result = rw.b.pure(op, &args);
    Some(extension.map_or(result, |extension| {
        rw.b.convert(extension, Type::I64, result)
    }))
}

/// A shift right of a value that was shifted into the upper half, as in a sign extension.
fn field_of_low_half(rw: &mut Rewriter, op: Pure, args: &[Value]) -> Option<Value> {
    let (op, extension) = match op {
        Pure::Binary(op @ Binary::Sar) => (op, Convert::SignExtend),
        Pure::Binary(op @ Binary::Shr) => (op, Convert::ZeroExtend),
        _ => return None,
    };
    let count = (rw.old.integer(args[1])).filter(|count| (32..64).contains(count))?;
    let (whole, factor) = rw.old.with_constant(Binary::Mul, args[0])?;
    (factor as u32 == 0).then(|| {
        let whole = rw.value(whole);
        let low = rw.b.resize(whole, Type::I32);
        let raised = rw.b.binary_with(Binary::Mul, low, factor >> 32);
        let field = rw.b.binary_with(op, raised, count - 32);
        rw.b.convert(extension, Type::I64, field)
    })
}

/// Rewrites a 64-bit product of factors that fit `u32` as a product of zero extensions, for which
/// the back end selects one widening multiplication.
fn widening_product(rw: &mut Rewriter, args: &[Value]) -> Option<Value> {
    let [x, y] = [0, 1].map(|position| rw.ranges().always(args[position]));
    let are_unsigned = x.is_within(0, MOST_UNSIGNED) && y.is_within(0, MOST_UNSIGNED);
    let needs_upper_half = x.hi.saturating_mul(y.hi) > MOST_UNSIGNED;
    if !(are_unsigned && needs_upper_half) {
        return None;
    }
    let [x, y] = [0, 1].map(|position| {
        let factor = rw.value(args[position]);
        rw.b.through_32_bits(factor, Convert::ZeroExtend)
    });
    Some(rw.b.binary(Binary::Mul, x, y))
}

fn as_unsigned(order: Compare) -> Compare {
    match order {
        Compare::Lt => Compare::ULt,
        Compare::Le => Compare::ULe,
        other => other,
    }
}

fn unsigned_twin(op: Binary) -> Binary {
    match op {
        Binary::Div => Binary::UDiv,
        Binary::Rem => Binary::URem,
        Binary::Min => Binary::UMin,
        Binary::Max => Binary::UMax,
        other => other,
    }
}
