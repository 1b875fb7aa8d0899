//! Makes one branch of neighbouring branches on one condition.
//!
//! Unrolling and coarsening leave such runs, and `forward` and `merge` cannot see from one arm into
//! the next. Pure operations between them move in front, unless they use a branch's result.

use std::ops::ControlFlow;

use super::{Context, Flow, Rewrite, Rewriter};
use crate::ir::{Exit, Function, Inst, Op, Region, Values};

/// Branches in one run.
const MOST_BRANCHES: usize = 64;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    let has_run = |region: &Region| {
        (0..region.insts.len()).any(|start| run_length(&region.insts[start..]) > 1)
    };
    if !has_run(&function.body)
        && !function
            .body
            .any(&mut |inst| inst.regions.iter().any(has_run))
    {
        return function;
    }
    Rewriter::new(&function, context.rules).run(&mut JoinBranches)
}

/// How many instructions there are from the first to the last branch that can join it.
fn run_length(insts: &[Inst]) -> usize {
    let rejoins =
        |inst: &Inst| matches!(inst.op, Op::If) && inst.regions.iter().all(Region::yields);
    if !rejoins(&insts[0]) {
        return 1;
    }
    let (mut branches, mut length): (Vec<&Inst>, _) = (Vec::new(), 1);
    for (position, inst) in insts.iter().enumerate() {
        let is_result = |value| branches.iter().any(|branch| branch.results.contains(value));
        if rejoins(inst) && inst.args[0] == insts[0].args[0] && branches.len() < MOST_BRANCHES {
            branches.push(inst);
            length = position + 1;
        } else if !matches!(inst.op, Op::Pure(_)) || inst.args.iter().any(is_result) {
            break;
        }
    }
    length
}

struct JoinBranches;

impl Rewrite for JoinBranches {
    fn region(&mut self, rw: &mut Rewriter, region: &Region) -> Exit {
        let mut rest = &region.insts[..];
        while !rest.is_empty() {
            let (run, later) = rest.split_at(run_length(rest));
            let flow = match run {
                [only] => rw.visit(self, only),
                _ => self.join(rw, run),
            };
            if let ControlFlow::Break(exit) = flow {
                return exit;
            }
            rest = later;
        }
        rw.exit(&region.exit)
    }
}

impl JoinBranches {
    fn join(&mut self, rw: &mut Rewriter, run: &[Inst]) -> Flow {
        let (branches, between): (Vec<&Inst>, Vec<&Inst>) =
            run.iter().partition(|inst| matches!(inst.op, Op::If));
        for inst in between {
            rw.visit(self, inst)?;
        }
        let results = branches.iter().flat_map(|branch| &branch.results);
        // It stands for the whole run.
        let joined = Inst {
            op: Op::If,
            args: run[0].args.clone(),
            results: Values::Listed(results.copied().collect()),
            regions: Vec::new(),
            loc: run[0].loc,
        };
        let arms = [0, 1].map(|arm| {
            rw.arm(&joined, |rw| {
                branches.iter().try_for_each(|branch| {
                    let exit = rw.inline(self, branch, arm);
                    rw.continue_after(branch, exit)
                })
            })
        });
        rw.b.loc = joined.loc;
        let condition = rw.value(joined.args[0]);
        let exit = rw.branch(condition, arms);
        rw.continue_after(&joined, exit)
    }
}
