//! Puts a result into candle's graph of gradients.
//!
//! Only candle's custom ops can add a node. They take at most three tensors and give one, so the
//! kernel runs first, and the node's forward pass just hands over its result.

use std::sync::{Mutex, PoisonError};

use candle_core::op::BackpropOp;
use candle_core::{
    CpuStorage, CudaStorage, CustomOp1, CustomOp2, CustomOp3, Error, Layout, Result, Shape,
    Storage, Tensor, bail,
};

use crate::output::Made;

/// From the result and its gradient to a gradient, or none, for each of the op's inputs.
pub type Backward = Box<dyn Fn(&Tensor, &Tensor) -> Result<Vec<Option<Tensor>>> + Send + Sync>;

struct Node {
    name: &'static str,
    result: Mutex<Option<Made>>,
    /// The numbers of the inputs that need gradients, which are the node's arguments.
    tracked: Vec<usize>,
    backward: Option<Backward>,
}

/// Without `backward`, a gradient through the tensor is an error, and not silently zero.
pub fn into_tensor(
    name: &'static str,
    (storage, shape): Made,
    inputs: &[&Tensor],
    backward: Option<Backward>,
) -> Result<Tensor> {
    let mut tracked: Vec<usize> = (0..inputs.len()).collect();
    tracked.retain(|&number| inputs[number].track_op());
    if tracked.is_empty() {
        return Ok(Tensor::from_storage(
            storage,
            shape,
            BackpropOp::none(),
            false,
        ));
    }
    if backward.is_none() {
        tracked.truncate(1);
    }
    let arguments: Vec<&Tensor> = tracked.iter().map(|&number| inputs[number]).collect();
    let node = Node {
        name,
        result: Mutex::new(Some((storage, shape))),
        tracked,
        backward,
    };
    match arguments[..] {
        [a] => a.apply_op1(node),
        [a, b] => a.apply_op2(b, node),
        [a, b, c] => a.apply_op3(b, c, node),
        _ => bail!(
            "{} inputs of `{name}` need gradients, but candle's custom ops take at most 3",
            arguments.len()
        ),
    }
}

impl Node {
    fn take(&self) -> Option<Made> {
        let mut result = self.result.lock().unwrap_or_else(PoisonError::into_inner);
        result.take()
    }

    fn on_cpu(&self) -> Result<(CpuStorage, Shape)> {
        match self.take() {
            Some((Storage::Cpu(storage), shape)) => Ok((storage, shape)),
            _ => bail!("`{}` has no result on the CPU", self.name),
        }
    }

    fn on_cuda(&self) -> Result<(CudaStorage, Shape)> {
        match self.take() {
            Some((Storage::Cuda(storage), shape)) => Ok((storage, shape)),
            _ => bail!("`{}` has no result on CUDA", self.name),
        }
    }

    fn gradients<const N: usize>(&self, y: &Tensor, dy: &Tensor) -> Result<[Option<Tensor>; N]> {
        let Some(backward) = &self.backward else {
            return Err(Error::BackwardNotSupported { op: self.name });
        };
        let mut all = backward(y, dy)?;
        Ok(std::array::from_fn(|at| all[self.tracked[at]].take()))
    }
}

impl CustomOp1 for Node {
    fn name(&self) -> &'static str {
        self.name
    }

    fn cpu_fwd(&self, _: &CpuStorage, _: &Layout) -> Result<(CpuStorage, Shape)> {
        self.on_cpu()
    }

    fn cuda_fwd(&self, _: &CudaStorage, _: &Layout) -> Result<(CudaStorage, Shape)> {
        self.on_cuda()
    }

    fn bwd(&self, _: &Tensor, y: &Tensor, dy: &Tensor) -> Result<Option<Tensor>> {
        self.gradients(y, dy).map(|[gradient]| gradient)
    }
}

impl CustomOp2 for Node {
    fn name(&self) -> &'static str {
        self.name
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        self.on_cpu()
    }

    fn cuda_fwd(
        &self,
        _: &CudaStorage,
        _: &Layout,
        _: &CudaStorage,
        _: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        self.on_cuda()
    }

    fn bwd(
        &self,
        _: &Tensor,
        _: &Tensor,
        y: &Tensor,
        dy: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>)> {
        self.gradients::<2>(y, dy).map(Into::into)
    }
}

impl CustomOp3 for Node {
    fn name(&self) -> &'static str {
        self.name
    }

    fn cpu_fwd(
        &self,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
        _: &CpuStorage,
        _: &Layout,
    ) -> Result<(CpuStorage, Shape)> {
        self.on_cpu()
    }

    fn cuda_fwd(
        &self,
        _: &CudaStorage,
        _: &Layout,
        _: &CudaStorage,
        _: &Layout,
        _: &CudaStorage,
        _: &Layout,
    ) -> Result<(CudaStorage, Shape)> {
        self.on_cuda()
    }

    fn bwd(
        &self,
        _: &Tensor,
        _: &Tensor,
        _: &Tensor,
        y: &Tensor,
        dy: &Tensor,
    ) -> Result<(Option<Tensor>, Option<Tensor>, Option<Tensor>)> {
        self.gradients::<3>(y, dy).map(Into::into)
    }
}
