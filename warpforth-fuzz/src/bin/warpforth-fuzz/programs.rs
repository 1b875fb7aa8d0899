//! `programs`, `show` and `replay`.

use std::collections::HashSet;
use std::path::PathBuf;

use clap::Args;
use warpforth::Device;
use warpforth_fuzz::{
    Campaign, Case, Setting, Verdict, generated_cases, other_passes, replay, shrink,
};

use crate::Result;
use crate::seeds::Seeds;

#[derive(Args)]
pub struct Programs {
    #[command(flatten)]
    seeds: Seeds,

    /// In how many ways to compile each program, of levels 0 to 3 and level 3 less some passes
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u8).range(1..=5))]
    ways: u8,

    /// A device to use beside the CPU device, such as `native`, `vulkan` or `cuda:0`
    #[arg(long)]
    device: Option<String>,

    /// Run one program in this many on that device
    #[arg(long, default_value_t = 1, value_parser = clap::value_parser!(u64).range(1..))]
    share: u64,
}

impl Programs {
    /// Shrinks and prints the first failure of each symptom.
    pub fn run(self) -> Result {
        let other = self.device.as_deref().map(Device::open).transpose()?;
        let mut campaign = Campaign::new(other.map(|device| (device, self.share)));
        campaign.ways = self.ways.into();
        let mut symptoms = HashSet::new();
        let outcome = self.seeds.run(
            |seed| campaign.test(seed),
            |seed, failure| {
                println!("\\ Seed {seed} fails with {}", failure.symptom());
                if symptoms.insert(failure.symptom().to_owned()) {
                    println!("{}\n", shrink(*failure));
                }
            },
        );
        println!("{}", campaign.tally);
        outcome
    }
}

pub fn show(seed: u64) -> Result {
    let cases = generated_cases(seed);
    let Some(case) = cases.first() else {
        return Err("no launch of this program has a prediction".into());
    };
    print!("{case}");
    Ok(())
}

#[derive(Args)]
pub struct Replay {
    /// A program as `show` prints it, or as a failure does
    file: PathBuf,

    /// The optimisation level
    #[arg(short = 'O', default_value_t = 3)]
    level: u8,

    /// Passes to leave out
    #[arg(long, value_delimiter = ',')]
    disable: Vec<String>,

    /// The only passes to run
    #[arg(long, value_delimiter = ',', conflicts_with = "disable")]
    only: Option<Vec<String>>,

    /// The device to run on
    #[arg(long, default_value = "cpu")]
    device: String,

    /// Shrink the program if it fails
    #[arg(long)]
    shrink: bool,
}

impl Replay {
    pub fn run(self) -> Result {
        let case: Case = std::fs::read_to_string(&self.file)?.parse()?;
        let setting = Setting {
            level: self.level,
            disabled: self.only.map_or(self.disable, |only| other_passes(&only)),
        };
        match replay(&case, &setting, &Device::open(&self.device)?) {
            Verdict::Agrees => Ok(()),
            Verdict::SetAside(why) => {
                Err(format!("the interpreter predicts nothing: {why}").into())
            }
            Verdict::Fails(mut failure) => {
                if self.shrink {
                    *failure = shrink(*failure);
                }
                println!("{failure}");
                Err("the program fails".into())
            }
        }
    }
}
