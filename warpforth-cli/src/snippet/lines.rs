//! Lines and their indentation, with any line ending.

use std::ops::Range;

/// Where the line that holds `offset` starts.
pub(crate) fn line_start(text: &str, offset: usize) -> usize {
    text[..offset].rfind(['\n', '\r']).map_or(0, |end| end + 1)
}

/// Where the line that holds `offset` ends, before its line break.
pub(crate) fn line_end(text: &str, offset: usize) -> usize {
    let length = text[offset..].find(['\n', '\r']);
    length.map_or(text.len(), |length| offset + length)
}

/// The bytes of each line, without its ending.
pub(crate) fn lines(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut next = Some(0);
    std::iter::from_fn(move || {
        let line = next?..line_end(text, next?);
        let ending = 1 + usize::from(text[line.end..].starts_with("\r\n"));
        next = (line.end < text.len()).then_some(line.end + ending);
        Some(line)
    })
}

/// How many spaces start a line, if it holds code.
pub(super) fn margin(line: &str) -> Option<usize> {
    let line = line.trim_start_matches('\u{FEFF}');
    let is_code = line.split_whitespace().next()? != "\\";
    is_code.then(|| line.len() - line.trim_start_matches(' ').len())
}

/// The indentation of the line that holds `offset`.
pub(super) fn indentation_at(text: &str, offset: usize) -> usize {
    let line = &text[line_start(text, offset)..];
    line.len() - line.trim_start_matches([' ', '\t']).len()
}
