//! Heat spreading through a plate that is too large for one machine.
//!
//! Each MPI rank has a device and a slab of rows. Before each step, neighbours swap their edge rows,
//! and every few steps all agree on whether the heat has settled. `docs/cluster.md` says how to start it.

mod link;
mod slab;

use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Result, ensure};
use clap::{Parser, value_parser};
use mpi::topology::SimpleCommunicator;
use mpi::traits::{Communicator, Destination, Source};
use warpforth::Device;

use link::Link;
use slab::Slab;

/// The all-reduce makes every rank wait for the slowest, and the host for its device.
const STEPS_PER_ROUND: u32 = 10;

#[derive(Parser)]
struct Problem {
    /// The plate's columns
    #[arg(long, default_value_t = 96, value_parser = value_parser!(u32).range(1..))]
    width: u32,
    /// The plate's rows, which are shared out among the ranks
    #[arg(long, default_value_t = 64, value_parser = value_parser!(u32).range(1..))]
    height: u32,
    /// The most steps to take
    #[arg(long, default_value_t = 200)]
    steps: u32,
    /// Stop once no point changes by this much in a step
    #[arg(long, default_value_t = 0.5)]
    tolerance: f32,
    /// Solve it again on the first rank's device alone, and compare every bit
    #[arg(long)]
    check: bool,
}

fn main() {
    let problem = Problem::parse();
    let universe = mpi::initialize().expect("nothing else starts MPI");
    let world = universe.world();
    if let Err(error) = run(&world, &problem) {
        // One write, so that two ranks' messages do not mix.
        let message = format!("rank {}: {error:#}\n", world.rank());
        eprint!("{message}");
        // The other ranks may be waiting for this one. An abort drops what `mpirun` has yet to print.
        thread::sleep(Duration::from_secs(2));
        world.abort(1);
    }
}

fn run(world: &SimpleCommunicator, problem: &Problem) -> Result<()> {
    let (&Problem { width, height, .. }, ranks) = (problem, world.size());
    ensure!(
        height >= ranks as u32,
        "{height} rows are too few for {ranks} ranks"
    );
    let device = own_device(world)?;
    let link = Link::new(world, &device)?;
    let mut slab = Slab::new(&device, (width, height), world.rank(), ranks)?;

    let start = Instant::now();
    let steps = solve(problem, &mut slab, Some(&link))?;
    if world.rank() == 0 {
        let time = start.elapsed();
        println!(
            "{steps} steps in {time:.1?}, by {ranks} ranks over {link}; the first has {device}"
        );
    }
    if !problem.check {
        return Ok(());
    }
    if let Some(plate) = gather(world, slab.to_vec()?) {
        let mut whole = Slab::new(&device, (width, height), 0, 1)?;
        let is_same = solve(problem, &mut whole, None)? == steps
            && plate
                .into_iter()
                .map(f32::to_bits)
                .eq(whole.to_vec()?.into_iter().map(f32::to_bits));
        ensure!(is_same, "the result differs from one device's");
        println!("the result equals one device's");
    }
    Ok(())
}

/// The ranks of one machine take its devices in turn.
fn own_device(world: &SimpleCommunicator) -> Result<Device> {
    let rank_on_machine = world.split_shared(world.rank()).rank() as usize;
    let mut devices = Device::all()?;
    Ok(devices.swap_remove(rank_on_machine % devices.len()))
}

/// Gives the number of steps taken. A slab with no link is the whole plate.
fn solve(problem: &Problem, slab: &mut Slab, link: Option<&Link>) -> Result<u32> {
    for step in 1..=problem.steps {
        if let Some(link) = link {
            slab.with_edges(|edges| link.swap(edges))??;
        }
        slab.step()?;
        if step % STEPS_PER_ROUND == 0 || step == problem.steps {
            let change = match link {
                Some(link) => link.greatest(&mut slab.change)?,
                None => slab.change.to_vec()?[0],
            };
            if change < problem.tolerance {
                return Ok(step);
            }
        }
    }
    Ok(problem.steps)
}

/// The first rank gets every rank's rows.
fn gather(world: &SimpleCommunicator, mut rows: Vec<f32>) -> Option<Vec<f32>> {
    if world.rank() > 0 {
        world.process_at_rank(0).send(&rows[..]);
        return None;
    }
    for rank in 1..world.size() {
        rows.extend(world.process_at_rank(rank).receive_vec::<f32>().0);
    }
    Some(rows)
}
