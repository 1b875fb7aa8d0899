//! Builds the structures of control words.

use std::mem::take;

use super::code::{Form, Open};
use super::cursor::Cursor;
use super::{Parser, Role};
use crate::diagnostic::{Diagnostic, quote};
use crate::source::Span;
use crate::syntax::keyword::{Control, Keyword};
use crate::syntax::lexer::Token;
use crate::syntax::{Do, If, Label, Meaning, Node, Op, Start};
use crate::{limits, words};

impl Parser<'_> {
    pub fn control(&mut self, word: Control, token: Token, cursor: &mut Cursor) {
        let span = token.span;
        match word {
            Control::If => {
                let drops = self.take_conditional_dup();
                self.open(Form::If { then: None, drops }, span);
            }
            Control::Begin => self.open(Form::Begin { whiles: Vec::new() }, span),
            Control::Do(start) => self.open_do(start, false, span),
            Control::Unrolled => self.unrolled(token, cursor),
            Control::Case => self.open(Form::Case, span),
            Control::OpenBracket => self.open(Form::Bracket, span),
            Control::Leave | Control::Unloop => self.leave_or_unloop(word, token),
            Control::Exit => {
                self.code.body.exits = true;
                self.push(Op::Break(Label::EXIT), span);
            }
            Control::CloseBracket
                if self.code.role == Role::Quotation && self.code.open.is_empty() =>
            {
                self.invalid(Diagnostic::error(span, "a quotation ends with `;]`"));
                self.close_quotation(token);
            }
            _ if self.find_opener(word, token) => self.continue_structure(word, span),
            _ => {}
        }
    }

    /// Acts on a word that the innermost structure accepts.
    fn continue_structure(&mut self, word: Control, span: Span) {
        match word {
            Control::Else | Control::EndOf => self.start_second_arm(span),
            Control::While => {
                let label = self.exit_loop_if(false, span);
                if let Some(Open {
                    form: Form::Begin { whiles },
                    ..
                }) = self.code.open.last_mut()
                {
                    whiles.push((label, span));
                    // Each further one will wrap the loop in a block.
                    if whiles.len() > 1 {
                        self.deepen(span);
                    }
                }
            }
            Control::Repeat | Control::Until | Control::Again => self.close_begin(word, span),
            Control::Of => {
                self.code
                    .body
                    .nodes
                    .extend([builtin("OVER", span), builtin("=", span)]);
                self.open(Form::Of { then: None }, span);
                self.code.body.nodes.push(builtin("DROP", span));
            }
            Control::EndCase => {
                self.code.body.nodes.push(builtin("DROP", span));
                while matches!(
                    self.code.open.last(),
                    Some(Open {
                        form: Form::Of { .. },
                        ..
                    })
                ) {
                    self.close(word, span);
                }
                self.close(word, span);
            }
            _ => self.close(word, span),
        }
    }

    fn open(&mut self, form: Form, span: Span) {
        self.deepen(span);
        let code = &mut self.code;
        let (before, locals) = (take(&mut code.body.nodes), code.locals.len());
        code.open.push(Open {
            form,
            span,
            before,
            locals,
            is_reported: false,
        });
    }

    /// Counts one more level of nesting.
    pub fn deepen(&mut self, span: Span) {
        self.nesting += 1;
        if self.nesting > limits::NESTING {
            self.give_up(Diagnostic::too_deeply_nested(span));
        }
    }

    /// Ends the innermost structure, and gives it with the nodes of its last part.
    pub fn pop(&mut self) -> Option<(Open, Vec<Node>)> {
        let mut open = self.code.open.pop()?;
        self.nesting -= match &open.form {
            Form::Begin { whiles } => whiles.len().max(1),
            _ => 1,
        };
        self.code.locals.truncate(open.locals);
        let nodes = std::mem::replace(&mut self.code.body.nodes, take(&mut open.before));
        Some((open, nodes))
    }

    fn close(&mut self, word: Control, closing: Span) {
        let Some((open, nodes)) = self.pop() else {
            return;
        };
        let op = match open.form {
            Form::If { then: None, drops } => branch(nodes, Vec::new(), drops, open.span),
            Form::If {
                then: Some(then),
                drops,
            } => branch(then, nodes, drops, open.span),
            Form::Of { then } => branch(then.unwrap_or_default(), nodes, None, open.span),
            Form::AfterLoop { label, .. } => Op::Block(label, nodes),
            Form::Do {
                start,
                unrolled,
                label,
            } => {
                let takes_step = word == Control::Loop { takes_step: true };
                Op::Do(Box::new(Do {
                    start,
                    unrolled,
                    label,
                    body: nodes,
                    takes_step,
                    closing,
                }))
            }
            Form::Case => Op::Block(self.new_label(), nodes),
            Form::Bracket => Op::Evaluate(nodes),
            Form::Begin { .. } => Op::Invalid,
        };
        self.push_structure(op, open.span, closing);
    }

    fn push_structure(&mut self, op: Op, span: Span, closing: Span) {
        self.code.body.nodes.push(Node {
            op,
            span,
            closing: closing.start,
        });
    }

    fn start_second_arm(&mut self, span: Span) {
        let after_both = self.new_label();
        let code = &mut self.code;
        let Some(open) = code.open.last_mut() else {
            return;
        };
        code.locals.truncate(open.locals);
        let mut nodes = take(&mut code.body.nodes);
        match &mut open.form {
            Form::If { then, .. } | Form::Of { then } => *then = Some(nodes),
            Form::AfterLoop { label, has_else } => {
                nodes.push(Node::new(Op::Break(after_both), span));
                code.body
                    .nodes
                    .push(Node::new(Op::Block(*label, nodes), open.span));
                (*label, *has_else) = (after_both, true);
            }
            _ => {}
        }
    }

    /// Adds a break, to a new label, that is taken when the flag has this truth.
    fn exit_loop_if(&mut self, truth: bool, span: Span) -> Label {
        let label = self.new_label();
        let drops = self.take_conditional_dup();
        let exit = vec![Node::new(Op::Break(label), span)];
        let (then, otherwise) = if truth {
            (exit, Vec::new())
        } else {
            (Vec::new(), exit)
        };
        self.push(branch(then, otherwise, drops, span), span);
        label
    }

    fn close_begin(&mut self, word: Control, closing: Span) {
        let own_label = match word {
            Control::Until => Some(self.exit_loop_if(true, closing)),
            Control::Again => Some(self.new_label()),
            _ => None,
        };
        let Some((
            Open {
                form: Form::Begin { mut whiles },
                span,
                ..
            },
            nodes,
        )) = self.pop()
        else {
            return;
        };
        let Some(label) = own_label.or_else(|| Some(whiles.pop()?.0)) else {
            let error = Diagnostic::error(closing, "`REPEAT` closes a loop that has no `WHILE`")
                .label(span, "the loop starts here")
                .help("close it with `UNTIL` to stop on a true flag, or test with `WHILE`");
            return self.invalid(error);
        };
        for (label, span) in whiles {
            self.open(
                Form::AfterLoop {
                    label,
                    has_else: false,
                },
                span,
            );
        }
        self.push_structure(Op::Loop(label, nodes), span, closing);
    }

    fn open_do(&mut self, start: Start, unrolled: bool, span: Span) {
        self.open(
            Form::Do {
                start,
                unrolled,
                label: None,
            },
            span,
        );
    }

    fn unrolled(&mut self, token: Token, cursor: &mut Cursor) {
        let next = cursor.rest().first().copied();
        match (next, next.and_then(|next| self.keyword_of(next))) {
            (Some(next), Some(Keyword::Control(Control::Do(start)))) => {
                cursor.skip(1);
                self.open_do(start, true, next.span);
            }
            _ => self.invalid(Diagnostic::error(
                token.span,
                "`UNROLLED` must stand right before `DO`, `?DO` or `+DO`",
            )),
        }
    }

    fn leave_or_unloop(&mut self, word: Control, token: Token) {
        let fresh = self.new_label();
        let innermost = self
            .code
            .open
            .iter_mut()
            .rev()
            .find_map(|open| match &mut open.form {
                Form::Do { label, .. } => Some(label),
                _ => None,
            });
        match innermost {
            Some(label) if word == Control::Leave => {
                let label = *label.get_or_insert(fresh);
                self.push(Op::Break(label), token.span);
            }
            Some(_) => self.push(Op::Unloop, token.span),
            None => {
                let message = format!("{} is outside any `DO` loop", quote(token.text));
                let help = "to end a `BEGIN` loop early, use `WHILE` or `EXIT`";
                self.invalid(Diagnostic::error(token.span, message).help(help));
            }
        }
    }

    fn new_label(&mut self) -> Label {
        self.code.labels += 1;
        Label(self.code.labels)
    }

    /// Turns a `?DUP` before a test, or before `0=` and a test, into `DUP`. Gives the truth of the
    /// test on which the original must be dropped.
    fn take_conditional_dup(&mut self) -> Option<bool> {
        let nodes = &self.code.body.nodes;
        let is_negated = self.is_builtin(nodes.last()?, "0=");
        let position = nodes.len().checked_sub(1 + usize::from(is_negated))?;
        if !self.is_builtin(&nodes[position], "?DUP") {
            return None;
        }
        self.code.body.nodes[position].op = Op::Builtin(words::named("DUP"));
        Some(is_negated)
    }

    fn is_builtin(&self, node: &Node, wanted: &str) -> bool {
        let meaning = match node.op {
            Op::Name(name) => self.program.dictionary.resolve(name),
            Op::Builtin(word) => Meaning::Builtin(word),
            _ => Meaning::Unknown,
        };
        matches!(meaning, Meaning::Builtin(word) if word.name == wanted)
    }
}

fn branch(mut then: Vec<Node>, mut otherwise: Vec<Node>, drops: Option<bool>, span: Span) -> Op {
    match drops {
        Some(true) => then.insert(0, builtin("DROP", span)),
        Some(false) => otherwise.insert(0, builtin("DROP", span)),
        None => {}
    }
    Op::If(Box::new(If { then, otherwise }))
}

fn builtin(name: &str, span: Span) -> Node {
    Node::new(Op::Builtin(words::named(name)), span)
}
