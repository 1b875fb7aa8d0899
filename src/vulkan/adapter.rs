//! The devices that the drivers offer.

use ash::{Instance, vk};

use super::driver;
use crate::error::{Doing, Error, Result};

/// A physical device.
pub(super) struct Adapter {
    pub instance: &'static Instance,
    pub handle: vk::PhysicalDevice,
    pub properties: vk::PhysicalDeviceProperties,
}

impl Adapter {
    /// Every device, so at least one, the most capable kinds first.
    pub fn all() -> Result<Vec<Self>> {
        let instance = driver::instance()?;
        // SAFETY: the instance is alive.
        let handles = match unsafe { instance.enumerate_physical_devices() } {
            // This is how the loader says that each driver looked for its hardware in vain.
            Err(vk::Result::ERROR_INITIALIZATION_FAILED) => Vec::new(),
            handles => handles.doing("list the Vulkan devices")?,
        };
        if handles.is_empty() {
            return Err(Error::NoDevice(
                "no Vulkan driver found a device".to_owned(),
            ));
        }
        let describe = |handle| Self {
            instance,
            handle,
            // SAFETY: the handle is this instance's.
            properties: unsafe { instance.get_physical_device_properties(handle) },
        };
        let mut adapters: Vec<Self> = handles.into_iter().map(describe).collect();
        adapters.sort_by_key(|adapter| {
            let discrete = adapter.properties.device_type == vk::PhysicalDeviceType::DISCRETE_GPU;
            (adapter.is_software(), !discrete)
        });
        Ok(adapters)
    }

    /// The device at this position among [`Adapter::all`].
    pub fn numbered(number: usize) -> Result<Self> {
        let adapters = Self::all()?;
        let last = adapters.len() - 1;
        adapters.into_iter().nth(number).ok_or_else(|| {
            Error::NoDevice(format!(
                "there is no vulkan:{number}: the last is vulkan:{last}"
            ))
        })
    }

    pub fn name(&self) -> String {
        let name = self.properties.device_name_as_c_str().unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    pub fn is_software(&self) -> bool {
        self.properties.device_type == vk::PhysicalDeviceType::CPU
    }

    /// The number of a queue family that runs kernels.
    pub fn compute_family(&self) -> Option<u32> {
        // SAFETY: the handle is this instance's.
        let families = unsafe {
            self.instance
                .get_physical_device_queue_family_properties(self.handle)
        };
        let computes = |family: &vk::QueueFamilyProperties| {
            family.queue_flags.contains(vk::QueueFlags::COMPUTE)
        };
        families.iter().position(computes).map(|index| index as u32)
    }
}
