//! The flags of every command that compiles.

use std::path::PathBuf;

use anyhow::{Context, Result};
use clap::builder::PossibleValuesParser;
use clap::{Args, value_parser};
use warpforth_core::{DebugInfo, Math, Options, Target, pass_names};

#[derive(Args)]
#[command(next_help_heading = "Compiler options")]
pub(crate) struct CompilerFlags {
    /// How hard to optimise, from 0 to 3
    #[arg(short = 'O', long, value_name = "LEVEL", default_value_t = 3)]
    #[arg(value_parser = value_parser!(u8).range(0..=3))]
    opt_level: u8,

    /// Override a `\! const`
    #[arg(short = 'D', long = "define", value_name = "NAME=VALUE", value_parser = constant)]
    constants: Vec<(String, String)>,

    /// Look for included files in this folder too
    #[arg(short = 'I', long = "include-dir", value_name = "FOLDER")]
    pub(crate) libraries: Vec<PathBuf>,

    /// The oldest GPU to run on, as in sm_80 [default: the oldest that can run the kernel]
    #[arg(long, value_name = "SM")]
    target: Option<Target>,

    /// How floats round: strict, contract or fast [default: as the kernel declares]
    #[arg(long, value_name = "MODE")]
    math: Option<Math>,

    /// What the code says about its source: none, lines or full
    #[arg(long, value_name = "LEVEL", default_value = "lines")]
    debug_info: DebugInfo,

    /// Leave out a pass
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass())]
    disable_pass: Vec<String>,

    /// Print the IR after a pass, to standard error
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = pass())]
    #[arg(hide_possible_values = true)]
    print_after: Vec<String>,

    /// Print the time that each pass took, to standard error
    #[arg(long)]
    time_passes: bool,
}

impl CompilerFlags {
    pub(crate) fn options(&self) -> Options {
        let mut options = Options::default();
        options.opt_level = self.opt_level;
        options.constants = self.constants.clone();
        options.target = self.target;
        options.math = self.math;
        options.debug_info = self.debug_info;
        options.disabled_passes = self.disable_pass.clone();
        options.print_after = self.print_after.clone();
        options.time_passes = self.time_passes;
        options
    }
}

/// Accepts the name of a pass, and lets a shell complete it.
pub(crate) fn pass() -> PossibleValuesParser {
    PossibleValuesParser::new(pass_names())
}

fn constant(text: &str) -> Result<(String, String)> {
    let (name, value) = text.split_once('=').context("expected NAME=VALUE")?;
    Ok((name.trim().to_owned(), value.trim().to_owned()))
}
