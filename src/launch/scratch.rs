//! Stand-ins for a launch's arguments, which a trial run may change at will.

use std::sync::Arc;

use crate::arguments::{Arg, Axes, Value};
use crate::backend::ALIGNMENT;
use crate::device::Device;
use crate::element::{self, Erased};
use crate::error::Result;
use crate::memory::{Allocation, Contents, Span};
use crate::queue::Home;

/// A copy of an argument that is written, or a second handle to one that is not.
pub(super) struct Scratch<'a> {
    element: Erased,
    axes: Option<Axes<'a>>,
    is_written: bool,
    data: Data<'a>,
}

enum Data<'a> {
    Scalar(i64),
    Struct(&'a [u8]),
    Absent,
    Host(&'a [u8]),
    /// With new strides, if the elements have been put in order.
    HostCopy(Vec<u8>, Option<Vec<isize>>),
    Device(Part),
    Table(Part, usize),
}

/// A span that keeps its memory alive.
struct Part(Arc<Allocation>, u64, usize);

impl Part {
    fn of(span: Span<'_>) -> Self {
        Self(span.allocation.clone(), span.address, span.bytes)
    }

    /// The copy is as well or as badly aligned, so that it takes the same entry.
    fn copy_of(span: Span<'_>, device: &Device) -> Result<Self> {
        let skew = span.address as usize % ALIGNMENT;
        let memory = Allocation::new(device, Contents::Unspecified(skew + span.bytes), &[])?;
        let copy = memory.span().slice::<u8>(skew..)?;
        copy.copy_from(span, device)?;
        Ok(Self::of(copy))
    }

    fn copy_of_table(entries: Span<'_>, element_size: usize, device: &Device) -> Result<Self> {
        let members = entries.allocation.members();
        let copies = members.map(|member| Self::copy_of(member, device));
        let copies = copies.collect::<Result<Vec<_>>>()?;
        let spans = Vec::from_iter(copies.iter().map(Self::span));
        let entry = |span: &Span<'_>| [span.address, (span.bytes / element_size) as u64];
        let entries = Vec::from_iter(spans.iter().flat_map(entry));
        let contents = Contents::CopyOf(element::bytes(&entries));
        Ok(Self::of(Allocation::new(device, contents, &spans)?.span()))
    }

    fn span(&self) -> Span<'_> {
        Span {
            allocation: &self.0,
            address: self.1,
            bytes: self.2,
        }
    }
}

impl<'a> Scratch<'a> {
    /// A cudarc slice must be leased for as long as this lives.
    pub fn new(original: &'a Arg<'_>, is_written: bool, device: &Device) -> Result<Self> {
        let on_device = |span: Span<'_>| match is_written {
            true => Part::copy_of(span, device).map(Data::Device),
            false => Ok(Data::Device(Part::of(span))),
        };
        let data = match &original.value {
            Value::Scalar(value) => Data::Scalar(*value),
            Value::Struct(bytes) => Data::Struct(bytes),
            Value::Absent => Data::Absent,
            Value::Host(bytes) => Data::Host(bytes),
            Value::HostMut(bytes) => Data::HostCopy(bytes.to_vec(), None),
            Value::Scattered(host) => {
                let shape = original.axes.map_or(&[][..], |axes| axes.shape);
                let stride = |axis: usize| shape[axis + 1..].iter().product::<usize>() as isize;
                Data::HostCopy(host.pack()?, Some((0..shape.len()).map(stride).collect()))
            }
            Value::Device { span, .. } => on_device(*span)?,
            Value::Cudarc(slice) => {
                let memory = Allocation::borrowed(device, slice.address, slice.bytes, Home::Cudarc);
                on_device(memory.span())?
            }
            &Value::Table { entries, len, .. } if is_written => {
                let copy = Part::copy_of_table(entries, original.element.size(), device)?;
                Data::Table(copy, len)
            }
            &Value::Table { entries, len, .. } => Data::Table(Part::of(entries), len),
        };
        Ok(Self {
            element: original.element,
            axes: original.axes,
            is_written,
            data,
        })
    }

    pub fn lend(&mut self) -> Arg<'_> {
        let (mut axes, writable) = (self.axes, self.is_written);
        let value = match &mut self.data {
            Data::Scalar(value) => Value::Scalar(*value),
            Data::Struct(bytes) => Value::Struct((*bytes).into()),
            Data::Absent => Value::Absent,
            Data::Host(bytes) => Value::Host(bytes),
            Data::HostCopy(bytes, strides) => {
                if let Some(strides) = strides.as_deref() {
                    axes = axes.map(|axes| Axes { strides, ..axes });
                }
                Value::HostMut(bytes)
            }
            Data::Device(part) => Value::Device {
                span: Part::span(part),
                writable,
            },
            Data::Table(part, len) => Value::Table {
                entries: Part::span(part),
                len: *len,
                writable,
            },
        };
        Arg {
            element: self.element,
            value,
            axes,
        }
    }
}
