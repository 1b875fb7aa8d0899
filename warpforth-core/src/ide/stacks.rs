//! The stack around each word, and after each line.

use std::collections::BTreeMap;
use std::fmt;

use crate::source::Source;

/// The column beyond which long lines no longer push a listing's stacks out.
const WIDEST_COLUMN: usize = 72;

/// The stack at one place. It displays as a stack comment.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stack {
    /// The topmost cells, bottom first: each a value, an address such as `X+n`, or a kind.
    pub top: Vec<String>,
    /// How many cells lie below them, unless an error has made that unknown.
    pub deeper: Option<usize>,
}

impl fmt::Display for Stack {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.deeper {
            Some(0) => out.write_str("( ")?,
            Some(count) => write!(out, "( …{count} ")?,
            None => out.write_str("( …? ")?,
        }
        self.top
            .iter()
            .try_for_each(|cell| write!(out, "{cell} "))?;
        out.write_str(")")
    }
}

/// The stacks of one file, by the offset at which a word starts. Code that never runs has none.
///
/// A definition has the stacks of its first call or, without one, those of its stack comment.
#[derive(Clone, Debug, Default)]
pub struct Stacks {
    /// The stack that each word finds.
    pub before: BTreeMap<usize, Stack>,
    /// The stack that it leaves.
    pub after: BTreeMap<usize, Stack>,
}

impl Stacks {
    /// The source, with the stack after each line as a comment.
    pub fn listing(&self, source: &Source) -> String {
        let lines = source.text().lines();
        let lines = lines.map(|line| (line.trim_end().replace('\t', "    "), None));
        let mut lines: Vec<(String, Option<&Stack>)> = lines.collect();
        for (&offset, stack) in &self.after {
            if let Some(line) = lines.get_mut(source.line_index(offset)) {
                line.1 = Some(stack);
            }
        }
        let annotated = lines.iter().filter(|(_, stack)| stack.is_some());
        let widths = annotated.map(|(line, _)| line.chars().count());
        let column = widths.filter(|&width| width <= WIDEST_COLUMN).max();
        let column = column.unwrap_or(0);
        let render = |(line, stack): &(String, Option<&Stack>)| match stack {
            Some(stack) => format!("{line:column$}  \\ {stack}\n"),
            None => format!("{line}\n"),
        };
        lines.iter().map(render).collect()
    }
}
