//! The tensors that a kernel makes.

#[cfg(feature = "cuda")]
use candle_core::CudaStorage;
use candle_core::{Device, Result, Shape, Storage};
use warpforth::ArrayMut;

use crate::dtype::Dtype;

/// What becomes a tensor once the kernel has run.
pub type Made = (Storage, Shape);

/// One of an op's results. It takes its dtype from the kernel's parameter.
pub struct Output<'a> {
    pub(crate) device: &'a Device,
    pub(crate) made: &'a mut Option<Made>,
}

impl<'a> Output<'a> {
    /// A new tensor of zeros, as a kernel's array.
    pub fn zeros<T: Dtype>(self, shape: impl Into<Shape>) -> Result<&'a mut dyn ArrayMut<T>> {
        let shape = shape.into();
        let storage = match self.device {
            #[cfg(feature = "cuda")]
            Device::Cuda(gpu) => {
                let zeros = gpu.alloc_zeros::<T>(shape.elem_count())?;
                Storage::Cuda(CudaStorage::wrap_cuda_slice(zeros, gpu.clone()))
            }
            _ => Storage::Cpu(T::to_cpu_storage_owned(vec![
                T::from_f64(0.0);
                shape.elem_count()
            ])),
        };
        Ok(self.holding(storage, shape))
    }

    /// As [`zeros`](Output::zeros), for a kernel that writes every element. On a GPU the tensor starts
    /// with unspecified values, which saves a pass over it.
    pub fn empty<T: Dtype>(self, shape: impl Into<Shape>) -> Result<&'a mut dyn ArrayMut<T>> {
        #[cfg(feature = "cuda")]
        if let Device::Cuda(gpu) = self.device {
            let shape = shape.into();
            // SAFETY: any bits are a `T`, and the host gets device memory only through copies.
            let slice = unsafe { gpu.alloc::<T>(shape.elem_count()) }?;
            let storage = Storage::Cuda(CudaStorage::wrap_cuda_slice(slice, gpu.clone()));
            return Ok(self.holding(storage, shape));
        }
        self.zeros(shape)
    }

    fn holding<T: Dtype>(self, storage: Storage, shape: Shape) -> &'a mut dyn ArrayMut<T> {
        let (storage, _) = self.made.insert((storage, shape));
        T::array_mut(storage).expect("it was made of that dtype")
    }
}
