//! Rust identifiers for the names of kernels, parameters, files and folders.

use unicode_ident::{is_xid_continue, is_xid_start};

/// Reserved in some edition, and allowed after `r#`.
const KEYWORDS: &str = "abstract as async await become box break const continue do dyn else enum \
    extern false final fn for gen if impl in let loop macro match mod move mut override priv pub \
    ref return static struct trait true try type typeof unsafe unsized use virtual where while yield";

/// Keywords that `r#` does not free, and names that would hide the program's `main` or a crate.
const TAKEN: [&str; 8] = [
    "crate",
    "self",
    "super",
    "main",
    "alloc",
    "core",
    "std",
    "warpforth",
];

/// The snake-case identifier for any name: `row-softmax` gives `row_softmax`, `2d` gives `_2d`,
/// `type` gives `r#type` and `self` gives `self_`.
pub fn identifier(name: &str) -> String {
    let lower = name.to_lowercase();
    let parts = lower.split(|c| c == '_' || !is_xid_continue(c));
    let parts: Vec<&str> = parts.filter(|part| !part.is_empty()).collect();
    let snake = parts.join("_");
    if snake.is_empty() {
        "unnamed".to_owned()
    } else if !snake.starts_with(is_xid_start) {
        format!("_{snake}")
    } else if TAKEN.contains(&snake.as_str()) {
        snake + "_"
    } else if KEYWORDS.split(' ').any(|keyword| keyword == snake) {
        format!("r#{snake}")
    } else {
        snake
    }
}

/// The camel-case identifier for a type's name: `ray-hit` and `RAY_HIT` give `RayHit`.
pub(super) fn type_name(name: &str) -> String {
    let is_camel = name.starts_with(char::is_uppercase) && name.contains(char::is_lowercase);
    if is_camel && is_identifier(name) {
        return name.to_owned();
    }
    let snake = identifier(name);
    let capitalised = snake.trim_start_matches("r#").split('_').map(|part| {
        let first = part.chars().next().map_or(0, char::len_utf8);
        part[..first].to_uppercase() + &part[first..]
    });
    match String::from_iter(capitalised) {
        camel if is_identifier(&camel) => camel,
        camel => format!("Type{camel}"),
    }
}

/// Whether some text is one identifier that Rust takes as it is.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|first| first == '_' || is_xid_start(first))
        && text.chars().all(is_xid_continue)
        && !KEYWORDS
            .split(' ')
            .chain(["_", "Self", "crate", "self", "super"])
            .any(|word| word == text)
}

/// Whether some text is a path of identifiers, and so can go into generated code.
pub(crate) fn is_path(text: &str) -> bool {
    let mut parts = text.strip_prefix("::").unwrap_or(text).rsplit("::");
    parts.next().is_some_and(is_identifier)
        && parts.all(|part| is_identifier(part) || ["crate", "self", "super"].contains(&part))
}

/// An identifier for each name, numbered where two would be alike, as those of `a-b` and `a_b` are.
pub(super) fn distinct_identifiers<'a>(names: impl Iterator<Item = &'a str>) -> Vec<String> {
    let mut identifiers = Vec::new();
    for name in names {
        let mut candidate = identifier(name);
        let mut number = 1;
        while identifiers.contains(&candidate) {
            number += 1;
            candidate = identifier(&format!("{name}_{number}"));
        }
        identifiers.push(candidate);
    }
    identifiers
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn any_name_gives_an_identifier() {
        for (name, expected) in [
            ("row-softmax", "row_softmax"),
            ("WARP_SZ", "warp_sz"),
            ("2d-sum", "_2d_sum"),
            ("Größe", "größe"),
            ("x²", "x"),
            ("type", "r#type"),
            ("GEN", "r#gen"),
            ("Self", "self_"),
            ("_", "unnamed"),
            ("a(){}fn b", "a_fn_b"),
        ] {
            assert_eq!(identifier(name), expected);
        }
    }

    #[test]
    fn alike_names_are_numbered() {
        let names = ["a-b", "a_b", "a_b_2", "type", "type?"];
        assert_eq!(
            distinct_identifiers(names.into_iter()),
            ["a_b", "a_b_2", "a_b_2_2", "r#type", "type_2"]
        );
    }
}
