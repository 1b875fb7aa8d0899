//! A loaded kernel: which of its modules suits a launch, and the pipelines made from them.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::ffi::CString;
use std::sync::Arc;

use ash::prelude::VkResult;
use ash::vk;
use warpforth_abi::{Feature, Needs};

use super::buffer::Buffer;
use super::gpu::Gpu;
use super::support::{Support, WARP};
use crate::backend::Dispatch;
use crate::error::{Doing, Error, Result};
use crate::program::Program;

/// Its owner must let the queue finish with it before dropping it.
pub(super) struct Module {
    /// The kernel's `table` data, if it has any.
    pub tables: Option<Buffer>,
    /// By entry, block and shared memory.
    pipelines: BTreeMap<(usize, [u32; 3], u32), vk::Pipeline>,
    gpu: Arc<Gpu>,
}

impl Module {
    /// Fails if no launch of the program could run on the device.
    pub fn new(gpu: &Arc<Gpu>, program: &Program) -> Result<Self> {
        let name = program.name();
        if program.spirv.is_empty() {
            return Err(Error::Unsupported(format!(
                "kernel `{name}` has no SPIR-V, so it cannot run on {}",
                gpu.name
            )));
        }
        Ok(Self {
            tables: None,
            pipelines: BTreeMap::new(),
            gpu: gpu.clone(),
        })
    }

    /// The pipeline for a launch, which is made on first use.
    pub fn pipeline(&mut self, dispatch: &Dispatch<'_>) -> Result<vk::Pipeline> {
        let key = (dispatch.entry, dispatch.block, sized_shared_bytes(dispatch));
        let vacant = match self.pipelines.entry(key) {
            Entry::Occupied(made) => return Ok(*made.get()),
            Entry::Vacant(vacant) => vacant,
        };
        let (gpu, program) = (&self.gpu, dispatch.program);
        let threads = dispatch.block.iter().product();
        let (needs, words) = choose(program, threads, key.2, &gpu.support).map_err(|lack| {
            Error::Unsupported(format!(
                "kernel `{}` needs {lack} on {}",
                program.name(),
                gpu.name
            ))
        })?;
        let pipeline = compile(gpu, needs, words, dispatch);
        // A driver sets private memory aside for all the threads that the GPU could hold.
        let private = match needs.private_bytes {
            0 => String::new(),
            bytes => format!(", which has {bytes} bytes of private memory in each thread"),
        };
        let action = format_args!("compile kernel `{}`{private}", program.name());
        Ok(*vacant.insert(pipeline.doing(action)?))
    }
}

/// What the arrays that are sized at launch add to shared memory. Rounding it up lets launches of
/// like sizes share a pipeline.
fn sized_shared_bytes(dispatch: &Dispatch<'_>) -> u32 {
    let program = dispatch.program;
    match program.info.signature.shared.is_empty() {
        true => 0,
        false => dispatch.shared_bytes.max(1).next_multiple_of(256) - program.shared_bytes,
    }
}

/// The fastest module that the device can run, or what the portable one lacks.
fn choose<'a>(
    program: &'a Program,
    threads: u32,
    sized_shared_bytes: u32,
    support: &Support,
) -> Result<(&'a Needs, &'a [u32]), String> {
    let info = &program.info.spirv;
    let check = |needs| check(needs, threads, sized_shared_bytes, support);
    let mut tuned = info.tuned.iter();
    match tuned.find(|(needs, _)| check(needs).is_ok()) {
        Some((needs, words)) => Ok((needs, words)),
        None => check(&info.portable).map(|()| (&info.portable, &*program.spirv)),
    }
}

/// The error stands between "kernel `name` needs" and "on device".
fn check(
    needs: &Needs,
    threads: u32,
    sized_shared_bytes: u32,
    support: &Support,
) -> Result<(), String> {
    let fills_warps = threads.is_multiple_of(WARP)
        && (threads / WARP <= support.warps_per_block || !support.must_ask_for_warps);
    let usable = |feature| support.has(feature) && (feature != Feature::Warps || fills_warps);
    if let Some(&missing) = needs.features.iter().find(|&&feature| !usable(feature)) {
        return Err(format!("{}, which is not supported", describe(missing)));
    }
    let shared_bytes =
        needs.shared_bytes + sized_shared_bytes + needs.shared_bytes_per_thread * threads;
    let amounts = [
        (
            shared_bytes,
            support.limits.shared_bytes,
            "bytes of shared memory in all",
        ),
        (
            needs.private_bytes,
            support.private_bytes,
            "bytes of private memory",
        ),
        (
            needs.nesting,
            support.nesting,
            "levels of nested control flow",
        ),
    ];
    match amounts.into_iter().find(|(needed, most, _)| needed > most) {
        Some((needed, most, what)) => Err(format!("{needed} {what}, but the most is {most}")),
        None => Ok(()),
    }
}

fn describe(feature: Feature) -> &'static str {
    match feature {
        Feature::Float64 => "f64",
        Feature::SpecialFloats32 => "infinities and NaNs in f32",
        Feature::SpecialFloats64 => "infinities and NaNs in f64",
        Feature::Storage8 => "8-bit access to arrays",
        Feature::Storage16 => "16-bit access to arrays",
        Feature::GlobalAtomics64 => "64-bit atomics",
        Feature::SharedAtomics64 => "64-bit atomics in shared memory",
        Feature::AtomicAddF32 => "atomic addition of f32",
        Feature::AtomicAddF64 => "atomic addition of f64",
        Feature::Warps => "subgroups of 32",
    }
}

fn compile(
    gpu: &Gpu,
    needs: &Needs,
    words: &[u32],
    dispatch: &Dispatch<'_>,
) -> VkResult<vk::Pipeline> {
    let symbol = dispatch.program.info.entries[dispatch.entry]
        .symbol
        .as_str();
    let symbol = CString::new(symbol).expect("a symbol is an identifier");
    let [x, y, z] = dispatch.block;
    let scatters = gpu.support.runs_unreached_loads.into();
    let shared = dispatch.program.shared_bytes + sized_shared_bytes(dispatch);
    let constants = [x, y, z, x * y * z, scatters, shared / 4, shared / 8].map(u32::to_ne_bytes);
    let map = [0, 1, 2, 3, 4, 5, 6].map(|constant_id| vk::SpecializationMapEntry {
        constant_id,
        offset: constant_id * size_of::<u32>() as u32,
        size: size_of::<u32>(),
    });
    let specialization = vk::SpecializationInfo::default()
        .map_entries(&map)
        .data(constants.as_flattened());
    let mut stage = vk::PipelineShaderStageCreateInfo::default()
        .stage(vk::ShaderStageFlags::COMPUTE)
        .name(&symbol)
        .specialization_info(&specialization);
    let mut size = vk::PipelineShaderStageRequiredSubgroupSizeCreateInfo::default()
        .required_subgroup_size(WARP);
    if needs.features.contains(&Feature::Warps) {
        stage = stage.flags(vk::PipelineShaderStageCreateFlags::REQUIRE_FULL_SUBGROUPS);
        if gpu.support.must_ask_for_warps {
            stage = stage.push_next(&mut size);
        }
    }
    // SAFETY: the words are our compiler's, and the device has all that they need. A pipeline does
    // not refer to its shader module.
    unsafe {
        let shader =
            gpu.create_shader_module(&vk::ShaderModuleCreateInfo::default().code(words), None)?;
        let info = vk::ComputePipelineCreateInfo::default()
            .stage(stage.module(shader))
            .layout(gpu.layout);
        let made = gpu.create_compute_pipelines(vk::PipelineCache::null(), &[info], None);
        gpu.destroy_shader_module(shader, None);
        made.map(|pipelines| pipelines[0]).map_err(|(_, code)| code)
    }
}

impl Drop for Module {
    fn drop(&mut self) {
        for &pipeline in self.pipelines.values() {
            // SAFETY: the queue has finished with the pipeline.
            unsafe { self.gpu.destroy_pipeline(pipeline, None) };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::backend::Limits;

    fn device_with(features: &[Feature]) -> Support {
        Support {
            features: features.to_vec(),
            limits: Limits {
                shared_bytes: 16_384,
                ..Limits::HOPPER
            },
            family: 0,
            is_portability_subset: false,
            resident_blocks: 1024,
            dispatch: [65_535; 3],
            must_ask_for_warps: true,
            warps_per_block: 16,
            most_allocations: 4096,
            private_bytes: u32::MAX,
            nesting: 1023,
            runs_unreached_loads: false,
            largest_allocation: 1 << 30,
        }
    }

    fn needing(features: &[Feature]) -> Needs {
        Needs {
            features: features.to_vec(),
            ..Needs::default()
        }
    }

    #[test]
    fn a_missing_feature_is_named() {
        let needs = needing(&[Feature::Storage8, Feature::Float64]);
        let refusal = check(&needs, 1, 0, &device_with(&[Feature::Storage8]));
        assert_eq!(refusal.unwrap_err(), "f64, which is not supported");
        assert!(check(&needs, 1, 0, &device_with(&needs.features)).is_ok());
    }

    #[test]
    fn subgroups_serve_only_blocks_of_whole_warps_and_not_too_many() {
        let (needs, device) = (needing(&[Feature::Warps]), device_with(&[Feature::Warps]));
        let served = [32, 48, 512, 544].map(|threads| check(&needs, threads, 0, &device).is_ok());
        assert_eq!(served, [true, false, true, false]);
    }
}
