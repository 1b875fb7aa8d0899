//! Runs each problem on every side, and prints the table of times and ratios.

use anyhow::{Context, Result};
use warpforth::Device;

use crate::peers::Peer;
use crate::problem::{Contestant, Forth, Number, Problem};
use crate::timing::{Work, least_cpu_times};
use crate::verdict;

pub struct Comparison<'a> {
    device: &'a Device,
    peers: Vec<&'a Peer>,
    rounds: usize,
    /// For each kernel so far, our time over each peer's.
    ratios: Vec<(&'static str, Vec<f64>)>,
}

impl<'a> Comparison<'a> {
    pub fn new(device: &'a Device, peers: &'a [Peer], rounds: usize) -> Self {
        let peers = peers.iter().filter(|peer| !peer.builds.is_empty());
        Self {
            device,
            peers: peers.collect(),
            rounds,
            ratios: Vec::new(),
        }
    }

    /// Checks that the peers' results agree with ours, then times them all and prints a row.
    pub fn run<I: Number, O: Number>(&mut self, problem: &Problem<I, O>) -> Result<()> {
        let mut forth = Forth::new(problem, self.device)?;
        forth.run()?;
        let ours = forth.output()?;
        let mut works: Vec<Work> = vec![Box::new(move || forth.run())];
        for peer in &self.peers {
            for build in &peer.builds {
                let mut contestant = build.prepare(problem)?;
                contestant.run()?;
                let agreement = problem.tolerance.check(&ours, &contestant.output()?);
                agreement.with_context(|| format!("ours and {}'s disagree", peer.name))?;
                works.push(Box::new(move || contestant.run()));
            }
        }
        if self.rounds == 0 {
            println!("{}: the results agree", problem.name);
        } else {
            self.add_row(problem.name, &least_cpu_times(&mut works, self.rounds)?);
        }
        Ok(())
    }

    fn add_row(&mut self, kernel: &'static str, times: &[f64]) {
        if self.ratios.is_empty() {
            let names = || self.peers.iter().map(|peer| peer.name);
            let times = ["Ours"].into_iter().chain(names());
            let times = times.map(|name| format!("{name}, ms"));
            print_row(
                "Kernel",
                times.chain(names().map(|name| format!("÷ {name}"))),
            );
            println!(
                "|------------|{}",
                "----------:|".repeat(1 + 2 * self.peers.len())
            );
        }
        let (ours, mut rest) = (times[0], times[1..].iter().copied());
        let fastest = |peer: &&Peer| (&mut rest).take(peer.builds.len()).fold(f64::MAX, f64::min);
        let theirs: Vec<f64> = self.peers.iter().map(fastest).collect();
        let ratios: Vec<f64> = theirs.iter().map(|theirs| ours / theirs).collect();
        let times = [ours].into_iter().chain(theirs);
        let times = times.map(|seconds| format!("{:.3}", 1e3 * seconds));
        print_row(
            kernel,
            times.chain(ratios.iter().map(|ratio| format!("{ratio:.2}"))),
        );
        self.ratios.push((kernel, ratios));
    }

    /// Prints the geometric mean and the worst of the ratios to each peer.
    pub fn summarise(&self) {
        let count = self.ratios.len();
        for (index, peer) in self.peers.iter().enumerate() {
            let ratios = self
                .ratios
                .iter()
                .map(|(name, ratios)| (name, ratios[index]));
            let Some((kernel, worst)) = ratios.clone().max_by(|a, b| a.1.total_cmp(&b.1)) else {
                return;
            };
            let mean = (ratios.map(|(_, ratio)| ratio.ln()).sum::<f64>() / count as f64).exp();
            let (mean, worst) = (
                verdict(mean, peer.targets[0]),
                verdict(worst, peer.targets[1]),
            );
            let gap = if index == 0 { "\n" } else { "" };
            println!(
                "{gap}- Against {}: mean of {count} {mean}; worst, {kernel}, {worst}",
                peer.name
            );
        }
    }
}

fn print_row(label: &str, cells: impl Iterator<Item = String>) {
    let cells: String = cells.map(|cell| format!(" {cell:>9} |")).collect();
    println!("| {label:10} |{cells}");
}
