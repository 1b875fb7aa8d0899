//! Runs and defines the program's own names.

use super::Binding;
use crate::diagnostic::{Diagnostic, quote};
use crate::lower::cell::Cell;
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::source::Span;
use crate::syntax::{Entity, EntryId, Literal, Meaning, Name};
use crate::words::Operand;

impl Lowerer<'_> {
    pub fn name(&mut self, name: Name, site: Span) -> Step {
        match self.input.dictionary.resolve(name) {
            Meaning::Builtin(word) => self.builtin(word, site),
            Meaning::Number(literal) => self.literal(literal),
            Meaning::Entry(id) => self.entry(id, site),
            Meaning::Unknown if self.input.is_alone() => Err(Stop::NeedsKernel),
            Meaning::Unknown => {
                self.lose_stack();
                Ok(())
            }
        }
    }

    pub(super) fn entry(&mut self, id: EntryId, site: Span) -> Step {
        let origin = self.calls.word;
        match &self.input.dictionary.entry(id).entity {
            Entity::Colon(body) => self.call_definition(id, body, site),
            Entity::Constant(literal) => self.literal(*literal),
            Entity::Type(element) => self.literal(Literal::Integer(element.size().into())),
            _ if self.input.is_alone() => Err(Stop::NeedsKernel),
            &Entity::Field(action) => {
                self.field_word(&self.input.dictionary.entry(id).name, action)
            }
            Entity::Invalid => {
                self.lose_stack();
                Ok(())
            }
            _ => match self.names[id] {
                Binding::Fixed(cell) => self.push(Cell { origin, ..cell }),
                Binding::Variable(position) => {
                    self.names.read.insert(position);
                    self.push(Cell {
                        origin,
                        ..self.state.variables[position]
                    })
                }
                Binding::None => self.push(self.poison()),
                Binding::Pending { .. } => Err(self.used_too_early(id)),
            },
        }
    }

    pub fn define(&mut self, id: EntryId) -> Step {
        if self.input.is_alone() {
            return Err(Stop::NeedsKernel);
        }
        let (cell, entry) = (self.take()?, self.input.dictionary.entry(id));
        self.names[id] = match (self.names[id], &entry.entity) {
            (_, &Entity::Allotted { first_bytes }) => {
                self.names[id] = Binding::None;
                if cell.is_poison() {
                    return Ok(());
                }
                self.lint(|check| check.operand(cell, Operand::Integer));
                let bytes = self.checker().expect_constant(cell, "a number of bytes")?;
                if bytes < 0 || bytes == 0 && first_bytes == 0 {
                    return Err(self
                        .checker()
                        .operand_error(cell, "needs a positive number of bytes")
                        .into());
                }
                self.allot(&entry.name, bytes.saturating_add(first_bytes))?
            }
            (
                Binding::Pending {
                    variable: Some(position),
                },
                _,
            ) => {
                self.state.variables[position] = cell;
                Binding::Variable(position)
            }
            _ => Binding::Fixed(cell),
        };
        Ok(())
    }

    pub(super) fn used_too_early(&self, id: EntryId) -> Stop {
        let entry = self.input.dictionary.entry(id);
        let message = format!("{} is used before it has a value", quote(&entry.name));
        Diagnostic::error(self.calls.word, message)
            .label(entry.span, "the kernel computes it only when it gets here")
            .into()
    }
}
