//! A kernel's arguments at one size, and the result that plain Rust gives for them.

use std::ops::Range;
use std::sync::Arc;
use std::thread;

use anyhow::{Result, bail, ensure};
use warpforth::__private::Arg;
use warpforth::Device;

use crate::elements::{Number, Stored};

/// The most elements of a result that are worked out on the host.
const MOST_CHECKED: usize = 1 << 15;

/// The contents of a kernel's arrays, in order. A `u64` is its two halves, the lower first.
pub type Arrays = [Vec<f64>];

/// Gives the elements of the result at some indices.
type Reference = Box<dyn Fn(&Arrays, &[usize]) -> Vec<f64> + Sync>;

/// Gives an array's contents, from those of the arrays before it.
type Draw = Arc<dyn Fn(&Arrays, &mut fastrand::Rng) -> Vec<f64> + Send + Sync>;

/// A kernel's arguments at one size, and its right result.
pub struct Case {
    /// In the kernel's order. The first that is written is the result.
    pub(crate) arguments: Vec<Argument>,
    reference: Reference,
    tolerance: f64,
    outliers: f64,
}

impl Case {
    /// A case whose result has `element(arrays, i)` at each index `i`.
    pub(crate) fn new(
        arguments: impl Into<Vec<Argument>>,
        element: impl Fn(&Arrays, usize) -> f64 + Sync + 'static,
    ) -> Self {
        Self::batched(arguments, move |arrays, indices| {
            indices
                .iter()
                .map(|&index| element(arrays, index))
                .collect()
        })
    }

    /// A case whose elements are cheaper to work out together.
    pub(crate) fn batched(
        arguments: impl Into<Vec<Argument>>,
        elements: impl Fn(&Arrays, &[usize]) -> Vec<f64> + Sync + 'static,
    ) -> Self {
        let reference = Box::new(elements);
        Self {
            arguments: arguments.into(),
            reference,
            tolerance: 0.0,
            outliers: 0.0,
        }
    }

    /// Allows each element an error of this fraction of the largest.
    pub(crate) fn within(self, tolerance: f64) -> Self {
        Self { tolerance, ..self }
    }

    /// Allows this fraction of the elements to be wrong, for a result that rounding can upset.
    pub(crate) fn but_for(self, outliers: f64) -> Self {
        Self { outliers, ..self }
    }

    /// Draws seeded random inputs, and works out what they must give.
    pub fn answer(&self) -> Answer {
        let mut random = fastrand::Rng::with_seed(1);
        let mut inputs = Vec::new();
        for array in self.arrays() {
            let drawn = (array.draw)(&inputs, &mut random);
            inputs.push(drawn.into_iter().map(array.round).collect::<Vec<_>>());
        }
        let result = self.arrays().position(|array| array.written);
        let indices = sample(result.map_or(0, |result| inputs[result].len()));
        let values = self.reference_on_all_cores(&inputs, &indices);
        let largest = values.iter().fold(0.0, |most, value| value.abs().max(most));
        Answer {
            inputs,
            most_error: self.tolerance * largest,
            most_wrong: (self.outliers * indices.len() as f64) as usize,
            expected: indices.into_iter().zip(values).collect(),
        }
    }

    fn reference_on_all_cores(&self, inputs: &Arrays, indices: &[usize]) -> Vec<f64> {
        let cores = thread::available_parallelism().map_or(1, usize::from);
        let shares = indices.chunks(indices.len().div_ceil(cores).max(1));
        thread::scope(|scope| {
            let workers: Vec<_> = shares
                .map(|share| scope.spawn(move || (self.reference)(inputs, share)))
                .collect();
            workers
                .into_iter()
                .flat_map(|worker| worker.join().expect("a reference does not panic"))
                .collect()
        })
    }

    pub(crate) fn arrays(&self) -> impl Iterator<Item = &Array> {
        self.arguments.iter().filter_map(|argument| match argument {
            Argument::Array(array) => Some(array),
            _ => None,
        })
    }
}

/// Every index of a short result; of a long one, the last and an even spread.
fn sample(len: usize) -> Vec<usize> {
    // An odd stride visits every position within a vector, a warp or a tile.
    let stride = len.div_ceil(MOST_CHECKED) | 1;
    (0..len)
        .step_by(stride)
        .chain(len.checked_sub(1).filter(|last| last % stride != 0))
        .collect()
}

/// Inputs, and what a kernel must make of them.
#[derive(Debug)]
pub struct Answer {
    pub(crate) inputs: Vec<Vec<f64>>,
    expected: Vec<(usize, f64)>,
    most_error: f64,
    most_wrong: usize,
}

impl Answer {
    /// Says how `result` is wrong, if it is.
    pub(crate) fn check(&self, result: &[f64]) -> Result<()> {
        if let Some(index) = result.iter().position(|value| value.is_nan()) {
            bail!("element {index} is NaN, or was never written");
        }
        let is_right = |index: usize, value: f64| (result[index] - value).abs() <= self.most_error;
        let wrong: Vec<_> = self
            .expected
            .iter()
            .filter(|&&(i, value)| !is_right(i, value))
            .collect();
        ensure!(
            wrong.len() <= self.most_wrong,
            "{} of {} checked elements are wrong: element {} is {}, not {}",
            wrong.len(),
            self.expected.len(),
            wrong[0].0,
            result[wrong[0].0],
            wrong[0].1,
        );
        Ok(())
    }
}

/// One argument of a kernel.
#[derive(Clone)]
pub(crate) enum Argument {
    /// A value, and how to pass it as its type.
    Scalar(f64, fn(&f64) -> Arg<'_>),
    /// A length that Forth binds by itself, and that only a twin is given.
    Extent(usize),
    Array(Array),
}

#[derive(Clone)]
pub(crate) struct Array {
    pub len: usize,
    pub written: bool,
    pub create: fn(&Device, usize) -> warpforth::Result<Box<dyn Stored>>,
    /// Whether each launch needs it to be zero.
    pub is_scratch: bool,
    draw: Draw,
    round: fn(f64) -> f64,
}

impl Argument {
    pub fn scalar<T: Number>(value: T) -> Self {
        Self::Scalar(value.to_f64(), |&value| Arg::scalar(T::from_f64(value)))
    }

    /// An `i32` parameter that gives a size.
    pub fn size(size: usize) -> Self {
        Self::scalar(size as i32)
    }

    /// An array of random values that is only read.
    pub fn input<T: Number>(len: usize, values: Range<f64>) -> Self {
        Self::array::<T>(len, values, false)
    }

    /// An array of random values that is read and written.
    pub fn updated<T: Number>(len: usize, values: Range<f64>) -> Self {
        Self::array::<T>(len, values, true)
    }

    /// An array of zeros that is added to.
    pub fn totals<T: Number>(len: usize) -> Self {
        Self::updated::<T>(len, 0.0..0.0)
    }

    /// An array that is written whole. It starts as NaNs, so that a missed element shows.
    pub fn output<T: Number>(len: usize) -> Self {
        Self::updated::<T>(len, f64::NAN..f64::NAN)
    }

    /// An array that is only read, and that `draw` fills.
    pub fn made<T: Number>(
        len: usize,
        draw: impl Fn(&Arrays, &mut fastrand::Rng) -> Vec<f64> + Send + Sync + 'static,
    ) -> Self {
        Self::Array(Array {
            draw: Arc::new(draw),
            ..Array::new::<T>(len, 0.0..0.0, false)
        })
    }

    /// An array that the kernel works in, which is zeroed before every launch.
    pub fn scratch<T: Number>(len: usize) -> Self {
        Self::Array(Array {
            is_scratch: true,
            ..Array::new::<T>(len, 0.0..0.0, true)
        })
    }

    fn array<T: Number>(len: usize, values: Range<f64>, written: bool) -> Self {
        Self::Array(Array::new::<T>(len, values, written))
    }
}

impl Array {
    fn new<T: Number>(len: usize, Range { start, end }: Range<f64>, written: bool) -> Self {
        let draw = move |_: &Arrays, random: &mut fastrand::Rng| {
            let value = |_| start + (end - start) * random.f64();
            (0..len * T::PARTS).map(value).collect()
        };
        Self {
            len,
            written,
            create: |device, len| Ok(Box::new(device.create::<T>(len)?)),
            is_scratch: false,
            draw: Arc::new(draw),
            round: |value| T::from_f64(value).to_f64(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn counting(len: usize) -> (Case, Vec<f64>) {
        let case = Case::new([Argument::output::<f32>(len)], |_, index| index as f64);
        (case, (0..len).map(|index| index as f64).collect())
    }

    #[test]
    fn an_error_is_measured_against_the_largest_element() {
        let (case, mut result) = counting(101);
        let answer = case.within(0.01).answer();
        result[3] = 3.9;
        answer.check(&result).unwrap();
        result[3] = 4.1;
        let error = answer.check(&result).unwrap_err().to_string();
        assert_eq!(
            error,
            "1 of 101 checked elements are wrong: element 3 is 4.1, not 3"
        );
    }

    #[test]
    fn only_so_many_outliers_pass() {
        let (case, mut result) = counting(100);
        let answer = case.but_for(0.02).answer();
        result[..2].fill(-1.0);
        answer.check(&result).unwrap();
        result[2] = -1.0;
        assert!(answer.check(&result).is_err());
    }

    #[test]
    fn a_long_result_is_checked_at_its_end_and_for_gaps_anywhere() {
        let (case, right) = counting(4 * MOST_CHECKED);
        let answer = case.answer();
        answer.check(&right).unwrap();
        for (index, value) in [(right.len() - 1, 0.0), (1, f64::NAN)] {
            let mut result = right.clone();
            result[index] = value;
            assert!(answer.check(&result).is_err(), "element {index}");
        }
    }
}
