//! The ways in which interpreting ends early.

/// Why a thread cannot go on.
#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Stop {
    Fault,
    /// The language does not say what happens, or it would take too long to find out.
    Unspecified(&'static str),
    /// The text is not a program.
    Malformed(String),
}

pub(crate) type Step<T = ()> = Result<T, Stop>;

pub(super) fn unspecified<T>(why: &'static str) -> Step<T> {
    Err(Stop::Unspecified(why))
}

pub(super) fn malformed<T>(why: impl Into<String>) -> Step<T> {
    Err(Stop::Malformed(why.into()))
}
