//! Counts what a campaign has covered, so that one that tests nothing cannot pass unseen.

use std::collections::BTreeMap;
use std::fmt;

use warpforth::Device;

use crate::case::Arguments;
use crate::oracle::Prediction;

/// How much a campaign has tested.
#[derive(Debug, Default)]
pub struct Tally {
    /// Programs that were compiled and launched.
    pub programs: u64,
    /// How many of them each device ran by its own means.
    pub programs_on: BTreeMap<String, u64>,
    /// Sets of arguments with which those ran.
    pub launches: u64,
    /// Those that had to fault.
    pub faulting: u64,
    /// Runs of an entry, by the device and the entry's symbol.
    pub runs: BTreeMap<String, u64>,
    /// Sets of arguments, or whole programs, that could not be judged, by the reason.
    pub set_aside: BTreeMap<&'static str, u64>,
}

impl Tally {
    pub(crate) fn count_program(&mut self, launches: &[(Arguments, Prediction)]) {
        let faulting = launches
            .iter()
            .filter(|(_, each)| !each.fault_lines.is_empty());
        self.programs += u64::from(!launches.is_empty());
        self.launches += launches.len() as u64;
        self.faulting += faulting.count() as u64;
    }

    pub(crate) fn count_run(&mut self, device: &Device, symbol: &str) {
        let run = format!("on {device} of `{symbol}`");
        *self.runs.entry(run).or_default() += 1;
    }

    pub(crate) fn set_aside(&mut self, why: &'static str) {
        *self.set_aside.entry(why).or_default() += 1;
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Tally {
            programs,
            programs_on,
            launches,
            faulting,
            runs,
            set_aside,
        } = self;
        write!(
            f,
            "{programs} programs, with {launches} sets of arguments of which {faulting} fault"
        )?;
        programs_on
            .iter()
            .try_for_each(|(device, count)| write!(f, "\n{count} programs on {device}"))?;
        runs.iter()
            .try_for_each(|(what, count)| write!(f, "\n{count} runs {what}"))?;
        set_aside
            .iter()
            .try_for_each(|(why, count)| write!(f, "\n{count} set aside: {why}"))
    }
}
