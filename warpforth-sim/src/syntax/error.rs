//! Positions in the PTX, and errors there.

use std::fmt;

/// PTX that is malformed, or that the interpreter does not support.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ParseError {
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
    /// What is wrong there.
    pub message: String,
}

impl std::error::Error for ParseError {}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "PTX line {}, column {}: {}",
            self.line, self.column, self.message
        )
    }
}

pub(crate) type Parsed<T> = Result<T, ParseError>;

/// A position in the PTX.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct At {
    pub line: u32,
    pub column: u32,
}

impl At {
    pub fn error(self, message: impl Into<String>) -> ParseError {
        ParseError {
            line: self.line,
            column: self.column,
            message: message.into(),
        }
    }

    pub fn fail<T>(self, message: impl Into<String>) -> Parsed<T> {
        Err(self.error(message))
    }
}

pub(crate) fn declared_twice<T>(name: &str, at: At) -> Parsed<T> {
    at.fail(format!("`{name}` is declared twice"))
}
