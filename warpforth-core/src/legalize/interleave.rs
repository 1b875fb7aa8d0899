//! Copies code for several indices at once: each instruction for every index before the next.
//!
//! That puts their accesses side by side, for `merge` to join. A branch that all the indices take
//! alike is copied once around them, and any other once for each.

use std::mem;

use crate::ir::{Exit, Op, Region, Value};
use crate::passes::{Rewrite, Rewriter, Unchanged};

/// Copies a region once for each map of values, and gives what they all yield, one after another.
pub(super) fn interleave(
    rw: &mut Rewriter,
    pass: &mut impl Rewrite,
    region: &Region,
    maps: &mut [Vec<Value>],
) -> Vec<Value> {
    for inst in &region.insts {
        rw.b.loc = inst.loc;
        let conditions = match inst.op {
            Op::If => for_each_map(rw, maps, |rw| rw.values(&inst.args)),
            _ => Vec::new(),
        };
        match conditions.first() {
            Some(&shared) if conditions.iter().all(|&condition| condition == shared) => {
                let arms = [0, 1].map(|arm| {
                    rw.b.begin(&[]);
                    let values = interleave(rw, &mut Unchanged, &inst.regions[arm], maps);
                    rw.b.end(Exit::yielding(values))
                });
                let mut results = rw.branch(shared, arms).values.into_iter();
                for map in maps.iter_mut() {
                    for (old, new) in inst.results.iter().zip(&mut results) {
                        map[old.index()] = new;
                    }
                }
            }
            _ => drop(for_each_map(rw, maps, |rw| {
                let flow = pass.inst(rw, inst);
                debug_assert!(flow.is_continue(), "a body with breaks is not interleaved");
                Vec::new()
            })),
        }
    }
    for_each_map(rw, maps, |rw| rw.values(&region.exit.values))
}

fn for_each_map(
    rw: &mut Rewriter,
    maps: &mut [Vec<Value>],
    mut run: impl FnMut(&mut Rewriter) -> Vec<Value>,
) -> Vec<Value> {
    let mut values = Vec::new();
    for map in maps {
        mem::swap(&mut rw.map, map);
        values.extend(run(rw));
        mem::swap(&mut rw.map, map);
    }
    values
}
