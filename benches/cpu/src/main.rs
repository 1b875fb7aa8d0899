//! Times ten Forth kernels on the CPU beside ISPC, PoCL and plain Rust. `README.md` has the method.

mod comparison;
mod cores;
mod library;
mod opencl;
mod overheads;
mod peers;
mod problem;
mod problems;
mod timing;

use std::env;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use warpforth::{Device, DeviceKind};

use comparison::Comparison;

const USAGE: &str = "\
usage: warpforth-bench-cpu [--peers PREFIX] [--rounds N] [NAME…]

  --peers PREFIX  Where bin/ispc and lib/libOpenCL.so.1 are, if not where the system looks
  --rounds N      How many turns each side takes (5). With 0, results are only checked.
  NAME            A kernel, `two-cores` or `small-launch`. Without any, all are run.";

type Run = fn(&mut Comparison) -> Result<()>;

const KERNELS: [(&str, Run); 10] = [
    ("saxpy", |all| all.run(&problems::saxpy(1 << 20))),
    ("sum", |all| all.run(&problems::sum())),
    ("blocksum", |all| all.run(&problems::blocksum())),
    ("softmax", |all| all.run(&problems::softmax())),
    ("stencil", |all| all.run(&problems::stencil())),
    ("mandelbrot", |all| all.run(&problems::mandelbrot())),
    ("nbody", |all| all.run(&problems::nbody())),
    ("histogram", |all| all.run(&problems::histogram())),
    ("sgemm", |all| all.run(&problems::sgemm())),
    ("matvec", |all| all.run(&problems::matvec())),
];

fn main() -> Result<()> {
    match env::args().nth(1).as_deref() {
        Some(overheads::WALL_TIME) => overheads::print_wall_time(),
        Some("-h" | "--help") => {
            println!("{USAGE}");
            Ok(())
        }
        _ => measure(&Options::parse()?),
    }
}

fn measure(options: &Options) -> Result<()> {
    // The process's CPU clock lags for threads that are running on other cores, so the least of
    // several short runs would be too low there.
    let allowed = cores::allowed()?;
    cores::keep_to(&allowed[..1])?;

    // With the feature `vulkan`, `best` would load Mesa's drivers, whose LLVM makes PoCL's abort.
    // SAFETY: there is no other thread yet.
    unsafe { env::set_var("VK_LOADER_DRIVERS_DISABLE", "*") };
    let device = Device::best()?;
    ensure!(
        !matches!(device.kind(), DeviceKind::Cuda | DeviceKind::Vulkan),
        "the best device is {device}: set WARPFORTH_DEVICE=native"
    );
    let build = if cfg!(debug_assertions) {
        "debug"
    } else {
        "release"
    };
    println!("Ours is {device}, in a {build} build. Times are CPU time on one core.\n");

    if KERNELS.iter().any(|(name, _)| options.wants(name)) {
        let peers = peers::all(options.peers.as_deref())?;
        let mut comparison = Comparison::new(&device, &peers, options.rounds);
        for (name, run) in KERNELS.iter().filter(|(name, _)| options.wants(name)) {
            fastrand::seed(0);
            run(&mut comparison).context(*name)?;
        }
        comparison.summarise();
    }
    if options.rounds > 0 && options.wants("small-launch") {
        overheads::small_launch(&device, options.rounds)?;
    }
    if options.rounds > 0 && options.wants("two-cores") {
        overheads::two_cores(&allowed, options.rounds)?;
    }
    Ok(())
}

/// A ratio beside the most that it may be.
fn verdict(ratio: f64, target: f64) -> String {
    let outcome = if ratio <= target { "met" } else { "MISSED" };
    format!("{ratio:.2} (target {target}, {outcome})")
}

struct Options {
    peers: Option<PathBuf>,
    rounds: usize,
    names: Vec<String>,
}

impl Options {
    fn parse() -> Result<Self> {
        let mut options = Self {
            peers: None,
            rounds: 5,
            names: Vec::new(),
        };
        let known = [
            &KERNELS.map(|(name, _)| name)[..],
            &["two-cores", "small-launch"],
        ]
        .concat();
        let mut args = env::args().skip(1);
        while let Some(arg) = args.next() {
            let mut value = || args.next().with_context(|| format!("{arg} needs a value"));
            match arg.as_str() {
                "--peers" => options.peers = Some(value()?.into()),
                "--rounds" => {
                    options.rounds = value()?.parse().context("--rounds needs a number")?
                }
                name if known.contains(&name) => options.names.push(arg),
                _ => bail!(
                    "`{arg}` is no option, nor one of {}\n\n{USAGE}",
                    known.join(", ")
                ),
            }
        }
        Ok(options)
    }

    fn wants(&self, name: &str) -> bool {
        self.names.is_empty() || self.names.iter().any(|wanted| wanted == name)
    }
}
