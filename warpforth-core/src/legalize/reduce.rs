//! `reduce` parameters: from a thread's registers, through its warp and its block, to one atomic.

use warpforth_abi::{Element, ParamKind, ReduceOp};

use super::operators::{combine, identity, operation};
use super::primitives::retry_until_swapped;
use crate::ir::{
    Access, Array, ArrayId, AtomicOp, Binary, Builder, Compare, Counting, Def, Exit, Input, Kernel,
    Op, Pure, ShuffleMode, Space, Type, Unary, Value,
};
use crate::limits;

const WARP: i64 = 32;

/// In a block of 1024 threads.
const MOST_WARPS: u32 = 32;

/// The hardware's atomic addition of f32s flushes denormals. That is harmless for a term of at least
/// 2^-100: adding a denormal does not change it, and no sum with it is a denormal.
const ABSORBS_DENORMALS: f64 = 1.0 / (1u128 << 100) as f64;

/// A kernel's `reduce` parameters, in order.
pub(crate) struct Reductions(Vec<Reduction>);

struct Reduction {
    param: u32,
    op: ReduceOp,
    element: Element,
    /// The caller's variable.
    variable: ArrayId,
    /// `None` if shared memory has no room for it: each warp then has an atomic of its own.
    scratch: Option<Scratch>,
}

/// A shared array with an element for each warp.
#[derive(Clone, Copy)]
struct Scratch {
    array: ArrayId,
    offset: u32,
    element: Element,
}

impl Reductions {
    /// Finds the `reduce` parameters, and gives the kernel the arrays that they need.
    pub fn declare(kernel: &mut Kernel) -> Reductions {
        let mut reductions = Vec::new();
        for (index, param) in kernel.signature.params.clone().into_iter().enumerate() {
            let ParamKind::Reduce(op) = param.kind else {
                continue;
            };
            let (name, element, index) = (&param.name, param.element(), index as u32);
            let variable = kernel.add_array(Array::global(name, element, Some(index), true));
            reductions.push(Reduction {
                param: index,
                op,
                element,
                variable,
                scratch: Scratch::declare(kernel, name, element),
            });
        }
        Reductions(reductions)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// A thread's totals before its first index.
    pub(super) fn identities(&self, b: &mut Builder) -> Vec<Value> {
        self.0
            .iter()
            .map(|reduction| identity(b, reduction.op, reduction.element))
            .collect()
    }

    /// Combines one index's value of a parameter into a thread's totals.
    pub(super) fn accumulate(
        &self,
        b: &mut Builder,
        totals: &mut [Value],
        param: u32,
        value: Value,
    ) {
        let position = self.0.iter().position(|reduction| reduction.param == param);
        let position = position.expect("only a `reduce` parameter is contributed to");
        let (Reduction { op, element, .. }, total) = (&self.0[position], totals[position]);
        let start = identity(b, *op, *element);
        let operation = Pure::Binary(operation(*op, *element));
        // A value that was built on the identity can be built on the total instead.
        totals[position] = match b.def(value) {
            _ if total == start => value,
            Def::Pure(Pure::Fma, [x, y, z]) if z == start && *op == ReduceOp::Add => {
                b.pure(Pure::Fma, &[x, y, total])
            }
            Def::Pure(found, [x, y, _]) if found == operation && y == start => {
                b.pure(operation, &[total, x])
            }
            _ => b.pure(operation, &[total, value]),
        };
    }

    /// Combines every thread's totals into the callers' variables. The whole block must get here.
    pub(super) fn finish(&self, b: &mut Builder, totals: Vec<Value>, block: Option<[u32; 3]>) {
        if self.is_empty() {
            return;
        }
        let (thread, threads) = position_in_block(b, block);
        let totals: Vec<Value> = self
            .0
            .iter()
            .zip(totals)
            .map(|(reduction, total)| reduction.across_warp(b, total, thread, threads))
            .collect();

        if b.integer(threads).is_some_and(|threads| threads <= WARP) {
            let leads_block = b.compare_with(Compare::Eq, thread, 0);
            return b.when(leads_block, |b| {
                for (reduction, &total) in self.0.iter().zip(&totals) {
                    reduction.publish(b, total);
                }
                Exit::default()
            });
        }
        let lane = b.binary_with(Binary::And, thread, WARP - 1);
        let leads_warp = b.compare_with(Compare::Eq, lane, 0);
        b.when(leads_warp, |b| {
            let warp = b.binary_with(Binary::Shr, thread, WARP.ilog2().into());
            for (reduction, &total) in self.0.iter().zip(&totals) {
                match reduction.scratch {
                    Some(scratch) => scratch.store(b, warp, total),
                    None => reduction.publish(b, total),
                }
            }
            Exit::default()
        });
        b.effect(Op::Barrier, Vec::new(), &[]);

        let leads_block = b.compare_with(Compare::Eq, thread, 0);
        b.when(leads_block, |b| {
            let rounded = b.binary_with(Binary::Add, threads, WARP - 1);
            let warps = b.binary_with(Binary::Shr, rounded, WARP.ilog2().into());
            for reduction in &self.0 {
                if let Some(scratch) = reduction.scratch {
                    let total = reduction.across_block(b, scratch, warps);
                    reduction.publish(b, total);
                }
            }
            Exit::default()
        });
    }
}

impl Reduction {
    /// The warp's total, in its first lane.
    fn across_warp(
        &self,
        b: &mut Builder,
        mut total: Value,
        thread: Value,
        threads: Value,
    ) -> Value {
        // A block that is a smaller power of two needs only the last levels of the tree.
        let width = match b.integer(threads) {
            Some(threads @ ..WARP) => (threads as u32).next_power_of_two().into(),
            _ => WARP,
        };
        let warps_are_full = b
            .integer(threads)
            .is_some_and(|threads| threads % width == 0);
        for distance in (0..width.ilog2()).rev().map(|level| 1 << level) {
            let lanes = b.i32(distance);
            let shuffle = Op::Shuffle(ShuffleMode::Down);
            let other = b.effect(shuffle, vec![total, lanes], &[b.ty(total)])[0];
            let both = combine(b, self.op, self.element, total, other);
            total = if warps_are_full {
                both
            } else {
                let partner = b.binary(Binary::Add, thread, lanes);
                let exists = b.compare(Compare::Lt, partner, threads);
                b.select(exists, both, total)
            };
        }
        total
    }

    /// The total of what this many warps have left in `scratch`.
    fn across_block(&self, b: &mut Builder, scratch: Scratch, warps: Value) -> Value {
        let ty = Type::holding(self.element);
        let start = identity(b, self.op, self.element);
        let add_warp = |b: &mut Builder, total, warp| {
            let part = scratch.load(b, warp);
            if total == start {
                part
            } else {
                combine(b, self.op, self.element, total, part)
            }
        };
        if let Some(warps) = b.integer(warps) {
            return (0..warps as i32).fold(start, |total, warp| {
                let warp = b.i32(warp);
                add_warp(b, total, warp)
            });
        }
        let (label, first) = (b.label(), b.i32(0));
        let body = b.region(&[Type::I32, ty], |b, params| {
            Exit::yielding(vec![b.i32(1), add_warp(b, params[1], params[0])])
        });
        let op = Op::Do(label, Counting::Ascending);
        b.control(op, vec![first, warps, start], vec![body], &[ty])[0]
    }

    /// Combines a total into the caller's variable.
    fn publish(&self, b: &mut Builder, total: Value) {
        let access = Access {
            space: Space::Global,
            array: Some(self.variable),
            element: self.element,
            lanes: 1,
        };
        let args = vec![b.input(Input::Slot(self.param), Type::I64), b.i64(0), total];
        let op = Op::Atomic(AtomicOp::Combine(self.op), access);
        let at_once = |b: &mut Builder, _| {
            b.effect(op, args.clone(), &[b.ty(total)]);
            Exit::default()
        };
        if (self.op, self.element) != (ReduceOp::Add, Element::F32) {
            at_once(b, Vec::new());
            return;
        }
        let (size, threshold) = (
            b.unary(Unary::FAbs, total),
            b.float(Type::F32, ABSORBS_DENORMALS),
        );
        let is_tiny = b.compare(Compare::FLt, size, threshold);
        let exactly = b.region(&[], |b, _| {
            retry_until_swapped(b, self.op, access, &args);
            Exit::default()
        });
        let arms = vec![exactly, b.region(&[], at_once)];
        b.control(Op::If, vec![is_tiny], arms, &[]);
    }
}

impl Scratch {
    fn declare(kernel: &mut Kernel, name: &str, element: Element) -> Option<Scratch> {
        let bytes = MOST_WARPS * element.size();
        let array = Array::local(name, Space::Shared, element, bytes, 16);
        let offset = kernel.next_offset(Space::Shared, array.align);
        let has_room = i64::from(offset + bytes) <= limits::SHARED_BYTES;
        has_room.then(|| Scratch {
            array: kernel.add_array(array),
            offset,
            element,
        })
    }

    fn store(self, b: &mut Builder, warp: Value, total: Value) {
        let [base, offset] = self.address(b, warp);
        b.effect(Op::Store(self.access()), vec![base, offset, total], &[]);
    }

    fn load(self, b: &mut Builder, warp: Value) -> Value {
        let (address, ty) = (self.address(b, warp), Type::holding(self.element));
        b.effect(Op::Load(self.access()), address.into(), &[ty])[0]
    }

    fn address(self, b: &mut Builder, warp: Value) -> [Value; 2] {
        let warp = b.resize(warp, Type::I64);
        let offset = b.binary_with(Binary::Mul, warp, self.element.size().into());
        [b.i64(self.offset.into()), offset]
    }

    fn access(self) -> Access {
        Access {
            space: Space::Shared,
            array: Some(self.array),
            element: self.element,
            lanes: 1,
        }
    }
}

/// The thread's row-major position in its block, and the block's size, as I32s.
fn position_in_block(b: &mut Builder, block: Option<[u32; 3]>) -> (Value, Value) {
    let (mut thread, mut threads) = (b.i32(0), b.i32(1));
    for axis in 0..3 {
        let size = match block {
            Some(block) if block[axis as usize] == 1 => continue,
            Some(block) => b.i32(block[axis as usize] as i32),
            None => b.input(Input::BlockDim(axis), Type::I32),
        };
        let id = b.input(Input::ThreadId(axis), Type::I32);
        let before = b.binary(Binary::Mul, id, threads);
        thread = b.binary(Binary::Add, thread, before);
        threads = b.binary(Binary::Mul, threads, size);
    }
    (thread, threads)
}
