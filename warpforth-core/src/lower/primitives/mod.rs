//! Runs built-in words. `table` leads from each `CODE` word of the prelude to its method here.

mod atomic;
mod debug;
mod elements;
mod float;
mod hopper;
mod integer;
mod memory;
mod parts;
mod stack;
mod table;
mod tensor;
mod threads;
mod warpgroups;

use crate::ir::Type;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::lower::stack::State;
use crate::source::Span;
use crate::words::{Effect, Operand, Word, WordKind};
use table::{Action, action};

impl Lowerer<'_> {
    /// `site` is the node's own span, which in the prelude is not the current word's.
    pub fn builtin(&mut self, word: &'static Word, site: Span) -> Step {
        let effect = word.effect();
        let inputs = effect.inputs.len();
        self.need(inputs, Some(effect.text))?;
        let action = match word.kind {
            WordKind::Primitive => Some(action(word)),
            WordKind::Colon => None,
            WordKind::Syntax => {
                self.lose_stack();
                return Ok(());
            }
        };
        let (mark, fired) = (self.reporter.mark(), self.reporter.lints_fired);
        let is_spoiled = |state: &State| state.stack.top(inputs).iter().any(Cell::is_poison);
        // An access checks its own operands, since it can tell that they are swapped.
        let is_access = matches!(action, Some(Action::Access { .. }));
        if !effect.checked_inputs.is_empty() && !is_access && !is_spoiled(&self.state) {
            self.lint(|check| check.operands(word));
        }
        let base = self.state.stack.len() - inputs;
        let is_float = |&(position, wanted): &(usize, Operand)| {
            wanted == Operand::Float && self.state.stack[base + position].sort == Sort::Float
        };
        let has_float =
            self.reporter.lints_fired > fired && effect.checked_inputs.iter().any(is_float);
        let is_narrowed = self.works_in_f32(word) && !is_spoiled(&self.state);
        if is_narrowed {
            self.locate();
            self.change_width(&effect.inputs, Type::F32);
        }
        let result = match action {
            Some(Action::Shuffle(sources)) => return self.shuffle(inputs, sources),
            Some(&Action::ToReturns(count)) => return self.push_returns(count),
            _ if is_spoiled(&self.state) => return self.fail(effect, base),
            None => {
                self.locate();
                self.call_prelude(word, site)
                    .map(|()| self.mark_floats(effect))
            }
            Some(&Action::Access {
                element,
                is_store,
                is_shared,
            }) => {
                self.locate();
                self.access_word(element, is_store, is_shared)
            }
            Some(Action::Call(run)) => {
                self.locate();
                run(self, site)
            }
            Some(Action::Other(run)) => {
                self.locate();
                run(self)
            }
        };
        if is_narrowed {
            self.change_width(&effect.outputs, Type::F64);
        }
        match result {
            Err(Stop::Error(error)) => {
                // The error is the better account of any operand that a lint has found.
                self.reporter.go_back(mark);
                self.report(*error);
                self.fail(effect, base)
            }
            Ok(()) if self.reporter.lints_fired > fired && effect.is_fixed => {
                self.forget_sorts(effect.outputs.len());
                if has_float {
                    self.mark_floats(effect);
                }
                Ok(())
            }
            result => result,
        }
    }

    /// Leaves poison for a word's outputs.
    fn fail(&mut self, effect: &Effect, base: usize) -> Step {
        if !effect.is_fixed {
            self.lose_stack();
            return Ok(());
        }
        self.state.stack.truncate(base);
        effect
            .outputs
            .iter()
            .try_for_each(|_| self.push(self.poison()))
    }

    /// A prelude word may build a float from bits; its stack comment says what it is.
    fn mark_floats(&mut self, effect: &Effect) {
        let positions = (0..self.state.stack.len()).rev();
        for (position, item) in positions.zip(effect.outputs.iter().rev()) {
            if item.operand == Operand::Float {
                self.state.stack[position].sort = Sort::Float;
            }
        }
    }

    /// Little is known of what a word makes from the wrong operands, so no later word is blamed.
    fn forget_sorts(&mut self, outputs: usize) {
        let stack = &mut self.state.stack;
        for position in stack.len().saturating_sub(outputs)..stack.len() {
            if let Kind::Value(_) = stack[position].kind {
                stack[position].sort = Sort::Unknown;
            }
        }
    }
}
