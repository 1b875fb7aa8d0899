//! Calls of words that are given as PTX.
//!
//! The Forth body is lowered once, on its own, so that the optimiser sees one instruction. On
//! constants it is inlined instead, and folds.

use warpforth_abi::Element;

use super::frames::Frame;
use crate::declare::Declarations;
use crate::diagnostic::{Diagnostic, count};
use crate::ir::{Def, Exit, Function, InlinePtx, Op, PtxId, Register, Template, Value};
use crate::limits;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::control::Control;
use crate::lower::fuel::Work;
use crate::lower::input::{Input, Purpose};
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::options::Math;
use crate::source::Span;
use crate::words::Operand;

impl<'a> Lowerer<'a> {
    pub(super) fn call_ptx(&mut self, template: &Template, frame: Frame<'a>, site: Span) -> Step {
        let (inputs, outputs) = (template.inputs(), template.outputs());
        self.need(inputs.len(), None)?;
        let cells = self.state.pop_many(inputs.len());
        if template.is_collective {
            self.expect_grid()?;
        }
        let is_constant = |&cell: &Cell| self.code.constant(cell).is_some();
        let folds = !template.is_collective && cells.iter().all(is_constant);
        let results = if cells.iter().any(Cell::is_poison) {
            None
        } else if folds || self.input.is_alone() {
            let args = self.register_values(&cells, inputs);
            self.inline_forth_body(template, frame, &args, site)?
        } else if let Some(id) = self.ptx_id(template, &frame, site)? {
            let args = self.register_values(&cells, inputs);
            let is_collective = template.is_collective;
            let types = Register::types(outputs);
            self.code.count_ptx(id);
            Some((self.code.ir).effect(Op::Ptx { id, is_collective }, args, &types))
        } else {
            None
        };
        match results {
            Some(results) => self.push_registers(&results, outputs),
            None => outputs.iter().try_for_each(|_| self.push(self.poison())),
        }
    }

    fn register_values(&mut self, cells: &[Cell], registers: &[Register]) -> Vec<Value> {
        let value = |(&cell, &register): (&Cell, &Register)| match register {
            Register::Scalar(element) => {
                let wanted = match element {
                    Element::I32 => Operand::Integer,
                    _ if element.is_float() => Operand::Float,
                    _ => Operand::Any,
                };
                self.lint(|check| check.operand(cell, wanted));
                self.code.element_value(cell, element)
            }
            Register::Pair(element) => {
                self.lint(|check| check.packed(cell, element));
                self.code.value(cell, register.ty())
            }
            Register::Predicate | Register::Short => {
                self.lint(|check| check.operand(cell, Operand::Flag));
                self.code.value(cell, register.ty())
            }
        };
        cells.iter().zip(registers).map(value).collect()
    }

    fn push_registers(&mut self, values: &[Value], registers: &[Register]) -> Step {
        for (&value, &register) in values.iter().zip(registers) {
            let cell = match register {
                Register::Scalar(element) => self.element_cell(value, element),
                Register::Pair(element) => self.cell(Kind::Value(value), Sort::Packed(element)),
                Register::Predicate | Register::Short => {
                    self.cell(Kind::Value(value), Sort::Integer)
                }
            };
            self.push(cell)?;
        }
        Ok(())
    }

    /// The outputs, unless an error hides them or the body never ends.
    fn inline_forth_body(
        &mut self,
        template: &Template,
        frame: Frame<'a>,
        args: &[Value],
        site: Span,
    ) -> Step<Option<Vec<Value>>> {
        let (span, outputs) = (self.span_of_ptx(&frame), template.outputs());
        let (base, epoch) = (self.state.stack.len(), self.state.epoch);
        self.push_registers(args, template.inputs())?;
        // The body stands for the PTX, which no `math` or `IN-F32` around it changes.
        let outer = (
            self.calls.math.replace(Math::Strict),
            std::mem::take(&mut self.calls.in_f32),
        );
        let inlined = self.inline(frame, site);
        (self.calls.math, self.calls.in_f32) = outer;
        inlined?;
        if self.control.exit.is_some() || self.state.epoch != epoch {
            self.state.stack.truncate(base.min(self.state.stack.len()));
            return Ok(None);
        }
        if self.state.stack.len() != base + outputs.len() {
            return Err(wrong_depth(template, span));
        }
        let cells = self.state.pop_many(outputs.len());
        let is_whole = !cells.iter().any(Cell::is_poison);
        Ok(is_whole.then(|| self.register_values(&cells, outputs)))
    }

    /// `None` if its Forth body has errors, which are reported.
    fn ptx_id(
        &mut self,
        template: &Template,
        frame: &Frame<'a>,
        site: Span,
    ) -> Step<Option<PtxId>> {
        let key = (std::ptr::from_ref(template).addr(), self.code.float_type());
        if let Some(&id) = self.code.ptx_ids.get(&key) {
            return Ok(Some(id));
        }
        let Some(fallback) = self.lower_forth_body(template, frame, site)? else {
            return Ok(None);
        };
        let (template, table) = (template.clone(), &mut self.code.kernel.inline_ptx);
        let id = PtxId(table.len() as u32);
        table.push(InlinePtx { template, fallback });
        self.code.ptx_ids.insert(key, id);
        Ok(Some(id))
    }

    fn lower_forth_body(
        &mut self,
        template: &Template,
        frame: &Frame<'a>,
        site: Span,
    ) -> Step<Option<Function>> {
        let declarations = Declarations::of_a_word_in(self.input.declarations);
        let input = Input {
            declarations: &declarations,
            purpose: Purpose::Constant,
            keeps_names: false,
            ..self.input
        };
        let done = Work {
            steps: self.fuel.burnt,
            operations: self.code.operations(),
        };
        let mut alone = Lowerer::new(input, self.fuel.budget.less(done));
        // Unlike those of a constant, its loops may be left for run time.
        alone.control = Control::new(false);
        alone.code.float = self.code.float;
        alone.calls.move_to(self.calls.word);
        alone.calls.enter_outermost(frame.body);
        let own_frame = Frame {
            is_prelude: frame.is_prelude,
            is_checked: frame.is_checked,
            ..alone.calls.new_frame(frame.body)
        };
        let params = alone.code.ir.begin(&Register::types(template.inputs()));
        let results = alone.inline_forth_body(template, own_frame, &params, site);

        self.fuel.burnt += alone.fuel.burnt + limits::STEPS_PER_STRUCTURE as u64;
        let has_failed = alone.reporter.has_errors();
        for diagnostic in alone.reporter.finish() {
            if !self.input.is_guessing() {
                self.reporter.add(diagnostic, None);
            }
        }
        let span = self.span_of_ptx(frame);
        let results = match results {
            Ok(_) | Err(Stop::Error(_)) if has_failed => return Ok(None),
            Ok(Some(results)) => results,
            Ok(None) if alone.control.exit.is_none() => return Ok(None),
            Ok(None) | Err(Stop::NeedsKernel) => return Err(not_alone(span)),
            Err(Stop::NeedsMore) => return Err(wrong_depth(template, span)),
            Err(stop) => return Err(stop),
        };
        let mut body = alone.code.ir.end(Exit::yielding(results));
        alone.control.patch_breaks(&mut body);
        // The PTX cannot fault, so neither does what stands in for it.
        body.retain(&|inst| !matches!(inst.op, Op::Check(_)));
        let mut fallback = alone.code.ir.finish(Exit::default());
        fallback.body = body;
        match only_computes(&fallback, template.is_collective) {
            true => Ok(Some(fallback)),
            false => Err(not_alone(span)),
        }
    }

    fn span_of_ptx(&self, frame: &Frame) -> Span {
        match &frame.body.ptx {
            Some((_, span)) if !frame.is_prelude => *span,
            _ => self.calls.word,
        }
    }
}

fn only_computes(function: &Function, is_collective: bool) -> bool {
    let has_input = (function.values()).any(|value| matches!(function.def(value), Def::Input(_)));
    let does_more = function.body.any(&mut |inst| match inst.op {
        Op::Pure(_) | Op::If | Op::Block(_) | Op::Loop(..) | Op::Do(..) => false,
        Op::Shuffle(_) | Op::Vote(_) => !is_collective,
        _ => true,
    });
    !has_input && !does_more
}

fn not_alone(span: Span) -> Stop {
    let message = "the Forth after this PTX must only compute its outputs from its inputs";
    Diagnostic::error(span, message)
        .help("as the PTX, it cannot use memory, parameters or the thread's position")
        .into()
}

fn wrong_depth(template: &Template, span: Span) -> Stop {
    let message = format!(
        "this PTX takes {} and leaves {}, but the Forth after it does not",
        count(template.inputs().len(), "cell"),
        template.outputs().len()
    );
    Diagnostic::error(span, message)
        .help("the rest of the definition must do the same, for devices that lack the PTX")
        .into()
}
