//! Errors about the stack's depth: underflow, and paths or trips that disagree.

use super::Checker;
use crate::diagnostic::{Diagnostic, Lint, count, quote};
use crate::lower::control::{Path, PathEnd};
use crate::lower::stack::State;
use crate::source::Span;

/// Marks an error that a stack in memory would cure, and says so.
pub(crate) fn suggest_dynamic_stack(error: Diagnostic, first_choice: &str) -> Diagnostic {
    let help =
        format!("{first_choice}, or declare `\\! stack dynamic` for a slower stack in memory");
    Diagnostic {
        needs_dynamic_stack: true,
        ..error.help(help)
    }
}

impl Checker<'_> {
    /// The error for a word that lacks cells, with the calls that led to it.
    pub fn underflow(&self, needed: usize, effect: Option<&str>) -> Diagnostic {
        self.short_call().unwrap_or_else(|| {
            let (word, stack) = (self.calls.word, &self.state.stack);
            let mut error = Diagnostic::error(word, self.lack(word, needed, stack.len()));
            if let Some(effect) = effect.filter(|_| !self.calls.in_prelude()) {
                error = error.label(word, format!("( {effect} )"));
            }
            if !stack.is_empty() {
                error = self
                    .label_origins(error, stack, 0)
                    .note(format!("the stack is {}", self.picture(stack)));
            }
            error.help = order_help(self.input.text(word)).map(String::from);
            self.calls.trace(error, false)
        })
    }

    /// The error for the outermost call that was given fewer cells than its definition states.
    fn short_call(&self) -> Option<Diagnostic> {
        let mut frames = self.calls.frames.iter().enumerate();
        frames.find_map(|(position, frame)| {
            let call = frame.call.filter(|_| !frame.is_prelude)?;
            let is_definition = self.input.text(frame.body.opening) == ":";
            let (inputs, statement) = frame.stated_inputs()?;
            (is_definition && frame.depth < inputs).then(|| {
                let error = Diagnostic::error(call, self.lack(call, inputs, frame.depth))
                    .label(statement, format!("this takes {}", count(inputs, "cell")));
                self.calls.trace_below(position, error, false)
            })
        })
    }

    fn lack(&self, word: Span, needed: usize, depth: usize) -> String {
        let held = match depth {
            0 => "is empty".into(),
            _ => format!("holds {depth}"),
        };
        let (word, needed) = (quote(self.input.text(word)), count(needed, "cell"));
        format!("stack underflow: {word} needs {needed}, but the stack {held}")
    }

    /// Checks a definition that has just run against its stack comment.
    pub fn broken_promise(&self) -> Option<Diagnostic> {
        let frame = self.calls.frame();
        let (promise, depth, stack) = (frame.body.promise?, frame.depth, &self.state.stack);
        let touched = depth - self.calls.lowest.min(depth);
        let is_kept =
            touched <= promise.inputs && stack.len() + promise.inputs == depth + promise.outputs;
        if is_kept || self.input.declarations.allows(Lint::StackComment.name()) {
            return None;
        }
        let inputs = touched.max(promise.inputs.min(depth));
        let outputs = stack.len() - (depth - inputs);
        let message = format!(
            "this definition takes {} and leaves {outputs}",
            count(inputs, "cell")
        );
        let promised = format!(
            "this says that it takes {} and leaves {}",
            promise.inputs, promise.outputs
        );
        let warning = Diagnostic::warning(Lint::StackComment, frame.body.closing, message)
            .label(promise.span, promised)
            .note(format!("it leaves {}", self.picture_of_top(stack, outputs)));
        Some(warning)
    }

    /// `depth` is the stack's where the structure began.
    pub fn unequal_depths(&self, paths: [&Path; 2], depth: usize) -> Diagnostic {
        if self.calls.in_prelude() {
            return self.bad_token_error();
        }
        let is_branch = matches!(paths[0].end, PathEnd::Arm(_));
        let returns_differ = paths[0].state.stack.len() == paths[1].state.stack.len();
        let which = if returns_differ {
            "return stack"
        } else {
            "stack"
        };
        let what = if is_branch {
            "the arms of this branch"
        } else {
            "the ways out of this code"
        };
        let mut error = Diagnostic::error(
            self.calls.word,
            format!("{what} leave different {which} depths"),
        );

        let cells = paths.map(|path| {
            if returns_differ {
                &path.state.returns
            } else {
                &path.state.stack
            }
        });
        for (path, cells) in paths.into_iter().zip(cells) {
            let way = match path.end {
                PathEnd::Arm(truth) => format!("when the flag is {truth}"),
                PathEnd::End => "at the end".into(),
                PathEnd::Break(each) => {
                    error = error.label(
                        each.word,
                        format!("this leaves {}", count(cells.len(), "cell")),
                    );
                    format!("at {}", quote(self.input.text(each.word)))
                }
            };
            let change = if returns_differ {
                String::new()
            } else {
                format!(", {}", change(depth, cells.len()))
            };
            error = error.note(format!(
                "{way}, the {which} is {}{change}",
                self.picture(cells)
            ));
        }
        let (shallow, deep) = if cells[0].len() < cells[1].len() {
            (cells[0], cells[1])
        } else {
            (cells[1], cells[0])
        };
        error = self.label_origins(error, deep, shallow.len());
        if self.input.text(self.calls.word).eq_ignore_ascii_case("OF") {
            error = error.note("if no arm matches, `ENDCASE` drops the top cell: give a default as in `0 SWAP ENDCASE`");
        }
        match returns_differ {
            true => error.help("take each cell back with `R>` on every path"),
            false => suggest_dynamic_stack(error, "make every path leave as many cells"),
        }
    }

    pub fn unbalanced_loop(&self, start: &State, end: &State) -> Diagnostic {
        if self.calls.in_prelude() {
            return self.bad_token_error();
        }
        if start.stack.len() == end.stack.len() {
            return Diagnostic::error(
                self.calls.word,
                "each trip of this loop changes the depth of the return stack",
            )
            .help("take each cell back with `R>` in the same trip");
        }
        let (before, after) = (start.stack.len(), end.stack.len());
        let verb = if after > before { "adds" } else { "removes" };
        let message = format!(
            "each trip of this loop {verb} {}, and the number of trips is not constant",
            count(before.abs_diff(after), "cell")
        );
        let error = Diagnostic::error(self.calls.word, message).note(format!(
            "the first trip starts with {} and ends with {}",
            self.picture(&start.stack),
            self.picture(&end.stack)
        ));
        let error = self.label_origins(error, &end.stack, before);
        suggest_dynamic_stack(error, "make a trip leave the stack as deep as it found it")
    }

    /// The prelude's own code is balanced, so the fault is in what a collective was given.
    fn bad_token_error(&self) -> Diagnostic {
        let word = self.word();
        let message = format!("the token given to {word} must take two cells and leave one");
        Diagnostic::error(self.calls.word, message).help("as `' F+` or `[: MAX ;]` does")
    }
}

/// For a word whose operands come after it in other languages, how it is written here.
fn order_help(word: &str) -> Option<&'static str> {
    Some(match word.to_ascii_uppercase().as_str() {
        "IF" => "the condition comes first, as in `x 0= IF … THEN`",
        "WHILE" => "the condition comes first, as in `BEGIN x 0> WHILE … REPEAT`",
        "UNTIL" => "the condition comes first, as in `BEGIN … x 0= UNTIL`",
        "DO" | "?DO" | "+DO" => "the limit and the start come first, as in `10 0 DO … LOOP`",
        "+LOOP" => "the step comes first, as in `2 +LOOP`",
        "CONSTANT" | "FCONSTANT" | "VALUE" | "FVALUE" => {
            "the value comes first, as in `5 CONSTANT five`"
        }
        "TO" | "+TO" => "the value comes first, as in `5 TO x`",
        _ => return None,
    })
}

fn change(before: usize, after: usize) -> String {
    match after.cmp(&before) {
        std::cmp::Ordering::Equal => "as deep as before".into(),
        std::cmp::Ordering::Greater => format!("{} deeper than before", after - before),
        std::cmp::Ordering::Less => format!("{} shallower than before", before - after),
    }
}
