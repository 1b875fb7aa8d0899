//! Lists of numbers, as people type, paste and export them.
//!
//! Commas, semicolons, tabs or spaces separate the numbers. Brackets group them into rows, and so do
//! line breaks in a list that has no brackets. No cell is ever dropped from among the numbers, and
//! a list that could be read in two ways is refused.

mod ambiguity;
mod cells;
mod frame;
#[cfg(test)]
mod tests;

use std::fmt::Write;

use anyhow::{Context, Result, bail, ensure};
use warpforth_abi::Element;

use super::{Number, Values, quote};
use cells::Row;

/// Where a list comes from.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Origin {
    /// The command line, where commas separate numbers and there is no header.
    Typed,
    File,
}

/// Rows of numbers.
#[derive(Debug)]
pub(crate) struct List {
    pub(crate) rows: Vec<Values>,
    /// Why the rows may not be what they seem, which only a declared width can settle.
    pub(crate) doubt: Option<String>,
    /// Whether the first row is `0,1,2`, which is how pandas names columns that have no names.
    pub(crate) starts_with_column_numbers: bool,
}

/// Reads rows of `element`s.
pub(crate) fn parse(text: &str, element: Element, origin: Origin) -> Result<List> {
    let sheet = cells::split(text)?;
    let is_saved = origin == Origin::File && !sheet.has_brackets;
    let (header, rows) = match is_saved {
        true => frame::unframe(sheet.rows)?,
        false => (None, frame::trim(sheet.rows, sheet.has_brackets)),
    };
    let is_lone_row = rows.len() == 1 && !is_saved;
    let values = rows.iter().map(|row| numbers(row, element, is_lone_row));
    let values = values.collect::<Result<_>>()?;

    let names_each_column = header.is_some_and(|width| rows.iter().all(|row| row.len() == width));
    let is_open_to_doubt = !sheet.has_brackets && !names_each_column;
    if is_open_to_doubt {
        ambiguity::refuse_digit_groups(&rows)?;
    }
    let doubt = is_open_to_doubt && !is_lone_row;
    Ok(List {
        rows: values,
        doubt: (doubt.then(|| ambiguity::doubt(&rows, sheet.separator, element))).flatten(),
        starts_with_column_numbers: is_saved && header.is_none() && ambiguity::is_numbered(&rows),
    })
}

/// The values on one line, with commas between.
pub(crate) fn format(values: &Values) -> String {
    let mut line = String::new();
    for (index, number) in values.numbers().enumerate() {
        let separator = if index == 0 { "" } else { "," };
        let _ = write!(line, "{separator}{number}");
    }
    line
}

fn numbers(row: &Row, element: Element, is_lone_row: bool) -> Result<Values> {
    let mut values = Values::new(element);
    for (cell, column) in row.cells().zip(row.first_column..) {
        push(&mut values, cell).with_context(|| match is_lone_row {
            true => format!("value {column}"),
            false => format!("row {}, column {column}", row.number),
        })?;
    }
    Ok(values)
}

fn push(values: &mut Values, cell: &str) -> Result<()> {
    ensure!(!cell.is_empty(), "it is empty; write a number, or `nan`");
    if cell.contains([',', ';']) {
        let cell = quote(cell);
        bail!("{cell} is not a number; write decimals with a point, and no thousands separators");
    }
    ensure!(
        !cell.contains(cells::is_space),
        "{} is not one number; separate all the numbers alike",
        quote(cell)
    );
    values.push(Number::parse(cell, values.element)?)
}
