//! Passes that a build script adds.
//!
//! A pass never sees the IR, which is free to change. It sees a list of operations, each tied to
//! a word of the source, and changes a kernel only by putting Forth text in a word's place. The
//! compilation then starts again, so a replacement is checked like any other code.

pub(crate) mod operations;
mod schedule;
mod view;

use std::fmt;
use std::sync::Arc;

pub(crate) use schedule::Schedule;
pub use view::{KernelView, Operation, OperationKind};

/// When a pass runs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Stage {
    /// On the words as written: those of the body, and of each definition that it can reach.
    Early,
    /// On the operations that inlining has made, before any is optimised.
    AfterInlining,
    /// On what the optimiser leaves in the version that a safe launch prefers.
    Last,
}

/// A function that is given each kernel at some stage.
#[derive(Clone)]
pub struct UserPass {
    name: String,
    stage: Stage,
    run: Arc<dyn Fn(&mut KernelView) + Send + Sync>,
}

impl UserPass {
    /// A pass whose warnings bear `name`, which `\! allow` and the disabling of passes take too.
    pub fn new(
        name: &str,
        stage: Stage,
        run: impl Fn(&mut KernelView) + Send + Sync + 'static,
    ) -> UserPass {
        UserPass {
            name: name.into(),
            stage,
            run: Arc::new(run),
        }
    }

    pub(crate) fn name(&self) -> &str {
        &self.name
    }
}

impl fmt::Debug for UserPass {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "UserPass({:?}, {:?})", self.name, self.stage)
    }
}
