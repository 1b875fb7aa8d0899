//! Says what cells are, and where they came from.

use crate::diagnostic::{Diagnostic, quote};
use crate::ir::Type;
use crate::lower::lowerer::Lowerer;
use crate::lower::stack::{Cell, Cells, Kind};
use crate::words::Sort;

/// How many cells a message shows, and how many of them it traces.
pub(super) const CELLS_SHOWN: usize = 8;
const ORIGINS_SHOWN: usize = 3;

impl Lowerer<'_> {
    /// Points at the words that made the last few of the cells from `start` on.
    pub(super) fn label_origins(
        &self,
        error: Diagnostic,
        cells: &Cells,
        start: usize,
    ) -> Diagnostic {
        let cells = cells.above(start.max(cells.len().saturating_sub(CELLS_SHOWN)));
        let known = cells.iter().rev().filter(|cell| cell.kind != Kind::Poison);
        known.take(ORIGINS_SHOWN).fold(error, |error, &cell| {
            error.label(cell.origin, format!("this leaves {}", self.describe(cell)))
        })
    }

    /// The cells as a stack comment, with the top on the right.
    pub(super) fn picture(&self, cells: &Cells) -> String {
        self.picture_of_top(cells, cells.len())
    }

    pub(super) fn picture_of_top(&self, cells: &Cells, count: usize) -> String {
        let hidden = count.saturating_sub(CELLS_SHOWN);
        let mut names: Vec<String> = cells
            .top(count - hidden)
            .iter()
            .map(|&cell| self.short_name(cell))
            .collect();
        if hidden > 0 {
            names.insert(0, format!("…{hidden}"));
        }
        format!(
            "( {})",
            names
                .iter()
                .map(|name| format!("{name} "))
                .collect::<String>()
        )
    }

    pub(super) fn short_name(&self, cell: Cell) -> String {
        match (cell.kind, self.constant_text(cell)) {
            (_, Some(text)) => text,
            (Kind::Address { place, offset }, _) => {
                let name = self.array_name(self.place(place).class).unwrap_or("addr");
                match self.ir.integer(offset) {
                    Some(0) => name.into(),
                    Some(offset) => format!("{name}{offset:+}"),
                    None => format!("{name}+n"),
                }
            }
            (Kind::Token(_), _) => "xt".into(),
            (Kind::Poison, _) => "?".into(),
            _ if self.type_of(cell) == Some(Type::Bool) => "flag".into(),
            _ if cell.hint.sort == Sort::Float => "r".into(),
            _ if cell.hint.sort == Sort::Integer => "n".into(),
            _ => "x".into(),
        }
    }

    /// What a cell is, to follow "this is".
    pub(super) fn describe(&self, cell: Cell) -> String {
        let noun = match cell.hint.sort {
            _ if self.type_of(cell) == Some(Type::Bool) => "flag",
            Sort::Float => "float",
            Sort::Integer => "integer",
            _ => "cell",
        };
        match (cell.kind, self.constant_text(cell)) {
            (_, Some(text)) => format!("the {noun} {text}"),
            (Kind::Address { place, .. }, _) => match self.array_name(self.place(place).class) {
                Some(name) => format!("an address in {}", quote(name)),
                None => "an address in one of several arrays".into(),
            },
            (Kind::Token(_), _) => "an execution token".into(),
            _ => format!("{} {noun}", if noun == "integer" { "an" } else { "a" }),
        }
    }

    fn constant_text(&self, cell: Cell) -> Option<String> {
        let bits = self.constant(cell)?;
        Some(match self.type_of(cell)? {
            Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
            _ => bits.to_string(),
        })
    }
}
