//! Keeps copies of tiles in order with plain accesses, which reach memory by another path, or
//! *proxy*, and are not ordered with them by barriers alone.

use std::collections::BTreeSet;

use crate::ir::{Function, HopperOp, Inst, Kernel, Loc, Op, Space};

/// The first access that conflicts with a copy in global memory, and the rule that it breaks.
pub(super) fn global_conflict(kernel: &Kernel, function: &Function) -> Option<(Loc, &'static str)> {
    let (mut stored, mut loaded) = (Vec::new(), Vec::new());
    function.body.walk(&mut |inst| match inst.op {
        Op::Hopper(HopperOp::StoreTile { array, .. }) => stored.push(array),
        Op::Hopper(HopperOp::LoadTile { array, .. }) if kernel.array(array).writable => {
            loaded.push(array)
        }
        _ => {}
    });
    let mut conflict = None;
    function.body.walk(&mut |inst| {
        if matches!(inst.op, Op::Hopper(HopperOp::StoreTile { .. })) {
            return;
        }
        let may_touch = |set, arrays: &[_]| match set {
            Some((Space::Global, Some(array))) => arrays.contains(&array),
            Some((Space::Global, None)) => !arrays.is_empty(),
            _ => false,
        };
        let info = inst.op.info();
        let rule = if may_touch(info.reads, &stored) || may_touch(info.writes, &stored) {
            "an array that `TILE!` writes cannot be accessed in any other way, and this word may do so"
        } else if may_touch(info.writes, &loaded) {
            "an array that `TILE@` reads cannot be written by the same kernel, and this word may do so"
        } else {
            return;
        };
        conflict.get_or_insert((inst.loc, rule));
    });
    conflict
}

/// Where the barriers start of each ring that fills a shared array that a plain access may touch.
pub(super) fn rings_with_plain_accesses(kernel: &Kernel, function: &Function) -> Vec<u32> {
    let (mut ring, mut filled, mut plain) = (0, BTreeSet::new(), BTreeSet::new());
    function.body.walk(&mut |inst| match inst.op {
        // A fill starts with an arrival, whose base is the ring's first barrier.
        Op::Hopper(HopperOp::Arrive { .. }) => ring = function.integer(inst.args[0]).unwrap_or(0),
        Op::Hopper(HopperOp::LoadTile { .. }) => {
            filled.insert((ring as u32, shared_array(kernel, function, inst)));
        }
        Op::Hopper(op) if !matches!(op, HopperOp::StoreMatrices { .. }) => {}
        op if op.info().addresses.first() == Some(&Space::Shared) => {
            plain.insert(shared_array(kernel, function, inst));
        }
        _ => {}
    });
    filled.retain(|(_, a)| plain.iter().any(|b| a.is_none() || b.is_none() || a == b));
    filled.into_iter().map(|(ring, _)| ring).collect()
}

/// The index of the array at an instruction's first address, if it is known.
fn shared_array(kernel: &Kernel, function: &Function, inst: &Inst) -> Option<usize> {
    if let Some((_, Some(array))) = (inst.op.info().alias_sets()).find(|at| at.0 == Space::Shared) {
        return Some(array.0 as usize);
    }
    let base = u32::try_from(function.integer(inst.args[0])?).ok()?;
    kernel.arrays.iter().position(|array| {
        array.space == Space::Shared && (array.offset..array.offset + array.bytes).contains(&base)
    })
}
