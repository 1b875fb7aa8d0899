//! `warpforth-runner`.

use std::path::PathBuf;

use anyhow::{Context, Result, bail};
use clap::Parser;
use warpforth::__private::Kernel;

use crate::files;
use crate::launch::entry::Entry;
use crate::launch::{Argument, LaunchFlags, printing};

/// Runs a PTX kernel without checks, on a GPU or the CPU, and prints an array
#[derive(Parser)]
#[command(name = "warpforth-runner", version, after_help = EXAMPLE)]
pub(crate) struct Runner {
    /// The PTX module; `-` is standard input
    file: PathBuf,

    /// The entry to run
    #[arg(long, value_name = "NAME")]
    kernel: String,

    /// The entry's next argument: an array, as in i64[]:1,2,3, or a scalar, as in f64:3.14
    #[arg(long = "param", value_name = "TYPE:VALUES")]
    params: Vec<String>,

    /// The parameter to print, from 0
    #[arg(long, value_name = "N", default_value_t = 0)]
    output_param: usize,

    #[command(flatten)]
    launch: LaunchFlags,
}

const EXAMPLE: &str = "\
Example:
  warpforth-runner scale.ptx --kernel scale --param 'f64[]:1,2,3' --param f64:2 --block 3,1,1";

impl Runner {
    pub(crate) fn execute(self) -> Result<()> {
        files::ensure_distinct(&self.file, &self.launch.output)?;
        let mut arguments = self.arguments()?;
        let ptx = warpforth_core::decode(&files::read(&self.file)?);
        let entry = Entry::find(&ptx, &self.kernel)
            .with_context(|| format!("in `{}`", files::name(&self.file)))?;
        entry.check(&arguments)?;

        let args: Vec<_> = arguments.iter_mut().filter_map(Argument::lend).collect();
        let kernel = Kernel::bare(ptx, &entry.symbol, &args, entry.shared_bytes);
        let one_thread = kernel.call(args).grid(1).block(1);
        let launch = self.launch.apply_geometry(one_thread);
        // SAFETY: the user vouches for the code by running this program, which has nothing on the
        // device but these arguments. The CPU device confines the code to them in any case.
        printing::launch(unsafe { launch.unchecked() }, &self.launch.device()?)?;
        match arguments.is_empty() {
            true => Ok(()),
            false => self.launch.write(arguments.swap_remove(self.output_param)),
        }
    }

    fn arguments(&self) -> Result<Vec<Argument>> {
        let mut arguments = Vec::new();
        for (index, text) in self.params.iter().enumerate() {
            arguments.push(Argument::typed(text).with_context(|| format!("parameter {index}"))?);
        }
        let (index, count) = (self.output_param, arguments.len());
        match arguments.get(index) {
            Some(Argument::Scalar(_)) => bail!("--output-param {index} is a scalar, not an array"),
            None if index > 0 => bail!("--output-param {index} is past the {count} parameters"),
            _ => Ok(arguments),
        }
    }
}
