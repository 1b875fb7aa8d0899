//! The backend: each launch runs at once, and has ended when the call returns.

use std::num::NonZero;
use std::thread;

use warpforth_abi::{FaultReport, FaultSlot};

use super::grid::{Grid, Pace, Scratch};
use super::pages;
use super::pool::Pool;
use crate::backend::{Backend, Description, DeviceKind, Dispatch, Limits, Mailbox, Opaque};
use crate::cpu::{Cpu, pointer};
use crate::error::{Error, Result};
use crate::program::Program;

/// A `threads` kernel has this many blocks for each core, so that uneven work is shared evenly.
const BLOCKS_FOR_A_CORE: u32 = 16;

pub(crate) struct Native {
    pub interpreter: Cpu,
    cores: usize,
    pool: Pool<Scratch>,
    /// That of the thread which launches, and works too.
    scratch: Scratch,
}

impl Native {
    pub fn new() -> Result<Self> {
        let mut interpreter = Cpu::new()?;
        interpreter.options.sanitize = false;
        Ok(Self {
            interpreter,
            cores: thread::available_parallelism().map_or(1, NonZero::get),
            pool: Pool::default(),
            scratch: Scratch::default(),
        })
    }
}

impl Backend for Native {
    fn describe(&self) -> Result<Description> {
        let code = match warpforth_native::is_supported() {
            true => warpforth_native::INSTRUCTION_SET,
            false => "interpreted for lack of vector instructions",
        };
        let plural = if self.cores == 1 { "" } else { "s" };
        Ok(Description {
            kind: DeviceKind::Native,
            name: format!("native ({code}, {} thread{plural})", self.cores),
            limits: Limits::HOPPER,
        })
    }

    fn is_synchronous(&self) -> bool {
        true
    }

    fn allocate(&mut self, bytes: usize) -> Result<u64> {
        self.allocate_zeroed(bytes)
    }

    fn allocate_zeroed(&mut self, bytes: usize) -> Result<u64> {
        let address = self.interpreter.allocate_zeroed(bytes)?;
        pages::prefer_huge(address, bytes);
        Ok(address)
    }

    fn free(&mut self, address: u64) {
        self.interpreter.free(address);
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        self.interpreter.zero(address, bytes)
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        self.interpreter.write(address, from)
    }

    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        self.interpreter.read(address, to)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        self.interpreter.copy(to, from, bytes)
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        self.interpreter.mailbox()
    }

    fn load(&mut self, program: &Program) -> Result<Opaque> {
        match program.is_native() {
            true => Ok(Box::new(Pace::default())),
            false => self.interpreter.load(program),
        }
    }

    fn resident_blocks(&self, _: &Opaque, _: usize, _: u32, _: u32) -> Result<u32> {
        Ok(BLOCKS_FOR_A_CORE * self.cores as u32)
    }

    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        let Some(pace) = module.downcast_mut() else {
            return self.interpreter.launch(module, dispatch);
        };
        let grid = Grid::new(dispatch);
        if grid
            .run(&mut self.scratch, &mut self.pool, self.cores, pace)
            .is_err()
        {
            let name = dispatch.program.name();
            let why = format!("the host has no room for the memory of a block of `{name}`");
            return Err(Error::OutOfMemory(why));
        }
        if let Some(report) = grid.into_report() {
            let slot = dispatch.args[dispatch.program.slots.len()] as u64;
            // SAFETY: the queue has put a slot at that address, which points to a report of the
            // mailbox, and holds its lock.
            unsafe {
                let slot = pointer(slot).cast::<FaultSlot>();
                (*slot).claimed = 1;
                pointer((*slot).report).cast::<FaultReport>().write(report);
            }
        }
        Ok(())
    }

    fn wait(&mut self) -> Result<()> {
        Ok(())
    }
}
