//! What people write who come from Rust, C or CUDA.

use crate::diagnostic::{is_among, quote};
use crate::syntax::parse_number;

/// How to say it in Forth, if a word is another language's.
pub(super) fn help(word: &str) -> Option<String> {
    if let Some(own) = translation(word) {
        return Some(format!("here that is written `{own}`"));
    }
    if let Some(&(_, advice)) = ADVICE.iter().find(|row| is_among(word, row.0)) {
        return Some(advice.into());
    }
    if word.starts_with(['"', '“']) {
        return Some("a kernel has no strings: print text with `.\" text\"`".into());
    }
    if comment_closer(word).is_some() {
        return Some("a comment starts with `\\ `, or is written `( … )`".into());
    }
    if let Some(number) = without_suffix(word) {
        return Some(format!("a number has no suffix: write {}", quote(number)));
    }
    let (array, index) = word.strip_suffix(']')?.split_once('[')?;
    let fetch = quote(&format!("{array} {index} TH@"));
    let is_element = !array.is_empty() && !index.is_empty();
    is_element.then(|| format!("fetch an element with {fetch}, and store one with `TH!`"))
}

/// The built-in word that does what another language's does.
pub(super) fn translation(word: &str) -> Option<&'static str> {
    Some(TRANSLATIONS.iter().find(|row| is_among(word, row.0))?.1)
}

/// The text that ends the foreign comment or string that a word starts.
pub(super) fn comment_closer(word: &str) -> Option<&'static str> {
    match word.as_bytes() {
        [b'/', b'*', ..] => Some("*/"),
        [b'/', b'/', ..] | b"/!" | b"--" | b"#" | [b'#', b'A'..=b'z', ..] => Some("\n"),
        [b'"', ..] => Some("\""),
        _ => word.contains('“').then_some("”"),
    }
}

pub(super) fn without_suffix(word: &str) -> Option<&str> {
    const SUFFIXES: &str = "f f16 f32 f64 u l ul ll ull i32 i64 u8 u32 u64 usize";
    let (number, suffix) = word.split_at(word.find(['f', 'F', 'i', 'u', 'U', 'l', 'L'])?);
    let number = number.trim_end_matches('_');
    (is_among(suffix, SUFFIXES) && parse_number(number).is_ok()).then_some(number)
}

const TRANSLATIONS: &[(&str, &str)] = &[
    ("==", "="),
    ("!=", "<>"),
    ("%", "MOD"),
    ("& &&", "AND"),
    ("| ||", "OR"),
    ("^", "XOR"),
    ("~", "INVERT"),
    ("<<", "LSHIFT"),
    (">>", "RSHIFT"),
    ("+=", "+TO"),
    (":=", "TO"),
    ("** pow powf", "F**"),
    ("return", "EXIT"),
    ("break", "LEAVE"),
    ("fi end-if", "THEN"),
    ("next done", "LOOP"),
    ("match switch", "CASE"),
    ("threadIdx threadIdx.x tid", "TID-X"),
    ("threadIdx.y", "TID-Y"),
    ("blockIdx blockIdx.x bid", "BID-X"),
    ("blockIdx.y", "BID-Y"),
    ("blockDim blockDim.x bdim", "BDIM-X"),
    ("blockDim.y", "BDIM-Y"),
    ("gridDim gridDim.x gdim", "GDIM-X"),
    ("__syncthreads() __syncthreads syncthreads", "BARRIER"),
    ("atomicAdd", "ATOMIC+"),
    ("len", "LENGTH"),
    ("end", "THEN"),
];

const ADVICE: &[(&str, &str)] = &[
    (
        "let var",
        "compute the value first, then name it with `{ name -- }`",
    ),
    ("fn def", "define a word with `: name … ;`"),
    (
        "for",
        "a counted loop is written `limit start +DO … LOOP`, and `I` is its index",
    ),
    (
        "elif elseif elsif",
        "write `ELSE … IF … THEN THEN`, or use `CASE`",
    ),
    ("continue", "put the rest of the trip inside `IF … THEN`"),
    ("as", "convert with `S>F` or `F>S`"),
    (
        "print println printf",
        "print with `.`, `F.` or `.\" text\"`",
    ),
    ("#include", "write `INCLUDE path`"),
    ("#define", "write `\\! const NAME VALUE`"),
    ("/!", "a directive starts with `\\!`"),
];
