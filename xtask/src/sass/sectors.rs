//! The memory that a kernel asks for, from the CPU device's profiler.

use anyhow::{Context, Result};
use warpforth::__private::{start_profile, take_profile};
use warpforth::Device;
use warpforth_bench::{Contestant, Data, Pair};

/// The 32-byte sectors that a launch's global accesses touch, at the pair's first small size.
pub fn count(
    pair: &Pair,
    contestant: impl FnOnce(&[usize], &mut Data<'_>) -> Result<Contestant>,
) -> Result<u64> {
    let (device, size) = (Device::cpu(), pair.small[0]);
    let case = (pair.case)(size);
    let mut data = Data::new(&device, &case)?;
    let contestant = contestant(size, &mut data)?;
    start_profile(&device);
    data.check(&case.answer(), |data| contestant.enqueue(data))?;
    Ok(take_profile(&device)
        .context("the launch left no profile")?
        .total()
        .sectors)
}
