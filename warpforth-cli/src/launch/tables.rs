//! Launches with tables, whose arrays must be on the device.
//!
//! Buffers and tables have their element in their Rust type, which two traits hide.

use anyhow::Result;
use half::{bf16, f16};
use warpforth::__private::{Arg, Kernel};
use warpforth::{Buffer, Device, Launch, TableMut};
use warpforth_abi::Element;

use super::Argument;
use crate::data::Values;

/// Copies the tables among `arguments` to the device, gives `run` the launch, and copies them back.
pub(crate) fn around_launch(
    kernel: &Kernel,
    arguments: &mut [Argument],
    device: &Device,
    run: impl FnOnce(Launch) -> Result<()>,
) -> Result<()> {
    let uploads = tables(arguments).map(|(element, arrays)| upload(element, arrays, device));
    let mut uploads = uploads.collect::<Result<Vec<_>>>()?;
    {
        let attached = uploads.iter_mut().map(|arrays| arrays.attach(device));
        let mut attached = attached.collect::<Result<Vec<_>>>()?;
        let mut lent_tables = attached.iter_mut().map(|table| table.lend());
        let args = arguments.iter_mut();
        run(kernel.call(args.filter_map(|each| each.lend().or_else(|| lent_tables.next()))))?;
    }
    for ((_, arrays), upload) in tables(arguments).zip(uploads) {
        upload.copy_to(arrays)?;
    }
    Ok(())
}

fn tables(arguments: &mut [Argument]) -> impl Iterator<Item = (Element, &mut [Values])> {
    arguments.iter_mut().filter_map(|argument| match argument {
        Argument::Table(element, arrays) => Some((*element, &mut arrays[..])),
        _ => None,
    })
}

fn upload(element: Element, arrays: &[Values], device: &Device) -> Result<Box<dyn Upload>> {
    macro_rules! upload_as {
        ($ty:ty) => {{
            let copy = |values: &Values| device.copyin(&values.to_vec(<$ty>::from_le_bytes));
            let buffers = arrays.iter().map(copy).collect::<Result<_, _>>()?;
            let to_bytes = <$ty>::to_le_bytes;
            Box::new(Buffers { buffers, to_bytes })
        }};
    }
    Ok(match element {
        Element::I8 => upload_as!(i8),
        Element::U8 => upload_as!(u8),
        Element::I16 => upload_as!(i16),
        Element::U16 => upload_as!(u16),
        Element::I32 => upload_as!(i32),
        Element::U32 => upload_as!(u32),
        Element::I64 => upload_as!(i64),
        Element::U64 => upload_as!(u64),
        Element::F16 => upload_as!(f16),
        Element::F8E4M3 => upload_as!(warpforth::f8e4m3),
        Element::F8E5M2 => upload_as!(warpforth::f8e5m2),
        Element::Bf16 => upload_as!(bf16),
        Element::F32 => upload_as!(f32),
        Element::F64 => upload_as!(f64),
    })
}

/// A table's arrays on the device.
trait Upload {
    fn attach(&mut self, device: &Device) -> Result<Box<dyn Attached + '_>>;
    fn copy_to(&self, arrays: &mut [Values]) -> Result<()>;
}

/// The table that lists them.
trait Attached {
    fn lend(&mut self) -> Arg<'_>;
}

struct Buffers<T, const SIZE: usize> {
    buffers: Vec<Buffer<T>>,
    to_bytes: fn(T) -> [u8; SIZE],
}

impl<T: warpforth::Element, const SIZE: usize> Upload for Buffers<T, SIZE> {
    fn attach(&mut self, device: &Device) -> Result<Box<dyn Attached + '_>> {
        Ok(Box::new(device.attach_mut(&mut self.buffers)?))
    }

    fn copy_to(&self, arrays: &mut [Values]) -> Result<()> {
        for (values, buffer) in arrays.iter_mut().zip(&self.buffers) {
            values.bytes = buffer
                .to_vec()?
                .into_iter()
                .flat_map(self.to_bytes)
                .collect();
        }
        Ok(())
    }
}

impl<T: warpforth::Element> Attached for TableMut<'_, T> {
    fn lend(&mut self) -> Arg<'_> {
        Arg::table_mut(self)
    }
}
