//! Removes instructions, parameters and results on which no effect depends.
//!
//! Everything starts dead, so values that only feed each other round a loop go too. A loop that
//! might never end counts as an effect.

use super::Context;
use crate::analysis::{for_each_flow, surely_ends};
use crate::ir::{Def, Function, Inst, Op, Region, Target, Value};

pub(super) fn run(mut function: Function, _: &mut Context) -> Function {
    let mut needs = Needs::new(&function);
    for_each_flow(&function, &mut |target, source| {
        needs.add(target.0, source.0)
    });
    needs.scan(&function, &function.body, ROOT);
    let mut sweep = Sweep {
        live: needs.solve(&function),
        next_control: function.value_count(),
        kept_results: vec![Vec::new(); function.label_count()],
    };
    sweep.region(&mut function.body, &[]);
    function
}

/// The node that is always live. It also stands as the parent of the outermost region.
const ROOT: u32 = u32::MAX;

/// The dependence graph. Its nodes are the values, then the control instructions in order.
struct Needs {
    /// For each node, one more than the index in `edges` of its latest edge.
    latest: Vec<u32>,
    /// A node that is needed, and the previous edge from the same node.
    edges: Vec<(u32, u32)>,
    roots: Vec<u32>,
    /// The node of each label's instruction.
    labelled: Vec<u32>,
}

impl Needs {
    fn new(function: &Function) -> Needs {
        Needs {
            latest: vec![0; function.value_count()],
            edges: Vec::new(),
            roots: Vec::new(),
            labelled: vec![0; function.label_count()],
        }
    }

    fn add(&mut self, node: u32, needed: u32) {
        match (node, needed) {
            (_, ROOT) => {}
            (ROOT, _) => self.roots.push(needed),
            _ => {
                self.edges.push((needed, self.latest[node as usize]));
                self.latest[node as usize] = self.edges.len() as u32;
            }
        }
    }

    fn scan(&mut self, function: &Function, region: &Region, parent: u32) {
        let mut last_control = ROOT;
        for inst in &region.insts {
            if !inst.regions.is_empty() {
                last_control = self.latest.len() as u32;
                self.scan_control(function, inst, parent);
            } else if inst.op.info().has_effect {
                self.roots.extend(inst.args.iter().map(|arg| arg.0));
                self.add(ROOT, parent);
            } else if !matches!(inst.op, Op::Pure(_)) {
                // One result stands for the instruction, and the others need it.
                let first = inst.results[0].0;
                for result in &inst.results {
                    self.add(result.0, first);
                }
                for arg in &inst.args {
                    self.add(first, arg.0);
                }
            }
        }
        match region.exit.target {
            Target::Break(label) => self.add(self.labelled[label.index()], parent),
            // The instruction that makes the exit unreachable must stay to do so.
            Target::Unreachable => self.add(parent, last_control),
            _ => {}
        }
    }

    fn scan_control(&mut self, function: &Function, inst: &Inst, parent: u32) {
        let node = self.latest.len() as u32;
        self.latest.push(0);
        self.add(node, parent);
        for result in &inst.results {
            self.add(result.0, node);
        }
        if let Some(label) = inst.op.label() {
            self.labelled[label.index()] = node;
        }
        if inst.op == Op::If {
            self.add(node, inst.args[0].0);
        }
        if let Op::Do(..) = inst.op {
            for value in inst.args[..2].iter().chain(&inst.step()) {
                self.add(node, value.0);
            }
        }
        if inst.op.is_loop() && !surely_ends(function, inst) {
            self.add(ROOT, node);
        }
        for region in &inst.regions {
            self.scan(function, region, node);
        }
    }

    fn solve(self, function: &Function) -> Vec<bool> {
        let (mut live, mut pending) = (vec![false; self.latest.len()], self.roots);
        while let Some(node) = pending.pop() {
            // A pure operation with fewer than three operands is padded with these.
            if node == Value::NONE.0 || std::mem::replace(&mut live[node as usize], true) {
                continue;
            }
            if (node as usize) < function.value_count()
                && let Def::Pure(_, [a, b, c]) = function.def(Value(node))
            {
                pending.extend_from_slice(&[a.0, b.0, c.0]);
            }
            let mut edge = self.latest[node as usize];
            while edge != 0 {
                let (needed, previous) = self.edges[edge as usize - 1];
                pending.push(needed);
                edge = previous;
            }
        }
        live
    }
}

struct Sweep {
    live: Vec<bool>,
    /// The node of the next control instruction.
    next_control: usize,
    /// For each label, which of its results stay.
    kept_results: Vec<Vec<bool>>,
}

impl Sweep {
    /// `kept_yields` says which of the values that the region may yield stay.
    fn region(&mut self, region: &mut Region, kept_yields: &[bool]) {
        region
            .insts
            .retain_mut(|inst| match inst.regions.is_empty() {
                true => {
                    let is_used = |first: &Value| self.live[first.index()];
                    inst.results.first().is_some_and(is_used) || inst.op.info().has_effect
                }
                false => self.control(inst),
            });
        match region.exit.target {
            Target::Yield => keep(&mut region.exit.values, kept_yields),
            Target::Break(label) => {
                keep(&mut region.exit.values, &self.kept_results[label.index()])
            }
            Target::Unreachable => {}
        }
    }

    fn control(&mut self, inst: &mut Inst) -> bool {
        let is_live = self.live[self.next_control];
        self.next_control += 1;
        let liveness = |values: &[Value]| -> Vec<bool> {
            values
                .iter()
                .map(|value| self.live[value.index()])
                .collect()
        };
        let results = liveness(&inst.results);
        let mut yields = results.clone();
        if inst.op.is_loop() {
            // A counted loop keeps its index and its step, and its start and its limit.
            let counter = vec![true; usize::from(matches!(inst.op, Op::Do(..)))];
            yields = [&counter[..], &liveness(inst.carried().params)].concat();
            keep(inst.args.edit(), &[&counter[..], &yields].concat());
            keep(&mut inst.regions[0].params, &yields);
        }
        keep(inst.results.edit(), &results);
        if let Some(label) = inst.op.label() {
            self.kept_results[label.index()] = results;
        }
        for region in &mut inst.regions {
            self.region(region, &yields);
        }
        is_live
    }
}

fn keep(values: &mut Vec<Value>, kept: &[bool]) {
    let mut kept = kept.iter();
    values.retain(|_| kept.next() == Some(&true));
}
