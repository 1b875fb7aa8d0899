//! Device memory and pinned memory, which are both the host's.

use std::ptr;

use warpforth_sim::Region;

use crate::context::FIRST_CONTEXT;
use crate::driver::{CURRENT, Code, Driver, Handle, INVALID_VALUE, OUT_OF_MEMORY};

pub const CAPACITY: usize = 1 << 30;
const ALIGNMENT: usize = 256;
const GARBAGE: u8 = 0xCD;
const DEVICE_MAP: u32 = 2;

pub struct Allocation {
    _storage: Vec<u8>,
    pub bytes: usize,
    pub origin: Origin,
}

/// Each is freed by its own function.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Origin {
    Plain,
    /// `None` is the default pool.
    Pool(Option<Handle>),
    Pinned,
}

api! { driver;
    fn cuMemAlloc_v2(address: &mut usize, bytes: usize) {
        *address = driver.allocate(bytes, Origin::Plain)?;
        Ok(())
    }

    fn cuMemFree_v2(address: usize) {
        driver.free(address, Origin::Plain);
        Ok(())
    }

    fn cuMemHostAlloc(address: &mut usize, bytes: usize, flags: u32) {
        if flags != DEVICE_MAP {
            misuse!("only mapped, cached pinned memory is mocked");
        }
        *address = driver.allocate(bytes, Origin::Pinned)?;
        Ok(())
    }

    fn cuMemHostGetDevicePointer_v2(address: &mut usize, host: usize, flags: u32) {
        *address = host;
        match (driver.memory.get(host).origin, flags) {
            (Origin::Pinned, 0) => Ok(()),
            _ => Err(INVALID_VALUE),
        }
    }

    fn cuMemFreeHost(address: usize) {
        driver.free(address, Origin::Pinned);
        Ok(())
    }

    fn cuMemsetD8Async(to: usize, value: u8, bytes: usize, stream: Handle) {
        // SAFETY: `checked` gives that many live bytes.
        let fill = move |driver: &mut Driver| unsafe { driver.checked(to, bytes).write_bytes(value, bytes) };
        driver.submit(stream, fill);
        Ok(())
    }

    fn cuMemcpyHtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: Handle) {
        // SAFETY: the caller has that many bytes.
        unsafe { driver.copy(to, from, bytes, stream) };
        Ok(())
    }

    fn cuMemcpyDtoHAsync_v2(to: usize, from: usize, bytes: usize, stream: Handle) {
        // SAFETY: the caller has room.
        unsafe { driver.copy(to, from, bytes, stream) };
        Ok(())
    }

    fn cuMemcpyDtoDAsync_v2(to: usize, from: usize, bytes: usize, stream: Handle) {
        driver.copy_later(to, from, bytes, stream);
        Ok(())
    }

    fn cuMemcpyAsync(to: usize, from: usize, bytes: usize, stream: Handle) {
        // SAFETY: the caller has that many bytes on each side.
        unsafe { driver.copy(to, from, bytes, stream) };
        Ok(())
    }

    fn cuMemcpyPeerAsync(
        to: usize,
        to_context: Handle,
        from: usize,
        from_context: Handle,
        bytes: usize,
        stream: Handle,
    ) {
        driver.submit(stream, move |driver| {
            let [to, from] = [(to, to_context), (from, from_context)].map(|(address, context)| {
                let outer = CURRENT.replace(Some((context - FIRST_CONTEXT) as i32));
                let pointer = driver.checked(address, bytes);
                if outer != CURRENT.get() && !driver.is_shared_with(address, outer) {
                    driver.staged_peer_copies += 1;
                }
                CURRENT.set(outer);
                pointer
            });
            // SAFETY: `checked` gives that many live bytes.
            unsafe { to.copy_from(from, bytes) };
        });
        Ok(())
    }
}

impl Driver {
    /// All the memory of the current context.
    pub fn regions(&self) -> Vec<Region<'_>> {
        let region = |(address, allocation): (usize, &Allocation)| {
            let start = ptr::with_exposed_provenance(address);
            // SAFETY: the memory is initialised, and is used only under the driver's lock.
            unsafe { Region::from_raw("an allocation", start, allocation.bytes, true) }
        };
        self.memory.iter().map(region).collect()
    }

    pub fn allocate(&mut self, bytes: usize, origin: Origin) -> Result<usize, Code> {
        let used: usize = self
            .memory
            .iter()
            .map(|(_, allocation)| allocation.bytes)
            .sum();
        if bytes == 0 {
            return Err(INVALID_VALUE);
        } else if bytes > CAPACITY - used {
            return Err(OUT_OF_MEMORY);
        }
        let mut storage = vec![GARBAGE; bytes + ALIGNMENT];
        let address = storage
            .as_mut_ptr()
            .expose_provenance()
            .next_multiple_of(ALIGNMENT);
        Ok(self.memory.insert(
            address,
            Allocation {
                _storage: storage,
                bytes,
                origin,
            },
        ))
    }

    pub fn free(&mut self, address: usize, origin: Origin) {
        let actual = self.memory.remove(address).origin;
        if actual != origin {
            misuse!("{actual:?} memory is freed as {origin:?} memory");
        }
    }

    /// Copies in a stream's order. Memory that the driver does not know is pageable.
    ///
    /// # Safety
    ///
    /// A range that is pageable is valid.
    unsafe fn copy(&mut self, to: usize, from: usize, bytes: usize, stream: Handle) {
        if self.holder(from, 1).is_none() {
            let from = ptr::with_exposed_provenance::<u8>(from);
            // SAFETY: the caller's promise. Pageable memory is staged before the call returns.
            let staged = unsafe { std::slice::from_raw_parts(from, bytes) }.to_vec();
            self.submit(stream, move |driver| {
                // SAFETY: `checked` gives that many live bytes.
                unsafe { driver.checked(to, bytes).copy_from(staged.as_ptr(), bytes) };
            });
        } else if self.holder(to, 1).is_none() {
            // A copy to pageable memory has ended when the call returns.
            self.finish(stream);
            let to = ptr::with_exposed_provenance_mut(to);
            // SAFETY: the caller's promise, and `checked` gives that many live bytes.
            unsafe { self.checked(from, bytes).copy_to(to, bytes) };
        } else {
            self.copy_later(to, from, bytes, stream);
        }
    }

    fn copy_later(&mut self, to: usize, from: usize, bytes: usize, stream: Handle) {
        if to.abs_diff(from) < bytes {
            misuse!("the ranges of a copy overlap");
        }
        self.submit(stream, move |driver| {
            let (to, from) = (driver.checked(to, bytes), driver.checked(from, bytes));
            // SAFETY: `checked` gives that many live bytes.
            unsafe { to.copy_from(from, bytes) };
        });
    }

    fn is_shared_with(&mut self, address: usize, gpu: Option<i32>) -> bool {
        match (self.holder(address, 1).map(|holder| holder.origin), gpu) {
            (Some(Origin::Pool(Some(pool))), Some(gpu)) => {
                self.pools.get(pool).peers.contains(&gpu)
            }
            _ => false,
        }
    }

    fn holder(&self, address: usize, bytes: usize) -> Option<&Allocation> {
        let (start, allocation) = self.memory.iter().rfind(|&(start, _)| start <= address)?;
        (address + bytes <= start + allocation.bytes).then_some(allocation)
    }

    pub fn checked(&self, address: usize, bytes: usize) -> *mut u8 {
        if self.holder(address, bytes).is_none() {
            misuse!("the {bytes} bytes at {address:#x} are not in one live allocation");
        }
        ptr::with_exposed_provenance_mut(address)
    }
}
