//! What happens before and after a kernel's body.

use warpforth_abi::{DataType, Element, Extent, ParamKind, ReduceOp, Slot};

use super::calls::{Binding, Names};
use super::cell::{Address, Cell, Kind, ProvenanceId, Sort};
use super::emit::{Handle, Ring};
use super::lowerer::{Lowerer, Step, Stop};
use crate::diagnostic::Diagnostic;
use crate::ir::{Array, ArrayId, Compare, HopperOp, Op, Space};
use crate::limits;
use crate::source::Span;
use crate::syntax::{Body, Entity, EntryId, Label, Program, Scope, Scratch};

impl<'a> Lowerer<'a> {
    /// Runs a kernel, and gives the word that made the last number that its body leaves unused.
    pub fn kernel(&mut self, program: &'a Program, index: usize) -> Step<Option<Span>> {
        let (text, declarations) = (&program.kernels[index], self.input.declarations);
        let kernel = &mut self.code.kernel;
        kernel.signature = declarations.signature.clone();
        kernel.target = declarations.target;
        kernel.min_blocks = declarations.min_blocks;
        kernel.is_persistent = declarations.is_persistent;
        kernel.cluster = declarations.cluster;
        kernel.maps = declarations
            .maps
            .iter()
            .map(|each| each.map.clone())
            .collect();
        kernel.files = self
            .input
            .sources
            .iter()
            .map(|source| source.name().to_owned())
            .collect();
        self.calls.move_to(text.name_span);
        self.calls.enter_outermost(&text.body);
        self.locate();

        self.names = Names::new(vec![false; self.input.dictionary.entries().len()]);
        if declarations.has_dynamic_stack {
            self.declare_dynamic_stack();
        }
        self.bind_arguments();
        for local in &declarations.arrays {
            let provenance = self.code.local_array(local);
            self.names[local.entry] = self.named(provenance, Sort::Unknown);
        }

        let rings = self.bind_maps_and_rings();

        let mut leftover = None;
        self.block(Label::EXIT, |this| {
            // Inside the block, so that no `EXIT` passes the `VALUE`s on.
            this.bind_data_words(Scope::Kernel(index as u32))?;
            this.outermost(&program.prologue)?;
            leftover = this.outermost(&text.body)?;
            Ok(())
        })?;
        if self.control.exit.is_none() {
            self.contribute();
            rings
                .into_iter()
                .for_each(|ring| self.code.drain_ring(ring));
            if self.code.stores_tiles {
                self.code.hopper(HopperOp::AwaitStores(0), Vec::new());
            }
            // No block may end while another can still arrive at its barriers.
            if declarations.cluster.is_some() {
                self.code.meet_cluster();
            }
        }
        Ok(leftover)
    }

    fn bind_maps_and_rings(&mut self) -> Vec<Ring> {
        let declarations = self.input.declarations;
        let rings = self.code.start_rings(&declarations.rings);
        let arrays = &self.code.kernel.arrays;
        let maps = (0..).zip(&declarations.maps).map(|(index, declared)| {
            let array = arrays
                .iter()
                .position(|array| array.param == Some(declared.map.param));
            let array = ArrayId(array.expect("a map is of an array parameter") as u32);
            (declared.entry, Handle::Map(index, array))
        });
        let entries = declarations.rings.iter().map(|declared| declared.entry);
        let handles: Vec<_> = maps
            .chain(entries.zip(rings.iter().copied().map(Handle::Ring)))
            .collect();
        for (entry, handle) in handles {
            let start = self
                .code
                .add_handle(&self.input.dictionary.entry(entry).name, handle);
            self.names[entry] = Binding::Fixed(self.cell(Kind::Address(start), Sort::Unknown));
        }
        rings
    }

    fn outermost(&mut self, body: &'a Body) -> Step<Option<Span>> {
        if self.control.exit.is_some() {
            return Ok(None);
        }
        self.calls.enter_outermost(body);
        self.inside(|this| this.nodes(&body.nodes))?;
        let left = self.state.stack.split_off(0);
        self.state.returns.clear();
        let number = left
            .iter()
            .rfind(|cell| matches!(cell.kind, Kind::Value(_)));
        Ok(number.map(|cell| cell.origin))
    }

    fn bind_arguments(&mut self) {
        let declarations = self.input.declarations;
        for (index, &id) in declarations.bound.iter().enumerate() {
            let value = self.code.slot_value(Slot::Bound(index as u32));
            self.names[id] = Binding::Fixed(self.cell(Kind::Value(value), Sort::Integer));
        }
        for (index, param, id) in declarations.each_param() {
            self.calls.word = self.input.dictionary.entry(id).span;
            self.names[id] = match &param.kind {
                ParamKind::Scalar if param.ty.as_struct().is_some() => {
                    let provenance = self.code.struct_param(index, param);
                    self.named(provenance, Sort::Unknown)
                }
                ParamKind::Scalar if param.ty == DataType::Bool => {
                    let byte = self.code.slot_value(Slot::Param(index));
                    let flag = self.code.ir.compare_with(Compare::Ne, byte, 0);
                    let cell = self.cell(Kind::Value(flag), Sort::Integer);
                    Binding::Variable(self.state.add_variable(cell))
                }
                ParamKind::Scalar => {
                    let value = self.code.slot_value(Slot::Param(index));
                    let mut cell = self.element_cell(value, param.element());
                    // The runtime has checked that a size is far from the sign bit.
                    if declarations.used_in_extents.contains(&id) {
                        cell.sort = Sort::Integer;
                    }
                    Binding::Variable(self.state.add_variable(cell))
                }
                ParamKind::Reduce(op) => {
                    let cell = self.identity(*op, param.element());
                    Binding::Variable(self.state.add_variable(cell))
                }
                ParamKind::Array { .. } => {
                    let provenance = self.code.array_param(index, param);
                    self.named(provenance, Sort::Unknown)
                }
                ParamKind::Table(mode) => {
                    let provenance = self.code.table_param(index, param, *mode);
                    self.named(provenance, Sort::Unknown)
                }
            };
        }
    }

    /// Where a `reduce` parameter's private value starts.
    pub fn identity(&mut self, op: ReduceOp, element: Element) -> Cell {
        let value = match element.is_float() {
            true => self.code.ir.float(self.code.float, op.float_identity()),
            false => self.code.ir.i64(op.integer_identity(element)),
        };
        self.cell(Kind::Value(value), Sort::of(element))
    }

    fn named(&mut self, provenance: ProvenanceId, sort: Sort) -> Binding {
        self.code.named_arrays.push(provenance);
        let start = Address::new(provenance, self.code.ir.i64(0));
        Binding::Fixed(self.cell(Kind::Address(start), sort))
    }

    fn bind_data_words(&mut self, scope: Scope) -> Step {
        let entries = (0..).map(EntryId).zip(self.input.dictionary.entries());
        for (id, entry) in entries.filter(|(_, entry)| entry.serves(scope)) {
            self.calls.word = entry.span;
            self.names[id] = match entry.entity {
                Entity::Computed | Entity::Allotted { .. } => Binding::Pending { variable: None },
                Entity::Value { first: None, .. } => {
                    let zero = self.number(0);
                    Binding::Pending {
                        variable: Some(self.state.add_variable(zero)),
                    }
                }
                Entity::Value {
                    first: Some(first), ..
                } => {
                    self.literal(first)?;
                    let cell = self.state.pop();
                    Binding::Variable(self.state.add_variable(cell))
                }
                Entity::Variable { is_float: true } => {
                    let provenance = self.private_array(&entry.name, Element::F64, 8)?;
                    self.named(provenance, Sort::Variable)
                }
                Entity::Variable { is_float: false } => {
                    let provenance = self.private_array(&entry.name, Element::I64, 8)?;
                    let position = self
                        .state
                        .add_variable(self.cell(Kind::Contents, Sort::Zero));
                    let array = self.code.provenance(provenance).class.array;
                    self.names
                        .contents
                        .extend(array.map(|array| (array, position)));
                    self.named(provenance, Sort::Variable)
                }
                _ => continue,
            };
        }
        Ok(())
    }

    /// Makes the array of `CREATE name … ALLOT`, in whole cells.
    pub fn allot(&mut self, name: &str, bytes: i64) -> Step<Binding> {
        self.locate();
        let bytes = bytes.saturating_add(7) & !7;
        let provenance = self.private_array(name, Element::I64, bytes)?;
        Ok(self.named(provenance, Sort::Unknown))
    }

    /// Pushes a word's own array, zeroed. Its calls share one, unless they are open at one time.
    pub fn scratch(&mut self, array: &Scratch) -> Step {
        if self.input.is_alone() {
            return Err(Stop::NeedsKernel);
        }
        self.locate();
        let (frames, body) = (&self.calls.frames, self.calls.frame().body);
        self.fuel.burn_for_scan(frames.len());
        let open = frames.iter().filter(|frame| std::ptr::eq(frame.body, body));
        let key = (array.name, open.count());
        let provenance = match self.code.scratch_arrays.get(&key) {
            Some(&provenance) => {
                let id = self
                    .code
                    .provenance(provenance)
                    .class
                    .array
                    .expect("it is one array");
                self.code.emit(Op::Clear(id), Vec::new());
                provenance
            }
            None => {
                let provenance =
                    self.shaped_array(self.input.text(array.name), &array.ty, &array.extents)?;
                self.code.scratch_arrays.insert(key, provenance);
                self.code.named_arrays.push(provenance);
                provenance
            }
        };
        let start = Address::new(provenance, self.code.ir.i64(0));
        self.push(self.cell(Kind::Address(start), Sort::Unknown))
    }

    fn private_array(&mut self, name: &str, element: Element, bytes: i64) -> Step<ProvenanceId> {
        self.shaped_array(name, &element.into(), &[bytes / i64::from(element.size())])
    }

    fn shaped_array(&mut self, name: &str, ty: &DataType, extents: &[i64]) -> Step<ProvenanceId> {
        let bytes = extents
            .iter()
            .copied()
            .fold(ty.size().into(), i64::saturating_mul);
        let align = ty.align().max(if bytes > 8 { 16 } else { 8 });
        let start = self.code.kernel.next_offset(Space::Private, align);
        if bytes > limits::PRIVATE_BYTES - i64::from(start) {
            let message = format!(
                "this takes private memory past the limit of {} bytes",
                limits::PRIVATE_BYTES
            );
            let error = Diagnostic::error(self.calls.word, message);
            return Err(self.limit(error.help("make the private arrays smaller")));
        }
        let array = Array::local(name, Space::Private, Element::U8, bytes as u32, align);
        let extents: Vec<Extent> = extents.iter().copied().map(Extent::Number).collect();
        Ok(self.code.fixed_array(array.holding(ty), ty, &extents))
    }

    fn contribute(&mut self) {
        for (index, param, id) in self.input.declarations.each_param() {
            if let (ParamKind::Reduce(_), Binding::Variable(position)) =
                (&param.kind, self.names[id])
            {
                let value = self
                    .code
                    .element_value(self.state.variables[position], param.element());
                self.code.emit(Op::Contribute(index), vec![value]);
            }
        }
    }
}
