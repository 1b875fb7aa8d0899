//! A case's arguments on a device, whatever their types.

use anyhow::{Context, Result};
use warpforth::__private::Arg;
use warpforth::Device;

use crate::case::{Answer, Argument, Case};
use crate::elements::Stored;

/// The arguments of a case, with its arrays on a device. All contestants there share them.
pub struct Data<'a> {
    pub(crate) device: Device,
    case: &'a Case,
    arrays: Vec<Box<dyn Stored>>,
    /// Whether the arrays that are only read hold the case's inputs, which take seconds to convert.
    is_filled: bool,
}

impl<'a> Data<'a> {
    /// Arrays of zeros.
    pub fn new(device: &Device, case: &'a Case) -> Result<Self> {
        let arrays = case.arrays().map(|array| (array.create)(device, array.len));
        Ok(Self {
            device: device.clone(),
            case,
            arrays: arrays.collect::<Result<_, _>>()?,
            is_filled: false,
        })
    }

    /// Fills the arrays with the inputs of `answer`, calls `enqueue`, and checks the result.
    pub fn check(
        &mut self,
        answer: &Answer,
        enqueue: impl FnOnce(&mut Self) -> Result<()>,
    ) -> Result<()> {
        let arrays = self.arrays.iter_mut().zip(self.case.arrays());
        for ((stored, array), values) in arrays.zip(&answer.inputs) {
            if array.written || !self.is_filled {
                stored.write(values)?;
            }
        }
        self.is_filled = true;
        enqueue(self)?;
        let result = self.case.arrays().position(|array| array.written);
        answer.check(&self.arrays[result.context("the case has no result")?].read()?)
    }

    pub(crate) fn zero_scratch(&mut self) -> warpforth::Result<()> {
        let arrays = self.arrays.iter_mut().zip(self.case.arrays());
        arrays
            .filter(|(_, array)| array.is_scratch)
            .try_for_each(|(stored, _)| stored.clear())
    }

    /// The arguments of the Forth kernel; with `extents`, those of a twin.
    pub(crate) fn args(&mut self, extents: bool) -> Vec<Arg<'_>> {
        let mut arrays = self.arrays.iter_mut();
        let args = self.case.arguments.iter().map(|argument| match argument {
            Argument::Scalar(value, arg) => Some(arg(value)),
            Argument::Extent(len) => extents.then(|| Arg::scalar(*len as i64)),
            Argument::Array(array) => arrays.next().map(|stored| stored.arg(array.written)),
        });
        args.flatten().collect()
    }

    /// The device address of each array.
    pub(crate) fn addresses(&self) -> Vec<u64> {
        self.arrays.iter().map(|array| array.start()).collect()
    }
}
