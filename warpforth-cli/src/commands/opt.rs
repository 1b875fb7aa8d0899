//! `warpforth opt`.

use std::path::PathBuf;

use anyhow::Result;
use clap::Args;
use warpforth_core::Options;

use crate::input::Input;
use crate::{compiler_flags, files};

/// Run passes of the optimiser on IR text
#[derive(Args)]
#[command(after_help = EXAMPLE)]
pub(crate) struct Opt {
    /// IR, as `warpforth build --emit ir` writes it
    #[arg(default_value = "-")]
    file: PathBuf,

    /// The passes, in order; with none, the IR is only verified
    #[arg(long, value_name = "PASS", value_delimiter = ',', value_parser = compiler_flags::pass())]
    passes: Vec<String>,

    /// Where to write the result
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

const EXAMPLE: &str = "\
Example:
  warpforth build saxpy.forth --emit ir -O0 | warpforth opt --passes simplify,dce";

impl Opt {
    pub(crate) fn execute(self) -> Result<()> {
        let passes: Vec<&str> = self.passes.iter().map(String::as_str).collect();
        let input = Input::open(&self.file, Options::default(), &[])?;
        let (optimised, _) = input.accept(input.optimise(&passes))?;
        files::write(&self.output, optimised)
    }
}
