//! Splits text into rows of cells.

use anyhow::{Result, ensure};
use csv::{ReaderBuilder, StringRecord};

use crate::data::{Number, quote};

const OPENING: [char; 2] = ['[', '{'];
const CLOSING: [char; 2] = [']', '}'];

/// Where two fit equally well, the first is taken.
const SEPARATORS: [char; 4] = [',', ';', '\t', ' '];
/// How many lines decide the separator.
const SAMPLE_LINES: usize = 200;

pub(super) struct Sheet {
    pub(super) rows: Vec<Row>,
    pub(super) separator: char,
    pub(super) has_brackets: bool,
}

pub(super) struct Row {
    /// From 1, as a spreadsheet shows them.
    pub(super) number: usize,
    pub(super) first_column: usize,
    pub(super) record: StringRecord,
}

impl Row {
    pub(super) fn cells(&self) -> impl Iterator<Item = &str> {
        let cells = self.record.iter().skip(self.first_column - 1);
        cells.map(|cell| unquote(cell.trim_matches(is_space)))
    }

    pub(super) fn len(&self) -> usize {
        self.record.len().saturating_sub(self.first_column - 1)
    }

    /// pandas writes a column's missing value as `""`, which is therefore no empty row.
    pub(super) fn is_blank(&self) -> bool {
        self.cells().all(str::is_empty) && self.record != [""][..]
    }

    fn count_numbers(&self) -> usize {
        self.cells().filter(|cell| Number::is_one(cell)).count()
    }

    pub(super) fn is_all_numbers(&self) -> bool {
        let filled = self.cells().filter(|cell| !cell.is_empty()).count();
        filled > 0 && self.count_numbers() == filled
    }
}

pub(super) fn split(text: &str) -> Result<Sheet> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    // `numpy.savetxt` writes its header and its footer as such comments.
    let is_comment = |line: &str| line == "#" || line.starts_with("# ");
    let lines = without_parentheses(&text).lines().zip(1..);
    let mut lines: Vec<_> = lines.filter(|(line, _)| !is_comment(line)).collect();

    let mut starts = lines
        .iter()
        .filter_map(|line| line.0.trim_matches(is_space).chars().next());
    let has_brackets = starts
        .next_back()
        .is_some_and(|last| OPENING.contains(&last))
        || starts.next().is_some_and(|first| OPENING.contains(&first))
            && text.trim_end_matches(is_filler).ends_with(CLOSING);
    let joined;
    if has_brackets {
        joined = lines
            .iter()
            .map(|line| line.0)
            .collect::<Vec<_>>()
            .join(" ");
        lines = bracketed(&joined)?.into_iter().zip(1..).collect();
    }
    let separator = separator(&lines[..lines.len().min(SAMPLE_LINES)]);
    Ok(Sheet {
        rows: read(&lines, separator)?,
        separator,
        has_brackets,
    })
}

/// The separator that gives the most numbers in rows that hold nothing else.
fn separator(lines: &[(&str, usize)]) -> char {
    let fit = |&separator: &char| {
        let rows = read(lines, separator).unwrap_or_default();
        let whole = rows.iter().filter(|row| row.is_all_numbers());
        let whole: usize = whole.map(Row::count_numbers).sum();
        (whole, rows.iter().map(Row::count_numbers).sum::<usize>())
    };
    SEPARATORS.into_iter().rev().max_by_key(fit).unwrap_or(',')
}

fn read(lines: &[(&str, usize)], separator: char) -> Result<Vec<Row>> {
    let mut text = String::new();
    for &(line, _) in lines {
        let words = line.split(is_space).filter(|word| !word.is_empty());
        match separator {
            // The reader would skip an empty line, and so close a gap in a column.
            _ if line.chars().all(is_space) => text.push('\u{A0}'),
            ' ' => text += &words.collect::<Vec<_>>().join(" "),
            _ => text += line,
        }
        text.push('\n');
    }
    let mut reader = ReaderBuilder::new();
    reader
        .has_headers(false)
        .flexible(true)
        .delimiter(separator as u8);
    let mut rows = Vec::new();
    for record in reader.from_reader(text.as_bytes()).into_records() {
        let record = record?;
        let line = record.position().map_or(1, |position| position.line());
        rows.push(Row {
            number: lines[line as usize - 1].1,
            first_column: 1,
            record,
        });
    }
    Ok(rows)
}

/// What each pair of innermost brackets holds.
fn bracketed(text: &str) -> Result<Vec<&str>> {
    let mut rows = Vec::new();
    for piece in text.split(OPENING) {
        let (row, outside) = match piece.split_once(CLOSING) {
            Some((row, outside)) => (Some(row), outside),
            None => (None, piece),
        };
        let stray = outside.trim_matches(|c| is_filler(c) || CLOSING.contains(&c));
        ensure!(
            stray.is_empty(),
            "{} is not between `[` and `]`",
            quote(stray)
        );
        rows.extend(row);
    }
    Ok(rows)
}

/// Parentheses may make a tuple of the whole. Around one number they can mean a minus.
fn without_parentheses(text: &str) -> &str {
    let inside = text.trim_matches(is_space).strip_prefix('(');
    let inside = inside.and_then(|rest| rest.strip_suffix(')'));
    inside.filter(|inside| inside.contains(',')).unwrap_or(text)
}

/// CSV takes a quotation mark for text if a space stands before it, as in `"1", "2"`.
fn unquote(cell: &str) -> &str {
    let inside = cell
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inside.unwrap_or(cell)
}

fn is_filler(character: char) -> bool {
    is_space(character) || matches!(character, ',' | ';')
}

pub(super) fn is_space(character: char) -> bool {
    character.is_whitespace() || character == '\u{FEFF}'
}
