//! Which values the safety of an access can depend on.
//!
//! A proof takes a loaded value to be the same at its check and at its use. A driver's compiler may
//! instead load it twice, and in a kernel that races the second load can see another index. Back
//! ends forbid that for the loads that this finds.

use super::{for_each_flow, paired_with};
use crate::ir::{Def, Function, MatrixOp, Op, Pure, Value};

/// For each value, whether it flows into an address, or into a comparison that may bound one.
pub(crate) fn address_inputs(function: &Function) -> Vec<bool> {
    let (mut pending, mut sources) = (Vec::new(), Vec::new());
    for_each_flow(function, &mut |target, source| {
        sources.push((target, source))
    });
    let is_variable = |value: Value| function.bits(value).is_none();
    function.body.walk(&mut |inst| match inst.op {
        // A comparison with a constant bounds only its other operand, which matters only if it
        // reaches an address itself.
        Op::Pure(Pure::Compare(_)) => {
            let (x, y) = (inst.args[0], inst.args[1]);
            if function.ty(x).is_integer() && is_variable(x) && is_variable(y) {
                pending.extend([x, y]);
            }
        }
        Op::Pure(_) => {}
        Op::Shuffle(_) => sources.push((inst.results[0], inst.args[0])),
        Op::Ptx { .. } => {
            for &result in &inst.results {
                sources.extend(inst.args.iter().map(|&arg| (result, arg)));
            }
        }
        // Its last operand says how many bytes it reads.
        Op::Matrix(MatrixOp::CopyAsync { .. }) => pending.extend_from_slice(&inst.args),
        op => pending.extend_from_slice(&inst.args[..2 * op.info().addresses.len()]),
    });
    sources.sort_unstable();

    let mut is_input = vec![false; function.value_count()];
    while let Some(value) = pending.pop() {
        if std::mem::replace(&mut is_input[value.index()], true) {
            continue;
        }
        match function.def(value) {
            Def::Pure(op, args) => pending.extend_from_slice(&args[..op.arity()]),
            Def::Opaque => pending.extend(paired_with(&sources, value)),
            Def::Const(_) | Def::Input(_) => {}
        }
    }
    is_input
}
