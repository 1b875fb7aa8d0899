//! Inlines definitions, each in a frame of its own, and says what the names in them mean.

mod assign;
mod bindings;
mod frames;
mod locals;
mod names;
mod ptx;
mod tokens;

use crate::diagnostic::{Diagnostic, count};
use crate::hash::mix;
use crate::limits;
use crate::lower::listing::Side;
use crate::lower::lowerer::{Lowerer, Step};
use crate::source::Span;
use crate::syntax::{Body, EntryId, Label, Node, prelude_body};
use crate::words::Word;
use frames::Frame;

pub(super) use bindings::{Binding, Names};
pub(super) use frames::{CallStack, site_key};

impl<'a> Lowerer<'a> {
    pub fn call_definition(&mut self, id: EntryId, body: &'a Body, site: Span) -> Step {
        self.locate();
        if let Some(is_called) = self.names.is_called.get_mut(id.index()) {
            *is_called = true;
        }
        let name = &self.input.dictionary.entry(id).name;
        self.fuel.burn_for_scan(name.len());
        let frame = Frame {
            name: Some(self.code.text(name)),
            ..self.calls.new_frame(body)
        };
        self.call(frame, site)
    }

    pub fn call_prelude(&mut self, word: &'static Word, site: Span) -> Step {
        let frame = Frame {
            is_prelude: true,
            is_checked: !word.is_exact && self.calls.frame().is_checked,
            is_exact: word.is_exact,
            ..self.calls.new_frame(prelude_body(word))
        };
        self.call(frame, site)
    }

    /// `site` is the calling node's own span, which in the prelude is not the current word's.
    fn call(&mut self, frame: Frame<'a>, site: Span) -> Step {
        match &frame.body.ptx {
            Some((template, _)) => self.call_ptx(template, frame, site),
            None => self.inline(frame, site),
        }
    }

    fn inline(&mut self, mut frame: Frame<'a>, site: Span) -> Step {
        if self.calls.frames.len() > limits::CALL_DEPTH {
            let message = format!("calls are nested past the limit of {}", limits::CALL_DEPTH);
            let error = Diagnostic::error(self.calls.word, message);
            return Err(
                self.limit(error.help("every call is inlined, so a word cannot run itself"))
            );
        }
        frame.depth = self.state.stack.len();
        frame.returns = self.state.returns.len();
        frame.caller = Some(self.code.ir.loc);
        let (body, is_prelude) = (frame.body, frame.is_prelude);
        let (epoch, variables) = (self.state.epoch, self.state.variables.len());
        let outer_lowest = std::mem::replace(&mut self.calls.lowest, frame.depth);
        let outer_context = self.calls.context;
        self.calls.context = mix(mix(outer_context, site_key(site)), site_key(body.opening));

        self.inside(|this| {
            this.calls.frames.push(frame);
            if !is_prelude {
                this.calls.word = body.opening;
                this.list_stack(Side::After, body.opening);
            }
            match body.exits {
                true => this.block(Label::EXIT, |this| this.nodes(&body.nodes))?,
                false => this.nodes(&body.nodes)?,
            }
            if this.control.exit.is_none() && !is_prelude {
                this.finish_call(body, this.state.epoch == epoch);
            }
            this.calls.frames.pop();
            Ok(())
        })?;

        self.state.variables.truncate(variables);
        self.calls.lowest = self.calls.lowest.min(outer_lowest);
        self.calls.context = outer_context;
        Ok(())
    }

    /// `is_depth_known` is false if an error has made the depth on entry meaningless.
    fn finish_call(&mut self, body: &Body, is_depth_known: bool) {
        self.list_stack(Side::After, body.closing);
        let returns = self.calls.frame().returns;
        if self.state.returns.len() > returns && is_depth_known {
            let left = self.state.returns.above(returns);
            let message = format!(
                "this definition leaves {} on the return stack",
                count(left.len(), "cell")
            );
            self.report(
                Diagnostic::error(body.closing, message)
                    .label(left[0].origin, "this is never taken back with `R>`"),
            );
        }
        self.state.returns.truncate(returns);
        if is_depth_known
            && self.code.stack_array.is_none()
            && let Some(warning) = self.checker().broken_promise()
        {
            self.report_even_if_guessing(warning);
        }
    }

    /// Runs the inside of a control structure, whose locals end with it.
    pub fn scope(&mut self, nodes: &'a [Node]) -> Step {
        self.control.nesting += 1;
        if self.control.nesting > limits::NESTING {
            return Err(self.limit(Diagnostic::too_deeply_nested(self.calls.word)));
        }
        let frame = self.calls.frame();
        let (locals, discarded) = (frame.locals.len(), frame.discarded.len());
        let variables = self.state.variables.len();
        self.inside(|this| {
            if !this.calls.in_prelude() {
                this.list_stack(Side::After, this.calls.word);
            }
            this.nodes(nodes)
        })?;
        if self.control.exit.is_none() && self.calls.frame().discarded.len() > discarded {
            let error = Diagnostic::error(self.calls.word, "this code runs on after `UNLOOP`");
            self.report(error.help("follow `UNLOOP` with `EXIT`, or use `LEAVE`"));
        }
        let frame = self.calls.frame_mut();
        if frame.discarded.len() > discarded {
            frame
                .indices
                .extend(frame.discarded.drain(discarded..).rev());
        }
        frame.locals.truncate(locals);
        self.state.variables.truncate(variables);
        self.control.nesting -= 1;
        Ok(())
    }
}
