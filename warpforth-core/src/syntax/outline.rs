//! Writes the syntax tree out for reading.

use super::{Body, Directive, Entity, Node, Op, Program, Scope};
use crate::diagnostic::Report;

pub(crate) fn outline(program: &Program, report: &Report) -> String {
    let mut outline = Outline {
        program,
        report,
        text: String::new(),
    };
    outline.section(0, Scope::File, &program.directives);
    outline.nodes(0, &program.prologue.nodes, &program.prologue);
    for (index, kernel) in program.kernels.iter().enumerate() {
        outline.line(0, &format!("kernel {}", kernel.name));
        outline.section(1, Scope::Kernel(index as u32), &kernel.directives);
        outline.group(1, "body", &kernel.body.nodes, &kernel.body);
    }
    outline.text
}

struct Outline<'a> {
    program: &'a Program,
    report: &'a Report,
    text: String,
}

impl Outline<'_> {
    fn section(&mut self, depth: usize, scope: Scope, directives: &[Directive]) {
        for directive in directives {
            self.line(
                depth,
                self.report.text(directive.keyword.to(directive.arguments)),
            );
        }
        let entries = self.program.dictionary.entries().iter();
        for entry in entries.filter(|entry| entry.scope == scope && !entry.is_declared) {
            let name = &entry.name;
            match &entry.entity {
                Entity::Colon(body) => {
                    self.line(depth, &format!("definition {name}"));
                    if let Some((template, _)) = &body.ptx {
                        self.line(depth + 1, &format!("ptx {:?}", template.text));
                    }
                    self.nodes(depth + 1, &body.nodes, body)
                }
                Entity::Constant(value) => self.line(depth, &format!("constant {name} = {value}")),
                Entity::Computed => self.line(depth, &format!("constant {name}")),
                Entity::Value {
                    first: Some(value), ..
                } => self.line(depth, &format!("value {name} = {value}")),
                Entity::Value { .. } => self.line(depth, &format!("value {name}")),
                Entity::Variable { .. } | Entity::Allotted { .. } => {
                    self.line(depth, &format!("variable {name}"))
                }
                Entity::Type(_) | Entity::Field(_) | Entity::Argument | Entity::Invalid => {}
            }
        }
    }

    fn group(&mut self, depth: usize, title: &str, nodes: &[Node], body: &Body) {
        self.line(depth, title);
        self.nodes(depth + 1, nodes, body);
    }

    fn nodes(&mut self, depth: usize, nodes: &[Node], body: &Body) {
        for node in nodes {
            let word = self.report.text(node.span);
            match &node.op {
                Op::If(arms) => {
                    self.group(depth, "if", &arms.then, body);
                    if !arms.otherwise.is_empty() {
                        self.group(depth, "else", &arms.otherwise, body);
                    }
                }
                Op::Do(counted) => {
                    let unrolled = if counted.unrolled { "unrolled " } else { "" };
                    let closing = self.report.text(counted.closing);
                    let label = counted
                        .label
                        .map(|label| format!(" #{}", label.0))
                        .unwrap_or_default();
                    let title = format!("{unrolled}{word} … {closing}{label}");
                    self.group(depth, &title.to_lowercase(), &counted.body, body);
                }
                Op::Loop(label, nodes) => {
                    self.group(depth, &format!("loop #{}", label.0), nodes, body)
                }
                Op::Block(label, nodes) => {
                    self.group(depth, &format!("block #{}", label.0), nodes, body)
                }
                Op::Evaluate(nodes) => self.group(depth, "evaluate", nodes, body),
                Op::Quotation(inner) => self.group(depth, "quotation", &inner.nodes, inner),
                Op::Break(label) => self.line(depth, &format!("break #{}", label.0)),
                Op::Bind {
                    first,
                    taken,
                    zeroed,
                } => {
                    let locals = &body.locals[*first..first + taken + zeroed];
                    let names: Vec<&str> = locals.iter().map(|local| local.name.as_str()).collect();
                    self.line(depth, &format!("bind {}", names.join(" ")));
                }
                Op::Assign { target, .. } => {
                    self.line(depth, &format!("{word} {}", self.report.text(target.span)))
                }
                Op::Define(id) => self.line(
                    depth,
                    &format!("define {}", self.program.dictionary.entry(*id).name),
                ),
                Op::Local(_) => self.line(depth, &format!("local {word}")),
                Op::Builtin(builtin) => self.line(depth, builtin.name),
                Op::Literal(literal) => self.line(depth, &literal.to_string()),
                Op::Scratch(array) => self.line(
                    depth,
                    &format!("scratch {}{:?}", array.ty.name(), array.extents),
                ),
                Op::Print(text) => self.line(depth, &format!("print {text:?}")),
                Op::Abort(text) => self.line(depth, &format!("abort {text:?}")),
                Op::Name(_) | Op::Tick(_) | Op::Unloop | Op::Invalid => self.line(depth, word),
            }
        }
    }

    fn line(&mut self, depth: usize, text: &str) {
        self.text.extend([&"  ".repeat(depth), text, "\n"]);
    }
}
