//! Structs, tensors, and the other ways in which a program's data reaches a kernel.

mod random;
mod structs;
mod tensors;

use crate::support::Suite;

pub fn register(suite: &mut Suite) {
    random::register(suite);
    structs::register(suite);
    tensors::register(suite);
}

#[track_caller]
fn assert_fails<T: std::fmt::Debug>(result: warpforth::Result<T>, phrase: &str) {
    let message = result.unwrap_err().to_string();
    assert!(message.contains(phrase), "no `{phrase}` in: {message}");
}
