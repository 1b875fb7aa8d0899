//! Finds loops that only another thread could end.
//!
//! A gang runs until it ends or meets a barrier, and a block until it ends, so that thread might
//! never get its turn. A loop that is wrongly suspected is only slower.

use std::mem::take;

use warpforth_abi::ReduceOp;

use crate::analysis::surely_ends;
use crate::ir::{
    AtomicOp, Compare, Def, Function, Inst, Op, Pure, Region, Space, Target, Unary, Value,
};

pub(super) fn waits(function: &Function, read_only: &[bool], inst: &Inst) -> bool {
    if surely_ends(function, inst) {
        return false;
    }
    if inst.any(&mut |inner| inner.op == Op::Barrier) {
        // The block's own gangs get their turns, but what one learns may reach the exit by any way.
        return inst.any(&mut |inner| match inner.op {
            Op::Atomic(_, access) => access.space == Space::Global && only_loads(function, inner),
            _ => false,
        });
    }
    let body = &inst.regions[0];
    let mut taint = Taint {
        function,
        read_only,
        body,
        sources: vec![Source::Invariant; function.value_count()],
        polled_exits: vec![false; function.label_count()],
    };
    for &param in &body.params {
        taint.sources[param.index()] = Source::Progress;
    }
    // The second walk sees what the first found to be carried round the loop.
    taint.walk(body, Source::Invariant);
    for (&param, &next) in body.params.iter().zip(&body.exit.values) {
        taint.sources[param.index()] = taint.of(&[next]).max(Source::Progress);
    }
    taint.walk(body, Source::Invariant);
    let is_counted = matches!(inst.op, Op::Do(..));
    let has_polled_step = is_counted && taint.of(&body.params[..1]) == Source::Poll;
    has_polled_step || taint.polled_exits.contains(&true) && !retries(function, body)
}

/// Whether an atomic operation leaves memory as it was, as `ATOMIC@` does.
fn only_loads(function: &Function, inst: &Inst) -> bool {
    use ReduceOp::{Add, Or, Xor};
    matches!(inst.op, Op::Atomic(AtomicOp::Combine(Add | Or | Xor), _))
        && function.bits(inst.args[2]) == Some(0)
}

/// Whether each trip tries a compare-and-swap on a value that it has seen in memory, and leaves if
/// that succeeds. One of the threads that try always does, so such a loop needs nobody's help.
fn retries(function: &Function, body: &Region) -> bool {
    let leaves_on_success = |swap: &Inst| {
        let (found, expected) = (swap.results[0], unconverted(function, swap.args[2]));
        let is_success = |(condition, stays)| {
            unequal(function, condition, stays).is_some_and(|sides| {
                let sides = sides.map(|side| unconverted(function, side));
                sides.contains(&found) && sides.contains(&expected)
            })
        };
        let is_fresh =
            |inst: &Inst| inst.op.info().reads.is_some() && inst.results.contains(&expected);
        let is_learnt = |(&param, &next)| param == expected && unconverted(function, next) == found;
        (body.insts.iter().any(is_fresh)
            || body.params.iter().zip(&body.exit.values).any(is_learnt))
            && body.early_exits().any(is_success)
    };
    let is_swap = |inst: &&Inst| matches!(inst.op, Op::Atomic(AtomicOp::CompareSwap, _));
    body.insts.iter().filter(is_swap).any(leaves_on_success)
}

/// The two values that differ if a condition has this truth.
fn unequal(function: &Function, condition: Value, truth: bool) -> Option<[Value; 2]> {
    match (function.def(condition), truth) {
        (Def::Pure(Pure::Unary(Unary::Not), [inner, ..]), _) => unequal(function, inner, !truth),
        (Def::Pure(Pure::Compare(Compare::Ne | Compare::FNe), [a, b, _]), true)
        | (Def::Pure(Pure::Compare(Compare::Eq | Compare::FEq), [a, b, _]), false) => Some([a, b]),
        _ => None,
    }
}

fn unconverted(function: &Function, mut value: Value) -> Value {
    while let Def::Pure(Pure::Convert(..), [inner, ..]) = function.def(value) {
        value = inner;
    }
    value
}

/// What makes a value change from one trip of a loop to the next.
#[derive(Clone, Copy, PartialEq, PartialOrd, Eq, Ord)]
enum Source {
    Invariant,
    /// The loop's own work.
    Progress,
    /// A look at memory that other threads write.
    Poll,
}

struct Taint<'a> {
    function: &'a Function,
    read_only: &'a [bool],
    body: &'a Region,
    sources: Vec<Source>,
    /// For each label, whether a poll decides a break to it.
    polled_exits: Vec<bool>,
}

impl Taint<'_> {
    /// `control` is the source of the conditions that lead here. Gives that of what it yields.
    fn walk(&mut self, region: &Region, control: Source) -> Source {
        for inst in &region.insts {
            let mut source = self.of(&inst.args);
            if only_loads(self.function, inst) {
                source = Source::Poll;
            } else if inst.op.info().reads.is_some()
                && self.of(&inst.args[..2]) == Source::Invariant
            {
                source = source.max(self.repeated_read(inst));
            }
            let control = control.max(source);
            for inner in &inst.regions {
                for param in &inner.params {
                    self.sources[param.index()] = source.max(Source::Progress);
                }
                source = source.max(self.walk(inner, control));
            }
            // An inner loop is judged by itself, and here only its results count.
            if let Some(label) = inst.op.label() {
                source = match take(&mut self.polled_exits[label.index()]) {
                    true => Source::Poll,
                    false => source.max(Source::Progress),
                };
            }
            for result in &inst.results {
                self.sources[result.index()] = source;
            }
        }
        let values = self.of(&region.exit.values);
        if let Target::Break(label) = region.exit.target {
            let is_inner = || self.body.any(&mut |inst| inst.op.label() == Some(label));
            let is_polled = control == Source::Poll || values == Source::Poll && is_inner();
            self.polled_exits[label.index()] |= is_polled;
        }
        values
    }

    fn of(&self, values: &[Value]) -> Source {
        let sources = values.iter().map(|value| self.sources[value.index()]);
        sources.max().unwrap_or(Source::Invariant)
    }

    /// The source of a read from the same address on each trip.
    fn repeated_read(&self, inst: &Inst) -> Source {
        let (Op::Load(access) | Op::Atomic(_, access)) = inst.op else {
            return Source::Poll;
        };
        let mut writes = 0;
        self.body
            .walk(&mut |inner| writes += u32::from(inner.op.writes() == Some(access.alias_set())));
        match (inst.op, access.array) {
            (_, Some(array)) if self.read_only[array.0 as usize] => Source::Invariant,
            _ if !matches!(access.space, Space::Global | Space::Shared) => Source::Progress,
            (Op::Load(_), _) if writes > 0 => Source::Progress,
            // A counter that the loop only advances, as in a queue of work.
            (Op::Atomic(AtomicOp::Combine(ReduceOp::Add), _), _) if writes == 1 => Source::Progress,
            _ => Source::Poll,
        }
    }
}
