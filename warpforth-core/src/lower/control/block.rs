//! Blocks, and the breaks that leave them or a loop.

use std::mem::take;

use super::paths::{self, Break, OpenLabel, Path, PathEnd};
use crate::diagnostic::Diagnostic;
use crate::ir::{Exit, Op, Region, Target, Value};
use crate::limits;
use crate::lower::lowerer::{Lowerer, Step};
use crate::syntax::{self, Label, Node};

impl Lowerer<'_> {
    /// Runs code that may break to `label`.
    pub fn block(&mut self, label: Label, run: impl FnOnce(&mut Self) -> Step) -> Step {
        self.open_label(label)?;
        self.code.ir.begin(&[]);
        self.inside(run)?;
        let region = self.end_region();
        let (open, mut paths) = self.close_label();

        if paths.is_empty() {
            self.splice(region);
            return Ok(());
        }
        if paths.len() == 1 && region.exit.target == Target::Break(open.ir) {
            self.splice(region);
            self.control.exit = None;
            self.state = take(&mut paths[0].state);
            return Ok(());
        }
        let region = match region.yields() {
            true => {
                self.state
                    .variables
                    .truncate(open.fork.state.variables.len());
                paths.push(Path {
                    state: take(&mut self.state),
                    region,
                    end: PathEnd::End,
                });
                None
            }
            false => Some(region),
        };
        self.leave(Op::Block(open.ir), Vec::new(), region, &open, paths)
    }

    /// Adds a block or a loop that these paths leave. Its region is given, or is that of a path.
    pub(super) fn leave(
        &mut self,
        op: Op,
        args: Vec<Value>,
        mut region: Option<Region>,
        open: &OpenLabel,
        mut paths: Vec<Path>,
    ) -> Step {
        let carried = self.join(&mut paths, &open.fork)?;
        for path in paths {
            match path.end {
                PathEnd::Break(each) => self.control.patches[each.patch] = path.region,
                _ => region = Some(path.region),
            }
        }
        let results = self.code.ir.control(
            op,
            args,
            region.into_iter().collect(),
            &paths::types(&carried),
        );
        self.receive(&carried, results);
        Ok(())
    }

    pub(super) fn open_label(&mut self, label: Label) -> Step {
        if self.control.labels.len() > limits::NESTING {
            return Err(self.limit(Diagnostic::too_deeply_nested(self.calls.word)));
        }
        let open = OpenLabel {
            label,
            ir: self.code.ir.label(),
            fork: self.fork(),
            breaks: self.control.breaks.len(),
            missed: None,
        };
        self.control.labels.push(open);
        Ok(())
    }

    /// Ends the innermost label, and gives the breaks to it.
    pub(super) fn close_label(&mut self) -> (OpenLabel, Vec<Path>) {
        let open = self.control.labels.pop().expect("a label is open");
        let position = self.control.labels.len();
        self.fuel
            .burn_for_scan(self.control.breaks.len() - open.breaks);
        let is_own =
            |path: &mut Path| matches!(path.end, PathEnd::Break(each) if each.label == position);
        let paths = self
            .control
            .breaks
            .extract_if(open.breaks.., is_own)
            .collect();
        (open, paths)
    }

    pub fn break_to(&mut self, label: Label) -> Step {
        let Some(position) = self
            .control
            .labels
            .iter()
            .rposition(|open| open.label == label)
        else {
            // The structure is outside the code being evaluated, or had an error.
            self.lose_stack();
            return Ok(());
        };
        let open = &self.control.labels[position];
        let mut state = take(&mut self.state);
        state.variables.truncate(open.fork.state.variables.len());
        if label == Label::EXIT && self.calls.is_outermost() {
            state.stack.clear();
            state.returns.clear();
        }

        let target = open.ir;
        self.fuel.burn(limits::STEPS_PER_STRUCTURE);
        let patch = self.control.patches.len();
        self.control.patches.push(Region::default());
        let end = PathEnd::Break(Break {
            word: self.calls.word,
            label: position,
            patch,
        });
        self.control.breaks.push(Path {
            state,
            region: Region::default(),
            end,
        });
        self.control.exit = Some(Exit::breaking(target, vec![Value(patch as u32)]));
        Ok(())
    }

    /// Remembers the state where a constant flag skips a way out of the innermost label.
    pub(super) fn note_missed_break(&mut self, skipped: &[Node]) {
        if let [
            Node {
                op: syntax::Op::Break(label),
                ..
            },
        ] = skipped
            && let Some(open @ OpenLabel { missed: None, .. }) = self.control.labels.last_mut()
            && open.label == *label
        {
            let mut state = self.state.clone();
            state.variables.truncate(open.fork.state.variables.len());
            open.missed = Some(state);
        }
    }
}
