//! Builds a new function from an old one, an instruction at a time.
//!
//! A pass says what to do with the instructions that it cares about, and the rest are copied.
//! Everything goes through the builder, so what one rewrite exposes is folded and shared at once.

mod control;
mod joins;
mod loop_nest;

use std::ops::ControlFlow;

pub(super) use joins::Joins;
pub(super) use loop_nest::LoopNest;

use super::Context;
use crate::analysis::Ranges;
use crate::ir::{
    Builder, Def, Exit, Function, Inst, Label, Op, Region, Rules, Target, Type, Value,
};

/// Whether the current region goes on, or has ended with this exit.
pub(crate) type Flow = ControlFlow<Exit>;

pub(crate) const GO_ON: Flow = ControlFlow::Continue(());

/// A pass, as what it does with each instruction.
pub(crate) trait Rewrite: Sized {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        rw.copy(self, inst)
    }

    /// Rewrites the instructions of a region into the current one, and gives its exit.
    fn region(&mut self, rw: &mut Rewriter, region: &Region) -> Exit {
        rw.contents(self, region)
    }

    fn exit(&mut self, rw: &mut Rewriter, old: &Exit) -> Exit {
        rw.exit(old)
    }
}

/// The pass that changes nothing beyond what the builder does.
pub(crate) struct Unchanged;

impl Rewrite for Unchanged {}

/// Copies all but these instructions.
pub(super) struct Without<'a>(pub &'a [&'a Inst]);

impl Rewrite for Without<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if self.0.iter().any(|&dropped| std::ptr::eq(dropped, inst)) {
            GO_ON
        } else {
            rw.copy(self, inst)
        }
    }
}

/// The state of a rewrite. Values and labels in an [`Inst`] that a pass is given are the old ones.
pub(crate) struct Rewriter<'a> {
    pub old: &'a Function,
    pub b: Builder,
    /// The new value for each old one.
    pub map: Vec<Value>,
    rules: Rules,
    /// How many breaks go to each new label.
    breaks: Vec<u32>,
    labels: Vec<Label>,
    ranges: Option<Ranges<'a>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(old: &'a Function, rules: Rules) -> Rewriter<'a> {
        Rewriter {
            old,
            b: Builder::with_capacity(rules, old.value_count()),
            map: vec![Value::NONE; old.value_count()],
            rules,
            breaks: Vec::new(),
            labels: vec![Label(0); old.label_count()],
            ranges: None,
        }
    }

    /// A rewriter that knows the ranges of old values at the current instruction.
    pub fn with_ranges(old: &'a Function, context: &'a mut Context) -> Rewriter<'a> {
        let mut rewriter = Rewriter::new(old, context.rules);
        rewriter.ranges = Some(Ranges::new(old, &mut context.graph));
        rewriter
    }

    pub fn ranges(&mut self) -> &mut Ranges<'a> {
        self.ranges.as_mut().expect("made by `with_ranges`")
    }

    /// Rewrites the whole function.
    pub fn run(mut self, pass: &mut impl Rewrite) -> Function {
        let old = self.old;
        let exit = pass.region(&mut self, &old.body);
        self.finish(exit)
    }

    pub fn finish(mut self, exit: Exit) -> Function {
        for &(value, name) in &self.old.names {
            if self.map[value.index()] != Value::NONE {
                self.b.name(self.map[value.index()], name);
            }
        }
        self.b.finish(exit)
    }

    /// The new value for an old one.
    pub fn value(&mut self, old: Value) -> Value {
        let known = self.map[old.index()];
        if known.0 != Value::NONE.0 {
            return known;
        }
        let new = self.b.adopt(self.old, old);
        self.map[old.index()] = new;
        new
    }

    pub fn values(&mut self, old: &[Value]) -> Vec<Value> {
        let mut new = Vec::with_capacity(old.len());
        for &value in old {
            new.push(self.value(value));
        }
        new
    }

    /// The new value for an old one in a loop that is yet to be rewritten, if no trip changes it.
    pub fn invariant(&mut self, old: Value) -> Option<Value> {
        self.invariant_within(old, 6)
    }

    fn invariant_within(&mut self, old: Value, depth: u32) -> Option<Value> {
        match self.old.def(old) {
            _ if self.map[old.index()] != Value::NONE => Some(self.value(old)),
            Def::Const(_) | Def::Input(_) => Some(self.value(old)),
            Def::Pure(op, args) if depth > 0 => {
                let args = args[..op.arity()]
                    .iter()
                    .map(|&arg| self.invariant_within(arg, depth - 1));
                let args: Vec<Value> = args.collect::<Option<_>>()?;
                Some(self.b.pure(op, &args))
            }
            _ => None,
        }
    }

    /// A region that holds one rewrite of `inst`, and yields its results.
    pub fn arm(&mut self, inst: &Inst, rewrite: impl FnOnce(&mut Self) -> Flow) -> Region {
        self.b.begin(&[]);
        let exit = rewrite(self)
            .break_value()
            .unwrap_or_else(|| Exit::yielding(self.values(&inst.results)));
        self.b.end(exit)
    }

    pub fn bind(&mut self, old: &[Value], new: &[Value]) {
        for position in 0..old.len() {
            self.map[old[position].index()] = new[position];
        }
    }

    /// Makes `new` stand for the only result of an instruction.
    pub fn replace(&mut self, inst: &Inst, new: Value) -> Flow {
        self.map[inst.results[0].index()] = new;
        GO_ON
    }

    pub fn old_types(&self, old: &[Value]) -> Vec<Type> {
        old.iter().map(|&value| self.old.ty(value)).collect()
    }

    /// A new label, where breaks to the old one will go.
    pub fn relabel(&mut self, old: Label) -> Label {
        let new = self.b.label();
        self.breaks.resize(self.b.label_count(), 0);
        self.labels[old.index()] = new;
        new
    }

    /// Copies an instruction, letting the pass rewrite those inside it.
    pub fn copy(&mut self, pass: &mut impl Rewrite, inst: &Inst) -> Flow {
        match inst.op {
            Op::Pure(op) => {
                // Avoids a `Vec`: this is the hottest code in an unoptimised build.
                let args: &[Value] = match inst.args[..] {
                    [a] => &[self.value(a)],
                    [a, b] => &[self.value(a), self.value(b)],
                    _ => &self.values(&inst.args),
                };
                let new = self.b.pure(op, args);
                self.replace(inst, new)
            }
            Op::If => self.copy_if(pass, inst),
            Op::Block(label) => self.copy_block(pass, inst, label),
            Op::Loop(..) | Op::Do(..) => self.copy_loop(pass, inst, inst.op),
            op => {
                let args = self.values(&inst.args);
                self.emit(inst, op, args)
            }
        }
    }

    /// Adds an instruction without regions in place of `inst`, with results of the same types.
    pub fn emit(&mut self, inst: &Inst, op: Op, args: Vec<Value>) -> Flow {
        if let Op::Check(check) = op
            && check.surely_passes(&self.b, &args)
        {
            return GO_ON;
        }
        let results = self.b.effect(op, args, &self.old_types(&inst.results));
        self.bind(&inst.results, &results);
        if let Some(ranges) = &mut self.ranges {
            ranges.learn_from(inst);
        }
        GO_ON
    }

    /// Rewrites a region of `parent` into the current one, once its parameters are bound.
    pub fn inline(&mut self, pass: &mut impl Rewrite, parent: &Inst, index: usize) -> Exit {
        let scope = self
            .ranges
            .as_mut()
            .map(|ranges| ranges.enter(parent, index));
        let exit = pass.region(self, &parent.regions[index]);
        if let (Some(ranges), Some(scope)) = (&mut self.ranges, scope) {
            ranges.leave(scope, parent, index);
        }
        self.b.loc = parent.loc;
        exit
    }

    /// What [`Rewrite::region`] does unless a pass says otherwise.
    pub fn contents(&mut self, pass: &mut impl Rewrite, region: &Region) -> Exit {
        for inst in &region.insts {
            if let ControlFlow::Break(exit) = self.visit(pass, inst) {
                return exit;
            }
        }
        pass.exit(self, &region.exit)
    }

    /// Gives new instructions and new requirements of the guard the location of an old instruction.
    pub fn arrive_at(&mut self, inst: &Inst) {
        self.b.loc = inst.loc;
        if let Some(ranges) = &mut self.ranges {
            ranges.arrive_at(inst);
        }
    }

    /// Has the pass rewrite the next instruction of a region.
    pub fn visit(&mut self, pass: &mut impl Rewrite, inst: &Inst) -> Flow {
        self.arrive_at(inst);
        let flow = pass.inst(self, inst);
        if let (Op::If, Some(ranges)) = (inst.op, &mut self.ranges) {
            ranges.learn_from(inst);
        }
        flow
    }

    /// The new form of an old exit.
    pub fn exit(&mut self, old: &Exit) -> Exit {
        let values = self.values(&old.values);
        match old.target {
            Target::Break(label) => self.break_to(self.labels[label.index()], values),
            target => Exit { target, values },
        }
    }

    /// A break to a label that `relabel` made.
    pub fn break_to(&mut self, label: Label, values: Vec<Value>) -> Exit {
        self.breaks[label.index()] += 1;
        Exit::breaking(label, values)
    }

    /// Whether any break goes to a label that `relabel` made.
    pub fn is_left(&self, label: Label) -> bool {
        self.breaks[label.index()] > 0
    }

    /// Goes on after code that was put in place of `inst` and ended with `exit`.
    pub fn continue_after(&mut self, inst: &Inst, exit: Exit) -> Flow {
        if exit.target != Target::Yield {
            return ControlFlow::Break(exit);
        }
        self.bind(&inst.results, &exit.values);
        GO_ON
    }
}
