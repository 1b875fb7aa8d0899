//! Checks the definitions that no kernel calls against their own stack comments.
//!
//! Their inputs are unknown, and might be constants or tokens that would make anything right. So
//! only what the comment plainly contradicts is reported.

use super::calls::Names;
use super::cell::{Cell, Kind, Sort};
use super::fuel::Work;
use super::input::{Input, Purpose, SPARE_CELLS};
use super::listing::StackListing;
use super::lowerer::{Lowerer, Step};
use crate::declare::Declarations;
use crate::diagnostic::Diagnostic;
use crate::ir::Type;
use crate::source::Source;
use crate::syntax::{Body, Dictionary, Entity, EntryId};
use crate::words;

/// This is a courtesy, so it quietly stops after this many words.
const STEPS: u64 = 50_000;

/// `is_called` tells for each entry whether a kernel has run it.
pub(crate) fn check_uncalled(
    dictionary: &Dictionary,
    sources: &[Source],
    is_called: Vec<bool>,
    listing: Option<&mut StackListing>,
) -> Vec<Diagnostic> {
    let declarations = Declarations::default();
    let input = Input {
        dictionary,
        declarations: &declarations,
        sources,
        purpose: Purpose::Uncalled,
        keeps_names: false,
    };
    let mut lowerer = Lowerer::new(
        input,
        Work {
            steps: STEPS,
            ..Work::KERNEL
        },
    );
    lowerer.names = Names::new(is_called);
    lowerer.listing = listing;

    // From the last, so that one run covers a definition and all that it calls.
    for (index, entry) in dictionary.entries().iter().enumerate().rev() {
        if let Entity::Colon(body) = &entry.entity
            && !lowerer.names.is_called[index]
            && !words::is_library(sources[entry.span.file as usize].name())
            && lowerer.try_definition(EntryId(index as u32), body).is_err()
        {
            break;
        }
    }
    lowerer.reporter.finish()
}

impl<'a> Lowerer<'a> {
    fn try_definition(&mut self, id: EntryId, body: &'a Body) -> Step {
        let Some(promise) = body.promise else {
            return Ok(());
        };
        (self.state, self.control.exit) = (Default::default(), None);
        self.calls.move_to(body.opening);
        self.calls.enter_outermost(body);
        for value in self
            .code
            .unknown_values(&vec![Type::I64; promise.inputs + SPARE_CELLS])
        {
            self.push(Cell {
                kind: Kind::Value(value),
                origin: promise.span,
                sort: Sort::Unknown,
            })?;
        }
        self.call_definition(id, body, body.opening)
    }

    /// Whether a flag is a bare input of an uncalled definition, which a caller may make constant.
    pub fn is_guessed(&self, flag: Cell) -> bool {
        self.input.is_guessing()
            && self.calls.frames[0]
                .body
                .promise
                .is_some_and(|promise| promise.span == flag.origin)
    }
}
