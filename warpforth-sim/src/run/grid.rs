//! What all blocks of a launch share.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use super::limits;
use super::output::OutputBudget;
use super::stalls::Stalls;
use super::tally::Tally;
use crate::finding::{Finding, Step};
use crate::kernel::{Kernel, Statics};
use crate::lanes::WARP;
use crate::memory::GlobalMemory;
use crate::program::Pc;
use crate::sanitizer::GridSanitizer;
use crate::sort;
use crate::{
    Counters, Error, Event, Launch, Location, NamedAddress, Outcome, Profile, Report, Space,
};

pub(super) struct Grid<'a> {
    pub kernel: &'a Kernel,
    pub statics: &'a Statics,
    pub launch: &'a Launch<'a>,
    pub memory: GlobalMemory<'a>,
    pub sanitizer: Option<GridSanitizer>,
    pub output_budget: OutputBudget,
    /// The address of the module's `.global` variables.
    pub globals: u64,
    /// These two are for one block.
    pub threads: usize,
    pub shared_bytes: usize,
    /// How many clusters a GPU would hold at once.
    pub resident_blocks: usize,
    pub stalls: Stalls,
    aborted: AtomicBool,
    started_at: Instant,
    has_notified: AtomicBool,
}

impl<'a> Grid<'a> {
    /// `launch` must be within the limits.
    pub fn new(
        kernel: &'a Kernel,
        statics: &'a Statics,
        launch: &'a Launch<'a>,
    ) -> Result<Self, String> {
        let globals = statics.globals.as_region("module variables");
        let memory = GlobalMemory::new(&[launch.regions, &[globals]].concat());
        if launch
            .stop_word
            .is_some_and(|address| memory.peek(address, 4).is_none())
        {
            return Err("the stop word is not an aligned word of one of the regions".to_owned());
        }
        let threads = limits::volume(launch.block) as usize;
        let shared_bytes = limits::shared_bytes(kernel, launch) as usize;
        let resident_blocks =
            limits::resident_blocks(threads.div_ceil(WARP), shared_bytes) / kernel.cluster as usize;
        let clusters = limits::volume(launch.grid) as u64 / u64::from(kernel.cluster);
        Ok(Self {
            kernel,
            statics,
            launch,
            sanitizer: launch.options.sanitize.then(|| GridSanitizer::new(&memory)),
            memory,
            output_budget: OutputBudget::default(),
            globals: globals.address(),
            threads,
            shared_bytes,
            resident_blocks,
            stalls: Stalls::new(clusters, resident_blocks),
            aborted: AtomicBool::new(false),
            started_at: Instant::now(),
            has_notified: AtomicBool::new(false),
        })
    }

    /// Tells the watchdog of a running thread, if its time has come.
    pub fn notify_if_slow(&self, step: Step) {
        if let Some(watchdog) = self.launch.watchdog
            && self.started_at.elapsed() >= watchdog.delay
            && !self.has_notified.swap(true, Relaxed)
        {
            (watchdog.notify)(&self.event(step));
        }
    }

    pub fn abort(&self) {
        self.aborted.store(true, Relaxed);
    }

    pub fn must_end(&self) -> bool {
        self.aborted.load(Relaxed) || self.is_stopped() || self.is_out_of_memory()
    }

    fn is_out_of_memory(&self) -> bool {
        self.sanitizer
            .as_ref()
            .is_some_and(GridSanitizer::is_out_of_memory)
    }

    fn is_stopped(&self) -> bool {
        self.launch
            .stop_word
            .is_some_and(|address| self.memory.peek(address, 4) != Some(0))
    }

    pub fn outcome(mut self, tally: Tally) -> Outcome {
        let is_out_of_memory = self.is_out_of_memory();
        // The rest needs some memory.
        self.sanitizer = None;
        // Threads that leave at a fault upset the sanitizer, but the fault is the cause.
        let finding = tally
            .finding
            .filter(|finding| finding.kind.is_fault() || !self.is_stopped());
        let mut output = String::new();
        for index in sort::indices_by_key(&tally.output, |&(block, _)| block) {
            output.push_str(&tally.output[index].1);
        }
        output.push_str(self.output_budget.notice());
        Outcome {
            result: match finding {
                _ if is_out_of_memory => Err(Error::OutOfMemory),
                Some(finding) => Err(Error::Report(self.report(&finding))),
                None => Ok(()),
            },
            output,
            thread_instructions: tally.thread_instructions,
            profile: tally.counters.map(|counters| self.profile(counters)),
        }
    }

    fn profile(&self, counters: Vec<Counters>) -> Profile {
        let mut instructions = Vec::new();
        for pc in sort::indices_by_key(&self.kernel.program.origins, |origin| origin.ptx_line) {
            if counters[pc] != Counters::default() {
                instructions.push((self.location(pc as Pc), counters[pc]));
            }
        }
        Profile { instructions }
    }

    fn report(&self, finding: &Finding) -> Box<Report> {
        Box::new(Report {
            kind: finding.kind,
            place: finding
                .place
                .map(|(space, address)| self.place(space, address)),
            event: self.event(finding.step),
            other: finding.other.map(|step| self.event(step)),
        })
    }

    fn place(&self, space: Space, address: u64) -> NamedAddress {
        let arrays = match space {
            Space::Global => return self.memory.place(address),
            Space::Shared => self.launch.shared_arrays,
            Space::Local | Space::Const => &[],
        };
        let before = arrays
            .iter()
            .filter(|array| u64::from(array.bytes.start) <= address);
        let array = before.max_by_key(|array| (array.bytes.start, array.bytes.end));
        NamedAddress {
            space,
            name: array.map(|array| array.name.to_owned()),
            offset: address - array.map_or(0, |array| array.bytes.start.into()),
        }
    }

    fn event(&self, step: Step) -> Event {
        Event {
            action: step.action,
            block: coordinates(step.block.into(), self.launch.grid),
            thread: coordinates(step.thread as u64, self.launch.block),
            location: self.location(step.pc),
        }
    }

    fn location(&self, pc: Pc) -> Location {
        self.statics
            .debug
            .locate(self.kernel.program.origins[pc as usize])
    }
}

/// The position of `index` in a box, x varying fastest.
pub(super) fn coordinates(index: u64, [width, height, _]: [u32; 3]) -> [u32; 3] {
    let (width, height) = (u64::from(width), u64::from(height));
    [
        (index % width) as u32,
        (index / width % height) as u32,
        (index / width / height) as u32,
    ]
}
