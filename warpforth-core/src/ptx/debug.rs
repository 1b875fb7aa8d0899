//! Line information, for profilers and sanitizers.

use std::fmt::Write;

use super::debug_tables::number;
use super::line_to;
use super::names::escaped;
use super::writer::Writer;
use crate::ir::{Inst, Loc, Location};
use crate::options::DebugInfo;

/// Calls beyond this many, counted from the innermost, are left out of a location.
const MOST_FRAMES: usize = 16;

impl Writer<'_> {
    /// Says that the next instructions come from `loc`.
    pub fn locate(&mut self, loc: Loc) {
        if self.debug.level == DebugInfo::None || self.current_loc == Some(loc) {
            return;
        }
        self.current_loc = Some(loc);
        let frames = if self.debug.level == DebugInfo::Full {
            MOST_FRAMES
        } else {
            1
        };
        self.write_location(self.kernel.location(loc), frames);
    }

    /// Writes a location after those of its callers, as PTX requires.
    fn write_location(&mut self, location: &Location, frames: usize) {
        let kernel = self.kernel;
        let call = location
            .caller
            .zip(location.definition)
            .filter(|_| frames > 1);
        if let Some((caller, _)) = call {
            self.write_location(kernel.location(caller), frames - 1);
        }
        self.text.push_str("\t.loc ");
        self.write_position(location);
        if let Some((caller, definition)) = call {
            let name = number(&mut self.debug.definitions, kernel.text(definition));
            let _ = write!(self.text, ", function_name $word{name}, inlined_at ");
            self.write_position(kernel.location(caller));
        }
        self.text.push('\n');
    }

    fn write_position(&mut self, location: &Location) {
        let name = self
            .kernel
            .files
            .get(location.file as usize)
            .map_or("", String::as_str);
        let file = number(&mut self.debug.files, name);
        let _ = write!(self.text, "{file} {} {}", location.line, location.column);
    }

    /// Notes which locals an instruction's results stand for.
    pub fn name_locals(&mut self, inst: &Inst) {
        if self.locals.is_empty() {
            return;
        }
        for &result in &inst.results {
            let mut next = self.locals.partition_point(|&(value, _)| value < result);
            while let Some(&(_, name)) = self.locals.get(next).filter(|local| local.0 == result) {
                let (name, register) = (escaped(self.kernel.text(name)), self.operand(result));
                line_to!(self.text, "\t// local `{name}` is {register}");
                next += 1;
            }
        }
    }
}
