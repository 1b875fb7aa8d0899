//! The operations that a pass sees, drawn from the syntax tree or from the IR.

use std::collections::BTreeSet;

use super::{Operation, OperationKind};
use crate::diagnostic::Report;
use crate::ir::{self, Function, Kernel, Loc, Region};
use crate::pipeline::Finished;
use crate::source::Span;
use crate::syntax::{Entity, EntryId, KernelText, Meaning, Node, Op, Program};

/// The words of a kernel's body, then those of each definition that it reaches, once.
pub(crate) fn as_written(
    program: &Program,
    kernel: &KernelText,
    report: &Report,
) -> Vec<Operation> {
    let mut walk = Walk {
        program,
        report,
        definition: None,
        reached: BTreeSet::new(),
        operations: Vec::new(),
    };
    walk.nodes(&kernel.body.nodes, 0);
    // A definition reaches only earlier ones, so none comes up again.
    while let Some(id) = walk.reached.pop_last() {
        let entry = program.dictionary.entry(id);
        if let Entity::Colon(body) = &entry.entity {
            walk.definition = Some(&entry.name);
            walk.nodes(&body.nodes, 0);
        }
    }
    walk.operations
}

struct Walk<'a> {
    program: &'a Program,
    report: &'a Report,
    definition: Option<&'a str>,
    reached: BTreeSet<EntryId>,
    operations: Vec<Operation>,
}

impl Walk<'_> {
    fn nodes(&mut self, nodes: &[Node], loops: usize) {
        for node in nodes {
            let (kind, inner, loops_inside): (_, [&[Node]; 2], _) = match &node.op {
                Op::If(arms) => (
                    Some(OperationKind::Branch),
                    [&arms.then, &arms.otherwise],
                    loops,
                ),
                Op::Do(counted) => (Some(OperationKind::Loop), [&counted.body, &[]], loops + 1),
                Op::Loop(_, body) => (Some(OperationKind::Loop), [body, &[]], loops + 1),
                Op::Block(_, body) | Op::Evaluate(body) => (None, [body, &[]], loops),
                Op::Quotation(body) => (None, [&body.nodes, &[]], loops),
                Op::Tick(target) => {
                    self.reach(target);
                    continue;
                }
                _ => (self.reach(node), [&[], &[]], loops),
            };
            let operation = kind
                .map(|kind| Operation::new(kind, node.span, self.definition, loops, self.report));
            self.operations.extend(operation);
            inner
                .into_iter()
                .for_each(|nodes| self.nodes(nodes, loops_inside));
        }
    }

    /// Notes any definition that a word names, and gives its kind.
    fn reach(&mut self, node: &Node) -> Option<OperationKind> {
        let Op::Name(name) = node.op else {
            return matches!(node.op, Op::Local(_)).then_some(OperationKind::Name);
        };
        Some(match self.program.dictionary.resolve(name) {
            Meaning::Builtin(_) => OperationKind::Builtin,
            Meaning::Number(_) => OperationKind::Number,
            Meaning::Unknown => OperationKind::Name,
            Meaning::Entry(id) => {
                self.reached.insert(id);
                OperationKind::Name
            }
        })
    }
}

/// The instructions that a word of the source is behind.
pub(crate) fn in_function(kernel: &Kernel, function: &Function, report: &Report) -> Vec<Operation> {
    fn collect(region: &Region, loops: usize, add: &mut impl FnMut(OperationKind, Loc, usize)) {
        for inst in &region.insts {
            if let Some(kind) = kind_of(inst.op).filter(|_| inst.loc != Loc::default()) {
                add(kind, inst.loc, loops);
            }
            for inner in &inst.regions {
                collect(inner, loops + usize::from(inst.op.is_loop()), add);
            }
        }
    }
    let mut operations = Vec::new();
    collect(&function.body, 0, &mut |kind, loc, loops| {
        let location = kernel.location(loc);
        let span = Span {
            file: location.file,
            start: location.bytes.start,
            end: location.bytes.end,
        };
        operations.push(Operation::new(
            kind,
            span,
            location.definition.map(|name| kernel.text(name)),
            loops,
            report,
        ));
    });
    operations
}

/// Those of the entry that a safe launch prefers.
pub(crate) fn when_finished(finished: &Finished, report: &Report) -> Vec<Operation> {
    let preferred = finished.info.entries.iter().position(|entry| entry.safe);
    in_function(
        &finished.kernel,
        &finished.functions[preferred.unwrap_or(0)],
        report,
    )
}

fn kind_of(op: ir::Op) -> Option<OperationKind> {
    use ir::Op::*;
    Some(match op {
        Pure(_)
        | Ptx {
            is_collective: false,
            ..
        } => OperationKind::Arithmetic,
        If => OperationKind::Branch,
        Loop(..) | Do(..) => OperationKind::Loop,
        Load(_) => OperationKind::Load,
        Store(_) => OperationKind::Store,
        Atomic(..) => OperationKind::Atomic,
        Check(_) => OperationKind::Check,
        Barrier | WarpBarrier | Fence(_) => OperationKind::Barrier,
        Shuffle(_) | Vote(_) | Ptx { .. } => OperationKind::Warp,
        Matrix(_) | Hopper(_) => OperationKind::Tensor,
        Print(_) => OperationKind::Print,
        Block(_) | Clear(_) | Contribute(_) => return None,
    })
}
