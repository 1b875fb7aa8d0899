//! Loads and stores that do not fit their address.

use warpforth_abi::Element;

use super::operands::ONE_STACK;
use super::{Checker, Finding};
use crate::diagnostic::{Diagnostic, Lint, count, quote};
use crate::ir::{Binary, Space, Type};
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::emit::{Pointer, Writable};
use crate::lower::sorts::sort;
use crate::words::Operand;

impl Checker<'_> {
    /// Fails if a word that takes `taken` indices is given one for each axis of an array with more.
    /// A store has its `values` below the array.
    pub fn index_count(&self, taken: usize, values: usize) -> Result<(), Box<Diagnostic>> {
        const MOST_AXES: usize = 8;
        let stack = &self.state.stack;
        let cells = (values..stack.len()).rev().map(|index| stack[index]);
        let mut cells = cells.take(MOST_AXES + 1).enumerate();
        let no_index = cells.find(|(_, it)| it.address().is_some() || it.sort == Sort::Float);
        let Some((given, array)) = no_index.filter(|&(given, _)| given > taken) else {
            return Ok(());
        };
        let class = array
            .address()
            .map(|it| self.code.provenance(it.provenance).class);
        let axes = class.and_then(|class| self.code.axes(class));
        if axes.is_none_or(|axes| axes.extents.len() != given) {
            return Ok(());
        }
        let word = self.input.text(self.calls.word).to_uppercase();
        let at = match given {
            2 => "AT".into(),
            _ => format!("AT{given}"),
        };
        let help = match word.split_at_checked(2) {
            _ if given > 4 => "take the first axes with `SUBARRAY`".into(),
            Some(("TH" | "AT", action @ ("" | "@" | "!"))) => format!("use `{at}{action}`"),
            Some(("TH", _)) => format!("use `{at} 0 {word}`"),
            _ => return Ok(()),
        };
        let name = class.and_then(|class| self.code.array_name(class));
        let name = name.map_or("this array".into(), quote);
        let indices = if taken == 1 {
            "one index"
        } else {
            "two indices"
        };
        let problem = format!("takes {indices}, but {name} has {given} axes");
        Err(self.operand_error(array, &problem).help(help).into())
    }

    /// Fails on an access that is wrong whatever happens at run time.
    pub fn possible_access(
        &self,
        pointer: &Pointer,
        size: u32,
        writes: bool,
    ) -> Result<(), Box<Diagnostic>> {
        let name = || {
            self.code
                .array_name(pointer.class)
                .map_or("this array".into(), quote)
        };
        if writes && pointer.class.writable == Writable::No {
            let help = match (pointer.class.rows, pointer.class.space) {
                (Some(_), _) => "take one of its arrays with `TH@`, and store into that",
                (_, Some(Space::Table)) => "use a `\\! private` array for data that changes",
                _ => "declare it without `in`, or in Rust as `&mut`",
            };
            return Err(
                Diagnostic::error(self.calls.word, format!("{} is read-only", name()))
                    .help(help)
                    .into(),
            );
        }

        if pointer.class.is_strided {
            let message = format!(
                "{} is `strided`, so its elements do not follow one another",
                name()
            );
            let help = "give an index for each axis, with `TH@`, `AT@`, `AT3@` or their kin";
            return Err(Diagnostic::error(self.calls.word, message)
                .help(help)
                .into());
        }
        let length = pointer
            .bounds
            .and_then(|(length, _)| self.code.ir.integer(length));
        let Some((offset, length)) = self.code.ir.integer(pointer.offset).zip(length) else {
            return Ok(());
        };
        if (0..=length - i64::from(size)).contains(&offset) || !self.is_surely_meant() {
            return Ok(());
        }
        let whole = pointer
            .class
            .array
            .map(|id| self.code.kernel.array(id).element_size());
        let element_size = i64::from(whole.or(self.code.element_size(pointer.class)).unwrap_or(1));
        let first_bad = if offset < 0 {
            offset
        } else {
            offset.max(length)
        };
        let (verb, elements) = (
            if writes { "writes" } else { "reads" },
            (length / element_size) as usize,
        );
        let message = format!(
            "this {verb} element {} of {}, which has {}",
            first_bad.div_euclid(element_size),
            name(),
            count(elements, "element")
        );
        Err(Diagnostic::error(self.calls.word, message)
            .note("elements are counted from 0")
            .into())
    }

    /// Checks an `S` word, which works on any array all the same.
    pub fn shared_access(&self, address: Cell) -> Option<Finding> {
        let space = self
            .code
            .provenance(address.address()?.provenance)
            .class
            .space?;
        (space != Space::Shared).then(|| {
            self.find(Lint::AccessSpace, || {
                let message = format!(
                    "{} is for shared memory, and this array is not shared",
                    self.word()
                );
                let warning = Diagnostic::warning(Lint::AccessSpace, self.calls.word, message);
                self.label_cell(warning, address)
                    .help("leave out the `S`: the plain words work on every array")
            })
        })
    }

    /// Checks a word that names the type of the element that it accesses.
    pub fn typed_access(
        &self,
        address: Cell,
        element: Element,
        stored: Option<Cell>,
    ) -> Option<Finding> {
        let declared = match address.address() {
            Some(known) => self.code.provenance(known.provenance).class.element,
            None => match self.stray_address(address, stored) {
                None => None,
                finding => return finding,
            },
        };
        // The bits of an f32 are no f64's.
        let stores_narrow_float = self.code.float == Type::F32
            && (element, declared) == (Element::I64, Some(Element::F64))
            && stored.is_some_and(|cell| cell.sort == Sort::Float);
        if let Some(declared) = declared
            .filter(|&declared| stores_narrow_float || !suits(element, declared, stored.is_some()))
        {
            return Some(self.find(Lint::AccessType, || {
                let problem = format!(
                    "accesses {} in an array of {}",
                    element.name(),
                    declared.name()
                );
                self.refuse(Lint::AccessType, address, &problem)
                    .help("`TH@`, `TH!` and `TH+!` take the type from the declaration")
            }));
        }
        let cell = stored?;
        match declared {
            Some(Element::F64) if element == Element::I64 => self.operand(cell, Operand::Float),
            Some(half @ (Element::F16 | Element::Bf16)) if element.size() == 4 => {
                self.packed(cell, half)
            }
            _ if self.may_move_float_bits(element, declared) => self.unmixed(cell),
            _ => self.stored(cell, element),
        }
    }

    /// Checks a cell that goes into an element whose type was declared.
    pub fn stored(&self, cell: Cell, element: Element) -> Option<Finding> {
        match element.is_float() {
            true => self.operand(cell, Operand::Float),
            false if element.size() < 8 && cell.address().is_some() => {
                self.address_as_number(cell, "is given an address where it needs a value")
            }
            false => self
                .operand(cell, Operand::Integer)
                .filter(|_| cell.address().is_none()),
        }
    }

    /// Checks a cell that may be an integer or a float, but not each on some path.
    fn unmixed(&self, cell: Cell) -> Option<Finding> {
        self.mixtures.sides(cell)?;
        self.operand(cell, Operand::Float)
    }

    /// Checks a copy of unconverted bytes.
    pub fn raw_copy(&self, [source, target]: [Cell; 2]) -> Option<Finding> {
        let element = |cell: Cell| {
            self.code
                .provenance(cell.address()?.provenance)
                .class
                .element
        };
        let (from, to) = (element(source)?, element(target)?);
        let holds_anything =
            |element: Element| !element.is_float() && matches!(element.size(), 1 | 8);
        let are_alike =
            from == to || !from.is_float() && !to.is_float() && from.size() == to.size();
        (!are_alike && !holds_anything(from) && !holds_anything(to)).then(|| {
            self.find(Lint::AccessType, || {
                let problem = format!(
                    "would copy {} into an array of {} unconverted",
                    from.name(),
                    to.name()
                );
                self.label_cell(self.refuse(Lint::AccessType, source, &problem), target)
                    .help("give both arrays one element type")
            })
        })
    }

    /// Whether an integer access is wide enough for a float, in an array that may hold anything.
    pub fn may_move_float_bits(&self, accessed: Element, declared: Option<Element>) -> bool {
        let is_wide_enough = !accessed.is_float() && 8 * accessed.size() >= self.code.float.width();
        is_wide_enough
            && declared.is_none_or(|declared| declared.size() == 8 || declared.is_float())
    }

    /// Checks an address that belongs to no known array. `audit` finds a bare index.
    fn stray_address(&self, address: Cell, stored: Option<Cell>) -> Option<Finding> {
        let Kind::Value(value) = address.kind else {
            return None;
        };
        let is_float = address.sort == Sort::Float;
        let is_no_address = is_float || self.code.constant(address).is_some();
        // A sum may have an address among its terms.
        let is_integer = sort(self.code, address) == Sort::Integer
            && self.code.ir.operands(Binary::Add, value).is_none();
        let explain = |error: Diagnostic| {
            if is_float {
                error.note(ONE_STACK)
            } else {
                error
            }
        };
        let finding = match stored.filter(|cell| cell.address().is_some()) {
            Some(stored) if is_no_address || is_integer => self.find(Lint::SwappedStore, || {
                let message = format!("the operands of {} seem to be swapped", self.word());
                let error = Diagnostic::refusal(Lint::SwappedStore, self.calls.word, message);
                explain(self.label_cell(self.label_cell(error, address), stored))
                    .help("the value comes first and the address last: add `SWAP`")
            }),
            _ if is_no_address => self.find(Lint::AccessSpace, || {
                let help = match self.is_named_value(address) {
                    true => "this name gives a value, not an address: set it with `TO`",
                    false => "add the array's name to the offset, or use `TH@` and `TH!`",
                };
                explain(self.refuse(
                    Lint::AccessSpace,
                    address,
                    "needs an address on top of the stack",
                ))
                .help(help)
            }),
            _ => return None,
        };
        Some(Finding {
            blames_order: true,
            ..finding
        })
    }

    /// Whether a cell comes straight from a `VALUE` or a scalar parameter.
    fn is_named_value(&self, cell: Cell) -> bool {
        let (name, mut entries) = (
            self.input.text(cell.origin),
            self.input.dictionary.entries().iter().enumerate(),
        );
        entries.any(|(index, entry)| {
            self.names.is_assignable(index) && entry.name.eq_ignore_ascii_case(name)
        })
    }
}

/// Whether an access word's element fits an array's declared one.
fn suits(accessed: Element, declared: Element, is_store: bool) -> bool {
    let are_integers = !accessed.is_float() && !declared.is_float();
    match declared {
        _ if accessed == declared => true,
        // The original dialect keeps data of every type in these, and bytes are anything's home.
        Element::I64 | Element::U64 => true,
        Element::F64 => !accessed.is_float(),
        _ if are_integers && accessed.size() == declared.size() => is_store,
        Element::U8 | Element::I8 => !accessed.is_float() && accessed.size() < 8,
        // A packed pair.
        _ => declared.size() == 2 && accessed == Element::U32,
    }
}
