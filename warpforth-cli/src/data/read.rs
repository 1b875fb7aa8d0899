//! The values of a `--param`: a list, or the name of a file that holds a list or an `.npy` array.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use warpforth_abi::Element;

use super::{Array, Values, list, npy};
use crate::files;

/// Values as they were given.
pub(crate) enum Given {
    Rows(Vec<Values>),
    Npy(Array),
}

/// Reads a list, or the file that `text` names.
pub(crate) fn read(text: &str, element: Element) -> Result<Given> {
    let path = Path::new(text.trim());
    match list::parse(text, element) {
        Ok(rows) => Ok(Given::Rows(rows)),
        Err(_) if names_a_file(path) => {
            let bytes = files::read(path)?;
            let given = read_file(&bytes, npy::is_named(path), element);
            given.with_context(|| format!("cannot use `{}`", files::name(path)))
        }
        Err(error) => Err(error),
    }
}

fn names_a_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().as_encoded_bytes();
    // A shorter one is more likely a slip in a number, as in `1.f`.
    let has_extension = extension.len() >= 3 && extension.iter().all(u8::is_ascii_alphabetic);
    has_extension || files::is_standard(path) || path.exists()
}

fn read_file(bytes: &[u8], is_named_npy: bool, element: Element) -> Result<Given> {
    if !is_named_npy && !npy::is_from_numpy(bytes) {
        return read_text(&warpforth_core::decode(bytes), element).map(Given::Rows);
    }
    let Array { shape, values } = npy::read(bytes)?;
    let values = values.convert(element)?;
    Ok(Given::Npy(Array { shape, values }))
}

fn read_text(text: &str, element: Element) -> Result<Vec<Values>> {
    // `numpy.savetxt` writes its header so.
    let lines = text.lines().filter(|line| !line.starts_with("# "));
    let rows = list::parse(&lines.collect::<Vec<_>>().join("\n"), element)?;
    // Padding would turn what a failed export leaves into an array of zeros.
    ensure!(!rows.is_empty(), "it holds no numbers");
    Ok(rows)
}

impl Given {
    pub(crate) fn is_ragged(&self) -> bool {
        let differ = |pair: &[Values]| pair[0].len() != pair[1].len();
        matches!(self, Self::Rows(rows) if rows.windows(2).any(differ))
    }

    pub(crate) fn into_array(self, element: Element) -> Array {
        match self {
            Self::Rows(rows) => Array::from_rows(element, rows),
            Self::Npy(array) => array,
        }
    }

    pub(crate) fn into_rows(self) -> Result<Vec<Values>> {
        let Array { shape, values } = match self {
            Self::Rows(rows) => return Ok(rows),
            Self::Npy(array) => array,
        };
        let [_, width @ (1..)] = shape[..] else {
            bail!("a table needs rows of numbers, but the file has the shape {shape:?}");
        };
        let element = values.element;
        let rows = values
            .bytes
            .chunks(width.saturating_mul(values.element_size()));
        Ok(rows
            .map(Vec::from)
            .map(|bytes| Values { element, bytes })
            .collect())
    }
}
