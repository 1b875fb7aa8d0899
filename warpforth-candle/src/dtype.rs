//! The dtypes that candle and WarpForth share, and a tensor's storage as a kernel's array.

use std::ops::Range;

#[cfg(feature = "cuda")]
use candle_core::cuda::{CudaDType, CudaStorageSlice, cudarc::driver};
use candle_core::{CpuStorage, Storage, WithDType};
use warpforth::{Array, ArrayMut, Element, Number, bf16, f16};

/// An element of both a tensor and a kernel's array: `u8`, `u32`, `i16`, `i32`, `i64`, `bf16`, `f16`,
/// `f32` or `f64`.
pub trait Dtype: Number + WithDType + Stored + OnCuda {}

/// Seals [`Dtype`].
pub trait Stored: Element {
    fn array<'a>(elements: &'a Elements<'_>) -> Option<&'a (dyn Array<Self> + 'a)>;

    fn array_mut(storage: &mut Storage) -> Option<&mut dyn ArrayMut<Self>>;
}

#[cfg(feature = "cuda")]
pub trait OnCuda: CudaDType + driver::DeviceRepr + driver::ValidAsZeroBits {}

#[cfg(not(feature = "cuda"))]
pub trait OnCuda {}

macro_rules! dtypes {
    ($($variant:ident($element:ty)),*) => {
        /// Some elements of a tensor's storage.
        pub enum Elements<'s> {
            $($variant(Box<dyn Array<$element> + 's>),)*
        }

        impl<'s> Elements<'s> {
            /// `None` if no kernel takes the storage's dtype.
            pub fn of(storage: &'s Storage, range: Range<usize>) -> Option<Self> {
                Some(match storage {
                    $(Storage::Cpu(CpuStorage::$variant(all)) => {
                        Self::$variant(Box::new(&all[range]))
                    })*
                    #[cfg(feature = "cuda")]
                    Storage::Cuda(storage) => match &storage.slice {
                        $(CudaStorageSlice::$variant(all) => {
                            Self::$variant(Box::new(all.slice(range)))
                        })*
                        _ => return None,
                    },
                    _ => return None,
                })
            }
        }

        $(
            impl Dtype for $element {}

            impl OnCuda for $element {}

            impl Stored for $element {
                fn array<'a>(elements: &'a Elements<'_>) -> Option<&'a (dyn Array<Self> + 'a)> {
                    match elements {
                        Elements::$variant(array) => Some(&**array),
                        _ => None,
                    }
                }

                fn array_mut(storage: &mut Storage) -> Option<&mut dyn ArrayMut<Self>> {
                    match storage {
                        Storage::Cpu(CpuStorage::$variant(all)) => Some(all),
                        #[cfg(feature = "cuda")]
                        Storage::Cuda(storage) => Some(storage.as_cuda_slice_mut::<Self>().ok()?),
                        _ => None,
                    }
                }
            }
        )*
    };
}

dtypes!(
    U8(u8),
    U32(u32),
    I16(i16),
    I32(i32),
    I64(i64),
    BF16(bf16),
    F16(f16),
    F32(f32),
    F64(f64)
);
