//! The least time of several runs, which is the one that other work on the machine disturbs least.

use std::time::Instant;

use cpu_time::ProcessTime;

/// How often each side runs. The sides take turns.
pub const ROUNDS: usize = 5;

#[derive(Clone, Copy)]
pub struct Least {
    /// Of all the cores together.
    pub cpu_ms: f64,
    pub wall_ms: f64,
}

impl Default for Least {
    fn default() -> Self {
        let (cpu_ms, wall_ms) = (f64::INFINITY, f64::INFINITY);
        Self { cpu_ms, wall_ms }
    }
}

impl Least {
    pub fn time<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        let result = work();
        self.wall_ms = self.wall_ms.min(1e3 * wall.elapsed().as_secs_f64());
        self.cpu_ms = self.cpu_ms.min(1e3 * cpu.elapsed().as_secs_f64());
        result
    }
}
