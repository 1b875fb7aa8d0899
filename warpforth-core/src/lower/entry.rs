//! What happens before and after a kernel's body.

use warpforth_abi::{Element, ParamKind, ReduceOp, Slot};

use super::calls::Binding;
use super::lowerer::{Lowerer, Step};
use super::memory::PlaceId;
use super::stack::{Cell, Hint, Kind};
use crate::ir::{Array, Builder, Exit, Function, Input, Op, Rules, Space, Value};
use crate::limits;
use crate::syntax::{Body, Entity, EntryId, Label, Program, Scope};
use crate::words::Sort;

impl<'a> Lowerer<'a> {
    pub fn kernel(&mut self, program: &'a Program, index: usize) -> Step<Function> {
        let (text, declarations) = (&program.kernels[index], self.declarations);
        self.kernel.signature = declarations.signature.clone();
        self.kernel.target = declarations.target;
        self.kernel.min_blocks = declarations.min_blocks;
        self.kernel.files = self
            .sources
            .iter()
            .map(|source| source.name().to_owned())
            .collect();
        self.word = text.name_span;
        self.enter_outermost(&text.body);
        self.locate();

        self.bindings = vec![Binding::None; self.dictionary.entries().len()];
        if declarations.has_dynamic_stack {
            self.declare_dynamic_stack();
        }
        self.bind_arguments();
        for local in &declarations.arrays {
            let place = self.local_array(local);
            self.bindings[local.entry.index()] = self.named(place, Sort::Unknown);
        }

        self.block(Label::EXIT, |this| {
            // Inside the block, so that no `EXIT` passes the `VALUE`s on.
            this.bind_data_words(Scope::Kernel(index as u32))?;
            this.outermost(&program.prologue)?;
            this.outermost(&text.body)
        })?;
        let exit = self.exit.take().unwrap_or_else(|| {
            self.contribute();
            Exit::default()
        });
        let mut function =
            std::mem::replace(&mut self.ir, Builder::new(Rules::default())).finish(exit);
        self.patch_breaks(&mut function.body);
        Ok(function)
    }

    fn outermost(&mut self, body: &'a Body) -> Step {
        if self.exit.is_some() {
            return Ok(());
        }
        self.enter_outermost(body);
        self.inside(|this| this.nodes(&body.nodes))?;
        self.state.stack.clear();
        self.state.returns.clear();
        Ok(())
    }

    fn bind_arguments(&mut self) {
        let declarations = self.declarations;
        for (index, &id) in declarations.bound.iter().enumerate() {
            let value = self.slot_value(Slot::Bound(index as u32));
            self.bindings[id.index()] = Binding::Fixed(self.result(value, Sort::Integer));
        }
        for (index, param, id) in declarations.each_param() {
            self.word = self.dictionary.entry(id).span;
            self.bindings[id.index()] = match &param.kind {
                ParamKind::Scalar => {
                    let value = self.slot_value(Slot::Param(index));
                    let cell = self.element_cell(value, param.element);
                    Binding::Variable(self.add_variable(cell))
                }
                ParamKind::Reduce(op) => {
                    let cell = self.identity(*op, param.element);
                    Binding::Variable(self.add_variable(cell))
                }
                ParamKind::Array { extents, mode, .. } => {
                    let place = self.array_param(index, param, extents, *mode);
                    self.named(place, Sort::Unknown)
                }
                ParamKind::Table(mode) => {
                    let place = self.table_param(index, param, *mode);
                    self.named(place, Sort::Unknown)
                }
            };
        }
    }

    fn named(&mut self, place: PlaceId, sort: Sort) -> Binding {
        self.named_places.push(place);
        let offset = self.ir.i64(0);
        Binding::Fixed(self.cell(Kind::Address { place, offset }, Hint::of(sort)))
    }

    fn bind_data_words(&mut self, scope: Scope) -> Step {
        let entries = (0..).map(EntryId).zip(self.dictionary.entries());
        for (id, entry) in entries.filter(|(_, entry)| entry.serves(scope)) {
            self.word = entry.span;
            self.bindings[id.index()] = match entry.entity {
                Entity::Computed => Binding::Pending { variable: None },
                Entity::Value { first: None, .. } => {
                    let zero = self.number(0);
                    Binding::Pending {
                        variable: Some(self.add_variable(zero)),
                    }
                }
                Entity::Value {
                    first: Some(first), ..
                } => {
                    self.literal(first)?;
                    let cell = self.pop();
                    Binding::Variable(self.add_variable(cell))
                }
                Entity::Variable { is_float } => {
                    let element = if is_float { Element::F64 } else { Element::I64 };
                    let place =
                        self.add_array(Array::local(&entry.name, Space::Private, element, 8, 8));
                    self.named(place, Sort::Variable)
                }
                _ => continue,
            };
        }
        match i64::from(self.kernel.space_bytes(Space::Private)) > limits::PRIVATE_BYTES {
            true => Err(self.limit(
                format!(
                    "variables take private memory past the limit of {} bytes",
                    limits::PRIVATE_BYTES
                ),
                "make the `\\! private` arrays smaller",
            )),
            false => Ok(()),
        }
    }

    pub fn slot_value(&mut self, slot: Slot) -> Value {
        let position = match slot {
            Slot::Param(index) => index as usize,
            _ => self
                .kernel
                .signature
                .slots()
                .iter()
                .position(|&each| each == slot)
                .expect("the slot exists"),
        };
        self.ir
            .input(Input::Slot(position as u32), self.kernel.slot_type(slot))
    }

    /// Where a `reduce` parameter's private value starts.
    fn identity(&mut self, op: ReduceOp, element: Element) -> Cell {
        if element.is_float() {
            let value = self.ir.float(self.float, op.float_identity());
            return self.result(value, Sort::Float);
        }
        self.number(op.integer_identity(element))
    }

    fn contribute(&mut self) {
        let declarations = self.declarations;
        for (index, param, id) in declarations.each_param() {
            if let (ParamKind::Reduce(_), Binding::Variable(position)) =
                (&param.kind, self.bindings[id.index()])
            {
                let value = self.element_value(self.state.variables[position], param.element);
                self.emit(Op::Contribute(index), vec![value]);
            }
        }
    }
}
