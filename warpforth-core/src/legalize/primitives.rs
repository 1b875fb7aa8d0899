//! Spells out what no back end has: counted loops, clearing, and atomics that need a retry loop.
//! It also tells the back ends how long each loop can run.

use warpforth_abi::{Element, ReduceOp};

use super::operators::combine;
use crate::analysis::surely_ends;
use crate::ir::{
    Access, ArrayId, AtomicOp, Binary, Builder, Compare, Convert, Counting, Exit, Function, Inst,
    Kernel, Label, Op, Rules, Space, Trips, Type, Value,
};
use crate::passes::{Flow, GO_ON, Rewrite, Rewriter};

pub(crate) fn lower_primitives(function: Function, kernel: &Kernel, rules: Rules) -> Function {
    let mut is_affected = |inst: &Inst| inst.op.is_loop() || needs_lowering(inst.op);
    if !function.body.any(&mut is_affected) {
        return function;
    }
    Rewriter::new(&function, rules).run(&mut Primitives { kernel })
}

fn needs_lowering(op: Op) -> bool {
    match op {
        Op::Do(..) | Op::Clear(_) | Op::Atomic(AtomicOp::Combine(ReduceOp::Mul), _) => true,
        Op::Atomic(AtomicOp::Combine(ReduceOp::Min | ReduceOp::Max), access) => {
            access.element.is_float()
        }
        Op::Atomic(AtomicOp::Combine(ReduceOp::Add), access) => access.element == Element::Bf16,
        _ => false,
    }
}

/// How long a loop can run, unless its bounds show that the trips are few.
fn trips(function: &Function, inst: &Inst) -> Trips {
    let is_kept = |inner: &Inst| matches!(inner.op, Op::Atomic(..) | Op::Barrier);
    match inst.regions[0].insts.iter().any(is_kept) || surely_ends(function, inst) {
        true => Trips::Unknown,
        false => Trips::Unbounded,
    }
}

struct Primitives<'a> {
    kernel: &'a Kernel,
}

impl Rewrite for Primitives<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        match inst.op {
            Op::Loop(label, _) => rw.copy_loop(self, inst, Op::Loop(label, trips(rw.old, inst))),
            Op::Do(label, counting) => self.counted_loop(rw, inst, label, counting),
            Op::Clear(array) => {
                self.clear(&mut rw.b, array);
                GO_ON
            }
            Op::Atomic(AtomicOp::Combine(op), access) if needs_lowering(inst.op) => {
                let args = rw.values(&inst.args);
                let old = retry_until_swapped(&mut rw.b, op, access, &args);
                rw.replace(inst, old)
            }
            _ => rw.copy(self, inst),
        }
    }
}

impl Primitives<'_> {
    fn counted_loop(
        &mut self,
        rw: &mut Rewriter,
        inst: &Inst,
        old: Label,
        counting: Counting,
    ) -> Flow {
        let label = rw.relabel(old);
        let mut args = rw.values(&inst.args);
        let limit = args.remove(1);
        let has_few_trips = match (rw.b.integer(args[0]), rw.b.integer(limit)) {
            _ if rw.b.ty(limit) == Type::I32 => true,
            (Some(start), Some(limit)) => limit.abs_diff(start) < 1 << 31,
            _ => false,
        };
        let trips = match counting.ascends() && has_few_trips {
            true => Trips::Few,
            false => trips(rw.old, inst),
        };

        let params = rw.b.begin(&rw.old_types(&inst.regions[0].params));
        rw.bind(&inst.regions[0].params, &params);
        let mut exit = rw.inline(self, inst, 0);
        if exit.is_yield() {
            let (index, step) = (params[0], exit.values[0]);
            exit.values[0] = rw.b.binary(Binary::Add, index, step);
            let done = rw.break_to(label, exit.values[1..].to_vec());
            match counting {
                // `ptxas` unrolls a loop only if its test has the index on the left.
                Counting::Unrollable => {
                    let goes_on = rw.b.compare(Compare::Lt, exit.values[0], limit);
                    rw.b.unless(goes_on, |_| done);
                }
                Counting::Ascending => {
                    let is_done = rw.b.compare(Compare::Le, limit, exit.values[0]);
                    rw.b.when(is_done, |_| done);
                }
                Counting::Crossing => {
                    let is_done = crosses(&mut rw.b, index, step, limit);
                    rw.b.when(is_done, |_| done);
                }
            }
        }
        let body = rw.b.end(exit);
        let exit = rw.repeat(
            Op::Loop(label, trips),
            args,
            body,
            &rw.old_types(&inst.results),
        );
        rw.continue_after(inst, exit)
    }

    fn clear(&self, b: &mut Builder, id: ArrayId) {
        let array = self.kernel.array(id);
        let element = [Element::U64, Element::U32, Element::U16, Element::U8]
            .into_iter()
            .find(|element| (array.offset | array.bytes).is_multiple_of(element.size()))
            .expect("a byte divides everything");
        let access = Access {
            space: Space::Private,
            array: Some(id),
            element,
            lanes: 1,
        };
        let (label, base, start) = (b.label(), b.i32(array.offset as i32), b.i32(0));
        let body = b.region(&[Type::I32], |b, params| {
            let zero = b.constant(Type::holding(element), 0);
            b.effect(Op::Store(access), vec![base, params[0], zero], &[]);
            let next = b.binary_with(Binary::Add, params[0], element.size().into());
            let is_done = b.compare_with(Compare::Eq, next, array.bytes.into());
            b.when(is_done, |_| Exit::breaking(label, Vec::new()));
            Exit::yielding(vec![next])
        });
        b.control(Op::Loop(label, Trips::Few), vec![start], vec![body], &[]);
    }
}

/// Whether a step takes the index across the line between `limit - 1` and `limit`.
fn crosses(b: &mut Builder, index: Value, step: Value, limit: Value) -> Value {
    let before = b.binary(Binary::Sub, index, limit);
    match b.integer(step) {
        Some(1) => {
            let next = b.binary(Binary::Add, index, step);
            b.compare(Compare::Eq, next, limit)
        }
        Some(stride @ ..=-1) => b.compare_with(Compare::ULt, before, stride.wrapping_neg()),
        // The distance changes sign, and not by wrapping round the far side.
        _ => {
            let after = b.binary(Binary::Add, before, step);
            let flipped = b.binary(Binary::Xor, before, after);
            let approaching = b.binary(Binary::Xor, before, step);
            let both = b.binary(Binary::And, flipped, approaching);
            b.compare_with(Compare::Lt, both, 0)
        }
    }
}

/// The unsigned element that is as large as one that atomics can take.
pub(super) fn bits_of(element: Element) -> Element {
    match element.size() {
        2 => Element::U16,
        4 => Element::U32,
        _ => Element::U64,
    }
}

/// Combines `args[2]` into memory by compare-and-swap, and gives the old value.
pub(super) fn retry_until_swapped(
    b: &mut Builder,
    op: ReduceOp,
    access: Access,
    args: &[Value],
) -> Value {
    let element = bits_of(access.element);
    let (ty, bits_type) = (Type::holding(access.element), Type::holding(element));
    // A plain load would race, so the first try guesses zero and learns the truth.
    let (label, guess) = (b.label(), b.constant(bits_type, 0));
    let body = b.region(&[bits_type], |b, expected| {
        let old = b.reinterpret(expected[0], ty);
        let new = match access.element {
            Element::Bf16 => {
                let [x, y] = [old, args[2]].map(|bits| {
                    let raised = b.binary_with(Binary::Shl, bits, 16);
                    b.reinterpret(raised, Type::F32)
                });
                let wide = combine(b, op, Element::F32, x, y);
                b.convert(Convert::ToBf16, Type::I32, wide)
            }
            element => combine(b, op, element, old, args[2]),
        };
        let operands = vec![args[0], args[1], expected[0], b.reinterpret(new, bits_type)];
        let swap = Op::Atomic(AtomicOp::CompareSwap, Access { element, ..access });
        let found = b.effect(swap, operands, &[bits_type]);
        let is_swapped = b.compare(Compare::Eq, found[0], expected[0]);
        b.when(is_swapped, |_| Exit::breaking(label, vec![old]));
        Exit::yielding(found)
    });
    b.control(
        Op::Loop(label, Trips::Unknown),
        vec![guess],
        vec![body],
        &[ty],
    )[0]
}
