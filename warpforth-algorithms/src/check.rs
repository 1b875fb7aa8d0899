//! Errors for bad arguments.

use std::fmt::Display;

use warpforth::{Error, Result};

pub fn invalid(why: impl Display) -> Error {
    Error::InvalidArgument(why.to_string())
}

/// Checks that two arguments, each with its name, are equally long.
pub fn same_length(first: (&str, usize), second: (&str, usize)) -> Result<()> {
    let ((first, first_len), (second, second_len)) = (first, second);
    if first_len == second_len {
        return Ok(());
    }
    Err(invalid(format_args!(
        "`{first}` has {first_len} elements and `{second}` has {second_len}, but they must be \
         equally long"
    )))
}

/// Runs a function's body, and names the function in what it says against the arguments.
pub fn named<T>(function: &str, body: impl FnOnce() -> Result<T>) -> Result<T> {
    body().map_err(|error| match error {
        Error::InvalidArgument(why) => invalid(format_args!("cannot run `{function}`: {why}")),
        other => other,
    })
}
