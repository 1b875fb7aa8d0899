//! Words that lead to a part of an array: a field of a struct, or the elements at one index.

use std::sync::Arc;

use warpforth_abi::{Field, Struct};

use crate::diagnostic::{Diagnostic, count, quote};
use crate::ir::Value;
use crate::lower::cell::{Address, Cell, Kind, Sort};
use crate::lower::emit::Axes;
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::syntax::FieldUse;

impl Lowerer<'_> {
    /// Runs `.name`, `.name@` or `.name!`.
    pub fn field_word(&mut self, word: &str, action: FieldUse) -> Step {
        let (inputs, effect) = match action {
            FieldUse::Address => (1, "struct -- array"),
            FieldUse::Load => (1, "struct -- x"),
            FieldUse::Store => (2, "x struct --"),
        };
        self.need(inputs, Some(effect))?;
        self.locate();
        let cells = self.state.pop_many(inputs);
        if !cells.iter().any(Cell::is_poison) {
            match self.use_field(action.field(word), action, &cells) {
                Err(Stop::Error(error)) => self.report(*error),
                done => return done,
            }
        }
        match action {
            FieldUse::Store => Ok(()),
            _ => self.push(self.poison()),
        }
    }

    fn use_field(&mut self, name: &str, action: FieldUse, cells: &[Cell]) -> Step {
        let owner = cells[cells.len() - 1];
        if action == FieldUse::Store && owner.address().is_none() && cells[0].address().is_some() {
            let error =
                (self.checker()).operand_error(owner, "takes the value first, then the struct");
            return Err(error.help(format!("write it as in `0 p .{name}!`")).into());
        }
        let (address, layout) = self.one_struct(owner)?;
        let field = self.field_of(&layout, name, owner)?;
        let address = self.code.field(address, field);
        if action == FieldUse::Address {
            return self.push(self.cell(Kind::Address(address), Sort::Unknown));
        } else if field.ty.as_struct().is_some() || !field.extents.is_empty() {
            let (what, help) = match field.extents.is_empty() {
                true => (
                    "a struct",
                    format!("go on to one of its fields, after `.{name}`"),
                ),
                false => (
                    "an array",
                    format!("index it, as in `.{name} 0 TH{}`", action.suffix()),
                ),
            };
            let message = format!("the field {} is {what}, not a number", quote(name));
            return Err(Diagnostic::error(self.calls.word, message)
                .help(help)
                .into());
        }

        let (pointer, element) = (self.code.pointer_at(address), field.ty.element());
        let writes = action == FieldUse::Store;
        self.checker()
            .possible_access(&pointer, element.size(), writes)?;
        if writes {
            self.lint(|check| check.stored(cells[0], element));
            let value = self.code.element_value(cells[0], element);
            self.store(&pointer, element, &[value], None);
            return Ok(());
        }
        let value = self.code.load(&pointer, element, 1)[0];
        let cell = self.element_cell(value, element);
        self.push(cell)
    }

    fn field_of<'s>(&self, layout: &'s Struct, name: &str, owner: Cell) -> Step<&'s Field> {
        layout.field(name).ok_or_else(|| {
            let (name, of) = (quote(name), quote(&layout.name));
            let names: Vec<&str> = layout.fields.iter().map(|it| &*it.name).collect();
            Diagnostic::error(self.calls.word, format!("{of} has no field {name}"))
                .label(owner.origin, format!("this is a {of}"))
                .help(format!("its fields are `{}`", names.join(" ")))
                .into()
        })
    }

    /// The struct at an address.
    fn one_struct(&self, cell: Cell) -> Step<(Address, Arc<Struct>)> {
        let (address, _) = self.sized(cell)?;
        let class = self.code.provenance(address.provenance).class;
        let problem = match class.layout {
            _ if class.is_strided => "needs one element of a `strided` array",
            Some(layout) => return Ok((address, self.code.layout(layout).clone())),
            None => "needs the address of a struct",
        };
        let error = self.checker().operand_error(cell, problem);
        Err(error
            .help("`TH` gives that of an element, in an array of structs")
            .into())
    }

    /// The error for a word that takes numbers, and is given an address among structs.
    pub(super) fn holds_structs(&self, cell: Cell, address: Address) -> Diagnostic {
        let layout = self.code.provenance(address.provenance).class.layout;
        let layout = self
            .code
            .layout(layout.expect("the elements are no numbers"));
        let problem = format!(
            "needs numbers, but these elements are each a {}",
            quote(&layout.name)
        );
        let field = &layout.fields[0].name;
        self.checker().operand_error(cell, &problem).help(format!(
            "go to a field, as in `TH .{field}`, or copy a whole one with `STRUCT-COPY`"
        ))
    }

    /// Loads every number before it stores any, so that neighbours can move together.
    pub(super) fn copy_struct(&mut self) -> Step {
        let [source, target] = self.state.pop_array();
        let ((from, layout), (to, other)) = (self.one_struct(source)?, self.one_struct(target)?);
        if layout != other {
            let (given, wanted) = (quote(&layout.name), quote(&other.name));
            let problem = format!("cannot copy a {given} to a {wanted}");
            return Err(self.checker().operand_error(source, &problem).into());
        }
        let [from, to] = [from, to].map(|address| self.code.pointer_at(address));
        self.checker().possible_access(&from, layout.size, false)?;
        self.checker().possible_access(&to, layout.size, true)?;
        let numbers = warpforth_abi::DataType::Struct(layout).numbers();
        self.spend(numbers.len())?;
        let mut values = Vec::new();
        for &(offset, element) in &numbers {
            let pointer = self.code.advance(&from, offset);
            values.extend(self.code.load(&pointer, element, 1));
        }
        for ((offset, element), value) in numbers.into_iter().zip(values) {
            let pointer = self.code.advance(&to, offset);
            self.store(&pointer, element, &[value], None);
        }
        Ok(())
    }

    pub(super) fn subarray(&mut self) -> Step {
        let [array, index] = self.state.pop_array();
        let (address, size) = self.sized(array)?;
        let axes = self
            .code
            .axes(self.code.provenance(address.provenance).class);
        let Some(axes) = axes.filter(|axes| axes.extents.len() > 1).cloned() else {
            return Err(self.wrong_rank(array, "is given more indices than the array has axes"));
        };
        let index = self.checked_index(array, address, index, 1, axes.extents[0])?;
        let part = self.code.part(address, &axes, index, size);
        self.push(self.cell(Kind::Address(part), Sort::Unknown))
    }

    /// The axes of an array each of whose indices must be checked, if the address is in one.
    pub(super) fn part_axes(&self, address: Address) -> Option<Axes> {
        let axes = self
            .code
            .axes(self.code.provenance(address.provenance).class);
        axes.filter(|axes| axes.is_part).cloned()
    }

    /// The address of `count` elements of such an array. One index serves for a row-major array of
    /// any shape.
    pub(super) fn index_part(
        &mut self,
        array: Cell,
        mut axes: Axes,
        indices: &[Cell],
        count: u32,
    ) -> Step<Address> {
        let (mut address, size) = self.sized(array)?;
        if indices.len() == 1 && axes.strides.is_empty() {
            axes.extents = vec![self.code.product(&axes.extents)];
        }
        if indices.len() != axes.extents.len() {
            let more = if indices.len() > axes.extents.len() {
                "more"
            } else {
                "fewer"
            };
            return Err(self.wrong_rank(
                array,
                &format!("is given {more} indices than the array has axes"),
            ));
        } else if count > 1 && !axes.strides.is_empty() {
            let problem = "moves neighbouring elements, which a `strided` array need not have";
            return Err(self.checker().operand_error(array, problem).into());
        }
        for &index in indices {
            let count = if axes.extents.len() == 1 { count } else { 1 };
            let index = self.checked_index(array, address, index, count, axes.extents[0])?;
            address = self.code.part(address, &axes, index, size);
            axes = self.part_axes(address).unwrap_or(axes);
        }
        Ok(address)
    }

    fn checked_index(
        &mut self,
        array: Cell,
        address: Address,
        index: Cell,
        elements: u32,
        extent: Value,
    ) -> Step<Value> {
        let is_strided = self.code.provenance(address.provenance).class.is_strided;
        if is_strided && self.code.ir.bits(address.offset) != Some(0) {
            let problem = "cannot index a `strided` array whose address has been moved";
            return Err(self.checker().operand_error(array, problem).into());
        }
        let value = self.code.bits(index);
        if let Some((first, extent)) = self
            .code
            .ir
            .integer(value)
            .zip(self.code.ir.integer(extent))
            && !(0..=extent - i64::from(elements)).contains(&first)
            && self.checker().is_surely_meant()
        {
            let bad = if first < 0 { first } else { first.max(extent) };
            let message = format!(
                "index {bad} is outside an axis of {}",
                count(extent as usize, "element")
            );
            let error = Diagnostic::error(self.calls.word, message);
            return Err(error.note("elements are counted from 0").into());
        }
        self.code
            .check_axis(address.provenance, value, elements, extent);
        Ok(value)
    }

    fn wrong_rank(&self, array: Cell, problem: &str) -> Stop {
        let error = self.checker().operand_error(array, problem);
        let help = "`TH` takes one, `AT` two, `AT3` three and `AT4` four; arrays that meet after a \
                    branch keep their axes only if they have one shape";
        error.help(help).into()
    }
}
