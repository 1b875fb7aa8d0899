//! Reductions. Each block reduces its part, and the host, which wants the result anyway, the rest.

use std::cmp::Reverse;

use warpforth::{Array, Buffer, Device, Result, View};

use crate::check::named;
use crate::number::{Number, Order};
use crate::plan::Spans;

/// The sum of the elements, or zero if there are none.
///
/// Integers wrap. Floats are added in an order that depends only on the length, so the result is
/// the same on every run.
pub fn sum<T: Number>(device: &Device, input: &(impl Array<T> + ?Sized)) -> Result<T> {
    named("sum", || {
        device.present(input, |input| {
            let sums = sum_blocks(device, input, Spans::of(input.len()))?;
            Ok(T::total(&sums.to_vec()?))
        })
    })
}

/// The least element, or `None` if there are none. Floats are ordered as by `total_cmp`.
pub fn min<T: Number>(device: &Device, input: &(impl Array<T> + ?Sized)) -> Result<Option<T>> {
    let least = named("min", || greatest(device, input, T::ORDER.reversed()))?;
    Ok(least.map(|(_, element)| element))
}

/// The greatest element, or `None` if there are none. Floats are ordered as by `total_cmp`.
pub fn max<T: Number>(device: &Device, input: &(impl Array<T> + ?Sized)) -> Result<Option<T>> {
    let greatest = named("max", || greatest(device, input, T::ORDER))?;
    Ok(greatest.map(|(_, element)| element))
}

/// The first index of the element that [`min`] gives.
pub fn arg_min<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
) -> Result<Option<usize>> {
    let least = named("arg_min", || greatest(device, input, T::ORDER.reversed()))?;
    Ok(least.map(|(index, _)| index))
}

/// The first index of the element that [`max`] gives.
pub fn arg_max<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
) -> Result<Option<usize>> {
    let greatest = named("arg_max", || greatest(device, input, T::ORDER))?;
    Ok(greatest.map(|(index, _)| index))
}

/// The sum of each block's elements.
pub(crate) fn sum_blocks<T: Number>(
    device: &Device,
    input: View<'_, T>,
    spans: Spans,
) -> Result<Buffer<T>> {
    let mut sums = device.scratch(spans.blocks)?;
    by_arithmetic!(T, kernels => {
        kernels::sum_blocks(&input.cast()?, spans.span, &mut sums.cast_mut()?).enqueue(device)?
    });
    Ok(sums)
}

fn greatest<T: Number>(
    device: &Device,
    input: &(impl Array<T> + ?Sized),
    order: Order,
) -> Result<Option<(usize, T)>> {
    device.present(input, |input| {
        let Spans { span, blocks } = Spans::of(input.len());
        let Order { positive, negative } = order;
        let mut winners = device.scratch(2 * blocks)?;
        by_width!(T, kernels => {
            let (keys, positive, negative) = (input.cast()?, positive as _, negative as _);
            kernels::greatest_of_blocks(&keys, positive, negative, span, blocks as i32, &mut winners)
                .enqueue(device)?
        });
        let winners = winners.to_vec()?;
        let winners = winners.as_chunks().0.iter();
        let best = winners.max_by_key(|&&[code, index]| (code, Reverse(index)));
        Ok(best.map(|&[code, index]| (index as usize, T::with_bits(order.decode::<T>(code)))))
    })
}
