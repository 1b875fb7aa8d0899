//! Compiles one folder with the default options, and one with every option set.

use warpforth_build::{Build, DebugInfo, Error, Math};

fn main() -> Result<(), Error> {
    println!("cargo::rustc-check-cfg=cfg(injected)");
    warpforth_build::compile("kernels");
    Build::new()
        .opt_level(1)
        .target("sm_86")
        .math(Math::Strict)
        .debug_info(DebugInfo::None)
        .constant("scale_by", 7)
        .disable_pass("simplify")
        .print_after("dce")
        .native(true)
        .time_passes(true)
        .compile("tuned")
}
