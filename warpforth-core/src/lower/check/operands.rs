//! Operands of the wrong sort: an integer for a float, an address for a value, and their kin.

use warpforth_abi::Element;

use super::{Checker, Finding};
use crate::diagnostic::{Diagnostic, Lint, is_among};
use crate::ir::Type;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::sorts::{is_pattern, sort};
use crate::words::{self, Operand, Word};

pub(super) const ONE_STACK: &str = "there is one stack here, and no separate float stack: floats, \
    integers, flags and addresses must all be in order on it";

/// The words that take the top bit for a sign, and what to write for a `u64`.
const UNSIGNED_FORMS: &[(&str, &str)] = &[
    ("S>F", "U>F"),
    ("MIN", "UMIN"),
    ("MAX", "UMAX"),
    ("<", "U<"),
    ("<=", "U<="),
    (">", "U>"),
    (">=", "U>="),
    ("0>", "0<>"),
    ("0<=", "0="),
    ("/", "U/"),
    ("DIV", "U/"),
    ("MOD", "UMOD"),
    ("/MOD", "0 SWAP UM/MOD"),
    ("2/", "1 RSHIFT"),
    ("M*", "UM*"),
    (".", "U."),
];

impl Checker<'_> {
    /// Checks the top cells against a built-in word's stack comment.
    pub fn operands(&self, word: &Word) -> Option<Finding> {
        let effect = word.effect();
        let cells = self.state.stack.top(effect.inputs.len());
        let is_bit_trick = || {
            matches!(word.name, "+" | "-") && cells.iter().any(|&cell| is_pattern(self.code, cell))
        };
        let is_float_shuffle = || is_among(word.name, "FDUP FDROP FSWAP FOVER FROT FNIP FTUCK");
        for &(position, wanted) in &effect.checked_inputs {
            let cell = cells[position];
            if self.fault(cell, wanted).is_some() && !(cell.sort == Sort::Float && is_bit_trick()) {
                return self.wrong_operand(cell, wanted, cells.len(), is_float_shuffle());
            }
        }
        match self.calls.in_prelude() {
            true => None,
            false => self.signs(word),
        }
    }

    /// Checks a cell that has left the stack.
    pub fn operand(&self, cell: Cell, wanted: Operand) -> Option<Finding> {
        self.wrong_operand(cell, wanted, 0, false)
    }

    /// Checks the cells of `=` or `<>`, which compare bits.
    pub fn equality(&self, cells: [Cell; 2]) -> Option<Finding> {
        if cells.iter().any(|&cell| is_pattern(self.code, cell)) {
            return None;
        }
        let mut values = cells.into_iter().filter(|cell| cell.address().is_none());
        values.find_map(|cell| self.operand(cell, Operand::Integer))
    }

    /// Checks that no `u64` is among the top cells of a word that takes them as signed.
    pub fn signs(&self, word: &Word) -> Option<Finding> {
        let count = word.effect().inputs.len().min(self.state.stack.len());
        let cells = self.state.stack.top(count);
        let cell = *cells.iter().find(|cell| cell.sort == Sort::Unsigned)?;
        let &(signed, unsigned) = UNSIGNED_FORMS.iter().find(|form| form.0 == word.name)?;

        // A u64 that bounds or divides a signed number, as a count does an index, is hardly huge.
        let is_signed =
            |cell: &Cell| cell.sort != Sort::Unsigned && self.code.constant(*cell).is_none();
        let is_count = match is_among(signed, "/ DIV MOD /MOD") {
            true => cells[0].sort != Sort::Unsigned,
            false => cells.iter().any(is_signed),
        };
        let is_huge = self.code.constant(cell).is_some_and(|bits| bits < 0);
        if is_count && !is_huge {
            return None;
        }
        let finding = self.find(Lint::SignedOnUnsigned, || {
            let message =
                format!("`{signed}` is given a u64, whose top bit it would take for a sign");
            let error = Diagnostic::refusal(Lint::SignedOnUnsigned, self.calls.word, message);
            let error = self
                .label_cell(error, cell)
                .help(format!("use `{unsigned}`"));
            match self
                .input
                .text(self.calls.word)
                .eq_ignore_ascii_case(signed)
            {
                true => error.replace_with(unsigned),
                false => error,
            }
        });
        Some(Finding {
            is_lasting: is_count,
            ..finding
        })
    }

    /// Checks a cell that should hold 32 unconverted bits of floats of one type.
    pub fn packed(&self, cell: Cell, wanted: Element) -> Option<Finding> {
        let misfits = |cell: Cell| match cell.sort {
            Sort::Packed(element) => element != wanted,
            sort => sort == Sort::Float && wanted != Element::F32,
        };
        let sides = self.mixtures.sides(cell).unwrap_or([cell; 2]);
        let misfit = sides.into_iter().find(|&side| misfits(side))?;
        let finding = self.find(Lint::AccessType, || {
            let problem = format!(
                "needs {}, but is given {}",
                wanted.name(),
                self.describe(misfit)
            );
            self.refuse(Lint::AccessType, cell, &problem)
                .help("use one element type for the arrays and the words that work on them")
        });
        Some(Finding {
            culprit: Some(misfit.origin),
            ..finding
        })
    }

    /// Checks for an address in arithmetic that makes no sense of one; `deed` says what is done.
    pub fn address_as_number(&self, cell: Cell, deed: &str) -> Option<Finding> {
        cell.address()?;
        Some(self.find(Lint::MissingFetch, || {
            self.refuse(Lint::MissingFetch, cell, deed)
                .help("fetch the value first, or scale an index before adding it to its array")
        }))
    }

    /// The lint that a cell breaks where a word wants this, and the cell or the side of it at fault.
    fn fault(&self, cell: Cell, wanted: Operand) -> Option<(Lint, Cell)> {
        let lint = match (wanted, sort(self.code, cell)) {
            (Operand::Any, _) => return None,
            (_, Sort::Mixed(_)) => {
                let mut sides = self.mixtures.sides(cell)?.into_iter();
                return sides.find_map(|side| self.fault(side, wanted));
            }
            (Operand::Float, _) if matches!(cell.kind, Kind::Address(_)) => Lint::MissingFetch,
            (Operand::Float, Sort::Packed(Element::F32)) if self.code.float == Type::F32 => {
                return None;
            }
            (Operand::Float, Sort::Integer | Sort::Unsigned | Sort::Packed(_)) => {
                Lint::FloatOnInteger
            }
            (Operand::Integer | Operand::Flag, Sort::Float) => Lint::IntegerOnFloat,
            (_, Sort::Variable) if !self.calls.in_prelude() => Lint::MissingFetch,
            _ => return None,
        };
        Some((lint, cell))
    }

    /// The word's `inputs` are still on the stack. A shuffle takes floats only for a float stack.
    fn wrong_operand(
        &self,
        cell: Cell,
        wanted: Operand,
        inputs: usize,
        is_shuffle: bool,
    ) -> Option<Finding> {
        let (lint, misfit) = self.fault(cell, wanted)?;
        let blames_order = is_shuffle || self.may_expect_float_stack(wanted, inputs);
        let finding = self.find(lint, || {
            let error = match lint {
                Lint::MissingFetch => self.missing_fetch(cell, misfit),
                Lint::FloatOnInteger => self.not_a_float(cell, misfit),
                _ => self.not_an_integer(cell, wanted),
            };
            match blames_order {
                true => error.note(ONE_STACK),
                false => error,
            }
        });
        Some(Finding {
            culprit: Some(misfit.origin),
            blames_order,
            ..finding
        })
    }

    /// Whether the code says that it has a float stack, or one would have held the operand.
    fn may_expect_float_stack(&self, wanted: Operand, inputs: usize) -> bool {
        const NEAR: usize = 4;
        let stack = &self.state.stack;
        let below = stack.len() - inputs;
        let is_nearby = (below.saturating_sub(NEAR)..below).any(|position| {
            let cell = stack[position];
            match wanted {
                Operand::Float => cell.sort == Sort::Float,
                _ => {
                    matches!(cell.sort, Sort::Integer | Sort::Unsigned) || cell.address().is_some()
                }
            }
        });
        is_nearby
            || self
                .calls
                .frames
                .iter()
                .rev()
                .take(NEAR)
                .any(|frame| frame.body.names_float_stack)
    }

    fn missing_fetch(&self, cell: Cell, address: Cell) -> Diagnostic {
        self.refuse(
            Lint::MissingFetch,
            cell,
            "is given an address where it needs a value",
        )
        .help(match address.sort {
            Sort::Variable => "a variable's name gives its address: fetch with `@` or `F@`",
            _ => "fetch the element first, as in `X GLOBAL-ID TH@`",
        })
    }

    fn not_a_float(&self, cell: Cell, misfit: Cell) -> Diagnostic {
        let is_flag = self.code.type_of(misfit) == Some(Type::Bool);
        let given = match misfit.sort {
            Sort::Packed(_) => "packed floats",
            _ if is_flag => "a flag, which is an integer,",
            _ => "an integer",
        };
        let problem = format!("is given {given} where it needs a float");
        let error = self.refuse(Lint::FloatOnInteger, cell, &problem);
        let (text, number) = (self.input.text(misfit.origin), self.code.constant(misfit));
        let conversion = if misfit.sort == Sort::Unsigned {
            "U>F"
        } else {
            "S>F"
        };
        match (misfit.sort, number) {
            _ if is_among(self.input.text(self.calls.word), "F>S F>BITS") => {
                error.help("it needs no converting")
            }
            (Sort::Packed(Element::F32), _) => error.help("load it with `TH@`, which converts it"),
            (Sort::Packed(element), _) => error.help(format!(
                "take them apart with `UNPACK-{}`",
                element.name().to_uppercase()
            )),
            (_, Some(number)) if text.replace('_', "") == number.to_string() => error
                .help(format!("write the number as `{text}.0`"))
                .replace_at(misfit.origin, format!("{text}.0")),
            _ => error.help(format!(
                "convert it with `{conversion}`, or take its bits for a float's with `BITS>F`"
            )),
        }
    }

    fn not_an_integer(&self, cell: Cell, wanted: Operand) -> Diagnostic {
        let needed = if wanted == Operand::Flag {
            "a flag"
        } else {
            "an integer"
        };
        let problem = format!("is given a float where it needs {needed}");
        let error = self.refuse(Lint::IntegerOnFloat, cell, &problem);
        let text = self.input.text(self.calls.word);
        match words::find_public(&format!("F{text}")) {
            _ if is_among(text, "S>F U>F BITS>F") => error.help("it needs no converting"),
            Some(word) => error
                .help(format!(
                    "use `{}`, or convert the float with `F>S`",
                    word.name
                ))
                .replace_with(word.name),
            None if wanted == Operand::Flag => {
                error.help("compare it first, as with `F0=` or `F<`")
            }
            None => error.help("convert it with `F>S`, or take its bits with `F>BITS`"),
        }
    }
}
