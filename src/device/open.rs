//! Opens a device of each kind.

use super::Device;
use crate::cpu::Cpu;
use crate::cuda::Cuda;
use crate::error::Result;
use crate::native::Native;
#[cfg(feature = "vulkan")]
use crate::vulkan::Vulkan;

impl Device {
    /// The CPU device. It interprets the very PTX that a GPU would run, with the limits of an H100,
    /// and its sanitizer is on.
    pub fn cpu() -> Self {
        let device = Cpu::new().and_then(Self::new);
        device.expect("the host has no memory left")
    }

    /// The native device. It runs kernels as the host's own vector instructions, on all its cores,
    /// with bounds checks but no sanitizer.
    ///
    /// Only a release build has that code. Without it, and for a kernel that prints or uses tensor
    /// cores, this device interprets the PTX.
    pub fn native() -> Self {
        let device = Native::new().and_then(Self::new);
        device.expect("the host has no memory left")
    }

    /// The CUDA GPU with this number, from 0, with a stream of its own.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`](crate::Error::NoDevice) if there is no driver, or no such GPU.
    pub fn cuda(number: usize) -> Result<Self> {
        Self::new(Cuda::open(number)?)
    }

    /// The Vulkan device with this number. Discrete GPUs come first, then other GPUs, and software
    /// drivers last.
    ///
    /// # Errors
    ///
    /// [`Error::NoDevice`](crate::Error::NoDevice) if there is no Vulkan loader, no driver or no
    /// such device, and [`Error::Unsupported`](crate::Error::Unsupported) if the device lacks what
    /// every kernel needs.
    #[cfg(feature = "vulkan")]
    pub fn vulkan(number: usize) -> Result<Self> {
        Self::new(Vulkan::open(number)?)
    }
}

/// The first Vulkan device, with some of the driver's functions replaced, so that they can fail.
///
/// # Safety
///
/// Each replacement does what Vulkan allows of the function that it stands for.
#[cfg(feature = "vulkan")]
pub unsafe fn altered_vulkan(alter: impl FnOnce(&mut ash::DeviceFnV1_0)) -> Result<Device> {
    // SAFETY: the caller's promise.
    Device::new(unsafe { Vulkan::altered(alter) }?)
}
