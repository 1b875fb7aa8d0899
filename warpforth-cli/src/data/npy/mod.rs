//! NumPy's `.npy` files, versions 1 to 3, of any byte order and either memory order.

#[cfg(test)]
mod tests;

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use npyz::{DType, Endianness, NpyHeader, Order, WriteOptions, WriterBuilder};
use warpforth_abi::Element;

use super::{Array, Values, little_endian};

const MAGIC: &[u8] = b"\x93NUMPY";
/// An `.npz` file is a zip archive.
const ARCHIVE_MAGIC: &[u8] = b"PK\x03\x04";

const DAMAGED: &str = "its header is damaged; save the array again with `numpy.save`";
const RECORDS: &str = "it holds records; save one field of them";

/// NumPy's code for each element type that it has.
const TYPE_CODES: [(&str, Element); 12] = [
    ("i1", Element::I8),
    ("u1", Element::U8),
    ("i2", Element::I16),
    ("u2", Element::U16),
    ("i4", Element::I32),
    ("u4", Element::U32),
    ("i8", Element::I64),
    ("u8", Element::U64),
    ("f2", Element::F16),
    ("f4", Element::F32),
    ("f8", Element::F64),
    ("b1", Element::U8),
];

/// Whether a file's name says that it has this format.
pub(crate) fn is_named(path: &Path) -> bool {
    (path.extension()).is_some_and(|extension| extension.eq_ignore_ascii_case("npy"))
}

/// Whether these are the bytes of an `.npy` file, or of an `.npz` archive, which [`read`] explains.
pub(crate) fn is_from_numpy(file: &[u8]) -> bool {
    file.starts_with(MAGIC) || file.starts_with(ARCHIVE_MAGIC)
}

/// Reads the bytes of a file.
pub(crate) fn read(file: &[u8]) -> Result<Array> {
    ensure!(
        !file.starts_with(ARCHIVE_MAGIC),
        "it is an archive, such as .npz or .xlsx; save one array with `numpy.save`, or as CSV"
    );
    ensure!(
        file.starts_with(MAGIC),
        "it is not an .npy file; save the array with `numpy.save`"
    );
    let mut data = file;
    let header = header(&mut data)?;
    let (element, endianness) = element_of(header.dtype())?;
    let shape: Vec<usize> = header.shape().iter().map(|&len| len as usize).collect();
    let size = element.size() as usize;
    let expected = shape.iter().try_fold(size, |n, &len| n.checked_mul(len));
    let expected = expected.with_context(|| format!("its shape {shape:?} is too large"))?;
    ensure!(
        data.len() == expected,
        "it has {} bytes of data, but {} of shape {shape:?} needs {expected}",
        data.len(),
        element.name(),
    );
    let mut bytes = match header.order() {
        Order::Fortran => to_row_major(data, &shape, size),
        Order::C => data.to_vec(),
    };
    if endianness == Endianness::Big {
        bytes.chunks_exact_mut(size).for_each(<[u8]>::reverse);
    }
    let values = Values { element, bytes };
    Ok(Array { shape, values })
}

/// The bytes of a file. NumPy has no bf16, so that is written as f32.
pub(crate) fn write(Array { shape, values }: Array) -> Result<Vec<u8>> {
    let known = TYPE_CODES.iter().find(|(_, e)| *e == values.element);
    let (code, element) = *known.unwrap_or(&("f4", Element::F32));
    let shape: Vec<u64> = shape.into_iter().map(|len| len as u64).collect();
    let mut file = Vec::new();
    WriteOptions::new_header_only()
        .dtype(DType::Plain(format!("<{code}").parse()?))
        .shape(&shape)
        .writer(&mut file)
        .write_header_only()?;
    file.extend(values.convert(element)?.bytes);
    Ok(file)
}

/// Takes the header off the front of a file.
fn header(file: &mut &[u8]) -> Result<NpyHeader> {
    // The library's parser takes exponential time in the depth of brackets. A plain array's header
    // opens one `{` and one `(`, and only a list of fields opens a `[`.
    let start = if file.get(6) == Some(&1) { 10 } else { 12 };
    let length = file.get(8..start).map(little_endian);
    let text = length.and_then(|length| file[start..].get(..length as usize));
    let text = text.context(DAMAGED)?;
    ensure!(!text.contains(&b'['), RECORDS);
    let openings = text.iter().filter(|byte| b"{(".contains(byte));
    ensure!(openings.count() == 2, DAMAGED);
    NpyHeader::from_reader(file).ok().context(DAMAGED)
}

fn element_of(dtype: DType) -> Result<(Element, Endianness)> {
    let DType::Plain(plain) = dtype else {
        bail!(RECORDS);
    };
    let text = plain.to_string();
    match TYPE_CODES.iter().find(|(code, _)| *code == &text[1..]) {
        Some(&(_, element)) => Ok((element, plain.endianness())),
        None => {
            bail!("its type {text:?} is not a plain integer or float; convert it with `astype`")
        }
    }
}

/// Reorders column-major `data`, whose elements take `size` bytes.
fn to_row_major(data: &[u8], shape: &[usize], size: usize) -> Vec<u8> {
    // An axis of one element moves nothing, and leaving it out bounds the work for each element.
    let axes: Vec<usize> = shape.iter().copied().filter(|&len| len > 1).collect();
    let mut reordered = Vec::with_capacity(data.len());
    for mut index in 0..data.len() / size {
        let mut source = 0;
        for len in axes.iter().rev() {
            source = source * len + index % len;
            index /= len;
        }
        reordered.extend_from_slice(&data[source * size..][..size]);
    }
    reordered
}
