//! How each value differs among the lanes of a gang, and where lanes wait for one another.
//!
//! A construct *reconverges* if some lanes may wait at its end while others are still inside: it is
//! a branch on a flag that differs among lanes, or a break leaves such a construct on its way to
//! or through this one. Its results then come from different places in different lanes.
//!
//! The analysis is optimistic. Shapes only ever get more general, and the walk repeats until none
//! changes.

use super::gang::Gang;
use crate::ir::{
    Binary, Convert, Def, Function, Input, Inst, Label, Op, Pure, Region, ShuffleMode, Space,
    Target, Type, Unary, Value,
};

/// Small enough that a stride times the lanes fits 32 bits.
const LARGEST_STRIDE: u64 = 1 << 24;

const MOST_ZEROS: u32 = 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Shape {
    /// Lane `n` has `n * stride` more than lane 0, whose value is kept as a scalar and ends in
    /// `zeros` zero bits. With a stride of zero the value is *uniform*, and may have any type.
    Linear { stride: i64, zeros: u32 },
    /// A flag that is kept as a mask, with a bit for each lane.
    Mask,
    /// A vector. Nearly all gangs may be expected to have the `likely` stride, as at a clamped edge.
    Varying { likely: Option<i64> },
}

impl Shape {
    const UNIFORM: Shape = Shape::uniform(0);
    const VARYING: Shape = Shape::Varying { likely: None };

    const fn uniform(zeros: u32) -> Shape {
        Shape::Linear { stride: 0, zeros }
    }

    pub fn is_uniform(self) -> bool {
        self.stride() == Some(0)
    }

    pub fn stride(self) -> Option<i64> {
        match self {
            Shape::Linear { stride, .. } => Some(stride),
            _ => None,
        }
    }

    pub fn likely_stride(self) -> Option<i64> {
        match self {
            Shape::Varying { likely } => likely,
            _ => self.stride(),
        }
    }

    fn zeros(self) -> u32 {
        match self {
            Shape::Linear { zeros, .. } => zeros,
            _ => 0,
        }
    }

    /// The shape of a value that has some lanes of this one and some of another like it.
    fn mixed(self, ty: Type) -> Shape {
        match self {
            Shape::Linear { .. } if ty == Type::Bool => Shape::Mask,
            Shape::Linear { stride: 0, .. } => Shape::VARYING,
            Shape::Linear { stride, .. } => Shape::guessed(Some(stride)),
            _ => self,
        }
    }

    fn guessed(stride: Option<i64>) -> Shape {
        Shape::Varying {
            likely: stride.filter(|stride| stride.unsigned_abs() <= LARGEST_STRIDE),
        }
    }

    /// The shape of a value that is wholly this one or wholly the other.
    fn join(self, other: Shape, ty: Type) -> Shape {
        match (self.stride(), other.stride()) {
            (Some(stride), same) if same == Some(stride) => Shape::Linear {
                stride,
                zeros: self.zeros().min(other.zeros()),
            },
            _ if self.mixed(ty) == other.mixed(ty) => self.mixed(ty),
            _ => Shape::VARYING,
        }
    }
}

pub(super) struct Shapes<'a> {
    function: &'a Function,
    gang: Gang,
    /// `None` until the walk gets to a value.
    shapes: Vec<Option<Shape>>,
    /// For each label, whether its construct reconverges.
    reconverges: Vec<bool>,
    /// The constructs that the walk is in.
    open: Vec<&'a Inst>,
    changed: bool,
}

impl<'a> Shapes<'a> {
    pub fn of(function: &'a Function, gang: Gang) -> Shapes<'a> {
        let mut shapes = Shapes {
            function,
            gang,
            shapes: vec![None; function.value_count()],
            reconverges: vec![false; function.label_count()],
            open: Vec::new(),
            changed: true,
        };
        while std::mem::take(&mut shapes.changed) {
            shapes.region(&function.body);
        }
        shapes
    }

    pub fn get(&self, value: Value) -> Shape {
        match self.function.def(value) {
            Def::Const(bits) => Shape::uniform(bits.trailing_zeros().min(MOST_ZEROS)),
            Def::Input(input) => self.input(input),
            // What nothing flows to is never computed.
            _ => self.shapes[value.index()].unwrap_or(Shape::uniform(MOST_ZEROS)),
        }
    }

    pub fn is_uniform(&self, value: Value) -> bool {
        self.get(value).is_uniform()
    }

    /// Whether lanes may wait at the end of a branch, a block or a loop.
    pub fn reconverges(&self, construct: &Inst) -> bool {
        match construct.op.label() {
            Some(label) => self.reconverges[label.index()],
            None => !self.is_uniform(construct.args[0]),
        }
    }

    fn input(&self, input: Input) -> Shape {
        let Gang { lanes, block, .. } = self.gang;
        let zeros = lanes.ilog2();
        let is_single = |axis: u8| block.is_some_and(|block| block[axis as usize] == 1);
        match input {
            Input::ThreadId(axis) if is_single(axis) => Shape::uniform(MOST_ZEROS),
            Input::ThreadId(_) if self.gang.spans_rows => Shape::VARYING,
            Input::ThreadId(0) | Input::Lane if lanes > 1 => Shape::Linear { stride: 1, zeros },
            Input::BlockDim(0) if self.gang.is_full && !self.gang.spans_rows => {
                Shape::uniform(zeros)
            }
            _ => Shape::UNIFORM,
        }
    }

    fn region(&mut self, region: &'a Region) {
        for inst in &region.insts {
            if !inst.regions.is_empty() {
                self.construct(inst);
                continue;
            }
            for result in &inst.results {
                self.shapes[result.index()] = Some(self.result(inst));
            }
        }
    }

    fn result(&self, inst: &Inst) -> Shape {
        let is_uniform = |position: usize| self.is_uniform(inst.args[position]);
        let has_every_lane = || {
            let is_parted = self.open.iter().any(|open| self.reconverges(open));
            self.gang.is_warp() && self.gang.is_full && !is_parted
        };
        match inst.op {
            Op::Pure(op) => self.pure(op, &inst.args),
            _ if self.gang.lanes == 1 => Shape::UNIFORM,
            Op::Load(access)
                if access.space != Space::Private && is_uniform(0) && is_uniform(1) =>
            {
                Shape::UNIFORM
            }
            Op::Shuffle(_) if is_uniform(0) => Shape::UNIFORM,
            Op::Shuffle(ShuffleMode::Index) if is_uniform(1) && has_every_lane() => Shape::UNIFORM,
            Op::Vote(_) => Shape::UNIFORM,
            _ => Shape::VARYING,
        }
    }

    fn construct(&mut self, inst: &'a Inst) {
        let params = &inst.regions[0].params;
        match inst.op {
            Op::Loop(..) => self.flow(&inst.args, params, false),
            Op::Do(..) => {
                self.flow(&inst.args[..1], params, false);
                self.flow(&inst.args[2..], &params[1..], false);
            }
            _ => {}
        }
        self.open.push(inst);
        for region in &inst.regions {
            self.region(region);
            let values = &region.exit.values;
            match (region.exit.target, inst.op) {
                (Target::Yield, Op::Loop(..)) => self.flow(values, params, false),
                (Target::Yield, Op::Do(label, _)) => self.count(inst, label),
                (Target::Yield, _) => {
                    let is_only_way = inst.surviving_truth().is_some();
                    self.flow(
                        values,
                        &inst.results,
                        self.reconverges(inst) && !is_only_way,
                    );
                }
                (Target::Break(label), _) => self.break_to(label, values),
                (Target::Unreachable, _) => {}
            }
        }
        self.open.pop();
    }

    /// The end of a counted loop's trip.
    fn count(&mut self, inst: &Inst, label: Label) {
        let Region { params, exit, .. } = &inst.regions[0];
        let (index, step, limit) = (params[0], exit.values[0], inst.args[1]);
        self.widen(index, self.pure(Pure::Binary(Binary::Add), &[index, step]));
        if !self.is_uniform(index) || !self.is_uniform(limit) {
            self.mark_reconverging(label);
        }
        self.flow(&exit.values[1..], &params[1..], false);
        self.flow(&exit.values[1..], &inst.results, self.reconverges(inst));
    }

    fn break_to(&mut self, label: Label, values: &[Value]) {
        let is_target = |open: &&Inst| open.op.label() == Some(label);
        let depth = self.open.iter().rposition(is_target);
        let depth = depth.expect("a break is inside its target");
        let (target, mut is_partial) = (self.open[depth], false);
        for position in (depth..self.open.len()).rev() {
            let left = self.open[position];
            if let (true, Some(label)) = (is_partial, left.op.label()) {
                self.mark_reconverging(label);
            }
            is_partial |= self.reconverges(left);
        }
        self.flow(values, &target.results, self.reconverges(target));
    }

    fn mark_reconverging(&mut self, label: Label) {
        self.changed |= !std::mem::replace(&mut self.reconverges[label.index()], true);
    }

    /// `in_some_lanes` if the other lanes of `to` may come from elsewhere.
    fn flow(&mut self, from: &[Value], to: &[Value], in_some_lanes: bool) {
        for (&from, &to) in from.iter().zip(to) {
            let shape = self.get(from);
            match in_some_lanes {
                true => self.widen(to, shape.mixed(self.function.ty(to))),
                false => self.widen(to, shape),
            }
        }
    }

    fn widen(&mut self, value: Value, shape: Shape) {
        let known = &mut self.shapes[value.index()];
        let joined = known.map_or(shape, |known| known.join(shape, self.function.ty(value)));
        self.changed |= known.replace(joined) != Some(joined);
    }

    fn pure(&self, op: Pure, args: &[Value]) -> Shape {
        let mut shapes = [Shape::UNIFORM; 3];
        for (shape, &arg) in shapes.iter_mut().zip(args) {
            *shape = self.get(arg);
        }
        let last = args[args.len() - 1];
        let (ty, constant) = (self.function.ty(last), self.function.integer(last));
        let zeros = zeros_of(op, shapes, constant).min(MOST_ZEROS);
        if shapes.iter().all(|shape| shape.is_uniform()) {
            return Shape::uniform(zeros);
        }
        let is_scalar = !(shapes.iter()).any(|shape| matches!(shape, Shape::Varying { .. }));
        match op {
            Pure::Binary(_) | Pure::Unary(_) if ty == Type::Bool && is_scalar => Shape::Mask,
            _ if !ty.is_integer() => Shape::VARYING,
            Pure::Compare(_) if is_scalar && (shapes[0].is_uniform() || shapes[1].is_uniform()) => {
                Shape::Mask
            }
            Pure::Compare(_) => Shape::VARYING,
            _ => {
                let stride = affine_stride(op, shapes.map(Shape::stride), constant)
                    .or_else(|| self.aligned_stride(op, shapes, constant));
                match stride.filter(|stride| stride.unsigned_abs() <= LARGEST_STRIDE) {
                    Some(stride) => Shape::Linear { stride, zeros },
                    None => Shape::guessed(self.likely_stride(op, shapes, constant)),
                }
            }
        }
    }

    /// The stride after an operation on an *aligned run*: a linear value whose lanes differ only in
    /// low bits that are zero in lane 0, so that nothing carries or wraps from lane to lane.
    fn aligned_stride(&self, op: Pure, shapes: [Shape; 3], constant: Option<i64>) -> Option<i64> {
        let stride = shapes[0].stride().filter(|&stride| stride > 0)?;
        let low_bits = (stride * i64::from(self.gang.lanes - 1)).ilog2() + 1;
        if shapes[0].zeros() < low_bits {
            return None;
        }
        let lane_bits = (1 << low_bits) - (1 << stride.trailing_zeros());
        match (op, constant) {
            (Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _), _) => Some(stride),
            (Pure::Binary(Binary::Shr | Binary::Sar), Some(count @ 0..32)) => match count as u32 {
                count if count >= low_bits => Some(0),
                count => (count <= stride.trailing_zeros()).then_some(stride >> count),
            },
            (Pure::Binary(Binary::And), Some(kept)) if kept & lane_bits == 0 => Some(0),
            (Pure::Binary(Binary::And), Some(kept)) if !kept & lane_bits == 0 => Some(stride),
            (Pure::Binary(Binary::Or | Binary::Xor), _) => {
                (shapes[1].is_uniform() && shapes[1].zeros() >= low_bits).then_some(stride)
            }
            _ => None,
        }
    }

    /// The stride that a result has but where a value is clamped, or wraps round a long period.
    fn likely_stride(&self, op: Pure, shapes: [Shape; 3], constant: Option<i64>) -> Option<i64> {
        use Binary::{And, Div, Max, Min, Rem, Shr, UDiv, UMax, UMin, UMulHi, URem};
        let strides @ [a, b, c] = shapes.map(Shape::likely_stride);
        let unclamped = |a: Option<i64>, b: Option<i64>| match (a?, b?) {
            (0, stride) | (stride, 0) => Some(stride),
            (a, b) => (a == b).then_some(a),
        };
        let is_long = |period: i64| period >= 4 * i64::from(self.gang.lanes) * a.unwrap_or(0);
        match op {
            _ if strides == [Some(0); 3] && op.result_type(Type::I32).is_integer() => Some(0),
            // A quotient, such as a flat index's row, in each form that `divide` may leave it.
            Pure::Binary(Div | UDiv) if b == Some(0) && constant.is_none_or(is_long) => a.and(b),
            Pure::Binary(UMulHi) if b == Some(0) => a.and(b),
            Pure::Binary(Shr) if b == Some(0) && constant.is_none() => a.and(b),
            Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _) => a,
            Pure::Binary(Min | Max | UMin | UMax) => unclamped(a, b),
            Pure::Select => unclamped(b, c),
            Pure::Binary(And | Rem | URem) if b == Some(0) && constant.is_none_or(is_long) => a,
            _ => affine_stride(op, strides, constant),
        }
    }
}

/// The stride after an operation that keeps any linear value linear, since both wrap alike.
fn affine_stride(op: Pure, [a, b, c]: [Option<i64>; 3], constant: Option<i64>) -> Option<i64> {
    match op {
        Pure::Binary(Binary::Add) => Some(a? + b?),
        Pure::Binary(Binary::Sub) => Some(a? - b?),
        Pure::Binary(Binary::Mul) => a?.checked_mul(constant?),
        Pure::Binary(Binary::Shl) => Some(a? << constant.filter(|count| (0..32).contains(count))?),
        Pure::Unary(Unary::Not) => Some(-a?),
        Pure::Convert(Convert::Truncate, _) => a,
        Pure::Select if a == Some(0) && b == c => b,
        _ => None,
    }
}

/// How many zero bits surely end the result in lane 0.
fn zeros_of(op: Pure, shapes: [Shape; 3], constant: Option<i64>) -> u32 {
    use Binary::{Add, And, Max, Min, Mul, Or, Sar, Shl, Shr, Sub, Xor};
    let [a, b, c] = shapes.map(Shape::zeros);
    match (op, constant) {
        (Pure::Binary(Add | Sub | Or | Xor | Min | Max), _) => a.min(b),
        (Pure::Binary(Mul), _) => a + b,
        (Pure::Binary(And), _) => a.max(b),
        (Pure::Binary(Shl), Some(count @ 0..64)) => a + count as u32,
        (Pure::Binary(Shr | Sar), Some(count @ 0..64)) => a.saturating_sub(count as u32),
        (Pure::Convert(Convert::SignExtend | Convert::ZeroExtend | Convert::Truncate, _), _) => a,
        (Pure::Select, _) => b.min(c),
        _ => 0,
    }
}
