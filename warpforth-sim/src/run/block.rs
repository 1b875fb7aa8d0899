//! A block: its warps take turns, and meet at barriers.

use super::barrier::{self, Barrier};
use super::cycle::{CycleSearch, Location};
use super::flow::Flow;
use super::grid::{Grid, coordinates};
use super::in_flight::Message;
use super::in_flight::TileCopies;
use super::interpreter::Interpreter;
use super::output::Output;
use super::tally::Tally;
use super::warp::Warp;
use crate::finding::{Checked, Finding, Step};
use crate::lanes::{self, Mask, WARP};
use crate::memory::{Arena, WarpMemory, Window};
use crate::sanitizer::BlockSanitizer;
use crate::{Action, ReportKind, Space};

/// After this many rounds in which some lane polled in vain, other blocks get a chance.
const PATIENCE: u32 = 16;

pub(super) enum Progress {
    Running,
    /// It seems to wait for another block, and has spent these steps since it last said so.
    Waiting {
        steps: u64,
    },
    Finished,
}

pub(super) struct Block<'a> {
    grid: &'a Grid<'a>,
    index: u64,
    warps: Vec<Warp>,
    shared: Arena,
    local: Arena,
    sanitizer: Option<BlockSanitizer<'a>>,
    pub copies: TileCopies,
    /// Whether all its threads wait at the cluster's barrier.
    pub awaits_cluster: bool,
    /// An endless loop, unless another block of the cluster ends it.
    pub stall: Option<Box<Finding>>,
    output: Output,
    steps: u64,
    cycles: CycleSearch,
    vain_rounds: u32,
    steps_at_last_wait: u64,
}

impl<'a> Block<'a> {
    pub fn new(grid: &'a Grid<'a>) -> Self {
        let warps = grid.threads.div_ceil(WARP);
        Self {
            grid,
            index: 0,
            warps: (0..warps).map(|index| Warp::new(grid, index)).collect(),
            shared: Arena::zeroed(grid.shared_bytes),
            local: Arena::local(grid.kernel.frame.local, warps),
            sanitizer: grid
                .sanitizer
                .as_ref()
                .map(|all| BlockSanitizer::new(all, warps, grid.shared_bytes)),
            copies: TileCopies::default(),
            awaits_cluster: false,
            stall: None,
            output: Output::default(),
            steps: 0,
            cycles: CycleSearch::new(),
            vain_rounds: 0,
            steps_at_last_wait: 0,
        }
    }

    /// Becomes block `index`. As on a GPU, memory and registers keep what they held.
    pub fn start(&mut self, index: u64) {
        self.index = index;
        self.steps = 0;
        self.cycles = CycleSearch::new();
        self.vain_rounds = 0;
        self.steps_at_last_wait = 0;
        self.copies = TileCopies::default();
        let [x, y, z] = coordinates(index, self.grid.launch.grid);
        let position = [x, y, z, x % self.grid.kernel.cluster];
        for warp in &mut self.warps {
            warp.start(position, self.grid.kernel.program.start);
        }
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.start_block(index as u32);
        }
    }

    /// Gives each warp a turn.
    pub fn run_round(&mut self, tally: &mut Tally) -> Checked<Progress> {
        if self.stall.is_some() {
            return Ok(Progress::Running);
        }
        let steps_before = tally.steps;
        let mut polled_in_vain = false;
        for index in 0..self.warps.len() {
            if self.warps[index].flow.runnable() != 0 {
                polled_in_vain |= self.interpreter(index, tally).take_turn()?;
            }
        }
        self.steps += tally.steps - steps_before;

        if self.has_ended() {
            self.settle_copies(tally)?;
            if let Some(sanitizer) = &self.sanitizer {
                sanitizer.warpgroups.finish()?;
            }
            return Ok(Progress::Finished);
        }
        self.release_waiters()?;
        self.check_budget(self.steps)?;
        if !self.awaits_cluster {
            self.stall = self.check_for_cycle().err();
        }

        self.vain_rounds += u32::from(polled_in_vain);
        if self.vain_rounds < PATIENCE {
            return Ok(Progress::Running);
        }
        self.vain_rounds = 0;
        self.cycles.hurry();
        let steps = self.steps - std::mem::replace(&mut self.steps_at_last_wait, self.steps);
        Ok(Progress::Waiting { steps })
    }

    pub fn receive(&mut self, message: Message, tally: &mut Tally) -> Checked {
        (self.stall, self.vain_rounds) = (None, 0);
        self.cycles.interrupt(self.steps);
        self.interpreter(message.sender.thread / WARP, tally)
            .receive(message)
    }

    pub fn has_ended(&self) -> bool {
        self.flows().all(|flow| flow.live() == 0)
    }

    /// Deals with the tile copies that no thread waited for.
    fn settle_copies(&mut self, tally: &mut Tally) -> Checked {
        match self.copies.unfinished() {
            Some(finding) if self.sanitizer.is_some() => Err(finding),
            Some(_) => self.interpreter(0, tally).finish_stores(true, |_, _| true),
            None => Ok(()),
        }
    }

    pub fn check_budget(&self, steps: u64) -> Checked {
        let budget = self.grid.launch.options.step_budget;
        self.stop_if(
            budget.is_some_and(|most| steps > most),
            ReportKind::StepBudget,
        )
    }

    fn check_for_cycle(&mut self) -> Checked {
        let (grid, shared, local) = (self.grid, &self.shared, &self.local);
        let read = |at: Location| {
            let memory = warp_memory(grid, shared, local, at.thread / WARP);
            memory.peek(at.thread % WARP, at.address, at.bytes).ok()
        };
        let in_cluster = grid.kernel.cluster > 1;
        let is_endless =
            (self.cycles).is_endless(self.steps, &self.warps, &grid.stalls, in_cluster, read);
        self.stop_if(is_endless, ReportKind::EndlessLoop)
    }

    fn stop_if(&self, condition: bool, kind: ReportKind) -> Checked {
        match condition.then(|| self.running_thread()).flatten() {
            Some(step) => Err(Finding::without_place(kind, step, None)),
            None => Ok(()),
        }
    }

    pub fn running_thread(&self) -> Option<Step> {
        self.first_thread(Action::Run, Flow::runnable)
    }

    pub fn take_output(&mut self) -> Option<(u64, String)> {
        Some((self.index, self.output.take()?))
    }

    fn interpreter<'t>(&'t mut self, warp: usize, tally: &'t mut Tally) -> Interpreter<'t, 'a> {
        let grid = self.grid;
        Interpreter {
            grid,
            block: self.index as u32,
            warp: &mut self.warps[warp],
            memory: warp_memory(grid, &self.shared, &self.local, warp),
            trial: self.cycles.trial.as_mut(),
            sanitizer: self.sanitizer.as_mut(),
            copies: &mut self.copies,
            output: &mut self.output,
            tally,
            pc: 0,
            deadline: 0,
        }
    }

    /// Lets those threads go on whose wait is over.
    fn release_waiters(&mut self) -> Checked {
        let program = &self.grid.kernel.program;
        if std::mem::take(&mut self.copies.may_end_phase) {
            self.warps
                .iter_mut()
                .for_each(|warp| warp.flow.retry_phase());
        }
        while let Some(team) = barrier::complete_team(&self.warps, program) {
            for &warp in &team {
                self.warps[warp].flow.leave_barrier();
            }
            if let Some(sanitizer) = &mut self.sanitizer {
                sanitizer.meet_warps(&team);
            }
        }
        if self.flows().any(|flow| flow.runnable() != 0) {
            return Ok(());
        }
        if self.flows().all(|flow| flow.at_phase() == 0) {
            return self.pass_barrier();
        }
        for warp in &mut self.warps {
            warp.spin.gives_up = warp.flow.at_phase() != 0;
            warp.flow.retry_phase();
        }
        Ok(())
    }

    /// Called when every thread waits at a barrier or a warp instruction, or has exited.
    fn pass_barrier(&mut self) -> Checked {
        let program = &self.grid.kernel.program;
        // Lanes still at a warp instruction wait for ones that will never come. A GPU would hang.
        if let Some(warp) = self.warps.iter().find(|warp| warp.flow.at_warp_op() != 0) {
            return Err(warp.divergence(self.index as u32, program));
        }
        let Some(first) = self.first_thread(Action::Wait, Flow::live) else {
            return Ok(());
        };
        let is_sound = match barrier::common_barrier(&self.warps, program) {
            Some(Barrier::Cluster) => {
                self.awaits_cluster = true;
                return Ok(());
            }
            Some(Barrier::Counted { .. }) | None => false,
            Some(Barrier::Block(_)) if self.sanitizer.is_none() => true,
            Some(Barrier::Block(0)) => {
                (self.flows()).all(|flow| flow.at(first.pc) & flow.live() == flow.present())
            }
            Some(Barrier::Block(_)) => self.flows().all(|flow| flow.exited() == 0),
        };
        if !is_sound {
            let elsewhere = |flow: &Flow| flow.live() & !flow.at(first.pc);
            let other = self.first_thread(Action::Wait, elsewhere);
            let other = other.or_else(|| self.first_thread(Action::Exit, Flow::exited));
            return Err(Finding::without_place(
                ReportKind::DivergentBarrier,
                first,
                other,
            ));
        }
        barrier::reduce(&mut self.warps, program, first.pc);
        self.leave_barrier();
        Ok(())
    }

    pub fn pass_cluster_barrier(&mut self) {
        if std::mem::take(&mut self.awaits_cluster) {
            self.leave_barrier();
            self.cycles.interrupt(self.steps);
            if let Some(sanitizer) = &mut self.sanitizer {
                sanitizer.cluster_barrier();
            }
        }
    }

    fn leave_barrier(&mut self) {
        self.warps
            .iter_mut()
            .for_each(|warp| warp.flow.leave_barrier());
        self.output.flush();
        if let Some(sanitizer) = &mut self.sanitizer {
            sanitizer.barrier();
        }
    }

    fn flows(&self) -> impl Iterator<Item = &Flow> {
        self.warps.iter().map(|warp| &warp.flow)
    }

    fn first_thread(&self, action: Action, lanes: impl Fn(&Flow) -> Mask) -> Option<Step> {
        let warp = self.warps.iter().find(|warp| lanes(&warp.flow) != 0)?;
        Some(warp.step(action, self.index as u32, lanes::first(lanes(&warp.flow))))
    }
}

fn warp_memory<'a>(
    grid: &'a Grid<'_>,
    shared: &'a Arena,
    local: &'a Arena,
    warp: usize,
) -> WarpMemory<'a> {
    WarpMemory {
        global: &grid.memory,
        constant: Window::whole(Space::Const, &grid.statics.constants),
        shared: Window::whole(Space::Shared, shared),
        local: Window::local(local, grid.kernel.frame.local, warp),
    }
}
