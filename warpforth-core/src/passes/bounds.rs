//! Bounds in elements, not bytes: a count of bytes stops fitting 32 bits at 2 GiB.

use super::Rewriter;
use crate::ir::{Binary, Value};

/// The largest unit that an offset is counted in.
pub(crate) const LARGEST_UNIT: i64 = 1 << 16;

/// The number of multiples of `unit`, a power of two, at which an access of `size` bytes lies
/// within `length` bytes. Both of those are old values that are visible here, or that
/// [`Rewriter::invariant`] can make so.
pub(crate) fn valid_indices(
    rw: &mut Rewriter,
    unit: i64,
    size: Value,
    length: Value,
) -> Option<Value> {
    let in_elements = (rw
        .old
        .with_constant(Binary::Mul, length)
        .zip(rw.old.integer(size)))
    .filter(|&((count, factor), _)| {
        factor > 0 && rw.ranges().require_within(&[count], 0, (1 << 62) / factor)
    });
    // The length, the size and the unit, all divided by a power of two that they have in common.
    let (length, size, unit) = match in_elements {
        Some(((count, factor), size)) => {
            let (count, common) = (rw.invariant(count)?, unit.min(1 << factor.trailing_zeros()));
            let length = rw.b.binary_with(Binary::Mul, count, factor / common);
            (
                length,
                rw.b.i64((size + common - 1) / common),
                unit / common,
            )
        }
        None => (rw.invariant(length)?, rw.invariant(size)?, unit),
    };
    let last = rw.b.binary(Binary::Sub, length, size);
    let past_last = rw.b.binary_with(Binary::Add, last, unit);
    let count =
        rw.b.binary_with(Binary::Sar, past_last, unit.ilog2().into());
    Some(rw.b.binary_with(Binary::Max, count, 0))
}
