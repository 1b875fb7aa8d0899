//! One application of a kernel to tensors.

use std::array;

use candle_core::{Error, Result, Tensor, bail};
use warpforth::Launch;

use crate::dtype::Elements;
use crate::graph::{Backward, into_tensor};
use crate::input::{Input, laid_out, range};
use crate::output::{Made, Output};
use crate::queue::{queue_of, run};

/// A name and `N` tensors of one device, to which a kernel is about to be applied.
#[derive(Clone, Copy, Debug)]
#[must_use = "nothing runs until `.apply(…)`"]
pub struct Op<'t, const N: usize> {
    name: &'static str,
    inputs: [&'t Tensor; N],
}

impl<'t, const N: usize> Op<'t, N> {
    /// Errors give the `name`, and count the inputs from 0.
    pub fn new(name: &'static str, inputs: [&'t Tensor; N]) -> Self {
        const { assert!(N > 0, "an op takes its device from its inputs") };
        Self { name, inputs }
    }

    /// Runs the launch that `forward` makes of the inputs and of `M` outputs, and gives those.
    ///
    /// A gradient through one of them is an error.
    pub fn apply<const M: usize>(
        self,
        forward: impl for<'a> FnOnce([Input<'a>; N], [Output<'a>; M]) -> Result<Launch<'a>>,
    ) -> Result<[Tensor; M]> {
        let outputs = self.launch(forward)?;
        all_ok(outputs.map(|made| into_tensor(self.name, made, &self.inputs, None)))
    }

    /// As [`apply`](Op::apply), for an op with one output and a gradient.
    ///
    /// `backward` gets the inputs, the output and the output's gradient. It gives each input's
    /// gradient, as a `Tensor` or an `Option` of one. At most three inputs may need theirs.
    pub fn apply_with_backward<G: Into<Option<Tensor>>>(
        self,
        forward: impl for<'a> FnOnce([Input<'a>; N], Output<'a>) -> Result<Launch<'a>>,
        backward: impl Fn([&Tensor; N], &Tensor, &Tensor) -> Result<[G; N]> + Send + Sync + 'static,
    ) -> Result<Tensor> {
        let [made] = self.launch(|inputs, [output]| forward(inputs, output))?;
        let saved = self.inputs.map(Tensor::detach);
        let backward: Backward = Box::new(move |y, dy| {
            let gradients = backward(saved.each_ref(), y, dy)?;
            Ok(gradients.map(Into::into).into())
        });
        into_tensor(self.name, made, &self.inputs, Some(backward))
    }

    fn launch<const M: usize>(
        self,
        forward: impl for<'a> FnOnce([Input<'a>; N], [Output<'a>; M]) -> Result<Launch<'a>>,
    ) -> Result<[Made; M]> {
        let (op, device) = (self.name, self.inputs[0].device());
        self.check_devices()?;
        let queue = queue_of(device)?;

        let tensors = all_ok(self.inputs.map(laid_out))?;
        let storages = tensors
            .each_ref()
            .map(|tensor| tensor.storage_and_layout().0);
        let elements: [_; N] =
            array::from_fn(|at| Elements::of(&storages[at], range(&tensors[at])));
        let inputs = array::from_fn(|number| Input {
            op,
            number,
            tensor: &tensors[number],
            elements: elements[number].as_ref(),
        });
        let mut outputs = [const { None }; M];
        let launch = forward(
            inputs,
            outputs.each_mut().map(|made| Output { device, made }),
        )?;
        run(&queue, launch).map_err(Error::wrap)?;

        let unused = || Error::msg(format!("an output of `{op}` was never given a shape"));
        all_ok(outputs.map(|made| made.ok_or_else(unused)))
    }

    fn check_devices(self) -> Result<()> {
        let (op, first) = (self.name, self.inputs[0].device());
        for (number, other) in self.inputs.map(Tensor::device).into_iter().enumerate() {
            if !other.same_device(first) {
                bail!(
                    "input {number} of `{op}` is on the device {other:?}, but input 0 on {first:?}"
                );
            }
        }
        Ok(())
    }
}

fn all_ok<T, const N: usize>(results: [Result<T>; N]) -> Result<[T; N]> {
    let mut values = results.into_iter().collect::<Result<Vec<T>>>()?.into_iter();
    Ok(array::from_fn(|_| values.next().expect("there are N")))
}
