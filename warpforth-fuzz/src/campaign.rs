//! Tests the program of one seed after another, and counts what that covered.

use std::collections::BTreeSet;

use fastrand::Rng;
use warpforth::Device;

use crate::case::{Arguments, Case};
use crate::compare::{Compiled, Trial, can_judge};
use crate::failure::Failure;
use crate::generate::{self, Program};
use crate::oracle::{Oracle, Prediction, Stop};
use crate::setting::{Setting, other_passes};
use crate::tally::Tally;

/// Launches of each program.
const LAUNCHES: usize = 3;

/// Arguments tried in the search for those launches.
const ATTEMPTS: usize = 6;

/// Tests programs on the CPU device, and a share of them on another.
pub struct Campaign {
    cpu: Device,
    /// The other device, and of how many programs it gets one.
    other: Option<(Device, u64)>,
    /// In how many of five ways each program is compiled: at each level, and with passes left out.
    pub ways: usize,
    /// What has been tested so far.
    pub tally: Tally,
}

impl Campaign {
    /// A campaign that runs one program in so many on another device too.
    pub fn new(other: Option<(Device, u64)>) -> Campaign {
        Campaign {
            cpu: Device::cpu(),
            other,
            ways: 5,
            tally: Tally::default(),
        }
    }

    /// Tests a seed's program.
    pub fn test(&mut self, seed: u64) -> Result<(), Box<Failure>> {
        let program = generate::program(seed);
        let (oracle, launches) = predict(&program, seed, &mut self.tally);
        let Some((first_arguments, _)) = launches.first() else {
            return Ok(());
        };
        let (devices, mut used) = (self.devices(seed), BTreeSet::new());
        for setting in self.settings(seed) {
            let failure = |arguments: &Arguments, device, mismatch| {
                let case = program.case(arguments.clone());
                Failure::new(case, &setting, device, mismatch)
            };
            let compiled = match Compiled::new(&program.source, &setting, &devices) {
                Ok(compiled) => compiled,
                Err(mismatch) if mismatch.is_foreseen_fault() => {
                    self.tally.set_aside("the compiler refuses a certain fault");
                    return Ok(());
                }
                Err(mismatch) => return Err(failure(first_arguments, &self.cpu, mismatch)),
            };
            for (arguments, prediction) in &launches {
                let trial = Trial {
                    header: &oracle.header,
                    arguments,
                    prediction,
                };
                for device in devices.iter().filter(|each| can_judge(each, prediction)) {
                    let symbols = trial.run(&compiled, device);
                    for symbol in symbols.map_err(|found| failure(arguments, device, found))? {
                        self.tally.count_run(device, symbol);
                        used.insert(device.to_string());
                    }
                }
            }
        }
        self.tally.count_program(&launches);
        for device in used {
            *self.tally.programs_on.entry(device).or_default() += 1;
        }
        Ok(())
    }

    fn devices(&self, seed: u64) -> Vec<Device> {
        match &self.other {
            Some((other, share)) if seed.is_multiple_of(*share) => {
                vec![self.cpu.clone(), other.clone()]
            }
            _ => vec![self.cpu.clone()],
        }
    }

    /// Some of the five ways. The highest level is one of any two, and half of single ones.
    fn settings(&self, seed: u64) -> Vec<Setting> {
        let mut rng = Rng::with_seed(seed.rotate_left(32));
        let count = if rng.bool() { 1 } else { rng.usize(2..7) };
        let disabled = rng.choose_multiple(other_passes(&[]), count);
        let mut settings = vec![Setting { level: 3, disabled }];
        settings.extend((0..3).map(Setting::at_level));
        rng.shuffle(&mut settings);
        settings.insert(rng.usize(..2), Setting::at_level(3));
        settings.truncate(self.ways);
        settings
    }
}

/// The cases that a campaign tests for a seed.
pub fn generated_cases(seed: u64) -> Vec<Case> {
    let program = generate::program(seed);
    let (_, launches) = predict(&program, seed, &mut Tally::default());
    let case = |(arguments, _)| program.case(arguments);
    launches.into_iter().map(case).collect()
}

/// Finds some launches whose outcome the language specifies.
fn predict(
    program: &Program,
    seed: u64,
    tally: &mut Tally,
) -> (Oracle, Vec<(Arguments, Prediction)>) {
    let ill_formed =
        |stop| -> ! { panic!("seed {seed} is ill formed: {stop:?}\n{}", program.source) };
    let oracle = Oracle::new(&program.source).unwrap_or_else(|stop| ill_formed(stop));
    let mut rng = Rng::with_seed(!seed);
    let attempts = (0..ATTEMPTS).filter_map(|_| {
        let arguments = generate::random_arguments(program, &oracle, &mut rng);
        match arguments.and_then(|arguments| Ok((oracle.predict(&arguments)?, arguments))) {
            Ok((prediction, arguments)) => Some((arguments, prediction)),
            Err(Stop::Unspecified(why)) => {
                tally.set_aside(why);
                None
            }
            Err(stop) => ill_formed(stop),
        }
    });
    let launches: Vec<_> = attempts.take(LAUNCHES).collect();
    (oracle, launches)
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A generator whose programs were all set aside, or all faulted, would pass every campaign.
    #[test]
    fn most_launches_have_a_prediction_and_some_fault() {
        let mut tally = Tally::default();
        for seed in 0..100 {
            let (_, launches) = predict(&generate::program(seed), seed, &mut tally);
            tally.count_program(&launches);
        }
        assert!(tally.programs >= 95, "{tally}");
        assert!(
            (tally.launches / 20..tally.launches / 3).contains(&tally.faulting),
            "{tally}"
        );
    }

    /// Each is one word, or several phrases with `&` between them that must be in one program.
    const RARE: &str = "PTX\", sm_120, ROTL, ROTR, ROTL32, ROTR32, BSWAP, BSWAP32, BREV, BREV32, \
        PRMT, DP4A, UDP4A, F16X2+, F16X2-, F16X2*, F16X2-FMA, BF16X2+, BF16X2-, BF16X2*, \
        BF16X2-FMA, MATCH-ANY, D+, D-, M+, FMOD, FHYPOT, FCBRT, FERFC, philox, ATOMIC@, ATOMIC!, \
        ATOMIC+ & BINS f16, ATOMIC+ & BINS bf16, IN-F32 & FEXP & float f64, STRICT-MATH, \
        FAST-MATH & FSQRT & float f32, WARP-NREDUCE, BLOCK-NREDUCE";

    #[test]
    fn rare_words_are_in_programs_that_have_a_prediction() {
        let mut missing: Vec<&str> = RARE.split(", ").collect();
        let mut seeds = 0..2000;
        while !missing.is_empty() {
            let seed = (seeds.next()).unwrap_or_else(|| panic!("never generated: {missing:?}"));
            let program = generate::program(seed);
            let text = program.source.replace(['\n', '['], " ");
            let has = |phrase: &str| text.contains(&format!(" {phrase} "));
            let is_here = |wanted: &&str| wanted.split(" & ").all(has);
            if missing.iter().any(is_here) && !generated_cases(seed).is_empty() {
                missing.retain(|wanted| !is_here(wanted));
            }
        }
    }
}
