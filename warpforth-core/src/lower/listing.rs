//! Records the stack around each word of one file.

use std::collections::BTreeMap;

use super::check::CELLS_SHOWN;
use super::lowerer::Lowerer;
use super::uncalled::SPARE_CELLS;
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

impl StackListing {
    pub fn of(file: u32) -> StackListing {
        StackListing {
            file,
            before: Records::new(),
            after: Records::new(),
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

impl Lowerer<'_> {
    /// Records the stack as that before a word, if a listing is wanted.
    pub fn list_stack_before(&mut self, word: Span) {
        self.record_stack(word, |listing| &mut listing.before);
    }

    /// Records the stack as that after a word, if a listing is wanted.
    pub fn list_stack(&mut self, word: Span) {
        self.record_stack(word, |listing| &mut listing.after);
    }

    fn record_stack(&mut self, word: Span, side: fn(&mut StackListing) -> &mut Records) {
        let Some(listing) = self.listing.take_if(|listing| listing.file == word.file) else {
            return;
        };
        let records = side(listing);
        let first_context = records.get(&word.start).map(|record| record.0);
        if first_context.is_none_or(|context| context == self.calls.context) {
            records.insert(word.start, (self.calls.context, self.listed_stack()));
        }
        self.listing = Some(listing);
    }

    fn listed_stack(&self) -> Stack {
        let (cells, is_lost) = (&self.state.stack, self.state.is_lost);
        let made_up = match self.input.is_guessing() && !is_lost {
            true => SPARE_CELLS,
            false => 0,
        };
        let depth = cells.len().saturating_sub(made_up);
        let top = cells.top(depth.min(CELLS_SHOWN));
        Stack {
            top: top
                .iter()
                .map(|&cell| self.checker().short_name(cell))
                .collect(),
            deeper: (!is_lost).then_some(depth - top.len()),
        }
    }
}
