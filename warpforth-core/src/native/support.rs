//! Which kernels are left to the interpreter.

use super::waits::waits;
use crate::analysis::read_only_arrays;
use crate::ir::{Feature, Function, Kernel, Region};

/// More would take rustc minutes.
const MOST_OPERATIONS: usize = 20_000;

/// More would overflow rustc's stack.
const DEEPEST: usize = 200;

/// Why the kernel cannot run natively, if it cannot, as a clause.
pub(super) fn check(kernel: &Kernel, function: &Function) -> Result<(), &'static str> {
    if function.body.size() > MOST_OPERATIONS || depth(&function.body) > DEEPEST {
        return Err("it is too large to compile as Rust");
    }
    let read_only = read_only_arrays(kernel, function, true);
    let mut verdict = Ok(());
    function
        .body
        .walk(&mut |inst| match inst.op.info().feature {
            Some(
                Feature::MatrixLoads
                | Feature::TensorCores
                | Feature::AsyncCopies
                | Feature::Hopper,
            ) => {
                verdict = Err("it uses tensor cores or asynchronous copies");
            }
            Some(Feature::HalfAtomics | Feature::Bf16Atomics) => {
                verdict = Err("it adds 16-bit floats atomically");
            }
            Some(Feature::Printing) => verdict = Err("it prints"),
            Some(Feature::ApproxTanh | Feature::Bf16Conversion | Feature::Tf32Conversion)
            | None => {
                if inst.op.is_loop() && waits(function, &read_only, inst) {
                    verdict = Err("it may wait in a loop for another thread");
                }
            }
        });
    verdict
}

fn depth(region: &Region) -> usize {
    let inner = region.insts.iter().flat_map(|inst| &inst.regions);
    inner.map(|region| 1 + depth(region)).max().unwrap_or(0)
}
