//! The SPIR-V back end, for Vulkan 1.2.
//!
//! A module holds an entry point for each private entry; `warpforth_abi::SpirvInfo` describes how
//! they are called. Three things set it apart from the PTX back end:
//!
//! - A break leaves only the innermost loop, so deeper ones go a step at a time (`control`).
//! - A barrier is defined only if the whole block reaches it. Where threads might part before one
//!   (`analysis::uniformity`), they all take every path, with those that do not belong there parked
//!   (`predication`). That also lets warps talk through shared memory, whichever of them run (`warp`).
//! - For the same reason a thread cannot exit when a check fails. It runs on without touching
//!   memory (`fault`).

mod arena;
mod atomic;
mod code;
mod control;
mod convert;
mod entry;
mod fault;
mod float;
mod input;
mod integer;
mod memory;
mod module;
mod pointer;
mod predication;
mod warp;
mod writer;

use warpforth_abi::{Entry, Needs, ReduceOp, SpirvInfo};

use crate::ir::{AtomicOp, Convergence, Feature, Function, Op, Rules, Space};
use crate::legalize::{lower_primitives, without_ptx};
use crate::pipeline::Finished;
use module::Module;
use writer::Environment;

/// A kernel's portable module, which is empty if there can be none, and all that goes with it.
pub(crate) fn compile(finished: &Finished) -> (Vec<u32>, SpirvInfo) {
    modules(&portable(finished)).unwrap_or_else(|lacking| {
        let info = SpirvInfo {
            unsupported: Some(lacking.to_owned()),
            ..SpirvInfo::default()
        };
        (Vec::new(), info)
    })
}

/// The kernel without what only PTX has.
fn portable(finished: &Finished) -> Finished {
    let kernel = &finished.kernel;
    let spell_out = |function: &Function| {
        // A word's Forth body may bring a loop, which may be counted, or may never end.
        let brings_loop = function.body.any(&mut |inst| match inst.op {
            Op::Ptx { id, .. } => (kernel.ptx(id).fallback.body).any(&mut |it| it.op.is_loop()),
            _ => false,
        });
        let function = without_ptx(function.clone(), kernel);
        match brings_loop {
            true => lower_primitives(function, kernel, Rules::default()),
            false => function,
        }
    };
    Finished {
        kernel: kernel.clone(),
        info: finished.info.clone(),
        functions: finished.functions.iter().map(spell_out).collect(),
        log: String::new(),
    }
}

/// The error names what Vulkan lacks.
fn modules(finished: &Finished) -> Result<(Vec<u32>, SpirvInfo), &'static str> {
    let best = best_environment(finished)?;
    let mut tuned = Vec::new();
    if best != Environment::default() {
        tuned.push(module(finished, best)?);
    }
    if best.warps && best.float_atomics {
        let warps_only = Environment {
            float_atomics: false,
            ..best
        };
        tuned.push(module(finished, warps_only)?);
    }
    let (portable, words) = module(finished, Environment::default())?;
    let info = SpirvInfo {
        unsupported: None,
        portable,
        tuned,
        tables: finished.kernel.table_data.clone(),
    };
    Ok((words, info))
}

/// All the help from the device that the kernel can use.
fn best_environment(finished: &Finished) -> Result<Environment, &'static str> {
    let mut best = Environment::default();
    let mut lacking = None;
    for (_, function) in private_entries(finished) {
        function.body.walk(&mut |inst| {
            let info = inst.op.info();
            lacking = info.feature.and_then(unsupported).or(lacking);
            best.warps |= info.convergence == Convergence::Warp;
            if let Op::Atomic(AtomicOp::Combine(ReduceOp::Add), access) = inst.op {
                best.float_atomics |= access.element.is_float() && access.space == Space::Global;
            }
        });
    }
    lacking.map_or(Ok(best), Err)
}

/// What a message calls a feature, if this back end lacks it.
fn unsupported(feature: Feature) -> Option<&'static str> {
    match feature {
        Feature::MatrixLoads | Feature::TensorCores | Feature::AsyncCopies | Feature::Hopper => {
            Some("tensor cores")
        }
        Feature::HalfAtomics | Feature::Bf16Atomics => Some("atomics on 16-bit floats"),
        Feature::Printing => Some("printing"),
        Feature::ApproxTanh | Feature::Bf16Conversion | Feature::Tf32Conversion => None,
    }
}

fn module(
    finished: &Finished,
    environment: Environment,
) -> Result<(Needs, Vec<u32>), &'static str> {
    let mut module = Module::new();
    for (entry, function) in private_entries(finished) {
        entry::write(&mut module, &finished.kernel, entry, function, environment);
    }
    module.finish().ok_or("a module this large")
}

fn private_entries(finished: &Finished) -> impl Iterator<Item = (&Entry, &Function)> {
    let entries = finished.info.entries.iter().zip(&finished.functions);
    entries.filter(|(entry, _)| entry.private)
}
