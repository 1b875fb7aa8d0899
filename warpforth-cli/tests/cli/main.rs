//! The three programs, run as a user runs them.

mod commands;
mod conformance;
mod docs;
mod lsp;
mod shell;
mod surface;
mod wrong_answers;

use libtest_mimic::{Arguments, Trial};

fn main() {
    let trials = [
        commands::trials(),
        conformance::trials(),
        docs::trials(),
        lsp::trials(),
        surface::trials(),
        wrong_answers::trials(),
    ];
    libtest_mimic::run(
        &Arguments::from_args(),
        trials.into_iter().flatten().collect(),
    )
    .exit();
}

/// A test that fails by panicking.
fn trial(name: impl Into<String>, test: impl FnOnce() + Send + 'static) -> Trial {
    Trial::test(name, || {
        test();
        Ok(())
    })
}
