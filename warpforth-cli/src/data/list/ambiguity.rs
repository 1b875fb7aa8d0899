//! Finds rows whose separators may lie inside one number.

use anyhow::{Result, bail};
use warpforth_abi::Element;

use super::cells::Row;
use crate::data::quote;

/// Refuses the `000` of `1,000`, which nobody writes as a number of its own.
pub(super) fn refuse_digit_groups(rows: &[Row]) -> Result<()> {
    for row in rows {
        let mut later = row.record.iter().skip(row.first_column);
        if let Some(group) = later.find(|cell| cell.starts_with('0') && is_group(cell)) {
            bail!("`{group}` looks like part of a larger number; leave out thousands separators");
        }
    }
    Ok(())
}

/// The message for a list whose every line may be one number, and so a column.
pub(super) fn doubt(rows: &[Row], separator: char, element: Element) -> Option<String> {
    let split = || rows.iter().filter(|row| row.len() > 1);
    let first = split().next()?;
    let is_column = rows.len() > 1;
    let has_fraction = first.cells().any(|cell| cell.contains('.'));
    let (cause, cure) = match separator {
        ',' | ' ' if (is_column || has_fraction) && split().all(may_have_thousands) => {
            ("thousands separators", "leave them out")
        }
        ',' if is_column && element.is_float() && split().all(may_have_decimal_comma) => {
            ("a decimal comma", "write it with a point")
        }
        _ => return None,
    };
    let line = first
        .cells()
        .collect::<Vec<_>>()
        .join(&separator.to_string());
    Some(format!(
        "row {}: {} may be {} numbers, or one with {cause}; if it is one, {cure}, and if not, \
         name the columns in a header, or put a space after each comma",
        first.number,
        quote(&line),
        first.len()
    ))
}

/// Whether the first row counts the columns from 0, and others follow.
pub(super) fn is_numbered(rows: &[Row]) -> bool {
    let counts = |row: &Row| row.cells().zip(0..).all(|(cell, n)| cell == n.to_string());
    rows.len() > 1 && counts(&rows[0])
}

/// As `-1,234,567.50`.
fn may_have_thousands(row: &Row) -> bool {
    let cells: Vec<&str> = row.record.iter().skip(row.first_column - 1).collect();
    let [first, middle @ .., last] = &cells[..] else {
        return false;
    };
    let first = unsigned(first);
    (first.len() <= 3 && is_digits(first) && !first.starts_with('0'))
        && middle.iter().all(|cell| cell.len() == 3 && is_digits(cell))
        && is_group(last.trim_end())
}

/// As `-1,5`, `1,5e3` or `1.234,50`.
fn may_have_decimal_comma(row: &Row) -> bool {
    let cells: Vec<&str> = row.record.iter().skip(row.first_column - 1).collect();
    let [whole, fraction] = cells[..] else {
        return false;
    };
    let mut groups = unsigned(whole).split('.');
    groups.next().is_some_and(is_digits)
        && groups.all(is_group)
        && fraction
            .trim_end()
            .split(['e', 'E'])
            .next()
            .is_some_and(is_digits)
}

/// Three digits, and perhaps a fraction.
fn is_group(cell: &str) -> bool {
    let (whole, fraction) = cell.split_once('.').unwrap_or((cell, "0"));
    whole.len() == 3 && is_digits(whole) && is_digits(fraction)
}

fn unsigned(cell: &str) -> &str {
    cell.trim_start().trim_start_matches(['+', '-'])
}

fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}
