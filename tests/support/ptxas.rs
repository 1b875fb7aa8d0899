//! Checks PTX with NVIDIA's assembler. Text that it has accepted before is not assembled again.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU32, Ordering};

use super::tools::unless_accepted_before;
use super::{Outcome, Suite, find_tool};

/// Adds the test that shows as ignored when kernels are not being assembled.
pub fn register(suite: &mut Suite) {
    suite.with_tool("ptxas", "ptxas::judges_every_kernel_of_these_tests", || {
        let module = |body| {
            format!(
                ".version 7.0\n.target sm_70\n.address_size 64\n.visible .entry k() {{ {body} }}"
            )
        };
        assemble(&module("ret;"))?;
        assert!(assemble(&module("frobnicate;")).is_err());
        let [empty, right, wrong] = ["", "ret;", "frobnicate;"].map(module);
        assemble_together([&*empty, &right])?;
        assert!(assemble_together([&*empty, &wrong, &right]).is_err());
        let witness = include_str!("../../warpforth-sim/tests/witnesses/gemm_specialised.ptx");
        assemble(witness)?;
        let hasty = witness.replace("wgmma.wait_group.sync.aligned 0;", "");
        assert!(assemble(&hasty).is_err_and(|refusal| format!("{refusal:?}").contains("(C75")));
        Ok(())
    });
}

/// Fails if `ptxas` refuses the text, or has to slow its products down. Does nothing if there is no `ptxas`.
pub fn assemble(ptx: &str) -> Outcome {
    static PTXAS: OnceLock<Option<PathBuf>> = OnceLock::new();
    let Some(ptxas) = PTXAS.get_or_init(|| find_tool("ptxas")) else {
        return Ok(());
    };
    unless_accepted_before(ptxas, ptx, |folder| run(ptxas, ptx, folder))
}

/// [`assemble`] for versions of one kernel, whose entries are mostly alike. Starting `ptxas` costs
/// as much as several entries, so the distinct ones go into as few modules as can hold them.
pub fn assemble_together<'a>(modules: impl IntoIterator<Item = &'a str>) -> Outcome {
    const ENTRY: &str = "\n.visible .entry ";
    let mut by_declarations: BTreeMap<&str, BTreeSet<&str>> = BTreeMap::new();
    for module in modules {
        let mut parts = module.split(ENTRY);
        let declarations = parts.next().unwrap_or_default();
        by_declarations
            .entry(declarations)
            .or_default()
            .extend(parts);
    }
    for (declarations, entries) in by_declarations {
        let mut module = declarations.to_owned();
        for (number, entry) in entries.into_iter().enumerate() {
            module += &format!("{ENTRY}version{number}${entry}");
        }
        assemble(&module)?;
    }
    Ok(())
}

fn run(ptxas: &Path, ptx: &str, folder: &Path) -> Outcome {
    static NEXT_FILE: AtomicU32 = AtomicU32::new(0);
    let number = NEXT_FILE.fetch_add(1, Ordering::Relaxed);
    let source = folder.join(format!("{}-{number}.ptx", process::id()));
    let binary = source.with_extension("cubin");
    fs::write(&source, ptx)?;
    // Without optimisation it serialises every `wgmma`.
    let level = if ptx.contains("wgmma") { "-O3" } else { "-O0" };
    let mut command = Command::new(ptxas);
    command
        .args([level, "-v", "-arch", architecture(ptx), "-o"])
        .args([&binary, &source]);
    let output = command.output()?;
    // Its notes on serialised products and ignored register counts leave its status at 0.
    if !output.status.success() || String::from_utf8_lossy(&output.stderr).contains("(C75") {
        return Err(format!("ptxas refused: {}", String::from_utf8_lossy(&output.stderr)).into());
    }
    fs::remove_file(source)?;
    Ok(fs::remove_file(binary)?)
}

/// Hopper, unless the text names a later target. Recent assemblers have dropped the oldest ones.
fn architecture(ptx: &str) -> &str {
    let target = ptx.lines().find_map(|line| line.strip_prefix(".target "));
    let name = target.and_then(|target| target.split([',', ' ']).next());
    let number = |name: &str| {
        name.trim_matches(|c: char| !c.is_ascii_digit())
            .parse::<u32>()
    };
    name.filter(|name| number(name).is_ok_and(|number| number >= 90))
        .unwrap_or("sm_90")
}
