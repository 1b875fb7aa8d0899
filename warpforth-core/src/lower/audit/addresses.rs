//! An index that is used as if it counted bytes, or as if it were an address.

use super::Audit;
use crate::analysis::Linear;
use crate::diagnostic::{Diagnostic, Lint};
use crate::hash::Map;
use crate::ir::{ArrayId, Binary, Check, Convert, Def, Function, Input, Inst, Op, Pure, Value};
use crate::lower::report::Reporter;

/// The indices of the loops that step by one, each with its start.
type Counters = Map<Value, Value>;

impl Audit<'_> {
    /// Only the accesses that the emitter could not see to be right have the checks looked at here.
    pub(super) fn addresses(&self, reporter: &mut Reporter) {
        let mut counters = Counters::default();
        self.function.body.walk(&mut |inst| match inst.op {
            Op::Do(..) if inst.step().and_then(|step| self.function.integer(step)) == Some(1) => {
                counters.insert(inst.regions[0].params[0], inst.args[0]);
            }
            Op::Check(Check::Aligned(size)) => self.alignment(inst, size, &counters, reporter),
            Op::Check(Check::Found { .. })
                if is_bare_index(self.function, inst.args[1], &counters, 6) =>
            {
                self.report(Lint::AccessSpace, inst.loc, reporter, |span, word| {
                    let message = format!("{word} needs an address on top of the stack");
                    Diagnostic::refusal(Lint::AccessSpace, span, message)
                        .label(
                            span,
                            "this is given a small number, to which no array was added",
                        )
                        .help("add the array's name to the offset, or use `TH@` and `TH!`")
                });
            }
            _ => {}
        });
    }

    fn alignment(&self, check: &Inst, size: u32, counters: &Counters, reporter: &mut Reporter) {
        let function = self.function;
        let Some(array) = function
            .bits(check.args[2])
            .map(|id| self.kernel.array(ArrayId(id as u32)))
        else {
            return;
        };
        let size = i64::from(size.min(array.element.size()));
        let mut offset = Linear::of(function, check.args[1]);
        offset.terms.retain(|&(_, factor)| factor % size != 0);
        // A remainder, a mask or a difference may be what rounds an index to a multiple.
        let may_round = |&(term, factor): &(Value, i64)| {
            let is_plain = match function.def(term) {
                Def::Pure(op, _) => matches!(op, Pure::Binary(Binary::Mul) | Pure::Convert(..)),
                _ => true,
            };
            factor < 0 || !is_plain
        };
        let is_unscaled = match &offset.terms[..] {
            [] => offset.constant % size != 0,
            terms => {
                terms
                    .iter()
                    .any(|&(term, _)| counters.contains_key(&term) || is_position(function, term))
                    && !terms.iter().any(may_round)
            }
        };
        if is_unscaled {
            self.report(Lint::UnscaledIndex, check.loc, reporter, |span, word| {
                let scale = if size == 8 {
                    "CELLS".into()
                } else {
                    format!("{size} *")
                };
                let message = format!("{word} needs an address that is a multiple of {size}");
                Diagnostic::refusal(Lint::UnscaledIndex, span, message)
                    .note("an address counts bytes, and an index seems to have been added as it is")
                    .help(format!(
                        "scale the index with `{scale}`, or use `TH@` and `TH!`"
                    ))
            });
        }
    }
}

/// Whether a value tells where a thread is, and so steps by one from each to the next.
fn is_position(function: &Function, value: Value) -> bool {
    let value = function
        .converted(Convert::ZeroExtend, value)
        .unwrap_or(value);
    matches!(
        function.def(value),
        Def::Input(Input::ThreadId(_) | Input::BlockId(_) | Input::Lane | Input::Index(_))
    )
}

/// Whether a value is made only of numbers that are too small to be addresses.
fn is_bare_index(function: &Function, value: Value, counters: &Counters, depth: u32) -> bool {
    let is_bare = |value| depth > 0 && is_bare_index(function, value, counters, depth - 1);
    match function.def(value) {
        Def::Const(bits) => (bits as i64).unsigned_abs() < 1 << 20,
        Def::Input(input) => matches!(input, Input::Index(_)),
        Def::Pure(Pure::Convert(Convert::SignExtend | Convert::ZeroExtend, _), _) => true,
        Def::Pure(Pure::Binary(Binary::Add | Binary::Sub | Binary::Mul), [a, b, _]) => {
            is_bare(a) && is_bare(b)
        }
        Def::Pure(..) => false,
        Def::Opaque => counters.get(&value).is_some_and(|&start| is_bare(start)),
    }
}
