//! Tests the checks of several trips together, before any of those trips has an effect.
//!
//! A check is a branch, and a load after it cannot start before it. So the indices of all the trips
//! are loaded first, and one branch tests them. If that fails, the loop is left for one that runs
//! single trips, which finds the fault.

use crate::analysis::Aliasing;
use crate::ir::{Binary, Check, Exit, Inst, Label, Op, Region, Value};
use crate::passes::{Rewriter, Unchanged};

/// For each instruction of a counted loop's body, whether it is a check or computes a check's
/// operand. `None` if any of those depends on an earlier trip, and so cannot run ahead of it.
pub(super) fn tests(body: &Region, aliasing: &Aliasing) -> Option<Vec<bool>> {
    let mut is_test = vec![false; body.insts.len()];
    let mut needed: Vec<Value> = Vec::new();
    for (position, inst) in body.insts.iter().enumerate().rev() {
        let is_needed = inst.results.iter().any(|result| needed.contains(result));
        let operands = match inst.op {
            Op::Check(Check::Lowered(_)) => &inst.args[..1],
            Op::Check(_) => return None,
            _ if !is_needed => continue,
            Op::Pure(_) => &inst.args,
            Op::Load(access) => {
                let conflicts = |set| aliasing.may_conflict(set, access.alias_set());
                let mut may_change = |other: &Inst| {
                    other.op.writes().is_some_and(conflicts)
                        || other.op.synchronizes() && conflicts(access.alias_set())
                };
                (!body.any(&mut may_change)).then_some(&inst.args[..])?
            }
            _ => return None,
        };
        needed.extend_from_slice(operands);
        is_test[position] = true;
    }
    let is_carried = body.params[1..].iter().any(|param| needed.contains(param));
    (!is_carried).then_some(is_test)
}

/// The tests of one wide trip.
pub(super) struct Tests {
    /// The index and the values that the tests define.
    old: Vec<Value>,
    /// Their new values in each trip.
    new: Vec<Vec<Value>>,
}

impl Tests {
    /// Adds the tests for the trips with these indices. If one fails, control breaks to `label` with
    /// `state`.
    pub fn add(
        rw: &mut Rewriter,
        body: &Region,
        is_test: &[bool],
        indices: &[Value],
        (label, state): (Label, &[Value]),
    ) -> Tests {
        let mut tests = Tests {
            old: vec![body.params[0]],
            new: indices.iter().map(|&index| vec![index]).collect(),
        };
        let branch = |rw: &mut Rewriter, flags: &mut Vec<Value>| {
            if let Some(all_pass) = conjunction(rw, flags) {
                rw.b.unless(all_pass, |_| Exit::breaking(label, state.to_vec()));
            }
            flags.clear();
        };
        let mut flags = Vec::new();
        for (inst, _) in body.insts.iter().zip(is_test).filter(|each| *each.1) {
            // A load may be safe only because of the checks before it.
            if matches!(inst.op, Op::Load(_)) {
                branch(rw, &mut flags);
            }
            for new in &mut tests.new {
                rw.bind(&tests.old, new);
                match inst.op {
                    Op::Check(_) => flags.push(rw.value(inst.args[0])),
                    _ => drop(rw.visit(&mut Unchanged, inst)),
                }
                new.extend(rw.values(&inst.results));
            }
            tests.old.extend_from_slice(&inst.results);
        }
        branch(rw, &mut flags);
        tests
    }

    /// Makes the values of one trip stand for the old ones.
    pub fn bind(&self, rw: &mut Rewriter, trip: usize) {
        rw.bind(&self.old, &self.new[trip]);
    }
}

/// The `and` of the flags. It is built of chains, since one GPU instruction compares and also ands
/// in the flag so far. They are short, since range analysis looks only so deep into a condition.
fn conjunction(rw: &mut Rewriter, flags: &[Value]) -> Option<Value> {
    const LONGEST_CHAIN: usize = 8;
    let mut chain = |flags: &[Value]| {
        (flags.iter().copied()).reduce(|all, flag| rw.b.binary(Binary::And, all, flag))
    };
    let chains: Vec<Value> = flags.chunks(LONGEST_CHAIN).filter_map(&mut chain).collect();
    chain(&chains)
}
