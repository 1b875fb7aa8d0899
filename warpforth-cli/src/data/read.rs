//! The values of a `--param`: a list, or the name of a file that holds a list or an `.npy` array.

use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use warpforth_abi::Element;

use super::list::{self, List, Origin};
use super::{Array, Values, npy};
use crate::files;

/// Values as they were given.
pub(crate) enum Given {
    List(List),
    Npy(Array),
}

/// Reads a list, or the file that `text` names.
pub(crate) fn read(text: &str, element: Element) -> Result<Given> {
    let path = Path::new(text.trim());
    match list::parse(text, element, Origin::Typed) {
        // A shell leaves nothing for a variable that is not set.
        Ok(list) if list.rows.is_empty() => bail!("the value is empty; an empty array is `[]`"),
        Ok(list) => Ok(Given::List(list)),
        Err(_) if names_a_file(path) => {
            let bytes = files::read(path)?;
            let given = read_file(&bytes, npy::is_named(path), element);
            given.with_context(|| format!("cannot use `{}`", files::name(path)))
        }
        Err(error) => Err(error),
    }
}

/// The text without the `...` that asks for zeros after it, if it ends in that.
pub(crate) fn without_ellipsis(text: &str) -> Option<String> {
    let values = text.trim_end_matches([']', '}', ')', ' ']);
    let brackets = &text[values.len()..];
    let values = values.strip_suffix("...").or(values.strip_suffix('…'))?;
    let values = values.trim_end();
    Some(match values.strip_suffix([',', ';']).unwrap_or(values) {
        "" => "[]".to_owned(),
        values => format!("{values}{brackets}"),
    })
}

fn names_a_file(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default().as_encoded_bytes();
    // A shorter one is more likely a slip in a number, as in `1.f`.
    let has_extension = extension.len() >= 3 && extension.iter().all(u8::is_ascii_alphabetic);
    has_extension || files::is_standard(path) || path.exists()
}

fn read_file(bytes: &[u8], is_named_npy: bool, element: Element) -> Result<Given> {
    if is_named_npy || npy::is_from_numpy(bytes) {
        let Array { shape, values } = npy::read(bytes)?;
        let values = values.convert(element)?;
        return Ok(Given::Npy(Array { shape, values }));
    }
    let list = list::parse(&warpforth_core::decode(bytes), element, Origin::File)?;
    ensure!(!list.rows.is_empty(), "it holds no numbers");
    Ok(Given::List(list))
}

impl Given {
    pub(crate) fn is_ragged(&self) -> bool {
        let differ = |pair: &[Values]| pair[0].len() != pair[1].len();
        matches!(self, Self::List(list) if list.rows.windows(2).any(differ))
    }

    /// Why its lines may each be one number, if they may.
    pub(crate) fn doubt(&self) -> Option<&str> {
        match self {
            Self::List(list) => list.doubt.as_deref(),
            Self::Npy(_) => None,
        }
    }

    /// How many cells the first row has, if it may be a header that numbers the columns.
    pub(crate) fn column_numbers(&self) -> Option<usize> {
        match self {
            Self::List(list) if list.starts_with_column_numbers => Some(list.rows[0].len()),
            _ => None,
        }
    }

    pub(crate) fn into_array(self, element: Element) -> Array {
        match self {
            Self::List(list) => Array::from_rows(element, list.rows),
            Self::Npy(array) => array,
        }
    }

    pub(crate) fn into_rows(self) -> Result<Vec<Values>> {
        let Array { shape, values } = match self {
            Self::List(list) => return Ok(list.rows),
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
