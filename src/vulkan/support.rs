//! What a device can run, from what its driver says.

use std::ffi::CStr;

use ash::ext::{shader_atomic_float, subgroup_size_control};
use ash::khr::{maintenance4, portability_subset, shader_subgroup_uniform_control_flow};
use ash::vk;
use warpforth_abi::Feature;

use super::adapter::Adapter;
use crate::backend::Limits;
use crate::error::{Doing, Error, Result};

/// Lanes in a warp.
pub(super) const WARP: u32 = 32;

/// What a device can run.
pub(super) struct Support {
    pub features: Vec<Feature>,
    pub limits: Limits,
    /// The number of a queue family that runs kernels.
    pub family: u32,
    /// Whether it is a layer over another API, such as Metal, which must be acknowledged.
    pub is_portability_subset: bool,
    /// How many blocks keep the whole device busy.
    pub resident_blocks: u32,
    /// The most blocks that one dispatch takes along each axis.
    pub dispatch: [u32; 3],
    /// Whether subgroups of 32 must be asked for, because other sizes are possible.
    pub must_ask_for_warps: bool,
    /// The most subgroups in a block that asks for their size.
    pub warps_per_block: u32,
    /// The most memory that a thread may have to itself.
    pub private_bytes: u32,
    /// How deeply selections and loops may nest.
    pub nesting: u32,
    /// Whether a load with one address in all threads may run though none has reached it.
    pub runs_unreached_loads: bool,
    pub largest_allocation: u64,
    pub most_allocations: u32,
}

impl Support {
    /// What the device can run. It is an error, which calls it `name`, if that is nothing.
    pub fn of(adapter: &Adapter, name: &str) -> Result<Self> {
        let lacks = |what: &str| {
            Error::Unsupported(format!("{name} lacks {what}, which every kernel needs"))
        };
        if adapter.properties.api_version < vk::API_VERSION_1_2 {
            return Err(lacks("Vulkan 1.2"));
        }
        let report = Report::of(adapter)?;
        let (family, features) = (adapter.compute_family(), &report.features_1_2);
        let needed = [
            (family.is_some().into(), "a queue for compute shaders"),
            (report.core.shader_int64, "64-bit integers"),
            (features.buffer_device_address, "buffer device addresses"),
            (features.timeline_semaphore, "timeline semaphores"),
            (features.vulkan_memory_model, "the Vulkan memory model"),
        ];
        let missing = needed.iter().filter(|(present, _)| *present == vk::FALSE);
        let missing: Vec<_> = missing.map(|&(_, what)| what).collect();
        let Some(family) = family.filter(|_| missing.is_empty()) else {
            return Err(lacks(&missing.join(" and ")));
        };

        let limits = &adapter.properties.limits;
        let threads = limits.max_compute_work_group_invocations;
        let is_lavapipe = report.properties_1_2.driver_id == vk::DriverId::MESA_LLVMPIPE;
        Ok(Self {
            features: report.features(),
            limits: Limits {
                // Blocks are flattened and grids are split, so CUDA's shapes all work.
                threads_per_block: threads
                    .min(limits.max_compute_work_group_size[0])
                    .min(Limits::HOPPER.threads_per_block),
                shared_bytes: limits.max_compute_shared_memory_size,
                target: u32::MAX,
                is_hopper: false,
                public_entries: false,
                ..Limits::HOPPER
            },
            family,
            is_portability_subset: report.is_portability_subset,
            // Vulkan does not tell how large a device is.
            resident_blocks: if adapter.is_software() { 16 } else { 1024 },
            dispatch: limits.max_compute_work_group_count,
            must_ask_for_warps: !report.has_only_warps(),
            warps_per_block: report.sizes.max_compute_workgroup_subgroups,
            // Lavapipe keeps private memory on a thread's stack, and stops masking lanes, without a
            // word, below 80 levels of control flow. Its own passes may add some levels.
            private_bytes: if is_lavapipe { 64 << 10 } else { u32::MAX },
            nesting: if is_lavapipe { 72 } else { 1023 },
            runs_unreached_loads: is_lavapipe,
            largest_allocation: (report.properties_1_1.max_memory_allocation_size)
                .min(report.buffers.max_buffer_size),
            most_allocations: limits.max_memory_allocation_count,
        })
    }

    pub fn has(&self, feature: Feature) -> bool {
        self.features.contains(&feature)
    }
}

/// The numbers of the real GPUs that can run kernels. Tests `alter` what the driver says of each.
pub fn usable_gpus(alter: fn(&mut vk::PhysicalDeviceProperties)) -> Result<Vec<usize>> {
    let adapters = match Adapter::all() {
        Err(Error::NoDevice(_)) => return Ok(Vec::new()),
        adapters => adapters?,
    };
    let mut usable = Vec::new();
    for (number, mut adapter) in adapters.into_iter().enumerate() {
        alter(&mut adapter.properties);
        match (!adapter.is_software()).then(|| Support::of(&adapter, "")) {
            Some(Ok(_)) => usable.push(number),
            None | Some(Err(Error::Unsupported(_))) => {}
            Some(Err(broken)) => return Err(broken),
        }
    }
    Ok(usable)
}

/// What a Vulkan 1.2 driver says of a device. The parts for extensions that it lacks are zero.
#[derive(Default)]
struct Report {
    is_portability_subset: bool,
    core: vk::PhysicalDeviceFeatures,
    features_1_1: vk::PhysicalDeviceVulkan11Features<'static>,
    features_1_2: vk::PhysicalDeviceVulkan12Features<'static>,
    float_atomics: vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT<'static>,
    size_control: vk::PhysicalDeviceSubgroupSizeControlFeatures<'static>,
    reconvergence: vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR<'static>,
    properties_1_1: vk::PhysicalDeviceVulkan11Properties<'static>,
    properties_1_2: vk::PhysicalDeviceVulkan12Properties<'static>,
    sizes: vk::PhysicalDeviceSubgroupSizeControlProperties<'static>,
    /// Without its extension, a buffer's size has no limit of its own.
    buffers: vk::PhysicalDeviceMaintenance4Properties<'static>,
}

impl Report {
    fn of(adapter: &Adapter) -> Result<Self> {
        let (instance, handle) = (adapter.instance, adapter.handle);
        // SAFETY: the handle is this instance's.
        let extensions = unsafe { instance.enumerate_device_extension_properties(handle) }
            .doing("list a device's extensions")?;
        let offers = |name: &CStr| {
            let mut names = extensions.iter().map(|each| each.extension_name_as_c_str());
            names.any(|each| each.is_ok_and(|each| each == name))
        };

        let mut report = Self::default();
        report.buffers.max_buffer_size = u64::MAX;
        let mut features = vk::PhysicalDeviceFeatures2::default()
            .push_next(&mut report.features_1_1)
            .push_next(&mut report.features_1_2);
        let mut properties = vk::PhysicalDeviceProperties2::default()
            .push_next(&mut report.properties_1_1)
            .push_next(&mut report.properties_1_2);
        if offers(shader_atomic_float::NAME) {
            features = features.push_next(&mut report.float_atomics);
        }
        if offers(subgroup_size_control::NAME) {
            features = features.push_next(&mut report.size_control);
            properties = properties.push_next(&mut report.sizes);
        }
        if offers(shader_subgroup_uniform_control_flow::NAME) {
            features = features.push_next(&mut report.reconvergence);
        }
        if offers(maintenance4::NAME) {
            properties = properties.push_next(&mut report.buffers);
        }
        // SAFETY: the chains hold only structures that the device knows. Their links dangle once
        // the report moves, and are never followed again.
        unsafe {
            instance.get_physical_device_features2(handle, &mut features);
            instance.get_physical_device_properties2(handle, &mut properties);
        }
        report.core = features.features;
        report.is_portability_subset = offers(portability_subset::NAME);
        Ok(report)
    }

    fn features(&self) -> Vec<Feature> {
        let (features, properties) = (&self.features_1_2, &self.properties_1_2);
        let offered = [
            (Feature::Float64, self.core.shader_float64),
            (
                Feature::SpecialFloats32,
                properties.shader_signed_zero_inf_nan_preserve_float32,
            ),
            (
                Feature::SpecialFloats64,
                properties.shader_signed_zero_inf_nan_preserve_float64,
            ),
            (Feature::Storage8, features.storage_buffer8_bit_access),
            (
                Feature::Storage16,
                self.features_1_1.storage_buffer16_bit_access,
            ),
            (
                Feature::GlobalAtomics64,
                features.shader_buffer_int64_atomics,
            ),
            (
                Feature::SharedAtomics64,
                features.shader_shared_int64_atomics,
            ),
            (
                Feature::AtomicAddF32,
                self.float_atomics.shader_buffer_float32_atomic_add,
            ),
            (
                Feature::AtomicAddF64,
                self.float_atomics.shader_buffer_float64_atomic_add,
            ),
            (Feature::Warps, self.has_warps().into()),
        ];
        let present = offered
            .into_iter()
            .filter(|&(_, present)| present != vk::FALSE);
        present.map(|(feature, _)| feature).collect()
    }

    fn has_warps(&self) -> bool {
        let compute = vk::ShaderStageFlags::COMPUTE;
        let operations = vk::SubgroupFeatureFlags::BALLOT | vk::SubgroupFeatureFlags::SHUFFLE;
        let can_ask = self.size_control.subgroup_size_control != vk::FALSE
            && self.sizes.required_subgroup_size_stages.contains(compute)
            && (self.sizes.min_subgroup_size..=self.sizes.max_subgroup_size).contains(&WARP);
        (can_ask || self.has_only_warps())
            && self.size_control.compute_full_subgroups != vk::FALSE
            && self.reconvergence.shader_subgroup_uniform_control_flow != vk::FALSE
            && self
                .properties_1_1
                .subgroup_supported_stages
                .contains(compute)
            && self
                .properties_1_1
                .subgroup_supported_operations
                .contains(operations)
    }

    fn has_only_warps(&self) -> bool {
        self.sizes.min_subgroup_size == WARP && self.sizes.max_subgroup_size == WARP
    }
}
