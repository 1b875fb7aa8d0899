//! Everything that can go wrong.

use std::fmt;

use crate::fault::Fault;

/// The result of anything that uses a device.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a launch, a transfer or the opening of a device failed.
///
/// `Debug` prints the same text as `Display`, so that `?` in `main` and `unwrap` read well.
#[derive(Clone)]
#[non_exhaustive]
pub enum Error {
    /// A check in a kernel failed. The device stays usable.
    Fault(Box<Fault>),
    /// The CPU device found a race, a read of unwritten memory, a barrier that some threads miss,
    /// a loop that never ends, or a stray access in an unchecked launch.
    Sanitizer(String),
    /// A wrong length, range, geometry or device. Nothing has run or changed.
    InvalidArgument(String),
    /// The device lacks something that the kernel needs.
    Unsupported(String),
    /// The device, or its sanitizer, has too little free memory.
    OutOfMemory(String),
    /// The device, or its driver, is not there.
    NoDevice(String),
    /// The driver failed, or refused the kernel's code.
    Driver(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Fault(fault) => fault.fmt(f),
            Self::Sanitizer(message)
            | Self::InvalidArgument(message)
            | Self::Unsupported(message)
            | Self::OutOfMemory(message)
            | Self::NoDevice(message)
            | Self::Driver(message) => f.write_str(message),
        }
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for Error {}

/// Turns a driver's failure into an [`Error`] that says what was being done.
pub(crate) trait Doing<T> {
    /// `action` follows "cannot".
    fn doing(self, action: impl fmt::Display) -> Result<T>;
}

/// An [`Error::InvalidArgument`] with a formatted message.
macro_rules! invalid {
    ($($message:tt)*) => {
        $crate::error::Error::InvalidArgument(format!($($message)*))
    };
}

pub(crate) use invalid;
