//! Where paths meet: checks their depths, and passes on the cells in which they differ.

use std::mem::{swap, take};

use super::shape::{Mark, Shape};
use crate::ir::{Region, Type, Value};
use crate::limits;
use crate::lower::lowerer::{Lowerer, Step};
use crate::lower::stack::{Cell, Hint, Kind, State};
use crate::source::Span;

/// Where paths that will meet again began.
pub(super) struct Fork {
    mark: Mark,
    pub state: State,
}

/// One way into a join.
pub(crate) struct Path {
    pub state: State,
    /// The code at its end, to which the join adds conversions and the values passed.
    pub region: Region,
    pub end: PathEnd,
}

#[derive(Clone, Copy)]
pub(crate) enum PathEnd {
    /// The arm of a branch that runs when the flag has this truth.
    Arm(bool),
    /// The end of a block.
    End,
    Break(Break),
}

#[derive(Clone, Copy)]
pub(crate) struct Break {
    pub word: Span,
    /// The position of its label among the open ones.
    pub label: usize,
    /// Where its region goes in the lowerer's patches.
    pub patch: usize,
    /// The branch that sends only some of a block's threads this way.
    pub split: Option<Span>,
}

/// A cell that is passed along.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Carried {
    pub position: usize,
    pub shape: Shape,
    pub hint: Hint,
}

pub(super) fn types(carried: &[Carried]) -> Vec<Type> {
    carried
        .iter()
        .flat_map(|each| each.shape.types())
        .copied()
        .collect()
}

impl Lowerer<'_> {
    pub(super) fn fork(&self) -> Fork {
        Fork {
            mark: self.mark(),
            state: self.state.clone(),
        }
    }

    /// Gives each path's exit its values, and makes the first path's state the current one. The
    /// caller must then `receive` the results.
    pub(super) fn join(&mut self, paths: &mut [Path], fork: &Fork) -> Step<Vec<Carried>> {
        if self.stack_place.is_some() {
            let kept = paths
                .iter()
                .map(|path| path.state.stack.len())
                .min()
                .unwrap_or(0);
            paths
                .iter_mut()
                .for_each(|path| self.on_path(path, |this| this.spill(kept)));
        }
        self.reconcile(paths, fork.state.stack.len());

        let mut carried = Vec::new();
        let mut meeting = Vec::new();
        for position in self.changed_positions(paths, fork)? {
            meeting.clear();
            meeting.extend(paths.iter().map(|path| path.state[position]));
            if let Some(shape) = self.shape_of(&meeting, fork.mark) {
                carried.push(Carried {
                    position,
                    shape,
                    hint: self.common_hint(&meeting),
                });
            }
        }

        if !carried.is_empty() {
            for path in &mut *paths {
                path.region.exit.values = self.on_path(path, |this| this.pass(&carried));
            }
        }
        self.state = take(&mut paths[0].state);
        self.exit = None;
        Ok(carried)
    }

    /// The positions, in order, of the cells that some path has changed since the fork.
    fn changed_positions(&mut self, paths: &[Path], fork: &Fork) -> Step<Vec<usize>> {
        let mut positions = Vec::new();
        // Each path is most like the one before it.
        let mut earlier = &fork.state;
        for path in paths {
            path.state.changes_from(earlier, &mut positions);
            earlier = &path.state;
        }
        positions.sort();
        positions.dedup();

        let (cells, ways) = (positions.len(), paths.len());
        if cells.saturating_mul(ways) > limits::OPERATIONS {
            let message = format!(
                "passing {cells} cells along each of {ways} ways out goes past the limit of {} \
                 operations",
                limits::OPERATIONS
            );
            return Err(self.limit(message, "keep the data in a `\\! private` array"));
        }
        self.spend((cells * ways) as u64)?;
        Ok(positions)
    }

    /// Reports unequal depths, and in any case leaves the paths equally deep.
    fn reconcile(&mut self, paths: &mut [Path], depth: usize) {
        let first = &paths[0].state;
        let is_one_epoch = paths.iter().all(|path| path.state.epoch == first.epoch);
        let odd_one = paths
            .iter()
            .position(|path| !path.state.is_as_deep_as(first));
        if is_one_epoch && odd_one.is_none() {
            return;
        }
        if let Some(odd_one) = odd_one.filter(|_| is_one_epoch) {
            self.report_unequal_depths([&paths[0], &paths[odd_one]], depth);
        }
        let returns = paths
            .iter()
            .map(|path| path.state.returns.len())
            .min()
            .unwrap_or(0);
        let epoch = self.next_serial();
        for Path { state, .. } in paths {
            state.stack.clear();
            state.returns.truncate(returns);
            (state.is_lost, state.epoch) = (true, epoch);
        }
    }

    /// Zero is as much a float as an integer, so it agrees with any sort.
    pub(super) fn common_hint(&self, cells: &[Cell]) -> Hint {
        let hints = cells
            .iter()
            .filter(|&&cell| self.constant(cell) != Some(0))
            .map(|cell| cell.hint);
        hints.reduce(Hint::meet).unwrap_or(cells[0].hint)
    }

    /// Adds code to the end of a path.
    fn on_path<T>(&mut self, path: &mut Path, add: impl FnOnce(&mut Self) -> T) -> T {
        let exit = take(&mut path.region.exit);
        self.ir.resume(take(&mut path.region));
        swap(&mut self.state, &mut path.state);
        let result = add(self);
        swap(&mut self.state, &mut path.state);
        path.region = self.ir.end(exit);
        result
    }

    /// The values that carry some of the current cells.
    pub(super) fn pass(&mut self, carried: &[Carried]) -> Vec<Value> {
        let mut values = Vec::new();
        for each in carried {
            let cell = self.state[each.position];
            self.flatten(cell, each.shape, &mut values);
        }
        values
    }

    /// Replaces some of the current cells by those that these values carry.
    pub(super) fn receive(&mut self, carried: &[Carried], values: Vec<Value>, varies: bool) {
        let mut values = values.into_iter();
        for each in carried {
            let old = self.state[each.position];
            let rebuilt = self.rebuild(each.shape, old, &mut values);
            let kind = if old.kind == Kind::Poison {
                old.kind
            } else {
                rebuilt
            };
            let origin = if each.shape == Shape::Token {
                self.word
            } else {
                old.origin
            };
            let hint = Hint {
                varies: each.hint.varies || varies,
                column: None,
                ..each.hint
            };
            self.state[each.position] = Cell { kind, origin, hint };
        }
    }
}
