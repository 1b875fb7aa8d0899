//! Records the stack around each word of one file.

use std::collections::BTreeMap;

use crate::ide::{Stack, Stacks};
use crate::source::Span;

/// By the offset at which a word starts: the calls that first led there, and the stack.
type Records = BTreeMap<u32, (u64, Stack)>;

/// The stacks so far. A definition keeps those of its first call, and a loop those of its last run.
pub(crate) struct StackListing {
    file: u32,
    before: Records,
    after: Records,
}

pub(super) enum Side {
    Before,
    After,
}

impl StackListing {
    pub fn of(file: u32) -> StackListing {
        StackListing {
            file,
            before: Records::new(),
            after: Records::new(),
        }
    }

    /// Records the stack on one side of a word, as reached by the calls that `context` stands for.
    pub(super) fn record(
        &mut self,
        side: Side,
        word: Span,
        context: u64,
        stack: impl FnOnce() -> Stack,
    ) {
        let records = match side {
            Side::Before => &mut self.before,
            Side::After => &mut self.after,
        };
        if word.file == self.file
            && records
                .get(&word.start)
                .is_none_or(|first| first.0 == context)
        {
            records.insert(word.start, (context, stack()));
        }
    }

    pub fn finish(self) -> Stacks {
        let stacks = |records: Records| {
            let records = records.into_iter();
            records.map(|(offset, (_, stack))| (offset as usize, stack))
        };
        Stacks {
            before: stacks(self.before).collect(),
            after: stacks(self.after).collect(),
        }
    }
}
