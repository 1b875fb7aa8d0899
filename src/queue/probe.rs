//! Finds out whether a launch overwrites spoiled data.
//!
//! The compiler sees that only in simple kernels. For the others that never read an array, its
//! spoiled parts are filled with a pattern, and are good where the launch leaves none of it. An
//! element that is rightly equal to the pattern only stays spoiled.

use std::ops::Range;

use super::access::{Access, Home, Usage};
use super::state::Queue;
use crate::error::Result;

/// As a float of any size, an integer or an offset, this is an unlikely result.
const PATTERN: u8 = 0xA7;

/// The most that is copied at a time. It is a multiple of every element's size.
const PIECE: u64 = 1 << 20;

/// Spoiled ranges that hold the pattern, each with the size of its elements.
pub(super) struct Probe(Vec<(Range<u64>, usize)>);

impl Probe {
    /// Fills the spoiled data that a launch may overwrite. [`Queue::screen`] must have been called.
    pub fn plant(queue: &mut Queue, accesses: &[Access]) -> Result<Option<Self>> {
        let mut ranges = Vec::new();
        for access in accesses.iter().filter(|access| access.home != Home::Cudarc) {
            if let Usage::Write(size) = access.usage {
                let ledger = queue.ledger.lock();
                let parts = ledger.spoiled.within(access.range());
                let is_whole = |address: u64| address.is_multiple_of(size.into());
                let parts = parts.filter(|(part, _)| is_whole(part.start | part.end));
                ranges.extend(parts.map(|(part, _)| (part, usize::from(size))));
            }
        }
        for (range, _) in &ranges {
            for (address, bytes) in pieces(range) {
                queue.backend.write(address, &vec![PATTERN; bytes])?;
            }
        }
        Ok((!ranges.is_empty()).then_some(Self(ranges)))
    }

    /// After a launch that did not fail, clears each range up to the first element that still holds
    /// the pattern, and from the last.
    pub fn collect(self, queue: &mut Queue) -> Result<()> {
        for (range, size) in self.0 {
            let mut left: Option<Range<u64>> = None;
            for (address, bytes) in pieces(&range) {
                let mut piece = vec![0; bytes];
                queue.backend.read(address, &mut piece)?;
                let elements = (address..).step_by(size).zip(piece.chunks(size));
                for (at, _) in elements.filter(|(_, element)| **element == [PATTERN; 8][..size]) {
                    left = Some(left.map_or(at, |left| left.start)..at + size as u64);
                }
            }
            let left = left.unwrap_or(range.end..range.end);
            let spoiled = &mut queue.ledger.lock().spoiled;
            spoiled.clear(range.start..left.start);
            spoiled.clear(left.end..range.end);
        }
        Ok(())
    }
}

fn pieces(range: &Range<u64>) -> impl Iterator<Item = (u64, usize)> {
    let starts = range.clone().step_by(PIECE as usize);
    starts.map(|start| (start, PIECE.min(range.end - start) as usize))
}
