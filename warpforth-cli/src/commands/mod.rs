//! One module for each command: its flags, whose doc comments are its `--help`, and its work.

pub(crate) mod build;
pub(crate) mod check;
pub(crate) mod explain;
pub(crate) mod fmt;
pub(crate) mod opt;
pub(crate) mod run;
pub(crate) mod runner;
