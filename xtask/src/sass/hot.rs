//! Finds the instructions that a thread runs when it does a full share of the work.
//!
//! A candidate is a path without repeats: from the entry to an exit, or once round an innermost
//! loop that holds a marker. The hot path is the one that, in this order,
//!
//! 1. has the fewest cold instructions, so it is no slow case and reports no fault. An inner loop is
//!    cold, and so is a branch's arm that holds one and does no work;
//! 2. does the most work, so it is no early exit or remainder loop;
//! 3. does it with the fewest markers, so it is the vector code and not the scalar tail;
//! 4. is the longest, so a branch that might skip work earns nothing.
//!
//! A predicated instruction counts, since it is issued either way.

use std::cmp::Reverse;

use anyhow::{Context, Result, ensure};
use warpforth_bench::{Hot, Region};

use super::listing::Instruction;

/// A way through the code.
#[derive(Clone, Debug)]
pub struct Path {
    /// Indices into the listing, in the order that they run.
    pub instructions: Vec<usize>,
    /// The sum of its markers' work.
    pub work: u32,
    score: Score,
}

/// The hot path of a listing.
pub fn find(code: &[Instruction], hot: Hot) -> Result<Path> {
    let graph = Graph::new(code, hot.markers)?;
    let candidates: Vec<Path> = match hot.region {
        Region::Kernel => {
            let best = graph.best_from(0);
            let exits = (0..code.len()).filter(|&index| code[index].flow().exits);
            exits.filter_map(|exit| trace(&best, exit)).collect()
        }
        Region::Loop => {
            let mut trips = graph.trips();
            trips.retain(|trip| trip.work > 0);
            let heads: Vec<usize> = trips.iter().map(|trip| trip.instructions[0]).collect();
            trips.retain(|trip| {
                !trip.instructions[1..]
                    .iter()
                    .any(|index| heads.contains(index))
            });
            trips
        }
    };
    let path = candidates
        .into_iter()
        .filter(|path| path.work > 0)
        .max_by_key(|path| path.score);
    let path = path.with_context(|| format!("no hot path holds {}", hot.markers.join(" or ")))?;

    // A loop's instructions would count once, however often they ran.
    let inner = if hot.region == Region::Loop {
        &path.instructions[1..]
    } else {
        &path.instructions
    };
    let looped = graph
        .back_edges
        .iter()
        .find(|(_, head)| inner.contains(head));
    ensure!(
        looped.is_none(),
        "the hot path runs through a loop, whose trips cannot be counted"
    );
    Ok(path)
}

/// The criteria, in order; more is better. Each is a sum over the path's instructions.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
struct Score {
    cold: Reverse<u32>,
    work: u32,
    markers: Reverse<u32>,
    length: u32,
}

/// For each instruction that can be reached, the best score there and the instruction before it.
type Best = Vec<Option<(Score, Option<usize>)>>;

/// The flow between instructions, with each loop's way back set apart.
struct Graph<'a> {
    code: &'a [Instruction],
    markers: &'a [&'a str],
    forward: Vec<Vec<usize>>,
    /// From a loop's end to its head.
    back_edges: Vec<(usize, usize)>,
    /// Every instruction stands after all that can follow it.
    postorder: Vec<usize>,
}

impl<'a> Graph<'a> {
    fn new(code: &'a [Instruction], markers: &'a [&'a str]) -> Result<Self> {
        #[derive(Clone, Copy)]
        enum Visit {
            Unseen,
            Open,
            Done,
        }

        ensure!(!code.is_empty(), "the listing has no instructions");
        let forward = vec![Vec::new(); code.len()];
        let mut graph = Self {
            code,
            markers,
            forward,
            back_edges: Vec::new(),
            postorder: Vec::new(),
        };
        let mut visits = vec![Visit::Unseen; code.len()];
        visits[0] = Visit::Open;
        let mut open = vec![(0, successors(code, 0))];
        while let Some((from, pending)) = open.last_mut() {
            let from = *from;
            let Some(to) = pending.pop() else {
                visits[from] = Visit::Done;
                graph.postorder.push(from);
                open.pop();
                continue;
            };
            match visits[to] {
                Visit::Open => graph.back_edges.push((from, to)),
                Visit::Done => graph.forward[from].push(to),
                Visit::Unseen => {
                    graph.forward[from].push(to);
                    visits[to] = Visit::Open;
                    open.push((to, successors(code, to)));
                }
            }
        }
        Ok(graph)
    }

    /// The best trip round each loop.
    fn trips(&self) -> Vec<Path> {
        self.back_edges
            .iter()
            .filter_map(|&(end, head)| trace(&self.best_from(head), end))
            .collect()
    }

    fn best_from(&self, start: usize) -> Best {
        let mut best: Best = vec![None; self.code.len()];
        best[start] = Some((self.extend(Score::default(), start), None));
        for &from in self.postorder.iter().rev() {
            let Some((score, _)) = best[from] else {
                continue;
            };
            for &to in &self.forward[from] {
                best[to] = best[to].max(Some((self.extend(score, to), Some(from))));
            }
        }
        best
    }

    /// Whether the instruction before this one can skip a stretch that has a loop and no marker.
    fn begins_slow_arm(&self, index: usize) -> bool {
        let Some(&[next, end]) = index
            .checked_sub(1)
            .map(|at| successors(self.code, at))
            .as_deref()
        else {
            return false;
        };
        let is_marker = |at: usize| self.markers.contains(&self.code[at].opcode());
        let is_inside = |&(from, head): &(usize, usize)| next <= head && from < end;
        self.back_edges.iter().any(is_inside) && !(next..end).any(is_marker)
    }

    fn extend(&self, score: Score, index: usize) -> Score {
        let instruction = &self.code[index];
        let is_head = |&(_, head): &(usize, usize)| head == index;
        let enters_loop = score.length > 0 && self.back_edges.iter().any(is_head);
        let is_cold = instruction.is_cold() || enters_loop || self.begins_slow_arm(index);
        let is_marker = self.markers.contains(&instruction.opcode());
        Score {
            cold: Reverse(score.cold.0 + u32::from(is_cold)),
            work: score.work + if is_marker { instruction.work() } else { 0 },
            markers: Reverse(score.markers.0 + u32::from(is_marker)),
            length: score.length + 1,
        }
    }
}

fn successors(code: &[Instruction], index: usize) -> Vec<usize> {
    let flow = code[index].flow();
    let next = Some(index + 1).filter(|&next| flow.falls_through && next < code.len());
    let position = |address| {
        code.binary_search_by_key(&address, |each| each.address)
            .ok()
    };
    next.into_iter()
        .chain(flow.jumps_to.and_then(position))
        .collect()
}

/// The best path that ends at `end`, if any does.
fn trace(best: &Best, end: usize) -> Option<Path> {
    let (score, _) = best[end]?;
    let backwards = std::iter::successors(Some(end), |&index| best[index]?.1);
    let mut instructions: Vec<usize> = backwards.collect();
    instructions.reverse();
    Some(Path {
        instructions,
        work: score.work,
        score,
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The hot path and its work. An instruction's address is its index.
    fn search(region: Region, lines: &[&str]) -> Result<(Vec<usize>, u32)> {
        let instruction = |(address, text): (u32, &&str)| Instruction {
            address,
            text: text.to_string(),
        };
        let code: Vec<_> = (0..).zip(lines).map(instruction).collect();
        let path = find(
            &code,
            Hot {
                region,
                markers: &["STG"],
                per_unit: 4,
                unit: "element",
            },
        )?;
        Ok((path.instructions, path.work))
    }

    #[test]
    fn the_vector_code_beats_an_early_exit_and_a_scalar_tail() {
        let code = [
            "@P0 EXIT",
            "@P1 BRA 0x5",
            "STG.E",
            "STG.E",
            "EXIT",
            "STG.E.64",
            "EXIT",
        ];
        assert_eq!(
            search(Region::Kernel, &code).unwrap(),
            (vec![0, 1, 5, 6], 8)
        );
    }

    #[test]
    fn a_branch_that_skips_work_earns_nothing() {
        let code = ["@P0 BRA 0x3", "FMUL", "FADD", "STG.E", "EXIT"];
        assert_eq!(
            search(Region::Kernel, &code).unwrap(),
            (vec![0, 1, 2, 3, 4], 4)
        );
    }

    #[test]
    fn slow_cases_and_fault_reports_are_cold() {
        let code = [
            "@P0 BRA 0x3",
            "CALL.REL.NOINC 0x40",
            "BRA 0x4",
            "MUFU.RCP",
            "STG.E",
            "@!P1 EXIT",
            "ATOMG.E.CAS",
            "STG.E.64",
            "EXIT",
        ];
        assert_eq!(
            search(Region::Kernel, &code).unwrap(),
            (vec![0, 3, 4, 5], 4)
        );
    }

    #[test]
    fn the_unrolled_inner_loop_beats_its_remainder_and_the_outer_loop() {
        let code = [
            "MOV",
            "STG.E",
            "STG.E",
            "@P0 BRA 0x1",
            "STG.E",
            "@P1 BRA 0x4",
            "@P2 BRA 0x0",
            "EXIT",
        ];
        assert_eq!(search(Region::Loop, &code).unwrap(), (vec![1, 2, 3], 8));
    }

    #[test]
    fn an_arm_with_a_loop_is_cold_even_if_the_loop_can_be_skipped() {
        let code = [
            "@P0 BRA 0x5",
            "FMUL",
            "@P1 BRA 0x5",
            "FADD",
            "@P2 BRA 0x3",
            "STG.E",
            "EXIT",
        ];
        assert_eq!(search(Region::Kernel, &code).unwrap(), (vec![0, 5, 6], 4));
    }

    #[test]
    fn code_that_stands_out_of_line_is_no_loop() {
        let code = ["@P0 BRA 0x3", "STG.E", "EXIT", "FADD", "BRA 0x1"];
        assert_eq!(
            search(Region::Kernel, &code).unwrap(),
            (vec![0, 3, 4, 1, 2], 4)
        );
    }

    #[test]
    fn what_cannot_be_counted_is_an_error() {
        assert!(search(Region::Kernel, &["FADD", "@P0 BRA 0x0", "STG.E", "EXIT"]).is_err());
        assert!(search(Region::Loop, &["STG.E", "EXIT"]).is_err());
    }
}
