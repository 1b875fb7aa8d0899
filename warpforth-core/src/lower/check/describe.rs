//! Says what cells are, and where they came from.

use warpforth_abi::Element;

use super::Checker;
use crate::diagnostic::{Diagnostic, quote};
use crate::ide::Stack;
use crate::ir::Type;
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::input::SPARE_CELLS;
use crate::lower::stack::Cells;

/// How many cells a message shows, and how many of them it traces.
pub(super) const CELLS_SHOWN: usize = 8;
const ORIGINS_SHOWN: usize = 3;

impl Checker<'_> {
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

    /// Says what an operand is, at the word that made it; for a mixed one, at both.
    pub(super) fn label_cell(&self, error: Diagnostic, cell: Cell) -> Diagnostic {
        let Some([first, second]) = self.mixtures.sides(cell) else {
            return error.label(cell.origin, format!("this is {}", self.describe(cell)));
        };
        error
            .label(
                first.origin,
                format!("on one path it is {}", self.describe(first)),
            )
            .label(
                second.origin,
                format!("on another it is {}", self.describe(second)),
            )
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

    /// The stack as an editor shows it.
    pub fn listed_stack(&self) -> Stack {
        let (cells, is_lost) = (&self.state.stack, self.state.is_lost);
        let made_up = match self.input.is_guessing() && !is_lost {
            true => SPARE_CELLS,
            false => 0,
        };
        let depth = cells.len().saturating_sub(made_up);
        let top = cells.top(depth.min(CELLS_SHOWN));
        Stack {
            top: top.iter().map(|&cell| self.short_name(cell)).collect(),
            deeper: (!is_lost).then_some(depth - top.len()),
        }
    }

    fn short_name(&self, cell: Cell) -> String {
        match (cell.kind, self.constant_text(cell)) {
            (_, Some(text)) => text,
            (
                Kind::Address(Address {
                    provenance, offset, ..
                }),
                _,
            ) => {
                let name = self
                    .code
                    .array_name(self.code.provenance(provenance).class)
                    .unwrap_or("addr");
                match self.code.ir.integer(offset) {
                    Some(0) => name.into(),
                    Some(offset) => format!("{name}{offset:+}"),
                    None => format!("{name}+n"),
                }
            }
            (Kind::Token(_), _) => "xt".into(),
            (Kind::Poison, _) => "?".into(),
            _ if self.code.type_of(cell) == Some(Type::Bool) => "flag".into(),
            _ if cell.sort == Sort::Float => "r".into(),
            _ if matches!(cell.sort, Sort::Integer | Sort::Zero) => "n".into(),
            _ if cell.sort == Sort::Unsigned => "u".into(),
            _ => "x".into(),
        }
    }

    /// What a cell is, to follow "this is".
    pub(super) fn describe(&self, cell: Cell) -> String {
        let noun = match cell.sort {
            _ if self.code.type_of(cell) == Some(Type::Bool) => "flag",
            Sort::Float => "float",
            Sort::Integer | Sort::Zero => "integer",
            Sort::Bits if self.code.constant(cell).is_some() => "integer",
            Sort::Unsigned => "u64",
            Sort::Packed(Element::F32) => return "the bits of an f32".into(),
            Sort::Packed(element) => return format!("a packed pair of {}", element.name()),
            _ => "cell",
        };
        match (cell.kind, self.constant_text(cell)) {
            (_, Some(text)) => format!("the {noun} {text}"),
            (Kind::Address(Address { provenance, .. }), _) => {
                match self.code.array_name(self.code.provenance(provenance).class) {
                    Some(name) => format!("an address in {}", quote(name)),
                    None => "an address in one of several arrays".into(),
                }
            }
            (Kind::Token(_), _) => "an execution token".into(),
            _ => format!("{} {noun}", if noun == "integer" { "an" } else { "a" }),
        }
    }

    fn constant_text(&self, cell: Cell) -> Option<String> {
        let bits = self.code.constant(cell)?;
        Some(match self.code.type_of(cell)? {
            Type::F32 => format!("{:?}", f32::from_bits(bits as u32)),
            Type::F64 => format!("{:?}", f64::from_bits(bits as u64)),
            _ => bits.to_string(),
        })
    }
}
