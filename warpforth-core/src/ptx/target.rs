//! Which GPUs and which PTX versions a kernel needs.

use crate::ir::{Feature, Function};

/// Each target, with the first PTX version, times ten, that has it and all that we emit for it.
pub(crate) const TARGETS: [(u32, u32); 8] = [
    (70, 70),
    (75, 70),
    (80, 70),
    (86, 71),
    (89, 78),
    (90, 78),
    (100, 86),
    (120, 87),
];

/// The first version that has sm_90a.
pub(super) const HOPPER_VERSION: u32 = 80;

/// Shared memory beyond this must be dynamic, and the launch must opt in.
pub(crate) const STATIC_SHARED_BYTES: u32 = 48 << 10;

/// The first version in which a line can say where it was inlined.
const INLINED_AT_VERSION: u32 = 72;

/// The lowest target that runs a function and is at least `floor`, with what calls for it.
pub(crate) fn lowest_target(function: &Function, floor: u32) -> (u32, &'static str) {
    let mut lowest = (TARGETS[0].0, "independent thread scheduling");
    if floor > lowest.0 {
        lowest = (floor, "its declared target");
    }
    function
        .body
        .walk(&mut |inst| match inst.op.info().feature.map(needs) {
            Some(need) if need.0 > lowest.0 => lowest = need,
            _ => {}
        });
    lowest
}

/// The first target with a feature, and what a message calls it.
fn needs(feature: Feature) -> (u32, &'static str) {
    match feature {
        Feature::Printing => (TARGETS[0].0, "printing"),
        Feature::HalfAtomics => (TARGETS[0].0, "atomics on f16"),
        Feature::Bf16Atomics => (80, "atomics on bf16"),
        Feature::MatrixLoads => (75, "LDMATRIX"),
        Feature::ApproxTanh => (75, "the fast FTANH"),
        Feature::TensorCores => (80, "tensor cores"),
        Feature::AsyncCopies => (80, "asynchronous copies"),
        Feature::Hopper => (90, "Hopper's words"),
        Feature::Bf16Conversion => (80, "conversion to bf16"),
        Feature::Tf32Conversion => (80, "conversion to tf32"),
    }
}

pub(super) fn version(target: u32, has_inlined_at: bool) -> u32 {
    let known = TARGETS.iter().find(|&&(number, _)| number >= target);
    let version = known.unwrap_or(&TARGETS[TARGETS.len() - 1]).1;
    match has_inlined_at {
        true => version.max(INLINED_AT_VERSION),
        false => version,
    }
}
