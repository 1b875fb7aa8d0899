//! Which values all the threads of a block agree on, and where their paths may diverge.
//!
//! A value *varies* unless all the threads that compute it surely agree. Whatever comes from memory
//! varies, since a race or a fault could make it. A construct *diverges* if threads can take
//! different ways through it: it is an `if` on a varying flag, or only some threads break to or
//! through it. The function must have no counted loops.
//!
//! Facts only ever turn from false to true, and the walk repeats to a fixpoint. A value that is
//! found to vary marks all that depend on it at once, or a chain of carried values would take a
//! walk for each link.

use super::{for_each_flow, paired_with};
use crate::ir::{Convergence, Def, Function, Input, Inst, Label, Op, Region, Target, Value};

/// How a block's threads go through an `if`, a block or a loop.
#[derive(Clone, Copy, Default)]
pub(crate) struct Construct {
    /// Whether it holds, at any depth, an operation that needs every thread of the block.
    pub has_barrier: bool,
    /// Whether such an operation follows, inside it, a point where threads may part.
    pub has_divergent_barrier: bool,
    /// Whether a break names it.
    pub broken_to: bool,
    pub diverges: bool,
}

/// What the analysis must know of the machine.
#[derive(Clone, Copy)]
pub(crate) struct Assumptions {
    /// Whether shuffles and votes need the whole block, as where they go through shared memory.
    pub warps_need_block: bool,
    /// Whether a thread that has faulted leaves, by itself, each loop that has no barrier.
    pub faults_end_loops: bool,
}

pub(crate) struct Uniformity<'a> {
    /// For each construct, in the order in which they begin.
    pub constructs: Vec<Construct>,
    function: &'a Function,
    assumptions: Assumptions,
    varying: Vec<bool>,
    /// Each value with each that is computed from it or can receive it, sorted.
    uses: Vec<(Value, Value)>,
    open: Vec<Open<'a>>,
    next_construct: usize,
    changed: bool,
}

struct Open<'a> {
    inst: &'a Inst,
    index: usize,
    /// Whether some threads that entered may be missing by this point.
    parted: bool,
}

impl<'a> Uniformity<'a> {
    pub fn of(function: &'a Function, assumptions: Assumptions) -> Uniformity<'a> {
        let mut analysis = Uniformity {
            constructs: Vec::new(),
            function,
            assumptions: Assumptions {
                faults_end_loops: false,
                ..assumptions
            },
            varying: vec![false; function.value_count()],
            uses: uses(function),
            open: Vec::new(),
            next_construct: 0,
            changed: false,
        };
        for value in function.values() {
            if let Def::Input(Input::ThreadId(_) | Input::Lane) = function.def(value) {
                analysis.vary(value);
            }
        }
        // Only after a first walk is it known which loops hold barriers, and so are left together.
        analysis.walk();
        analysis.assumptions = assumptions;
        analysis.changed = true;
        while analysis.changed {
            analysis.walk();
        }
        analysis
    }

    /// Whether the threads that compute a value may disagree on it.
    pub fn varies(&self, value: Value) -> bool {
        self.varying[value.index()]
    }

    fn walk(&mut self) {
        self.changed = false;
        self.next_construct = 0;
        self.instructions(&self.function.body);
    }

    fn instructions(&mut self, region: &'a Region) {
        for inst in &region.insts {
            match inst.op {
                Op::Pure(_) => continue,
                Op::If | Op::Block(_) | Op::Loop(..) if !self.construct(inst) => continue,
                op if self.needs_block(op) => self.barrier(),
                _ => {}
            }
            for &result in &inst.results {
                self.vary(result);
            }
        }
    }

    fn needs_block(&self, op: Op) -> bool {
        match op.info().convergence {
            Convergence::Thread => false,
            Convergence::Warp | Convergence::WholeWarp => self.assumptions.warps_need_block,
            Convergence::Block => true,
        }
    }

    /// Walks a construct, and tells whether it diverges.
    fn construct(&mut self, inst: &'a Inst) -> bool {
        let index = self.next_construct;
        self.next_construct += 1;
        if index == self.constructs.len() {
            self.constructs.push(Construct::default());
        }
        let facts = self.constructs[index];
        // Around a divergent barrier, threads that have parted still walk every path.
        let is_predicated = self
            .open
            .last()
            .is_some_and(|outer| self.constructs[outer.index].has_divergent_barrier);
        let starts_parted = match inst.op {
            Op::If => self.varies(inst.args[0]),
            Op::Loop(..) => {
                facts.diverges || self.assumptions.faults_end_loops && !facts.has_barrier
            }
            _ => false,
        };
        self.open.push(Open {
            inst,
            index,
            parted: false,
        });
        if starts_parted || is_predicated {
            self.part(self.open.len() - 1);
        }
        for region in &inst.regions {
            self.instructions(region);
            if let Target::Break(label) = region.exit.target {
                self.break_to(label);
            }
        }
        self.open.pop();
        self.constructs[index].diverges
    }

    fn break_to(&mut self, label: Label) {
        let is_target = |open: &Open<'_>| open.inst.op.label() == Some(label);
        let depth = self
            .open
            .iter()
            .rposition(is_target)
            .expect("a break is inside its target");
        self.constructs[self.open[depth].index].broken_to = true;
        if self.open[depth..].iter().any(|open| open.parted) {
            self.part(depth);
        }
    }

    /// Threads part here, in every open construct from this depth inwards.
    fn part(&mut self, depth: usize) {
        for open in &mut self.open[depth..] {
            open.parted = true;
            let facts = &mut self.constructs[open.index];
            self.changed |= !facts.diverges;
            facts.diverges = true;
        }
    }

    fn barrier(&mut self) {
        for open in &self.open {
            let facts = &mut self.constructs[open.index];
            self.changed |= open.parted && !facts.has_divergent_barrier;
            facts.has_divergent_barrier |= open.parted;
            facts.has_barrier = true;
        }
    }

    fn vary(&mut self, value: Value) {
        let mut pending = vec![value];
        while let Some(value) = pending.pop() {
            if !std::mem::replace(&mut self.varying[value.index()], true) {
                self.changed = true;
                pending.extend(paired_with(&self.uses, value));
            }
        }
    }
}

fn uses(function: &Function) -> Vec<(Value, Value)> {
    let mut uses = Vec::new();
    for_each_flow(function, &mut |target, source| uses.push((source, target)));
    function.body.walk(&mut |inst| {
        // An `if`'s one argument is its flag, which chooses its results.
        if let Op::Pure(_) | Op::If = inst.op {
            for &arg in &inst.args {
                uses.extend(inst.results.iter().map(|&result| (arg, result)));
            }
        }
    });
    uses.sort_unstable();
    uses
}
