//! Two-way branches.

use std::mem::take;

use super::paths::{self, Path, PathEnd};
use crate::ir::{Op, Region, Target, Type, Value};
use crate::limits;
use crate::lower::cell::Cell;
use crate::lower::lowerer::{Lowerer, Step};
use crate::syntax::If;
use crate::words::Operand;

impl<'a> Lowerer<'a> {
    pub fn if_else(&mut self, arms: &'a If) -> Step {
        let flag = self.take()?;
        self.lint(|check| check.operand(flag, Operand::Flag));
        if let Some(bits) = self.code.constant(flag) {
            self.note_missed_break(if bits == 0 {
                &arms.then
            } else {
                &arms.otherwise
            });
        }
        self.branch(
            flag,
            |this| this.scope(&arms.then),
            |this| this.scope(&arms.otherwise),
        )
    }

    pub fn branch(
        &mut self,
        flag: Cell,
        then: impl FnOnce(&mut Self) -> Step,
        otherwise: impl FnOnce(&mut Self) -> Step,
    ) -> Step {
        match self.code.constant(flag) {
            Some(0) => return otherwise(self),
            Some(_) => return then(self),
            None => self.locate(),
        }
        self.fuel.burn(limits::STEPS_PER_STRUCTURE);
        let condition = self.code.value(flag, Type::Bool);
        let fork = self.fork();

        self.control.branches += 1;
        let first = self.arm(true, then)?;
        self.state = fork.state.clone();
        let mut paths = [first, self.arm(false, otherwise)?];
        self.control.branches -= 1;

        if !paths.iter().all(|path| path.region.yields()) {
            self.one_sided_branch(condition, paths);
            return Ok(());
        }
        let may_be_constant = flag.is_poison() || self.is_guessed(flag);
        if may_be_constant && !paths[0].state.is_as_deep_as(&paths[1].state) {
            // The arms of a constant flag are free to differ, so this is not known to be an error.
            paths[1].state.epoch = self.control.next_epoch();
        }
        let carried = self.join(&mut paths, &fork)?;
        let regions = paths.into_iter().map(|path| path.region).collect();
        let results =
            self.code
                .ir
                .control(Op::If, vec![condition], regions, &paths::types(&carried));
        self.receive(&carried, results);
        Ok(())
    }

    fn arm(&mut self, truth: bool, run: impl FnOnce(&mut Self) -> Step) -> Step<Path> {
        self.code.ir.begin(&[]);
        run(self)?;
        Ok(Path {
            region: self.end_region(),
            state: take(&mut self.state),
            end: PathEnd::Arm(truth),
        })
    }

    /// Closes the current region as the code has ended it, and goes on as if reachable.
    pub(super) fn end_region(&mut self) -> Region {
        self.code
            .ir
            .end(self.control.exit.take().unwrap_or_default())
    }

    /// When one arm never gets to the end, the other can simply follow the branch.
    fn one_sided_branch(&mut self, condition: Value, [first, second]: [Path; 2]) {
        let (regions, rest) = match first.region.yields() {
            true => (vec![Region::default(), second.region], first),
            false => (vec![first.region, Region::default()], second),
        };
        self.code.ir.control(Op::If, vec![condition], regions, &[]);
        self.state = rest.state;
        self.splice(rest.region);
    }

    /// Goes on from the end of a region, whose code becomes part of the current one.
    pub(super) fn splice(&mut self, region: Region) {
        self.fuel.burn_for_scan(region.insts.len());
        self.control.exit =
            Some(self.code.ir.splice(region)).filter(|exit| exit.target != Target::Yield);
    }
}
