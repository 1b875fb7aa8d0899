//! A plain stack interpreter, written from the language's description. It uses nothing of the
//! compiler's, and runs one thread at a time.
//!
//! It also judges whether the language says what a launch does. One that races, or looks at the
//! bits of an address or a NaN, is set aside, so neither the generator nor the shrinker has to
//! avoid these perfectly.

mod access;
mod atomics;
mod bits;
mod code;
mod element;
mod floats;
mod header;
mod inexact;
mod integers;
mod launch;
mod machine;
mod memory;
mod modes;
mod packed;
mod reduce;
mod registers;
mod stack;
mod team;
#[cfg(test)]
mod tests;

pub(crate) use element::Element;
pub(crate) use header::{Declaration, Header, Role};
use launch::World;
pub(crate) use memory::{Array, MARGIN, little_endian};

use crate::case::Arguments;

/// A program that the interpreter has read.
pub(crate) struct Oracle {
    pub header: Header,
    code: code::Code,
}

impl Oracle {
    pub fn new(source: &str) -> Step<Oracle> {
        let header = Header::read(source)?;
        Ok(Oracle {
            code: code::compile(source, &header)?,
            header,
        })
    }

    /// What a safe launch must do. A fault is part of the prediction, and never the error.
    pub fn predict(&self, arguments: &Arguments) -> Step<Prediction> {
        launch::run(&self.header, &self.code, arguments)
    }
}

#[derive(Debug)]
pub(crate) struct Prediction {
    /// The memory of each declaration before the launch. A scalar is an array of one element.
    pub before: Vec<Array>,
    /// The same afterwards, if no thread faults.
    pub after: Vec<Array>,
    /// Each line on which a thread can be the first to fault.
    pub fault_lines: Vec<u32>,
    /// Whether the threads met, so that one that goes ahead may fault on a later line still.
    pub threads_met: bool,
    /// Whether the result rests on float behaviour that Vulkan does not promise.
    pub needs_ieee: bool,
}

/// Why a thread cannot go on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    Fault,
    /// The language does not say what happens, or it would take too long to find out.
    Unspecified(&'static str),
    /// The text is not a program.
    Malformed(String),
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

fn unspecified<T>(why: &'static str) -> Step<T> {
    Err(Stop::Unspecified(why))
}

fn malformed<T>(why: impl Into<String>) -> Step<T> {
    Err(Stop::Malformed(why.into()))
}
