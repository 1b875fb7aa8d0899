//! Checks the stack and makes IR, in one walk.
//!
//! Every word is run on a stack of compile-time [cells](cell::Cell), each standing for an SSA value.
//! So a shuffle costs nothing, a call is inlined, and a constant flag picks its arm. Where paths
//! meet, the cells that differ become results of the structure that holds them.
//!
//! An error does not end the walk. The cells that it spoils become poison, about which nothing more
//! is said, and the IR is thrown away.
//!
//! The [`Lowerer`] does the walk, and each of its parts keeps one kind of state.
//!
//! | Module | Its type | Job |
//! |---|---|---|
//! | `stack` | `State` | The cells of one path. |
//! | `calls` | `CallStack`, `Names` | Inlining, locals and tokens; what declared names stand for. |
//! | `control` | `Control` | Branches, blocks and loops, and their joins. |
//! | `primitives` | | The `CODE` words of the prelude. |
//! | `emit` | `Emitter` | The IR: values, arrays and checked accesses. |
//! | `sorts` | `Mixtures` | Whether a cell is an integer or a float. |
//! | `check` | `Checker` | Finds and words the mistakes that need the stack. It changes nothing. |
//! | `asynchronous` | | Completes Hopper's operations in the finished IR. |
//! | `audit` | `Audit` | Finds those that show in the finished IR. |
//! | `report`, `fuel` | `Reporter`, `Fuel` | The diagnostics so far, and the work. |

mod asynchronous;
mod audit;
mod calls;
mod cell;
mod check;
mod control;
mod emit;
mod entry;
mod evaluate;
mod fuel;
mod input;
mod listing;
mod lowerer;
mod primitives;
mod proxies;
mod report;
mod sorts;
mod stack;
mod uncalled;

use crate::declare::Declarations;
use crate::diagnostic::{Diagnostic, Lint};
use crate::ir::{self, Function};
use crate::options::{DebugInfo, Options};
use crate::source::Source;
use crate::syntax::Program;
use audit::Audit;
use input::{Input, Purpose};
use lowerer::{Lowerer, Stop};

pub(crate) use evaluate::{Evaluation, evaluate};
pub(crate) use fuel::Work;
pub(crate) use listing::StackListing;
pub(crate) use uncalled::check_uncalled;

/// What lowering one kernel gives.
#[derive(Default)]
pub(crate) struct Lowered {
    /// The IR; it means nothing if there is an error.
    pub kernel: ir::Kernel,
    pub body: Function,
    pub diagnostics: Vec<Diagnostic>,
    /// For each entry of the dictionary, whether the kernel runs it.
    pub is_called: Vec<bool>,
    /// Whether a limit ended the walk.
    pub is_past_limit: bool,
    pub work: Work,
}

/// One kernel of a program, and what it is lowered with.
pub(crate) struct Unit<'a> {
    pub program: &'a Program,
    pub index: usize,
    pub declarations: &'a Declarations,
    pub sources: &'a [Source],
    pub options: &'a Options,
    /// What earlier kernels have left of the work that a file may take.
    pub budget: Work,
}

pub(crate) fn lower(unit: &Unit, mut listing: Option<&mut StackListing>) -> Lowered {
    let first = attempt(unit, unit.declarations, listing.as_deref_mut());
    let cause = first
        .diagnostics
        .iter()
        .find(|each| each.needs_dynamic_stack);
    let Some(cause) = cause.filter(|_| unit.options.dynamic_stack_fallback) else {
        return first;
    };
    let mut declarations = unit.declarations.clone();
    declarations.has_dynamic_stack = true;
    let mut second = attempt(unit, &declarations, listing);
    second.work.steps += first.work.steps;
    if let Some(span) = cause
        .span()
        .filter(|_| !declarations.allows(Lint::DynamicStack.name()))
    {
        let message = format!(
            "{}, so the stack is kept in memory, which is slow",
            cause.message
        );
        let warning = Diagnostic::warning(Lint::DynamicStack, span, message);
        second
            .diagnostics
            .push(warning.help("balance the stack, or declare `\\! stack dynamic`"));
    }
    second
}

fn attempt(
    unit: &Unit,
    declarations: &Declarations,
    listing: Option<&mut StackListing>,
) -> Lowered {
    let input = Input {
        dictionary: &unit.program.dictionary,
        declarations,
        sources: unit.sources,
        purpose: Purpose::Kernel,
        keeps_names: unit.options.debug_info == DebugInfo::Full,
    };
    let mut lowerer = Lowerer::new(input, unit.budget.for_kernel());
    lowerer.listing = listing;
    let result = lowerer.kernel(unit.program, unit.index);
    let Lowerer {
        code,
        names,
        mut control,
        mut reporter,
        fuel,
        ..
    } = lowerer;
    let work = Work {
        steps: fuel.burnt,
        operations: code.operations(),
    };

    let is_past_limit = result.is_err();
    let mut body = Function::default();
    let limit = match result {
        Ok(leftover) => {
            body = code.ir.finish(control.exit.take().unwrap_or_default());
            control.patch_breaks(&mut body.body);
            if !reporter.has_failed_since(0)
                && crate::hopper::is_needed(&code.kernel, &body)
                && let Err(error) = asynchronous::complete(&code.kernel, &mut body)
            {
                reporter.add(*error, None);
            }
            if !reporter.has_failed_since(0) {
                let audit = Audit {
                    input,
                    kernel: &code.kernel,
                    function: &body,
                };
                audit.run(&code.uniform, leftover, &mut reporter);
            }
            None
        }
        Err(Stop::Limit(error) | Stop::Error(error)) => Some(*error),
        Err(Stop::NeedsMore | Stop::NeedsKernel) => unreachable!("a kernel is not evaluated alone"),
    };
    Lowered {
        kernel: code.kernel,
        body,
        diagnostics: reporter.finish().into_iter().chain(limit).collect(),
        is_called: names.is_called,
        is_past_limit,
        work,
    }
}
