//! Tests of the interpreter through its public API.

mod cycles;
mod execution;
mod hopper;
mod launch;
mod memory;
mod mutation;
mod parse;
mod print;
mod profile;
mod recorded;
mod rounding;
mod sanitizer;
mod support;
mod witnesses;
