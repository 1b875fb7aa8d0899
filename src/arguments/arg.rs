//! One argument of a launch, with its type erased.

use warpforth_abi::{Element as Type, Extent, Mode, ParamKind};

use crate::cuda::Foreign;
use crate::element::{self, Element};
use crate::memory::Span;

/// An argument. A launch checks it against its parameter, so a wrong one is only an error.
#[derive(Debug)]
pub struct Arg<'a> {
    pub(crate) element: Type,
    pub(crate) value: Value<'a>,
}

#[derive(Debug)]
pub(crate) enum Value<'a> {
    /// The bits of a float, or an integer extended as its type says.
    Scalar(i64),
    Absent,
    Host(&'a [u8]),
    HostMut(&'a mut [u8]),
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
    /// For a scalar.
    pub fn scalar<T: Element>(value: T) -> Self {
        let mut bits = [0; 8];
        bits[..size_of::<T>()].copy_from_slice(element::bytes(&[value]));
        Self::scalar_bits(T::TYPE, u64::from_le_bytes(bits))
    }
}

/// For callers that learn the types at run time.
impl<'a> Arg<'a> {
    /// A scalar, from the low bits of `bits`.
    #[inline]
    pub fn scalar_bits(element: Type, bits: u64) -> Self {
        let unused = 64 - 8 * element.size();
        let extended = match element.is_signed() {
            true => (bits << unused) as i64 >> unused,
            false => (bits << unused >> unused) as i64,
        };
        Self::new(element, Value::Scalar(extended))
    }

    /// A host array that is only read.
    #[inline]
    pub fn host_bytes(element: Type, bytes: &'a [u8]) -> Self {
        Self::new(element, Value::Host(bytes))
    }

    /// A host array, or a `reduce` scalar, that is written if its parameter says so.
    #[inline]
    pub fn host_bytes_mut(element: Type, bytes: &'a mut [u8]) -> Self {
        Self::new(element, Value::HostMut(bytes))
    }

    /// No array.
    #[inline]
    pub fn absent(element: Type) -> Self {
        Self::new(element, Value::Absent)
    }
}

impl<'a> Arg<'a> {
    #[inline]
    pub(crate) fn new(element: Type, value: Value<'a>) -> Self {
        Self { element, value }
    }

    #[inline]
    pub(crate) fn device(element: Type, span: Span<'a>, writable: bool) -> Self {
        Self::new(element, Value::Device { span, writable })
    }

    /// The number of elements in an array, or of arrays in a table.
    pub(crate) fn len(&self) -> usize {
        let bytes = match &self.value {
            Value::Scalar(_) | Value::Absent => 0,
            Value::Host(bytes) => bytes.len(),
            Value::HostMut(bytes) => bytes.len(),
            Value::Device { span, .. } => span.bytes,
            Value::Table { len, .. } => return *len,
            Value::Cudarc(foreign) => foreign.bytes,
        };
        bytes >> self.element.size().trailing_zeros()
    }

    pub(crate) fn is_writable(&self) -> bool {
        match &self.value {
            Value::Scalar(_) | Value::Host(_) => false,
            Value::Absent | Value::HostMut(_) => true,
            Value::Device { writable, .. } | Value::Table { writable, .. } => *writable,
            Value::Cudarc(foreign) => foreign.writable,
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
            },
        }
    }
}
