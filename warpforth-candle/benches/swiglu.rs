//! The fused SwiGLU on CPU tensors, against candle's `silu` and product: `cargo bench`.
//!
//! The two take turns, and each gets its least time. CPU time counts all the cores.

#[expect(dead_code, reason = "RMSNorm is not timed")]
#[path = "../examples/layers/ops.rs"]
mod ops;

use std::time::{Duration, Instant};

use candle_core::{Device, Result, Tensor};
use cpu_time::ProcessTime;

const TARGET: f64 = 2.0;

fn main() -> Result<()> {
    println!(
        "| Shape | Composed, CPU ms | Fused, CPU ms | Times as fast | By the wall clock | Target of {TARGET} |"
    );
    println!("|---|--:|--:|--:|--:|---|");
    for (rows, cols) in [(1, 11_008), (64, 11_008), (1024, 11_008)] {
        let random = || Tensor::randn(0.0_f32, 2.0, (rows, cols), &Device::Cpu);
        let (gate, up) = (random()?, random()?);
        let (composed, fused) = (|| gate.silu()? * &up, || ops::swiglu(&gate, &up));
        let error = (composed()? - fused()?)?
            .abs()?
            .mean_all()?
            .to_scalar::<f32>()?;
        assert!(error < 1e-6, "they differ by {error}");

        let (mut theirs, mut ours) = (Least::default(), Least::default());
        for _ in 0..15 {
            theirs.time(composed, 64 / rows + 1)?;
            ours.time(fused, 64 / rows + 1)?;
        }
        let (cpu, wall) = (
            theirs.cpu.div_duration_f64(ours.cpu),
            theirs.wall.div_duration_f64(ours.wall),
        );
        let [theirs, ours] = [theirs, ours].map(|least| 1e3 * least.cpu.as_secs_f64());
        let verdict = if cpu >= TARGET { "met" } else { "missed" };
        println!(
            "| {rows} × {cols} | {theirs:.3} | {ours:.3} | {cpu:.1} | {wall:.1} | {verdict} |"
        );
    }
    Ok(())
}

struct Least {
    cpu: Duration,
    wall: Duration,
}

impl Default for Least {
    fn default() -> Self {
        let (cpu, wall) = (Duration::MAX, Duration::MAX);
        Self { cpu, wall }
    }
}

impl Least {
    fn time(&mut self, op: impl Fn() -> Result<Tensor>, repeats: usize) -> Result<()> {
        let (cpu, wall) = (ProcessTime::now(), Instant::now());
        for _ in 0..repeats {
            op()?;
        }
        self.cpu = self.cpu.min(cpu.elapsed() / repeats as u32);
        self.wall = self.wall.min(wall.elapsed() / repeats as u32);
        Ok(())
    }
}
