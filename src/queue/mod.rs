//! A backend, with what every kind of device keeps beside it: loaded kernels and pending faults.

mod choice;
mod layout;

use std::any::Any;
use std::collections::BTreeMap;
use std::mem::offset_of;
use std::sync::{Arc, Weak};

use warpforth_abi::{FaultSlot, KernelInfo};

use choice::Chooser;
pub(crate) use choice::Demand;
pub(crate) use layout::{Layout, Work};

use crate::backend::{Backend, Dispatch, Lane, Opaque};
use crate::error::{Error, Result};
use crate::fault::Fault;
use crate::program::Program;

/// How often, and how much, array data has crossed between a device and the host.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub struct Transfers {
    pub uploads: u64,
    pub uploaded_bytes: u64,
    pub downloads: u64,
    pub downloaded_bytes: u64,
}

pub(crate) struct Queue {
    /// By [`Program::id`]. Declared before the backend, to be dropped before it.
    kernels: BTreeMap<u64, Loaded>,
    pub backend: Box<dyn Backend>,
    /// The address of one [`FaultSlot`] for each [`Lane`].
    fault_slots: u64,
    /// The first failure of an enqueued launch, until somebody is told.
    pending: Option<Error>,
    pub transfers: Transfers,
}

/// A kernel on this device.
pub(crate) struct Loaded {
    pub module: Opaque,
    pub chooser: Chooser,
    /// Outlives the program, since a dropped kernel may yet report a fault.
    info: Arc<KernelInfo>,
    program: Weak<Program>,
}

impl Queue {
    pub fn new(mut backend: Box<dyn Backend>) -> Result<Self> {
        let fault_slots = backend.allocate_zeroed(Lane::ALL.len() * size_of::<FaultSlot>())?;
        let mut queue = Self {
            kernels: BTreeMap::new(),
            backend,
            fault_slots,
            pending: None,
            transfers: Transfers::default(),
        };
        for lane in Lane::ALL {
            let report = queue.backend.mailbox().address(lane);
            let field = queue.fault_slot(lane) + offset_of!(FaultSlot, report) as u64;
            queue.backend.write(field, &report.to_le_bytes())?;
        }
        Ok(queue)
    }

    /// The backend, if it is a `B`.
    pub fn backend_as<B: Backend>(&mut self) -> Option<&mut B> {
        (&mut *self.backend as &mut dyn Any).downcast_mut()
    }

    pub fn fault_slot(&self, lane: Lane) -> u64 {
        self.fault_slots + (lane as usize * size_of::<FaultSlot>()) as u64
    }

    pub fn upload(&mut self, address: u64, from: &[u8]) -> Result<()> {
        if from.is_empty() {
            return Ok(());
        }
        self.transfers.uploads += 1;
        self.transfers.uploaded_bytes += from.len() as u64;
        self.backend.write(address, from)
    }

    pub fn download(&mut self, address: u64, to: &mut [u8]) -> Result<()> {
        if to.is_empty() {
            return Ok(());
        }
        self.transfers.downloads += 1;
        self.transfers.downloaded_bytes += to.len() as u64;
        self.backend.read(address, to)
    }

    /// The backend and its form of a program, which is loaded if this is its first use.
    pub fn kernel(&mut self, program: &Arc<Program>) -> Result<(&mut dyn Backend, &mut Loaded)> {
        if !self.kernels.contains_key(&program.id) {
            self.load(program)?;
        }
        let loaded = self
            .kernels
            .get_mut(&program.id)
            .expect("it was just loaded");
        Ok((&mut *self.backend, loaded))
    }

    #[cold]
    fn load(&mut self, program: &Arc<Program>) -> Result<()> {
        self.unload_dropped_kernels()?;
        let module = self.backend.load(program)?;
        let resident_blocks =
            |entry, threads| self.backend.resident_blocks(&module, entry, threads);
        let loaded = Loaded {
            chooser: Chooser::new(&program.info, resident_blocks)?,
            module,
            info: program.info.clone(),
            program: Arc::downgrade(program),
        };
        self.kernels.insert(program.id, loaded);
        Ok(())
    }

    fn unload_dropped_kernels(&mut self) -> Result<()> {
        let is_alive = |loaded: &Loaded| loaded.program.strong_count() > 0;
        if !self.kernels.values().all(is_alive) {
            // Nothing can be queued meanwhile, so after this no dropped kernel is running.
            self.settle()?;
            self.kernels.retain(|_, loaded| is_alive(loaded));
        }
        Ok(())
    }

    /// Queues a launch whose failure is told later, even by a device that runs it at once.
    pub fn enqueue(&mut self, program: &Arc<Program>, dispatch: &Dispatch<'_>) -> Result<()> {
        let (backend, kernel) = self.kernel(program)?;
        match backend.launch(&mut kernel.module, dispatch) {
            Err(finding @ Error::Sanitizer(_)) => {
                // A fault goes first: the access that it skipped may be the cause of the finding.
                self.settle()?;
                self.pending.get_or_insert(finding);
                Ok(())
            }
            other => other,
        }
    }

    /// Waits for the queue, and returns a pending fault, once.
    pub fn synchronize(&mut self) -> Result<()> {
        self.settle()?;
        self.pending.take().map_or(Ok(()), Err)
    }

    /// Waits for the queue, and tells whether a fault is pending. It stays pending.
    pub fn settle(&mut self) -> Result<bool> {
        self.backend.wait()?;
        if let Some(fault) = self.take_fault(Lane::Enqueued)? {
            self.pending.get_or_insert(fault);
        }
        Ok(self.pending.is_some())
    }

    /// Takes a lane's fault, and readies its slot for the next. The queue must be empty.
    pub fn take_fault(&mut self, lane: Lane) -> Result<Option<Error>> {
        let report = self.backend.mailbox().take(lane);
        if report.site == 0 {
            return Ok(None);
        }
        let claimed = self.fault_slot(lane) + offset_of!(FaultSlot, claimed) as u64;
        self.backend.zero(claimed, size_of::<u32>())?;
        let kernel = self.kernels.get(&report.tag);
        Ok(Some(
            match kernel.and_then(|kernel| Fault::new(&kernel.info, &report)) {
                Some(fault) => Error::Fault(Box::new(fault)),
                None => Error::Driver(format!("a kernel left a garbled fault report: {report:?}")),
            },
        ))
    }
}

impl Drop for Queue {
    fn drop(&mut self) {
        self.backend.free(self.fault_slots);
        // Modules and the mailbox must outlive running kernels. Nobody is left to tell of a failure.
        let _ = self.backend.wait();
    }
}
