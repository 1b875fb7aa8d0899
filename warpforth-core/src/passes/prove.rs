//! Removes the checks that ranges prove, and simplifies what ranges decide.
//!
//! In a guarded entry, a check also goes if the guard can prove it at launch. What remains depends
//! on data. A guard is also asked for loops' directions and dividends' signs; the other
//! simplifications must hold in every launch.

use warpforth_abi::{RangeOp, Requirement};

use super::{Context, Flow, GO_ON, Rewrite, Rewriter};
use crate::analysis::{Direction, Ranges};
use crate::ir::{Binary, Check, Counting, Function, Inst, Op, Pure, Type, Value};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    Rewriter::with_ranges(&function, context).run(&mut Prove)
}

struct Prove;

impl Rewrite for Prove {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let args = &inst.args[..];
        let simpler = match inst.op {
            Op::Check(check) if passes(rw, check, args) => return GO_ON,
            Op::If => match rw.ranges().decide(args[0]) {
                Some(truth) => {
                    let exit = rw.inline(self, inst, usize::from(!truth));
                    return rw.continue_after(inst, exit);
                }
                None => None,
            },
            Op::Do(label, Counting::Crossing)
                if rw.ranges().direction(inst) == Some(Direction::Up) =>
            {
                return rw.copy_loop(self, inst, Op::Do(label, Counting::Ascending));
            }
            Op::Pure(Pure::Compare(_)) => rw
                .ranges()
                .decide(inst.results[0])
                .map(|truth| rw.b.flag(truth)),
            Op::Pure(Pure::Select) => rw
                .ranges()
                .decide(args[0])
                .map(|truth| rw.value(args[2 - usize::from(truth)])),
            Op::Pure(Pure::Binary(op)) if rw.old.ty(args[0]) == Type::I64 => {
                binary(rw, op, args[0], args[1])
            }
            _ => None,
        };
        match simpler {
            Some(value) => rw.replace(inst, value),
            None => rw.copy(self, inst),
        }
    }
}

fn passes(rw: &mut Rewriter, check: Check, args: &[Value]) -> bool {
    match check {
        Check::Bounds { .. } => {
            is_below_count(rw, args[0], args[1], args[2])
                || is_within_length(rw, args[0], args[1], args[2])
        }
        Check::Reach => is_in_reach(rw.ranges(), args[0], args[1]),
        Check::Aligned(align) => rw.ranges().require_aligned(args[0], args[1], align),
        Check::Likely => {
            if rw.ranges().graph.trusts_hints() && rw.ranges().require(args[0]) {
                rw.ranges().learn(args[0], true);
            }
            true
        }
        Check::Found { .. } | Check::Holds(_) | Check::Lowered(_) => rw.ranges().require(args[0]),
    }
}

/// Bounds the index by a quotient, since the range of a product does not show that it has wrapped.
fn is_in_reach(ranges: &mut Ranges, index: Value, stride: Value) -> bool {
    let (index, stride, graph) = (ranges.node(index), ranges.node(stride), &mut *ranges.graph);
    let (zero, reach) = (graph.number(0), graph.number(Check::REACH));
    let stride = graph.apply_number(RangeOp::Max, stride, 1);
    let most = graph.apply(RangeOp::Div, reach, stride);
    let least = graph.apply(RangeOp::Sub, zero, most);
    graph.require(&[
        Requirement::AtMost(least, index),
        Requirement::AtMost(index, most),
    ])
}

fn is_within_length(rw: &mut Rewriter, offset: Value, size: Value, length: Value) -> bool {
    let is_within = |ranges: &mut Ranges, size| {
        let (offset, size, length) = (ranges.node(offset), ranges.node(size), ranges.node(length));
        let end = ranges.graph.apply(RangeOp::Add, offset, size);
        ranges.graph.require(&[
            Requirement::Within(offset, 0, 1 << 62),
            Requirement::AtMost(end, length),
        ])
    };
    match rw.old.choice(size) {
        // An access that is masked off may point anywhere.
        Some([is_made, size, none]) if rw.old.integer(none) == Some(0) => rw
            .ranges()
            .supposing(is_made, |ranges| is_within(ranges, size)),
        _ => is_within(rw.ranges(), size),
    }
}

/// Proves a bounds check from a dominating `index < count`, where the offset and the length are
/// those two times the element's size.
fn is_below_count(rw: &mut Rewriter, offset: Value, size: Value, length: Value) -> bool {
    let old = rw.old;
    let (variable, extra) = old.split_constant(offset);
    let scaled = |value| old.with_constant(Binary::Mul, value).unwrap_or((value, 1));
    let (Some((index, scale)), Some(size @ 0..0x1_0000), 0..0x1_0000) =
        (variable.map(scaled), old.integer(size), extra)
    else {
        return false;
    };
    let (count, element_size) = scaled(length);
    let ranges = rw.ranges();
    (1..=8).contains(&scale)
        && element_size == scale
        && ranges.always(index).lo >= 0
        && ranges.always(count).hi <= 1 << 59
        && ranges.surely_at_most(index, (extra + size + scale - 1) / scale, count)
}

fn binary(rw: &mut Rewriter, op: Binary, x: Value, y: Value) -> Option<Value> {
    let constant = rw.old.integer(y);
    let power = constant
        .filter(|&constant| constant > 0 && constant.count_ones() == 1)
        .map(|power| i64::from(power.ilog2()));
    match (op, constant, power) {
        (Binary::Min | Binary::Max, ..) => {
            let ranges = rw.ranges();
            let (lesser, greater) = [(x, y), (y, x)]
                .into_iter()
                .find(|&(p, q)| ranges.surely_at_most(p, 0, q))?;
            Some(rw.value(if op == Binary::Min { lesser } else { greater }))
        }
        (Binary::Xor, None, _) => flip_low_bits(rw, x, y).or_else(|| flip_low_bits(rw, y, x)),
        (Binary::Div, _, Some(count)) if is_natural(rw, x) => Some(shift_right(rw, x, count)),
        (Binary::Shr | Binary::Sar, Some(count @ 0..63), _) if rw.ranges().always(x).lo >= 0 => {
            Some(shift_right(rw, x, count))
        }
        (Binary::Rem, Some(modulus), Some(_)) if is_natural(rw, x) => {
            Some(mask(rw, x, modulus - 1))
        }
        (Binary::And, Some(bits @ 1..), _) if (bits as u64 + 1).is_power_of_two() => {
            Some(mask(rw, x, bits))
        }
        _ => None,
    }
}

fn is_natural(rw: &mut Rewriter, value: Value) -> bool {
    rw.ranges().require_within(&[value], 0, i64::MAX)
}

/// Shifts a number that is not negative. `(x + c) >> n` becomes `(x >> n) + (c >> n)` if that is
/// exact.
fn shift_right(rw: &mut Rewriter, x: Value, count: i64) -> Value {
    let range = rw.ranges().always(x);
    if range.lo >= 0 && range.lo >> count == range.hi >> count {
        return rw.b.i64(range.lo >> count);
    }
    let (root, term) = rw.ranges().exact_sum(x);
    let splits = term.trailing_zeros() >= count as u32 && rw.ranges().always(root).lo >= 0;
    let (root, term) = if splits { (root, term as i64) } else { (x, 0) };
    let root = rw.value(root);
    let shifted = rw.b.binary_with(Binary::Shr, root, count);
    rw.b.binary_with(Binary::Add, shifted, term >> count)
}

/// Rewrites `(x + c) ^ flips` as `((x + c - high) ^ flips) + high`, where `high` is the part of `c`
/// above every bit that `flips` can have. A swizzled address then has `high` as its displacement.
fn flip_low_bits(rw: &mut Rewriter, sum: Value, flips: Value) -> Option<Value> {
    let (_, term) = rw.old.with_constant(Binary::Add, sum)?;
    let range =
        Some(rw.ranges().always(flips)).filter(|range| range.is_within(0, i32::MAX.into()))?;
    let above = term & -((range.hi as u64 + 1).next_power_of_two() as i64);
    let (sum, flips) = (rw.value(sum), rw.value(flips));
    let low = rw.b.binary_with(Binary::Sub, sum, above);
    let flipped = rw.b.binary(Binary::Xor, low, flips);
    Some(rw.b.binary_with(Binary::Add, flipped, above))
}

fn mask(rw: &mut Rewriter, x: Value, low_bits: i64) -> Value {
    let value = rw.value(x);
    if rw.ranges().always(x).is_within(0, low_bits) {
        value
    } else {
        rw.b.binary_with(Binary::And, value, low_bits)
    }
}
