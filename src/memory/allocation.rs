//! Untyped device memory, and the parts of it that handles refer to.

use std::ops::{Bound, Range, RangeBounds};
use std::ptr;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use crate::backend::ALIGNMENT;
use crate::device::Device;
use crate::element::{self, Element};
use crate::error::{Error, Result, invalid};
use crate::queue::{Access, Failure, Home, Queue, Usage};

/// The address of an empty array. It is not null, which would mean an absent one.
const DANGLING: u64 = ALIGNMENT as u64;

/// What new memory holds.
#[derive(Clone, Copy)]
pub(crate) enum Contents<'a> {
    Zeros(usize),
    Unspecified(usize),
    CopyOf(&'a [u8]),
}

/// Allocates and fills memory. Gives its address, and whether there is anything to free.
pub(crate) fn allocate(queue: &mut Queue, contents: Contents<'_>) -> Result<(u64, bool)> {
    let address = match contents {
        Contents::Zeros(0) | Contents::Unspecified(0) | Contents::CopyOf([]) => {
            return Ok((DANGLING, false));
        }
        // Rust may not read the host's memory before it is written.
        Contents::Unspecified(bytes) if !queue.backend.is_synchronous() => {
            queue.backend.allocate(bytes)?
        }
        Contents::Zeros(bytes) | Contents::Unspecified(bytes) => {
            queue.backend.allocate_zeroed(bytes)?
        }
        Contents::CopyOf(host) => {
            let address = queue.backend.allocate(host.len())?;
            let uploaded = queue.upload(address, host);
            uploaded.inspect_err(|_| queue.backend.free(address))?;
            address
        }
    };
    Ok((address, true))
}

/// Memory that is freed when the last handle or recording lets go of it.
#[derive(Debug)]
pub(crate) struct Allocation {
    pub device: Device,
    address: u64,
    bytes: usize,
    origin: Origin,
    /// Whether anything has been queued that may change it.
    is_written: AtomicBool,
    /// The arrays that a table's entries point to, each with its address and size.
    members: Vec<(Arc<Allocation>, u64, usize)>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
enum Origin {
    Device,
    /// With its address on the host.
    Pinned(usize),
    /// Somebody else frees it.
    Foreign,
    /// Lent for the length of a call, which also releases it.
    Borrowed(Home),
}

impl Allocation {
    pub fn new(device: &Device, contents: Contents<'_>, members: &[Span<'_>]) -> Result<Arc<Self>> {
        let bytes = match contents {
            Contents::Zeros(bytes) | Contents::Unspecified(bytes) => bytes,
            Contents::CopyOf(host) => host.len(),
        };
        let (address, _) = allocate(&mut device.queue(), contents)?;
        let mut allocation = Self::at(device, address, bytes, Origin::Device);
        let member = |span: &Span<'_>| (span.allocation.clone(), span.address, span.bytes);
        allocation.members = members.iter().map(member).collect();
        allocation.filled()
    }

    /// Zeroed host memory.
    pub fn pinned(device: &Device, bytes: usize) -> Result<Arc<Self>> {
        let (address, host) = match bytes {
            0 => (DANGLING, ptr::without_provenance_mut(ALIGNMENT)),
            _ => device.queue().backend.allocate_pinned(bytes)?,
        };
        Self::at(
            device,
            address,
            bytes,
            Origin::Pinned(host.expose_provenance()),
        )
        .filled()
    }

    /// Memory that somebody else frees.
    pub fn foreign(device: &Device, address: u64, bytes: usize) -> Arc<Self> {
        Arc::new(Self::at(device, address, bytes, Origin::Foreign))
    }

    /// Memory that is valid only while the caller borrows it.
    pub fn borrowed(device: &Device, address: u64, bytes: usize, home: Home) -> Arc<Self> {
        let address = if bytes == 0 { DANGLING } else { address };
        Arc::new(Self::at(device, address, bytes, Origin::Borrowed(home)))
    }

    fn at(device: &Device, address: u64, bytes: usize, origin: Origin) -> Self {
        Self {
            device: device.clone(),
            address,
            bytes,
            origin,
            is_written: AtomicBool::new(false),
            members: Vec::new(),
        }
    }

    /// Tells the queue of the first contents, which other queues must wait for.
    fn filled(self) -> Result<Arc<Self>> {
        if let Some(access) = self.access(self.address, self.bytes, Usage::Overwrite) {
            self.device.queue().perform(access, |_| Ok(()))?;
        }
        Ok(Arc::new(self))
    }

    pub fn span(self: &Arc<Self>) -> Span<'_> {
        Span {
            allocation: self,
            address: self.address,
            bytes: self.bytes,
        }
    }

    /// The arrays of a table.
    pub fn members(&self) -> impl Iterator<Item = Span<'_>> {
        self.members
            .iter()
            .map(|&(ref allocation, address, bytes)| Span {
                allocation,
                address,
                bytes,
            })
    }

    /// Where the host finds it, if it is pinned; else null.
    pub fn host(&self) -> *mut u8 {
        match self.origin {
            Origin::Pinned(host) => ptr::with_exposed_provenance_mut(host),
            Origin::Device | Origin::Foreign | Origin::Borrowed(_) => ptr::null_mut(),
        }
    }

    /// Whether it, or any array of a table, is pinned.
    pub fn has_pinned(&self) -> bool {
        !self.host().is_null() || self.members().any(|member| member.allocation.has_pinned())
    }

    /// Whether it, or any array of a table, is borrowed.
    pub fn has_borrowed(&self) -> bool {
        matches!(self.origin, Origin::Borrowed(_))
            || self
                .members()
                .any(|member| member.allocation.has_borrowed())
    }

    /// Notes that work has been queued that may change it, or the arrays of a table.
    pub fn mark_written(&self) {
        self.is_written.store(true, Ordering::Relaxed);
        for member in self.members() {
            member.allocation.mark_written();
        }
    }

    pub fn is_written(&self) -> bool {
        self.is_written.load(Ordering::Relaxed)
    }

    fn access(&self, start: u64, bytes: usize, usage: Usage) -> Option<Access> {
        (bytes > 0).then(|| Access {
            start,
            end: start + bytes as u64,
            usage,
            home: match self.origin {
                Origin::Pinned(_) => Home::Pinned,
                Origin::Device | Origin::Foreign => Home::Device,
                Origin::Borrowed(home) => home,
            },
        })
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        let (device, address) = (&self.device, self.address);
        let Some(access) = self.access(address, self.bytes, Usage::Overwrite) else {
            return;
        };
        match self.origin {
            Origin::Device => device.queue().free(access, |backend| backend.free(address)),
            Origin::Foreign => device.queue().release(access),
            Origin::Borrowed(_) => {}
            // No driver frees host memory in a queue's order.
            Origin::Pinned(_) if device.ledger().wait_for_host(access).is_err() => {}
            Origin::Pinned(_) => device
                .queue()
                .free(access, |backend| backend.free_pinned(address)),
        }
    }
}

/// A range of bytes within an allocation.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span<'a> {
    pub allocation: &'a Arc<Allocation>,
    pub address: u64,
    pub bytes: usize,
}

impl<'a> Span<'a> {
    pub fn device(self) -> &'a Device {
        &self.allocation.device
    }

    /// The part that a range of `T`s covers.
    pub fn slice<T>(self, range: impl RangeBounds<usize>) -> Result<Self> {
        let range = resolve(range, self.bytes / size_of::<T>())?;
        Ok(Self {
            address: self.address + (range.start * size_of::<T>()) as u64,
            bytes: range.len() * size_of::<T>(),
            ..self
        })
    }

    /// The same span, if it is a whole number of aligned `T`s.
    pub fn cast<T: Element>(self) -> Result<Self> {
        let (size, name, bytes) = (element::size::<T>(), element::name::<T>(), self.bytes);
        if !bytes.is_multiple_of(size) {
            Err(invalid!("{bytes} bytes are not a whole number of {name}"))
        } else if !self.address.is_multiple_of(align_of::<T>() as u64) {
            Err(invalid!("the array's start is not aligned for {name}"))
        } else {
            Ok(self)
        }
    }

    /// `None` if the span is empty.
    pub fn access(self, usage: Usage) -> Option<Access> {
        self.allocation.access(self.address, self.bytes, usage)
    }

    /// Copies to the host, unless a fault has spoiled the data: then returns that.
    pub fn read(self, to: &mut [u8]) -> Result<()> {
        let failure = self.read_if_good(to)?;
        failure.map_or(Ok(()), |failure| Err(failure.tell()))
    }

    /// As [`Span::read`], but nobody counts as told of the failure.
    pub fn read_if_good(self, to: &mut [u8]) -> Result<Option<Arc<Failure>>> {
        match self.access(Usage::Read) {
            Some(access) => self.device().queue().read(access, to),
            None => Ok(None),
        }
    }

    pub fn write(self, from: &[u8]) -> Result<()> {
        self.overwrite(self.device(), |queue, to| {
            queue.perform(to, |queue| queue.upload(to.start, from))
        })
    }

    pub fn zero(self) -> Result<()> {
        self.overwrite(self.device(), |queue, to| {
            queue.perform(to, |queue| queue.backend.zero(to.start, self.bytes))
        })
    }

    /// Copies an equally long span, in the order of `device`'s queue.
    pub fn copy_from(self, from: Span<'_>, device: &Device) -> Result<()> {
        let checked = from.check_device(device, "the array to copy");
        checked
            .and_then(|()| self.check_device(device, "the array to copy to"))
            .map_err(|why| invalid!("{why}; `copy_from_peer` copies between devices"))?;
        match from.access(Usage::Read) {
            Some(from) => self.overwrite(device, |queue, to| queue.copy(to, from)),
            None => Ok(()),
        }
    }

    /// Has `write` queue what replaces the contents, unless there are none.
    pub(super) fn overwrite(
        self,
        device: &Device,
        write: impl FnOnce(&mut Queue, Access) -> Result<()>,
    ) -> Result<()> {
        if let Some(access) = self.access(Usage::Overwrite) {
            write(&mut device.queue(), access)?;
            self.allocation.mark_written();
        }
        Ok(())
    }

    /// Checks that this memory, called `what` in the error, belongs to `device`.
    pub fn check_device(self, device: &Device, what: impl std::fmt::Display) -> Result<()> {
        let owner = self.device();
        if owner.ledger().is(device.ledger()) {
            Ok(())
        } else if owner.to_string() == device.to_string() {
            Err(invalid!(
                "{what} belongs to another device, also named {owner}: open a device once, and \
                 clone it or call `new_queue`"
            ))
        } else {
            Err(invalid!(
                "{what} belongs to another device: {owner}, not {device}"
            ))
        }
    }
}

/// The indices that `range` covers in an array of `len` elements.
pub(super) fn resolve(range: impl RangeBounds<usize>, len: usize) -> Result<Range<usize>> {
    let start = match range.start_bound() {
        Bound::Included(&start) => start as u128,
        Bound::Excluded(&before) => before as u128 + 1,
        Bound::Unbounded => 0,
    };
    let end = match range.end_bound() {
        Bound::Included(&last) => last as u128 + 1,
        Bound::Excluded(&end) => end as u128,
        Bound::Unbounded => (len as u128).max(start),
    };
    if start > end {
        Err(invalid!("the range {start}..{end} ends before it starts"))
    } else if end > len as u128 {
        Err(invalid!(
            "the range {start}..{end} goes past the end of an array of {len} elements"
        ))
    } else {
        Ok(start as usize..end as usize)
    }
}

/// The size of `len` elements, if any memory could be that large.
pub(super) fn size_of_elements<T>(len: usize) -> Result<usize> {
    let bytes = len.checked_mul(element::size::<T>());
    bytes
        .filter(|&bytes| bytes <= isize::MAX as usize)
        .ok_or_else(|| {
            let size = size_of::<T>();
            Error::OutOfMemory(format!(
                "{len} elements of {size} bytes are too large for any memory"
            ))
        })
}
