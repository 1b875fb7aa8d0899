//! Runs code outside any kernel, so that the parser can know the value of a constant.

use super::cell::Sort;
use super::fuel::Work;
use super::input::{Input, Purpose};
use super::lowerer::{Lowerer, Stop};
use crate::declare::Declarations;
use crate::diagnostic::Diagnostic;
use crate::ir::{Exit, Type};
use crate::limits;
use crate::source::Source;
use crate::syntax::{Body, Dictionary, Literal, Node};

/// What some code does when it is run on an empty stack, outside any kernel.
pub(crate) enum Evaluation {
    Leaves(Vec<Literal>),
    /// It takes cells that earlier code must give.
    NeedsMore,
    /// It needs a kernel, or has an error that lowering one will report.
    NotConstant,
    PastLimit(Diagnostic),
}

/// Runs some of a body's nodes. Kernels of both float widths may use the result, so code that
/// touches a float is run for each.
pub(crate) fn evaluate(
    dictionary: &Dictionary,
    sources: &[Source],
    body: &Body,
    nodes: &[Node],
    steps_left: &mut u64,
) -> Evaluation {
    let declarations = Declarations::default();
    let input = Input {
        dictionary,
        declarations: &declarations,
        sources,
        purpose: Purpose::Constant,
        keeps_names: false,
    };
    let mut run = |float: Type| {
        let mut lowerer = Lowerer::new(
            input,
            Work {
                steps: *steps_left,
                ..Work::KERNEL
            },
        );
        lowerer.code.float = float;
        lowerer.fuel.burn(limits::STEPS_PER_STRUCTURE);
        let result = lowerer.evaluate_alone(body, nodes);
        *steps_left = steps_left.saturating_sub(lowerer.fuel.burnt);
        match result {
            Ok(cells) => Ok((cells, lowerer.code.has_used_floats)),
            Err(Stop::NeedsMore) => Err(Evaluation::NeedsMore),
            Err(Stop::Limit(error)) => Err(Evaluation::PastLimit(*error)),
            Err(Stop::Error(_) | Stop::NeedsKernel) => Err(Evaluation::NotConstant),
        }
    };
    let both = run(Type::F64).and_then(|(wide, has_used_floats)| match has_used_floats {
        true => Ok((wide, run(Type::F32)?.0)),
        false => Ok((wide.clone(), wide)),
    });
    match both {
        Ok((wide, narrow)) if wide.len() == narrow.len() => {
            let literals: Option<Vec<Literal>> =
                wide.into_iter().zip(narrow).map(literal).collect();
            literals.map_or(Evaluation::NotConstant, Evaluation::Leaves)
        }
        Ok(_) => Evaluation::NotConstant,
        Err(evaluation) => evaluation,
    }
}

/// The literal for a constant's bits at each width.
fn literal(((wide, sort), (narrow, _)): ((u64, Sort), (u64, Sort))) -> Option<Literal> {
    match sort {
        Sort::Float => {
            let single = f32::from_bits(narrow.try_into().ok()?);
            Some(Literal::Float {
                double: f64::from_bits(wide),
                single,
            })
        }
        _ if wide != narrow => None,
        Sort::Integer | Sort::Zero => Some(Literal::Integer(wide as i64)),
        // A literal could not say what it holds, so the kernel computes it.
        Sort::Packed(_) => None,
        _ => Some(Literal::Bits(wide as i64)),
    }
}

impl<'a> Lowerer<'a> {
    /// The bits and the sort of each cell that the nodes leave, if that is all that they do.
    fn evaluate_alone(
        &mut self,
        body: &'a Body,
        nodes: &'a [Node],
    ) -> Result<Vec<(u64, Sort)>, Stop> {
        self.calls.enter_outermost(body);
        self.nodes(nodes)?;
        let cells = self.state.stack.above(0);
        let constants = cells
            .iter()
            .map(|&cell| Some((self.code.constant(cell)? as u64, cell.sort)));
        let constants: Option<Vec<_>> = constants.collect();

        let has_error = self.reporter.has_errors();
        let is_pure =
            self.code.ir.end(Exit::default()).insts.is_empty() && self.state.returns.is_empty();
        constants
            .filter(|_| is_pure && !has_error && !self.state.is_lost)
            .ok_or(Stop::NeedsKernel)
    }
}
