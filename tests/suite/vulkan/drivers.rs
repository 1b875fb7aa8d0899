//! What happens when Vulkan is absent, or only software provides it.

use std::path::Path;
use std::{env, fs};

use warpforth::{Device, DeviceKind};

use crate::support::{Outcome, Suite};

const SCRATCH: &str = env!("CARGO_TARGET_TMPDIR");
const NO_CUDA: (&str, &str) = ("MOCK_CUDA_GPUS", "0");

pub fn register(suite: &mut Suite) {
    tests!(suite.on_vulkan: a_number_past_the_last_is_no_device);
    if !cfg!(feature = "vulkan") {
        return tests!(suite.test: the_missing_feature_is_named);
    }
    #[cfg(feature = "vulkan")]
    tests!(suite.on_vulkan: a_gpu_below_the_minimum_is_passed_over);
    // Each needs a process of its own, since the loader is asked only once.
    let mut alone = |name, variables, test: fn() -> Outcome| {
        suite.with_mock(&format!("vulkan::drivers::{name}"), variables, test);
    };
    alone("no_loader", &[("LD_LIBRARY_PATH", SCRATCH)], no_loader);
    alone(
        "no_driver",
        &[NO_CUDA, ("VK_DRIVER_FILES", "none.json")],
        no_driver,
    );
    alone("software_is_never_best", &[NO_CUDA], software_is_never_best);
    // The variable names a manifest to copy.
    if env::var_os("VK_ICD_FILENAMES").is_some() {
        alone(
            "a_portability_driver_is_seen",
            &[("VK_DRIVER_FILES", PORTABLE)],
            a_portability_driver_is_seen,
        );
    }
}

const PORTABLE: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/portable_icd.json");

/// The real driver, with the mark that MoltenVK's manifest has.
fn a_portability_driver_is_seen() -> Outcome {
    let listed = env::var_os("VK_ICD_FILENAMES").unwrap_or_default();
    let original = env::split_paths(&listed).next().ok_or("no manifest")?;
    let marked = fs::read_to_string(original)?.replace(
        r#""library_path""#,
        r#""is_portability_driver": true, "library_path""#,
    );
    fs::write(PORTABLE, marked)?;
    assert_eq!(Device::open("vulkan")?.copyin(&[7])?.to_vec()?, [7]);
    Ok(())
}

#[cfg(feature = "vulkan")]
fn a_gpu_below_the_minimum_is_passed_over(_: &Device) -> Outcome {
    use ash::vk::{API_VERSION_1_1, PhysicalDeviceType};
    use warpforth::__private::usable_vulkan_gpus;

    let capable = usable_vulkan_gpus(|gpu| gpu.device_type = PhysicalDeviceType::INTEGRATED_GPU)?;
    let old = usable_vulkan_gpus(|gpu| {
        (gpu.device_type, gpu.api_version) = (PhysicalDeviceType::INTEGRATED_GPU, API_VERSION_1_1);
    })?;
    assert_eq!((capable.first(), old.first()), (Some(&0), None));
    Ok(())
}

fn a_number_past_the_last_is_no_device(device: &Device) -> Outcome {
    assert!(device.to_string().starts_with("vulkan:0 ("));
    assert_error!(
        Device::open("vulkan:99"),
        NoDevice,
        "no vulkan:99",
        "the last is vulkan:"
    );
    Ok(())
}

fn the_missing_feature_is_named() -> Outcome {
    assert_error!(Device::open("vulkan"), NoDevice, "feature `vulkan`");
    Ok(())
}

/// An empty file hides the system's loader.
fn no_loader() -> Outcome {
    let decoy = Path::new(SCRATCH).join("libvulkan.so.1");
    fs::write(&decoy, "")?;
    let opened = Device::open("vulkan");
    fs::remove_file(decoy)?;
    assert_error!(opened, NoDevice, "no Vulkan loader");
    Ok(())
}

fn no_driver() -> Outcome {
    assert_error!(
        Device::open("vulkan"),
        NoDevice,
        "no Vulkan",
        "is installed"
    );
    assert_eq!(Device::best()?.kind(), DeviceKind::Cpu);
    Ok(())
}

fn software_is_never_best() -> Outcome {
    for device in Device::all()? {
        assert!(!device.to_string().contains("llvmpipe"), "{device}");
    }
    Ok(())
}
