//! Estimates the global memory that code asks for, from how far apart a warp's lanes access it.
//!
//! Memory is fetched in sectors. Lanes that are an element apart share them, and each that is a
//! sector or more from its neighbours pays for a whole one. Nothing but speed depends on this.

use super::Linear;
use crate::ir::{Binary, Def, Function, Input, Inst, Op, Pure, Region, Space, Value};

const SECTOR_BYTES: f32 = 32.0;

/// The stride of a value that has nothing to do with its neighbours'.
const SCATTERED: f32 = f32::INFINITY;

pub(crate) struct Traffic<'a> {
    function: &'a Function,
    /// For each value, about how much it differs from one lane to the next.
    strides: Vec<f32>,
}

impl<'a> Traffic<'a> {
    /// Neighbouring lanes differ by one in the first `threads` index, or else in the first thread id.
    pub fn of(function: &'a Function) -> Traffic<'a> {
        let initial = |value| match function.def(value) {
            Def::Input(Input::Index(0) | Input::ThreadId(0) | Input::Lane) => 1.0,
            _ => 0.0,
        };
        let mut traffic = Traffic {
            function,
            strides: function.values().map(initial).collect(),
        };
        traffic.find_strides(&function.body);
        traffic
    }

    /// The bytes of sectors for each thread, on its costliest path, with one trip of each loop.
    pub fn bytes(&self) -> f32 {
        self.bytes_in(&self.function.body)
    }

    /// Whether a thread accesses neighbouring elements that its neighbours do not, as with the
    /// fields of a record.
    pub fn has_records(&self) -> bool {
        /// How many of the latest accesses each is compared with.
        const WINDOW: usize = 16;
        let mut earlier: Vec<(Op, Linear)> = Vec::new();
        self.function.body.any(&mut |inst| {
            let (Op::Load(access) | Op::Store(access)) = inst.op else {
                return false;
            };
            let size = access.size();
            if access.space != Space::Global
                || access.lanes > 1
                || self.stride(inst.args[1]).abs() <= size as f32
            {
                return false;
            }
            let offset = Linear::of(self.function, inst.args[1]);
            let is_next_to = |(op, other): &(Op, Linear)| {
                *op == inst.op
                    && other.terms == offset.terms
                    && other.constant.abs_diff(offset.constant) == size.into()
            };
            let has_neighbour = earlier.iter().rev().take(WINDOW).any(is_next_to);
            earlier.push((inst.op, offset));
            has_neighbour
        })
    }

    fn bytes_in(&self, region: &Region) -> f32 {
        let bytes = |inst: &Inst| match inst.op {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access)
                if access.space == Space::Global =>
            {
                self.stride(inst.args[1]).abs().min(SECTOR_BYTES)
            }
            _ => (inst.regions.iter().map(|inner| self.bytes_in(inner))).fold(0.0, f32::max),
        };
        region.insts.iter().map(bytes).sum()
    }

    fn stride(&self, value: Value) -> f32 {
        self.strides[value.index()]
    }

    fn find_strides(&mut self, region: &Region) {
        for inst in &region.insts {
            if inst.op.is_loop() {
                let (carried, params) = (inst.carried(), &inst.regions[0].params);
                self.widen(&params[..params.len() - carried.params.len()], &inst.args);
                self.widen(carried.params, carried.initial);
            }
            for inner in &inst.regions {
                self.find_strides(inner);
                if inst.op == Op::If && inner.yields() {
                    self.widen(&inst.results, &inner.exit.values);
                }
            }
            let is_uniform = inst.args.iter().all(|&arg| self.stride(arg) == 0.0);
            let stride = match inst.op {
                Op::If => continue,
                _ if is_uniform && inst.regions.is_empty() => continue,
                Op::Pure(op) => self.pure(op, &inst.args),
                _ => SCATTERED,
            };
            for result in &inst.results {
                self.strides[result.index()] = if stride.is_nan() { SCATTERED } else { stride };
            }
        }
    }

    fn widen(&mut self, targets: &[Value], sources: &[Value]) {
        for (&target, &source) in targets.iter().zip(sources) {
            self.strides[target.index()] = larger(self.stride(target), self.stride(source));
        }
    }

    /// Clamping and wrapping change the stride for only a few lanes, and are taken not to.
    fn pure(&self, op: Pure, args: &[Value]) -> f32 {
        use Binary::*;
        let last = args[args.len() - 1];
        let (x, y) = (self.stride(args[0]), self.stride(last));
        let constant = self.function.integer(last).map(|number| number as f32);
        match (op, constant) {
            (Pure::Convert(..) | Pure::Unary(_), _) => x,
            (Pure::Select, _) => larger(self.stride(args[1]), y),
            (Pure::Binary(Add), _) => x + y,
            (Pure::Binary(Sub), _) => x - y,
            (Pure::Binary(Mul), Some(factor)) => x * factor,
            (Pure::Binary(Div | UDiv), Some(divisor)) => x / divisor,
            (Pure::Binary(Shr | Sar), Some(count)) => x / count.exp2(),
            // A quotient by a size, such as a row's number, changes seldom.
            (Pure::Binary(Div | UDiv | Shr | Sar), None) if x.is_finite() && y == 0.0 => 0.0,
            (Pure::Binary(Min | Max | UMin | UMax | Rem | URem | And | Or | Xor), _) => {
                larger(x, y)
            }
            _ => SCATTERED,
        }
    }
}

fn larger(x: f32, y: f32) -> f32 {
    if x.abs() >= y.abs() { x } else { y }
}
