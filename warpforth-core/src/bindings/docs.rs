//! The rustdoc of a kernel's function.

use warpforth_abi::{Mode, Param, ParamKind, Signature};

/// Attributes with a kernel's comment, and then what a launch does with each parameter.
///
/// Each line has its own, since rustdoc would trim the empty one that ends the comment's summary.
pub(super) fn function(comment: &str, signature: &Signature, identifiers: &[String]) -> String {
    let mut lines: Vec<String> = comment.lines().map(plain_text).collect();
    lines.extend(["", "Prepares a launch of the Forth kernel.", ""].map(String::from));
    let names = identifiers.iter().map(|name| name.trim_start_matches("r#"));
    let params: Vec<(&Param, &str)> = signature.params.iter().zip(names).collect();
    for (param, name) in &params {
        lines.extend(role(&param.kind).map(|role| format!("- `{name}` is {role}.")));
    }
    for (index, extent) in (0..).zip(&signature.bound) {
        let has_it = |param: &Param| {
            (param.extents().iter()).any(|each| each.uses_bound(&|bound| bound == index))
        };
        let sharers = params.iter().filter(|(param, _)| has_it(param));
        let sharers: Vec<String> = sharers.map(|(_, name)| format!("`{name}`")).collect();
        if let [others @ .., last] = &sharers[..]
            && !others.is_empty()
        {
            let others = others.join(", ");
            lines.push(format!(
                "- {others} and {last} share the extent `{extent}`."
            ));
        }
    }
    let attributes = lines.iter().map(|line| format!("#[doc = {line:?}]\n"));
    attributes.collect()
}

fn role(kind: &ParamKind) -> Option<&'static str> {
    match kind {
        ParamKind::Scalar => None,
        ParamKind::Reduce(_) => Some("combined with the value of every thread"),
        ParamKind::Array { mode, .. } | ParamKind::Table(mode) => Some(match mode {
            Mode::In => "read",
            Mode::Out => "written",
            Mode::InOut => "read and written",
        }),
    }
}

/// Markdown that shows a line as it is. A Forth comment is not Markdown: its indentation or
/// backticks would make a doctest, and its brackets a broken link.
fn plain_text(line: &str) -> String {
    let mut markdown = String::new();
    for character in line.trim().chars() {
        match character {
            _ if character.is_ascii_punctuation() => markdown.extend(['\\', character]),
            // Rust refuses the characters that change the direction of text.
            '\u{202A}'..='\u{202E}' | '\u{2066}'..='\u{2069}' => {}
            _ if character.is_control() => markdown.push(' '),
            _ => markdown.push(character),
        }
    }
    markdown
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_comment_is_not_markdown() {
        assert_eq!(plain_text("    x[i] <b>"), r"x\[i\] \<b\>");
        assert_eq!(plain_text("```\r\tpanic"), r"\`\`\`  panic");
    }
}
