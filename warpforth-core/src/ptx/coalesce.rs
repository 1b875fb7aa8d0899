//! Gives one register to values that flow into one another, if they are never live together.
//!
//! That removes the moves at branches and loops. The assembler often fails to, where the values
//! are also operands of vector or tensor-core instructions.

use std::collections::BTreeMap;

use super::select::Selection;
use crate::analysis::for_each_flow;
use crate::ir::{Def, Function, Region, Value};

/// For each value, the one whose register it uses.
pub(super) fn representatives(function: &Function, selection: &Selection) -> Vec<Value> {
    let mut flows = Vec::new();
    let mut is_joined = vec![false; function.value_count()];
    for_each_flow(function, &mut |target, source| {
        if target != source && matches!(function.def(source), Def::Pure(..) | Def::Opaque) {
            (is_joined[target.index()], is_joined[source.index()]) = (true, true);
            flows.push((target, source));
        }
    });
    let mut leaders: Vec<Value> = function.values().collect();
    if flows.is_empty() {
        return leaders;
    }

    let mut lives = Layout::of(function, selection, is_joined).lives();
    // Inner flows come later, run more often, and so choose first.
    for (target, source) in flows.into_iter().rev() {
        let mut pair = [target, source].map(|value| leader(&mut leaders, value));
        pair.sort_by_key(|value| lives[value.index()].len());
        let [small, large] = pair.map(Value::index);
        let is_shared = |(&start, &end)| overlaps(&lives[large], start, end);
        if small != large && !lives[small].iter().any(is_shared) {
            let absorbed = std::mem::take(&mut lives[small]);
            lives[large].extend(absorbed);
            leaders[small] = pair[1];
        }
    }
    for value in function.values() {
        leaders[value.index()] = leader(&mut leaders, value);
    }
    leaders
}

/// The value that stands for this one's set. The way there is shortened.
fn leader(leaders: &mut [Value], mut value: Value) -> Value {
    while leaders[value.index()].0 != value.0 {
        let above = leaders[value.index()];
        leaders[value.index()] = leaders[above.index()];
        value = above;
    }
    value
}

/// Where a value is live: disjoint spans of positions, from their starts to their ends, inclusive.
type Life = BTreeMap<u32, u32>;

fn overlaps(life: &Life, start: u32, end: u32) -> bool {
    life.range(..=end)
        .next_back()
        .is_some_and(|(_, &other_end)| other_end >= start)
}

/// A position, and the index of the region that it is in.
type Point = (u32, usize);

/// Where a region lies.
#[derive(Clone, Copy)]
struct Stretch {
    start: u32,
    end: u32,
    /// Just before the instruction that holds it.
    outside: Point,
    /// Whether it is a loop's body, all through which a value from outside must live.
    repeats: bool,
}

/// The function laid out in a line. An instruction reads at one position and writes at the next.
struct Layout<'a> {
    selection: &'a Selection,
    /// Whether each value takes part in a flow; no other needs a life.
    is_joined: Vec<bool>,
    position: u32,
    stretches: Vec<Stretch>,
    definitions: Vec<Point>,
    uses: Vec<(Value, Point)>,
}

impl<'a> Layout<'a> {
    fn of(function: &Function, selection: &'a Selection, is_joined: Vec<bool>) -> Layout<'a> {
        let definitions = vec![(0, 0); function.value_count()];
        let mut layout = Layout {
            selection,
            is_joined,
            position: 0,
            stretches: Vec::new(),
            definitions,
            uses: Vec::new(),
        };
        layout.region(&function.body, (0, 0), false);
        layout
    }

    fn region(&mut self, region: &Region, outside: Point, repeats: bool) {
        let index = self.stretches.len();
        let start = self.write(&region.params, index);
        self.stretches.push(Stretch {
            start,
            end: start,
            outside,
            repeats,
        });
        for inst in &region.insts {
            if self.selection.is_absorbed(inst) {
                continue;
            }
            let before = self.read(self.selection.operands(inst), index);
            for inner in &inst.regions {
                self.region(inner, (before, index), inst.op.is_loop());
            }
            self.write(&inst.results, index);
        }
        self.stretches[index].end = self.read(&region.exit.values, index);
    }

    fn read(&mut self, values: &[Value], region: usize) -> u32 {
        self.position += 1;
        for &value in values {
            if self.is_joined[value.index()] {
                self.uses.push((value, (self.position, region)));
            }
        }
        self.position
    }

    fn write(&mut self, values: &[Value], region: usize) -> u32 {
        self.position += 1;
        for value in values {
            self.definitions[value.index()] = (self.position, region);
        }
        self.position
    }

    /// Follows each use back to its definition, the latest use first.
    fn lives(self) -> Vec<Life> {
        let mut lives = vec![Life::new(); self.is_joined.len()];
        for &(value, (mut position, mut region)) in self.uses.iter().rev() {
            let life = &mut lives[value.index()];
            let (defined_at, home) = self.definitions[value.index()];
            while !overlaps(life, position, position) {
                let stretch = self.stretches[region];
                let start = if region == home {
                    defined_at
                } else {
                    stretch.start
                };
                let end = if region != home && stretch.repeats {
                    stretch.end
                } else {
                    position
                };
                // What was found inside this span is now part of it.
                while let Some((&inner, _)) = life.range(start..=end).next() {
                    life.remove(&inner);
                }
                life.insert(start, end);
                if region != home {
                    (position, region) = stretch.outside;
                }
            }
        }
        for (value, life) in lives.iter_mut().enumerate() {
            if self.is_joined[value] && life.is_empty() {
                life.insert(self.definitions[value].0, self.definitions[value].0);
            }
        }
        lives
    }
}
