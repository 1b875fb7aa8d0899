//! One way to compute a case on a device: a Forth kernel or a twin, ready to launch.

use anyhow::{Context, Result, bail, ensure};
use warpforth::__private::Kernel;
use warpforth::{Device, Launch};
use warpforth_abi::{Entry, Geometry, KernelInfo, Slot};

use crate::{Data, Forth, Pair, Shape, Twin};

/// A kernel, and how it is launched.
#[derive(Debug)]
pub struct Contestant {
    kernel: Kernel,
    manner: Manner,
}

#[derive(Clone, Copy, Debug)]
enum Manner {
    Safe,
    Unchecked,
    /// Unchecked, through the entry with this index.
    Entry(usize),
    Twin {
        grid: [usize; 3],
        block: [usize; 3],
    },
}

impl Contestant {
    /// A Forth kernel, launched as a user would.
    pub fn safe(compiled: &warpforth_core::Kernel) -> Self {
        Self::forth(compiled, Manner::Safe)
    }

    /// A Forth kernel, without its checks.
    pub fn unchecked(compiled: &warpforth_core::Kernel) -> Self {
        Self::forth(compiled, Manner::Unchecked)
    }

    /// One entry of a Forth kernel, whose guard must hold.
    pub fn entry(compiled: &warpforth_core::Kernel, symbol: &str) -> Result<Self> {
        let mut entries = compiled.info.entries.iter();
        let index = entries.position(|entry| entry.symbol == symbol);
        let index = index.with_context(|| format!("there is no entry `{symbol}`"))?;
        Ok(Self::forth(compiled, Manner::Entry(index)))
    }

    /// The entry of a Forth kernel that other languages launch.
    pub fn public(compiled: &warpforth_core::Kernel) -> Result<Self> {
        let index = compiled
            .info
            .entries
            .iter()
            .position(|entry| !entry.private);
        Ok(Self::forth(
            compiled,
            Manner::Entry(index.context("there is no public entry")?),
        ))
    }

    /// A twin of `pair`, for `data` of this `size`, compiled for the compute capability `target`.
    pub fn twin(
        pair: &Pair,
        twin: &Twin,
        target: u32,
        size: &[usize],
        data: &mut Data<'_>,
    ) -> Result<Self> {
        let (manner, shared_bytes) = match twin.shape {
            Shape::Own(grid, block) => (
                Manner::Twin {
                    grid: grid(size),
                    block,
                },
                0,
            ),
            Shape::AsForth => declared_shape(&pair.forth.compile()?.info, size)?,
        };
        let ptx = twin.ptx(&pair.forth, target)?;
        let kernel = Kernel::bare(ptx, twin.symbol, &data.args(true), shared_bytes);
        Ok(Self { kernel, manner })
    }

    fn forth(compiled: &warpforth_core::Kernel, manner: Manner) -> Self {
        let warpforth_core::Kernel {
            ptx, info, spirv, ..
        } = compiled.clone();
        // SAFETY: the parts come from one compilation, by the compiler of this workspace.
        let kernel = unsafe { Kernel::new(ptx, info, spirv, None) };
        Self { kernel, manner }
    }

    /// Queues one run. `data` must be of a case of the contestant's pair.
    pub fn enqueue(&self, data: &mut Data<'_>) -> Result<()> {
        let device = data.device.clone();
        data.zero_scratch()?;
        Ok(self.launch(data).enqueue(&device)?)
    }

    /// Fails, with the runtime's reasons, unless a launch would take the version that `forth` means.
    pub fn check_version(&self, forth: &Forth, data: &mut Data<'_>) -> Result<()> {
        let device = data.device.clone();
        let explanation = self.launch(data).explain(&device)?;
        let entry = explanation.entry.as_deref().unwrap_or_default();
        ensure!(
            entry.ends_with("$hopper") == forth.for_hopper,
            "this is the wrong version: {explanation}"
        );
        Ok(())
    }

    fn launch<'a>(&'a self, data: &'a mut Data<'_>) -> Launch<'a> {
        let is_twin = matches!(self.manner, Manner::Twin { .. });
        let launch = self.kernel.call(data.args(is_twin));
        let launch = match self.manner {
            Manner::Safe => return launch,
            Manner::Unchecked => launch,
            Manner::Entry(index) => launch.__only_entry(index),
            Manner::Twin { grid, block } => launch.grid(grid).block(block),
        };
        // SAFETY: a pair's kernels stay within its cases' arrays. The tests show it, by running each
        // on the CPU device, which checks every address.
        unsafe { launch.unchecked() }
    }
}

/// The geometry that a Forth kernel declares, as a twin's, and the bytes of its shared arrays.
fn declared_shape(info: &KernelInfo, size: &[usize]) -> Result<(Manner, u32)> {
    let Geometry::Grid {
        grid: extents,
        block: Some(block),
    } = &info.signature.geometry
    else {
        bail!("the kernel declares no block");
    };
    let value = |slot| match slot {
        Slot::Param(index) | Slot::Bound(index) => size[index as usize] as i64,
        _ => unreachable!("an extent names only parameters and bound extents"),
    };
    let mut grid = [1; 3];
    for (blocks, extent) in grid.iter_mut().zip(extents) {
        *blocks = extent.evaluate(&value).context("the grid overflows")? as usize;
    }
    let block = block.map(|threads| threads as usize);
    let shared_bytes = info.shared.iter().map(|array| array.bytes).sum();
    Ok((Manner::Twin { grid, block }, shared_bytes))
}

/// The entry that a safe launch of `pair` takes at its full size.
///
/// The runtime itself decides: a recording plans a launch without running it.
pub fn safe_entry<'a>(pair: &Pair, compiled: &'a warpforth_core::Kernel) -> Result<&'a Entry> {
    let device = Device::cpu();
    let case = (pair.case)(pair.full);
    let mut data = Data::new(&device, &case)?;
    let contestant = Contestant::safe(compiled);
    let mut refusal = None;
    for (index, entry) in compiled.info.entries.iter().enumerate() {
        let launch = contestant.launch(&mut data).__only_entry(index);
        match device.record((), |recorder, ()| recorder.add(launch)) {
            Ok(_) => return Ok(entry),
            Err(error) => refusal = Some(error),
        }
    }
    Err(refusal.context("the kernel has no entries")?.into())
}
