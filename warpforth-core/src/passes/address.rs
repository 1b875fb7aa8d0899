//! Computes each address as cheaply as the hardware allows.
//!
//! The offset is taken apart into terms. Its constant becomes the instruction's displacement, so
//! that neighbouring accesses share a register. The terms are summed outside every loop that does
//! not change them, and a global index that fits 32 bits is scaled and added in one instruction.
//! A walk down a column thus costs one instruction a step, as incrementing a pointer would. An index
//! that a check has already computed stays whole.

use warpforth_abi::{NodeId, Range, RangeOp, Requirement};

use super::rewrite::LoopNest;
use super::{Context, Flow, Rewrite, Rewriter};
use crate::analysis::Linear;
use crate::ir::{Binary, Builder, Compare, Convert, Function, Inst, Op, Pure, Space, Type, Value};

/// An instruction's displacement has 24 bits.
const LARGEST_DISPLACEMENT: u64 = (1 << 23) - 1;

/// A row this near to a loop's current one gets a base of its own, which saves an instruction and
/// holds two registers. The way to a row further off is added last, so those share a base.
const NEAR_ROWS: u64 = 3;

pub(super) fn run(function: Function, context: &mut Context) -> Function {
    Rewriter::with_ranges(&function, context).run(&mut Addresses {
        nest: LoopNest::default(),
        is_checked: vec![false; function.value_count()],
    })
}

struct Addresses {
    nest: LoopNest,
    /// For each old value, whether a bounds test compares it, or it plus a constant.
    is_checked: Vec<bool>,
}

/// A part of an offset: `factor * value`, times `stride` if there is one.
#[derive(Clone, Copy)]
struct Term {
    value: Value,
    factor: i64,
    /// A value that the innermost loop does not change, such as a row's length.
    stride: Option<Value>,
}

impl Term {
    fn new(value: Value, factor: i64) -> Term {
        Term {
            value,
            factor,
            stride: None,
        }
    }
}

impl Rewrite for Addresses {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        if inst.op.is_loop() {
            self.nest.enter(&rw.b);
            let flow = rw.copy(self, inst);
            self.nest.leave();
            return flow;
        }
        if inst.op == Op::Pure(Pure::Compare(Compare::ULt))
            && let (Some(index), _) = rw.old.split_constant(inst.args[0])
        {
            self.is_checked[index.index()] = true;
        }
        let addresses = inst.op.info().addresses;
        if addresses.is_empty() || rw.old.ty(inst.args[1]) != Type::I64 {
            return rw.copy(self, inst);
        }
        let mut args = rw.values(&inst.args);
        for (at, space) in (0..).step_by(2).zip(addresses) {
            let offset = self.terms(rw.old, inst.args[at + 1]);
            (args[at], args[at + 1]) = match space {
                Space::Global => self.global(rw, args[at], &offset),
                _ => self.within_block(rw, args[at], &offset),
            };
        }
        rw.emit(inst, inst.op, args)
    }
}

impl Addresses {
    fn terms(&self, function: &Function, offset: Value) -> Linear {
        let (variable, constant) = function.split_constant(offset);
        let scaled = variable.and_then(|variable| function.with_constant(Binary::Mul, variable));
        let mut forms = variable.map(|bytes| (bytes, 1)).into_iter().chain(scaled);
        match forms.find(|(index, _)| self.is_checked[index.index()]) {
            Some(term) => Linear {
                terms: vec![term],
                constant,
            },
            None => Linear::of(function, offset),
        }
    }

    fn global(&self, rw: &mut Rewriter, mut base: Value, offset: &Linear) -> (Value, Value) {
        let (mut parts, mut far_rows) = (Vec::new(), Vec::new());
        for &(value, factor) in &offset.terms {
            far_rows.extend(self.distribute(rw, Term::new(value, factor), &mut parts));
        }
        let last = far_rows.into_iter().map(|part| (part.depth, vec![part]));
        for (depth, parts) in by_depth(parts).into_iter().chain(last) {
            let bytes = self.bytes(rw, depth, &parts);
            let depth = self.nest.home(&rw.b, &[base, bytes]);
            base = rw.b.at_depth(depth, |b| b.binary(Binary::Add, base, bytes));
        }
        displaced(&mut rw.b, base, offset.constant)
    }

    /// A block's addresses are small, so 32-bit arithmetic is exact for any access that may run.
    fn within_block(&self, rw: &mut Rewriter, base: Value, offset: &Linear) -> (Value, Value) {
        let terms = offset.terms.iter();
        let parts = terms.map(|&(value, factor)| self.part(rw, Term::new(value, factor)));
        let groups = by_depth(parts.collect());
        let (mut sum, mut displacement) = (rw.b.i32(0), offset.constant);
        for (depth, parts) in groups {
            sum = rw.b.at_depth(depth, |b| add_parts(b, sum, &parts, 1));
        }
        match rw.b.integer(base) {
            Some(start) => displacement = displacement.wrapping_add(start),
            None => {
                let base = rw.b.resize(base, Type::I32);
                sum = rw.b.binary(Binary::Add, sum, base);
            }
        }
        displaced(&mut rw.b, sum, displacement)
    }

    /// Multiplies out `(row + i) * stride`, so that only `i * stride` is left in the loop. Adds the
    /// parts to `parts`, but returns the one for a constant beyond [`NEAR_ROWS`].
    fn distribute(&self, rw: &mut Rewriter, term: Term, parts: &mut Vec<Part>) -> Option<Part> {
        let Some((sum, stride)) = self.varying_times_invariant(rw, term.value) else {
            parts.push(self.part(rw, term));
            return None;
        };
        let sum = Linear::of(rw.old, sum);
        for &(value, factor) in &sum.terms {
            let (factor, stride) = (factor.wrapping_mul(term.factor), Some(stride));
            parts.push(self.part(
                rw,
                Term {
                    value,
                    factor,
                    stride,
                },
            ));
        }
        let factor = sum.constant.wrapping_mul(term.factor);
        let rows = (factor != 0).then(|| self.part(rw, Term::new(stride, factor)));
        if sum.constant.unsigned_abs() > NEAR_ROWS {
            return rows;
        }
        parts.extend(rows);
        None
    }

    /// The factors of an old product, if the innermost loop changes the first and not the second.
    fn varying_times_invariant(&self, rw: &mut Rewriter, product: Value) -> Option<(Value, Value)> {
        let (x, y) = rw.old.operands(Binary::Mul, product)?;
        match (self.is_invariant(rw, x), self.is_invariant(rw, y)) {
            (false, true) => Some((x, y)),
            (true, false) => Some((y, x)),
            _ => None,
        }
    }

    fn is_invariant(&self, rw: &mut Rewriter, old: Value) -> bool {
        let new = rw.value(old);
        self.nest.home(&rw.b, &[new]) < rw.b.depth()
    }

    fn part(&self, rw: &mut Rewriter, old: Term) -> Part {
        let new = Term {
            value: rw.value(old.value),
            stride: old.stride.map(|stride| rw.value(stride)),
            ..old
        };
        let depth = self
            .nest
            .home(&rw.b, &[new.value, new.stride.unwrap_or(new.value)]);
        Part { old, new, depth }
    }

    /// The sum of some parts of a global offset, as an I64 at this depth.
    fn bytes(&self, rw: &mut Rewriter, depth: usize, parts: &[Part]) -> Value {
        if let [part] = parts
            && let Some(product) = self.widening_product(rw, depth, part)
        {
            return product;
        }
        let terms: Vec<Term> = parts.iter().map(|part| part.old).collect();
        let scale = common_factor(&terms);
        let fits = fits_32_bits(rw, &terms, scale);
        rw.b.at_depth(depth, |b| {
            let zero = if fits { b.i32(0) } else { b.i64(0) };
            let index = add_parts(b, zero, parts, scale);
            let index = b.resize(index, Type::I64);
            b.binary_with(Binary::Mul, index, scale)
        })
    }

    /// A part with a stride as an index times a step in bytes, if each of those fits 32 bits.
    fn widening_product(&self, rw: &mut Rewriter, depth: usize, part: &Part) -> Option<Value> {
        let Term {
            value,
            factor,
            stride,
        } = part.old;
        let factors = [Term::new(value, 1), Term::new(stride?, factor)];
        if !factors.into_iter().all(|term| fits_32_bits(rw, &[term], 1)) {
            return None;
        }
        let stride = part.new.stride?;
        let step = rw.b.at_depth(self.nest.home(&rw.b, &[stride]), |b| {
            let step = b.binary_with(Binary::Mul, stride, factor);
            b.through_32_bits(step, Convert::SignExtend)
        });
        Some(rw.b.at_depth(depth, |b| {
            let index = b.through_32_bits(part.new.value, Convert::SignExtend);
            b.binary(Binary::Mul, index, step)
        }))
    }
}

/// The base and the offset for `base + displacement`, of which an instruction takes what it can.
fn displaced(b: &mut Builder, base: Value, displacement: i64) -> (Value, Value) {
    if displacement.unsigned_abs() <= LARGEST_DISPLACEMENT {
        return (base, b.like(base, displacement));
    }
    let moved = b.binary_with(Binary::Add, base, displacement);
    (moved, b.like(base, 0))
}

/// A term in old values and in new, and the depth at which it is best computed.
#[derive(Clone, Copy)]
struct Part {
    old: Term,
    new: Term,
    depth: usize,
}

/// Parts grouped by their depth, outermost first.
fn by_depth(mut parts: Vec<Part>) -> Vec<(usize, Vec<Part>)> {
    parts.sort_by_key(|part| part.depth);
    let groups = parts.chunk_by(|a, b| a.depth == b.depth);
    groups
        .map(|group| (group[0].depth, group.to_vec()))
        .collect()
}

/// Adds parts, each divided by `scale`, to `sum`, in its type.
fn add_parts(b: &mut Builder, sum: Value, parts: &[Part], scale: i64) -> Value {
    let ty = b.ty(sum);
    parts.iter().fold(sum, |sum, Part { new, .. }| {
        let mut product = b.resize(new.value, ty);
        if let Some(stride) = new.stride {
            let stride = b.resize(stride, ty);
            product = b.binary(Binary::Mul, product, stride);
        }
        let product = b.binary_with(Binary::Mul, product, new.factor / scale);
        b.binary(Binary::Add, sum, product)
    })
}

/// Whether the sum of some old terms, each divided by `scale`, fits.
fn fits_32_bits(rw: &mut Rewriter, terms: &[Term], scale: i64) -> bool {
    let ranges = rw.ranges();
    let mut sum: Option<NodeId> = None;
    for term in terms {
        let mut product = ranges.node(term.value);
        if let Some(stride) = term.stride {
            let stride = ranges.node(stride);
            product = ranges.graph.apply(RangeOp::Mul, product, stride);
        }
        if term.factor != scale {
            product = ranges
                .graph
                .apply_number(RangeOp::Mul, product, term.factor / scale);
        }
        sum = Some(match sum {
            Some(sum) => ranges.graph.apply(RangeOp::Add, sum, product),
            None => product,
        });
    }
    let fits = |sum| Requirement::Within(sum, Range::I32.lo, Range::I32.hi);
    sum.is_some_and(|sum| ranges.graph.require(&[fits(sum)]))
}

/// A factor of 32 bits that the terms share. A lone term's keeps its sign, which saves a negation.
fn common_factor(terms: &[Term]) -> i64 {
    let common = match terms {
        [only] => i32::try_from(only.factor),
        _ => i32::try_from((terms.iter().map(|term| term.factor.unsigned_abs())).fold(0, gcd)),
    };
    common
        .ok()
        .filter(|&common| common != 0)
        .map_or(1, i64::from)
}

fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
