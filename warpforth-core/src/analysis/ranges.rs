//! The range of each integer value, at the point that a walk over the function has reached.
//!
//! A pure value's range is worked out from its operands' when it is asked for, so that what a
//! branch says about `i` also tells about an `i * 4` computed earlier. An I32 counts as signed.

use warpforth_abi::{NodeId, Range, RangeOp, Requirement, Source};

use super::Graph;
use super::facts::{Facts, Scope};
use super::guard::Subject;
use super::relation;
use crate::ir::{
    Binary, Check, Convert, Def, Function, Input, Inst, Op, Pure, Target, Type, Unary, Value,
};

/// Operations further than this from the value asked about count as unknown.
const DEEPEST: u32 = 40;

pub(crate) struct Ranges<'a> {
    pub graph: &'a mut Graph,
    pub(super) function: &'a Function,
    pub(super) facts: Facts,
    /// The ranges of the parameters and results that the walk has met.
    opaque: Vec<Option<NodeId>>,
    /// The early exits of the loop that was last entered, found once for all its carried values.
    pub(super) early_exits: Vec<(Value, bool)>,
    /// The value whose range is being worked out.
    asking: Option<Value>,
    /// The pure values that count as unknown only because they lay deeper than `DEEPEST`.
    too_deep: Vec<Value>,
    /// The results of each block and loop that the walk has entered.
    results: Vec<Vec<Value>>,
}

/// What held before the walk went into a region.
#[derive(Clone, Copy)]
pub(crate) struct Outside {
    facts: Scope,
    reach: Option<NodeId>,
}

impl<'a> Ranges<'a> {
    pub fn new(function: &'a Function, graph: &'a mut Graph) -> Ranges<'a> {
        Ranges {
            graph,
            function,
            facts: Facts::new(function),
            opaque: vec![None; function.value_count()],
            early_exits: Vec::new(),
            asking: None,
            too_deep: Vec::new(),
            results: vec![Vec::new(); function.label_count()],
        }
    }

    pub fn node(&mut self, value: Value) -> NodeId {
        self.node_within(value, DEEPEST)
    }

    /// A value's range anywhere in the function, not just here.
    pub fn node_without_facts(&mut self, value: Value) -> NodeId {
        Ranges::new(self.function, self.graph).node(value)
    }

    /// A value's range over every launch.
    pub fn always(&mut self, value: Value) -> Range {
        let node = self.node(value);
        self.graph.always(node)
    }

    /// Whether the entry can count on all these values lying from `lo` to `hi`.
    pub fn require_within(&mut self, values: &[Value], lo: i64, hi: i64) -> bool {
        let mut requirements = Vec::with_capacity(values.len());
        for &value in values {
            requirements.push(Requirement::Within(self.node(value), lo, hi));
        }
        self.graph.require(&requirements)
    }

    /// Whether the entry can count on `base + offset` being a multiple of a power of two.
    pub fn require_aligned(&mut self, base: Value, offset: Value, align: u32) -> bool {
        let (base, offset) = (self.node(base), self.node(offset));
        let address = self.graph.apply(RangeOp::Add, base, offset);
        self.graph
            .require(&[Requirement::Aligned(address, align.trailing_zeros() as u8)])
    }

    /// Attributes the guard's requirements to this instruction from now on.
    pub fn arrive_at(&mut self, inst: &Inst) {
        self.graph.subject = Subject::of(self.function, inst);
    }

    /// Goes into a region of `parent`.
    pub fn enter(&mut self, parent: &Inst, index: usize) -> Outside {
        let outside = Outside {
            facts: self.facts.scope(),
            reach: self.graph.reach,
        };
        if let Some(label) = parent.op.label() {
            self.results[label.index()] = parent.results.to_vec();
        }
        match parent.op {
            Op::If => {
                self.learn_reach(parent.args[0], index == 0, relation::DEEPEST);
                self.learn(parent.args[0], index == 0);
            }
            Op::Loop(..) | Op::Do(..) => {
                self.enter_loop(parent);
                // That looked back from the end of the body. The walk will see these from nearer.
                for value in self.too_deep.drain(..) {
                    self.facts.cache.invalidate(value);
                }
            }
            _ => {}
        }
        outside
    }

    /// Comes out of a region, whose exit adds to what some results can be.
    pub fn leave(&mut self, outside: Outside, parent: &Inst, index: usize) {
        let exit = &parent.regions[index].exit;
        match (exit.target, parent.op) {
            (Target::Break(label), _) => {
                self.widen(&self.results[label.index()].clone(), &exit.values)
            }
            (Target::Yield, Op::If | Op::Block(_)) => self.widen(&parent.results, &exit.values),
            (Target::Yield, Op::Do(..)) => self.widen(&parent.results, &exit.values[1..]),
            _ => {}
        }
        self.facts.forget(outside.facts);
        self.graph.reach = outside.reach;
    }

    /// Adds the range of each of `values` to that of the result that it can become.
    fn widen(&mut self, results: &[Value], values: &[Value]) {
        for (position, &result) in results.iter().enumerate() {
            if self.function.ty(result).is_integer() {
                let mut node = self.node(values[position]);
                if let Some(before) = self.opaque[result.index()] {
                    node = self.graph.apply(RangeOp::Union, before, node);
                }
                self.set(result, Some(node));
            }
        }
    }

    /// Takes note of an instruction that the walk has passed and kept.
    pub fn learn_from(&mut self, inst: &Inst) {
        match inst.op {
            Op::If => {
                if let Some(truth) = inst.surviving_truth() {
                    self.learn(inst.args[0], truth);
                }
            }
            Op::Check(Check::Holds(_) | Check::Lowered(_)) => self.learn(inst.args[0], true),
            Op::Check(Check::Bounds { .. }) => {
                self.learn_in_bounds(inst.args[0], inst.args[1], inst.args[2])
            }
            Op::Load(access) => {
                if let Some(node) = self.graph.loaded(access) {
                    for &result in &inst.results {
                        self.set(result, Some(node));
                    }
                }
            }
            _ => {}
        }
    }

    /// Has a result take its range from another value.
    pub fn take_range_of(&mut self, result: Value, source: Value) {
        let node = self.node(source);
        self.set(result, Some(node));
    }

    /// Sets the range of a parameter or a result; `None` says that nothing is known.
    pub(super) fn set(&mut self, value: Value, node: Option<NodeId>) {
        self.opaque[value.index()] = node;
        self.facts.cache.invalidate(value);
    }

    fn node_within(&mut self, value: Value, depth: u32) -> NodeId {
        let def = self.function.def(value);
        if let Some(user) = self.asking
            && !matches!(def, Def::Const(_))
        {
            self.facts.cache.add_user(value, user);
        }
        if let Some(node) = self.facts.cache.get(value) {
            return node;
        }
        let mut node = match (def, self.opaque[value.index()]) {
            (Def::Const(_), _) => self.graph.number(self.function.integer(value).unwrap_or(0)),
            (Def::Input(input), _) => self.input(input),
            (Def::Pure(op, args), _) if depth > 0 => {
                let outer = self.asking.replace(value);
                let node = self.pure(op, args, depth - 1);
                self.asking = outer;
                node
            }
            (Def::Pure(..), None) => {
                self.too_deep.push(value);
                self.graph.known(Range::ANY)
            }
            (_, Some(node)) => node,
            (_, None) => self.graph.known(Range::ANY),
        };
        if self.function.ty(value) == Type::I32 {
            node = self.fit(node, Range::I32);
        }
        if let Some(bound) = self.facts.bound(value) {
            node = self.graph.apply(RangeOp::Intersect, node, bound);
        }
        self.facts.cache.insert(value, node);
        node
    }

    fn fit(&mut self, node: NodeId, ty: Range) -> NodeId {
        if self.graph.always(node).is_within(ty.lo, ty.hi) {
            return node;
        }
        self.graph.apply_with(RangeOp::Fit, node, ty)
    }

    fn input(&mut self, input: Input) -> NodeId {
        let count = match input {
            Input::Slot(position) => return self.graph.launch(Source::Slot(position)),
            Input::BlockDim(axis) => return self.graph.launch(Source::Block(axis)),
            Input::GridDim(axis) => return self.graph.launch(Source::Grid(axis)),
            Input::Derived(_) => return self.graph.known(Range::I32),
            Input::Index(_) => self.graph.number(i64::MAX),
            Input::Lane => self.graph.number(32),
            Input::ThreadId(axis) => self.graph.launch(Source::Block(axis)),
            Input::BlockId(axis) => self.graph.launch(Source::Grid(axis)),
        };
        let naturals = self.graph.known(Range::between(0, i64::MAX));
        self.graph.apply(RangeOp::Below, naturals, count)
    }

    fn pure(&mut self, op: Pure, [x, y, z]: [Value; 3], depth: u32) -> NodeId {
        let range = match op {
            Pure::Binary(op) if self.function.ty(x).is_integer() => {
                return self.binary(op, x, y, depth);
            }
            Pure::Select => {
                let (if_true, if_false) = (self.node_within(y, depth), self.node_within(z, depth));
                let if_true = self.bounded_by(x, true, y, if_true);
                let if_false = self.bounded_by(x, false, z, if_false);
                return self.graph.apply(RangeOp::Union, if_true, if_false);
            }
            Pure::Convert(Convert::SignExtend | Convert::Truncate, _) => {
                return self.node_within(x, depth);
            }
            Pure::Convert(Convert::ZeroExtend, _) => {
                let signed = self.node_within(x, depth);
                return self.fit(signed, Range::U32);
            }
            Pure::Unary(Unary::Not) => {
                let (minus_one, node) = (self.graph.number(-1), self.node_within(x, depth));
                return self.graph.apply(RangeOp::Sub, minus_one, node);
            }
            Pure::Unary(Unary::Popcount | Unary::Clz) => Range::between(0, 64),
            Pure::Convert(Convert::ToF16 | Convert::ToBf16, _) => Range::between(0, 0xFFFF),
            _ => Range::ANY,
        };
        self.graph.known(range)
    }

    fn binary(&mut self, op: Binary, x: Value, y: Value, depth: u32) -> NodeId {
        let (mut a, mut b) = (self.node_within(x, depth), self.node_within(y, depth));
        // `x - x % d` is `x / d * d`, which ranges see to be at most `x`.
        if op == Binary::Sub
            && let Some((dividend, divisor)) = self.function.operands(Binary::Rem, y)
            && dividend == x
        {
            let divisor = self.node_within(divisor, depth);
            let quotient = self.graph.apply(RangeOp::Div, a, divisor);
            return self.graph.apply(RangeOp::Mul, quotient, divisor);
        }
        let is_unsigned = matches!(
            op,
            Binary::Shr | Binary::UDiv | Binary::URem | Binary::UMin | Binary::UMax
        );
        if is_unsigned && self.function.ty(x) == Type::I32 {
            (a, b) = (self.fit(a, Range::U32), self.fit(b, Range::U32));
        }
        let are_natural = self.graph.always(a).lo >= 0 && self.graph.always(b).lo >= 0;
        let op = match op {
            Binary::Add => RangeOp::Add,
            Binary::Sub => RangeOp::Sub,
            Binary::Mul => RangeOp::Mul,
            Binary::Div => RangeOp::Div,
            Binary::Rem => RangeOp::Rem,
            Binary::And => RangeOp::And,
            Binary::Or | Binary::Xor => RangeOp::Mix,
            Binary::Shl => RangeOp::Shl,
            Binary::Shr => RangeOp::Shr,
            Binary::Sar => RangeOp::Sar,
            Binary::Min => RangeOp::Min,
            Binary::Max => RangeOp::Max,
            Binary::UDiv if are_natural => RangeOp::Div,
            Binary::URem if are_natural => RangeOp::Rem,
            Binary::UMin if are_natural => RangeOp::Min,
            Binary::UMax if are_natural => RangeOp::Max,
            Binary::UMin if self.graph.always(b).lo >= 0 => {
                return self
                    .graph
                    .apply_with(RangeOp::Union, b, Range::between(0, 1));
            }
            _ => return self.graph.known(Range::ANY),
        };
        self.graph.apply(op, a, b)
    }
}
