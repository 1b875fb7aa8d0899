//! Work whose result is foregone, or is never seen.

use warpforth_abi::ParamKind;

use super::Audit;
use crate::diagnostic::{Diagnostic, Lint, is_among, quote};
use crate::hash::Map;
use crate::ir::{Check, Compare, Def, Function, Inst, Loc, Op, Pure, Space, Type, Value};
use crate::lower::report::Reporter;
use crate::source::Span;

/// For each value that was loaded: its base and offset, and how many writes came before.
type Loads = Map<Value, (Value, Value, usize)>;

impl Audit<'_> {
    /// Finds `x x F<>` and `x FNAN F=`, which are false even for a NaN.
    pub(super) fn nan_tests(&self, reporter: &mut Reporter) {
        let function = self.function;
        let is_equality = |inst: &Inst| {
            matches!(
                inst.op,
                Op::Pure(Pure::Compare(Compare::FEq | Compare::FNe))
            )
        };
        if !function.body.any(&mut |inst| is_equality(inst)) {
            return;
        }
        let (mut loads, mut writes) = (Loads::default(), 0);
        // An unrolled or a generic word may compare a float with itself in just some of its copies.
        let mut words: Vec<(Loc, bool)> = Vec::new();
        let mut positions: Map<(u32, u32), usize> = Map::default();
        function.body.walk(&mut |inst| {
            if let (Op::Load(_), &[result]) = (inst.op, &inst.results[..]) {
                loads.insert(result, (inst.args[0], inst.args[1], writes));
            }
            writes += usize::from(
                inst.op.writes().is_some() || inst.op.synchronizes() || inst.op.is_loop(),
            );
            let span = self.span(inst.loc);
            if is_equality(inst) && is_among(self.input.text(span), "F= F<>") {
                let (x, y) = (inst.args[0], inst.args[1]);
                let is_foregone = is_nan(function, x)
                    || is_nan(function, y)
                    || inst.op == Op::Pure(Pure::Compare(Compare::FNe))
                        && is_same(function, &loads, x, y);
                let position = *positions.entry((span.file, span.start)).or_insert_with(|| {
                    words.push((inst.loc, true));
                    words.len() - 1
                });
                words[position].1 &= is_foregone;
            }
        });
        for (loc, _) in words.into_iter().filter(|&(_, is_foregone)| is_foregone) {
            self.report(Lint::NanTest, loc, reporter, |span, word| {
                Diagnostic::refusal(Lint::NanTest, span, format!("this {word} is always false"))
                    .note("every comparison with a NaN is false, `F<>` too")
                    .help("test for a NaN with `FNAN?`")
            });
        }
    }

    /// Warns of a kernel that works on its arguments and leaves no trace.
    pub(super) fn unused_work(&self, leftover: Option<Span>, reporter: &mut Reporter) {
        let function = self.function;
        let shows = |inst: &Inst| match inst.op {
            Op::Contribute(_) => !self.is_identity(inst),
            Op::Print(_) | Op::Check(Check::Holds(_)) => true,
            op => matches!(op.writes(), Some((Space::Global, _))),
        };
        if self.kernel.signature.params.is_empty() || function.body.any(&mut |inst| shows(inst)) {
            return;
        }
        // The first location is the kernel's own, where its arguments are unpacked.
        let mut last = None;
        function.body.walk(&mut |inst| {
            if matches!(inst.op, Op::Pure(_) | Op::Load(_)) && inst.loc != Loc::default() {
                last = Some(inst.loc);
            }
        });
        let Some(span) = leftover.or(last.map(|loc| self.span(loc))) else {
            return;
        };
        if !self.input.declarations.allows(Lint::NothingStored.name()) {
            let word = quote(self.input.text(span));
            let message = format!("{word} computes a value, but the kernel stores nothing");
            let warning = Diagnostic::warning(Lint::NothingStored, span, message)
                .note("cells that the body leaves are dropped, and `TO` sets only a thread's own copy")
                .help("store the result in an array with `TH!`, or in a `reduce` parameter with `INTO`");
            reporter.add(warning, None);
        }
    }

    /// Whether what is contributed to a `reduce` parameter leaves it as it is.
    fn is_identity(&self, contribution: &Inst) -> bool {
        let Op::Contribute(index) = contribution.op else {
            return false;
        };
        let param = &self.kernel.signature.params[index as usize];
        let ParamKind::Reduce(op) = param.kind else {
            return false;
        };
        let ty = Type::holding(param.element());
        let identity = match ty {
            Type::F32 => (op.float_identity() as f32).to_bits().into(),
            Type::F64 => op.float_identity().to_bits(),
            _ => op.integer_identity(param.element()) as u64 & ty.mask(),
        };
        self.function.bits(contribution.args[0]) == Some(identity)
    }
}

fn is_nan(function: &Function, value: Value) -> bool {
    function
        .bits(value)
        .is_some_and(|bits| match function.ty(value) {
            Type::F32 => f32::from_bits(bits as u32).is_nan(),
            _ => f64::from_bits(bits).is_nan(),
        })
}

/// Whether two values are one, or are loaded alike with nothing written in between.
fn is_same(function: &Function, loads: &Loads, x: Value, y: Value) -> bool {
    match (function.def(x), function.def(y)) {
        _ if x == y => true,
        (Def::Pure(op @ Pure::Convert(..), [x, ..]), Def::Pure(other, [y, ..])) => {
            op == other && is_same(function, loads, x, y)
        }
        _ => loads
            .get(&x)
            .is_some_and(|load| loads.get(&y) == Some(load)),
    }
}
