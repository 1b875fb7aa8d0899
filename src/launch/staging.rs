//! The device copies of a launch's host arrays.

use warpforth_abi::Mode;

use super::plan::Checked;
use crate::arguments::{Arg, Value};
use crate::error::Result;
use crate::memory::{Contents, allocate};
use crate::queue::Queue;

/// Holds the queue, so that the copies are freed however the launch ends.
pub(super) struct Staging<'a> {
    pub queue: &'a mut Queue,
    allocations: Vec<u64>,
    /// Where each written array is on the device, and where it goes afterwards.
    results: Vec<(u64, &'a mut [u8])>,
}

impl<'a> Staging<'a> {
    /// Copies in the part of each host array that the kernel sees, and puts its address in the slots.
    pub fn new(
        queue: &'a mut Queue,
        launch: &mut Checked<'_>,
        args: &'a mut [Arg<'_>],
    ) -> Result<Self> {
        let mut staging = Self {
            queue,
            allocations: Vec::new(),
            results: Vec::new(),
        };
        let params = &launch.program.info.signature.params;
        for (index, (param, arg)) in params.iter().zip(args).enumerate() {
            let bytes = launch.binding.lengths[index] * param.element.size() as usize;
            let address = match &mut arg.value {
                Value::Host(host) => staging.place(Contents::CopyOf(&host[..bytes]))?,
                Value::HostMut(host) => staging.place_written(param.mode(), &mut host[..bytes])?,
                _ => continue,
            };
            launch.binding.slots[index] = address as i64;
        }
        Ok(staging)
    }

    pub fn copy_back(mut self) -> Result<()> {
        for (address, host) in &mut self.results {
            self.queue.download(*address, host)?;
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

    fn place_written(&mut self, mode: Mode, host: &'a mut [u8]) -> Result<u64> {
        let address = self.place(match mode {
            Mode::Out => Contents::Zeros(host.len()),
            Mode::In | Mode::InOut => Contents::CopyOf(host),
        })?;
        if mode != Mode::In {
            self.results.push((address, host));
        }
        Ok(address)
    }
}

impl Drop for Staging<'_> {
    fn drop(&mut self) {
        for &address in &self.allocations {
            self.queue.backend.free(address);
        }
    }
}
