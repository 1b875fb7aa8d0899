//! Where paths meet: checks their depths, and passes on the cells in which they differ.

use std::mem::{swap, take};

use super::paths::{Carried, Fork, Path};
use crate::diagnostic::Diagnostic;
use crate::ir::Value;
use crate::limits;
use crate::lower::cell::{Cell, Sort};
use crate::lower::emit::Shape;
use crate::lower::lowerer::{Lowerer, Step};

impl Lowerer<'_> {
    pub(super) fn fork(&self) -> Fork {
        Fork {
            mark: self.code.mark(),
            state: self.state.clone(),
        }
    }

    /// Gives each path's exit its values, and makes the first path's state the current one. The
    /// caller must then `receive` the results.
    pub(super) fn join(&mut self, paths: &mut [Path], fork: &Fork) -> Step<Vec<Carried>> {
        let depths = || paths.iter().map(|path| path.state.stack.len());
        let kept = depths().min().unwrap_or(0);
        let is_ragged = self.code.stack_array.is_some() && depths().any(|depth| depth > kept);
        if is_ragged {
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
            let meet = |model, &cell| self.mixtures.meet(&self.code, model, cell);
            let mut model = meeting.iter().fold(meeting[0], meet);
            // The paths' depths differ, so the cells that meet at the top may be unrelated. An
            // integer that meets a float there is no mistake for a lint to report.
            if is_ragged
                && position >= paths[0].state.len() - kept
                && meeting.iter().any(|cell| cell.sort != model.sort)
            {
                model.sort = Sort::Unknown;
            }
            match self.code.shape_of(&meeting, fork.mark) {
                Some(shape) => carried.push(Carried {
                    position,
                    shape,
                    model,
                }),
                None if meeting.iter().all(|cell| cell.sort == meeting[0].sort) => {}
                None => paths[0].state[position] = model,
            }
        }

        if !carried.is_empty() {
            for path in &mut *paths {
                path.region.exit.values = self.on_path(path, |this| this.pass(&carried));
            }
        }
        self.state = take(&mut paths[0].state);
        self.control.exit = None;
        Ok(carried)
    }

    /// The positions, in order, of the cells that some path has changed since the fork.
    fn changed_positions(&mut self, paths: &[Path], fork: &Fork) -> Step<Vec<usize>> {
        let mut positions = Vec::new();
        // Comparing a path with the one before it finds the same positions as comparing it with the
        // fork, and is cheaper, since neighbouring paths share more of their cells.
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
            let error = Diagnostic::error(self.calls.word, message);
            return Err(self.limit(error.help("keep the data in a `\\! private` array")));
        }
        self.spend(cells * ways)?;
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
            let error = self
                .checker()
                .unequal_depths([&paths[0], &paths[odd_one]], depth);
            match self.calls.in_prelude() {
                true => self.report(error),
                false => self.report_even_if_guessing(error),
            }
        }
        // The shorter return stacks are padded with poison, so that a later `R>` adds no error.
        let returns = paths
            .iter()
            .map(|path| path.state.returns.len())
            .max()
            .unwrap_or(0);
        let (epoch, poison) = (self.control.next_epoch(), self.poison());
        for Path { state, .. } in paths {
            state.stack.clear();
            self.fuel.burn(returns - state.returns.len());
            state
                .returns
                .extend(&vec![poison; returns - state.returns.len()]);
            (state.is_lost, state.epoch) = (true, epoch);
        }
    }

    /// Adds code to the end of a path.
    fn on_path<T>(&mut self, path: &mut Path, add: impl FnOnce(&mut Self) -> T) -> T {
        let exit = take(&mut path.region.exit);
        self.code.ir.resume(take(&mut path.region));
        swap(&mut self.state, &mut path.state);
        let result = add(self);
        swap(&mut self.state, &mut path.state);
        path.region = self.code.ir.end(exit);
        result
    }

    /// The values that carry some of the current cells.
    pub(super) fn pass(&mut self, carried: &[Carried]) -> Vec<Value> {
        let mut values = Vec::new();
        for each in carried {
            self.code
                .flatten(self.state[each.position], each.shape, &mut values);
        }
        values
    }

    /// Replaces some of the current cells by those that these values carry.
    pub(super) fn receive(&mut self, carried: &[Carried], values: Vec<Value>) {
        let mut values = values.into_iter();
        for each in carried {
            let old = self.state[each.position];
            let kind = self.code.rebuild(each.shape, old, &mut values);
            self.state[each.position] = match each.shape {
                _ if old.is_poison() => old,
                Shape::Token => self.cell(kind, Sort::Unknown),
                _ => Cell { kind, ..each.model },
            };
        }
    }
}
