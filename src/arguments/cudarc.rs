//! cudarc's slices and views as arguments.

use std::sync::Arc;

use cudarc::driver::{
    CudaSlice, CudaStream, CudaView, CudaViewMut, DevicePtr, DevicePtrMut, DeviceSlice, SyncOnDrop,
};

use super::arg::{Arg, Value};
use super::array::{Accumulator, Array, ArrayMut, Lend, LendMut};
use crate::cuda::{Borrowed, Foreign, Slice, SliceMut};
use crate::element::{Element, Erased};

fn argument<T: Element>(bytes: usize, slice: Borrowed<'_>) -> Arg<'_> {
    let foreign = Foreign {
        address: 0,
        bytes,
        writable: matches!(slice, Borrowed::Exclusive(_)),
        slice: Some(slice),
    };
    Arg::new(Erased::of::<T>(), Value::Cudarc(foreign))
}

macro_rules! readable {
    ($($slice:ty),*) => {$(
        impl<T: Element> Array<T> for $slice {}

        impl<T: Element> Lend<T> for $slice {
            fn lend(&self) -> Arg<'_> {
                argument::<T>(self.num_bytes(), Borrowed::Shared(self))
            }
        }

        impl<T> Slice for $slice {
            fn home(&self) -> &Arc<CudaStream> {
                DeviceSlice::stream(self)
            }

            fn read_on<'a>(&'a self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                self.device_ptr(stream)
            }
        }
    )*};
}

macro_rules! writable {
    ($($slice:ty),*) => {$(
        impl<T: Element> ArrayMut<T> for $slice {}

        impl<T: Element> Accumulator<T> for $slice {}

        impl<T: Element> LendMut<T> for $slice {
            fn lend_mut(&mut self) -> Arg<'_> {
                argument::<T>(self.num_bytes(), Borrowed::Exclusive(self))
            }
        }

        impl<T> SliceMut for $slice {
            fn write_on<'a>(&'a mut self, stream: &'a CudaStream) -> (u64, SyncOnDrop<'a>) {
                self.device_ptr_mut(stream)
            }
        }
    )*};
}

readable!(CudaSlice<T>, CudaView<'_, T>, CudaViewMut<'_, T>);
writable!(CudaSlice<T>, CudaViewMut<'_, T>);
