//! The backend: host memory, and launches that the interpreter runs at once.

use std::io::{self, Write};
use std::time::Duration;

use warpforth_abi::{FaultReport, FaultSlot};
use warpforth_sim::{Event, Launch, Module, Options, Profile, SharedArray, TensorMap, Watchdog};

use super::memory::{Memory, pointer};
use super::regions::{self, Area};
use super::report;
use crate::backend::{
    Backend, Description, DeviceKind, Dispatch, Limits, Mailbox, Opaque, downcast,
};
use crate::error::{Error, Result};
use crate::program::Program;

/// Enough for the host's cores to share.
const RESIDENT_BLOCKS: u32 = 64;

pub(crate) struct Cpu {
    memory: Memory,
    mailbox: Mailbox,
    pub options: Options,
    /// How long a launch runs before it says where it is.
    pub notice_delay: Duration,
    /// `None` sends what kernels print to standard output.
    pub output: Option<String>,
    pub profile: Option<Profile>,
}

impl Cpu {
    pub fn new() -> Result<Self> {
        let mut memory = Memory::default();
        let address = memory.allocate(Mailbox::BYTES)?;
        Ok(Self {
            // SAFETY: the allocation is that long, is never freed, and is for the mailbox alone.
            mailbox: unsafe { Mailbox::new(pointer(address), address) },
            memory,
            options: Options::default(),
            notice_delay: Duration::from_secs(10),
            output: None,
            profile: None,
        })
    }

    fn print(&mut self, text: &str) {
        match &mut self.output {
            Some(output) => output.push_str(text),
            None if text.is_empty() => {}
            None => {
                // As on a GPU, a closed output does not fail the launch.
                let mut stdout = io::stdout().lock();
                let _ = stdout
                    .write_all(text.as_bytes())
                    .and_then(|()| stdout.flush());
            }
        }
    }
}

impl Backend for Cpu {
    fn describe(&self) -> Result<Description> {
        Ok(Description {
            kind: DeviceKind::Cpu,
            name: "cpu (PTX interpreter)".to_owned(),
            limits: Limits::HOPPER,
        })
    }

    fn is_synchronous(&self) -> bool {
        true
    }

    fn allocate(&mut self, bytes: usize) -> Result<u64> {
        self.memory.allocate(bytes)
    }

    fn allocate_zeroed(&mut self, bytes: usize) -> Result<u64> {
        self.memory.allocate(bytes)
    }

    fn free(&mut self, address: u64) {
        self.memory.free(address);
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        // SAFETY: the range is in a live allocation, and nothing else runs on this device.
        unsafe { pointer(address).write_bytes(0, bytes) };
        Ok(())
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        // SAFETY: as in `zero`. No reference to device memory exists, so `from` lies elsewhere.
        unsafe { pointer(address).copy_from_nonoverlapping(from.as_ptr(), from.len()) };
        Ok(())
    }

    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        // SAFETY: as in `write`.
        unsafe { pointer(address).copy_to_nonoverlapping(to.as_mut_ptr(), to.len()) };
        Ok(())
    }

    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        // SAFETY: as in `zero`, for both ranges.
        unsafe { pointer(to).copy_from(pointer(from), bytes) };
        Ok(())
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    fn load(&mut self, program: &Program) -> Result<Opaque> {
        let refuse = |why| {
            let name = program.name();
            Error::Driver(format!("the CPU device cannot load kernel `{name}`: {why}"))
        };
        let module = Module::parse(&program.ptx).map_err(|error| refuse(error.to_string()))?;
        let mut symbols = program.info.entries.iter().map(|entry| &entry.symbol);
        match symbols.find(|symbol| module.entry(symbol).is_none()) {
            Some(missing) => Err(refuse(format!("the PTX has no entry `{missing}`"))),
            None => Ok(Box::new(module)),
        }
    }

    fn resident_blocks(&self, _: &Opaque, _: usize, _: u32, _: u32) -> Result<u32> {
        Ok(RESIDENT_BLOCKS)
    }

    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        let info = &dispatch.program.info;
        let entry = &info.entries[dispatch.entry];
        let mut params: Vec<u64> = dispatch.args.iter().map(|&arg| arg as u64).collect();
        for (map, shape) in dispatch.maps() {
            let map = TensorMap {
                address: shape.address,
                element_bytes: map.element_size.into(),
                sizes: shape.sizes[..shape.rank].to_vec(),
                strides: shape.strides[..shape.rank - 1].to_vec(),
                box_sizes: shape.box_sizes.map(u64::from)[..shape.rank].to_vec(),
                swizzle_bytes: map.box_bytes.into(),
            };
            params.extend(
                map.encode()
                    .map_err(|rule| Error::Driver(rule.to_owned()))?,
            );
        }
        let fault_slot = entry.private.then(|| params[dispatch.program.slots.len()]);

        let mut areas = regions::of_arguments(dispatch);
        if let Some(slot) = fault_slot {
            areas.push(Area::internal(slot, size_of::<FaultSlot>()));
            // SAFETY: the queue has put a slot at that address.
            let report = unsafe { (*pointer(slot).cast::<FaultSlot>()).report };
            areas.push(Area::internal(report, size_of::<FaultReport>()));
        }
        let regions: Vec<_> = areas.iter().map(Area::region).collect();
        let shared_arrays =
            (dispatch.shared_arrays()).map(|(name, bytes)| SharedArray { name, bytes });
        let shared_arrays: Vec<_> = shared_arrays.collect();

        let delay = self.notice_delay;
        let notify = &|event: &Event| report::print_notice(info, delay, event);

        let mut launch = Launch::new(dispatch.grid, dispatch.block, &params, &regions);
        launch.dynamic_shared_bytes = dispatch.dynamic_shared_bytes();
        launch.shared_arrays = &shared_arrays;
        launch.stop_word = fault_slot;
        launch.watchdog = Some(Watchdog { delay, notify });
        launch.options = self.options;
        let code = downcast::<Module>(module).entry(&entry.symbol);
        let outcome = code.expect("`load` found every entry").launch(&launch);

        self.print(&outcome.output);
        self.profile = outcome.profile;
        outcome
            .result
            .map_err(|error| report::describe(info, &areas, &error))
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }

    fn looks_for_races(&self) -> bool {
        self.options.sanitize && !self.options.profile
    }
}
