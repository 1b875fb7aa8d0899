//! Small parts of messages.

/// The candidate nearest to `typo` in any letter case; of equals, the first.
pub fn closest<'a>(typo: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let typo = typo.to_uppercase();
    let tolerance = (typo.chars().count() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|name| {
            (2..64).contains(&typo.len()) && name.len().abs_diff(typo.len()) <= tolerance
        })
        .map(|name| (strsim::osa_distance(&typo, &name.to_uppercase()), name))
        .filter(|&(distance, _)| distance <= tolerance)
        .min_by_key(|&(distance, name)| (distance, name.len().abs_diff(typo.len())))
        .map(|(_, name)| name)
}

/// The user's text in backticks, short and printable enough for one line of a message.
pub(crate) fn quote(text: &str) -> String {
    const LONGEST: usize = 48;
    let mut quoted = String::from("`");
    for (count, character) in text.chars().enumerate() {
        if count == LONGEST {
            quoted.push('…');
            break;
        } else if character.is_control() {
            quoted.extend(character.escape_default());
        } else {
            quoted.push(character);
        }
    }
    quoted + "`"
}

/// A number with its noun, as in "1 cell" and "2 cells".
pub(crate) fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// Whether a word is one of some names, which spaces separate, in any letter case.
pub(crate) fn is_among(word: &str, names: &str) -> bool {
    names.split(' ').any(|name| name.eq_ignore_ascii_case(word))
}
