//! Compiles [WarpForth](https://docs.rs/warpforth) kernels from a build script.
//!
//! ```no_run
//! // In the `main` of build.rs:
//! warpforth_build::compile("kernels/");
//! ```
//!
//! `warpforth::include_kernels!();` then gives the crate a function for each kernel, and a module
//! for each sub-folder. [`Build`] sets options.

#![forbid(unsafe_code)]

mod build;
mod cargo;
mod discover;
mod error;
mod library;
mod session;

use std::path::Path;
use std::process;

pub use build::Build;
pub use error::Error;
pub use warpforth_core::{DebugInfo, KernelView, Math, Operation, OperationKind, Stage};

/// Compiles a Forth file, or those under a folder, with the default options.
///
/// If any has errors, this prints them all and ends the build script with a failure.
pub fn compile(path: impl AsRef<Path>) {
    exit_on_error(Build::new().compile(path));
}

/// Lets the kernels of the crates that depend on this one `INCLUDE` the files under a folder.
///
/// Cargo requires the package to have a `links` key for that. On an error, this prints it and ends
/// the build script with a failure.
pub fn export(folder: impl AsRef<Path>) {
    exit_on_error(library::export(folder.as_ref()));
}

/// Lets this crate's `forth_kernel!` include the files that its dependencies [`export`].
/// [`compile`] finds them without this.
pub fn import() {
    exit_on_error(library::import());
}

fn exit_on_error(result: Result<(), Error>) {
    if let Err(error) = result {
        eprintln!("{error}");
        process::exit(1);
    }
}
