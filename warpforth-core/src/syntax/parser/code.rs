//! A body under construction, with the structures that are open in it and its locals.

use crate::hash::Map;
use crate::source::Span;
use crate::syntax::keyword::Control;
use crate::syntax::name::Symbol;
use crate::syntax::{Body, EntryId, Label, Node, Start};

pub(super) struct Code {
    pub role: Role,
    /// Its `nodes` are those of the innermost open structure.
    pub body: Body,
    pub open: Vec<Open>,
    pub locals: InScope,
    pub labels: u32,
    pub horizon: EntryId,
    /// How many structures an error has closed early; their own closing words are no new error.
    pub abandoned: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    /// A kernel's body or the prologue.
    Outermost,
    Definition(EntryId),
    Quotation,
    /// `:NONAME`, a quotation that ends in `;`.
    Nameless,
}

impl Code {
    pub fn new(role: Role, opening: Span, horizon: EntryId) -> Code {
        Code {
            role,
            body: Body {
                opening,
                ..Body::default()
            },
            open: Vec::new(),
            locals: InScope::default(),
            labels: 0,
            horizon,
            abandoned: 0,
        }
    }

    pub fn outermost(opening: Span) -> Code {
        Code::new(Role::Outermost, opening, EntryId::END)
    }

    /// Whether it sees the locals and the loops of the body around it.
    pub fn is_quotation(&self) -> bool {
        matches!(self.role, Role::Quotation | Role::Nameless)
    }
}

/// A control structure whose closing word has not come yet.
pub(super) struct Open {
    pub form: Form,
    pub span: Span,
    /// The nodes before it.
    pub before: Vec<Node>,
    /// How many locals were in scope before it.
    pub locals: usize,
    /// Whether an error has already pointed at it.
    pub is_reported: bool,
}

impl Open {
    /// Where it starts, if it is a counted loop.
    pub fn counted_loop(&self) -> Option<Span> {
        matches!(self.form, Form::Do { .. }).then_some(self.span)
    }
}

pub(super) enum Form {
    /// `drops` names the arm that drops the zero that `?DUP` would not have copied.
    If {
        then: Option<Vec<Node>>,
        drops: Option<bool>,
    },
    Begin {
        whiles: Vec<(Label, Span)>,
    },
    /// The code after a loop that a further `WHILE` skips.
    AfterLoop {
        label: Label,
        has_else: bool,
    },
    Do {
        start: Start,
        unrolled: bool,
        label: Option<Label>,
    },
    Case,
    Of {
        then: Option<Vec<Node>>,
    },
    Bracket,
}

impl Form {
    pub fn accepts(&self, word: Control) -> bool {
        use Control::*;
        match self {
            Form::If { then, .. } => word == Then || word == Else && then.is_none(),
            Form::AfterLoop { has_else, .. } => word == Then || word == Else && !has_else,
            Form::Begin { .. } => matches!(word, While | Repeat | Until | Again),
            Form::Do { .. } => matches!(word, Loop { .. }),
            Form::Case | Form::Of { then: Some(_) } => matches!(word, Of | EndCase),
            Form::Of { then: None } => word == EndOf,
            Form::Bracket => word == CloseBracket,
        }
    }

    pub fn closer(&self) -> &'static str {
        match self {
            Form::If { .. } | Form::AfterLoop { .. } => "THEN",
            Form::Begin { whiles } if whiles.is_empty() => "UNTIL",
            Form::Begin { .. } => "REPEAT",
            Form::Do { .. } => "LOOP",
            Form::Case | Form::Of { then: Some(_) } => "ENDCASE",
            Form::Of { then: None } => "ENDOF",
            Form::Bracket => "]",
        }
    }
}

/// The locals of one body that are in scope.
#[derive(Default)]
pub(super) struct InScope {
    /// Each one's name, and the local that the name stood for before.
    bound: Vec<(Symbol, Option<u32>)>,
    /// Each name's index in the body.
    pub indices: Map<Symbol, u32>,
}

impl InScope {
    pub fn len(&self) -> usize {
        self.bound.len()
    }

    pub fn push(&mut self, symbol: Symbol, index: u32) {
        self.bound
            .push((symbol, self.indices.insert(symbol, index)));
    }

    /// Ends the scope of all but the first `count`.
    pub fn truncate(&mut self, count: usize) {
        for (symbol, hidden) in self.bound.drain(count..).rev() {
            match hidden {
                Some(index) => self.indices.insert(symbol, index),
                None => self.indices.remove(&symbol),
            };
        }
    }
}
