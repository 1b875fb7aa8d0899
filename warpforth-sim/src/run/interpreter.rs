//! The loop that runs one warp for one turn.

use super::cycle::Trial;
use super::flow::Group;
use super::grid::Grid;
use super::in_flight::TileCopies;
use super::output::Output;
use super::tally::Tally;
use super::warp::Warp;
use crate::finding::{Checked, Finding, Step};
use crate::lanes::{self, Mask, WARP};
use crate::memory::WarpMemory;
use crate::program::{Instruction, Op, Pc};
use crate::registers::Slot;
use crate::sanitizer::BlockSanitizer;
use crate::{Action, Counters, ReportKind};

/// A turn ends at the first backward branch after this many steps.
const TURN_STEPS: u64 = 4096;

/// A long loop may be waiting for other lanes without any sign of it, so it is parked once in this many
/// turns. Doing so more often would part lanes that are only waiting for the loop to end.
const TURNS_BEFORE_PARKING: u32 = 256;

pub(super) struct Interpreter<'t, 'a> {
    pub grid: &'a Grid<'a>,
    pub block: u32,
    pub warp: &'t mut Warp,
    pub memory: WarpMemory<'t>,
    pub sanitizer: Option<&'t mut BlockSanitizer<'a>>,
    pub trial: Option<&'t mut Trial>,
    pub copies: &'t mut TileCopies,
    pub output: &'t mut Output,
    pub tally: &'t mut Tally,
    /// The instruction being run, unless it only computes.
    pub pc: Pc,
    /// The running lanes yield at the first backward branch after this many of the worker's steps.
    pub deadline: u64,
}

/// Why a group stopped running. Its lanes have been put where they belong, but for `Looping`.
enum Stop {
    /// It split, waits, has exited or has caught up with other lanes.
    Regroup,
    /// These lanes branched back to this instruction, and should let others run first.
    Looping(Mask, Pc),
}

impl Interpreter<'_, '_> {
    /// Runs until all lanes wait, are parked or have exited, or time is up. Returns whether some lanes
    /// seemed to be waiting for another thread.
    pub fn take_turn(&mut self) -> Checked<bool> {
        self.warp.flow.wake();
        self.deadline = self.tally.steps + TURN_STEPS;
        let mut waited = false;
        while let Some(group) = self.warp.flow.next_group() {
            let Stop::Looping(lanes, pc) = self.run_group(group)? else {
                continue;
            };
            let spin = &mut self.warp.spin;
            let waits = std::mem::take(&mut spin.polled) | std::mem::take(&mut spin.fenced);
            spin.timeouts = spin.timeouts.wrapping_add(1);
            let must_be_fair =
                self.trial.is_some() || spin.timeouts.is_multiple_of(TURNS_BEFORE_PARKING);
            if !waits && !must_be_fair {
                self.warp.flow.pause(lanes, pc);
                break;
            }
            self.warp.flow.park(lanes, pc);
            waited |= waits;
            self.deadline = self.tally.steps + TURN_STEPS;
        }
        Ok(waited)
    }

    fn run_group(&mut self, group: Group) -> Checked<Stop> {
        let Group {
            mut pc,
            lanes,
            join,
        } = group;
        let program = &self.grid.kernel.program;
        let threads = u64::from(lanes.count_ones());
        while pc < join {
            let instruction = &program.code[pc as usize];
            let slots = program.slots(instruction);
            let active = lanes
                & (self.warp.registers.row::<Mask>(instruction.guard) ^ instruction.guard_flip);

            if let Op::Warp(_) = instruction.op
                && !self.gather_members(pc, slots, active)
            {
                self.count(
                    pc,
                    instruction,
                    lanes & !active,
                    (lanes & !active).count_ones().into(),
                    0,
                );
                self.warp.flow.pause(lanes & !active, pc + 1);
                return Ok(Stop::Regroup);
            }
            self.count(pc, instruction, lanes, threads, active);
            if instruction.uses_fragments && active != 0 && self.sanitizer.is_some() {
                self.pc = pc;
                self.check_fragments()?;
            }

            match &instruction.op {
                _ if active == 0 => {}
                Op::Alu(alu) => alu.run(&mut self.warp.registers, slots, active),
                &Op::Branch(target) => {
                    let yields =
                        target <= pc && (self.warp.spin.polled || self.tally.steps > self.deadline);
                    if active == lanes && !yields {
                        pc = target;
                        continue;
                    }
                    self.warp.flow.pause(lanes & !active, pc + 1);
                    if yields {
                        return Ok(Stop::Looping(active, target));
                    }
                    self.warp.flow.pause(active, target);
                    return Ok(Stop::Regroup);
                }
                op @ (Op::Exit | Op::Barrier(_)) => {
                    self.warp.flow.pause(lanes & !active, pc + 1);
                    match op {
                        Op::Exit => self.warp.flow.exit(active, pc),
                        _ => self.warp.flow.wait_at_barrier(active, pc),
                    }
                    return Ok(Stop::Regroup);
                }
                &Op::TryWait(address) => {
                    self.pc = pc;
                    let over = self.phases_are_over(address, slots, active)?;
                    let gives_up = std::mem::take(&mut self.warp.spin.gives_up);
                    let waiting = if gives_up { 0 } else { active & !over };
                    self.warp
                        .registers
                        .write(slots[0], &over, active & !waiting);
                    self.warp.spin.polled |= gives_up && over != active;
                    if waiting != 0 {
                        self.warp.flow.pause(lanes & !waiting, pc + 1);
                        self.warp.flow.wait_for_phase(waiting, pc);
                        return Ok(Stop::Regroup);
                    }
                }
                op => {
                    self.pc = pc;
                    self.execute(op, slots, active)?;
                }
            }
            pc += 1;
        }
        self.warp.flow.pause(lanes, pc);
        Ok(Stop::Regroup)
    }

    /// Counts an instruction that `lanes` have reached, and `active` of them carry out.
    #[inline(always)]
    fn count(
        &mut self,
        pc: Pc,
        instruction: &Instruction,
        lanes: Mask,
        threads: u64,
        active: Mask,
    ) {
        if !instruction.counted || lanes == 0 {
            return;
        }
        self.tally.steps += 1;
        self.tally.thread_instructions += threads;
        if let Some(counters) = &mut self.tally.counters {
            let counters = &mut counters[pc as usize];
            counters.count_instruction(lanes);
            if instruction.guarded && matches!(instruction.op, Op::Branch(_)) {
                counters.count_branch(lanes, active);
            }
        }
    }

    /// Runs an instruction that does not affect where lanes go.
    fn execute(&mut self, op: &Op, slots: &[Slot], lanes: Mask) -> Checked {
        let warp = self.warp.index;
        match (*op, &mut self.sanitizer) {
            (Op::Load(access), _) => self.load(access, slots, lanes)?,
            (Op::Store(access), _) => self.store(access, slots, lanes)?,
            (Op::Atomic(access, op), _) => self.atomic(access, op, slots, lanes)?,
            (Op::Warp(op), _) => self.warp_op(op, slots, lanes)?,
            (
                Op::CopyAsync {
                    source,
                    destination,
                    bytes,
                },
                _,
            ) => {
                self.copy_async(source, destination, bytes.into(), slots, lanes)?;
            }
            (Op::CopyCommit, Some(sanitizer)) => sanitizer.commit_copies(warp, lanes),
            (Op::CopyWait(newest), Some(sanitizer)) => {
                sanitizer.wait_for_copies(warp, lanes, newest)
            }
            (Op::ProxyFence, Some(sanitizer)) => sanitizer.proxy_fence(warp, lanes),
            (Op::CopyCommit | Op::CopyWait(_) | Op::ProxyFence, None) => {}
            (Op::Mbarrier(op, address), _) => self.mbarrier(op, address, slots, lanes)?,
            (
                Op::LoadTile {
                    destination,
                    barrier,
                },
                _,
            ) => self.load_tile(destination, barrier, slots, lanes)?,
            (Op::StoreTile(source), _) => self.store_tile(source, slots, lanes)?,
            (Op::TileCommit, _) => self.commit_tiles(lanes),
            (Op::TileWait { newest, only_reads }, _) => {
                self.wait_for_tiles(lanes, newest, only_reads)?
            }
            (Op::Fence, _) => self.fence(lanes),
            (Op::Print, _) => self.print(slots, lanes)?,
            (Op::ActiveMask, _) => self.warp.registers.write(slots[0], &[lanes; WARP], lanes),
            (Op::Trap, _) => {
                let step = self.step(Action::Run, lanes::first(lanes));
                return Err(Finding::without_place(ReportKind::Trap, step, None));
            }
            (Op::Alu(_) | Op::Branch(_) | Op::Barrier(_) | Op::TryWait(_) | Op::Exit, _) => {
                unreachable!("`run_group` runs these")
            }
        }
        Ok(())
    }

    /// What a running lane is doing.
    pub fn step(&self, action: Action, lane: usize) -> Step {
        Step {
            action,
            block: self.block,
            thread: self.warp.index * WARP + lane,
            pc: self.pc,
        }
    }

    /// The counters of the instruction being run, if profiling.
    pub fn counters(&mut self) -> Option<&mut Counters> {
        Some(&mut self.tally.counters.as_mut()?[self.pc as usize])
    }
}
