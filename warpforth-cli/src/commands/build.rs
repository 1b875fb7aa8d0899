//! `warpforth build`, and `warpforthc`, which is the same with the original's defaults.

use std::io::{self, IsTerminal};
use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use clap::{Args, Parser, ValueEnum};
use warpforth_core::{Listing, Options};

use crate::compiler_flags::CompilerFlags;
use crate::files;
use crate::input::Input;

/// Compile a file to PTX or SPIR-V, or show an earlier stage
#[derive(Args)]
pub(crate) struct Build {
    /// The Forth source
    file: PathBuf,

    /// What to write
    #[arg(long, value_name = "STAGE", default_value = "ptx")]
    emit: Stage,

    /// Where to write it
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    /// The kernel to write as SPIR-V, if there are several
    #[arg(long, value_name = "NAME")]
    kernel: Option<String>,

    #[command(flatten)]
    compiler: CompilerFlags,
}

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Stage {
    /// The syntax tree, for reading
    Ast,
    /// The optimised IR, for reading
    Ir,
    /// One PTX module with all the kernels
    Ptx,
    /// One kernel's SPIR-V module, in binary
    Spirv,
}

/// Compiles Forth kernels to PTX
///
/// Unlike `warpforth build`, it gives a kernel whose stack depth is known only at run time a stack
/// in memory, with a warning.
#[derive(Parser)]
#[command(name = "warpforthc", version)]
#[command(after_help = "Example:\n  warpforthc scale.forth -o scale.ptx")]
pub(crate) struct Warpforthc {
    /// The Forth source; `-` is standard input
    #[arg(default_value = "-")]
    file: PathBuf,

    /// Where to write the PTX; `-` is standard output
    #[arg(short, long, value_name = "OUT", default_value = "-")]
    output: PathBuf,

    #[command(flatten)]
    compiler: CompilerFlags,
}

impl Warpforthc {
    pub(crate) fn execute(self) -> Result<()> {
        let mut options = self.compiler.options();
        options.dynamic_stack_fallback = true;
        let build = Build {
            file: self.file,
            emit: Stage::Ptx,
            output: self.output,
            kernel: None,
            compiler: self.compiler,
        };
        build.write(options)
    }
}

impl Build {
    pub(crate) fn execute(self) -> Result<()> {
        ensure!(
            self.kernel.is_none() || self.emit == Stage::Spirv,
            "--kernel is for `--emit spirv`; the other stages hold every kernel"
        );
        self.write(self.compiler.options())
    }

    fn write(&self, options: Options) -> Result<()> {
        let mut input = Input::open(&self.file, options, &self.compiler.libraries)?;
        let bytes = match self.emit {
            Stage::Ast => text(&mut input, Listing::Ast)?,
            Stage::Ir => text(&mut input, Listing::Ir)?,
            Stage::Ptx => text(&mut input, Listing::Ptx)?,
            Stage::Spirv => self.spirv(&mut input)?,
        };
        input.ensure_distinct(&self.output)?;
        files::write(&self.output, bytes)
    }

    fn spirv(&self, input: &mut Input) -> Result<Vec<u8>> {
        let is_terminal = files::is_standard(&self.output) && io::stdout().is_terminal();
        ensure!(!is_terminal, "SPIR-V is binary; name a file with -o");
        let (kernel, _) = input.kernel(self.kernel.as_deref())?;
        if let Some(feature) = &kernel.info.spirv.unsupported {
            let name = &kernel.info.signature.name;
            bail!("`{name}` uses {feature}, which the SPIR-V back end lacks");
        }
        Ok(kernel
            .spirv
            .into_iter()
            .flat_map(u32::to_le_bytes)
            .collect())
    }
}

fn text(input: &mut Input, stage: Listing) -> Result<Vec<u8>> {
    let outcome = input.list(stage);
    let (text, _) = input.accept(outcome)?;
    if stage != Listing::Ast {
        input.ensure_kernel()?;
    }
    Ok(text.into_bytes())
}
