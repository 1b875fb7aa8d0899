//! The driver's failures as our errors.

use std::ffi::CStr;

use cudarc::driver::DriverError;
use cudarc::driver::sys::CUresult;

use crate::error::{Doing, Error, Result};

impl<T> Doing<T> for Result<T, DriverError> {
    #[inline]
    fn doing(self, action: impl std::fmt::Display) -> Result<T> {
        self.map_err(|error| {
            let message = format!("cannot {action}: {}", explain(error));
            match error.0 {
                CUresult::CUDA_ERROR_OUT_OF_MEMORY => Error::OutOfMemory(message),
                _ => Error::Driver(message),
            }
        })
    }
}

#[cold]
pub(super) fn explain(error: DriverError) -> String {
    let text = error.error_string().map(CStr::to_string_lossy);
    format!(
        "{} ({:?})",
        text.as_deref().unwrap_or("unknown error"),
        error.0
    )
}
