//! The benchmark harness: checks and times every pair, and prints the results as Markdown.

use std::process::ExitCode;
use std::slice;

use anyhow::{Result, bail, ensure};
use warpforth::DeviceKind;
use warpforth_bench::{Arena, Scores, hopper_pairs, pairs, select};

const USAGE: &str = "\
usage: warpforth-bench [--hopper] [--small] [PAIR…] [CONSTANT=VALUE,…]…

Checks and times Forth kernels beside their CUDA C twins and the vendor's libraries, and then the
cost of launches and transfers. With no PAIR it runs them all. Constants, such as a tile's size,
are swept through every combination of their values.

  --hopper  take the pairs for an H100 or H200 instead; on another GPU the exit status is 3
  --small   run briefly at a test's size, to try the harness on any device";

/// The exit status by which xtask/run-bundle knows that a GPU is no Hopper.
const NO_HOPPER: u8 = 3;

fn main() -> ExitCode {
    let outcome = run().inspect_err(|error| eprintln!("{error:#}"));
    outcome.unwrap_or(ExitCode::FAILURE)
}

fn run() -> Result<ExitCode> {
    let args = std::env::args().skip(1);
    let (flags, names): (Vec<_>, Vec<_>) = args.partition(|arg| arg.starts_with('-'));
    let (mut hopper, mut small) = (false, false);
    for flag in flags {
        match flag.as_str() {
            "--hopper" => hopper = true,
            "--small" => small = true,
            _ => bail!("{USAGE}"),
        }
    }
    let pairs = select(if hopper { hopper_pairs() } else { pairs() }, &names)?;
    let arena = Arena::open(&pairs, small)?;
    ensure!(
        small || arena.device().kind() != DeviceKind::Cpu,
        "there is no GPU to time: use `cargo xtask sass`, or try the harness with --small"
    );
    if hopper && !arena.is_hopper()? {
        eprintln!("{} is no H100 or H200", arena.device());
        return Ok(NO_HOPPER.into());
    }

    // Time on a GPU is scarce. So one failure does not cost the other results, and each goes to
    // standard error at once, in case the run is cut short.
    let (mut all, mut failures) = (Vec::new(), Vec::new());
    let mut fail = |why: String| {
        eprintln!("{why}");
        failures.push(why);
    };
    let overheads = (!hopper).then(|| arena.overheads());
    match &overheads {
        Some(Ok(table)) => eprintln!("{table}"),
        Some(Err(error)) => fail(format!("launches and transfers: {error:#}")),
        None => {}
    }
    arena.compile_ahead(&pairs)?;
    for pair in &pairs {
        eprintln!("running {}", pair.name);
        match arena.run(pair) {
            Ok(scores) => {
                eprintln!("{}", Scores::table(slice::from_ref(&scores)));
                for why in &scores.failures {
                    fail(format!("{}, {why}", pair.name));
                }
                all.push(scores);
            }
            Err(error) => fail(format!("{}: {error:#}", pair.name)),
        }
    }

    let sizes = match small {
        true => "test sizes, so the times mean nothing",
        false => "full sizes",
    };
    let versions = if hopper { "Hopper" } else { "Portable" };
    println!("{versions} versions on {}, at {sizes}.\n", arena.device());
    println!("{}", Scores::table(&all));
    if let Some(Ok(table)) = overheads {
        print!("{table}");
    }
    ensure!(failures.is_empty(), "failed:\n{}", failures.join("\n"));
    Ok(ExitCode::SUCCESS)
}
