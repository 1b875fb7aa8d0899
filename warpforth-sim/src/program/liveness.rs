//! Finds, for each register, one live range: outside it, the register is dead.
//!
//! Any order of the basic blocks gives valid ranges. Putting each cold stub just after the
//! branch to it keeps those of the values that it reads short.

use std::ops::Range;

use super::{Draft, Op, VirtualRegister};

/// How many edges the walks may follow, for each instruction. Past this, registers are no longer
/// packed, so that no input takes quadratic time.
const EFFORT: usize = 256;

/// Positions in the chosen order, both included.
#[derive(Clone, Copy)]
pub(super) struct LiveRange {
    pub first: u32,
    pub last: u32,
}

impl LiveRange {
    const NOWHERE: Self = Self {
        first: u32::MAX,
        last: 0,
    };
    const EVERYWHERE: Self = Self {
        first: 0,
        last: u32::MAX,
    };

    fn include(&mut self, position: u32) {
        self.first = self.first.min(position);
        self.last = self.last.max(position);
    }
}

struct Block {
    drafts: Range<usize>,
    successors: Vec<usize>,
    predecessors: Vec<usize>,
    range: LiveRange,
}

/// The blocks in which a register is read before it is written, and those that overwrite it.
#[derive(Clone, Default)]
struct Mentions {
    needed_by: Vec<usize>,
    written_by: Vec<usize>,
}

pub(super) fn ranges(
    drafts: &[Draft],
    cold: usize,
    registers: &[VirtualRegister],
) -> Vec<LiveRange> {
    let mut blocks = basic_blocks(drafts);
    let mut ranges = vec![LiveRange::NOWHERE; registers.len()];
    let mut mentions = vec![Mentions::default(); registers.len()];

    let mut position = 0;
    for index in layout(&blocks, cold) {
        let block = &mut blocks[index];
        for draft in &drafts[block.drafts.clone()] {
            for register in draft.reads() {
                ranges[register].include(position);
                let Mentions {
                    needed_by,
                    written_by,
                } = &mut mentions[register];
                if written_by.last() != Some(&index) && needed_by.last() != Some(&index) {
                    needed_by.push(index);
                }
            }
            for &register in &draft.outputs {
                ranges[register].include(position);
                // Under a guard, the old value may survive.
                if draft.guard.is_none() {
                    mentions[register].written_by.push(index);
                }
            }
            block.range.include(position);
            position += 1;
        }
    }

    let mut walk = Walk {
        blocks: &blocks,
        live_in: vec![usize::MAX; blocks.len()],
        writes: vec![usize::MAX; blocks.len()],
        effort: EFFORT * drafts.len(),
    };
    for (register, mentions) in mentions.into_iter().enumerate() {
        let range = &mut ranges[register];
        if registers[register].preset.is_some() || walk.extend(register, mentions, range).is_none()
        {
            *range = LiveRange::EVERYWHERE;
        }
    }
    for &register in drafts.iter().flat_map(Draft::fragments) {
        ranges[register] = LiveRange::EVERYWHERE;
    }
    ranges
}

/// Walks back from a register's reads to its writes. The tables hold, for each block, the last
/// register of which their name was true.
struct Walk<'a> {
    blocks: &'a [Block],
    live_in: Vec<usize>,
    writes: Vec<usize>,
    effort: usize,
}

impl Walk<'_> {
    /// `None` if the effort is spent.
    fn extend(&mut self, register: usize, mentions: Mentions, range: &mut LiveRange) -> Option<()> {
        for block in mentions.written_by {
            self.writes[block] = register;
        }
        let mut pending = mentions.needed_by;
        while let Some(block) = pending.pop() {
            if std::mem::replace(&mut self.live_in[block], register) == register {
                continue;
            }
            range.include(self.blocks[block].range.first);
            for &before in &self.blocks[block].predecessors {
                self.effort = self.effort.checked_sub(1)?;
                range.include(self.blocks[before].range.last);
                if self.writes[before] != register {
                    pending.push(before);
                }
            }
        }
        Some(())
    }
}

fn basic_blocks(drafts: &[Draft]) -> Vec<Block> {
    let mut is_start = vec![false; drafts.len() + 1];
    (is_start[0], is_start[drafts.len()]) = (true, true);
    for (index, draft) in drafts.iter().enumerate() {
        if let Op::Branch(target) = draft.op {
            is_start[target as usize] = true;
        }
        is_start[index + 1] |= matches!(draft.op, Op::Branch(_) | Op::Exit);
    }
    let starts: Vec<usize> = (0..=drafts.len()).filter(|&at| is_start[at]).collect();

    let block = |bounds: &[usize]| Block {
        drafts: bounds[0]..bounds[1],
        successors: Vec::new(),
        predecessors: Vec::new(),
        range: LiveRange::NOWHERE,
    };
    let mut blocks: Vec<Block> = starts.windows(2).map(block).collect();
    for index in 0..blocks.len() {
        let last = &drafts[blocks[index].drafts.end - 1];
        let jump = match last.op {
            Op::Branch(target) => Some(starts.partition_point(|&start| start < target as usize)),
            _ => None,
        };
        let falls_through = last.guard.is_some() || !matches!(last.op, Op::Branch(_) | Op::Exit);
        for next in jump.into_iter().chain(falls_through.then_some(index + 1)) {
            blocks[index].successors.push(next);
            blocks[next].predecessors.push(index);
        }
    }
    blocks
}

/// Every block once: in the order of the text, but with cold ones after the first branch to them.
fn layout(blocks: &[Block], cold: usize) -> Vec<usize> {
    let mut placed = vec![false; blocks.len()];
    let mut order = Vec::with_capacity(blocks.len());
    let mut pending: Vec<usize> = (0..blocks.len()).rev().collect();
    while let Some(block) = pending.pop() {
        if !std::mem::replace(&mut placed[block], true) {
            order.push(block);
            let successors = blocks[block].successors.iter();
            pending.extend(successors.filter(|&&next| blocks[next].drafts.start >= cold));
        }
    }
    order
}
