//! Turns each remaining check into a flag to test and a report to make.

use warpforth_abi::{FaultKind, FaultSite, Range};

use crate::hash::Map;
use crate::ir::{
    Binary, Builder, Check, Compare, Convert, Function, Inst, Kernel, Loc, Op, Type, Value,
};
use crate::passes::{Context, Flow, GO_ON, LARGEST_UNIT, Rewrite, Rewriter, valid_indices};

/// The fault sites of all of a kernel's entries.
#[derive(Default)]
pub(crate) struct Sites {
    pub list: Vec<FaultSite>,
    numbers: Map<(Loc, FaultKind), u32>,
}

impl Sites {
    fn number(&mut self, kernel: &Kernel, loc: Loc, kind: FaultKind) -> u32 {
        let known = self.numbers.entry((loc, kind));
        *known.or_insert_with_key(|(_, kind)| {
            self.list.push(site(kernel, loc, kind.clone()));
            self.list.len() as u32 - 1
        })
    }
}

fn site(kernel: &Kernel, loc: Loc, kind: FaultKind) -> FaultSite {
    let location = kernel.location(loc);
    let file = kernel.files.get(location.file as usize);
    let definition = location.definition.map_or("", |name| kernel.text(name));
    FaultSite {
        kind,
        file: file.cloned().unwrap_or_default(),
        line: location.line,
        column: location.column,
        definition: definition.to_owned(),
    }
}

pub(crate) fn lower_checks(
    function: Function,
    context: &mut Context,
    sites: &mut Sites,
) -> Function {
    if !function.has_checks() {
        return function;
    }
    let mut pass = LowerChecks {
        kernel: context.kernel,
        sites,
        by_element: context.rules.simplify,
    };
    Rewriter::with_ranges(&function, context).run(&mut pass)
}

struct LowerChecks<'a> {
    kernel: &'a Kernel,
    sites: &'a mut Sites,
    /// Whether to compare an index where it can stand for an offset in bytes.
    by_element: bool,
}

impl Rewrite for LowerChecks<'_> {
    fn inst(&mut self, rw: &mut Rewriter, inst: &Inst) -> Flow {
        let Op::Check(check) = inst.op else {
            return rw.copy(self, inst);
        };
        let args = rw.values(&inst.args);
        let (nothing, no_array) = (rw.b.i64(0), rw.b.i32(0));
        let (kind, lowered) = match check {
            Check::Bounds {
                write,
                in_row: true,
            } => {
                let passes = in_bounds(rw, args[0], 1, inst);
                // The report gives the column of the access that is outside: its first, or its last.
                let last = rw.b.binary(Binary::Add, args[0], args[1]);
                let last = rw.b.binary_with(Binary::Sub, last, 1);
                let starts_inside = rw.b.compare(Compare::ULt, args[0], args[2]);
                let column = rw.b.select(starts_inside, last, args[0]);
                (
                    FaultKind::BadColumn { write },
                    [passes, column, args[2], args[3]],
                )
            }
            Check::Reach => {
                let passes = in_reach(&mut rw.b, args[0], args[1]);
                (FaultKind::FarIndex, [passes, args[0], nothing, args[2]])
            }
            Check::Bounds { write, .. } => {
                let size = rw.b.integer(args[1]).unwrap_or(0) as u32;
                // The report gives the index. If it gave the offset, the assembler could not fold
                // that product into the address.
                let (index, scale) = self.scaled_index(rw, inst.args[0]).unwrap_or((args[0], 1));
                let passes = in_bounds(rw, index, scale, inst);
                let kind = FaultKind::OutOfBounds {
                    write,
                    size,
                    scale: scale as u32,
                };
                (kind, [passes, index, args[2], args[3]])
            }
            Check::Aligned(align) => {
                let b = &mut rw.b;
                let (base, offset) = (b.resize(args[0], Type::I32), b.resize(args[1], Type::I32));
                let address = b.binary(Binary::Add, base, offset);
                let excess = b.binary_with(Binary::And, address, i64::from(align) - 1);
                let passes = b.compare_with(Compare::Eq, excess, 0);
                (
                    FaultKind::Misaligned(align),
                    [passes, args[1], nothing, args[2]],
                )
            }
            Check::Found { write } => (
                FaultKind::StrayAddress { write },
                [args[0], args[1], nothing, no_array],
            ),
            Check::Holds(text) => (
                FaultKind::Other(self.kernel.text(text).to_owned()),
                [args[0], nothing, nothing, no_array],
            ),
            Check::Likely => return GO_ON,
            Check::Lowered(_) => return rw.copy(self, inst),
        };
        let site = self.sites.number(self.kernel, inst.loc, kind);
        rw.emit(inst, Op::Check(Check::Lowered(site)), lowered.into())
    }
}

impl LowerChecks<'_> {
    /// An old offset as a new index times a power of two, if it is one without wrapping.
    fn scaled_index(&self, rw: &mut Rewriter, offset: Value) -> Option<(Value, i64)> {
        let (variable, constant) = rw.old.split_constant(offset);
        let (index, scale) = rw.old.with_constant(Binary::Mul, variable?)?;
        let is_plain = (1..=LARGEST_UNIT).contains(&scale) && scale.count_ones() == 1;
        if !self.by_element || !is_plain || constant % scale != 0 {
            return None;
        }
        let extra = i64::from(i32::try_from(constant / scale).ok()?);
        let (lo, hi) = (Range::I32.lo - extra, Range::I32.hi - extra);
        let fits_32_bits = rw.ranges().require_within(&[index], lo, hi);
        let most = (1 << 62) / scale;
        (fits_32_bits || rw.ranges().require_within(&[index], -most, most)).then(|| {
            let index = rw.value(index);
            let index = rw.b.binary_with(Binary::Add, index, extra);
            match fits_32_bits {
                true => (rw.b.through_32_bits(index, Convert::SignExtend), scale),
                false => (index, scale),
            }
        })
    }
}

/// Whether the exact product of `index` and `stride` is within [`Check::REACH`] of zero.
fn in_reach(b: &mut Builder, index: Value, stride: Value) -> Value {
    let is_within = |b: &mut Builder, value, limit: i64| {
        let shifted = b.binary_with(Binary::Add, value, limit);
        b.compare_with(Compare::ULe, shifted, 2 * limit)
    };
    if let Some(stride @ 1..) = b.integer(stride) {
        return is_within(b, index, Check::REACH / stride);
    }
    let (low, high) = (
        b.binary(Binary::Mul, index, stride),
        b.binary(Binary::MulHi, index, stride),
    );
    let sign = b.binary_with(Binary::Sar, low, 63);
    let (is_exact, is_near) = (
        b.compare(Compare::Eq, high, sign),
        is_within(b, low, Check::REACH),
    );
    b.binary(Binary::And, is_exact, is_near)
}

/// Whether a bounds check passes, given its offset as `index * scale`.
fn in_bounds(rw: &mut Rewriter, index: Value, scale: i64, check: &Inst) -> Value {
    let (size, length) = (check.args[1], check.args[2]);
    let count = valid_indices(rw, scale, size, length).expect("the check's operands are visible");
    let (size, b) = (rw.value(size), &mut rw.b);
    let is_inside = b.compare(Compare::ULt, index, count);
    if matches!(b.integer(size), Some(1..)) {
        return is_inside;
    }
    let is_empty = b.compare_with(Compare::Eq, size, 0);
    b.binary(Binary::Or, is_inside, is_empty)
}
