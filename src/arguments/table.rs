//! Tables of arrays, for `T[][]` parameters.

use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;
use std::sync::Arc;

use super::arg::{Arg, Value};
use super::array::{Array, ArrayMut};
use crate::device::Device;
use crate::element::{self, Element, Erased};
use crate::error::{Result, invalid};
use crate::memory::{Allocation, Contents, Span};

/// A list of device arrays that a kernel may read, made by [`Device::attach`].
pub struct Table<'a, T> {
    /// An address and a length for each array.
    entries: Arc<Allocation>,
    arrays: PhantomData<&'a [T]>,
}

/// A list of device arrays that a kernel may read and write, made by [`Device::attach_mut`]. No
/// kernel can change the list itself.
pub struct TableMut<'a, T>(Table<'a, T>);

impl Device {
    /// The argument for a `T[][]` parameter that is only read. The arrays are buffers or views of
    /// this device, and stay borrowed.
    ///
    /// ```
    /// let device = warpforth::Device::best()?;
    /// let (a, b) = (device.copyin(&[1, 2])?, device.copyin(&[3, 4, 5])?);
    /// assert_eq!(device.attach([&a, &b])?.len(), 2);
    /// # Ok::<(), warpforth::Error>(())
    /// ```
    pub fn attach<'a, T: Element, A: Array<T> + ?Sized + 'a>(
        &self,
        arrays: impl IntoIterator<Item = &'a A>,
    ) -> Result<Table<'a, T>> {
        Table::new(self, arrays.into_iter().map(A::lend))
    }

    /// The argument for a `T[][]` parameter that is written. The arrays are buffers or views of
    /// this device, and stay borrowed.
    pub fn attach_mut<'a, T: Element, A: ArrayMut<T> + ?Sized + 'a>(
        &self,
        arrays: impl IntoIterator<Item = &'a mut A>,
    ) -> Result<TableMut<'a, T>> {
        Table::new(self, arrays.into_iter().map(A::lend_mut)).map(TableMut)
    }
}

impl<'a, T: Element> Table<'a, T> {
    /// The size of one entry in bytes.
    const ENTRY: usize = 2 * size_of::<u64>();

    fn new(device: &Device, arrays: impl Iterator<Item = Arg<'a>>) -> Result<Self> {
        let mut entries = Vec::new();
        let mut members = Vec::new();
        for (index, array) in arrays.enumerate() {
            array.check_flat()?;
            let Value::Device { span, .. } = array.value else {
                return Err(invalid!(
                    "array {index} of the table is not a buffer or a view: make one with `copyin`"
                ));
            };
            span.check_device(device, format_args!("array {index} of the table"))?;
            entries.extend([span.address, array.len() as u64]);
            members.push(span);
        }
        let contents = Contents::CopyOf(element::bytes(&entries));
        Ok(Self {
            entries: Allocation::new(device, contents, &members)?,
            arrays: PhantomData,
        })
    }

    /// The number of arrays.
    pub fn len(&self) -> usize {
        self.span().bytes / Self::ENTRY
    }

    /// Whether there are no arrays.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    fn span(&self) -> Span<'_> {
        self.entries.span()
    }
}

/// For generated code.
impl<'a> Arg<'a> {
    /// For a table that is `in`.
    pub fn table<T: Element>(table: &'a Table<'_, T>) -> Self {
        Self::any_table(table, false)
    }

    /// For a table that is `out` or `inout`.
    pub fn table_mut<T: Element>(table: &'a mut TableMut<'_, T>) -> Self {
        Self::any_table(table, true)
    }

    fn any_table<T: Element>(table: &'a Table<'_, T>, writable: bool) -> Self {
        let value = Value::Table {
            entries: table.span(),
            len: table.len(),
            writable,
        };
        Self::new(Erased::of::<T>(), value)
    }
}

impl<'a, T> Deref for TableMut<'a, T> {
    type Target = Table<'a, T>;

    fn deref(&self) -> &Table<'a, T> {
        &self.0
    }
}

impl<T: Element> fmt::Debug for Table<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (element, device) = (element::name::<T>(), self.span().device());
        write!(f, "Table([[{element}]; {}] on {device})", self.len())
    }
}

impl<T: Element> fmt::Debug for TableMut<'_, T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
