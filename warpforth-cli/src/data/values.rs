//! Arrays of any element type.

use anyhow::{Context, Result};
use warpforth_abi::Element;

use super::Number;

/// Values with their shape.
#[derive(Debug, PartialEq)]
pub(crate) struct Array {
    pub(crate) shape: Vec<usize>,
    /// In row-major order.
    pub(crate) values: Values,
}

impl Array {
    pub(crate) fn flat(values: Values) -> Self {
        let shape = vec![values.len()];
        Self { shape, values }
    }

    /// The rows, end to end. They make a matrix if they are equally long, and not just a column.
    pub(crate) fn from_rows(element: Element, rows: Vec<Values>) -> Self {
        let (height, width) = (rows.len(), rows.first().map_or(0, Values::len));
        let is_matrix = height > 1 && width > 1 && rows.iter().all(|row| row.len() == width);
        let bytes = rows.into_iter().flat_map(|row| row.bytes).collect();
        let mut array = Self::flat(Values { element, bytes });
        if is_matrix {
            array.shape = vec![height, width];
        }
        array
    }
}

/// Elements of one type, as a device holds them.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Values {
    pub(crate) element: Element,
    /// Little-endian.
    pub(crate) bytes: Vec<u8>,
}

impl Values {
    pub(crate) fn new(element: Element) -> Self {
        Self {
            element,
            bytes: Vec::new(),
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.bytes.len() / self.element_size()
    }

    pub(crate) fn numbers(&self) -> impl Iterator<Item = Number> {
        let elements = self.bytes.chunks_exact(self.element_size());
        elements.map(|bytes| Number::decode(self.element, bytes))
    }

    /// The elements as the Rust type that `from_bytes` makes.
    pub(crate) fn to_vec<T, const SIZE: usize>(&self, from_bytes: fn([u8; SIZE]) -> T) -> Vec<T> {
        let (elements, _) = self.bytes.as_chunks();
        elements.iter().copied().map(from_bytes).collect()
    }

    pub(crate) fn push(&mut self, number: Number) -> Result<()> {
        let bytes = number.encode(self.element)?.to_le_bytes();
        self.bytes.extend_from_slice(&bytes[..self.element_size()]);
        Ok(())
    }

    /// The same numbers in another type. Floats are rounded; an integer must fit exactly.
    pub(crate) fn convert(self, element: Element) -> Result<Self> {
        if element == self.element {
            return Ok(self);
        }
        let mut converted = Self::new(element);
        for (index, number) in self.numbers().enumerate() {
            converted
                .push(number)
                .with_context(|| format!("element {index}"))?;
        }
        Ok(converted)
    }

    /// Adds zeros until there are at least `len` elements.
    pub(crate) fn pad(&mut self, len: usize) -> Result<()> {
        let size = len.saturating_mul(self.element_size());
        let missing = size.saturating_sub(self.bytes.len());
        let reserved = self.bytes.try_reserve_exact(missing).ok();
        reserved.with_context(|| format!("there is no memory for {len} elements"))?;
        self.bytes.resize(self.bytes.len() + missing, 0);
        Ok(())
    }

    pub(crate) fn truncate(&mut self, len: usize) {
        self.bytes.truncate(len.saturating_mul(self.element_size()));
    }

    pub(super) fn element_size(&self) -> usize {
        self.element.size() as usize
    }
}
