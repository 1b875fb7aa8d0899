//! Arguments whose types are known only at run time. Each array lies in a larger, patterned buffer.

use warpforth::__private::Arg;
use warpforth::{Buffer, Device, Result, Table, bf16, f16};

use crate::oracle::{Array, Declaration, Element, MARGIN, Role, little_endian};

/// Fills the bytes around each array.
const PATTERN: u8 = 0xA5;

pub(crate) trait Param {
    fn lend(&mut self) -> Arg<'_>;

    /// What is in and around an array now.
    fn read_back(&self) -> Result<Option<Contents>> {
        Ok(None)
    }
}

pub(crate) struct Contents {
    pub bytes: Vec<u8>,
    pub has_clean_margins: bool,
}

/// The argument for a declaration, if it is a parameter.
pub(crate) fn stage(
    device: &Device,
    declaration: &Declaration,
    memory: &Array,
) -> Result<Option<Box<dyn Param>>> {
    let typed = match declaration.element {
        Element::Signed(1) => stage_as::<i8>,
        Element::Signed(2) => stage_as::<i16>,
        Element::Signed(4) => stage_as::<i32>,
        Element::Signed(_) => stage_as::<i64>,
        Element::Unsigned(1) => stage_as::<u8>,
        Element::Unsigned(2) => stage_as::<u16>,
        Element::Unsigned(4) => stage_as::<u32>,
        Element::Unsigned(_) => stage_as::<u64>,
        Element::Brain => stage_as::<bf16>,
        Element::Float(2) => stage_as::<f16>,
        Element::Float(4) => stage_as::<f32>,
        Element::Float(_) => stage_as::<f64>,
    };
    typed(device, &declaration.role, memory)
}

fn stage_as<T: warpforth::Number>(
    device: &Device,
    role: &Role,
    memory: &Array,
) -> Result<Option<Box<dyn Param>>> {
    Ok(Some(match role {
        Role::Shared | Role::Private | Role::Table(_) => return Ok(None),
        Role::Scalar => Box::new(Scalar(T::TYPE, little_endian(&memory.bytes))),
        Role::Rows => Box::new(Rows::<T>::new(device, &memory.rows)?),
        _ => Box::new(Padded::<T>::new(device, memory)?),
    }))
}

struct Scalar(warpforth::__private::abi::Element, i64);

impl Param for Scalar {
    fn lend(&mut self) -> Arg<'_> {
        Arg::scalar_bits(self.0, self.1 as u64)
    }
}

struct Padded<T> {
    /// Dropped before the memory that it points into.
    view: Buffer<T>,
    surroundings: Buffer<u8>,
    start: usize,
}

impl<T: warpforth::Number> Padded<T> {
    fn new(device: &Device, array: &Array) -> Result<Padded<T>> {
        let start = MARGIN + array.skew;
        let bytes = [&vec![PATTERN; start], &array.bytes[..], &[PATTERN; MARGIN]].concat();
        let surroundings = device.copyin(&bytes)?;
        let (address, length) = (
            surroundings.address() + start as u64,
            array.bytes.len() / size_of::<T>(),
        );
        // SAFETY: the elements lie in the surroundings, which outlive the view and go to no launch
        // themselves. Every launch is waited for.
        let view = unsafe { Buffer::from_raw(device, address, length) }?;
        Ok(Padded {
            view,
            surroundings,
            start,
        })
    }
}

impl<T: warpforth::Number> Param for Padded<T> {
    fn lend(&mut self) -> Arg<'_> {
        Arg::array_mut(&mut self.view)
    }

    fn read_back(&self) -> Result<Option<Contents>> {
        let mut margins = self.surroundings.to_vec()?;
        let bytes = margins.drain(self.start..margins.len() - MARGIN).collect();
        let has_clean_margins = margins.iter().all(|&byte| byte == PATTERN);
        Ok(Some(Contents {
            bytes,
            has_clean_margins,
        }))
    }
}

struct Rows<T: 'static> {
    /// Dropped before the rows that it borrows.
    table: Table<'static, T>,
    _rows: Vec<Padded<T>>,
}

impl<T: warpforth::Number> Rows<T> {
    fn new(device: &Device, arrays: &[Array]) -> Result<Rows<T>> {
        let rows: Vec<Padded<T>> = arrays
            .iter()
            .map(|array| Padded::new(device, array))
            .collect::<Result<_>>()?;
        let table = device.attach(rows.iter().map(|row| &row.view))?;
        // SAFETY: the rows stay in their place on the heap, unused, until the table is dropped.
        let table = unsafe { std::mem::transmute::<Table<'_, T>, Table<'static, T>>(table) };
        Ok(Rows { table, _rows: rows })
    }
}

impl<T: warpforth::Number> Param for Rows<T> {
    fn lend(&mut self) -> Arg<'_> {
        Arg::table(&self.table)
    }
}
