//! Characters that look like ASCII ones.

use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;

/// The error for a character that a word processor or a web page has put in place of an ASCII one.
pub(crate) fn look_alike(text: &str, span: Span) -> Option<Diagnostic> {
    let &(character, name, plain) = LOOK_ALIKES.iter().find(|each| text.contains(each.0))?;
    let message = format!("{} holds U+{:04X} {name}", quote(text), character as u32);
    let help = match plain {
        "" => "delete that character, which is invisible".into(),
        _ => format!(
            "write the ASCII `{plain}` instead: {}",
            quote(&text.replace(character, plain))
        ),
    };
    let error = Diagnostic::error(span, message).help(help);
    Some(error.replace_with(text.replace(character, plain)))
}

const LOOK_ALIKES: &[(char, &str, &str)] = &[
    ('\u{2212}', "MINUS SIGN", "-"),
    ('\u{2010}', "HYPHEN", "-"),
    ('\u{2011}', "NON-BREAKING HYPHEN", "-"),
    ('\u{2012}', "FIGURE DASH", "-"),
    ('\u{2013}', "EN DASH", "-"),
    ('\u{2014}', "EM DASH", "--"),
    ('\u{2018}', "LEFT SINGLE QUOTATION MARK", "'"),
    ('\u{2019}', "RIGHT SINGLE QUOTATION MARK", "'"),
    ('\u{201C}', "LEFT DOUBLE QUOTATION MARK", "\""),
    ('\u{201D}', "RIGHT DOUBLE QUOTATION MARK", "\""),
    ('\u{00D7}', "MULTIPLICATION SIGN", "*"),
    ('\u{2217}', "ASTERISK OPERATOR", "*"),
    ('\u{00F7}', "DIVISION SIGN", "/"),
    ('\u{2264}', "LESS-THAN OR EQUAL TO", "<="),
    ('\u{2265}', "GREATER-THAN OR EQUAL TO", ">="),
    ('\u{2260}', "NOT EQUAL TO", "<>"),
    ('\u{037E}', "GREEK QUESTION MARK", ";"),
    ('\u{00AD}', "SOFT HYPHEN", ""),
    ('\u{200B}', "ZERO WIDTH SPACE", ""),
    ('\u{2060}', "WORD JOINER", ""),
];
