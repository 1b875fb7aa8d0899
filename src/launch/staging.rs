//! The device copies of a launch's host arrays. Native code needs few: it uses the host's memory.

use smallvec::SmallVec;
use warpforth_abi::Mode;

use super::plan::Checked;
use crate::arguments::{Arg, Scattered, Value};
use crate::error::Result;
use crate::memory::{Contents, allocate};
use crate::queue::Queue;

/// Holds the queue, so that the copies are freed however the launch ends.
pub(super) struct Staging<'a> {
    pub queue: &'a mut Queue,
    allocations: Vec<u64>,
    /// Where each written array is on the device, and where it goes afterwards.
    results: Vec<(u64, &'a mut [u8])>,
    packed_results: Vec<PackedResult<'a>>,
}

/// A written array that is not row-major, with a copy that is.
struct PackedResult<'a> {
    address: u64,
    packed: Vec<u8>,
    /// How much of the copy is on the device.
    bytes: usize,
    host: Scattered<'a>,
}

impl<'a> Staging<'a> {
    /// Copies in the part of each host array that the kernel sees, and puts its address in the slots.
    pub fn new<'arg: 'a>(
        queue: &'a mut Queue,
        launch: &mut Checked<'_>,
        args: &mut [Arg<'arg>],
    ) -> Result<Self> {
        let mut staging = Self {
            queue,
            allocations: Vec::new(),
            results: Vec::new(),
            packed_results: Vec::new(),
        };
        let params = &launch.program.info.signature.params;
        let alignment = launch.program.alignment_in_place;
        let mut written_in_place = SmallVec::<[_; 8]>::new();
        let mut scattered_in_place = Vec::new();
        for (index, (param, arg)) in params.iter().zip(args).enumerate() {
            let in_place = |address: usize| {
                let own = param.ty.align() as usize;
                alignment.is_some_and(|alignment| address.is_multiple_of(alignment.max(own)))
            };
            if param.is_strided() {
                arg.join_if_dense();
            }
            let bytes = launch.binding.lengths[index] * param.ty.size() as usize;
            let address = match arg.take_if_on_host() {
                Some(Value::Host(host)) if in_place(host.as_ptr().addr()) => {
                    host.as_ptr().expose_provenance() as u64
                }
                Some(Value::Host(host)) => staging.place(Contents::CopyOf(&host[..bytes]))?,
                Some(Value::HostMut(host)) => match &mut host[..bytes] {
                    host if in_place(host.as_ptr().addr()) => {
                        let address = host.as_mut_ptr().expose_provenance() as u64;
                        written_in_place.push((index, host));
                        address
                    }
                    host => staging.place_written(param.mode(), host)?,
                },
                Some(Value::Scattered(host)) if param.is_strided() && in_place(host.address) => {
                    let address = host.address as u64;
                    scattered_in_place.extend((param.mode() != Mode::In).then_some((index, host)));
                    address
                }
                Some(Value::Scattered(host)) => staging.place_packed(launch, index, host)?,
                _ => continue,
            };
            launch.binding.slots[index] = address as i64;
        }
        if written_in_place.is_empty() && scattered_in_place.is_empty() {
            return Ok(staging);
        }
        // A launch that fails must leave host arrays as they were.
        let may_fail = launch.may_fail(staging.queue)?;
        for (index, mut host) in scattered_in_place {
            if may_fail {
                launch.binding.slots[index] = staging.place_packed(launch, index, host)? as i64;
            } else if params[index].mode() == Mode::Out {
                host.zero();
            }
        }
        for (index, host) in written_in_place {
            let mode = params[index].mode();
            launch.binding.slots[index] = match may_fail {
                true => staging.place_written(mode, host)? as i64,
                false => {
                    if mode == Mode::Out && !launch.overwrites(index) {
                        host.fill(0);
                    }
                    host.as_mut_ptr().expose_provenance() as i64
                }
            };
        }
        Ok(staging)
    }

    pub fn copy_back(mut self) -> Result<()> {
        for (address, host) in &mut self.results {
            self.queue.download(*address, host)?;
        }
        for result in &mut self.packed_results {
            (self.queue).download(result.address, &mut result.packed[..result.bytes])?;
            result.host.scatter(&result.packed);
        }
        Ok(())
    }

    fn place(&mut self, contents: Contents<'_>) -> Result<u64> {
        let (address, owned) = allocate(self.queue, contents)?;
        if owned {
            self.allocations.push(address);
        }
        Ok(address)
    }

    /// Copies an array that is not row-major into one that is.
    fn place_packed(
        &mut self,
        launch: &mut Checked<'_>,
        index: usize,
        host: Scattered<'a>,
    ) -> Result<u64> {
        let param = &launch.program.info.signature.params[index];
        let (size, packed) = (param.ty.size() as usize, host.pack()?);
        if param.is_strided() {
            (launch.binding).make_row_major(launch.program, index, packed.len() / size);
        }
        let bytes = launch.binding.lengths[index] * size;
        let address = self.place(initial(param.mode(), &packed[..bytes]))?;
        if param.mode() != Mode::In {
            self.packed_results.push(PackedResult {
                address,
                packed,
                bytes,
                host,
            });
        }
        Ok(address)
    }

    fn place_written(&mut self, mode: Mode, host: &'a mut [u8]) -> Result<u64> {
        let address = self.place(initial(mode, host))?;
        if mode != Mode::In {
            self.results.push((address, host));
        }
        Ok(address)
    }
}

/// What an array's copy starts as.
fn initial(mode: Mode, host: &[u8]) -> Contents<'_> {
    match mode {
        Mode::Out => Contents::Zeros(host.len()),
        Mode::In | Mode::InOut => Contents::CopyOf(host),
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        for &address in &self.allocations {
            self.queue.backend.free(address);
        }
    }
}
