//! Untyped device memory, and the parts of it that handles refer to.

use std::ops::{Bound, Range, RangeBounds};
use std::sync::Arc;

use crate::backend::ALIGNMENT;
use crate::device::Device;
use crate::error::{Error, Result, invalid};
use crate::queue::Queue;

/// The address of an empty array. It is not null, which would mean an absent one.
const DANGLING: u64 = ALIGNMENT as u64;

/// What new memory holds.
#[derive(Clone, Copy)]
pub(crate) enum Contents<'a> {
    Zeros(usize),
    CopyOf(&'a [u8]),
}

/// Allocates and fills memory. Gives its address, and whether there is anything to free.
pub(crate) fn allocate(queue: &mut Queue, contents: Contents<'_>) -> Result<(u64, bool)> {
    let address = match contents {
        Contents::Zeros(0) | Contents::CopyOf([]) => return Ok((DANGLING, false)),
        Contents::Zeros(bytes) => queue.backend.allocate_zeroed(bytes)?,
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
    owned: bool,
    /// The arrays that a table's entries point to.
    _members: Vec<Arc<Allocation>>,
}

impl Allocation {
    pub fn new(
        device: &Device,
        contents: Contents<'_>,
        members: Vec<Arc<Self>>,
    ) -> Result<Arc<Self>> {
        let (address, owned) = allocate(&mut device.queue(), contents)?;
        let bytes = match contents {
            Contents::Zeros(bytes) => bytes,
            Contents::CopyOf(host) => host.len(),
        };
        Ok(Arc::new(Self {
            device: device.clone(),
            address,
            bytes,
            owned,
            _members: members,
        }))
    }

    /// Memory that somebody else frees.
    pub fn foreign(device: &Device, address: u64, bytes: usize) -> Arc<Self> {
        Arc::new(Self {
            device: device.clone(),
            address,
            bytes,
            owned: false,
            _members: Vec::new(),
        })
    }

    pub fn span(self: &Arc<Self>) -> Span<'_> {
        Span {
            allocation: self,
            address: self.address,
            bytes: self.bytes,
        }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        if self.owned {
            self.device.queue().backend.free(self.address);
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

    /// Copies to the host, unless a fault is pending, which it returns instead.
    pub fn read(self, to: &mut [u8]) -> Result<()> {
        let mut queue = self.device().queue();
        queue.synchronize()?;
        queue.download(self.address, to)
    }

    pub fn write(self, from: &[u8]) -> Result<()> {
        self.device().queue().upload(self.address, from)
    }

    pub fn copy_from(self, from: Span<'_>) -> Result<()> {
        from.check_device(self.device(), "the array to copy")?;
        if self.bytes == 0 {
            return Ok(());
        }
        let mut queue = self.device().queue();
        queue.backend.copy(self.address, from.address, self.bytes)
    }

    pub fn zero(self) -> Result<()> {
        if self.bytes == 0 {
            return Ok(());
        }
        self.device().queue().backend.zero(self.address, self.bytes)
    }

    /// Checks that this memory, called `what` in the error, belongs to `device`.
    pub fn check_device(self, device: &Device, what: impl std::fmt::Display) -> Result<()> {
        let owner = self.device();
        if owner == device {
            Ok(())
        } else if owner.to_string() == device.to_string() {
            Err(invalid!(
                "{what} belongs to another device, also named {owner}: open a device once, and \
                 clone it"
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
    let bytes = len.checked_mul(size_of::<T>());
    bytes
        .filter(|&bytes| bytes <= isize::MAX as usize)
        .ok_or_else(|| {
            let size = size_of::<T>();
            Error::OutOfMemory(format!(
                "{len} elements of {size} bytes are too large for any memory"
            ))
        })
}
