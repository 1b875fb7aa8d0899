//! A few seconds of each fuzzer, and the programs in `found` that once went wrong.
//!
//! `WARPFORTH_FUZZ_SECONDS` makes each fuzzer run on for that long.

mod large_arrays;

use std::path::Path;
use std::time::{Duration, Instant};

use warpforth::Device;
use warpforth_fuzz::{
    Campaign, Case, Language, Setting, Slip, TextFuzzer, Verdict, Watchdog, plant_slip, replay,
    shrink,
};

#[test]
fn random_programs_agree_with_the_interpreter() {
    let (mut campaign, watchdog) = (Campaign::new(None), Watchdog::start());

    for seed in seeds(10) {
        if let Err(failure) = watchdog.watch(seed, || campaign.test(seed)) {
            panic!("seed {seed} fails:\n{}", shrink(*failure));
        }
    }
    let runs: u64 = campaign.tally.runs.values().sum();
    assert!(runs >= 100, "{}", campaign.tally);
}

#[test]
fn an_integer_for_a_float_is_refused_or_harmless() {
    let mut refused = 0;
    for seed in seeds(200) {
        match plant_slip(seed) {
            Slip::Missed(source) => panic!("the slip of seed {seed} changes a result:\n{source}"),
            outcome => refused += u32::from(outcome == Slip::Refused),
        }
    }
    assert!(refused >= 40, "only {refused} slips were refused");
}

#[test]
fn damaged_forth_causes_no_panic() {
    damage(Language::Forth);
}

#[test]
fn damaged_ir_causes_no_panic() {
    damage(Language::Ir);
}

#[test]
fn programs_that_once_differed_agree() {
    let (folder, device) = (
        Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/found"),
        Device::cpu(),
    );
    for path in folder
        .read_dir()
        .unwrap()
        .map(|entry| entry.unwrap().path())
    {
        let case: Case = std::fs::read_to_string(&path).unwrap().parse().unwrap();
        for setting in Setting::each_level_and_pass() {
            match replay(&case, &setting, &device) {
                Verdict::Agrees => {}
                Verdict::SetAside(why) => panic!("{} is set aside: {why}", path.display()),
                Verdict::Fails(failure) => panic!("{} fails:\n{failure}", path.display()),
            }
        }
    }
}

fn damage(language: Language) {
    let (fuzzer, watchdog) = (TextFuzzer::new(language), Watchdog::start());
    let mut accepted = 0;
    for seed in seeds(300) {
        match watchdog.watch(seed, || fuzzer.test(seed)) {
            Ok(is_accepted) => accepted += u32::from(is_accepted),
            Err(finding) => panic!("seed {seed}: {}", fuzzer.shrink(finding)),
        }
    }
    assert!(accepted >= 3, "only {accepted} inputs got past the parser");
}

fn seeds(least: u64) -> impl Iterator<Item = u64> {
    let seconds = std::env::var("WARPFORTH_FUZZ_SECONDS").map_or(0, |text| text.parse().unwrap());
    let end = Instant::now() + Duration::from_secs(seconds);
    (0..).take_while(move |&seed| seed < least || Instant::now() < end)
}
