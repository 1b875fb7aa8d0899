//! Turns drafts with virtual registers into a [`Program`].
//!
//! Unrolled code names tens of thousands of registers but uses few at a time, so they are packed
//! by liveness into files that stay in the cache.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashMap};

use super::draft::{Draft, VirtualRegister};
use super::{Instruction, Op, Pc, Program, liveness};
use crate::lanes::ALL;
use crate::registers::Slot;
use crate::sort;
use crate::types::Class;

/// The predicate that unguarded instructions read. It stays false, and they negate it.
const NEVER: Slot = 0;

/// `drafts[cold..]` are the stubs after the body. Neither part may fall off its end.
pub(crate) fn assemble(
    mut drafts: Vec<Draft>,
    cold: usize,
    registers: &[VirtualRegister],
) -> Program {
    drop_unread_atomic_results(&mut drafts, registers.len());
    let (slots, register_counts) = allocate(&drafts, cold, registers);
    let start = move_cold_code_first(&mut drafts, cold);

    let fragment_uses = fragment_uses(&drafts, &slots);
    let mut operands = Vec::new();
    let mut code = Vec::with_capacity(drafts.len());
    for draft in &drafts {
        code.push(Instruction {
            op: draft.op,
            guard: draft.guard.map_or(NEVER, |guard| slots[guard.predicate]),
            guard_flip: if draft.guard.is_none_or(|guard| guard.negated) {
                ALL
            } else {
                0
            },
            first_operand: operands.len() as u32,
            operand_count: (draft.outputs.len() + draft.inputs.len()) as u8,
            guarded: draft.guard.is_some(),
            counted: draft.counted,
            uses_fragments: fragment_uses.contains_key(&(code.len() as Pc)),
        });
        operands.extend(
            draft
                .outputs
                .iter()
                .chain(&draft.inputs)
                .map(|&register| slots[register]),
        );
    }

    let presets = registers
        .iter()
        .zip(slots)
        .filter_map(|(register, slot)| Some((register.preset?, register.class, slot)))
        .collect();
    let origins = drafts.iter().map(|draft| draft.origin).collect();
    Program {
        code,
        start,
        origins,
        operands,
        register_counts,
        presets,
        fragment_uses,
    }
}

fn fragment_uses(drafts: &[Draft], slots: &[Slot]) -> HashMap<Pc, Vec<(Slot, bool)>> {
    let mut is_fragment = vec![false; slots.len()];
    for &register in drafts.iter().flat_map(Draft::fragments) {
        is_fragment[register] = true;
    }
    let mut uses: HashMap<Pc, Vec<_>> = HashMap::new();
    for (pc, draft) in (0..)
        .zip(drafts)
        .filter(|(_, draft)| draft.fragments().is_empty())
    {
        for (registers, are_written) in [(&draft.outputs, true), (&draft.inputs, false)] {
            for &register in registers.iter().filter(|&&register| is_fragment[register]) {
                uses.entry(pc)
                    .or_default()
                    .push((slots[register], are_written));
            }
        }
    }
    uses
}

/// A thread learns nothing from an atomic whose result it ignores, so it is neither waiting for
/// another thread nor ordered after one.
fn drop_unread_atomic_results(drafts: &mut [Draft], register_count: usize) {
    let mut read = vec![false; register_count];
    for register in drafts.iter().flat_map(Draft::reads) {
        read[register] = true;
    }
    for draft in drafts {
        if matches!(draft.op, Op::Atomic(..)) {
            draft.outputs.retain(|&register| read[register]);
        }
    }
}

/// Linear scan. Returns each register's slot, and the size of each file.
fn allocate(drafts: &[Draft], cold: usize, registers: &[VirtualRegister]) -> (Vec<Slot>, [u32; 3]) {
    let ranges = liveness::ranges(drafts, cold, registers);
    let by_start = sort::indices_by_key(&ranges, |range| range.first);

    let mut slots = vec![0; registers.len()];
    let mut counts = [0; 3];
    counts[Class::Predicate as usize] = NEVER + 1;
    let mut by_end: [BinaryHeap<Reverse<(u32, Slot)>>; 3] = Default::default();
    for register in by_start {
        let (range, class) = (ranges[register], registers[register].class as usize);
        let slot = match by_end[class].peek() {
            Some(&Reverse((last, slot))) if last < range.first => {
                by_end[class].pop();
                slot
            }
            _ => {
                counts[class] += 1;
                counts[class] - 1
            }
        };
        by_end[class].push(Reverse((range.last, slot)));
        slots[register] = slot;
    }
    (slots, counts)
}

/// Of a warp's lanes, those furthest back run first. With the stubs in front, lanes that visit one
/// are back before the others move on. Returns where the body now starts.
fn move_cold_code_first(drafts: &mut [Draft], cold: usize) -> Pc {
    let len = drafts.len() as Pc;
    let start = len - cold as Pc;
    drafts.rotate_left(cold);
    for draft in drafts {
        if let Op::Branch(target) = &mut draft.op {
            *target = (*target + start) % len;
        }
    }
    start
}
