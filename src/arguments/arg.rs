//! One argument of a launch, with its type erased.

use std::mem;

use warpforth_abi::{DataType, Element as Type, Extent, Mode, ParamKind};

use super::axes::{Axes, Scattered};
use crate::cuda::Foreign;
use crate::element::{Element, Erased};
use crate::error::{Result, invalid};
use crate::memory::Span;

/// An argument. A launch checks it against its parameter, so a wrong one is only an error.
#[derive(Debug)]
pub struct Arg<'a> {
    pub(crate) element: Erased,
    pub(crate) value: Value<'a>,
    /// An array's shape, if it has one. Its value then starts at its lowest element.
    pub(crate) axes: Option<Axes<'a>>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    /// The bits of a float, or an integer extended as its type says.
    Scalar(i64),
    Struct(Box<[u8]>),
    Absent,
    Host(&'a [u8]),
    HostMut(&'a mut [u8]),
    Scattered(Scattered<'a>),
    Device {
        span: Span<'a>,
        writable: bool,
    },
    Table {
        entries: Span<'a>,
        len: usize,
        writable: bool,
    },
    #[cfg_attr(not(feature = "cudarc-0-19"), expect(dead_code))]
    Cudarc(Foreign<'a>),
}

/// For generated code.
impl<'a> Arg<'a> {
    /// For a number or a struct that is passed by value.
    pub fn scalar<T: Element>(value: T) -> Self {
        let (element, bytes) = (Erased::of::<T>(), bytemuck::bytes_of(&value));
        let value = match element {
            Erased::Number(number) => Value::Scalar(extend(number, bytes)),
            Erased::Compound(_) => Value::Struct(bytes.into()),
        };
        Self::new(element, value)
    }
}

/// For callers that learn the types at run time.
impl<'a> Arg<'a> {
    /// A scalar, from the low bits of `bits`.
    #[inline]
    pub fn scalar_bits(element: Type, bits: u64) -> Self {
        Self::new(element, Value::Scalar(extend(element, &bits.to_le_bytes())))
    }

    /// A host array that is only read.
    #[inline]
    pub fn host_bytes(element: impl Into<Erased>, bytes: &'a [u8]) -> Self {
        Self::new(element, Value::Host(bytes))
    }

    /// A host array, or a `reduce` scalar, that is written if its parameter says so.
    #[inline]
    pub fn host_bytes_mut(element: impl Into<Erased>, bytes: &'a mut [u8]) -> Self {
        Self::new(element, Value::HostMut(bytes))
    }

    /// The same row-major array with a shape, unless that has another number of elements.
    pub fn with_shape(self, shape: &'a [usize]) -> Self {
        let fits = shape.iter().copied().try_fold(1, usize::checked_mul) == Some(self.len());
        let axes = fits.then_some(Axes {
            shape,
            strides: &[],
        });
        Self {
            axes: self.axes.or(axes),
            ..self
        }
    }

    /// No array.
    #[inline]
    pub fn absent(element: impl Into<Erased>) -> Self {
        Self::new(element, Value::Absent)
    }
}

impl<'a> Arg<'a> {
    #[inline]
    pub(crate) fn new(element: impl Into<Erased>, value: Value<'a>) -> Self {
        Self {
            element: element.into(),
            value,
            axes: None,
        }
    }

    #[inline]
    pub(crate) fn device(element: Erased, span: Span<'a>, writable: bool) -> Self {
        Self::new(element, Value::Device { span, writable })
    }

    /// The number of elements in an array, or of arrays in a table.
    pub(crate) fn len(&self) -> usize {
        if let Some(axes) = self.axes {
            return axes.count();
        }
        let bytes = match &self.value {
            Value::Scalar(_) | Value::Struct(_) | Value::Absent | Value::Scattered(_) => 0,
            Value::Host(bytes) => bytes.len(),
            Value::HostMut(bytes) => bytes.len(),
            Value::Device { span, .. } => span.bytes,
            Value::Table { len, .. } => return *len,
            Value::Cudarc(foreign) => foreign.bytes,
        };
        bytes / self.element.size()
    }

    /// The number at an offset in a struct.
    pub(crate) fn field(&self, offset: u32, element: Type) -> i64 {
        match &self.value {
            Value::Struct(bytes) => extend(element, &bytes[offset as usize..]),
            _ => unreachable!("only a struct has fields"),
        }
    }

    /// The elements that `axes` reach from the one at `lowest`, which all lie in this flat array.
    pub(super) fn view(self, lowest: usize, axes: Axes<'a>) -> Self {
        let size = self.element.size();
        let (start, bytes) = (lowest * size, axes.span() * size);
        // SAFETY: each call passes the part of a borrowed slice that holds all the elements.
        let scattered = |lowest, writable| unsafe { Scattered::new(lowest, axes, size, writable) };
        let value = match self.value {
            Value::Host(host) => match &host[start..][..bytes] {
                part if axes.is_row_major() => Value::Host(part),
                part => Value::Scattered(scattered(part.as_ptr(), false)),
            },
            Value::HostMut(host) => match &mut host[start..][..bytes] {
                part if axes.is_row_major() => Value::HostMut(part),
                part => Value::Scattered(scattered(part.as_mut_ptr(), true)),
            },
            Value::Device { span, writable } => {
                let address = span.address + start as u64;
                let span = Span {
                    address,
                    bytes,
                    ..span
                };
                Value::Device { span, writable }
            }
            Value::Cudarc(foreign) => Value::Cudarc(Foreign {
                address: foreign.address + start as u64,
                bytes,
                ..foreign
            }),
            _ => unreachable!("a tensor holds a flat array"),
        };
        Self {
            element: self.element,
            value,
            axes: Some(axes),
        }
    }

    /// Makes a slice of a host array that has no gaps, in whatever order its elements lie.
    pub(crate) fn join_if_dense(&mut self) {
        self.value = match mem::replace(&mut self.value, Value::Absent) {
            Value::Scattered(host) if host.is_dense() => match host.writable {
                true => Value::HostMut(host.into_bytes_mut()),
                false => Value::Host(host.into_bytes()),
            },
            other => other,
        };
    }

    pub(crate) fn take_if_on_host(&mut self) -> Option<Value<'a>> {
        (self.is_on_host()).then(|| mem::replace(&mut self.value, Value::Absent))
    }

    pub(crate) fn is_on_host(&self) -> bool {
        matches!(
            self.value,
            Value::Host(_) | Value::HostMut(_) | Value::Scattered(_)
        )
    }

    pub(crate) fn is_row_major(&self) -> bool {
        self.axes.is_none_or(Axes::is_row_major)
    }

    /// Refuses a device array whose elements are not in order, which only a kernel can follow.
    pub(crate) fn check_flat(&self) -> Result<()> {
        match self.is_row_major() || self.is_on_host() {
            true => Ok(()),
            false => Err(invalid!(
                "a device array that is not in row-major order serves only a `strided` parameter"
            )),
        }
    }

    pub(crate) fn is_writable(&self) -> bool {
        match &self.value {
            Value::Scalar(_) | Value::Struct(_) | Value::Host(_) => false,
            Value::Scattered(host) => host.writable,
            Value::Absent | Value::HostMut(_) => true,
            Value::Device { writable, .. } | Value::Table { writable, .. } => *writable,
            Value::Cudarc(foreign) => foreign.writable,
        }
    }

    /// The type of a parameter that takes this argument, if that is made of numbers.
    pub(crate) fn bare_type(&self) -> DataType {
        match self.element {
            Erased::Number(number) => number.into(),
            Erased::Compound(_) => Type::U8.into(),
        }
    }

    /// The parameter that takes this argument as one value or one bare pointer.
    pub(crate) fn bare_kind(&self) -> ParamKind {
        match self.value {
            Value::Scalar(_) => ParamKind::Scalar,
            _ => ParamKind::Array {
                extents: vec![Extent::Number(self.len() as i64)],
                mode: if self.is_writable() {
                    Mode::InOut
                } else {
                    Mode::In
                },
                optional: false,
                strided: false,
            },
        }
    }
}

/// The bits of the float that `bytes` starts with, or the integer, extended as its type says.
#[inline]
pub(crate) fn extend(element: Type, bytes: &[u8]) -> i64 {
    let (mut bits, size) = ([0; 8], element.size() as usize);
    bits[..size].copy_from_slice(&bytes[..size]);
    let (bits, unused) = (i64::from_le_bytes(bits), 64 - 8 * size);
    match element.is_signed() {
        true => bits << unused >> unused,
        false => bits,
    }
}
