//! The loader, the instance, and the driver's errors as ours.

use std::fmt::Display;
use std::sync::OnceLock;

use ash::khr::portability_enumeration;
use ash::prelude::VkResult;
use ash::{Entry, Instance, vk};

use crate::error::{Doing, Error, Result};

/// The process's one instance. It is never destroyed, since drivers do not all survive unloading.
pub(super) fn instance() -> Result<&'static Instance> {
    static LOADED: OnceLock<Result<(Entry, Instance)>> = OnceLock::new();
    let loaded = LOADED.get_or_init(load).as_ref();
    loaded.map(|(_, instance)| instance).map_err(Error::clone)
}

fn load() -> Result<(Entry, Instance)> {
    // SAFETY: the system's Vulkan loader is trusted, and the entry outlives all that it makes.
    let entry = unsafe { Entry::load() }
        .map_err(|why| Error::NoDevice(format!("no Vulkan loader is installed: {why}")))?;
    let application = vk::ApplicationInfo::default()
        .engine_name(c"WarpForth")
        .api_version(vk::API_VERSION_1_2);
    let mut info = vk::InstanceCreateInfo::default().application_info(&application);
    // SAFETY: no layer is named.
    let offered = unsafe { entry.enumerate_instance_extension_properties(None) };
    let offered = offered.doing("list Vulkan's extensions")?;
    // Unless asked, the loader hides drivers such as MoltenVK, which offer only part of Vulkan.
    let portability = [portability_enumeration::NAME.as_ptr()];
    let mut names = offered.iter().map(|each| each.extension_name_as_c_str());
    if names.any(|name| name.is_ok_and(|name| name == portability_enumeration::NAME)) {
        info = info
            .enabled_extension_names(&portability)
            .flags(vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR);
    }
    // SAFETY: the structures are complete, and alive for the call.
    match unsafe { entry.create_instance(&info, None) } {
        Err(vk::Result::ERROR_INCOMPATIBLE_DRIVER) => {
            Err(Error::NoDevice("no Vulkan driver is installed".to_owned()))
        }
        instance => Ok((entry, instance.doing("start Vulkan")?)),
    }
}

impl<T> Doing<T> for VkResult<T> {
    fn doing(self, action: impl Display) -> Result<T> {
        self.map_err(|code| match code {
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY => {
                Error::OutOfMemory(format!("cannot {action}: the Vulkan device is out of memory"))
            }
            vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Error::OutOfMemory(format!("cannot {action}: the host is out of memory"))
            }
            vk::Result::ERROR_DEVICE_LOST => Error::Driver(format!(
                "cannot {action}: the Vulkan device was lost, as when a kernel runs longer than the \
                 system allows; open it again"
            )),
            other => Error::Driver(format!(
                "cannot {action}: the Vulkan driver failed with VkResult {}: {other}",
                other.as_raw()
            )),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn errors_say_what_ran_out_or_was_lost() {
        let error = |code| Err::<(), _>(code).doing("wait").unwrap_err();
        assert!(matches!(
            error(vk::Result::ERROR_DEVICE_LOST),
            Error::Driver(text) if text.starts_with("cannot wait: the Vulkan device was lost")
        ));
        assert!(matches!(
            error(vk::Result::ERROR_OUT_OF_DEVICE_MEMORY),
            Error::OutOfMemory(text) if text.ends_with("device is out of memory")
        ));
        assert!(matches!(
            error(vk::Result::ERROR_OUT_OF_HOST_MEMORY),
            Error::OutOfMemory(text) if text.ends_with("host is out of memory")
        ));
    }
}
