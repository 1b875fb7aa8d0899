//! Picks the entry that runs a launch, and remembers it.
//!
//! The guard of an unrolled kernel has a thousand nodes, which take longer than the driver's launch.
//! Programs repeat their launches, so each answer is kept beside everything that it depends on.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry::{Occupied, Vacant};

use smallvec::SmallVec;
use warpforth_abi::{Assumption, Entry, KernelInfo, Node, Range, Source};

use super::explanation::{Explanation, PassedOver};
use super::layout::{Layout, Work};
use crate::backend::Limits;
use crate::error::Result;

/// Room for a kernel that every layer of a model calls with buffers of its own.
const MOST_REMEMBERED: usize = 1024;

/// Up to this many indices get a thread each if races are to show. A larger launch has threads
/// enough for most races, and tests the entry that a GPU would run.
const MOST_INDICES_APART: u64 = 1024;

/// Which entries a launch allows, and what they must cover.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Demand {
    pub work: Work,
    pub unchecked: bool,
    pub only_entry: Option<usize>,
    /// Whether the device looks for races, which it cannot see among the indices of one thread.
    pub show_races: bool,
}

impl Demand {
    /// Whether an entry is one of those that the launch chooses among.
    fn considers(&self, index: usize, entry: &Entry, limits: &Limits) -> bool {
        (entry.safe || self.unchecked)
            && (entry.private || limits.public_entries)
            && self.only_entry.is_none_or(|only| only == index)
    }

    fn would_hide_races(&self, entry: &Entry) -> bool {
        let is_small =
            matches!(self.work, Work::Indices([w, h, d]) if w * h * d <= MOST_INDICES_APART);
        let shares_threads = entry
            .tiling
            .is_some_and(|tiling| tiling.tile != tiling.block);
        self.only_entry.is_none() && self.show_races && is_small && shares_threads
    }
}

/// What rules an entry out.
enum Refusal<'a> {
    HidesRaces,
    GridTooLarge,
    Assumes(&'a Assumption),
}

/// An entry that may run a launch.
pub(crate) struct Choice {
    pub entry: usize,
    pub layout: Layout,
    pub derived: Vec<u32>,
}

/// Chooses among the entries of one kernel, for one device.
pub(crate) struct Chooser {
    /// The slots that some guard reads.
    inputs: Vec<usize>,
    /// For each entry that loops over tiles, how many blocks are worth starting.
    most_blocks: Vec<Option<u32>>,
    /// Emptied when it is full.
    remembered: BTreeMap<Key, Choice>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Key {
    inputs: SmallVec<[i64; 16]>,
    demand: Demand,
}

impl Chooser {
    /// `resident_blocks(entry, threads)` tells how many blocks of an entry fill the device.
    pub fn new(
        info: &KernelInfo,
        resident_blocks: impl Fn(usize, u32) -> Result<u32>,
    ) -> Result<Self> {
        let most_blocks = |(index, entry): (usize, &Entry)| {
            let strided = entry.tiling.filter(|tiling| tiling.strided);
            let threads = strided.map(|tiling| tiling.block[0] * tiling.block[1]);
            let block = info
                .signature
                .geometry
                .block(None)
                .filter(|_| info.is_persistent);
            let cluster = info.cluster.unwrap_or(1);
            (threads.or(block.map(|block| block.iter().product())))
                .map(|threads| Ok(resident_blocks(index, threads)? / cluster * cluster))
                .transpose()
        };
        let most_blocks = info.entries.iter().enumerate().map(most_blocks);
        let nodes = info.entries.iter().flat_map(|entry| &entry.guard.nodes);
        let mut inputs: Vec<_> = nodes
            .filter_map(|node| match node {
                Node::Launch(Source::Slot(slot)) => Some(*slot as usize),
                _ => None,
            })
            .collect();
        inputs.sort_unstable();
        inputs.dedup();
        Ok(Self {
            inputs,
            most_blocks: most_blocks.collect::<Result<_>>()?,
            remembered: BTreeMap::new(),
        })
    }

    /// The first entry that is allowed, fits the device, and whose guard holds.
    pub fn choose(
        &mut self,
        info: &KernelInfo,
        limits: &Limits,
        demand: Demand,
        slots: &[i64],
    ) -> Option<&Choice> {
        let inputs = self.inputs.iter().map(|&slot| slots[slot]).collect();
        if self.remembered.len() == MOST_REMEMBERED {
            self.remembered.clear();
        }
        Some(match self.remembered.entry(Key { inputs, demand }) {
            Occupied(known) => known.into_mut(),
            Vacant(new) => new.insert(work_out(
                info,
                &self.most_blocks,
                limits,
                demand,
                slots,
                |_, _| {},
            )?),
        })
    }

    /// What rules out the first entry that a launch cannot take.
    pub fn first_refusal(
        &self,
        info: &KernelInfo,
        limits: &Limits,
        demand: Demand,
        slots: &[i64],
    ) -> Option<PassedOver> {
        let mut first = None;
        let note =
            |entry: &Entry, refusal: Refusal| _ = first.get_or_insert(refusal.describe(entry));
        work_out(info, &self.most_blocks, limits, demand, slots, note);
        first
    }

    /// What [`choose`](Self::choose) would take, and why.
    pub fn explain(
        &self,
        info: &KernelInfo,
        limits: &Limits,
        demand: Demand,
        slots: &[i64],
    ) -> Option<Explanation> {
        let mut passed_over = Vec::new();
        let note = |entry: &Entry, refusal: Refusal| passed_over.push(refusal.describe(entry));
        let choice = work_out(info, &self.most_blocks, limits, demand, slots, note)?;
        Some(Explanation {
            variant: &[],
            entry: Some(info.entries[choice.entry].symbol.clone()),
            passed_over,
            padded: Vec::new(),
        })
    }
}

impl Refusal<'_> {
    fn describe(self, entry: &Entry) -> PassedOver {
        let (reason, line) = match self {
            Self::HidesRaces => (
                "the sanitizer gives each index of a small launch a thread".into(),
                None,
            ),
            Self::GridTooLarge => ("its grid would be too large for the device".into(), None),
            Self::Assumes(Assumption { claim, file, line }) => (
                format!("it assumes that {claim}"),
                Some((file.clone(), *line)),
            ),
        };
        PassedOver {
            entry: entry.symbol.clone(),
            reason,
            line,
        }
    }
}

fn work_out(
    info: &KernelInfo,
    most_blocks: &[Option<u32>],
    limits: &Limits,
    demand: Demand,
    slots: &[i64],
    mut refused: impl FnMut(&Entry, Refusal),
) -> Option<Choice> {
    let mut ranges: Vec<Range> = Vec::new();
    for (index, entry) in info.entries.iter().enumerate() {
        if !demand.considers(index, entry, limits) {
            continue;
        }
        let Some(layout) = demand.work.layout(entry, most_blocks[index], limits) else {
            refused(entry, Refusal::GridTooLarge);
            continue;
        };
        match (entry.guard).test(slots, layout.grid, layout.block, &mut ranges) {
            Err(assumption) => refused(entry, Refusal::Assumes(assumption)),
            Ok(()) if demand.would_hide_races(entry) => refused(entry, Refusal::HidesRaces),
            Ok(()) => {
                let derived = entry.derived.iter().map(|derived| derived.value(&ranges));
                return Some(Choice {
                    entry: index,
                    layout,
                    derived: derived.collect(),
                });
            }
        }
    }
    None
}
