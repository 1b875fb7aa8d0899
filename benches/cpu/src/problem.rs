//! A kernel with its data, and what every side of the comparison can do with it.

use anyhow::{Result, ensure};
use warpforth::{Buffer, Device, Element, Launch};

/// An element that an `f64` holds exactly.
pub trait Number: Element + Into<f64> {}

impl<T: Element + Into<f64>> Number for T {}

/// A kernel that reads up to two arrays of `I`, and writes one of `O`.
pub struct Problem<I: Number, O: Number> {
    pub name: &'static str,
    /// The peers' scalar arguments.
    pub scalars: Vec<Scalar>,
    pub inputs: Vec<Vec<I>>,
    /// What the output holds before the first run.
    pub output: Vec<O>,
    /// OpenCL's geometry.
    pub grid: [usize; 2],
    pub block: [usize; 2],
    pub tolerance: Tolerance,
    pub launch: for<'a> fn(&'a [Buffer<I>], &'a mut Buffer<O>) -> Launch<'a>,
}

#[derive(Clone, Copy)]
pub enum Scalar {
    Size(usize),
    F32(f32),
    F64(f64),
}

/// One side's code for a problem, with its own copy of the data.
pub trait Contestant {
    /// Runs the kernel once, and waits for it.
    fn run(&mut self) -> Result<()>;
    fn output(&self) -> Result<Vec<f64>>;
}

/// The Forth kernel: a safe launch, on arrays that stay on the device.
pub struct Forth<'a, I: Number, O: Number> {
    problem: &'a Problem<I, O>,
    device: &'a Device,
    inputs: Vec<Buffer<I>>,
    output: Buffer<O>,
}

impl<'a, I: Number, O: Number> Forth<'a, I, O> {
    pub fn new(problem: &'a Problem<I, O>, device: &'a Device) -> Result<Self> {
        let inputs = problem.inputs.iter().map(|input| device.copyin(input));
        Ok(Self {
            problem,
            device,
            inputs: inputs.collect::<Result<_, _>>()?,
            output: device.copyin(&problem.output)?,
        })
    }
}

impl<I: Number, O: Number> Contestant for Forth<'_, I, O> {
    fn run(&mut self) -> Result<()> {
        Ok((self.problem.launch)(&self.inputs, &mut self.output).launch(self.device)?)
    }

    fn output(&self) -> Result<Vec<f64>> {
        Ok(widen(&self.output.to_vec()?))
    }
}

pub fn widen<T: Number>(numbers: &[T]) -> Vec<f64> {
    numbers.iter().map(|&number| number.into()).collect()
}

/// How far two right results can differ, since each side rounds and sums in its own way.
#[derive(Clone, Copy)]
pub enum Tolerance {
    /// Each element, by this share of the largest.
    Rounding(f64),
    /// This share of the elements, by any amount.
    Outliers(f64),
}

impl Tolerance {
    pub fn check(self, ours: &[f64], theirs: &[f64]) -> Result<()> {
        let largest = theirs.iter().fold(0.0, |most, x| x.abs().max(most));
        let (error, outliers) = match self {
            Self::Rounding(share) => (share * largest, 0),
            Self::Outliers(share) => (0.0, (share * theirs.len() as f64) as usize),
        };
        let agrees = |&at: &usize| ours[at].is_finite() && (ours[at] - theirs[at]).abs() <= error;
        let wrong: Vec<_> = (0..ours.len()).filter(|at| !agrees(at)).collect();
        ensure!(
            wrong.len() <= outliers,
            "{} of {} elements differ: at {}, {} against {}",
            wrong.len(),
            ours.len(),
            wrong[0],
            ours[wrong[0]],
            theirs[wrong[0]]
        );
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Tolerance::{Outliers, Rounding};

    #[test]
    fn only_small_differences_pass() {
        let theirs = [1.0, 100.0];
        assert!(Rounding(1e-3).check(&[1.05, 100.0], &theirs).is_ok());
        assert!(Outliers(0.5).check(&[9.0, 100.0], &theirs).is_ok());
        assert!(Outliers(0.5).check(&[9.0, 99.0], &theirs).is_err());
        for wrong in [1.2, f64::NAN, f64::INFINITY] {
            assert!(Rounding(1e-3).check(&[wrong, 100.0], &theirs).is_err());
        }
    }
}
