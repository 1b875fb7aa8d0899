//! The PTX and SPIR-V of a few small kernels, so that a change to either shows in review.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use warpforth_core::DebugInfo;

use crate::support::{Outcome, Suite, TestKernel, compile_all, options};

#[path = "../../support/listing.rs"]
#[allow(dead_code)]
mod listing;

/// Between them they have vector accesses, a check with its report, a loop, shuffles and a barrier.
const KERNELS: [&str; 3] = ["scale", "scatter", "total"];

pub fn register(suite: &mut Suite) {
    for name in KERNELS {
        suite.test(&format!("snapshots::{name}::ptx"), move || {
            listing::assert_holds(&path(name, "ptx"), &compiled(name).ptx);
            Ok(())
        });
        let test = move || spirv_is_current(name);
        suite.with_tool("spirv-dis", &format!("snapshots::{name}::spirv"), test);
    }
}

fn path(name: &str, extension: &str) -> PathBuf {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/snapshots");
    folder.join(name).with_extension(extension)
}

fn compiled(name: &str) -> TestKernel {
    let mut options = options(3);
    options.debug_info = DebugInfo::None;
    let text = fs::read_to_string(path(name, "forth")).expect("each kernel has a file");
    compile_all(&options, &text).remove(0)
}

fn spirv_is_current(name: &str) -> Outcome {
    let kernel = compiled(name);
    let binary = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("{name}.spv"));
    fs::write(
        &binary,
        kernel
            .spirv
            .iter()
            .flat_map(|word| word.to_le_bytes())
            .collect::<Vec<u8>>(),
    )?;
    let output = Command::new("spirv-dis")
        .args(["--no-header", "--no-indent"])
        .arg(binary)
        .output()?;
    assert!(output.status.success());
    listing::assert_holds(&path(name, "spvasm"), &String::from_utf8(output.stdout)?);
    Ok(())
}
