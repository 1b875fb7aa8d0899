//! The ways in which values flow into the parameters and results of control instructions.

use crate::ir::{Function, Inst, Op, Region, Target, Value};

/// Calls `visit` with each parameter or result, and each value that it can receive.
///
/// A counted loop's index is left out. Such a loop yields one value for both a parameter and its
/// result, so a pass must keep or retype the two together: each counts as flowing into the other.
pub(crate) fn for_each_flow(function: &Function, visit: &mut impl FnMut(Value, Value)) {
    let mut results: Vec<&[Value]> = vec![&[]; function.label_count()];
    let mut connect = |targets: &[Value], sources: &[Value]| {
        for position in 0..targets.len() {
            visit(targets[position], sources[position]);
        }
    };
    function.body.walk(&mut |inst| {
        if let Some(label) = inst.op.label() {
            results[label.index()] = &inst.results;
        }
        if inst.op.is_loop() {
            let carried = inst.carried();
            connect(carried.params, carried.initial);
            connect(carried.params, carried.next);
            if let Op::Do(..) = inst.op {
                connect(carried.params, &inst.results);
                connect(&inst.results, carried.params);
            }
        }
        for region in &inst.regions {
            match region.exit.target {
                Target::Yield => connect(&inst.results, yielded_results(inst, region)),
                Target::Break(label) => connect(results[label.index()], &region.exit.values),
                Target::Unreachable => {}
            }
        }
    });
}

/// The second value of each pair whose first is `value`. The pairs must be sorted.
pub(crate) fn paired_with(pairs: &[(Value, Value)], value: Value) -> impl Iterator<Item = Value> {
    let start = pairs.partition_point(|pair| pair.0 < value);
    let own = pairs[start..]
        .iter()
        .take_while(move |pair| pair.0 == value);
    own.map(|pair| pair.1)
}

fn yielded_results<'a>(inst: &'a Inst, region: &'a Region) -> &'a [Value] {
    match inst.op {
        // A `loop` yields to its parameters, and only a break sets its results. Connecting each
        // result to itself adds no source, but has it visited even if nothing breaks.
        Op::Loop(..) => &inst.results,
        Op::Do(..) => &region.exit.values[1..],
        _ => &region.exit.values,
    }
}
