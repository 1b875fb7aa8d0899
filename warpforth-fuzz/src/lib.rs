//! Tests the WarpForth compiler with input that nobody wrote. `docs/testing.md` says how to run it.
//!
//! [`Campaign`] compiles random programs, and compares what they do on a device with what a plain
//! stack interpreter says. [`shrink`] makes a program that differs small enough to read.
//! [`plant_slip`] mixes up an integer and a float in one.
//! [`TextFuzzer`] damages Forth and IR, and [`GROWTHS`] are sources that are merely large.

mod campaign;
mod case;
mod compare;
mod failure;
mod generate;
mod launch;
mod numbers;
mod oracle;
mod panics;
mod param;
mod scaling;
mod setting;
mod shrink;
mod slips;
mod tally;
mod text;
mod usage;

pub use campaign::{Campaign, generated_cases};
pub use case::Case;
pub use compare::{Verdict, replay};
pub use failure::Failure;
pub use scaling::{Cost, GROWTHS, Growth};
pub use setting::{Setting, other_passes};
pub use shrink::shrink;
pub use slips::{Slip, plant_slip};
pub use tally::Tally;
pub use text::{Finding, Language, TextFuzzer};
pub use usage::{Watchdog, cpu_time};
