//! The values of extents in a launch.

use std::fmt;

use warpforth_abi::{Extent, Signature};

use crate::error::{Result, invalid};

/// The value of an extent of `what`, once `slots` holds the parameters and the bound extents.
pub(super) fn evaluate(
    signature: &Signature,
    extent: &Extent,
    slots: &[i64],
    what: fmt::Arguments<'_>,
) -> Result<u64> {
    let spelled = || signature.spell(extent);
    match signature.evaluate(extent, slots) {
        None => Err(invalid!(
            "the extent `{}` of {what} overflows or divides by zero",
            spelled()
        )),
        Some(value @ ..0) => Err(invalid!(
            "the extent `{}` of {what} is negative: {value}",
            spelled()
        )),
        Some(value) => Ok(value as u64),
    }
}
