//! Device arrays lent to cudarc.

use std::fmt;
use std::mem::ManuallyDrop;
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::thread::{self, ThreadId};

use cudarc::driver::{CudaSlice, CudaView, CudaViewMut, DevicePtrMut};

use super::allocation::Span;
use crate::cuda::Cuda;
use crate::error::{Doing, Result, invalid};
use crate::queue::{Access, Queue, SharedLedger, Usage};

/// A device array that cudarc, cuBLAS or NCCL may read in place. Made by `lend_0_19`.
///
/// Work on the device's own stream is ordered with all of WarpForth's, and so is work on another
/// stream while cudarc tracks events. A fault that has spoiled the array also spoils those that the
/// same thread lends for writing meanwhile.
pub struct Loan<'a, T> {
    /// Never dropped, which would free the memory, and never lent mutably, which would allow that.
    slice: ManuallyDrop<CudaSlice<T>>,
    span: Span<'a>,
    usage: Usage,
    /// The one that made it.
    thread: ThreadId,
}

/// A device array that cudarc, cuBLAS or NCCL may write in place. Made by `lend_mut_0_19`.
pub struct LoanMut<'a, T>(Loan<'a, T>);

impl<'a, T> Loan<'a, T> {
    pub(super) fn new(span: Span<'a>) -> Result<Self> {
        Self::with_usage(span, Usage::Read)
    }

    fn with_usage(span: Span<'a>, usage: Usage) -> Result<Self> {
        let device = span.device();
        let Some(stream) = device.cuda_stream() else {
            return Err(invalid!("cudarc cannot use an array of {device}"));
        };
        let (thread, access) = (thread::current().id(), span.access(usage));
        if let Some(access) = access {
            let mut queue = device.queue();
            if let Some(failure) = queue.screen(&[access])? {
                return Err(failure.tell());
            }
            // The other library's work is unseen, so it counts as one launch on all open loans.
            let mut accesses = vec![access];
            let open = open_loans();
            let ours = open
                .iter()
                .filter(|loan| loan.is_of(thread, device.ledger()));
            accesses.extend(ours.map(|loan| loan.access));
            drop(open);
            queue.perform_all(&accesses, hand_over)?;
        }
        // cudarc would panic at an error that it has kept.
        stream.context().bind_to_thread().doing("lend an array")?;
        // SAFETY: the span holds that many elements while it is borrowed, and is never freed here.
        let slice = unsafe { stream.upgrade_device_ptr(span.address, span.bytes / size_of::<T>()) };
        let mut slice = ManuallyDrop::new(slice);
        // This records the event for which cudarc makes other streams wait.
        drop(slice.device_ptr_mut(stream));
        let ledger = device.ledger().clone();
        open_loans().extend(access.map(|access| OpenLoan {
            thread,
            ledger,
            access,
        }));
        Ok(Self {
            slice,
            span,
            usage,
            thread,
        })
    }

    /// The array as cudarc's type.
    pub fn view(&self) -> CudaView<'_, T> {
        self.slice.as_view()
    }
}

impl<'a, T> LoanMut<'a, T> {
    /// The caller keeps all other handles to `span` borrowed for `'a`.
    pub(super) fn new(span: Span<'a>) -> Result<Self> {
        let loan = Loan::with_usage(span, Usage::Update)?;
        span.allocation.mark_written();
        Ok(Self(loan))
    }

    /// The array as cudarc's type, for reading.
    pub fn view(&self) -> CudaView<'_, T> {
        self.0.view()
    }

    /// The array as cudarc's type, for writing.
    pub fn view_mut(&mut self) -> CudaViewMut<'_, T> {
        self.0.slice.as_view_mut()
    }
}

struct OpenLoan {
    thread: ThreadId,
    ledger: SharedLedger,
    access: Access,
}

impl OpenLoan {
    fn is_of(&self, thread: ThreadId, ledger: &SharedLedger) -> bool {
        self.thread == thread && self.ledger.is(ledger)
    }
}

fn open_loans() -> MutexGuard<'static, Vec<OpenLoan>> {
    static OPEN: Mutex<Vec<OpenLoan>> = Mutex::new(Vec::new());
    OPEN.lock().unwrap_or_else(PoisonError::into_inner)
}

fn hand_over(queue: &mut Queue) -> Result<()> {
    queue.backend_as().map_or(Ok(()), Cuda::hand_over)
}

impl<T> Drop for Loan<'_, T> {
    fn drop(&mut self) {
        // SAFETY: the slice is not used again. `leak` makes our stream wait for its events.
        unsafe { ManuallyDrop::take(&mut self.slice) }.leak();
        if let Some(access) = self.span.access(self.usage) {
            let (mut open, ledger) = (open_loans(), self.span.device().ledger());
            let is_ours =
                |loan: &OpenLoan| loan.is_of(self.thread, ledger) && loan.access == access;
            if let Some(index) = open.iter().position(is_ours) {
                open.swap_remove(index);
            }
            drop(open);
            // A driver that fails here fails the next call too.
            let mut queue = self.span.device().queue();
            let _ = queue.perform(access, hand_over);
        }
    }
}

impl<T> fmt::Debug for Loan<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "Loan({} bytes on {})",
            self.span.bytes,
            self.span.device()
        )
    }
}

impl<T> fmt::Debug for LoanMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
