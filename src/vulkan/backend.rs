//! The backend: memory from the heap, and work through the command ring.

use std::sync::Arc;

use ash::vk;
use smallvec::SmallVec;
use warpforth_abi::cell;

use super::adapter::Adapter;
use super::buffer::{Buffer, MemoryKind};
use super::commands::Commands;
use super::gpu::Gpu;
use super::heap::Heap;
use super::module::Module;
use crate::backend::{Backend, Description, DeviceKind, Dispatch, Mailbox, Opaque, Signal};
use crate::element;
use crate::error::{Doing, Result};
use crate::program::Program;

/// A dispatch cannot be stopped, so it has at most this many times the blocks that fill the device.
const WAVES_PER_DISPATCH: u32 = 1024;

type Arguments = SmallVec<[u64; cell::PUSHED as usize]>;

pub(crate) struct Vulkan {
    /// Declared first, because dropping it waits for the device.
    commands: Commands,
    heap: Heap,
    mailbox: Mailbox,
    _mailbox_memory: Buffer,
    gpu: Arc<Gpu>,
}

impl Vulkan {
    pub fn open(number: usize) -> Result<Self> {
        Self::new(Gpu::open(Adapter::numbered(number)?, number)?)
    }

    /// The first device, with some of the driver's functions replaced.
    ///
    /// # Safety
    ///
    /// Each replacement does what Vulkan allows of the function that it stands for.
    pub unsafe fn altered(alter: impl FnOnce(&mut ash::DeviceFnV1_0)) -> Result<Self> {
        let mut gpu = Gpu::open(Adapter::numbered(0)?, 0)?;
        let mut functions = gpu.fp_v1_0().clone();
        alter(&mut functions);
        gpu.device = ash::Device::from_parts_1_3(
            gpu.handle(),
            functions,
            gpu.fp_v1_1().clone(),
            gpu.fp_v1_2().clone(),
            gpu.fp_v1_3().clone(),
        );
        Self::new(gpu)
    }

    fn new(gpu: Gpu) -> Result<Self> {
        let gpu = Arc::new(gpu);
        let mapped = Buffer::new(&gpu, Mailbox::BYTES as u64, MemoryKind::Host)
            .doing("allocate fault reports")?;
        Ok(Self {
            commands: Commands::new(&gpu)?,
            heap: Heap::default(),
            // SAFETY: the mapping is that long, and is kept beside the mailbox for it alone.
            mailbox: unsafe { Mailbox::new(mapped.host, mapped.address) },
            _mailbox_memory: mapped,
            gpu,
        })
    }

    /// Records as many dispatches as the grid takes, or as come before a fault.
    fn dispatch(
        &mut self,
        pipeline: vk::Pipeline,
        launch: &Dispatch<'_>,
        pushed: &mut [u64],
    ) -> Result<()> {
        let (grid, support) = (launch.grid, &self.gpu.support);
        let mut room = WAVES_PER_DISPATCH * support.resident_blocks;
        let most = [0, 1, 2].map(|axis| {
            let blocks = grid[axis].min(support.dispatch[axis]).min(room);
            room /= blocks;
            blocks
        });
        let starts = |axis: usize| (0..grid[axis]).step_by(most[axis] as usize);
        let corners =
            starts(2).flat_map(|z| starts(1).flat_map(move |y| starts(0).map(move |x| [x, y, z])));
        for corner in corners {
            if corner != [0; 3] {
                // With a batch to each dispatch, the host is never far ahead of the device.
                self.commands.submit()?;
                if launch
                    .report
                    .is_some_and(|index| self.mailbox.has_report(index))
                {
                    break;
                }
            }
            for (axis, cell) in pushed[cell::AXES as usize..][..3].iter_mut().enumerate() {
                *cell = u64::from(corner[axis]) << 32 | u64::from(grid[axis]);
            }
            let [x, y, z] = [0, 1, 2].map(|axis| most[axis].min(grid[axis] - corner[axis]));
            let (stage, constants) = (vk::ShaderStageFlags::COMPUTE, element::bytes(pushed));
            // SAFETY: the arguments were checked against the entry's signature, and its guard
            // holds. The pipeline outlives the command.
            let recorded = self.commands.record(|gpu, commands| unsafe {
                gpu.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
                gpu.cmd_push_constants(commands, gpu.layout, stage, 0, constants);
                gpu.cmd_dispatch(commands, x, y, z);
            });
            if let (Err(error), true) = (&recorded, corner != [0; 3]) {
                self.commands.abandon(error.clone());
            }
            recorded?;
        }
        Ok(())
    }
}

/// A private entry's arguments, in the order of [`cell`]. Those for the axes are left zero.
fn cells(dispatch: &Dispatch<'_>, module: &Module) -> Arguments {
    let (slots, rest) = dispatch.args.split_at(dispatch.program.slots.len());
    let [fault_slot, tag, derived @ ..] = rest else {
        unreachable!("a Vulkan device is given only private entries");
    };
    let mut cells = Arguments::from_elem(0, cell::SLOTS as usize);
    cells[cell::FAULT_SLOT as usize] = *fault_slot as u64;
    cells[cell::TAG as usize] = *tag as u64;
    cells[cell::TABLES as usize] = module.tables.as_ref().map_or(0, |tables| tables.address);
    cells.extend(slots.iter().chain(derived).map(|&arg| arg as u64));
    cells
}

impl Backend for Vulkan {
    fn describe(&self) -> Result<Description> {
        Ok(Description {
            kind: DeviceKind::Vulkan,
            name: self.gpu.name.clone(),
            limits: self.gpu.support.limits,
        })
    }

    fn allocate(&mut self, bytes: usize) -> Result<u64> {
        if let Some(address) = self.heap.allocate(bytes) {
            return Ok(address);
        }
        if self.heap.has_empty_chunks() {
            self.wait()?;
        }
        self.heap.grow(&self.gpu, bytes)
    }

    fn free(&mut self, address: u64) {
        self.heap.free(address);
    }

    fn allocate_pinned(&mut self, bytes: usize) -> Result<(u64, *mut u8)> {
        self.heap.pin(&self.gpu, bytes)
    }

    fn free_pinned(&mut self, address: u64) {
        self.heap.unpin(address);
    }

    fn zero(&mut self, address: u64, bytes: usize) -> Result<()> {
        self.commands.zero(self.heap.locate(address, bytes)?, bytes)
    }

    fn write(&mut self, address: u64, from: &[u8]) -> Result<()> {
        self.commands
            .write(self.heap.locate(address, from.len())?, from)
    }

    fn read(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        self.commands.read(self.heap.locate(address, to.len())?, to)
    }

    fn copy(&mut self, to: u64, from: u64, bytes: usize) -> Result<()> {
        let (to, from) = (self.heap.locate(to, bytes)?, self.heap.locate(from, bytes)?);
        self.commands.copy(to, from, bytes)
    }

    fn mailbox(&mut self) -> &mut Mailbox {
        &mut self.mailbox
    }

    fn load(&mut self, program: &Program) -> Result<Opaque> {
        let mut module = Module::new(&self.gpu, program)?;
        let data = &program.info.spirv.tables;
        if !data.is_empty() {
            let tables = Buffer::new(&self.gpu, data.len() as u64, MemoryKind::Device)
                .doing("allocate a kernel's tables")?;
            self.commands.write(tables.at(0), data)?;
            module.tables = Some(tables);
        }
        Ok(Box::new(module))
    }

    fn resident_blocks(&self, _: &Opaque, _: usize, _: u32, _: u32) -> Result<u32> {
        Ok(self.gpu.support.resident_blocks)
    }

    /// A driver may put off part of its compiling until a dispatch, so there is an empty one.
    fn prepare(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        let module: &mut Module = module.downcast_mut().expect("`load` made it");
        let pipeline = module.pipeline(dispatch)?;
        let (stage, cells) = (
            vk::ShaderStageFlags::COMPUTE,
            [0_u64; cell::PUSHED as usize],
        );
        // SAFETY: no block runs, and the pipeline outlives the command.
        self.commands.record(|gpu, commands| unsafe {
            gpu.cmd_bind_pipeline(commands, vk::PipelineBindPoint::COMPUTE, pipeline);
            gpu.cmd_push_constants(commands, gpu.layout, stage, 0, element::bytes(&cells));
            gpu.cmd_dispatch(commands, 0, 1, 1);
        })
    }

    fn launch(&mut self, module: &mut Opaque, dispatch: &Dispatch<'_>) -> Result<()> {
        let module: &mut Module = module.downcast_mut().expect("`load` made it");
        let pipeline = module.pipeline(dispatch)?;
        let mut cells = cells(dispatch, module);
        let pushed = cell::pushed(cells.len() as u32) as usize;
        if pushed == cells.len() {
            return self.dispatch(pipeline, dispatch, &mut cells);
        }
        let rest = element::bytes(&cells[pushed..]);
        let address = self.allocate(rest.len())?;
        let written = self.write(address, rest);
        cells[pushed] = address;
        let launched =
            written.and_then(|()| self.dispatch(pipeline, dispatch, &mut cells[..=pushed]));
        self.free(address);
        launched
    }

    fn flush(&mut self) -> Result<()> {
        self.commands.submit()
    }

    fn signal(&mut self) -> Result<Arc<dyn Signal>> {
        Ok(Arc::new(self.commands.signal()?))
    }

    fn wait(&mut self) -> Result<()> {
        self.commands.wait()?;
        self.heap.shrink();
        Ok(())
    }
}
