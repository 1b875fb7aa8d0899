//! A program's instructions, and the registers that are filled for it.

use std::collections::HashMap;

use super::{Op, Pc};
use crate::lanes::Mask;
use crate::registers::Slot;
use crate::types::{Class, Type};

#[derive(Debug)]
pub(crate) struct Program {
    /// Cold code, then the body. Each part ends in an instruction that does not fall through.
    pub code: Vec<Instruction>,
    /// Where the body begins.
    pub start: Pc,
    /// Where each instruction came from.
    pub origins: Vec<Origin>,
    /// The operands of all instructions, each one's outputs first.
    pub operands: Vec<Slot>,
    /// The size of each register file, by [`Class`].
    pub register_counts: [u32; 3],
    pub presets: Vec<(Preset, Class, Slot)>,
    /// For each instruction that `uses_fragments`: which, and whether it writes them.
    pub fragment_uses: HashMap<Pc, Vec<(Slot, bool)>>,
}

#[derive(Debug)]
pub(crate) struct Instruction {
    pub op: Op,
    /// The instruction runs in the lanes of this predicate, xor `guard_flip`.
    pub guard: Slot,
    pub guard_flip: Mask,
    /// Its part of [`Program::operands`].
    pub first_operand: u32,
    pub operand_count: u8,
    /// Whether a predicate was written.
    pub guarded: bool,
    /// False for the further steps of a PTX instruction that decodes to several.
    pub counted: bool,
    /// Whether it is no `wgmma`, and has a register that one has.
    pub uses_fragments: bool,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Origin {
    pub ptx_line: u32,
    /// The `.loc` in force, as an index into the module's debug information.
    pub position: Option<u32>,
}

/// What a read-only register holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Preset {
    Constant(u64),
    /// A value of type `ty`, `offset` bytes into a parameter.
    Param {
        index: usize,
        offset: u32,
        ty: Type,
    },
    /// An address this far into the module's `.global` variables.
    Global(u64),
    /// An address this far into dynamic shared memory.
    DynamicShared(u64),
    Special(Special),
}

/// A special register. Numbers are axes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Special {
    Thread(usize),
    BlockSize(usize),
    Block(usize),
    GridSize(usize),
    ClusterRank,
    Lane,
    Warp,
    /// `%lanemask_*`: the lanes below, at and above this one.
    LaneMask {
        below: bool,
        at: bool,
        above: bool,
    },
    DynamicSharedSize,
}

impl Program {
    #[inline(always)]
    pub fn slots(&self, instruction: &Instruction) -> &[Slot] {
        let first = instruction.first_operand as usize;
        &self.operands[first..first + instruction.operand_count as usize]
    }
}
