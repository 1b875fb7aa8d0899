//! Runs passes as the options ask: or not at all, printed, timed or verified.

use std::fmt::Write;
use std::time::{Duration, Instant};

use crate::ir::{self, Function, Kernel, Locations, Rules};
use crate::options::Options;
use crate::passes::{CSE, Context, Pass, SIMPLIFY};

#[derive(Clone)]
pub(super) struct Runner<'a> {
    options: &'a Options,
    /// The entry that the passes are working on, for the log.
    pub entry: String,
    log: String,
    times: Vec<(&'static str, Duration)>,
}

impl<'a> Runner<'a> {
    pub fn new(options: &'a Options, kernel_name: &str) -> Runner<'a> {
        Runner {
            options,
            entry: kernel_name.to_owned(),
            log: String::new(),
            times: Vec::new(),
        }
    }

    pub fn is_enabled(&self, name: &str, level: u8) -> bool {
        self.options.opt_level >= level
            && !self
                .options
                .disabled_passes
                .iter()
                .any(|disabled| disabled == name)
    }

    pub fn runs(&self, pass: &Pass) -> bool {
        self.is_enabled(pass.name, pass.level)
    }

    pub fn rules(&self) -> Rules {
        Rules {
            simplify: self.runs(&SIMPLIFY),
            share: self.runs(&CSE),
        }
    }

    pub fn run(
        &mut self,
        passes: &[Pass],
        mut function: Function,
        context: &mut Context,
    ) -> Function {
        for pass in passes {
            if self.runs(pass) {
                let kernel = context.kernel;
                function = self.step(pass.name, kernel, || (pass.run)(function, context));
            }
        }
        function
    }

    /// Takes a step that makes a function, and does to it what the options ask under this name.
    pub fn step(
        &mut self,
        name: &'static str,
        kernel: &Kernel,
        make: impl FnOnce() -> Function,
    ) -> Function {
        let start = self.options.time_passes.then(Instant::now);
        let function = make();
        if let Some(start) = start {
            match self.times.iter_mut().find(|(known, _)| *known == name) {
                Some((_, total)) => *total += start.elapsed(),
                None => self.times.push((name, start.elapsed())),
            }
        }
        self.show(name, kernel, &function);
        if self.options.verify
            && let Err(problem) = ir::verify(kernel, &function)
        {
            let code = ir::print_function(kernel, &function, Locations::Hidden);
            panic!(
                "invalid IR after `{name}` in {}: {problem}\n{code}",
                self.entry
            );
        }
        function
    }

    /// Prints the function, if the options ask for it after the pass with this name.
    pub fn show(&mut self, name: &str, kernel: &Kernel, function: &Function) {
        if self.options.print_after.iter().any(|wanted| wanted == name) {
            let code = ir::print_function(kernel, function, Locations::Hidden);
            let _ = writeln!(self.log, "// {} after {name}\n{code}", self.entry);
        }
    }

    pub fn into_log(mut self) -> String {
        for (name, time) in self.times {
            let _ = writeln!(self.log, "{:10.3} ms  {name}", 1e3 * time.as_secs_f64());
        }
        self.log
    }
}
