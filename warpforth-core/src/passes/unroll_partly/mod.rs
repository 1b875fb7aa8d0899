//! Runs several trips of a short counted loop at a time, followed by a loop for those left over.
//!
//! That spreads the loop's overhead, and lets the loads of later trips start early.

mod masked_checks;
mod tests_first;

use super::{Context, Flow, Rewrite, Rewriter, Unchanged};
use crate::analysis::{Aliasing, Direction};
use crate::ir::{Binary, Compare, Counting, Exit, Function, Inst, Op, Region, Space, Type, Value};
use tests_first::Tests;

/// The limits on a *wide trip*, which is one trip of the unrolled loop: copies of the body, and
/// instructions.
const MOST_COPIES: usize = 8;
const LARGEST_TRIP: usize = 192;

/// Values from global memory that a wide trip may wait for, each in a register.
const MOST_LOADED: usize = 16;

/// The limit on copies when a remainder loop is needed: with more, it would run too many trips.
const MOST_COPIES_WITH_LEFTOVERS: usize = 4;

/// `ptxas` unrolls a loop further by itself, unless it has checks. So for a loop with checks,
/// `MOST_COPIES`, `LARGEST_TRIP` and `MOST_LOADED` are multiplied by this.
const LENIENCE_WITH_CHECKS: usize = 2;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function.body.any(&mut is_candidate) {
        return function;
    }
    let function = masked_checks::lift(function, context.rules);
    let aliasing = Aliasing::new(context.kernel, &function, context.exclusive);
    Rewriter::with_ranges(&function, context).run(&mut UnrollPartly { aliasing })
}

fn is_candidate(inst: &Inst) -> bool {
    if !matches!(inst.op, Op::Do(..)) {
        return false;
    }
    let body = &inst.regions[0];
    let has_checks = has_checks(body);
    let mut is_in_the_way = |inst: &Inst| match inst.op {
        Op::Pure(_) | Op::Load(_) | Op::Store(_) | Op::Check(_) => false,
        Op::Ptx { is_collective, .. } => is_collective,
        Op::If => !inst.regions.iter().all(Region::yields),
        Op::Atomic(..) => !has_checks,
        _ => true,
    };
    body.yields() && !body.any(&mut is_in_the_way) && 2 * body.size() <= LARGEST_TRIP
}

/// Whether a body has checks outside its branches.
fn has_checks(body: &Region) -> bool {
    (body.insts.iter()).any(|inst| matches!(inst.op, Op::Check(_)))
}

/// How many trips each of the loops that replace one runs at a time, widest first.
fn widths(function: &Function, inst: &Inst, is_test: &[bool]) -> Option<Vec<usize>> {
    let (body, step) = (&inst.regions[0], function.integer(inst.step()?));
    let trips = step.and_then(|step| function.counted_trips(inst.args[0], inst.args[1], step));
    // A load that feeds a check is an index, whose register is free again once it has become an
    // address. So it does not count.
    let loaded = body
        .insts
        .iter()
        .zip(is_test)
        .map(|(inst, is_test)| match inst.op {
            Op::Load(access) if access.space == Space::Global && !is_test => inst.results.len(),
            _ => 0,
        });
    let has_checks = is_test.contains(&true);
    let lenience = if has_checks { LENIENCE_WITH_CHECKS } else { 1 };
    let fitting = (lenience * LARGEST_TRIP / body.size().max(1))
        .min(lenience * MOST_LOADED / loaded.sum::<usize>().max(1))
        .min(lenience * MOST_COPIES);
    let most = 1 << fitting.checked_ilog2().filter(|&bits| bits > 0)?;
    Some(match trips {
        _ if has_checks && most >= MOST_COPIES => vec![most, most / 4, 1],
        Some(trips) if !has_checks && trips % 2 == 0 => vec![most.min(1 << trips.trailing_zeros())],
        _ => vec![most.min(MOST_COPIES_WITH_LEFTOVERS), 1],
    })
}

struct UnrollPartly {
    aliasing: Aliasing,
}

impl Rewrite for UnrollPartly {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match self.unrolled(rw, inst) {
            // The pass did not visit the loop's results, so their ranges stay unknown.
            Some(results) => rw.continue_after(inst, Exit::yielding(results)),
            None => rw.copy(self, inst),
        }
    }
}

impl UnrollPartly {
    /// Adds the loops that replace `inst`, if it gains from that, and gives its results.
    fn unrolled(&self, rw: &mut Rewriter, inst: &Inst) -> Option<Vec<Value>> {
        let body = is_candidate(inst).then(|| &inst.regions[0])?;
        let is_test = &tests_first::tests(body, &self.aliasing)?;
        let mut widths = widths(rw.old, inst, is_test)?;
        let direction = direction(rw, inst)?;
        let leaves_some = widths.len() > 1;
        // With a remainder loop, a width pays for its code only if two wide trips may run.
        widths.retain(|&width| {
            width == 1 || may_make(rw, inst, direction, width << usize::from(leaves_some))
        });
        let step = widths
            .first()
            .filter(|&&widest| widest > 1)
            .and_then(|_| usable_step(rw, inst, direction))?;
        let mut state = rw.values(&inst.args);
        let mut limit = state.remove(1);
        if direction == Direction::Down {
            // A falling loop also runs the trip at its limit.
            let below = rw.b.binary_with(Binary::Sub, limit, 1);
            [state[0], limit] = [state[0], below].map(|end| oriented(rw, direction, end));
        }
        for &copies in &widths {
            let wide = WideLoop {
                inst,
                is_test,
                direction,
                step,
                copies,
                counting: match leaves_some && copies > 1 {
                    true => Counting::Unrollable,
                    false => Counting::Ascending,
                },
            };
            state = if !leaves_some {
                wide.up_to(rw, state, limit)
            } else {
                let back = rw.b.binary_with(Binary::Mul, step, copies as i64 - 1);
                let early_limit = rw.b.binary(Binary::Sub, limit, back);
                wide.if_any(rw, state, early_limit)
            };
        }
        Some(state.split_off(1))
    }
}

/// The way that a counted loop goes. One that falls must have a constant step.
fn direction(rw: &mut Rewriter, inst: &Inst) -> Option<Direction> {
    let is_ascending = matches!(inst.op, Op::Do(_, Counting::Ascending));
    (is_ascending || rw.old.integer(inst.step()?)? < 0).then(|| rw.ranges().direction(inst))?
}

/// The new loops all ascend, so in place of one that falls they count with its negated index.
fn oriented(rw: &mut Rewriter, direction: Direction, value: Value) -> Value {
    match direction {
        Direction::Up => value,
        Direction::Down => rw.b.binary_with(Binary::Mul, value, -1),
    }
}

/// Whether a loop may make this many trips.
fn may_make(rw: &mut Rewriter, inst: &Inst, direction: Direction, trips: usize) -> bool {
    let (start, limit) = (inst.args[0], inst.args[1]);
    let step = inst.step().and_then(|step| rw.old.integer(step));
    let reach = step.and_then(|step| step.checked_mul(trips as i64 - 1));
    !reach.is_some_and(|reach| match direction {
        Direction::Up => rw.ranges().surely_at_most(limit, -reach, start),
        Direction::Down => rw.ranges().surely_at_most(start, reach + 1, limit),
    })
}

/// The loop's new step, if no trip changes it.
fn usable_step(rw: &mut Rewriter, inst: &Inst, direction: Direction) -> Option<Value> {
    let (limit, step) = (inst.args[1], inst.step()?);
    // The limit is moved back by a few steps, which must not wrap. A loop is known to fall only
    // if its bounds and step are far from that.
    let has_room = rw.old.ty(step) == Type::I64
        && (direction == Direction::Down
            || rw.ranges().require_within(&[step], 1, 1 << 48)
                && rw.ranges().require_within(&[limit], -1 << 62, i64::MAX));
    let step = has_room.then(|| rw.invariant(step))??;
    Some(oriented(rw, direction, step))
}

/// A loop that runs `copies` trips of the old one at a time.
#[derive(Clone, Copy)]
struct WideLoop<'a> {
    inst: &'a Inst,
    /// For each instruction of the body, whether it is a check or computes a check's operand.
    is_test: &'a [bool],
    direction: Direction,
    /// The new step of one trip.
    step: Value,
    copies: usize,
    counting: Counting,
}

impl WideLoop<'_> {
    /// Adds the loop under a test that it runs at all.
    fn if_any(self, rw: &mut Rewriter, state: Vec<Value>, limit: Value) -> Vec<Value> {
        let has_any = rw.b.compare(Compare::Lt, state[0], limit);
        let skipped = Region::yielding(state.clone());
        rw.b.begin(&[]);
        let after = self.up_to(rw, state, limit);
        let taken = rw.b.end(Exit::yielding(after));
        rw.branch(has_any, [taken, skipped]).values
    }

    /// Adds the loop. `state` is the index and the carried values, before and after.
    fn up_to(self, rw: &mut Rewriter, state: Vec<Value>, limit: Value) -> Vec<Value> {
        let WideLoop {
            inst, step, copies, ..
        } = self;
        let (body, label) = (&inst.regions[0], rw.b.label());
        let types = rw.old_types(&body.params);
        let wide_step = rw.b.binary_with(Binary::Mul, step, copies as i64);
        let mut params = rw.b.begin(&[&[Type::I64], &types[..]].concat());
        let index = params.remove(0);
        params[0] = index;
        let indices: Vec<Value> = (0..copies as i64)
            .map(|copy| {
                let ahead = rw.b.binary_with(Binary::Mul, step, copy);
                let count = rw.b.binary(Binary::Add, index, ahead);
                oriented(rw, self.direction, count)
            })
            .collect();
        let tests =
            (copies > 1).then(|| Tests::add(rw, body, self.is_test, &indices, (label, &params)));
        for (copy, &index) in indices.iter().enumerate() {
            params[0] = index;
            rw.bind(&body.params, &params);
            if let Some(tests) = &tests {
                tests.bind(rw, copy);
            }
            for (inst, &is_test) in body.insts.iter().zip(self.is_test) {
                if !is_test || tests.is_none() {
                    let flow = rw.visit(&mut Unchanged, inst);
                    debug_assert!(flow.is_continue(), "every branch in the body rejoins");
                }
            }
            params = rw.values(&body.exit.values);
        }
        rw.b.loc = inst.loc;
        params[0] = rw.b.binary(Binary::Add, index, wide_step);
        params.insert(0, wide_step);
        let wide_body = rw.b.end(Exit::yielding(params));
        let args = [vec![state[0], limit], state].concat();
        rw.b.control(Op::Do(label, self.counting), args, vec![wide_body], &types)
    }
}
