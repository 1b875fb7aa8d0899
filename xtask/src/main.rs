//! The project's own chores.

mod bundle;
mod chart;
mod report;
mod sass;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Result, bail};

const USAGE: &str = "\
usage: cargo xtask COMMAND

  sass [--dump] [PAIR…] [CONSTANT=VALUE,…]…
                         count each benchmark's machine instructions against its CUDA C twin's;
                         --dump writes the PTX and SASS of both to target/sass
  hopper                 count only the Hopper kernels' against Triton's, which `sass` does last
  report [TIMES…]        refresh the tables and chart of docs/performance.md, and with TIMES, files
                         that warpforth-bench printed, its timings
  bundle [--rehearsal]   pack the tests and benchmarks into target/bundle, for a GPU machine that
                         has no cargo and no network; --rehearsal leaves out the release build";

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("{error:#}"));
    outcome.map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

fn run() -> Result<()> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    match args
        .split_first()
        .map(|(command, rest)| (command.as_str(), rest))
    {
        Some(("sass", rest)) => {
            let (dump, names): (Vec<_>, Vec<_>) =
                rest.iter().cloned().partition(|arg| arg == "--dump");
            sass::run(&names, !dump.is_empty())
        }
        Some(("hopper", [])) => sass::hopper::table().map(|table| print!("{table}")),
        Some(("report", times)) => report::run(times),
        Some(("bundle", [])) => bundle::run(false),
        Some(("bundle", [flag])) if flag == "--rehearsal" => bundle::run(true),
        _ => bail!("{USAGE}"),
    }
}

/// The root of the checkout.
fn workspace() -> &'static Path {
    let xtask = Path::new(env!("CARGO_MANIFEST_DIR"));
    xtask.parent().expect("xtask is a folder of the workspace")
}
