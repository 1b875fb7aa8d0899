//! The end-to-end tests. Each module adds its own to one [`Suite`].
//!
//! `cargo test --test suite -- NAME` runs those whose name holds `NAME`. The variable
//! `WARPFORTH_TEST_DEVICES`, as in `cpu,mock-cuda`, leaves out the other devices.

#[macro_use]
#[path = "../support/mod.rs"]
mod support;

mod conformance;
mod data;
mod entries;
mod gforth;
mod idioms;
mod language;
mod maths;
mod native;
mod printing;
mod proofs;
mod random;
mod runtime;
mod selection;
mod snapshots;
mod tensor;
mod vulkan;
mod zero_cost;

use support::Suite;

fn main() -> std::process::ExitCode {
    let mut suite = Suite::default();
    support::register(&mut suite);
    support::vulkan::register(&mut suite);
    language::register(&mut suite);
    printing::register(&mut suite);
    random::register(&mut suite);
    runtime::register(&mut suite);
    conformance::register(&mut suite);
    entries::register(&mut suite);
    selection::register(&mut suite);
    data::register(&mut suite);
    gforth::register(&mut suite);
    idioms::register(&mut suite);
    maths::register(&mut suite);
    native::register(&mut suite);
    proofs::register(&mut suite);
    snapshots::register(&mut suite);
    tensor::register(&mut suite);
    zero_cost::register(&mut suite);
    vulkan::register(&mut suite);
    suite.run()
}
