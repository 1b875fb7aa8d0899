//! What a launch gains from a second core, and what a small one costs.

use std::env;
use std::hint::black_box;
use std::process::Command;

use anyhow::Result;
use warpforth::Device;

use crate::library::{Library, run};
use crate::problem::{Contestant, Forth};
use crate::problems::{self, SAXPY_FACTOR, forth};
use crate::timing::{Work, least_cpu_times, least_wall_time};
use crate::{cores, verdict};

/// The argument with which this program prints the wall time of n-body, and nothing else.
pub const WALL_TIME: &str = "--nbody-wall-time";

/// A device sizes its pool of threads once, so each number of cores gets a process of its own.
pub fn two_cores(allowed: &[usize], rounds: usize) -> Result<()> {
    if allowed.len() < 2 {
        println!("- Two cores: not measured, since this process may use only one");
        return Ok(());
    }
    let mut least = [f64::INFINITY; 2];
    for _ in 0..rounds {
        for count in [2, 1] {
            cores::keep_to(&allowed[..count])?;
            let seconds = run(Command::new(env::current_exe()?).arg(WALL_TIME))?;
            least[count - 1] = least[count - 1].min(seconds.trim().parse()?);
        }
    }
    let [one, two] = least.map(|seconds| 1e3 * seconds);
    let ratio = verdict(two / one, 0.6);
    println!("- nbody on two cores, {two:.3} ms of wall time against {one:.3} on one: {ratio}");
    Ok(())
}

pub fn print_wall_time() -> Result<()> {
    let (problem, device) = (problems::nbody(), Device::best()?);
    let mut forth = Forth::new(&problem, &device)?;
    println!("{}", least_wall_time(|| forth.run())?);
    Ok(())
}

/// A saxpy over a few host elements, against the plain loop in this program and in the Rust peer.
pub fn small_launch(device: &Device, rounds: usize) -> Result<()> {
    const LEN: usize = 1000;
    /// Enough calls that reading the clock does not count.
    const CALLS: usize = 1000;
    fn batch<'a>(mut call: impl FnMut() -> Result<()> + 'a) -> Work<'a> {
        Box::new(move || (0..CALLS).try_for_each(|_| call()))
    }

    let (problem, library) = (problems::saxpy(LEN), Library::plain_rust()?);
    let x = &problem.inputs[0];
    let [mut ours, mut plain] = [(); 2].map(|()| problem.output.clone());
    let mut native = library.prepare(&problem)?;
    let works = &mut [
        batch(move || Ok(forth::saxpy(SAXPY_FACTOR, x, &mut ours).launch(device)?)),
        batch(move || {
            let pairs = black_box(&mut plain).iter_mut().zip(black_box(x));
            pairs.for_each(|(y, x)| *y += SAXPY_FACTOR * x);
            Ok(())
        }),
        batch(move || native.run()),
    ];
    let times = least_cpu_times(works, rounds)?;
    let [ours, plain, native] = [0, 1, 2].map(|index| 1e9 * times[index] / CALLS as f64);
    for (theirs, name) in [
        (plain, "a plain loop"),
        (native, "one with target-cpu=native"),
    ] {
        let ratio = verdict(ours / theirs, 20.0);
        println!(
            "- saxpy of {LEN} host elements, {ours:.0} ns against {theirs:.0} for {name}: {ratio}"
        );
    }
    Ok(())
}
