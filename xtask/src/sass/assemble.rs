//! From PTX to machine code, through `ptxas` and `cuobjdump`.

use std::fs;
use std::process::Command;

use anyhow::{Context, Result};
use warpforth_bench::toolkit::{cached, run, version};

use super::listing::{self, Instruction};

/// An entry's machine code, and what it needs to run.
pub struct Assembled {
    pub instructions: Vec<Instruction>,
    pub registers: u32,
    /// Stored and loaded.
    pub spilled_bytes: u32,
    pub stack_bytes: u32,
    /// Whether `ptxas` says that it made each `wgmma` wait.
    pub is_serialised: bool,
}

/// Assembles one entry of `ptx` for a target, such as `90a`.
pub fn assemble(ptx: &str, symbol: &str, target: &str) -> Result<Assembled> {
    let report = cached((version("ptxas")?, ptx, symbol, target), |output| {
        // One scratch file holds the PTX and then the report.
        let cubin = output.with_extension("cubin");
        fs::write(output, ptx)?;
        let mut ptxas = Command::new("ptxas");
        ptxas.args([
            "-v",
            "-O3",
            &format!("-arch=sm_{target}"),
            "--entry",
            symbol,
        ]);
        let usage = run(ptxas.arg(output).arg("-o").arg(&cubin))?;
        let sass = run(Command::new("cuobjdump").arg("-sass").arg(&cubin))?;
        fs::remove_file(cubin)?;
        Ok(fs::write(output, usage + &sass)?)
    })?;
    parse(&fs::read_to_string(report)?)
}

fn parse(report: &str) -> Result<Assembled> {
    let figure = |name: &str| {
        let number = report.match_indices(name).find_map(|(at, _)| {
            let before = report[..at].split_whitespace().next_back()?;
            before.parse::<u32>().ok()
        });
        number.with_context(|| format!("ptxas did not report the{name}"))
    };
    Ok(Assembled {
        instructions: listing::parse(report),
        registers: figure(" registers")?,
        spilled_bytes: figure(" bytes spill stores")? + figure(" bytes spill loads")?,
        stack_bytes: figure(" bytes stack frame")?,
        is_serialised: report.contains("(C75"),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn resources_come_from_the_report_of_ptxas() {
        let report = "\
ptxas info    : Function properties for sgemm
    48 bytes stack frame, 44 bytes spill stores, 56 bytes spill loads
ptxas info    : Used 128 registers, used 1 barriers, 16640 bytes smem";
        let code = parse(report).unwrap();
        assert_eq!(
            (code.registers, code.spilled_bytes, code.stack_bytes),
            (128, 100, 48)
        );
        assert!(parse("ptxas info    : 0 bytes gmem").is_err());
    }
}
