//! `TO`, `+TO` and `INTO`.

use warpforth_abi::{Element, Param, ParamKind, ReduceOp};

use super::Binding;
use super::frames::Slot;
use crate::diagnostic::{Diagnostic, quote};
use crate::ir::{Binary, Type};
use crate::legalize;
use crate::lower::cell::{Cell, Kind, Sort};
use crate::lower::lowerer::{Lowerer, Step, Stop};
use crate::syntax::{Assignment, Entity, Meaning, Node, Op};
use crate::words::Operand;

/// What a word can assign.
struct Variable<'a> {
    /// Among the state's variables.
    position: usize,
    /// What it is declared to hold.
    holds: Operand,
    param: Option<&'a Param>,
}

impl Variable<'_> {
    fn reduction(&self) -> Option<(ReduceOp, Element)> {
        let param = self.param?;
        match param.kind {
            ParamKind::Reduce(op) => Some((op, param.element())),
            _ => None,
        }
    }
}

impl<'a> Lowerer<'a> {
    pub fn assign(&mut self, target: &Node, how: Assignment) -> Step {
        self.locate();
        let given = self.take()?;
        let variable = match self.variable(target, how) {
            Ok(Some(variable)) => variable,
            Ok(None) => return Ok(()),
            Err(Stop::Error(error)) => {
                self.report(*error);
                return Ok(());
            }
            Err(stop) => return Err(stop),
        };
        let old = self.state.variables[variable.position];
        let name = if self.calls.in_prelude() {
            ""
        } else {
            self.input.text(target.span)
        };
        let fired = self.reporter.lints_fired;
        self.lint(|check| check.operand(given, variable.holds));
        let was_read = self.names.read.remove(&variable.position);

        let mut new = match (how, variable.reduction()) {
            _ if given.is_poison() => given,
            (Assignment::Combine, Some((op, element))) => self.combine(old, given, op, element)?,
            (Assignment::Add, reduction) => {
                self.lint(|check| check.sum_into(reduction?.0, name));
                self.sum(old, given, variable.holds)?
            }
            (_, Some((op, element))) if was_read => {
                if old.kind == self.identity(op, element).kind {
                    self.lint(|check| check.combination(old, given, op, name));
                }
                given
            }
            _ => given,
        };
        if self.reporter.lints_fired > fired {
            new.sort = Sort::Unknown;
        } else if variable
            .reduction()
            .is_some_and(|(_, element)| element == Element::U64)
        {
            new.sort = Sort::Unsigned;
        }
        self.name_value(new, name);
        self.state.variables[variable.position] = new;
        Ok(())
    }

    /// The variable that a word names, unless an error hides it.
    fn variable(&self, target: &Node, how: Assignment) -> Step<Option<Variable<'a>>> {
        const ASSIGNABLE: &str = "only a local, a `VALUE` or a scalar parameter can be";
        let (input, name) = (self.input, || quote(self.input.text(target.span)));
        let refuse = |help| {
            Diagnostic::error(target.span, format!("{} cannot be assigned", name())).help(help)
        };
        let variable = match target.op {
            _ if input.is_alone() && self.calls.is_outermost() => return Err(Stop::NeedsKernel),
            Op::Local(local) => match self.slot(local)? {
                Slot::Variable(position) => Variable {
                    position,
                    holds: Operand::Any,
                    param: None,
                },
                Slot::Fixed(_) => return Ok(None),
            },
            _ if input.is_alone() => return Err(Stop::NeedsKernel),
            Op::Name(symbol) => {
                let id = match input.dictionary.resolve(symbol) {
                    Meaning::Entry(id) => id,
                    Meaning::Unknown => return Ok(None),
                    _ => return Err(refuse(ASSIGNABLE).into()),
                };
                let param = input.declarations.param(id);
                match (self.names[id], &input.dictionary.entry(id).entity) {
                    (Binding::Variable(position), entity) => {
                        let holds = match (param, entity) {
                            (Some(param), _) if param.element().is_float() => Operand::Float,
                            (Some(_), _) => Operand::Integer,
                            (None, Entity::Value { is_float: true, .. }) => Operand::Float,
                            (None, _) => Operand::Any,
                        };
                        Variable {
                            position,
                            holds,
                            param,
                        }
                    }
                    (Binding::Pending { variable: Some(_) }, _) => {
                        return Err(self.used_too_early(id));
                    }
                    (Binding::None, Entity::Invalid | Entity::Argument) => return Ok(None),
                    (_, Entity::Variable { .. }) => {
                        return Err(
                            refuse("a `VARIABLE` is an address: store into it with `!`").into()
                        );
                    }
                    _ => return Err(refuse(ASSIGNABLE).into()),
                }
            }
            _ => return Ok(None),
        };
        if how == Assignment::Combine && variable.reduction().is_none() {
            let message = format!(
                "`INTO` needs a `reduce` parameter, and {} is not one",
                name()
            );
            return Err(Diagnostic::error(target.span, message)
                .help("set it with `TO`, or add to it with `+TO`")
                .into());
        }
        Ok(Some(variable))
    }

    /// Adds as the variable is declared or, failing that, as floats if either cell is one.
    fn sum(&mut self, old: Cell, more: Cell, declared: Operand) -> Step<Cell> {
        let is_float = |cell: Cell| {
            cell.sort == Sort::Float || self.code.type_of(cell).is_some_and(Type::is_float)
        };
        let operand = match declared {
            Operand::Any if is_float(old) || is_float(more) => Operand::Float,
            Operand::Any => Operand::Integer,
            _ => declared,
        };
        self.lint(|check| {
            check
                .operand(old, operand)
                .or_else(|| check.operand(more, operand))
        });
        self.state.stack.extend(&[old, more]);
        match operand {
            Operand::Float => self.float_arithmetic(Binary::FAdd)?,
            _ => self.add()?,
        }
        Ok(self.state.pop())
    }

    fn combine(&mut self, old: Cell, mut more: Cell, op: ReduceOp, element: Element) -> Step<Cell> {
        // A sum or a product can be cut to its type at the end, but the least of wider numbers is
        // not the least of the cut ones.
        if !element.is_float() && matches!(op, ReduceOp::Min | ReduceOp::Max) {
            let cut = self.code.element_value(more, element);
            more.kind = Kind::Value(self.code.widen_element(cut, element));
        }
        self.state.stack.extend(&[old, more]);
        match element.is_float() {
            true => self.float_arithmetic(legalize::operation(op, element))?,
            false => self.integer_binary(legalize::operation(op, element))?,
        }
        Ok(self.state.pop())
    }
}
