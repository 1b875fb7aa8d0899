//! The programs `warpforth`, `warpforthc` and `warpforth-runner`. This library only lets them share
//! code, and has no stable interface.

#![doc(hidden)]

mod commands;
mod compiler_flags;
mod data;
mod files;
mod format;
mod input;
mod json;
mod launch;
mod lsp;
mod snippet;

use std::io::{self, Write};
use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};
use commands::{build, check, explain, fmt, opt, run, runner};

/// Compiles, checks and runs GPU kernels that are written in Forth
#[derive(Parser)]
#[command(name = "warpforth", version, after_help = EXAMPLES)]
struct Warpforth {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  warpforth check kernels/*.forth
  warpforth run saxpy.forth --param a=3 --param x=1,2,3 --param y=y.npy
  warpforth build saxpy.forth -o saxpy.ptx
  warpforth explain TH@

As a file's name, `-` means standard input or output.";

#[derive(Subcommand)]
enum Command {
    Build(build::Build),
    Check(check::Check),
    Run(run::Run),
    Fmt(fmt::Fmt),
    /// Serve an editor, over the Language Server Protocol on standard input and output
    Lsp,
    Explain(explain::Explain),
    Opt(opt::Opt),
    /// Print a script that completes these commands in a shell
    #[command(after_help = "Example:\n  source <(warpforth completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
}

/// The program `warpforth`.
pub fn warpforth() -> ExitCode {
    exit_code(match Warpforth::parse().command {
        Command::Build(command) => command.execute(),
        Command::Check(command) => command.execute(),
        Command::Run(command) => command.execute(),
        Command::Fmt(command) => command.execute(),
        Command::Lsp => lsp::serve(),
        Command::Explain(command) => command.execute(),
        Command::Opt(command) => command.execute(),
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Warpforth::command(), "warpforth", &mut script);
            files::print(script)
        }
    })
}

/// The program `warpforthc`.
pub fn warpforthc() -> ExitCode {
    exit_code(build::Warpforthc::parse().execute())
}

/// The program `warpforth-runner`.
pub fn warpforth_runner() -> ExitCode {
    exit_code(runner::Runner::parse().execute())
}

fn exit_code(result: Result<()>) -> ExitCode {
    let Err(error) = result else {
        return ExitCode::SUCCESS;
    };
    let _ = writeln!(io::stderr(), "error: {error:#}");
    ExitCode::FAILURE
}
