//! Moves out of a loop what it would compute alike on every trip.
//!
//! A pure operation can always move, but an expensive one stays under its branch. A load moves if
//! nothing can write to its array, and nothing before it in the loop could keep it from running.

use super::rewrite::LoopNest;
use super::{Context, Flow, GO_ON, Rewrite, Rewriter};
use crate::analysis::Aliasing;
use crate::ir::{Function, Inst, Op};

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    if !function.body.any(&mut |inst| inst.op.is_loop()) {
        return function;
    }
    let aliasing = Aliasing::new(context.kernel, &function, context.exclusive);
    Rewriter::new(&function, context.rules).run(&mut Hoist {
        nest: LoopNest::default(),
        aliasing,
        surely_runs: false,
    })
}

struct Hoist {
    nest: LoopNest,
    aliasing: Aliasing,
    /// Whether the innermost loop's first trip is sure to get this far.
    surely_runs: bool,
}

impl Rewrite for Hoist {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match inst.op {
            Op::Pure(op) if op.is_cheap() || self.nest.directly_inside(&rw.b).is_some() => {
                let args = rw.values(&inst.args);
                let home = self.nest.home(&rw.b, &args);
                let value = rw.b.at_depth(home, |b| b.pure(op, &args));
                rw.replace(inst, value)
            }
            Op::Ptx {
                is_collective: false,
                ..
            } if self.nest.directly_inside(&rw.b).is_some() => {
                let (args, types) = (rw.values(&inst.args), rw.old_types(&inst.results));
                let home = self.nest.home(&rw.b, &args);
                let results = rw.b.at_depth(home, |b| b.effect(inst.op, args, &types));
                rw.bind(&inst.results, &results);
                GO_ON
            }
            Op::Load(access)
                if self.surely_runs && self.aliasing.never_changes(access.alias_set()) =>
            {
                let (args, types) = (rw.values(&inst.args), rw.old_types(&inst.results));
                let is_invariant = self.nest.home(&rw.b, &args) < rw.b.depth();
                let outside = self.nest.directly_inside(&rw.b).filter(|_| is_invariant);
                let results = rw.b.at_depth(outside.unwrap_or(rw.b.depth()), |b| {
                    b.effect(inst.op, args, &types)
                });
                rw.bind(&inst.results, &results);
                GO_ON
            }
            Op::Loop(..) | Op::Do(..) => {
                self.nest.enter(&rw.b);
                self.surely_runs = true;
                let flow = rw.copy(self, inst);
                self.surely_runs = false;
                self.nest.leave();
                flow
            }
            op => {
                self.surely_runs &= inst.regions.is_empty() && !matches!(op, Op::Check(_));
                rw.copy(self, inst)
            }
        }
    }
}
