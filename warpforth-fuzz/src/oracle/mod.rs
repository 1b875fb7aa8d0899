//! A plain stack interpreter, written from the language's description. It uses nothing of the
//! compiler's, and runs one thread at a time.
//!
//! It also judges whether the language says what a launch does. One that races, or looks at the
//! bits of an address or a NaN, is set aside, so neither the generator nor the shrinker has to
//! avoid these perfectly.

mod access;
mod atomics;
mod bits;
mod compile;
mod element;
mod floats;
mod header;
mod inexact;
mod integers;
mod launch;
mod machine;
mod memory;
mod modes;
mod op;
mod packed;
mod reduce;
mod registers;
mod stack;
mod state;
mod stop;
mod team;
#[cfg(test)]
mod tests;

pub(crate) use element::Element;
pub(crate) use header::{Declaration, Header, Role};
pub(crate) use launch::Prediction;
pub(crate) use memory::{Array, MARGIN, little_endian};
pub(crate) use stop::{Step, Stop};
use stop::{malformed, unspecified};

use crate::case::Arguments;

/// A program that the interpreter has read.
pub(crate) struct Oracle {
    pub header: Header,
    code: op::Code,
}

impl Oracle {
    pub fn new(source: &str) -> Step<Oracle> {
        let header = Header::read(source)?;
        Ok(Oracle {
            code: compile::compile(source, &header)?,
            header,
        })
    }

    /// What a safe launch must do. A fault is part of the prediction, and never the error.
    pub fn predict(&self, arguments: &Arguments) -> Step<Prediction> {
        launch::run(&self.header, &self.code, arguments)
    }
}
