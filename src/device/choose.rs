//! Picks a device, by name or by what the machine has.

use std::env;

use super::Device;
use crate::cuda;
use crate::error::{Error, Result, invalid};

const OVERRIDE: &str = "WARPFORTH_DEVICE";

impl Device {
    /// The first CUDA GPU, else the first Vulkan GPU (with the feature `vulkan`), else the CPU:
    /// [`Device::cpu`] in a debug build, and [`Device::native`] in a release build. The environment
    /// variable `WARPFORTH_DEVICE` overrides the choice with a name for [`Device::open`]. A GPU that
    /// lacks what every kernel needs is passed over.
    ///
    /// # Errors
    ///
    /// A GPU that is present but fails is an error, never a silent fall to the CPU.
    pub fn best() -> Result<Self> {
        let mut devices = Self::best_kind(1)?;
        Ok(devices.swap_remove(0))
    }

    /// Every device of the kind that [`Device::best`] picks, so at least one. `WARPFORTH_DEVICE`
    /// narrows them to the one that it names.
    pub fn all() -> Result<Vec<Self>> {
        Self::best_kind(usize::MAX)
    }

    /// The device with this name: `cpu`, `native`, `cuda` or `vulkan`, or one with its number, as in
    /// `cuda:1`.
    pub fn open(name: &str) -> Result<Self> {
        let unknown = || {
            invalid!(
                "`{name}` is not a device: write `cpu`, `native`, `cuda`, `cuda:N`, `vulkan` or \
                 `vulkan:N`"
            )
        };
        let lowercase = name.trim().to_ascii_lowercase();
        let (kind, number) = lowercase.split_once(':').unwrap_or((&lowercase, "0"));
        match (kind, number.parse::<usize>().map_err(|_| unknown())?) {
            ("cpu", 0) => Ok(Self::cpu()),
            ("native", 0) => Ok(Self::native()),
            ("cuda", number) => Self::cuda(number),
            ("vulkan", number) => open_vulkan(number),
            _ => Err(unknown()),
        }
    }

    fn best_kind(most: usize) -> Result<Vec<Self>> {
        if let Some(name) = env::var_os(OVERRIDE).filter(|name| !name.is_empty()) {
            let device = Self::open(&name.to_string_lossy()).map_err(|error| match error {
                Error::InvalidArgument(why) => invalid!("{OVERRIDE}: {why}"),
                Error::NoDevice(why) => Error::NoDevice(format!("{OVERRIDE}: {why}")),
                other => other,
            })?;
            return Ok(vec![device]);
        }
        let gpus = cuda::usable_gpus()?;
        if !gpus.is_empty() {
            return gpus.into_iter().take(most).map(Self::cuda).collect();
        }
        #[cfg(feature = "vulkan")]
        if let gpus @ [_, ..] = &*crate::vulkan::usable_gpus(|_| {})? {
            return gpus.iter().copied().take(most).map(Self::vulkan).collect();
        }
        match cfg!(all(feature = "native", not(debug_assertions))) {
            true => Ok(vec![Self::native()]),
            false => Ok(vec![Self::cpu()]),
        }
    }
}

#[cfg(feature = "vulkan")]
fn open_vulkan(number: usize) -> Result<Device> {
    Device::vulkan(number)
}

#[cfg(not(feature = "vulkan"))]
fn open_vulkan(_number: usize) -> Result<Device> {
    let why = "this program was built without warpforth's cargo feature `vulkan`";
    Err(Error::NoDevice(why.to_owned()))
}
