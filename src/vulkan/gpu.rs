//! The logical device, which everything made from it keeps alive.

use std::ops::Deref;
use std::sync::atomic::AtomicU32;

use ash::ext::{shader_atomic_float, subgroup_size_control};
use ash::khr::{portability_subset, shader_subgroup_uniform_control_flow};
use ash::vk;
use warpforth_abi::{Feature, cell};

use super::adapter::Adapter;
use super::support::Support;
use crate::error::{Doing, Result};

/// An open device. It dereferences to its functions.
pub(super) struct Gpu {
    /// Such as `vulkan:0 (AMD Radeon RX 7600)`.
    pub name: String,
    pub support: Support,
    pub memory: vk::PhysicalDeviceMemoryProperties,
    /// That of every pipeline: push constants, and nothing else.
    pub layout: vk::PipelineLayout,
    /// Counts the batches of commands that have finished.
    pub timeline: vk::Semaphore,
    /// How many of the driver's allocations are live. Exceeding its limit is undefined.
    pub allocations: AtomicU32,
    pub device: ash::Device,
}

impl Gpu {
    pub fn open(adapter: Adapter, number: usize) -> Result<Self> {
        let name = format!("vulkan:{number} ({})", adapter.name());
        let support = Support::of(&adapter, &name)?;
        let mut gpu = Self {
            device: create_device(&adapter, &support).doing(format_args!("open {name}"))?,
            // SAFETY: the handle is this instance's.
            memory: unsafe {
                adapter
                    .instance
                    .get_physical_device_memory_properties(adapter.handle)
            },
            layout: vk::PipelineLayout::null(),
            timeline: vk::Semaphore::null(),
            allocations: AtomicU32::new(0),
            name,
            support,
        };
        let ranges = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::COMPUTE)
            .size(cell::PUSHED * size_of::<u64>() as u32)];
        let info = vk::PipelineLayoutCreateInfo::default().push_constant_ranges(&ranges);
        // SAFETY: every device has room for this many push constants.
        let layout = unsafe { gpu.create_pipeline_layout(&info, None) };
        gpu.layout = layout.doing("make a pipeline layout")?;
        let mut kind =
            vk::SemaphoreTypeCreateInfo::default().semaphore_type(vk::SemaphoreType::TIMELINE);
        let info = vk::SemaphoreCreateInfo::default().push_next(&mut kind);
        // SAFETY: every Vulkan 1.2 device has timeline semaphores.
        gpu.timeline = unsafe { gpu.create_semaphore(&info, None) }.doing("make a semaphore")?;
        Ok(gpu)
    }
}

/// Opens the device with each feature that it has and a kernel could use.
fn create_device(adapter: &Adapter, support: &Support) -> ash::prelude::VkResult<ash::Device> {
    let core = vk::PhysicalDeviceFeatures::default()
        .shader_int64(true)
        .shader_float64(support.has(Feature::Float64));
    let mut features_1_1 = vk::PhysicalDeviceVulkan11Features::default()
        .storage_buffer16_bit_access(support.has(Feature::Storage16));
    let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default()
        .buffer_device_address(true)
        .timeline_semaphore(true)
        .vulkan_memory_model(true)
        .storage_buffer8_bit_access(support.has(Feature::Storage8))
        .shader_buffer_int64_atomics(support.has(Feature::GlobalAtomics64))
        .shader_shared_int64_atomics(support.has(Feature::SharedAtomics64));
    let mut float_atomics = vk::PhysicalDeviceShaderAtomicFloatFeaturesEXT::default()
        .shader_buffer_float32_atomic_add(support.has(Feature::AtomicAddF32))
        .shader_buffer_float64_atomic_add(support.has(Feature::AtomicAddF64));
    let mut size_control = vk::PhysicalDeviceSubgroupSizeControlFeatures::default()
        .subgroup_size_control(support.must_ask_for_warps)
        .compute_full_subgroups(true);
    let mut reconvergence =
        vk::PhysicalDeviceShaderSubgroupUniformControlFlowFeaturesKHR::default()
            .shader_subgroup_uniform_control_flow(true);

    let queues = [vk::DeviceQueueCreateInfo::default()
        .queue_family_index(support.family)
        .queue_priorities(&[1.0])];
    let mut info = vk::DeviceCreateInfo::default()
        .queue_create_infos(&queues)
        .enabled_features(&core)
        .push_next(&mut features_1_1)
        .push_next(&mut features_1_2);
    let mut extensions = Vec::new();
    if support.has(Feature::AtomicAddF32) || support.has(Feature::AtomicAddF64) {
        extensions.push(shader_atomic_float::NAME.as_ptr());
        info = info.push_next(&mut float_atomics);
    }
    if support.has(Feature::Warps) {
        extensions.push(subgroup_size_control::NAME.as_ptr());
        extensions.push(shader_subgroup_uniform_control_flow::NAME.as_ptr());
        info = info
            .push_next(&mut size_control)
            .push_next(&mut reconvergence);
    }
    if support.is_portability_subset {
        extensions.push(portability_subset::NAME.as_ptr());
    }
    let info = info.enabled_extension_names(&extensions);
    // SAFETY: the device offers everything that is asked for.
    unsafe { adapter.instance.create_device(adapter.handle, &info, None) }
}

impl Deref for Gpu {
    type Target = ash::Device;

    fn deref(&self) -> &ash::Device {
        &self.device
    }
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every other object of the device held it alive, so all have been destroyed.
        unsafe {
            self.device.destroy_pipeline_layout(self.layout, None);
            self.device.destroy_semaphore(self.timeline, None);
            self.device.destroy_device(None);
        }
    }
}
