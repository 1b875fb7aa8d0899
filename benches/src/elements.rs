//! Buffers of any element type, written and read as `f64`.

use warpforth::__private::Arg;
use warpforth::{Buffer, Element, bf16, f8e4m3, f16};

/// A buffer of any element type.
pub(crate) trait Stored {
    fn arg(&mut self, written: bool) -> Arg<'_>;
    fn start(&self) -> u64;
    fn clear(&mut self) -> warpforth::Result<()>;
    fn write(&mut self, values: &[f64]) -> warpforth::Result<()>;
    fn read(&self) -> warpforth::Result<Vec<f64>>;
}

impl<T: Number> Stored for Buffer<T> {
    fn arg(&mut self, written: bool) -> Arg<'_> {
        if written {
            Arg::array_mut(self)
        } else {
            Arg::array(self)
        }
    }

    fn start(&self) -> u64 {
        self.address()
    }

    fn clear(&mut self) -> warpforth::Result<()> {
        self.zero()
    }

    fn write(&mut self, values: &[f64]) -> warpforth::Result<()> {
        self.copy_from(
            &values
                .chunks(T::PARTS)
                .map(T::from_parts)
                .collect::<Vec<T>>(),
        )
    }

    fn read(&self) -> warpforth::Result<Vec<f64>> {
        let parts = |element: T| (0..T::PARTS).map(move |index| element.part(index));
        Ok(self.to_vec()?.into_iter().flat_map(parts).collect())
    }
}

/// An element that one `f64` holds exactly, or else several do.
pub(crate) trait Number: Element {
    const PARTS: usize = 1;

    fn from_f64(value: f64) -> Self;
    fn to_f64(self) -> f64;

    fn from_parts(parts: &[f64]) -> Self {
        Self::from_f64(parts[0])
    }

    fn part(self, _index: usize) -> f64 {
        self.to_f64()
    }
}

impl Number for u64 {
    const PARTS: usize = 2;

    fn from_f64(value: f64) -> Self {
        value as u64
    }

    fn to_f64(self) -> f64 {
        self as f64
    }

    fn from_parts(parts: &[f64]) -> Self {
        parts[0] as u64 | (parts[1] as u64) << 32
    }

    fn part(self, index: usize) -> f64 {
        ((self >> (32 * index)) as u32).into()
    }
}

impl Number for f8e4m3 {
    fn from_f64(value: f64) -> Self {
        f8e4m3::from_f64(value)
    }

    fn to_f64(self) -> f64 {
        f8e4m3::to_f64(self)
    }
}

macro_rules! numbers {
    ($($number:ty: $from_f64:expr,)*) => {$(
        impl Number for $number {
            fn from_f64(value: f64) -> Self {
                $from_f64(value)
            }

            fn to_f64(self) -> f64 {
                self.into()
            }
        }
    )*};
}

numbers! {
    u8: |value| value as u8,
    u32: |value| value as u32,
    // The least integer stands for NaN, since zero is a likely result.
    i32: |value: f64| value.max(f64::MIN) as i32,
    f16: f16::from_f64,
    bf16: bf16::from_f64,
    f32: |value| value as f32,
    f64: |value| value,
}
