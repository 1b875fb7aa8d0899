//! The word reference and `explain`, from the comments in the prelude.

use super::{Word, find_public, public, unsupported};
use crate::diagnostic::{closest, quote};

/// A built-in word's stack effect, meaning and example, or a message that there is no such word.
pub fn explain(name: &str) -> Result<String, String> {
    let Some(word) = find_public(name) else {
        let missing = format!("there is no built-in word {}", quote(name));
        return Err(
            match (
                unsupported(name),
                closest(name, public().map(|word| word.name)),
            ) {
                (Some((reason, help)), _) => format!("{missing}: {reason}; {help}"),
                (None, Some(nearest)) => format!("{missing}; did you mean `{nearest}`?"),
                (None, None) => missing,
            },
        );
    };
    let mut text = format!("{} ( {} )\n\n", word.name, word.effect_text());
    text.extend(word.description().map(|line| format!("{line}\n")));
    if let Some(example) = word.example() {
        text += "\nExample:\n";
        text.extend(
            example
                .directives
                .iter()
                .map(|directive| format!("  \\! {directive}\n")),
        );
        text += &format!("  {}  \\ leaves {}\n", example.code, example.leaves);
    }
    Ok(text)
}

/// The reference of all built-in words, in Markdown.
pub fn word_reference() -> String {
    let mut text = String::from(INTRODUCTION);
    let mut group = "";
    for word in public() {
        if word.group != group {
            group = word.group;
            text += &format!("\n## {group}\n\n{TABLE_HEAD}");
        }
        let (example, leaves) = word.example().map_or_else(Default::default, |example| {
            let directives = example
                .directives
                .iter()
                .map(|directive| format!("`\\! {directive}`<br>"));
            (
                format!("{}`{}`", directives.collect::<String>(), example.code),
                example.leaves,
            )
        });
        let cells = [
            format!("`{}`", word.name),
            format!("`( {} )`", word.effect_text()),
            word.description().collect::<Vec<_>>().join(" "),
            example,
            format!("`{leaves}`"),
        ];
        text += &format!(
            "| {} |\n",
            cells.map(|cell| cell.replace('|', "\\|")).join(" | ")
        );
    }
    text
}

const TABLE_HEAD: &str = "| Word | Effect | Meaning | Example | Leaves |\n|---|---|---|---|---|\n";

const INTRODUCTION: &str = "\
# Words

<!-- Generated from warpforth-core/prelude by \
`WARPFORTH_BLESS=1 cargo test -p warpforth-core --test language`. -->

Every built-in word. `warpforth explain WORD` prints one entry, and [the language](language.md) \
explains directives, floats and the stack.

In a stack effect the top is on the right. `n` and `u` are signed and unsigned integers, `r` a \
float, `flag` 0 or −1, `addr` an address, `array` an address whose element type is known, `xt` an \
execution token, and `x` any cell. An example runs in one thread with 64-bit floats unless its \
directives say otherwise, and leaves the cells shown in the block's first thread.
";

/// A use of a built-in word, and its result.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Example {
    /// The directives that the code needs, without their `\!`.
    pub directives: Vec<&'static str>,
    /// A kernel's body.
    pub code: &'static str,
    /// The stack afterwards in the first thread, as literals, bottom first.
    pub leaves: &'static str,
}

/// The name of each built-in word, with its example if it has one.
pub fn examples() -> Vec<(&'static str, Option<Example>)> {
    public().map(|word| (word.name, word.example())).collect()
}

impl Word {
    fn doc_lines(&self) -> impl Iterator<Item = &'static str> {
        self.doc
            .lines()
            .filter_map(|line| line.strip_prefix("\\\\ "))
    }

    pub(crate) fn description(&self) -> impl Iterator<Item = &'static str> {
        self.doc_lines()
            .filter(|line| !line.starts_with("example: ") && !line.starts_with("given: "))
    }

    pub(crate) fn example(&self) -> Option<Example> {
        let line = self
            .doc_lines()
            .find_map(|line| line.strip_prefix("example: "))?;
        let (code, leaves) = line.rsplit_once(" -> ")?;
        let directives = self
            .doc_lines()
            .filter_map(|line| line.strip_prefix("given: "))
            .collect();
        Some(Example {
            directives,
            code: code.trim(),
            leaves: leaves.trim(),
        })
    }
}
