//! Extents: their values in a launch, and their spelling in its errors.

use std::fmt;

use warpforth_abi::ExtentOp::{Add, Div, Mul, Sub};
use warpforth_abi::{Extent, Signature, Slot};

use crate::error::{Result, invalid};

/// The value of an extent of `what`, once `slots` holds the parameters and the bound extents.
pub(super) fn evaluate(
    signature: &Signature,
    extent: &Extent,
    slots: &[i64],
    what: fmt::Arguments<'_>,
) -> Result<u64> {
    let value = extent.evaluate(&|slot| match slot {
        Slot::Param(index) => slots[index as usize],
        Slot::Bound(index) => slots[signature.params.len() + index as usize],
        Slot::Length(_) => unreachable!("an extent names only parameters and bound extents"),
    });
    let spelled = || spell(signature, extent);
    match value {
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

/// An extent as it could have been written.
pub(super) fn spell(signature: &Signature, extent: &Extent) -> String {
    let operand = |extent: &Extent| match extent {
        Extent::Binary(..) => format!("({})", spell(signature, extent)),
        _ => spell(signature, extent),
    };
    match extent {
        Extent::Number(number) => number.to_string(),
        Extent::Param(index) => signature.params[*index as usize].name.clone(),
        Extent::Bound(index) => signature.bound[*index as usize].clone(),
        Extent::Binary(op, left, right) => {
            let sign = match op {
                Add => '+',
                Sub => '-',
                Mul => '*',
                Div => '/',
            };
            format!("{}{sign}{}", operand(left), operand(right))
        }
    }
}
