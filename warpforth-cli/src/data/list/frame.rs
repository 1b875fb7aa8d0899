//! Takes away what stands around the numbers: a title, a header, and empty rows and columns.

use anyhow::{Result, ensure};

use super::cells::Row;
use crate::data::Number;

/// What programs write for a value that they lack, and for one that is no number.
const NOT_NAMES: [&str; 8] = ["na", "n/a", "<na>", "nat", "null", "none", "true", "false"];

/// The number of names in a file's header, if it has one, and the rows below.
pub(super) fn unframe(mut rows: Vec<Row>) -> Result<(Option<usize>, Vec<Row>)> {
    let first_numbers = rows.iter().position(Row::is_all_numbers);
    let above = &rows[..first_numbers.unwrap_or(rows.len())];
    let Some(index) = above.iter().rposition(is_header) else {
        return Ok((None, trim(rows, false)));
    };
    let below = rows.split_off(index + 1);
    let mut header = rows.swap_remove(index);
    let mut rows = without_blank_ends(below);

    let is_unused = |row: &Row, column| row.cells().nth(column).is_none_or(str::is_empty);
    let is_margin = |&column: &usize| {
        is_unused(&header, column) && rows.iter().all(|row| is_unused(row, column))
    };
    let width = rows.iter().map(Row::len).max().unwrap_or(0);
    let left = (0..width).take_while(is_margin).count();
    let right = (left..width).rev().take_while(is_margin).count();
    for row in rows.iter_mut().chain([&mut header]) {
        row.record.truncate(width - right);
        row.first_column += left;
    }
    let names = header.cells().filter(|cell| !cell.is_empty()).count();
    ensure!(
        !is_unused(&header, 0) || rows.is_empty() || names + 1 != header.len(),
        "row {}, column {}: the column has no name, so it may be an index; {WITHOUT_INDEX}",
        header.number,
        header.first_column
    );
    // A row that ends early lacks values for the last names.
    if names > 1 && names == header.len() {
        for row in &mut rows {
            (row.len()..names).for_each(|_| row.record.push_field(""));
        }
    }
    Ok((Some(names), rows))
}

const WITHOUT_INDEX: &str = "name it, or save with `index=False`";

/// Drops the empty rows around a list, and a separator that ends its rows.
pub(super) fn trim(mut rows: Vec<Row>, has_brackets: bool) -> Vec<Row> {
    let ends_empty = |row: &Row| row.cells().last().is_some_and(str::is_empty);
    if has_brackets {
        for row in rows.iter_mut().filter(|row| ends_empty(row)) {
            row.record.truncate(row.len() - 1);
        }
        return rows;
    }
    let mut rows = without_blank_ends(rows);
    let width = rows.iter().map(Row::len).max().unwrap_or(0);
    if width > 1 && rows.iter().all(|row| row.len() < width || ends_empty(row)) {
        rows.iter_mut()
            .for_each(|row| row.record.truncate(width - 1));
    }
    rows
}

fn without_blank_ends(mut rows: Vec<Row>) -> Vec<Row> {
    while rows.pop_if(|row| row.is_blank()).is_some() {}
    let blank = rows.iter().take_while(|row| row.is_blank()).count();
    rows.split_off(blank)
}

fn is_header(row: &Row) -> bool {
    let mut filled = row.cells().filter(|cell| !cell.is_empty()).peekable();
    filled.peek().is_some() && filled.all(is_name)
}

/// A mistyped or missing number must not pass for a name, or the rest would move up.
fn is_name(cell: &str) -> bool {
    let mut words = cell.split(|next: char| !next.is_alphanumeric());
    let has_word = words.any(|word| word.starts_with(char::is_alphabetic));
    let starts_as_number =
        cell.starts_with(|first: char| first.is_numeric() || "+-−.".contains(first));
    let is_spreadsheet_error =
        cell == "#N/A" || cell.starts_with('#') && cell.ends_with(['!', '?']);
    has_word
        && !starts_as_number
        && !is_spreadsheet_error
        && !Number::is_one(cell)
        && !NOT_NAMES.iter().any(|each| each.eq_ignore_ascii_case(cell))
}
