//! What the end-to-end tests share.

// Each test binary uses its own part.
#![allow(dead_code, unused_imports, unused_macros)]

#[macro_use]
mod kernel;
#[macro_use]
mod suite;
mod mock;
mod ptxas;
mod tools;
pub mod vulkan;

pub use kernel::{IntoArg, TestKernel, compile, compile_all, compile_at, options};
pub use mock::MockCounts;
pub use ptxas::{assemble, assemble_together, register};
pub use suite::{Outcome, Suite, runs_natively};
pub use tools::find_tool;

/// The message of a result that must be an error.
#[track_caller]
pub fn message<T>(result: warpforth::Result<T>) -> String {
    match result {
        Ok(_) => panic!("this should have failed"),
        Err(error) => error.to_string(),
    }
}

/// Checks that `result` is an error of the given variant, whose message holds each of the parts.
macro_rules! assert_error {
    ($result:expr, $variant:ident $(, $part:expr)* $(,)?) => {
        match $result {
            Err(error @ warpforth::Error::$variant(_)) => {
                let _message = error.to_string();
                $(assert!(_message.contains($part), "no {:?} in: {_message}", $part);)*
            }
            Err(other) => panic!("expected Error::{}, but got: {other}", stringify!($variant)),
            Ok(_) => panic!("expected Error::{}, but it succeeded", stringify!($variant)),
        }
    };
}
