//! The tensors that a kernel reads.

use candle_core::{Result, Shape, Tensor, bail};
use warpforth::Array;

use crate::dtype::{Dtype, Elements};

/// One of an op's tensors, laid out in row-major order.
#[derive(Clone, Copy)]
pub struct Input<'a> {
    pub(crate) op: &'static str,
    pub(crate) number: usize,
    pub(crate) tensor: &'a Tensor,
    pub(crate) elements: Option<&'a Elements<'a>>,
}

impl<'a> Input<'a> {
    /// The tensor as a kernel's array. It is an error unless it has exactly this shape, and the dtype
    /// that the kernel takes.
    pub fn shaped<T: Dtype>(self, shape: impl Into<Shape>) -> Result<&'a (dyn Array<T> + 'a)> {
        let Self { op, number, .. } = self;
        let (got, wanted) = (self.tensor.shape(), shape.into());
        if *got != wanted {
            bail!("input {number} of `{op}` has the shape {got:?}, but must have {wanted:?}");
        }
        let Some(array) = self.elements.and_then(T::array) else {
            let (got, wanted) = (self.tensor.dtype().as_str(), T::DTYPE.as_str());
            bail!("input {number} of `{op}` has the dtype {got}, but the kernel takes {wanted}");
        };
        Ok(array)
    }
}

/// The tensor itself if it is in row-major order and aligned as vector words need; else a copy.
pub fn laid_out(tensor: &Tensor) -> Result<Tensor> {
    let offset = tensor.layout().start_offset() * tensor.dtype().size_in_bytes();
    match tensor.is_contiguous() && offset.is_multiple_of(16) {
        true => Ok(tensor.clone()),
        false => tensor.detach().force_contiguous(),
    }
}

/// Where the elements of such a tensor are in its storage. An empty one may start past the end.
pub fn range(tensor: &Tensor) -> std::ops::Range<usize> {
    match (tensor.layout().start_offset(), tensor.elem_count()) {
        (_, 0) => 0..0,
        (start, len) => start..start + len,
    }
}
