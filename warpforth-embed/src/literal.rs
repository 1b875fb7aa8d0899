//! Where the characters of a string literal stand in the Rust file.

use proc_macro2::LineColumn;

/// Offsets in a literal's `value`, with their positions: the start, and the end of each escape.
///
/// `source` is the literal as written, and `start` is where it begins.
pub(crate) fn positions(source: &str, value: &str, start: LineColumn) -> Vec<(usize, LineColumn)> {
    let (opening, mut rest) = source.split_at(source.find('"').map_or(0, |quote| quote + 1));
    let mut position = advance(start, opening);
    let mut positions = vec![(0, position)];
    if opening.starts_with('r') {
        return positions;
    }
    let mut offset = 0;
    while let Some(backslash) = rest.find('\\') {
        offset += backslash;
        let escape = &rest[backslash..];
        let (written, stands_for_a_character) = match escape.as_bytes().get(1) {
            Some(b'\n') => (escape.len() - escape[1..].trim_ascii_start().len(), false),
            Some(b'u') => (escape.find('}').map_or(2, |brace| brace + 1), true),
            Some(b'x') => (4, true),
            _ => (2, true),
        };
        if stands_for_a_character {
            offset += value[offset..].chars().next().map_or(0, char::len_utf8);
        }
        let passed;
        (passed, rest) = rest.split_at(backslash + written);
        position = advance(position, passed);
        positions.push((offset, position));
    }
    positions
}

fn advance(mut position: LineColumn, text: &str) -> LineColumn {
    for character in text.chars() {
        position.column += 1;
        if character == '\n' {
            position.line += 1;
            position.column = 0;
        }
    }
    position
}

#[cfg(test)]
mod tests {
    use super::*;

    fn places(source: &str) -> Vec<(usize, usize, usize)> {
        let value = syn::parse_str::<syn::LitStr>(source).unwrap().value();
        let start = LineColumn { line: 7, column: 4 };
        let found = positions(source, &value, start).into_iter();
        found
            .map(|(offset, at)| (offset, at.line, at.column))
            .collect()
    }

    #[test]
    fn a_raw_string_needs_only_its_start() {
        assert_eq!(places("r#\"\\! a\nb\"#"), [(0, 7, 7)]);
    }

    #[test]
    fn each_escape_moves_what_follows() {
        assert_eq!(
            places("\"\\\\! a\\n\\u{e9}b\\\n   \\x41c\""),
            [
                (0, 7, 5),
                (1, 7, 7),
                (5, 7, 12),
                (7, 7, 18),
                (8, 8, 3),
                (9, 8, 7)
            ]
        );
    }
}
