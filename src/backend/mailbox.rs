//! Fault reports in memory that kernels can write and the host reads without a transfer.

use warpforth_abi::FaultReport;

/// Which of the two fault slots a launch reports through. With one each, a launch that waits
/// returns its own fault, and leaves that of an enqueued launch pending.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Lane {
    Waited,
    Enqueued,
}

impl Lane {
    pub const ALL: [Self; 2] = [Self::Waited, Self::Enqueued];
}

/// One for each [`Lane`].
type Reports = [FaultReport; Lane::ALL.len()];

/// A view of memory that its backend owns.
pub(crate) struct Mailbox {
    host: *mut Reports,
    address: u64,
}

// SAFETY: on the host, nothing else uses the memory.
unsafe impl Send for Mailbox {}

impl Mailbox {
    pub const BYTES: usize = size_of::<Reports>();

    /// An empty mailbox, which kernels find at `address`.
    ///
    /// # Safety
    ///
    /// `host` points to [`Self::BYTES`] bytes, aligned to 8, which stay allocated while the mailbox
    /// is used. Only the mailbox and kernels use them.
    pub unsafe fn new(host: *mut u8, address: u64) -> Self {
        let host = host.cast::<Reports>();
        // SAFETY: the caller's promise.
        unsafe { host.write(Reports::default()) };
        Self { host, address }
    }

    /// The device address of a lane's report.
    pub fn address(&self, lane: Lane) -> u64 {
        self.address + (lane as usize * size_of::<FaultReport>()) as u64
    }

    /// Reads a lane's report and leaves it zeroed. No kernel may be running.
    pub fn take(&mut self, lane: Lane) -> FaultReport {
        // SAFETY: the memory is alive, and any bits are a report. The accesses are volatile since
        // the device writes it too.
        unsafe {
            let place = &raw mut (*self.host)[lane as usize];
            let report = place.read_volatile();
            place.write_volatile(FaultReport::default());
            report
        }
    }
}
