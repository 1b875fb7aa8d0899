//! Rewrites what the compiler's messages quote from Forth files, as the token form spells it.

use warpforth_abi::Element;
use warpforth_core::Diagnostic;

/// A diagnostic whose advice compiles in the token form.
///
/// One that lies wholly in included files is about their text, and so stays as it is.
pub fn respelled(diagnostic: &Diagnostic) -> Diagnostic {
    let mut new = diagnostic.clone();
    if new.labels.iter().any(|label| label.span.file == 0) {
        // What else the message quotes is the user's own text.
        new.message = each_quotation(&new.message, directive);
        for advice in new.notes.iter_mut().chain(&mut new.help) {
            *advice = each_quotation(advice, |code| directive(code).or_else(|| other(code)));
        }
    }
    new
}

fn each_quotation(text: &str, respell: impl Fn(&str) -> Option<String>) -> String {
    let parts = text.split('`').enumerate().map(|(index, part)| {
        let new = (index % 2 == 1).then(|| respell(part)).flatten();
        new.unwrap_or_else(|| part.into())
    });
    parts.collect::<Vec<_>>().join("`")
}

/// The attribute that stands for a directive.
fn directive(code: &str) -> Option<String> {
    let words: Vec<&str> = code.strip_prefix("\\! ")?.split(' ').collect();
    let arguments = match words[..] {
        ["kernel", ..] => return Some(code.replace("\\! kernel", "fn")),
        [_] => "…".into(),
        ["allow", lint] => lint.replace('-', "_"),
        ["const", name, value] => format!("{name} = {value}"),
        ["types" | "variants", name, ref all @ ..] => format!("{name} = [{}]", all.join(", ")),
        ["table", name, ty, ref all @ ..] => format!("{name}: [{ty}] = [{}]", all.join(", ")),
        _ => words[1..].join(" "),
    };
    Some(format!("#[{}({arguments})]", words[0].replace('-', "_")))
}

fn other(code: &str) -> Option<String> {
    match code.split(' ').collect::<Vec<_>>()[..] {
        ["\\", ""] => Some("//".into()),
        ["\\!"] => Some("#[".into()),
        ["ABORT\"", text] => Some(format!("ABORT \" {text}")),
        [ty] => array(ty),
        [name, ty, ..] => Some(format!("{name}: {}", array(ty)?)),
        [] => None,
    }
}

/// `[[f32; K]; M]` for `f32[M,K]`.
fn array(ty: &str) -> Option<String> {
    let (element, extents) = ty.strip_suffix(']')?.split_once('[')?;
    let is_element = element == "T" || Element::ALL.map(Element::name).contains(&element);
    let nest = |inner, extent| format!("[{inner}; {extent}]");
    is_element.then(|| match extents {
        "" => format!("[{element}]"),
        "][" => format!("&[&[{element}]]"),
        _ => extents.rsplit(',').fold(element.into(), nest),
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_is_spelt_as_the_token_form_takes_it() {
        for (file, tokens) in [
            (r"\! allow float-on-integer", "#[allow(float_on_integer)]"),
            (r"\! min-blocks 2", "#[min_blocks(2)]"),
            (r"\! private", "#[private(…)]"),
            (r"\! const N 4", "#[const(N = 4)]"),
            (r"\! types T f32 f64", "#[types(T = [f32, f64])]"),
            (r"\! table T i32 1 2", "#[table(T: [i32] = [1, 2])]"),
            (r"\! kernel NAME", "fn NAME"),
            (r"\ ", "//"),
            (r#"ABORT" text""#, r#"ABORT " text""#),
            ("f32[M,K]", "[[f32; K]; M]"),
            ("T[][]", "&[&[T]]"),
            ("X f32[N] in", "X: [f32; N]"),
            ("SCRATCH name f32[8]", "SCRATCH name f32[8]"),
            ("x[i]", "x[i]"),
        ] {
            let respelt = directive(file).or_else(|| other(file));
            assert_eq!(respelt.as_deref().unwrap_or(file), tokens);
        }
    }
}
