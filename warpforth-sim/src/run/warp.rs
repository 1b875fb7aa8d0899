//! The state of one warp.

use super::flow::Flow;
use super::grid::{Grid, coordinates};
use super::in_flight::Products;
use crate::finding::{Finding, Step};
use crate::lanes::{self, Mask, WARP, for_all_lanes};
use crate::program::{Pc, Preset, Program, Special};
use crate::registers::{NarrowRow, Registers, Slot};
use crate::types::Class;
use crate::{Action, ReportKind};

#[derive(Clone)]
pub(super) struct Warp {
    pub index: usize,
    pub registers: Registers,
    pub flow: Flow,
    pub spin: Spin,
    pub products: Products,
    /// The registers that hold an axis of `%ctaid`, or as axis 3 the rank in the cluster.
    block_registers: Vec<(usize, Class, Slot)>,
}

/// Signs that lanes are waiting for another thread in a loop.
#[derive(Clone, Default)]
pub(super) struct Spin {
    /// An atomic or volatile read has changed nothing.
    pub polled: bool,
    /// There has been a fence, after which a plain load may see another thread's store.
    pub fenced: bool,
    /// How many turns have run out.
    pub timeouts: u32,
    /// Nothing else in the block can run, so the next `try_wait` gives up.
    pub gives_up: bool,
}

impl Warp {
    pub fn new(grid: &Grid<'_>, index: usize) -> Self {
        let program = &grid.kernel.program;
        let mut registers = Registers::new(program.register_counts);
        let mut block_registers = Vec::new();
        for &(preset, class, slot) in &program.presets {
            let value = |lane| preset_value(grid, preset, index * WARP + lane);
            match preset {
                Preset::Special(Special::Block(axis)) => block_registers.push((axis, class, slot)),
                Preset::Special(Special::ClusterRank) => block_registers.push((3, class, slot)),
                Preset::Special(_) => {
                    (0..WARP).for_each(|lane| registers.set_bits(class, slot, lane, value(lane)))
                }
                _ => registers.fill(class, slot, value(0)),
            }
        }
        let flow = Flow::new(lanes::lowest(grid.threads - index * WARP), program.start);
        Self {
            index,
            registers,
            flow,
            spin: Spin::default(),
            products: Products::default(),
            block_registers,
        }
    }

    pub fn start(&mut self, block: [u32; 4], pc: Pc) {
        self.flow = Flow::new(self.flow.present(), pc);
        self.spin = Spin::default();
        self.products = Products::default();
        for &(axis, class, slot) in &self.block_registers {
            self.registers.fill(class, slot, block[axis].into());
        }
    }

    /// The lanes that `lanes` name in the member mask of a warp instruction, and themselves.
    pub fn members(&self, slots: &[Slot], lanes: Mask) -> Mask {
        let masks: &NarrowRow = self.registers.row(slots[slots.len() - 1]);
        let mut members = lanes;
        for_all_lanes!(|lane| {
            members |= if lanes::contains(lanes, lane) {
                masks[lane]
            } else {
                0
            };
        });
        members & self.flow.present()
    }

    /// What a lane that is not running is doing.
    pub fn step(&self, action: Action, block: u32, lane: usize) -> Step {
        Step {
            action,
            block,
            thread: self.index * WARP + lane,
            pc: self.flow.pc(lane),
        }
    }

    /// Describes lanes that wait at a warp instruction for a member that is elsewhere or gone.
    pub fn divergence(&self, block: u32, program: &Program) -> Box<Finding> {
        let waiter = self.step(Action::Wait, block, lanes::first(self.flow.at_warp_op()));
        let arrived = self.flow.at_warp_op() & self.flow.at(waiter.pc);
        let members = self.members(program.slots(&program.code[waiter.pc as usize]), arrived);
        let absent = lanes::each(members & !arrived).next().map(|lane| {
            let is_gone = lanes::contains(self.flow.exited(), lane);
            self.step(
                if is_gone { Action::Exit } else { Action::Wait },
                block,
                lane,
            )
        });
        Finding::without_place(ReportKind::DivergentWarp, waiter, absent)
    }
}

/// What `preset` holds for a thread of the first block.
fn preset_value(grid: &Grid<'_>, preset: Preset, thread: usize) -> u64 {
    match preset {
        Preset::Constant(bits) => bits,
        Preset::Param { index, offset, ty } => ty.extend(grid.launch.params[index] >> (8 * offset)),
        Preset::Global(offset) => offset.wrapping_add(grid.globals),
        Preset::DynamicShared(offset) => {
            offset.wrapping_add(grid.kernel.frame.dynamic_start().into())
        }
        Preset::Special(special) => special_value(grid, special, thread).into(),
    }
}

fn special_value(grid: &Grid<'_>, special: Special, thread: usize) -> u32 {
    let (launch, lane) = (grid.launch, thread % WARP);
    match special {
        Special::Thread(axis) => coordinates(thread as u64, launch.block)[axis],
        Special::BlockSize(axis) => launch.block[axis],
        Special::Block(_) | Special::ClusterRank => 0,
        Special::GridSize(axis) => launch.grid[axis],
        Special::Lane => lane as u32,
        Special::Warp => (thread / WARP) as u32,
        Special::LaneMask { below, at, above } => {
            let parts = [
                (below, lanes::lowest(lane)),
                (at, 1 << lane),
                (above, !lanes::lowest(lane + 1)),
            ];
            parts
                .into_iter()
                .filter(|&(wanted, _)| wanted)
                .map(|(_, lanes)| lanes)
                .sum()
        }
        Special::DynamicSharedSize => launch.dynamic_shared_bytes,
    }
}
