//! One entry of the table.

use std::sync::OnceLock;

use super::{Effect, Operand};

pub(crate) struct Word {
    pub name: &'static str,
    pub kind: WordKind,
    /// Its position in the table.
    pub index: usize,
    /// Its entry in the prelude.
    pub source: &'static str,
    /// Whether its float operations must round one by one, whatever the kernel's `math`.
    pub is_exact: bool,
    /// The `\\` lines above the entry. A word without any is hidden from users.
    pub(super) doc: &'static str,
    pub(super) group: &'static str,
    pub(super) effect: OnceLock<Effect>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum WordKind {
    Syntax,
    Primitive,
    Colon,
}

impl Word {
    pub fn is_public(&self) -> bool {
        !self.doc.is_empty()
    }

    /// Whether it is arithmetic on floats, and does more than move them or their bits.
    pub fn computes_floats(&self) -> bool {
        let effect = self.effect();
        let mut items = effect.inputs.iter().chain(&effect.outputs);
        matches!(self.group, "Floats" | "Maths functions" | "Collectives")
            && !matches!(self.name, "F>BITS" | "BITS>F")
            && items.any(|item| item.operand == Operand::Float)
    }

    /// The inside of the stack comment after its name; empty if it has none.
    pub fn effect_text(&self) -> &'static str {
        let after_name = self.source.splitn(3, ' ').nth(2).unwrap_or("");
        let comment = after_name.trim_start().strip_prefix("( ");
        comment
            .and_then(|rest| rest.split_once(" )"))
            .map_or("", |(inside, _)| inside)
    }

    pub fn effect(&self) -> &Effect {
        self.effect
            .get_or_init(|| Effect::of_builtin(self.effect_text()))
    }
}

impl std::fmt::Debug for Word {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        out.write_str(self.name)
    }
}
