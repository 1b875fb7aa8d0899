//! `warpforth check`.

use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::{Args, ValueEnum};
use warpforth_core::Listing;

use crate::compiler_flags::CompilerFlags;
use crate::input::Input;
use crate::{files, json};

/// Report the errors and warnings of files, and exit with 1 if any has an error
#[derive(Args)]
pub(crate) struct Check {
    /// The Forth sources
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,

    /// Print each source with the stack after each line
    #[arg(long, conflicts_with = "message_format")]
    stack: bool,

    /// How to write errors and warnings
    #[arg(long, value_name = "FORMAT", default_value = "human")]
    message_format: Format,

    #[command(flatten)]
    compiler: CompilerFlags,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    /// With the source quoted, to standard error
    Human,
    /// One JSON object to a line, shaped like rustc's, to standard output
    Json,
}

impl Check {
    pub(crate) fn execute(self) -> Result<()> {
        if let [file] = &self.files[..] {
            return self.check(file);
        }
        let mut failed = 0;
        for file in &self.files {
            if let Err(error) = self.check(file) {
                files::eprint(&format!("error: {error:#}\n\n"));
                failed += 1;
            }
        }
        ensure!(failed == 0, "{failed} of {} files failed", self.files.len());
        Ok(())
    }

    fn check(&self, file: &Path) -> Result<()> {
        let mut input = Input::open(file, self.compiler.options(), &self.compiler.libraries)?;
        let outcome = input.check();
        if self.stack {
            files::print(input.list(Listing::Stack).value.unwrap_or_default())?;
        }
        match self.message_format {
            Format::Human => input.accept(outcome).map(drop),
            Format::Json => {
                for diagnostic in outcome.report.diagnostics() {
                    files::print(json::diagnostic(&outcome.report, diagnostic)? + "\n")?;
                }
                ensure!(outcome.value.is_some(), input.failure());
                Ok(())
            }
        }
    }
}
