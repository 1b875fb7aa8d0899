//! The flags of both commands that launch: the geometry, the device and the output.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::Args;
use warpforth::{Device, DeviceKind, Launch};
use warpforth_abi::Element;

use super::Argument;
use crate::data::list::Origin;
use crate::data::{Array, list, npy};
use crate::files;

#[derive(Args)]
pub(crate) struct LaunchFlags {
    /// The number of blocks; Y and Z may be left out
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions)]
    grid: Option<[u32; 3]>,

    /// The number of threads in a block; Y and Z may be left out
    #[arg(long, value_name = "X,Y,Z", value_parser = dimensions)]
    block: Option<[u32; 3]>,

    /// cpu, cuda, cuda:N, vulkan or vulkan:N [default: $WARPFORTH_DEVICE, or the best there is]
    #[arg(long)]
    pub(crate) device: Option<String>,

    /// Print only the first N elements
    #[arg(long, value_name = "N")]
    output_count: Option<usize>,

    /// Where to write the array: as NumPy's format if the name ends in .npy, else as text
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    pub(crate) output: PathBuf,
}

impl LaunchFlags {
    pub(crate) fn device(&self) -> Result<Device> {
        let device = (self.device.as_deref()).map_or_else(Device::best, Device::open)?;
        // A kernel that is compiled now has no native code, so it may as well be sanitized.
        Ok(match device.kind() {
            DeviceKind::Native if self.device.is_none() => Device::cpu(),
            _ => device,
        })
    }

    pub(crate) fn has_geometry(&self) -> bool {
        self.grid.is_some() || self.block.is_some()
    }

    pub(crate) fn apply_geometry<'a>(&self, mut launch: Launch<'a>) -> Launch<'a> {
        if let Some(grid) = self.grid {
            launch = launch.grid(grid);
        }
        if let Some(block) = self.block {
            launch = launch.block(block);
        }
        launch
    }

    /// Writes out an argument after the launch. As text, each array of a table has a line.
    pub(crate) fn write(&self, argument: Argument) -> Result<()> {
        if npy::is_named(&self.output) {
            let Ok([array]) = <[Array; 1]>::try_from(argument.into_arrays()) else {
                bail!("an .npy file holds one array; write a table as text");
            };
            return files::write(&self.output, npy::write(self.shortened(array)?)?);
        }
        let mut text = String::new();
        for array in argument.into_arrays() {
            text += &list::format(&self.shortened(array)?.values);
            text.push('\n');
        }
        files::write(&self.output, text)
    }

    fn shortened(&self, mut array: Array) -> Result<Array> {
        let Some(count) = self.output_count else {
            return Ok(array);
        };
        let len = array.values.len();
        ensure!(
            count <= len,
            "--output-count is {count}, but the array has {len} elements"
        );
        array.values.truncate(count);
        Ok(Array::flat(array.values))
    }
}

fn dimensions(text: &str) -> Result<[u32; 3], String> {
    let rows = list::parse(text, Element::U32, Origin::Typed)
        .map_err(|error| format!("{error:#}"))?
        .rows;
    let sizes = Array::from_rows(Element::U32, rows).values;
    match sizes.to_vec(u32::from_le_bytes)[..] {
        [x] => Ok([x, 1, 1]),
        [x, y] => Ok([x, y, 1]),
        [x, y, z] => Ok([x, y, z]),
        _ => Err("expected one to three sizes".to_owned()),
    }
}
