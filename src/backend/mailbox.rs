//! Fault reports in memory that kernels can write and the host reads without a transfer.

use warpforth_abi::FaultReport;

/// A view of memory that its backend owns.
#[derive(Clone)]
pub(crate) struct Mailbox {
    host: *mut FaultReport,
    address: u64,
}

// SAFETY: on the host, only the queue's journal writes the memory, under a lock, and only a report
// that nobody else is reading: that of a launch which has finished.
unsafe impl Send for Mailbox {}

impl Mailbox {
    /// So many launches of one queue can be unfinished. A driver takes about half as many.
    pub const REPORTS: usize = 2048;

    pub const BYTES: usize = Self::REPORTS * size_of::<FaultReport>();

    /// An empty mailbox, which kernels find at `address`.
    ///
    /// # Safety
    ///
    /// `host` points to [`Self::BYTES`] bytes, aligned to 8, which stay allocated while the mailbox
    /// is used. Only the mailbox and kernels use them.
    pub unsafe fn new(host: *mut u8, address: u64) -> Self {
        // SAFETY: the caller's promise.
        unsafe { host.write_bytes(0, Self::BYTES) };
        let host = host.cast();
        Self { host, address }
    }

    /// The device address of a report.
    pub fn address(&self, index: usize) -> u64 {
        self.address + (index * size_of::<FaultReport>()) as u64
    }

    /// Whether a report has been begun. The launch that could write it may still be running.
    pub fn has_report(&self, index: usize) -> bool {
        assert!(index < Self::REPORTS);
        // SAFETY: the memory is alive. The read is volatile since the device writes it.
        unsafe { (&raw const (*self.host.add(index)).site).read_volatile() != 0 }
    }

    /// Takes a report, if there is one. The launch that could write it must have finished.
    pub fn take(&mut self, index: usize) -> Option<FaultReport> {
        if !self.has_report(index) {
            return None;
        }
        // SAFETY: the memory is alive, and any bits are a report. The accesses are volatile since
        // the device writes it too.
        unsafe {
            let place = self.host.add(index);
            let report = place.read_volatile();
            place.write_volatile(FaultReport::default());
            Some(report)
        }
    }
}
