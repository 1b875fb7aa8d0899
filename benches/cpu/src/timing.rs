//! The least time of several warm runs.

use std::time::{Duration, Instant};

use anyhow::Result;
use cpu_time::ProcessTime;

/// A turn has this many runs, or as many as start within `TURN`.
const RUNS: usize = 8;
const TURN: Duration = Duration::from_millis(40);

pub type Work<'a> = Box<dyn FnMut() -> Result<()> + 'a>;

/// Each one's least CPU time in seconds, all threads included. They take turns, so that a change in
/// the machine's load or clock meets them all.
pub fn least_cpu_times(works: &mut [Work], rounds: usize) -> Result<Vec<f64>> {
    let mut least = vec![f64::INFINITY; works.len()];
    for _ in 0..rounds {
        for (work, least) in works.iter_mut().zip(&mut least) {
            let turn = ProcessTime::now();
            for _ in 0..RUNS {
                let start = ProcessTime::now();
                work()?;
                *least = least.min(start.elapsed().as_secs_f64());
                if turn.elapsed() > TURN {
                    break;
                }
            }
        }
    }
    Ok(least)
}

/// The least wall time in seconds, after a run to warm up.
pub fn least_wall_time(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    work()?;
    let (first, mut least) = (Instant::now(), f64::INFINITY);
    while least.is_infinite() || first.elapsed() < 5 * TURN {
        let start = Instant::now();
        work()?;
        least = least.min(start.elapsed().as_secs_f64());
    }
    Ok(least)
}
