//! Histograms with bins of equal width.

use std::ops::{Bound, RangeBounds};

use warpforth::{Array, ArrayMut, Device, Element, Result, View, ViewMut};

use crate::check::{invalid, named};
use crate::kernels::{histogram_bytes, of_f32, of_f64};
use crate::plan::Spans;

/// Divides `range` into as many bins of equal width as `counts` has elements, and sets each to the
/// number of samples in its bin. Samples outside the range, and NaNs, are not counted.
///
/// A range of integers may be open: `..` is the whole type. Its bins are exact. A range of floats
/// needs finite ends, and a sample's bin is `(x - start) * bins / (end - start)`, in their precision.
///
/// ```
/// let device = warpforth::Device::best()?;
/// let mut counts = [0_u32; 2];
/// warpforth_algorithms::histogram(&device, &[0.1, 0.7, 0.9, 1.5], 0.0..1.0, &mut counts)?;
/// assert_eq!(counts, [1, 2]);
/// # Ok::<(), warpforth::Error>(())
/// ```
pub fn histogram<T: Sample, C: Count>(
    device: &Device,
    samples: &(impl Array<T> + ?Sized),
    range: impl RangeBounds<T>,
    counts: &mut (impl ArrayMut<C> + ?Sized),
) -> Result<()> {
    named("histogram", || {
        let (len, bins) = (samples.length(), counts.length());
        if bins == 0 {
            return Err(invalid("`counts` is empty, so there are no bins"));
        }
        if len as u64 > C::MOST {
            let name = std::any::type_name::<C>();
            return Err(invalid(format_args!(
                "{len} samples could overflow a count of {name}: use u64"
            )));
        }
        let scale = T::scale(range.start_bound(), range.end_bound(), bins)?;
        device.present(samples, |samples| {
            device.present_out(counts, |mut counts| {
                counts.zero()?;
                let counts = Counts {
                    bins: bins as i64,
                    words: size_of::<C>() as i32 / 4,
                    all: counts.cast_mut()?,
                };
                T::count(device, samples, scale, counts)
            })
        })
    })
}

/// What a [`histogram`] counts: a [`Number`](crate::Number) or a `u8`.
pub trait Sample: warpforth::Number + Binned {}

/// What a [`histogram`] counts in: `u32`, `i32`, `u64` or `i64`.
pub trait Count: warpforth::Number + Bounded {}

/// Seals [`Count`].
pub trait Bounded {
    const MOST: u64;
}

/// Seals [`Sample`].
pub trait Binned: Sized {
    /// What turns a sample into its bin.
    type Scale;

    fn scale(start: Bound<&Self>, end: Bound<&Self>, bins: usize) -> Result<Self::Scale>;

    fn count(
        device: &Device,
        samples: View<Self>,
        scale: Self::Scale,
        counts: Counts,
    ) -> Result<()>;
}

/// Zeroed counts of one or two words each.
pub struct Counts<'a> {
    bins: i64,
    words: i32,
    all: ViewMut<'a, u32>,
}

impl Counts<'_> {
    /// A block should count many more samples than it has bins to clear and to add up.
    fn spans(&self, len: usize) -> Spans {
        Spans::with_least(len, (4 * self.bins as usize).clamp(1024, 16_384))
    }
}

/// A range of integers, and the bins for each integer, in fixed point.
pub struct IntegerScale {
    start: u64,
    /// The greatest offset from the start.
    last: u64,
    whole: u64,
    high: u64,
    low: u64,
}

impl IntegerScale {
    /// The scale is rounded up, with a fraction twice as long as a sample. Its error times any
    /// offset is then less than `1 / width`, which moves no sample over an edge.
    fn new(start: i128, last: i128, bins: usize, sample_bytes: usize) -> Result<Self> {
        if last < start {
            return Err(invalid("the range is empty"));
        }
        let (width, bins) = ((last - start + 1) as u128, bins as u128);
        let rest = (bins % width) << 64;
        let (high, low) = match sample_bytes {
            8 => (rest / width, ((rest % width) << 64).div_ceil(width)),
            _ => (rest.div_ceil(width), 0),
        };
        Ok(Self {
            start: start as u64,
            last: (width - 1) as u64,
            whole: (bins / width) as u64,
            high: high as u64,
            low: low as u64,
        })
    }
}

fn count_integers<T: Element>(
    device: &Device,
    samples: View<T>,
    scale: IntegerScale,
    mut counts: Counts,
) -> Result<()> {
    by_width!(T, kernels => kernels::histogram_integers(
        &samples.cast()?,
        counts.spans(samples.len()).span,
        scale.start as _,
        scale.last as _,
        scale.whole,
        scale.high,
        scale.low,
        counts.bins,
        counts.words,
        &mut counts.all,
    )
    .enqueue(device))
}

fn count_bytes(
    device: &Device,
    samples: View<u8>,
    scale: IntegerScale,
    mut counts: Counts,
) -> Result<()> {
    const GROUP: usize = 16;
    let to_aligned = samples.address().wrapping_neg() as usize % GROUP;
    let start = to_aligned.min(samples.len());
    let groups = (samples.len() - start) / GROUP;
    let (end, spans) = (start + groups * GROUP, Spans::of(groups));
    histogram_bytes(
        &samples.slice(..start)?,
        &samples.slice(start..end)?,
        &samples.slice(end..)?,
        spans.span,
        scale.start as u32,
        scale.last as u32,
        scale.whole,
        scale.high,
        counts.bins,
        counts.words,
        &mut counts.all,
    )
    .grid(spans.blocks.max(1))
    .enqueue(device)
}

macro_rules! integers {
    ($($integer:ty => $count:ident),*) => {$(
        impl Sample for $integer {}

        impl Binned for $integer {
            type Scale = IntegerScale;

            fn scale(start: Bound<&Self>, end: Bound<&Self>, bins: usize) -> Result<IntegerScale> {
                let inclusive = |bound: Bound<&Self>, inward: i128, extreme: Self| match bound {
                    Bound::Included(&number) => i128::from(number),
                    Bound::Excluded(&number) => i128::from(number) + inward,
                    Bound::Unbounded => i128::from(extreme),
                };
                let (start, last) = (inclusive(start, 1, Self::MIN), inclusive(end, -1, Self::MAX));
                IntegerScale::new(start, last, bins, size_of::<Self>())
            }

            fn count(
                device: &Device,
                samples: View<Self>,
                scale: IntegerScale,
                counts: Counts,
            ) -> Result<()> {
                $count(device, samples, scale, counts)
            }
        }
    )*};
}

macro_rules! floats {
    ($($float:ty => $kernels:ident),*) => {$(
        impl Sample for $float {}

        impl Binned for $float {
            /// The start, the end, and whether the end is included.
            type Scale = (Self, Self, bool);

            fn scale(start: Bound<&Self>, end: Bound<&Self>, bins: usize) -> Result<Self::Scale> {
                let is_closed = matches!(end, Bound::Included(_));
                let (Bound::Included(&start), Bound::Included(&end) | Bound::Excluded(&end)) =
                    (start, end)
                else {
                    return Err(invalid("a range of floats must be `start..end` or `start..=end`"));
                };
                let why = match (end - start) * bins as Self {
                    _ if !(start.is_finite() && end.is_finite()) => "needs finite ends",
                    ..=0.0 => "has no width",
                    Self::INFINITY => "is too wide: its width times the bins overflows",
                    _ => return Ok((start, end, is_closed)),
                };
                Err(invalid(format_args!("the range from {start:?} to {end:?} {why}")))
            }

            fn count(
                device: &Device,
                samples: View<Self>,
                (start, end, is_closed): Self::Scale,
                counts: Counts,
            ) -> Result<()> {
                let (span, closed) = (counts.spans(samples.len()).span, is_closed.into());
                let Counts { bins, words, mut all } = counts;
                $kernels::histogram_floats(&samples, span, start, end, closed, bins, words, &mut all)
                    .enqueue(device)
            }
        }
    )*};
}

macro_rules! counts {
    ($($integer:ty),*) => {$(
        impl Count for $integer {}

        impl Bounded for $integer {
            const MOST: u64 = Self::MAX as u64;
        }
    )*};
}

integers!(u8 => count_bytes, u32 => count_integers, i32 => count_integers);
integers!(u64 => count_integers, i64 => count_integers);
floats!(f32 => of_f32, f64 => of_f64);
counts!(u32, i32, u64, i64);
