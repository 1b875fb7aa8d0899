//! The lints that need only a kernel's finished IR, and so run once, outside any loop's fixpoint.

mod addresses;
mod barriers;
mod results;
mod waits;

use super::input::Input;
use super::report::Reporter;
use crate::diagnostic::{Diagnostic, Lint, quote, trace_calls};
use crate::ir::{Function, Kernel, Loc, Value};
use crate::source::Span;

pub(super) struct Audit<'a> {
    pub input: Input<'a>,
    pub kernel: &'a Kernel,
    pub function: &'a Function,
}

impl Audit<'_> {
    /// `uniform` is the emitter's list, and `leftover` the origin of a number that the body left.
    pub fn run(&self, uniform: &[Value], leftover: Option<Span>, reporter: &mut Reporter) {
        self.addresses(reporter);
        self.nan_tests(reporter);
        self.plain_waits(reporter);
        self.barriers(uniform, reporter);
        self.unused_work(leftover, reporter);
    }

    fn span(&self, loc: Loc) -> Span {
        let location = self.kernel.location(loc);
        Span {
            file: location.file,
            start: location.bytes.start,
            end: location.bytes.end,
        }
    }

    /// Reports what `make` says, given the word at a location and its text in quotes.
    fn report(
        &self,
        lint: Lint,
        loc: Loc,
        reporter: &mut Reporter,
        make: impl FnOnce(Span, String) -> Diagnostic,
    ) {
        let span = self.span(loc);
        if self.input.declarations.allows(lint.name()) || reporter.has_spoken_of(span) {
            return;
        }
        let caller = |loc: &Loc| self.kernel.location(*loc).caller;
        let calls = std::iter::successors(caller(&loc), caller);
        let calls: Vec<Span> = calls.map(|loc| self.span(loc)).collect();
        reporter.add(
            trace_calls(make(span, quote(self.input.text(span))), &calls),
            None,
        );
    }
}
