//! Counts the trips of a loop that has no counter, by running it on constants.

use crate::ir::{Builder, Def, Function, Inst, Rules, Value};
use crate::passes::Rewriter;

/// Operations between a loop's parameters and its test or next values that a simulation follows.
const DEEPEST: u32 = 4;

/// The trip on which constants alone make a loop take one of its exits, if it is at most `most`.
pub(super) fn simulated_trips(
    rw: &Rewriter,
    inst: &Inst,
    args: &[Value],
    most: u64,
) -> Option<u64> {
    let body = &inst.regions[0];
    if !body.yields() {
        return Some(1);
    }
    let mut scratch = Builder::new(Rules::default());
    let adopt = |&arg: &Value| rw.b.bits(arg).map(|_| scratch.adopt(&rw.b, arg));
    let mut trip = Trip {
        function: rw.old,
        params: &body.params,
        constants: args.iter().map(adopt).collect(),
        scratch,
    };
    let exits: Vec<(Value, bool)> = body.early_exits().collect();
    for count in 1..=most {
        if exits
            .iter()
            .any(|&(condition, stays)| trip.truth(condition) == Some(!stays))
        {
            return Some(count);
        }
        let next = body.exit.values.iter();
        trip.constants = next.map(|&value| trip.constant(value, DEEPEST)).collect();
        if trip.constants.iter().all(Option::is_none) {
            break;
        }
    }
    None
}

/// One trip of a loop, as far as constants decide it.
struct Trip<'a> {
    function: &'a Function,
    params: &'a [Value],
    /// For each parameter, the constant of `scratch` that it holds.
    constants: Vec<Option<Value>>,
    scratch: Builder,
}

impl Trip<'_> {
    fn truth(&mut self, condition: Value) -> Option<bool> {
        let constant = self.constant(condition, DEEPEST)?;
        Some(self.scratch.bits(constant)? != 0)
    }

    /// A value as a constant of `scratch`.
    fn constant(&mut self, value: Value, depth: u32) -> Option<Value> {
        match self.function.def(value) {
            Def::Const(_) => Some(self.scratch.adopt(self.function, value)),
            Def::Opaque => self.constants[self.params.iter().position(|&param| param == value)?],
            Def::Pure(op, args) if depth > 0 => {
                let args = args[..op.arity()]
                    .iter()
                    .map(|&arg| self.constant(arg, depth - 1));
                let args: Vec<Value> = args.collect::<Option<_>>()?;
                let result = self.scratch.pure(op, &args);
                self.scratch.bits(result).map(|_| result)
            }
            _ => None,
        }
    }
}
