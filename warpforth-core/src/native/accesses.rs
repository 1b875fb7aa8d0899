//! Puts memory accesses into the forms that SIMD lanes do well.
//!
//! An address that is not linear becomes a uniform base and a scaled 32-bit index, as a gather takes
//! it. Several elements are moved as one word, one cell or four words, and taken apart in registers.
//! Private memory is moved in words alone, since its lanes' words are interleaved.

use warpforth_abi::{Element, Range, RangeOp, Requirement};

use super::gang::Gang;
use super::shapes::Shapes;
use crate::analysis::Linear;
use crate::ir::{
    Access, ArrayId, Binary, Builder, Convert, Counting, Exit, Function, Inst, Kernel, Op, Space,
    Type, Unary, Value,
};
use crate::passes::{Context, Flow, GO_ON, Rewrite, Rewriter};

/// A gather scales its indices by at most 2³.
const MOST_SCALE_BITS: u32 = 3;

pub(super) fn legalize(function: &Function, context: &mut Context, gang: Gang) -> Function {
    let mut pass = Accesses {
        kernel: context.kernel,
        shapes: Shapes::of(function, gang),
    };
    Rewriter::with_ranges(function, context).run(&mut pass)
}

struct Accesses<'a> {
    kernel: &'a Kernel,
    shapes: Shapes<'a>,
}

impl Rewrite for Accesses<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let access = match inst.op {
            Op::Load(access) | Op::Store(access) | Op::Atomic(_, access) => access,
            Op::Clear(array) => {
                self.clear(&mut rw.b, array);
                return GO_ON;
            }
            _ => return rw.copy(self, inst),
        };
        let values = rw.values(&inst.args[2..]);
        let loaded = if access.space == Space::Private {
            let offset = offset_in_block(rw, inst);
            match inst.op {
                Op::Load(_) => load_private(&mut rw.b, access, offset),
                _ => store_private(&mut rw.b, access, offset, &values),
            }
        } else {
            let address = self.address(rw, inst, access.space).to_vec();
            let is_scalar = inst.args.iter().all(|&arg| self.shapes.is_uniform(arg));
            if is_scalar || access.lanes == 1 || access.size() < 4 {
                return rw.emit(inst, inst.op, [address, values].concat());
            }
            move_whole(&mut rw.b, access, address, &values)
        };
        rw.bind(&inst.results, &loaded);
        GO_ON
    }
}

impl Accesses<'_> {
    /// The new base and offset of an access, as I64s.
    fn address(&self, rw: &mut Rewriter, inst: &Inst, space: Space) -> [Value; 2] {
        let old = [inst.args[0], inst.args[1]];
        let is_wide = rw.old.ty(old[0]) == Type::I64;
        let is_linear = (old.iter()).all(|&part| self.shapes.get(part).stride().is_some());
        if is_wide
            && !is_linear
            && let Some(address) = self.indexed(rw, old)
        {
            return address;
        }
        if is_wide && (is_linear || space == Space::Global) {
            return old.map(|part| rw.value(part));
        }
        let offset = offset_in_block(rw, inst);
        [rw.b.i64(0), rw.b.resize(offset, Type::I64)]
    }

    /// A uniform base and a scaled 32-bit index, if the terms that are not uniform fit one.
    fn indexed(&self, rw: &mut Rewriter, old: [Value; 2]) -> Option<[Value; 2]> {
        let [base, offset] = old.map(|part| Linear::of(rw.old, part));
        let terms = base.terms.into_iter().chain(offset.terms);
        let (uniform, others): (Vec<_>, Vec<_>) =
            terms.partition(|&(value, _)| self.shapes.is_uniform(value));
        let scale_bits = (others.iter().map(|(_, factor)| factor.trailing_zeros()))
            .fold(MOST_SCALE_BITS, u32::min);
        let scaled = |(value, factor): (Value, i64)| (value, factor >> scale_bits);
        let others: Vec<_> = others.into_iter().map(scaled).collect();

        let ranges = rw.ranges();
        let mut index = ranges.graph.number(0);
        for &(value, factor) in &others {
            let value = ranges.node(value);
            let term = ranges.graph.apply_number(RangeOp::Mul, value, factor);
            index = ranges.graph.apply(RangeOp::Add, index, term);
        }
        let fits = Requirement::Within(index, Range::I32.lo, Range::I32.hi);
        ranges.graph.require(&[fits]).then(|| {
            let (zero, constant) = (rw.b.i32(0), base.constant.wrapping_add(offset.constant));
            let (base, index) = (rw.b.i64(constant), sum(rw, zero, &others));
            let index = rw.b.resize(index, Type::I64);
            let offset = rw.b.binary_with(Binary::Mul, index, 1 << scale_bits);
            [sum(rw, base, &uniform), offset]
        })
    }

    fn clear(&self, b: &mut Builder, id: ArrayId) {
        let array = self.kernel.array(id);
        let element = match (array.offset | array.bytes) % 4 {
            0 => Element::U32,
            _ => Element::U8,
        };
        let access = Access {
            space: Space::Private,
            array: Some(id),
            element,
            lanes: 1,
        };
        let bounds = [array.offset, array.offset + array.bytes].map(|at| b.i32(at as i32));
        let trip = b.region(&[Type::I32], |b, offset| {
            let zero = b.i32(0);
            store_private(b, access, offset[0], &[zero]);
            Exit::yielding(vec![b.i32(element.size() as i32)])
        });
        let op = Op::Do(b.label(), Counting::Ascending);
        b.control(op, bounds.into(), vec![trip], &[]);
    }
}

/// Adds multiples of old values to a new one, in its type.
fn sum(rw: &mut Rewriter, start: Value, terms: &[(Value, i64)]) -> Value {
    terms.iter().fold(start, |sum, &(value, factor)| {
        let (value, ty) = (rw.value(value), rw.b.ty(sum));
        let value = rw.b.resize(value, ty);
        let term = rw.b.binary_with(Binary::Mul, value, factor);
        rw.b.binary(Binary::Add, sum, term)
    })
}

/// An address outside global memory is small, so 32 bits are exact for any access that may run.
fn offset_in_block(rw: &mut Rewriter, inst: &Inst) -> Value {
    let zero = rw.b.i32(0);
    sum(rw, zero, &[(inst.args[0], 1), (inst.args[1], 1)])
}

/// Loads, or stores `values`, as one word, one cell or four words. Gives what was loaded.
fn move_whole(
    b: &mut Builder,
    access: Access,
    address: Vec<Value>,
    values: &[Value],
) -> Vec<Value> {
    let (element, lanes) = match access.size() {
        8 => (Element::U64, 1),
        size => (Element::U32, size as u8 / 4),
    };
    let whole = Access {
        element,
        lanes,
        ..access
    };
    if values.is_empty() {
        let types = vec![Type::holding(element); lanes.into()];
        let loaded = b.effect(Op::Load(whole), address, &types);
        return recast(b, &loaded, element, access.element);
    }
    let stored = recast(b, values, access.element, element);
    b.effect(Op::Store(whole), [address, stored].concat(), &[])
}

/// The elements of one type that have the same bytes as those of another. They fill whole words.
fn recast(b: &mut Builder, values: &[Value], from: Element, to: Element) -> Vec<Value> {
    let mut words = Vec::new();
    for parts in values.chunks((4 / from.size() as usize).max(1)) {
        match from.size() {
            4 => words.push(b.reinterpret(parts[0], Type::I32)),
            8 => {
                let cell = b.reinterpret(parts[0], Type::I64);
                let high = b.binary_with(Binary::Shr, cell, 32);
                words.extend([cell, high].map(|half| b.resize(half, Type::I32)));
            }
            _ => words.push(b.word_of(parts, from)),
        }
    }
    let mut elements = Vec::new();
    for parts in words.chunks((to.size() as usize / 4).max(1)) {
        match *parts {
            [word] if to.size() < 4 => elements.extend(b.split_word(word, to)),
            [low, high] => {
                let [low, high] =
                    [low, high].map(|half| b.convert(Convert::ZeroExtend, Type::I64, half));
                let high = b.binary_with(Binary::Shl, high, 32);
                let cell = b.binary(Binary::Or, high, low);
                elements.push(b.reinterpret(cell, Type::holding(to)));
            }
            _ => elements.push(b.reinterpret(parts[0], Type::holding(to))),
        }
    }
    elements
}

fn load_private(b: &mut Builder, access: Access, offset: Value) -> Vec<Value> {
    let (element, size) = (access.element, access.size());
    let word = |at| PrivateWord::holding(b, access, offset, at).load(b);
    if size >= 4 {
        let words: Vec<_> = (0..size).step_by(4).map(word).collect();
        return recast(b, &words, Element::U32, element);
    }
    let part = |at| {
        let word = PrivateWord::holding(b, access, offset, at);
        let whole = word.load(b);
        let lowered = b.binary(Binary::Shr, whole, word.shift);
        b.reloaded(lowered, element)
    };
    (0..size)
        .step_by(element.size() as usize)
        .map(part)
        .collect()
}

/// Gives no values, as a store does.
fn store_private(b: &mut Builder, access: Access, offset: Value, values: &[Value]) -> Vec<Value> {
    let element = access.element;
    if access.size() >= 4 {
        for (at, word) in (0..)
            .step_by(4)
            .zip(recast(b, values, element, Element::U32))
        {
            PrivateWord::holding(b, access, offset, at).store(b, word);
        }
        return Vec::new();
    }
    for (at, &value) in (0..).step_by(element.size() as usize).zip(values) {
        let word = PrivateWord::holding(b, access, offset, at);
        let ones = b.i32((1 << (8 * element.size())) - 1);
        let [field, placed] = [ones, value].map(|bits| b.binary(Binary::Shl, bits, word.shift));
        let (old, others) = (word.load(b), b.unary(Unary::Not, field));
        let (kept, new) = (
            b.binary(Binary::And, old, others),
            b.binary(Binary::And, placed, field),
        );
        let merged = b.binary(Binary::Or, kept, new);
        word.store(b, merged);
    }
    Vec::new()
}

/// The word of private memory that holds some byte.
#[derive(Clone, Copy)]
struct PrivateWord {
    access: Access,
    offset: Value,
    /// Where the byte is in the word, in bits.
    shift: Value,
}

impl PrivateWord {
    fn holding(b: &mut Builder, access: Access, offset: Value, displacement: u32) -> PrivateWord {
        let byte = b.binary_with(Binary::Add, offset, displacement.into());
        let excess = match access.size() {
            4.. => b.i32(0),
            _ => b.binary_with(Binary::And, byte, 3),
        };
        PrivateWord {
            access: Access {
                element: Element::U32,
                lanes: 1,
                // Narrow arrays may share a word.
                array: access.array.filter(|_| access.size() >= 4),
                ..access
            },
            offset: b.binary(Binary::Sub, byte, excess),
            shift: b.binary_with(Binary::Mul, excess, 8),
        }
    }

    fn load(self, b: &mut Builder) -> Value {
        let args = vec![b.i32(0), self.offset];
        b.effect(Op::Load(self.access), args, &[Type::I32])[0]
    }

    fn store(self, b: &mut Builder, word: Value) {
        let args = vec![b.i32(0), self.offset, word];
        b.effect(Op::Store(self.access), args, &[]);
    }
}
